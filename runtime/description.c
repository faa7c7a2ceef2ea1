#include "runtime/description.h"

#include <string.h>

#include "config/load.h"
#include "runtime/host.h"
#include "runtime/peers.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/sample/plan.h"
#include "runtime/sigsafe/store/preamble.h"

static char problems[4096];
static size_t problems_size;
static char boot_id[40];

void description_add_problem(void *, const char *line)
{
    size_t size = strlen(line) + 1;
    if (size < sizeof problems - problems_size) {
        memcpy(problems + problems_size, line, size);
        problems_size += size;
    }
}

const char *description_problems(void)
{
    return problems;
}

static void store_info(void *, const char *key, const char *value)
{
    struct piece pieces[] = {piece_of_string(key), piece_of_string(value)};
    preamble_add(RECORD_INFO, pieces, COUNT_OF(pieces));
}

static void store_event(const struct format_event *described, const struct event *event)
{
    struct piece pieces[] = {{described, sizeof *described},
                             piece_of_string(event->name),
                             piece_of_string(event->pmu),
                             piece_of_string(event->unit)};
    preamble_add(RECORD_EVENT, pieces, COUNT_OF(pieces));
}

static void store_boot_id(void)
{
    if (!boot_id[0] &&
        descriptor_read_file("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id))
        boot_id[strcspn(boot_id, "\n")] = '\0';
    store_info(nullptr, INFO_BOOT_ID, boot_id);
}

void description_store(const struct settings *settings)
{
    preamble_begin(settings->rotate_ns);
    store_info(nullptr, INFO_COMMAND, host.command);
    store_info(nullptr, INFO_EXECUTABLE, host.executable);
    store_info(nullptr, INFO_HOST, host.name);
    store_info(nullptr, INFO_RUN, settings->run);
    store_info(nullptr, INFO_OUTPUT, settings->output);
    peers_describe(store_info);
    if (plan.sampled_count && plan.delivery == SOURCE_PERF_TRAP)
        store_boot_id();
    settings_describe(settings, store_info, nullptr);
    for (const char *line = problems; *line; line += strlen(line) + 1)
        store_info(nullptr, INFO_PROBLEM, line);
    for (size_t i = 0; i < plan.counters.list->count; i++)
        store_event(&plan.counters.described[i], &plan.counters.list->events[i]);
    for (size_t i = 0; i < plan.sampled_count; i++)
        store_event(&plan.sampled[i].described, &plan.sampled_list->events[i]);
}

void description_store_problem(const char *line)
{
    description_add_problem(nullptr, line);
    store_info(nullptr, INFO_PROBLEM, line);
}
