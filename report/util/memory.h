/* Allocation for the tool, which ends with a message when memory runs out. */
#ifndef PMUSHIM_REPORT_UTIL_MEMORY_H
#define PMUSHIM_REPORT_UTIL_MEMORY_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Each result is for free(). */
[[gnu::returns_nonnull]] void *memory_zeroed(size_t count, size_t size);
[[gnu::returns_nonnull]] void *memory_resize(void *old, size_t count, size_t size);
[[gnu::returns_nonnull]] char *memory_text(const char *text);
[[gnu::returns_nonnull, gnu::format(printf, 1, 2)]] char *memory_printf(const char *format, ...);

/* A growing array; all zeroes is an empty one. Pushing may move it. Release with free(at). */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        typeof(type) *at;                                                                          \
        size_t count, capacity;                                                                    \
    }

#define VEC_PUSH(vec, ...)                                                                         \
    (VEC_ROOM(vec, 1), (vec)->at[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

/* Evaluates more several times. */
#define VEC_APPEND(vec, items, more)                                                               \
    (VEC_ROOM(vec, more), memcpy((vec)->at + (vec)->count, items, (more) * sizeof *(vec)->at),     \
     (void)((vec)->count += (more)))

#define VEC_ROOM(vec, more)                                                                        \
    ((vec)->at =                                                                                   \
         vec_room((vec)->at, (vec)->count + (more), &(vec)->capacity, sizeof(typeof(*(vec)->at))))

#define VEC_EACH(item, vec)                                                                        \
    for (typeof(*(vec)->at) *(item) = (vec)->at; (item) && (item) < (vec)->at + (vec)->count;      \
         (item)++)

#define VEC_SORT(vec, compare)                                                                     \
    ((vec)->count > 1 ? qsort((vec)->at, (vec)->count, sizeof(typeof(*(vec)->at)), compare)        \
                      : (void)0)

/* For comparison functions: -1, 0 or 1. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline void *vec_room(void *at, size_t count, size_t *capacity, size_t size)
{
    if (at && count <= *capacity)
        return at;
    *capacity = count + count / 2 + 7;
    return memory_resize(at, *capacity, size);
}

#endif
