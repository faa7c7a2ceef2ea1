#include "report/render/wall.h"

#include "report/model/wall.h"
#include "report/render/json_parts.h"

enum { SUMMARY_CALLS = 4, TIME_WIDTH = 12 };

static void put_share(const struct page *page, const struct wall *wall, unsigned state,
                      uint64_t time)
{
    char *phrase = state_phrase(state);

    if (time)
        page_line(page, INK_PLAIN, "%7.2f%% %*s  %s",
                  figure_percent(time, wall_whole(&wall->total)), TIME_WIDTH - 1,
                  figure_time(time).text, phrase);
    free(phrase);
}

static void put_threads(const struct page *page, const struct wall *wall)
{
    page_line(page, INK_BOLD, "      On CPU     Waiting     Blocked  Tid:Thread");
    for (size_t i = 0; i < page->model->threads.count; i++) {
        const uint64_t *of = wall->threads[i].of;
        if (wall_whole(&wall->threads[i]))
            page_line(page, INK_PLAIN, "%*s%*s%*s  %u:%s", TIME_WIDTH,
                      figure_time(of[CLASS_ON_CPU]).text, TIME_WIDTH,
                      figure_time(of[CLASS_WAITING]).text, TIME_WIDTH,
                      figure_time(of[CLASS_BLOCKED]).text, page->model->threads.at[i].tid,
                      page->model->threads.at[i].name);
    }
}

void page_wall(const struct page *page)
{
    struct wall wall;
    uint64_t rest = 0;

    if (!wall_was_sampled(page->model))
        return;
    wall_sum(&wall, page->model);
    fputc('\n', page->out);
    page_line(page, INK_BOLD, "Wall clock: %s, summed over the threads",
              figure_time(wall_whole(&wall.total)).text);
    put_share(page, &wall, STATE_ON_CPU, wall.total.of[CLASS_ON_CPU]);
    put_share(page, &wall, MARK_WAITING, wall.total.of[CLASS_WAITING]);
    VEC_EACH (share, &wall.blocked) {
        if (!page->options->limit || share - wall.blocked.at < SUMMARY_CALLS)
            put_share(page, &wall, share->state, share->time);
        else
            rest += share->time;
    }
    if (rest)
        page_line(page, INK_FAINT, "%7.2f%% %*s  blocked in other calls",
                  figure_percent(rest, wall_whole(&wall.total)), TIME_WIDTH - 1,
                  figure_time(rest).text);
    if (page->options->all_threads) {
        fputc('\n', page->out);
        put_threads(page, &wall);
    }
    wall_free(&wall);
}

static json_t *times_of(const struct wall_times *times)
{
    return json_pack("{sIsIsI}", "running_ns", (json_int_t)times->of[CLASS_ON_CPU], "waiting_ns",
                     (json_int_t)times->of[CLASS_WAITING], "blocked_ns",
                     (json_int_t)times->of[CLASS_BLOCKED]);
}

void json_put_wall(FILE *out, const struct model *model)
{
    struct wall wall;
    const char *before = "\n  ";

    if (!wall_was_sampled(model))
        return;
    wall_sum(&wall, model);
    json_t *calls = json_object();
    VEC_EACH (share, &wall.blocked)
        json_object_set_new(calls, state_word(share->state).text,
                            json_integer((json_int_t)share->time));
    json_put_value(out, ",\n \"wall\": {\"total\": ", times_of(&wall.total));
    json_put_value(out, ", \"blocked_ns_by_call\": ", calls);
    fputs(", \"threads\": [", out);
    VEC_EACH (thread, &model->threads) {
        if (thread->kind != THREAD_KIND_REAL)
            continue;
        json_t *entry =
            json_pack("{sIsIss}", "pid", (json_int_t)model->processes.at[thread->process].pid,
                      "tid", (json_int_t)thread->tid, "name", thread->name);
        json_object_update_new(entry, times_of(&wall.threads[thread - model->threads.at]));
        json_put_value(out, before, entry);
        before = ",\n  ";
    }
    fputs("]}", out);
    wall_free(&wall);
}
