/* Answers include/pmushim.h, which asks through confstr. */
#include <string.h>
#include <unistd.h>

#include "include/pmushim.h"
#include "preload/next.h"
#include "runtime/process.h"
#include "runtime/sigsafe/region/calls.h"

DECLARE_NEXT(confstr);

static const struct pmushim_table_ table = {region_begin, region_end, region_leave,
                                            region_set_paused};

EXPORT size_t confstr(int name, char *buffer, size_t size)
{
    if (name != PMUSHIM_REQUEST_ || size != sizeof(void *))
        return NEXT(confstr)(name, buffer, size);
    process_start(); /* another library's constructor may run before ours */
    if (!process_is_measured())
        return 0;
    memcpy(buffer, &(const void *){&table}, size);
    return size;
}
