#include "runtime/watcher.h"

void watcher_start(uint64_t interval_ns)
{
    (void)interval_ns;
}
