#include "report/render/stat_sheet.h"

#include <math.h>
#include <string.h>

#include "report/model/region_table.h"

/* Below this share of the CPU time, the unseen threads are only the kernel's bookkeeping. */
enum { UNSEEN_ONE_IN = 100 };

void mean_add(struct mean *mean, double value)
{
    double step = value - mean->value;

    mean->value += step / (double)++mean->runs;
    mean->squares += step * (value - mean->value);
}

double mean_spread(const struct mean *mean)
{
    double runs = (double)mean->runs;

    return runs > 1 && mean->value > 0 ? 100 * sqrt(mean->squares / (runs - 1) / runs) / mean->value
                                       : 0;
}

static uint64_t growth(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static struct stat_line *line_for(struct stat_sheet *sheet, const struct counter *counter,
                                  const struct thread *thread, const char *region)
{
    char *key = memory_printf("%p %u %u %llu %s %s", (const void *)region, thread ? thread->tid : 0,
                              thread ? 1U + thread->kind : 0,
                              thread ? (unsigned long long)thread->started : 0,
                              counter->pmu ? counter->pmu : "", counter->name);
    uint32_t number = pool_number(&sheet->keys, key, strlen(key));

    free(key);
    if (number == sheet->lines.count)
        VEC_PUSH(&sheet->lines, (struct stat_line){.region = region,
                                                   .unit = pool_text(&sheet->texts, counter->unit),
                                                   .flags = counter->flags,
                                                   .is_part = counter->pmu != nullptr});
    return &sheet->lines.at[number];
}

static void add_count(struct stat_sheet *sheet, const struct counter *counter,
                      const struct thread *thread, const char *region, struct count count)
{
    struct stat_line *line = line_for(sheet, counter, thread, region);
    struct count before = line->before;
    char label[COUNT_LABEL_SIZE];

    if (sheet->per_thread) {
        char *name = !thread       ? memory_printf("all")
                     : thread->tid ? memory_printf("%s-%u", thread->name, thread->tid)
                                   : memory_text(thread->name);
        line->thread = pool_text(&sheet->texts, name);
        free(name);
    }
    line->hidden = false;
    line->label = pool_text(&sheet->texts, count_label(counter, &count, label));
    line->missing = count.missing;
    line->reason = !count.counted || count.missing ? count_reason(counter, &count) : nullptr;
    if (!count.counted)
        return;
    mean_add(&line->value, (double)growth(count.value, before.value) * counter->scale);
    line->enabled += growth(count.enabled, before.enabled);
    line->running += growth(count.running, before.running);
    /* A scaled estimate can shrink; the next interval then makes up for it. */
    count.value = before.value + growth(count.value, before.value);
    if (sheet->intervals)
        line->before = count;
}

static bool deserves_lines(const struct stat_sheet *sheet, const struct model *model,
                           const struct thread *thread, uint64_t since)
{
    if (sheet->intervals && thread->flags & THREAD_FINAL && thread->ended < since)
        return false;
    return thread->kind == THREAD_KIND_REAL ||
           thread->usage.value[USAGE_CPU_NS] > model->coverage.used_ns / UNSEEN_ONE_IN;
}

static void add_region(struct stat_sheet *sheet, const struct model *model,
                       const struct region_row *row, const bool *is_shown)
{
    static const struct counter calls = {"calls", .unit = "", .scale = 1};
    static const struct counter duration = {"duration_time", .unit = "", .scale = 1,
                                            .flags = EVENT_TIME};
    const struct thread *thread =
        row->thread == NO_INDEX ? nullptr : &model->threads.at[row->thread];
    char *path = region_path(&model->regions, row->region);
    const char *region = pool_text(&sheet->texts, path);

    add_count(sheet, &calls, thread, region, (struct count){true, .value = row->calls});
    add_count(sheet, &duration, thread, region, (struct count){true, .value = row->elapsed});
    for (size_t i = 0; i < model->counters.count; i++)
        if (is_shown[i])
            add_count(sheet, &model->counters.at[i], thread, region, row->counts[i]);
    free(path);
}

static void add_regions(struct stat_sheet *sheet, const struct model *model, uint64_t since)
{
    bool *is_shown = memory_zeroed(model->counters.count, sizeof *is_shown);
    struct region_table table;

    region_table_build(&table, model, sheet->per_thread);
    for (size_t i = 0; table.rows.count && i < model->counters.count; i++)
        is_shown[i] = region_has_counter(&model->counters.at[i]) &&
                      count_total(model, &model->counters.at[i]).counted;
    sheet->regions_left_out = table.rows.count > sheet->most_regions ? table.rows.count : 0;
    VEC_EACH (row, &table.rows)
        if (!sheet->regions_left_out &&
            (!sheet->per_thread ||
             deserves_lines(sheet, model, &model->threads.at[row->thread], since)))
            add_region(sheet, model, row, is_shown);
    region_table_free(&table);
    free(is_shown);
}

static void start_interval(struct stat_sheet *sheet)
{
    sheet->elapsed = (struct mean){};
    VEC_EACH (line, &sheet->lines) {
        line->value = (struct mean){};
        line->enabled = line->running = 0;
        line->hidden = true;
    }
}

void stat_sheet_add(struct stat_sheet *sheet, const struct model *model, uint64_t elapsed)
{
    bool *by_thread = memory_zeroed(model->counters.count, sizeof *by_thread);
    uint64_t since = sheet->intervals ? sheet->clock : 0;
    /* The model's clock starts a little after ours, so a thread is kept for one more interval. */
    uint64_t ended_before = growth(since, growth(elapsed, since));

    if (sheet->intervals)
        start_interval(sheet);
    mean_add(&sheet->elapsed, (double)growth(elapsed, since));
    sheet->clock = elapsed;
    for (size_t i = 0; i < model->counters.count; i++) {
        const struct counter *counter = &model->counters.at[i];
        struct count total = count_total(model, counter);
        bool is_duration = strcmp(counter->name, "duration_time") == 0;
        bool is_machine = counter->flags & EVENT_MACHINE;
        if (is_duration)
            total = (struct count){.counted = true, .value = elapsed};
        by_thread[i] = sheet->per_thread && total.counted && !is_machine && !is_duration;
        /* A server has dozens of each uncore unit. */
        if (!by_thread[i] && !(is_machine && counter->pmu))
            add_count(sheet, counter, nullptr, nullptr, total);
    }
    VEC_EACH (thread, &model->threads)
        for (size_t i = 0; i < model->counters.count; i++)
            if (by_thread[i] && deserves_lines(sheet, model, thread, ended_before))
                add_count(sheet, &model->counters.at[i], thread, nullptr,
                          count_thread(model, &model->counters.at[i], thread));
    free(by_thread);
    if (sheet->most_regions)
        add_regions(sheet, model, ended_before);
}

void stat_sheet_free(struct stat_sheet *sheet)
{
    free(sheet->lines.at);
    pool_free(&sheet->keys);
    pool_free(&sheet->texts);
}
