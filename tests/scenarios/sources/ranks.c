/* Usage: ranks SLOW_RANK [sleep]
 * An MPI program of five rounds, each a set amount of work and then a barrier. The slow rank, if
 * there is such a rank, has further work in each round, or sleeps. */
#include <mpi.h>

#include "tests/hosts/host.h"

KEEP_FRAME void refine_mesh(double cpu_seconds)
{
    spin(cpu_seconds);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK(argc > 1);
    for (int round = 0; round < 5; round++) {
        burn_cpu(0.06);
        if (rank == strtol(argv[1], NULL, 10) && argc > 2)
            usleep(400000);
        else if (rank == strtol(argv[1], NULL, 10))
            refine_mesh(0.09);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
