#include "report/cmd/obstacle.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "config/span.h"
#include "report/cmd/setting_flags.h"

enum { SCRIPTS_MAX = 5 }; /* as deep as the kernel follows interpreters */

static bool find_command(struct span command, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    struct stat status;

    if (span_find(command, "/") < command.size)
        return span_copy(path, PATH_MAX, command);
    for (struct span rest = span_of(folders ? folders : "/bin:/usr/bin"); rest.size;) {
        struct span folder = span_cut(&rest, ":");
        snprintf(path, PATH_MAX, "%.*s%s%.*s", SPAN_ALL(folder), folder.size ? "/" : "",
                 SPAN_ALL(command));
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

/* Replaces a script's path by its interpreter's, looking through `env`. */
static bool find_interpreter(char path[PATH_MAX])
{
    char head[256] = "";
    FILE *file = fopen(path, "re");

    if (file) {
        if (!fgets(head, sizeof head, file))
            head[0] = '\0';
        fclose(file);
    }
    struct span line = span_of(head);
    if (!span_take(&line, "#!"))
        return false;
    line = span_trim(line);
    struct span interpreter = span_cut(&line, " \t");
    line = span_trim(line);
    if (span_among(interpreter, "/usr/bin/env|/bin/env") && span_word(line) && line.at[0] != '-')
        interpreter = span_cut(&line, " \t");
    return find_command(interpreter, path);
}

static const char *privilege_obstacle(const char *path, const struct stat *status)
{
    struct statvfs mount;

    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
        (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return nullptr;
    if (status->st_mode & S_ISUID && status->st_uid != getuid())
        return "is setuid, so the loader ignores LD_PRELOAD; run it as its owner, or run a copy";
    if (status->st_mode & S_ISGID && status->st_mode & S_IXGRP && status->st_gid != getgid())
        return "is setgid, so the loader ignores LD_PRELOAD; run it in its group, or run a copy";
    if (getuid() != 0 && getxattr(path, "security.capability", nullptr, 0) > 0)
        return "has file capabilities, so the loader ignores LD_PRELOAD; run it as root, or run a "
               "copy";
    return nullptr;
}

struct program {
    unsigned machine, class;
    bool is_static;
};

/* The loader itself has no interpreter either, but it has a soname and obeys LD_PRELOAD. */
static bool has_soname(Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static bool program_read(const char *path, struct program *program)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
    bool is_elf = elf && gelf_getehdr(elf, &header);
    if (is_elf)
        *program = (struct program){header.e_machine, header.e_ident[EI_CLASS], true};
    for (int i = 0; is_elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment)))
            program->is_static = false;
    elf_end(elf);
    close(file);
    return is_elf;
}

static const char *format_obstacle(const char *path)
{
    struct program program;
    struct program tool;

    if (!program_read(path, &program))
        return nullptr;
    if (program_read("/proc/self/exe", &tool) &&
        (program.machine != tool.machine || program.class != tool.class))
        return "is built for another architecture than the shim; use a pmushim built for that one";
    if (program.is_static)
        return "is statically linked, so nothing can be preloaded; link it dynamically (for Go, "
               "-ldflags=-linkmode=external), or count it with `pmushim stat -p PID`";
    return nullptr;
}

bool obstacle_report(const char *command)
{
    char path[PATH_MAX];
    struct stat status;
    int scripts = 0;

    if (!find_command(span_of(command), path))
        return false;
    do {
        if (access(path, X_OK) != 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return false;
    } while (scripts < SCRIPTS_MAX && find_interpreter(path) && ++scripts);
    const char *why = privilege_obstacle(path, &status);
    if (!why)
        why = format_obstacle(path);
    if (why)
        problem_report(&problems_to_stderr, "%.100s cannot be measured: %s%.200s %s", command,
                       scripts ? "its interpreter " : "it", scripts ? path : "", why);
    return why != nullptr;
}
