#include "config/assign.h"

#include <stdio.h>
#include <string.h>

#include "config/labels.h"
#include "config/quantity.h"
#include "config/suggest.h"

struct assignment {
    struct loader *loader;
    enum setting_id id;
    const struct setting *setting;
    struct span value;
};

static bool refuse(const struct assignment *job, const char *why)
{
    char place[SETTING_PLACE_MAX];

    setting_place(job->loader->settings, job->id, job->loader->origin, place);
    problem_report(job->loader->problems, "%s: \"%.*s\" %s", place, SPAN_SHOWN(job->value), why);
    job->loader->mistakes++;
    return false;
}

static char *field_of(const struct assignment *job)
{
    return (char *)job->loader->settings + job->setting->offset;
}

static bool store(const struct assignment *job, const void *value)
{
    if (!job->loader->check_only)
        memcpy(field_of(job), value, job->setting->size);
    return true;
}

static bool refuse_long(const struct assignment *job)
{
    char why[64];

    (void)snprintf(why, sizeof why, "is too long; the limit is %zu bytes", job->setting->size - 1);
    return refuse(job, why);
}

static bool store_text(const struct assignment *job, struct span head, struct span tail)
{
    if (head.size + tail.size >= job->setting->size)
        return refuse_long(job);
    if (!job->loader->check_only) {
        span_copy(field_of(job), job->setting->size, head);
        span_copy(field_of(job) + head.size, job->setting->size - head.size, tail);
    }
    return true;
}

static bool assign_switch(const struct assignment *job)
{
    bool on = span_among(job->value, "1|yes|true|on|y");

    if (!on && !span_among(job->value, "no|0|false|off|n"))
        return refuse(job, "is neither yes nor no; write one of those");
    return store(job, &on);
}

static bool assign_choice(const struct assignment *job)
{
    struct span choices = span_of(job->setting->argument);
    struct span size = job->value;
    struct span word = span_cut(&size, ",");
    uint64_t ignored;

    /* perf's "dwarf,16384" sizes a copy of the stack, which is never made here. */
    if (job->id != SETTING_CALL_GRAPH || !span_integer(size, 10, &ignored))
        word = job->value;
    for (int index = 0; choices.size; index++)
        if (span_same(word, span_cut(&choices, "|")))
            return store(job, &index);

    struct suggestion suggestion = {.typed = word};
    char why[200];
    suggestion_offer_each(&suggestion, job->setting->argument);
    (void)snprintf(why, sizeof why, "is not a choice%s; write one of %s", suggestion.phrase,
                   job->setting->argument);
    return refuse(job, why);
}

static bool assign_path(const struct assignment *job)
{
    struct span rest = job->value;

    if (span_find(rest, "$") == 0)
        return refuse(job, "starts with a variable, which is not expanded; write the path out");
    if (!span_is(rest, "~") && !span_is(span_first(rest, 2), "~/"))
        return store_text(job, span_of(""), rest);
    if (!job->loader->home)
        return refuse(job, "needs HOME, which is not set; write the path out");
    return store_text(job, span_of(job->loader->home), span_after(rest, 1));
}

static bool assign_text(const struct assignment *job)
{
    struct span value = job->value;

    if (job->setting->type == TYPE_NAME &&
        (span_find(value, "/\t\r\n") < value.size || span_find(value, ".") == 0))
        return refuse(job, "cannot be a name; leave out slashes, line breaks and a leading dot");
    const char *why = job->id == SETTING_LABELS ? labels_check(value) : nullptr;
    return why ? refuse(job, why) : store_text(job, span_of(""), value);
}

static bool refuse_range(const struct assignment *job, bool is_time)
{
    const struct setting *setting = job->setting;
    char least[32];
    char most[32];
    char why[128];

    quantity_format(setting->type, (struct quantity){setting->least, is_time}, least, sizeof least);
    quantity_format(setting->type, (struct quantity){setting->most, is_time}, most, sizeof most);
    (void)snprintf(why, sizeof why, "is out of range; write a value from %s to %s", least, most);
    return refuse(job, why);
}

static bool assign_number(const struct assignment *job)
{
    const struct setting *setting = job->setting;
    struct quantity quantity = {};
    const char *why =
        job->value.size ? quantity_parse(setting->type, job->value, &quantity) : nullptr;

    if (why)
        return refuse(job, why);
    bool off = !quantity.value &&
               (!job->value.size || (setting->type >= TYPE_DURATION && !setting->initial));
    if (!off && (quantity.value < setting->least || quantity.value > setting->most))
        return refuse_range(job, quantity.is_time);
    if (setting->type == TYPE_PERIOD && !job->loader->check_only)
        job->loader->settings->period_is_time = quantity.is_time;
    return store(job, &quantity.value);
}

static bool (*const assigners[])(const struct assignment *) = {
    [TYPE_SWITCH] = assign_switch,   [TYPE_CHOICE] = assign_choice,
    [TYPE_PATH] = assign_path,       [TYPE_NAME] = assign_text,
    [TYPE_LIST] = assign_text,       [TYPE_DEFINITIONS] = assign_text,
    [TYPE_COUNT] = assign_number,    [TYPE_RATE] = assign_number,
    [TYPE_PERIOD] = assign_number,   [TYPE_SIZE] = assign_number,
    [TYPE_DURATION] = assign_number, [TYPE_TIME] = assign_number,
};

/* Word processors curl quotes, and `docker run --env-file` passes them on. */
static bool unquote(struct assignment *job)
{
    static const char pairs[][2][4] = {{"\"", "\""},
                                       {"'", "'"},
                                       {"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                       {"\xe2\x80\x98", "\xe2\x80\x99"}};

    job->value = span_trim(job->value);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        struct span inner = job->value;
        size_t size = strlen(pairs[i][1]);
        if (!span_take(&inner, pairs[i][0]))
            continue;
        const char *close = memmem(inner.at, inner.size, pairs[i][1], size);
        if (!close || close + size != inner.at + inner.size)
            return refuse(job, "has unmatched quotes; put one pair around the whole value");
        job->value = span_first(inner, inner.size - size);
        break;
    }
    return true;
}

/* Of two settings that exclude each other, the later layer's wins; one layer may not give both. */
static bool rival_allows(const struct assignment *job, enum setting_id rival)
{
    char why[96];

    if (!(job->loader->given & 1ULL << rival))
        return true;
    (void)snprintf(why, sizeof why, "cannot hold together with %s; set only one of them",
                   setting_table[rival].key);
    return refuse(job, why);
}

static void rival_clear(struct settings *settings, enum setting_id rival)
{
    /* The frequency keeps its value, since a period overrides it. */
    if (rival != SETTING_FREQ)
        memset((char *)settings + setting_table[rival].offset, 0, setting_table[rival].size);
    settings->period_is_time &= rival != SETTING_PERIOD;
    settings->origin[rival] = ORIGIN_DEFAULT;
}

void loader_assign(struct loader *loader, enum setting_id id, struct span value)
{
    struct assignment job = {loader, id, &setting_table[id], value};

    if (!unquote(&job))
        return;
    if (!job.value.size && job.setting->initial) {
        refuse(&job, "is empty; give a value, or remove the setting");
        return;
    }
    bool claims = loader->origin != ORIGIN_DEFAULT && job.value.size &&
                  !(job.setting->type == TYPE_SWITCH && span_among(job.value, "no|0|false|off|n"));
    enum setting_id rival = claims ? setting_rival(id) : SETTING_IDS;
    if ((rival != SETTING_IDS && !rival_allows(&job, rival)) || !assigners[job.setting->type](&job))
        return;
    if (claims)
        loader->given |= 1ULL << id;
    if (loader->check_only)
        return;
    loader->settings->origin[id] = loader->origin;
    if (rival != SETTING_IDS)
        rival_clear(loader->settings, rival);
}

void loader_define(struct loader *loader, enum setting_id id, struct span name, struct span text)
{
    struct assignment job = {loader, id, &setting_table[id], text};
    char *field = field_of(&job);
    size_t used = strlen(field);

    if (!unquote(&job))
        return;
    if (used + name.size + job.value.size + 2 >= job.setting->size) {
        refuse_long(&job);
    } else if (!loader->check_only) {
        (void)snprintf(field + used, job.setting->size - used, "%s%.*s=%.*s", used ? ";" : "",
                       SPAN_ALL(name), SPAN_ALL(job.value));
        if (!used)
            loader->settings->origin[id] = loader->origin;
    }
}

const char *setting_text(const struct settings *settings, enum setting_id id, char scratch[32])
{
    const struct setting *setting = &setting_table[id];
    const void *field = (const char *)settings + setting->offset;

    if (setting->type == TYPE_SWITCH)
        return *(const bool *)field ? "yes" : "no";
    if (setting->type == TYPE_CHOICE) {
        struct span choices = span_of(setting->argument);
        for (int index = 0; index <= *(const int *)field; index++)
            span_copy(scratch, 32, span_cut(&choices, "|"));
        return scratch;
    }
    if (setting->type < TYPE_COUNT)
        return field;
    bool is_time = setting->type >= TYPE_DURATION ||
                   (setting->type == TYPE_PERIOD && settings->period_is_time);
    quantity_format(setting->type, (struct quantity){*(const uint64_t *)field, is_time}, scratch,
                    32);
    return scratch;
}
