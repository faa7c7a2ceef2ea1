/* Computes for a second under deep stacks that never repeat, which fills a profile quickly. */
#include "tests/hosts/host.h"

static KEEP_FRAME int descend(int depth, unsigned path)
{
    volatile int kept = depth;
    path = path * 1664525 + 1013904223;
    if (depth == 0) {
        burn_cpu(0.0005);
    } else if (path >> 31) {
        descend(depth - 1, path);
        kept += 1;
    } else {
        kept += descend(depth - 1, ~path);
    }
    return kept & 1;
}

int main(void)
{
    for (unsigned path = 0; cpu_now() < 1; path++)
        descend(200, path);
    return ok();
}
