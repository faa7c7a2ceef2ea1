/* The part of the text report that lists the hosts, such as pods, and their labels. */
#include <string.h>

#include "report/render/text_parts.h"

enum { MOST_ROWS = 10, HOST_MAX_WIDTH = 64 };

struct group {
    const char *host, *labels;
    uint64_t processes, cpu;
};

struct group_list {
    struct group *at;
    size_t count, capacity;
};

static int busiest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return a->cpu != b->cpu ? ORDER(b->cpu, a->cpu) : strcmp(a->host, b->host);
}

static void find_groups(struct group_list *groups, const struct model *model)
{
    struct pool keys = {};

    VEC_EACH (process, &model->processes) {
        const void *key[] = {process->host, process->peer.labels};
        if (process->stand_in || !*process->host)
            continue;

        uint32_t number = pool_number(&keys, key, sizeof key);
        if (!groups->at || number == groups->count)
            VEC_PUSH(groups, (struct group){.host = process->host, .labels = process->peer.labels});
        groups->at[number].processes++;
        for (size_t i = 0; i < process->thread_count; i++)
            groups->at[number].cpu +=
                model->threads.at[process->first_thread + i].usage.value[USAGE_CPU_NS];
    }
    pool_free(&keys);
    VEC_SORT(groups, busiest_first);
}

/* The ranks of a job have their own tables. */
static bool is_worth_listing(const struct page *page, const struct group_list *groups)
{
    bool has_labels = false, has_job = false;

    VEC_EACH (process, &page->model->processes) {
        has_labels |= process->peer.labels != nullptr;
        has_job |= process->peer.job != nullptr;
    }
    return has_labels || (groups->count > 1 && (!has_job || page->options->all_threads));
}

static void put_groups(const struct page *page, const struct group_list *groups)
{
    size_t shown =
        page->options->all_threads || groups->count <= MOST_ROWS ? groups->count : MOST_ROWS;
    int width = (int)strlen("Host");

    for (size_t i = 0; i < shown; i++) {
        int own = text_width(groups->at[i].host);
        width = own > width && own <= HOST_MAX_WIDTH ? own : width;
    }
    fputc('\n', page->out);
    page_line(page, INK_BOLD, "%-*s%11s%12s  Labels", width, "Host", "Processes", "CPU time");
    for (size_t i = 0; i < shown; i++) {
        const struct group *group = &groups->at[i];
        text_put_column(page->out, group->host, width);
        page_line(page, INK_PLAIN, " %10s %11s%s%s", figure_number(group->processes).text,
                  figure_time(group->cpu).text, group->labels ? "  " : "",
                  group->labels ? group->labels : "");
    }
    if (shown < groups->count)
        page_line(page, INK_FAINT, "%s more; --threads lists all",
                  figure_number(groups->count - shown).text);
}

void page_hosts(const struct page *page)
{
    struct group_list groups = {};

    find_groups(&groups, page->model);
    if (groups.at && is_worth_listing(page, &groups))
        put_groups(page, &groups);
    free(groups.at);
}
