#include "config/ini_file.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <string.h>
#include <sys/mman.h>

#include "config/files.h"
#include "config/ini_lines.h"
#include "config/programs.h"
#include "config/suggest.h"

enum { FILE_MAX = 1 << 20, MISTAKES_MAX = 20, HEAD_MAX = 128 };

enum section { SECTION_GENERAL, SECTION_PROGRAM, SECTION_OTHER_PROGRAM, SECTION_UNKNOWN };

/* A program's sections override the general ones wherever they stand, so there are two passes. */
struct pass {
    struct loader *loader;
    const char *program;
    bool for_programs;
    enum section section;
    enum setting_id defining; /* what the section's lines are added to, or SETTING_IDS */
    uint64_t seen;            /* the section's keys so far */
    struct span line;
};

static void complain(struct pass *pass, const char *what, struct span text, const char *hint,
                     const char *remedy)
{
    struct loader *loader = pass->loader;

    problem_report(loader->problems, "%.200s:%d: %s \"%.*s\"%s; %s", loader->settings->config,
                   loader->origin, what, SPAN_SHOWN(text), hint, remedy);
    loader->mistakes++;
}

static enum section section_kind(struct pass *pass, struct span name)
{
    struct span glob = name;

    if (span_among(name, "metrics|formulas"))
        pass->defining = SETTING_FORMULAS;
    else if (span_is(name, "aliases"))
        pass->defining = SETTING_ALIASES;
    if (pass->defining != SETTING_IDS || span_among(name, "pmushim|general|global|default"))
        return SECTION_GENERAL;
    if (!span_is(span_trim(span_cut(&glob, ":")), "program") || !span_trim(glob).size)
        return SECTION_UNKNOWN;
    return program_matches(span_trim(glob), pass->program) ? SECTION_PROGRAM
                                                           : SECTION_OTHER_PROGRAM;
}

/* inih would cut the name at 49 bytes, and at the first "]" of a pattern such as "cc[12]". */
static void enter_section(struct pass *pass)
{
    struct span line = pass->line;
    bool closed = line.size > 1 && line.at[line.size - 1] == ']';

    pass->defining = SETTING_IDS;
    pass->seen = pass->loader->given = 0;
    pass->section = closed
                        ? section_kind(pass, span_trim((struct span){line.at + 1, line.size - 2}))
                        : SECTION_UNKNOWN;
    if (pass->section == SECTION_UNKNOWN && !pass->for_programs)
        complain(pass, "unknown section", line, "",
                 "write [pmushim], [program:GLOB], [metrics] or [aliases]");
}

static void refuse_key(struct pass *pass, struct span key)
{
    struct suggestion suggestion = {.typed = key};

    span_take(&suggestion.typed, SETTING_PREFIX);
    for (enum setting_id id = 0; id < SETTING_IDS; id++)
        suggestion_offer(&suggestion, span_of(setting_table[id].key));
    complain(pass, "unknown setting", key, suggestion.phrase, "see `pmushim record --help`");
}

static int take_pair(void *context, const char *, const char *name, const char *)
{
    struct pass *pass = context;
    struct span key = span_trim(span_of(name));
    struct span value = span_after(pass->line, span_find(pass->line, "=:") + 1);
    enum setting_id id = setting_find(key);

    if (pass->defining != SETTING_IDS && id != SETTING_IDS) {
        complain(pass, "misplaced setting", key, "", "move it under [pmushim]");
    } else if (pass->defining != SETTING_IDS) {
        loader_define(pass->loader, pass->defining, key, value);
    } else if (id == SETTING_IDS) {
        refuse_key(pass, key);
    } else if (id == SETTING_CONFIG) {
        complain(pass, "one file cannot name another with", key, "", "remove the line");
    } else if (pass->seen & 1ULL << id) {
        complain(pass, "the section already sets", key, "", "keep one of the lines");
    } else {
        pass->seen |= 1ULL << id;
        loader_assign(pass->loader, id, value);
    }
    return 1;
}

static void take_line(struct pass *pass)
{
    char head[HEAD_MAX];

    if (pass->line.at[0] == '[') {
        enter_section(pass);
        return;
    }
    if (pass->section == SECTION_UNKNOWN ||
        (pass->section != SECTION_GENERAL) != pass->for_programs)
        return;
    pass->loader->check_only = pass->section == SECTION_OTHER_PROGRAM;
    span_copy(head, sizeof head, span_first(pass->line, sizeof head - 1));
    if (ini_parse_string(head, take_pair, pass) != 0)
        complain(pass, "cannot read", pass->line, "",
                 "write KEY = VALUE, or start a comment with #");
}

static void refuse_file(struct loader *loader, const char *why)
{
    char place[SETTING_PLACE_MAX];
    const struct settings *settings = loader->settings;

    setting_place(settings, SETTING_CONFIG, settings->origin[SETTING_CONFIG], place);
    problem_report(loader->problems, "%s: \"%.200s\" %s", place, settings->config, why);
    loader->mistakes++;
}

/* Mapped, because the host's malloc may not be ready. Only the pages in use become resident. */
static char *scratch_map(struct loader *loader, size_t size)
{
    char *room = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (room != MAP_FAILED)
        return room;
    refuse_file(loader, "does not fit in memory; raise `ulimit -v`");
    return nullptr;
}

void ini_text_load(struct loader *loader, struct span text, const char *program)
{
    if (memchr(text.at, '\0', text.size)) {
        refuse_file(loader, "is UTF-16 or not text; save it as UTF-8");
        return;
    }
    char *joined = scratch_map(loader, text.size + 1);
    if (!joined)
        return;
    for (int round = 0; round < 2; round++) {
        struct pass pass = {loader, program, round == 1, .defining = SETTING_IDS};
        struct ini_lines lines = {.rest = text, .joined = joined};
        while (loader->mistakes < MISTAKES_MAX && (pass.line = ini_lines_next(&lines)).size) {
            loader->origin = lines.number;
            take_line(&pass);
        }
    }
    loader->check_only = false;
    munmap(joined, text.size + 1);
}

static const char *read_failure(long error)
{
    switch (-error) {
    case ENOENT:
        return "does not exist; check the path";
    case EISDIR:
        return "is a folder; name the INI file itself";
    case EFBIG:
        return "is over the limit of 1 MiB; check that it is the INI file";
    default:
        return "cannot be read; check its permissions";
    }
}

void ini_file_load(struct loader *loader, const char *program)
{
    char *text = scratch_map(loader, FILE_MAX);

    if (!text)
        return;
    long size = file_load(AT_FDCWD, loader->settings->config, text, FILE_MAX);
    if (size < 0)
        refuse_file(loader, read_failure(size));
    else
        ini_text_load(loader, (struct span){text, (size_t)size}, program);
    munmap(text, FILE_MAX);
}
