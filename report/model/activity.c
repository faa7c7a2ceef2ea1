#include "report/model/activity.h"

/* The transports are here for their own threads, and for stacks that are cut short. */
static const char *const modules[] = {
    [ACTIVITY_WORK] = "",
    [ACTIVITY_MPI] =
        ("libmpi.*,libmpi_*,libmpich*,libmpifort*,libmpicxx*,libopen-pal*,"
         "libopen-rte*,libpmix*,mca_*,libucp.*,libucs.*,libuct.*,libfabric.*,libpsm2.*"),
    [ACTIVITY_OPENMP] = "libgomp*,libomp.*,libiomp5.*",
    [ACTIVITY_CALLERS] = "libc.so*,libpthread*,ld-*,[kernel],[vdso]",
};

/* For an MPI that is linked into the program. The standard reserves these names. */
static const char mpi_functions[] = "MPI_*,PMPI_*,mpi_*_,pmpi_*";

static enum activity of_module(const struct model *model, size_t module)
{
    for (enum activity activity = ACTIVITY_MPI; activity <= ACTIVITY_CALLERS; activity++)
        if (filter_matches(modules[activity], model->modules.at[module].name))
            return activity;
    return module == MODEL_MODULE_MARKS || model->modules.at[module].flags & MODULE_SHIM
               ? ACTIVITY_CALLERS
               : ACTIVITY_WORK;
}

uint8_t *activities_find(const struct model *model)
{
    uint8_t *of_modules = memory_zeroed(model->modules.count, 1);
    uint8_t *activities = memory_zeroed(model->functions.count, 1);

    for (size_t i = 0; i < model->modules.count; i++)
        of_modules[i] = (uint8_t)of_module(model, i);
    for (size_t i = 0; i < model->functions.count; i++) {
        const struct function *function = &model->functions.at[i];
        bool is_mpi = of_modules[function->module] == ACTIVITY_WORK &&
                      filter_matches(mpi_functions, function->name);
        activities[i] = is_mpi ? ACTIVITY_MPI : of_modules[function->module];
    }
    free(of_modules);
    return activities;
}
