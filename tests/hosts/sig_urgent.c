/* Learns of out-of-band data on a loopback connection by SIGURG, as telnet and ftp servers do.
 * A profiler must pass on a signal that the kernel raised for the host's socket. */
#include "signals.h"
#include <netinet/in.h>

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || client < 0 || bind(server, (void *)&address, size) || listen(server, 1) ||
        getsockname(server, (void *)&address, &size) || connect(client, (void *)&address, size))
        skip("no loopback network");
    int peer = accept(server, nullptr, nullptr);
    CHECK(fcntl(peer, F_SETOWN, getpid()) == 0);
    handle(SIGURG, count_signal, SA_RESTART);
    for (int i = 1; i <= 10; i++) {
        CHECK(send(client, "!", 1, MSG_OOB) == 1);
        burn_cpu(0.02);
        while (caught[SIGURG] < i)
            CHECK(cpu_now() < 10);
        CHECK(caught[SIGURG] == i);
    }
    return ok();
}
