/* The state of a wall-clock sample: STATE_ON_CPU, or one of the marks in sched_format.h. */
#ifndef PMUSHIM_REPORT_MODEL_STATE_H
#define PMUSHIM_REPORT_MODEL_STATE_H

#include "include/sched_format.h"

enum { STATE_ON_CPU = MARK_FAULT + 1, STATE_END = MARK_CALL_AARCH64 + MARK_CALL_NUMBERS };

enum state_class { CLASS_ON_CPU, CLASS_WAITING, CLASS_BLOCKED, STATE_CLASSES };

static inline bool state_is_one(uint64_t mark)
{
    return (mark >= MARK_WAITING && mark <= STATE_ON_CPU) ||
           (mark >= MARK_CALL_X86_64 && mark < STATE_END);
}

static inline enum state_class state_class(unsigned state)
{
    return state == STATE_ON_CPU   ? CLASS_ON_CPU
           : state == MARK_WAITING ? CLASS_WAITING
                                   : CLASS_BLOCKED;
}

struct state_word {
    char text[32];
};

/* "running", "waiting", "blocked", "fault", or the system call: "futex", "call-451". */
struct state_word state_word(unsigned state);

/* "on CPU", "waiting for a CPU", "blocked in futex"; for free(). */
char *state_phrase(unsigned state);

/* A list holds such words and patterns. "blocked" takes in every call, and "off-cpu" waiting too.
 */
bool state_matches(const char *list, unsigned state);

/* Whether each item of a list could match some state. */
bool state_is_list(const char *list);

#endif
