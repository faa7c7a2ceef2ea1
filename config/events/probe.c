/* Events at an address: mem: breakpoints, kprobes and uprobes. */
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <string.h>

#include "config/events/elf_symbol.h"
#include "config/events/parser.h"

static const struct probe_kind {
    const char *prefix, *pmu, *terms;
} kinds[] = {
    {"kprobe:", "kprobe", ""},
    {"kretprobe:", "kprobe", "retprobe"},
    {"uprobe:", "uprobe", ""},
    {"uretprobe:", "uprobe", "retprobe"},
};

static const struct probe_kind *take_probe_kind(struct span *spec)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (span_take(spec, kinds[i].prefix))
            return &kinds[i];
    return nullptr;
}

bool spec_has_address(struct span spec)
{
    return span_take(&spec, "mem:") || take_probe_kind(&spec);
}

/* Removes r, w, rw or x, and returns its HW_BREAKPOINT_ bits; 0 after a mistake. */
static unsigned take_access(struct parser *parser, struct span *letters)
{
    struct span rest = *letters;
    struct span access = span_cut(&rest, ":");

    if (!access.size || span_find(access, "rwx") != 0)
        return HW_BREAKPOINT_RW;
    *letters = rest;
    if (!span_among(access, "r|w|rw|wr|x"))
        return parser_fail(parser, "bad access", access, "", "write r, w, rw or x");
    return (span_find(access, "r") < access.size ? HW_BREAKPOINT_R : 0U) |
           (span_find(access, "w") < access.size ? HW_BREAKPOINT_W : 0U) |
           (span_is(access, "x") ? HW_BREAKPOINT_X : 0U);
}

static void add_breakpoint(struct parser *parser, struct span *letters)
{
#if defined(__aarch64__)
    const uint64_t instruction_size = HW_BREAKPOINT_LEN_4;
#else
    const uint64_t instruction_size = sizeof(long);
#endif
    struct span length_text = span_cut(letters, ":");
    bool has_length = span_find(length_text, "/") < length_text.size;
    struct span address_text = span_cut(&length_text, "/");
    unsigned access = take_access(parser, letters);
    uint64_t length = access == HW_BREAKPOINT_X ? instruction_size : HW_BREAKPOINT_LEN_4;
    uint64_t address = 0;

    if (!span_integer(address_text, 10, &address))
        parser_fail(parser, "bad address", address_text, "", "write mem:0xADDRESS[/LENGTH][:rwx]");
    if (has_length && (!span_integer(length_text, 10, &length) || !length))
        parser_fail(parser, "bad length", length_text, "", "write 1, 2, 4 or 8");
    struct event *event = parser->failed ? nullptr : parser_add(parser, PERF_TYPE_BREAKPOINT, 0);
    if (!event)
        return;
    event->attr.bp_type = access;
    event->attr.bp_addr = address;
    event->attr.bp_len = length;
    event_marks_place(parser, event);
}

bool resolve_breakpoint(struct parser *parser, struct span *letters)
{
    if (!span_take(letters, "mem:"))
        return false;
    add_breakpoint(parser, letters);
    return true;
}

/* Splits NAME[+OFFSET] or ADDRESS; an address leaves the name empty. */
static bool read_place(struct parser *parser, struct span *name, uint64_t *offset)
{
    struct span place = *name;
    struct span number = place;

    *name = place.size && is_digit(*place.at) ? span_first(place, 0) : span_cut(&number, "+");
    *offset = 0;
    if ((name->size && name->size == place.size) || span_integer(number, 10, offset))
        return true;
    return parser_fail(parser, "bad place", place, "",
                       "write FUNCTION, FUNCTION+OFFSET or 0xOFFSET");
}

static void aim_kprobe(struct parser *parser, struct event *event, struct span *letters)
{
    struct span function = span_cut(letters, ":");
    uint64_t offset;

    if (!read_place(parser, &function, &offset))
        return;
    event->probed = function.size ? parser_keep(parser, function) : nullptr;
    event->attr.config2 = offset;
}

/* The kernel looks the path up again for each thread, by when the host may have moved. */
static const char *keep_absolute(struct parser *parser, struct span path)
{
    const char *typed = parser_keep(parser, path);
    char *absolute = typed ? realpath(typed, nullptr) : nullptr;
    const char *kept = absolute ? parser_keep(parser, span_of(absolute)) : nullptr;

    free(absolute);
    if (!kept)
        parser_fail(parser, "cannot find the file", path, "", "write uprobe:/PATH:FUNCTION");
    return kept;
}

static void aim_uprobe(struct parser *parser, struct event *event, struct span *letters)
{
    const char *path = keep_absolute(parser, span_cut(letters, ":"));
    struct span function = span_cut(letters, ":");
    uint64_t offset;
    uint64_t start = 0;

    if (!path || !read_place(parser, &function, &offset))
        return;
    const char *why = function.size ? elf_function_offset(path, function, &start) : nullptr;
    if (why)
        parser_fail(parser, "cannot probe", function, "", why);
    event->probed = path;
    event->attr.config2 = start + offset;
}

bool resolve_probe(struct parser *parser, struct span *letters)
{
    const struct probe_kind *kind = take_probe_kind(letters);

    if (!kind)
        return false;
    if (!resolve_pmu(parser, span_of(kind->pmu), span_of(kind->terms)))
        parser_fail(parser, "this kernel has no PMU", span_of(kind->pmu), "",
                    "it was built without such probes");
    if (parser->failed)
        return true;
    struct event *event = &parser->list->events[parser->list->count - 1];
    event->kernel_only = true;
    event_marks_place(parser, event);
    (strcmp(kind->pmu, "kprobe") == 0 ? aim_kprobe : aim_uprobe)(parser, event, letters);
    event->attr.config1 = (uintptr_t)event->probed;
    return true;
}
