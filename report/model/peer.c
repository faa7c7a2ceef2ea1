#include "report/model/peer.h"

#include <string.h>

#include "config/labels.h"
#include "report/model/calls.h"
#include "report/model/store.h"

static bool read_number(struct span text, uint32_t *number)
{
    uint64_t value;

    if (!span_integer(span_trim(text), 10, &value) || value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

/* One spelling, so that equal sets are equal pointers. */
static const char *store_labels(struct model *model, struct span list)
{
    char *joined = memory_text("");
    struct label label;

    for (size_t i = 0; i < LABELS_MOST && labels_next(&list, &label); i++) {
        char *longer = memory_printf("%s%s%.*s=%.*s", joined, i ? "," : "", SPAN_ALL(label.key),
                                     (int)label.value.size, label.value.at ? label.value.at : "");
        free(joined);
        joined = longer;
    }

    const char *text = *joined ? store_text(model, joined) : nullptr;
    free(joined);
    return text;
}

void peer_take_info(struct model *model, struct peer *peer, const char *key, const char *value)
{
    struct span text = span_of(value);

    if (strcmp(key, INFO_JOB) == 0)
        peer->job = store_text(model, value);
    else if (strcmp(key, INFO_RANK) == 0)
        read_number(text, &peer->rank);
    else if (strcmp(key, INFO_RANKS) == 0)
        read_number(text, &peer->size);
    else if (strcmp(key, INFO_SETTING) == 0 && span_take(&text, "labels="))
        peer->labels = store_labels(model, text);
}

struct lineage {
    struct pool pids;
    VEC(const struct process *) latest; /* for each of pids */
};

static const struct process **latest_of(struct lineage *lineage, const struct process *relative,
                                        uint32_t pid)
{
    uint64_t key[] = {(uintptr_t)relative->run, (uintptr_t)relative->host, pid};
    uint32_t number = pool_number(&lineage->pids, key, sizeof key);

    if (number == lineage->latest.count)
        VEC_PUSH(&lineage->latest, nullptr);
    return &lineage->latest.at[number];
}

void peers_inherit(struct model *model)
{
    struct lineage lineage = {};

    VEC_EACH (process, &model->processes) {
        if (!process->peer.job && !lineage.latest.count)
            continue;

        const struct process *before = *latest_of(&lineage, process, process->pid);
        if (!before || before->ending != ENDING_EXEC)
            before = *latest_of(&lineage, process, process->parent_pid);
        if (before && !process->peer.job)
            process->peer = (struct peer){before->peer.job, before->peer.rank, before->peer.size,
                                          process->peer.labels};
        *latest_of(&lineage, process, process->pid) = process;
    }
    pool_free(&lineage.pids);
    free(lineage.latest.at);
}

static bool take_range(struct span *list, uint32_t *first, uint32_t *last)
{
    struct span to = span_cut(list, ",");
    bool is_range = span_find(to, "-") < to.size;
    struct span from = span_cut(&to, "-");

    return read_number(from, first) && read_number(is_range ? to : from, last) && *first <= *last;
}

bool peer_is_rank_list(const char *list)
{
    uint32_t first, last;

    for (struct span rest = span_of(list); rest.size;)
        if (!take_range(&rest, &first, &last))
            return false;
    return *list != '\0';
}

static bool has_rank(const char *list, uint32_t rank)
{
    uint32_t first, last;

    for (struct span rest = span_of(list); take_range(&rest, &first, &last);)
        if (first <= rank && rank <= last)
            return true;
    return false;
}

static bool same_key(const struct label *a, const struct label *b)
{
    return a->key.size == b->key.size && memcmp(a->key.at, b->key.at, a->key.size) == 0;
}

/* A key alone asks for any value. */
static bool has_label(const char *labels, const struct label *wanted)
{
    struct span rest = span_of(labels);
    struct label label;

    while (labels_next(&rest, &label)) {
        if (!same_key(&label, wanted))
            continue;
        if (!wanted->value.at)
            return true;

        char *pattern = memory_printf("%.*s", SPAN_ALL(wanted->value));
        char *value = memory_printf("%.*s", SPAN_ALL(label.value));
        bool matches = strcmp(pattern, value) == 0 || filter_matches(pattern, value);
        free(pattern);
        free(value);
        return matches;
    }
    return false;
}

/* Each key must match, by any of the values that the list gives for it. */
static bool has_labels(const char *list, const char *labels)
{
    struct label wanted, choice;

    for (struct span rest = span_of(list); labels_next(&rest, &wanted);) {
        bool found = false;
        for (struct span choices = span_of(list); !found && labels_next(&choices, &choice);)
            found = same_key(&choice, &wanted) && has_label(labels, &choice);
        if (!found)
            return false;
    }
    return true;
}

bool peer_passes(const struct filter *filter, const struct process *process)
{
    const struct peer *peer = &process->peer;

    return (!filter->ranks || (peer->job && has_rank(filter->ranks, peer->rank))) &&
           (!filter->jobs || (peer->job && filter_matches(filter->jobs, peer->job))) &&
           (!filter->labels || (peer->labels && has_labels(filter->labels, peer->labels))) &&
           filter_matches(filter->hosts, process->host);
}

char *peer_with_rank(const struct peer *peer, const char *name)
{
    return peer->job ? memory_printf("%s (rank %u)", name, peer->rank) : memory_text(name);
}

char *peer_key_text(const struct process *process, unsigned key, const char *none)
{
    const struct peer *peer = &process->peer;
    const char *text = key == KEY_HOST     ? process->host
                       : key == KEY_LABELS ? peer->labels
                                           : peer->job;

    if (text && key == KEY_RANK)
        return memory_printf("%u", peer->rank);
    return memory_text(text ? text : none);
}
