/* The threads and their counters: rates in a window, and totals for a whole run. */
#include "report/model/metrics.h"
#include "report/render/top/browser.h"
#include "report/util/text.h"

enum { NAME_WIDTH = 17, TID_WIDTH = 8, CPU_WIDTH = 8, LEAST_WIDTH = 8, GAP = 2 };

/* A share of the CPU time below which the unseen threads are only the lag between totals. */
static const double unseen_percent = 2;

static int busiest_first(const void *left, const void *right)
{
    const struct owner *a = left, *b = right;

    return a->cpu != b->cpu ? ORDER(b->cpu, a->cpu) : ORDER(a->number, b->number);
}

static uint32_t number_of(struct browser *browser, const struct thread *thread)
{
    const struct process *process = &browser->model->processes.at[thread->process];
    bool real = thread->kind == THREAD_KIND_REAL;
    uint64_t key[] = {real ? (uintptr_t)process->host : thread->kind,
                      real ? map_pair(process->pid, thread->tid) : 0};

    return pool_number(&browser->owner_keys, key, sizeof key);
}

void owners_find(struct browser *browser)
{
    const struct model *model = browser->model;
    struct map places = {};
    struct pool pids = {};
    size_t kept = 0;

    browser->owners.count = browser->real_owners = 0;
    browser->next_thread =
        memory_resize(browser->next_thread, model->threads.count, sizeof *browser->next_thread);
    for (uint32_t i = 0; i < model->threads.count; i++) {
        uint32_t number = number_of(browser, &model->threads.at[i]);
        uint32_t place = map_intern(&places, number, (uint32_t)browser->owners.count);
        if (place == browser->owners.count)
            VEC_PUSH(&browser->owners, (struct owner){number, NO_INDEX, 0});

        struct owner *owner = &browser->owners.at[place];
        browser->next_thread[i] = owner->thread;
        owner->thread = i;
        owner->cpu += model->threads.at[i].usage.value[USAGE_CPU_NS];
    }
    map_free(&places);
    VEC_EACH (owner, &browser->owners) {
        bool real = model->threads.at[owner->thread].kind == THREAD_KIND_REAL;
        const struct process *process =
            &model->processes.at[model->threads.at[owner->thread].process];
        uint64_t key[] = {(uintptr_t)process->host, process->pid};
        if (real)
            pool_number(&pids, key, sizeof key);
        browser->real_owners += real;
        if (real || figure_percent(owner->cpu, model->coverage.used_ns) >= unseen_percent)
            browser->owners.at[kept++] = *owner;
    }
    browser->owners.count = kept;
    browser->processes = pids.entries.count;
    pool_free(&pids);
    VEC_SORT(&browser->owners, busiest_first);
}

static struct figure figure_of(const struct browser *browser, const struct counter *counter,
                               const struct count *count)
{
    double seconds = (double)browser->model->elapsed / 1e9;
    struct figure figure = {"-"};

    if (!count->counted || (!browser->whole && seconds == 0))
        return figure;
    if (browser->whole)
        return figure_count(counter, count);
    if (!(counter->flags & EVENT_TIME))
        return figure_short((double)count->value * counter->scale / seconds);
    snprintf(figure.text, sizeof figure.text, "%.1f%%",
             figure_percent(count->value, browser->model->elapsed));
    return figure;
}

/* In a window, the CPU column says what the default clock would. */
static bool is_shown(const struct browser *browser, size_t index)
{
    const struct counter *counter = &browser->model->counters.at[index];

    return browser->totals[index].counted && !counter->pmu &&
           (browser->whole || (~counter->flags & (EVENT_TIME | EVENT_DEFAULT)));
}

static const char *per_second(const struct browser *browser, const struct counter *counter)
{
    return browser->whole || counter->flags & EVENT_TIME ? "" : "/s";
}

/* Takes over text. Leaves out what does not fit, as a cut figure would mislead. */
static void draw_pair(struct canvas *canvas, const char *name, char *text)
{
    if (GAP + text_width(name) + 1 + text_width(text) <= canvas_room(canvas)) {
        canvas_print(canvas, INK_PLAIN, "%*s%s ", canvas->column ? GAP : 1, "", name);
        canvas_print(canvas, INK_BOLD, "%s", text);
    }
    free(text);
}

static void draw_metrics(const struct browser *browser, struct canvas *canvas)
{
    struct metrics metrics;

    metrics_open(&metrics, browser->model, browser->totals, browser->model->elapsed);
    VEC_EACH (value, &metrics) {
        struct span names = value->metric.names, first = span_cut(&names, "|");
        char *name = memory_printf("%.*s", SPAN_ALL(first));
        if (!span_is(first, "cpus-utilized"))
            draw_pair(canvas, name, memory_text(figure_metric(value).text));
        free(name);
    }
    metrics_close(&metrics);
}

void owners_draw_sum(const struct browser *browser, struct canvas *canvas)
{
    const struct model *model = browser->model;
    char label[COUNT_LABEL_SIZE];

    draw_pair(canvas, "CPU",
              memory_printf("%.1f%%", figure_percent(model->coverage.used_ns, model->elapsed)));
    draw_metrics(browser, canvas);
    for (size_t i = 0; i < model->counters.count; i++) {
        const struct counter *counter = &model->counters.at[i];
        if (is_shown(browser, i))
            draw_pair(
                canvas, count_label(counter, &browser->totals[i], label),
                memory_printf("%s%s%s%s", figure_of(browser, counter, &browser->totals[i]).text,
                              *counter->unit && !browser->whole ? " " : "",
                              browser->whole ? "" : counter->unit, per_second(browser, counter)));
    }
}

static struct count count_of(const struct browser *browser, const struct counter *counter,
                             const struct owner *owner)
{
    const struct model *model = browser->model;
    struct count sum = {};

    if (browser->next_thread[owner->thread] == NO_INDEX)
        return count_thread(model, counter, &model->threads.at[owner->thread]);
    for (uint32_t i = owner->thread; i != NO_INDEX; i = browser->next_thread[i])
        count_add_thread(&sum, model, counter, &model->threads.at[i]);
    return sum;
}

/* With no owner, draws the headings. */
static void draw_counters(const struct browser *browser, struct canvas *canvas,
                          const struct owner *owner)
{
    for (size_t i = 0; i < browser->model->counters.count; i++) {
        const struct counter *counter = &browser->model->counters.at[i];
        char label[COUNT_LABEL_SIZE], heading[COUNT_LABEL_SIZE + sizeof "/s"];
        if (!is_shown(browser, i) || counter->flags & EVENT_MACHINE)
            continue;
        snprintf(heading, sizeof heading, "%s%s", count_label(counter, &browser->totals[i], label),
                 per_second(browser, counter));

        int width = text_width(figure_of(browser, counter, &browser->totals[i]).text);
        width = width > text_width(heading) ? width : text_width(heading);
        width = GAP + (width > LEAST_WIDTH ? width : LEAST_WIDTH);
        if (width > canvas_room(canvas))
            return;

        struct count count = owner ? count_of(browser, counter, owner) : (struct count){};
        canvas_right(canvas, owner && !count.value ? INK_FAINT : INK_PLAIN, width,
                     owner ? figure_of(browser, counter, &count).text : heading);
    }
}

static void draw_start(struct canvas *canvas, enum ink ink, const char *cpu, const char *tid,
                       const char *name)
{
    canvas_right(canvas, ink, CPU_WIDTH, cpu);
    if (canvas->width >= CPU_WIDTH + TID_WIDTH + GAP + NAME_WIDTH)
        canvas_right(canvas, ink, TID_WIDTH, tid);
    canvas->column += GAP;
    canvas_left(canvas, ink, NAME_WIDTH, name);
}

void owners_draw_heading(const struct browser *browser, struct canvas *canvas)
{
    draw_start(canvas, INK_PLAIN, "CPU", "Tid", "Thread");
    draw_counters(browser, canvas, nullptr);
}

void owners_draw(const struct browser *browser, struct canvas *canvas, const struct owner *owner)
{
    const struct thread *thread = &browser->model->threads.at[owner->thread];
    struct figure cpu, tid = {""};

    snprintf(cpu.text, sizeof cpu.text, "%.1f%%",
             figure_percent(owner->cpu, browser->model->elapsed));
    if (thread->tid)
        snprintf(tid.text, sizeof tid.text, "%u", thread->tid);
    draw_start(canvas, owner->cpu ? INK_PLAIN : INK_FAINT, cpu.text, tid.text, thread->name);
    draw_counters(browser, canvas, owner);
}
