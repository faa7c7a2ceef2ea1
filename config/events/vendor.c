/* The names in vendors' manuals, through libpfm4, which is loaded only when a name needs it. */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>

#include "config/events/catalog.h"
#include "config/events/parser.h"
#include "config/events/pmu.h"
#include "config/files.h"
#include "config/library.h"

/* pfm_perf_encode_arg_t, whose header redefines all of <linux/perf_event.h>. */
struct pfm_request {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static struct {
    void *library;
    bool tried, ready;
    typeof(pfm_initialize) *initialize;
    typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
    typeof(pfm_get_pmu_info) *get_pmu_info;
    typeof(pfm_get_event_next) *get_event_next;
    typeof(pfm_get_event_info) *get_event_info;
    typeof(pfm_get_event_attr_info) *get_event_attr_info;
} pfm;

#define BIND(name) (pfm.name = (typeof(pfm.name))dlsym(pfm.library, "pfm_" #name))

bool vendor_available(void)
{
    if (pfm.tried)
        return pfm.ready;
    pfm.tried = true;
    pfm.library = library_open("libpfm.so.4");
    pfm.ready = pfm.library && BIND(initialize) && BIND(get_os_event_encoding) &&
                BIND(get_pmu_info) && BIND(get_event_next) && BIND(get_event_info) &&
                BIND(get_event_attr_info) && pfm.initialize() == PFM_SUCCESS;
    if (!pfm.ready)
        dlerror(); /* or the host would find our message there */
    return pfm.ready;
}

void event_names_release(void)
{
    if (pfm.library)
        dlclose(pfm.library);
    memset(&pfm, 0, sizeof pfm);
}

/* Returns the size of the part that is libpfm4's. It has one-letter unit masks and options of its
 * own (S, I, e), which only its colon style of name can hold. */
static size_t name_size(struct span spec)
{
    const char *ours = span_find(spec, ".") < spec.size ? MODIFIER_LETTERS : "ukhpPDGH";
    size_t size = spec.size;

    for (size_t i = spec.size; i-- > 0 && (spec.at[i] == ':' || strchr(ours, spec.at[i]));)
        if (spec.at[i] == ':')
            size = i;
    return size;
}

/* libpfm4 describes the CPU that it runs on, which is not always the one that sysfs does. */
static bool suits_tree([[maybe_unused]] struct parser *parser)
{
#if defined(__x86_64__)
    const struct core_pmus *cores = parser_cores(parser);
    return !cores->count || strncmp(cores->pmu[0].name, "cpu", 3) == 0;
#else
    return true;
#endif
}

static void bind_by_type(struct parser *parser, struct event *event)
{
    struct folder_walk walk = {.folder = sysfs_open(parser->settings->sysfs, SYSFS_PMUS)};
    uint32_t type = event->attr.type;

    event->hardware =
        type == PERF_TYPE_RAW || type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
    parser_cores(parser);
    for (const char *pmu; (pmu = folder_next(&walk));) {
        int folder = folder_open(walk.folder, pmu);
        uint64_t found;
        if (file_integer(folder, "type", &found) && found == type)
            event_bind(parser, event, folder, pmu);
        folder_close(folder);
    }
    folder_close(walk.folder);
}

bool resolve_vendor(struct parser *parser, struct span *letters)
{
    /* libpfm4 writes to the fields of the newest attr that it knows. */
    union {
        struct perf_event_attr attr;
        char room[256];
    } encoded = {.room = {}};
    struct pfm_request request = {.attr = &encoded.attr, .size = sizeof request};
    struct span name = span_first(*letters, name_size(*letters));
    char text[EVENT_NAME_MAX];

    if (!span_word(name) || !span_copy(text, sizeof text, name) || !suits_tree(parser) ||
        !vendor_available() ||
        pfm.get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT_EXT,
                                  &request) != PFM_SUCCESS ||
        encoded.attr.type == PERF_TYPE_TRACEPOINT)
        return false;
    *letters = span_after(*letters, name.size);
    struct event *event = parser_add(parser, encoded.attr.type, encoded.attr.config);
    if (!event)
        return true;
    event->attr.config1 = encoded.attr.config1;
    event->attr.config2 = encoded.attr.config2;
    event->attr.sample_period = encoded.attr.sample_period;
    event->attr.freq = encoded.attr.freq;
    event->attr.precise_ip = encoded.attr.precise_ip;
    event->attr.pinned = encoded.attr.pinned;
    event->attr.exclusive = encoded.attr.exclusive;
    bind_by_type(parser, event);
    if (event->hardware && (encoded.attr.exclude_user || encoded.attr.exclude_kernel))
        event_set_modes(event, !encoded.attr.exclude_user, !encoded.attr.exclude_kernel, false);
    return true;
}

static void offer(const struct catalog_visitor *visitor, const pfm_pmu_info_t *pmu,
                  const char *event, const char *mask, const char *help)
{
    bool qualified = pmu->type != PFM_PMU_TYPE_CORE;
    char name[EVENT_NAME_MAX];

    (void)snprintf(name, sizeof name, "%s%s%s%s%s", qualified ? pmu->name : "",
                   qualified ? "::" : "", event, *mask ? "." : "", mask);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '_' ? *c : folded(*c));
    visitor->visit(visitor->context,
                   &(struct catalog_entry){"vendor", span_of(""), span_of(name), help ? help : ""});
}

static void walk_event(const struct catalog_visitor *visitor, const pfm_pmu_info_t *pmu, int index)
{
    pfm_event_info_t event = {.size = sizeof event};
    bool has_masks = false;

    if (pfm.get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        has_masks = true;
        offer(visitor, pmu, event.name, mask.name, mask.desc);
    }
    if (!has_masks)
        offer(visitor, pmu, event.name, "", event.desc);
}

void catalog_walk_vendor(const struct catalog_visitor *visitor)
{
    /* The library may know more PMUs than the header that we were built with. */
    for (int id = 0; id < 4 * PFM_PMU_MAX && vendor_available(); id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm.get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm.get_event_next(index))
            walk_event(visitor, &pmu, index);
    }
}
