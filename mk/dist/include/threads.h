/* For a glibc before 2.28: what the shim's hook needs in order to serve a later one. */
#ifndef PMUSHIM_DIST_THREADS_H
#define PMUSHIM_DIST_THREADS_H

typedef unsigned long thrd_t;
typedef int (*thrd_start_t)(void *);

int thrd_create(thrd_t *id, thrd_start_t function, void *argument);

#endif
