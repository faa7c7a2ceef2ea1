/* Uses all of pmushim.h, in what C89 and C++ share. */
#include <errno.h>
#include <stdio.h>

#include "include/pmushim.h"

static void mark(void)
{
    PMUSHIM_SCOPE("scope");
    pmushim_pause();
    pmushim_begin("paused");
    pmushim_end("paused");
    pmushim_resume();
    pmushim_begin("pair");
    pmushim_end("pair");
}

int main(void)
{
    errno = EDOM;
    mark();
    if (errno != EDOM)
        return 1;
    puts(pmushim_is_present() ? "present" : "absent");
    return 0;
}
