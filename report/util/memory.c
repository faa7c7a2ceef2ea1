#include "report/util/memory.h"

#include <err.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORTH_HUGE_PAGES = 4 << 20 };

static void *checked(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory; raise `ulimit -v`, or read fewer runs at once");
    return memory;
}

/* With small pages, faults and TLB misses take much of a large report's time. The advice covers the
 * block's whole mapping, because mremap refuses one that has been split. */
static void *advised(void *memory, size_t size)
{
    if (size >= WORTH_HUGE_PAGES) {
        size_t before = (uintptr_t)memory % (size_t)getpagesize();
        madvise((char *)memory - before, before + malloc_usable_size(memory), MADV_HUGEPAGE);
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return advised(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return advised(checked(reallocarray(old, count ? count : 1, size ? size : 1)), count * size);
}

char *memory_printf(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}
