#include "report/symbols/code_name.h"

#include <fnmatch.h>
#include <string.h>

static const struct code_runtime runtimes[] = {
    {{"node", "nodejs", "libnode.so*"},
     "JavaScript functions have no names, as this V8's frames were not read; "
     "run node with --perf-basic-prof --interpreted-frames-native-stack --no-short-builtin-calls",
     "WebAssembly functions and regular expressions have no names of their own; run node with "
     "--perf-basic-prof",
     false},
    {{"python3.1[2-9]*", "libpython3.1[2-9]*"},
     "Python functions are not shown, as this Python's frames were not read; run it with -X perf",
     nullptr,
     true},
    {{"libjvm.so"},
     "Java methods have no names, as this JVM's tables could not be read; run java with "
     "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit",
     nullptr,
     false},
};

const struct code_runtime *code_runtime_of(const char *path)
{
    for (const struct code_runtime *runtime = runtimes; runtime < runtimes + COUNT_OF(runtimes);
         runtime++)
        for (size_t i = 0; i < COUNT_OF(runtime->files) && runtime->files[i]; i++)
            if (fnmatch(runtime->files[i], basename(path), 0) == 0)
                return runtime;
    return nullptr;
}

/* V8 writes a kind, a sign for the tier, the function's name if it has one, and its place. */
static char *javascript_name(const char *name)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncmp(name, kinds[i], strlen(kinds[i])) != 0)
            continue;
        name += strlen(kinds[i]);
        name += *name && strchr("~^+*", *name);
        name += *name == '\'';
        return memory_printf("JS:%s%s", *name == ' ' ? "(anonymous)" : "", name);
    }
    return nullptr;
}

/* A JVM gives each class that it makes up its address, or a number, and some a count as well. */
static char *java_name(const char *name)
{
    const char *lambda = strstr(name, "$$Lambda"), *address = strstr(name, "+0x");
    const char *method = strrchr(name, '.');
    const char *end = lambda ? lambda + strlen("$$Lambda") : address;

    if (!end || !method || method < end || strchr(name, ' '))
        return nullptr;
    return memory_printf("%.*s%s", (int)(end - name), name, method);
}

const char *code_name_readable(struct names *names, const char *name)
{
    if (strncmp(name, "_Z", 2) == 0 || strncmp(name, "_R", 2) == 0)
        return names_readable(names, name);

    char *changed = javascript_name(name);
    changed = changed ? changed : java_name(name);
    name = pool_text(&names->texts, changed ? changed : name);
    free(changed);
    return name;
}

bool code_name_is_trampoline(const char *name)
{
    return strncmp(name, "py::", strlen("py::")) == 0;
}
