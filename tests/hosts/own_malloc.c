/* Brings its own locked, non-reentrant malloc and spends its time inside it.
 * A profiler must not allocate while it has a thread interrupted. */
#include "host.h"

static alignas(4096) char arena[256 << 20];
static size_t used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static thread_local volatile int inside, housekeeping;

static void *take(size_t align, size_t size)
{
    CHECK(!inside);
    inside = 1;
    pthread_mutex_lock(&lock);
    if (housekeeping)
        burn_cpu(0.1);
    size_t at = (used + sizeof(size_t) + align - 1) & ~(align - 1);
    CHECK(at + size <= sizeof arena);
    memcpy(arena + at - sizeof size, &size, sizeof size);
    used = at + size;
    pthread_mutex_unlock(&lock);
    inside = 0;
    return arena + at;
}

size_t malloc_usable_size(void *p)
{
    return p ? ((size_t *)p)[-1] : 0;
}
void *malloc(size_t n)
{
    return take(16, n);
}
void *calloc(size_t n, size_t m)
{
    return take(16, n * m);
}
void *memalign(size_t a, size_t n)
{
    return take(a < 16 ? 16 : a, n);
}
void *aligned_alloc(size_t a, size_t n)
{
    return memalign(a, n);
}
int posix_memalign(void **p, size_t a, size_t n)
{
    *p = memalign(a, n);
    return 0;
}
void free(void *p)
{
    CHECK(!inside);
}

void *realloc(void *p, size_t n)
{
    size_t old = malloc_usable_size(p);
    void *q = take(16, n);
    return p ? memcpy(q, p, old < n ? old : n) : q;
}

static void *worker(void *arg)
{
    housekeeping = 1;
    void *p = take(16, 64);
    housekeeping = 0;
    return p;
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        CHECK(join_thread(start_thread(worker, nullptr)) != nullptr);
    return ok();
}
