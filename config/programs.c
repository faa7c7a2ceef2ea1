#include "config/programs.h"

#include <fnmatch.h>
#include <string.h>

bool program_matches(struct span glob, const char *program)
{
    const char *slash = strrchr(program, '/');
    char pattern[256];

    if (glob.size >= 2 && span_find(glob, "\"'") == 0 && glob.at[glob.size - 1] == glob.at[0])
        glob = span_after(span_first(glob, glob.size - 1), 1);
    return span_copy(pattern, sizeof pattern, glob) &&
           fnmatch(pattern, slash && !strchr(pattern, '/') ? slash + 1 : program, 0) == 0;
}

bool settings_want_program(const struct settings *settings, const char *executable,
                           const char *command)
{
    bool names_some = false;
    bool is_named = false;

    for (struct span rest = span_of(settings->programs); rest.size;) {
        struct span glob = span_trim(span_cut(&rest, ","));
        bool leaves_out = span_take(&glob, "!");
        glob = span_trim(glob);
        if (!glob.size)
            continue;
        bool matches = program_matches(glob, executable) || program_matches(glob, command);
        if (matches && leaves_out)
            return false;
        names_some |= !leaves_out;
        is_named |= matches;
    }
    return is_named || !names_some;
}
