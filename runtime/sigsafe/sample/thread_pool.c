#include "runtime/sigsafe/sample/thread_pool.h"

#include <sys/mman.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/memory.h"

enum {
    STACK_SIZE = 64 << 10, /* Go takes it over, and needs 32 KiB */
    /* A guard page costs two of the 65,530 mappings that the host's own threads need. */
    MOST_GUARDS = 1024,
    COUNT_SHIFT = 48,
};

static _Atomic(struct thread *) all;
static _Atomic uint32_t made;

/* The first free one, below a count of changes that makes a stale exchange fail. */
static _Atomic uint64_t free_list;

static struct thread *first_of(uint64_t list)
{
    return as_pointer(list & ((UINT64_C(1) << COUNT_SHIFT) - 1));
}

static bool replace_first(uint64_t *list, const struct thread *first)
{
    uint64_t next = ((*list >> COUNT_SHIFT) + 1) << COUNT_SHIFT | (uintptr_t)first;
    return atomic_compare_exchange_weak(&free_list, list, next);
}

static struct thread *make(void)
{
    char *memory = memory_map(memory_page_size + STACK_SIZE + sizeof(struct thread) +
                              (plan.has_wall ? WALL_MAX_FRAMES * sizeof(uintptr_t) : 0));
    if (!memory)
        return nullptr;
    struct thread *thread = (void *)(memory + memory_page_size + STACK_SIZE);
    thread->stacks.ours = (struct range){(uintptr_t)thread - STACK_SIZE, (uintptr_t)thread};
    thread->stream.id = ++made;
    if (plan.has_wall)
        thread->wall.blocked = (uintptr_t *)(thread + 1);
    if (thread->stream.id <= MOST_GUARDS)
        sys_call(SYS_mprotect, memory, memory_page_size, PROT_NONE);
    thread->next = all;
    while (!atomic_compare_exchange_weak(&all, &thread->next, thread))
        continue;
    return thread;
}

static struct thread *take(void)
{
    for (uint64_t list = free_list; first_of(list);)
        if (replace_first(&list, first_of(list)->next_free))
            return first_of(list);
    return make();
}

struct thread *thread_pool_take(void)
{
    struct thread *thread = take();
    if (thread && plan.has_wall)
        thread->wall.made = clock_monotonic();
    return thread;
}

void thread_pool_give(struct thread *thread)
{
    uint64_t list = free_list;
    do
        thread->next_free = first_of(list);
    while (!replace_first(&list, thread));
}

struct thread *thread_pool_all(void)
{
    return all;
}

void thread_pool_keep_only(struct thread *thread)
{
    all = thread;
    free_list = 0;
    made = 0;
    if (thread) {
        thread->next = nullptr;
        thread->lock = (struct lock){};
        thread->stream = (struct stream){.id = ++made};
    }
}
