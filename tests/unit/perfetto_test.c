/* The parts of a Perfetto trace that a single short run does not reach. */
#include <math.h>

#include "report/render/export/perfetto.h"
#include "tests/unit/report_checks.h"

static Perfetto__Trace *trace_of(struct builder *builders, size_t count)
{
    struct model model;
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);

    builder_load(builders, count, nullptr, &model);
    assert_int_equal(render_perfetto(out, &model, nullptr), 0);
    fclose(out);
    model_free(&model);

    Perfetto__Trace *trace = perfetto__trace__unpack(nullptr, size, (uint8_t *)bytes);
    free(bytes);
    assert_non_null(trace);
    return trace;
}

static void a_counter_track_has_the_rate_between_readings(void **)
{
    static const uint64_t expected[][2] = {{0, 1000}, {100 * MS, 5000}, {300 * MS, 0}};
    struct format_thread thread = check_thread(1, 0);
    struct builder builder;
    size_t seen = 0;

    thread.updated = 300 * MS;
    thread.usage.value[USAGE_MINOR_FAULTS] = 1100;
    builder_begin(&builder, 1, "app");
    builder_event(
        &builder,
        (struct format_event){.cell = EVENT_NO_CELL, .usage = USAGE_BIT(USAGE_MINOR_FAULTS)},
        "page-faults", "");
    builder_chunk(&builder, 1);
    builder_thread(&builder, thread, nullptr, 0);
    builder_snapshot(&builder, (struct format_snapshot){.time = 100 * MS,
                                                        .usage.value[USAGE_MINOR_FAULTS] = 100});

    Perfetto__Trace *trace = trace_of(&builder, 1);
    for (size_t i = 0; i < trace->n_packet; i++) {
        const Perfetto__Packet *packet = trace->packet[i];
        if (!packet->track_event || seen++ >= COUNT_OF(expected))
            continue;
        assert_int_equal(packet->timestamp, expected[seen - 1][0]);
        assert_int_equal(llround(packet->track_event->double_counter_value), expected[seen - 1][1]);
    }
    assert_int_equal(seen, COUNT_OF(expected));
    perfetto__trace__free_unpacked(trace, nullptr);
}

/* Each host has a process 7, or else one whose pid is a tid of the host before. */
static void check_hosts_stay_apart(uint32_t hosts, bool same_pid)
{
    struct builder *builders = memory_zeroed(hosts, sizeof *builders);
    struct map pids = {}, tids = {};
    char name[16];

    for (uint32_t i = 0; i < hosts; i++) {
        uint32_t pid = same_pid ? 7 : 7 + i;
        snprintf(name, sizeof name, "host%u", i);
        builder_begin(&builders[i], pid, "app");
        builder_info(&builders[i], INFO_HOST, name);
        for (uint32_t stream = 1; stream <= 2; stream++) {
            builder_chunk(&builders[i], stream);
            builder_thread(&builders[i], check_thread(pid + stream - 1, 1), nullptr, 0);
            builder_sample(&builders[i], BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, 0x10}));
        }
    }

    Perfetto__Trace *trace = trace_of(builders, hosts);
    for (size_t i = 0; i < trace->n_packet; i++) {
        const Perfetto__Sample *sample = trace->packet[i]->perf_sample;
        if (sample) {
            assert_true(sample->pid <= INT32_MAX && sample->tid <= INT32_MAX);
            map_intern(&pids, sample->pid, 0);
            map_intern(&tids, sample->tid, 0);
        }
    }
    assert_int_equal(pids.count, hosts);
    assert_int_equal(tids.count, 2 * hosts);
    assert_int_equal(map_find(&pids, 7), 0);
    map_free(&pids);
    map_free(&tids);
    free(builders);
    perfetto__trace__free_unpacked(trace, nullptr);
}

static void hosts_that_share_an_id_stay_apart(void **)
{
    check_hosts_stay_apart(2, true);
    check_hosts_stay_apart(2, false);
    check_hosts_stay_apart(1100, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_track_has_the_rate_between_readings),
        cmocka_unit_test(hosts_that_share_an_id_stay_apart),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
