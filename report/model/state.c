#include "report/model/state.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "report/model/filter.h"
#include "report/util/memory.h"

static const struct {
    unsigned number;
    const char *name;
} calls[] = {
#include "system_calls.inc"
};

static const struct {
    const char *word, *phrase;
} plain[] = {
    [MARK_WAITING] = {"waiting", "waiting for a CPU"},
    [MARK_BLOCKED] = {"blocked", "blocked"},
    [MARK_FAULT] = {"fault", "blocked in a page fault, or stopped"},
    [STATE_ON_CPU] = {"running", "on CPU"},
};

/* The calls of another architecture are known only by their numbers. */
struct state_word state_word(unsigned state)
{
    const char *name = state < COUNT_OF(plain) ? plain[state].word : nullptr;
    struct state_word word;

    for (size_t i = 0; !name && i < COUNT_OF(calls); i++)
        if (MARK_CALL_NATIVE + calls[i].number == state)
            name = calls[i].name;
    if (name)
        snprintf(word.text, sizeof word.text, "%s", name);
    else
        snprintf(word.text, sizeof word.text, "call-%u", state % MARK_CALL_NUMBERS);
    return word;
}

char *state_phrase(unsigned state)
{
    return state < COUNT_OF(plain) ? memory_text(plain[state].phrase)
                                   : memory_printf("blocked in %s", state_word(state).text);
}

bool state_matches(const char *list, unsigned state)
{
    return filter_matches(list, state_word(state).text) ||
           (state_class(state) == CLASS_BLOCKED && filter_matches(list, "blocked")) ||
           (state != STATE_ON_CPU && filter_matches(list, "off-cpu"));
}

bool state_is_list(const char *list)
{
    char *copy = memory_text(list), *rest = copy;
    bool is_known = false;

    for (const char *item; (item = strtok_r(rest, ", ", &rest));) {
        is_known = false;
        for (unsigned state = 0; state < STATE_END && !is_known; state++)
            is_known = state_is_one(state) && state_matches(item, state);
        if (!is_known)
            break;
    }
    free(copy);
    return is_known;
}
