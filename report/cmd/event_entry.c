/* Turns an entry of Intel's or Linux's JSON into the terms that the kernel's sysfs formats name. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "config/span.h"
#include "report/cmd/event_files.h"

struct pair {
    const char *names, *text;
};

static const struct pair fields[] = {
    {"AnyThread", "any"},
    {"CounterMask", "cmask"},
    {"EdgeDetect", "edge"},
    {"Invert", "inv"},
    {"Equal", "eq"},
    {"PortMask", "ch_mask"},
    {"FCMask", "fc_mask"},
    {"NodeType", "type"},
    {"RdWrMask", "rdwrmask"},
    {"EnAllCores", "enallcores"},
    {"EnAllSlices", "enallslices"},
    {"SliceId", "sliceid"},
    {"ThreadMask", "threadmask"},
};

/* Any other unit is "uncore_" and its name, which the parser finds by the name alone. */
static const struct pair units[] = {
    {"CBO", "uncore_cbox"},   {"SBO", "uncore_sbox"},   {"QPI LL", "uncore_qpi"},
    {"UPI LL", "uncore_upi"}, {"iMPH-U", "uncore_arb"}, {"L3PMC", "amd_l3"},
    {"DFPMC", "amd_df"},      {"UMCPMC", "amd_umc"},
};

/* The files give these the codes of fixed counters, which the kernel knows by other ones. */
static const struct pair fixed_counters[] = {
    {"inst_retired.any", "event=0xc0"},
    {"cpu_clk_unhalted.thread|cpu_clk_unhalted.core", "event=0x3c"},
    {"cpu_clk_unhalted.thread_any", "event=0x3c,any=1"},
    {"cpu_clk_unhalted.ref", "event=0,umask=3"},
};

static const char *pair_find(const struct pair *pairs, size_t count, struct span name)
{
    for (size_t i = 0; i < count; i++)
        if (span_among(name, pairs[i].names))
            return pairs[i].text;
    return nullptr;
}

static struct span text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));

    return span_trim(span_of(text ? text : ""));
}

/* Of a list such as "0xB7, 0xBB", any one will do. */
static uint64_t number_of(const json_t *entry, const char *key)
{
    struct span text = text_of(entry, key);
    uint64_t number = (uint64_t)json_integer_value(json_object_get(entry, key));

    span_integer(span_trim(span_cut(&text, ",")), 10, &number);
    return number;
}

static void put_term(FILE *out, const char *name, uint64_t value)
{
    if (value)
        fprintf(out, ",%s=%#" PRIx64, name, value);
}

/* Returns false for an entry that means nothing without a filter that it does not give. */
static bool put_filter(FILE *out, const json_t *entry)
{
    struct span filter = text_of(entry, "Filter");
    uint64_t value = number_of(entry, "FILTER_VALUE");

    if (span_find(filter, "=") < filter.size)
        fprintf(out, ",%.*s", SPAN_ALL(filter));
    else if (span_is(filter, "Filter1"))
        put_term(out, "config1", value << 32);
    else
        return !filter.size || span_among(filter, "na|null|0");
    return true;
}

static bool put_terms(FILE *out, const json_t *entry)
{
    uint64_t mask = number_of(entry, "UMask");

    /* Where an entry has these two, they are the bits that UMaskExt repeats. */
    if (!number_of(entry, "PortMask") && !number_of(entry, "FCMask"))
        mask |= number_of(entry, "UMaskExt") << 8;
    if (json_object_get(entry, "ConfigCode"))
        fprintf(out, "config=%#" PRIx64, number_of(entry, "ConfigCode"));
    else if (json_object_get(entry, "EventidCode"))
        fprintf(out, "eventid=%#" PRIx64, number_of(entry, "EventidCode"));
    else if (span_among(text_of(entry, "CounterType"), "FIXED") && text_of(entry, "Unit").size)
        return fputs("event=0xff", out) >= 0;
    else
        fprintf(out, "event=%#" PRIx64,
                number_of(entry, "EventCode") | number_of(entry, "ExtSel") << 8);
    put_term(out, "umask", mask);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_term(out, fields[i].text, number_of(entry, fields[i].names));
    /* Whichever extra register it is, the kernel takes its value from config1. */
    if (number_of(entry, "MSRIndex"))
        put_term(out, "config1", number_of(entry, "MSRValue"));
    return !span_is(text_of(entry, "CounterType"), "FREERUN") && put_filter(out, entry);
}

char *event_entry_spec(const json_t *entry, const char *core_pmu)
{
    struct span unit = text_of(entry, "Unit");
    const char *pmu = unit.size ? pair_find(units, COUNT_OF(units), unit) : core_pmu;
    const char *fixed =
        pair_find(fixed_counters, COUNT_OF(fixed_counters), text_of(entry, "EventName"));
    char *spec = nullptr;
    size_t size;
    FILE *out = open_memstream(&spec, &size);

    if (!out)
        return nullptr;
    for (size_t i = 0; !pmu && i < unit.size; i++)
        fputc(tolower((unsigned char)unit.at[i]), out);
    fprintf(out, "%s/%s", pmu ? pmu : "", fixed ? fixed : "");
    bool whole = fixed || put_terms(out, entry);
    fputc('/', out);
    if (fclose(out) == 0 && whole)
        return spec;
    free(spec);
    return nullptr;
}
