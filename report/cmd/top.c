/* pmushim top: watches a running program through its profiles. */
#include <time.h>

#include "include/units.h"
#include "report/cmd/command.h"
#include "report/cmd/output.h"
#include "report/cmd/screen.h"
#include "report/cmd/top_flags.h"
#include "report/cmd/top_target.h"
#include "report/model/live/live.h"
#include "report/util/text.h"

constexpr uint64_t FIRST_DELAY = 300 * NS_PER_MS; /* rates need two readings */

enum {
    PLAIN_WIDTH = 160,
    PLAIN_HEIGHT = 48,
    REST_FACTOR = 20, /* making screens takes at most one part in this many of a core */
    LOOKS_TO_END = 2, /* between two images or two windows, a process has no file for a moment */
};

struct watch {
    const struct top_request *request;
    struct live *live;
    struct browser browser;
    unsigned idle_looks; /* updates in a row that found nothing running */
    bool was_recent;     /* the screen turned to the whole run only because that ended */
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static void sleep_for(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)},
              nullptr);
}

static bool has_ended(const struct watch *watch)
{
    return watch->idle_looks >= LOOKS_TO_END;
}

static void update(struct watch *watch)
{
    bool had_ended = has_ended(watch);

    watch->idle_looks =
        live_update(watch->live, read_clock(CLOCK_MONOTONIC)) ? 0 : watch->idle_looks + 1;
    if (has_ended(watch) && !had_ended) {
        watch->was_recent = !watch->browser.whole;
        watch->browser.whole = true;
    } else if (had_ended && !has_ended(watch) && watch->was_recent) {
        watch->browser.whole = false;
    }
}

/* Returns the CPU time that the next such screen will take. */
static uint64_t show(struct watch *watch)
{
    const struct model *model = live_model(watch->live, watch->browser.whole);
    /* Binaries are opened once, so the time of that says nothing about the next model. */
    uint64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);

    browser_show(&watch->browser, model);
    return read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* The first look tells a run that has ended from one that needs a second for its rates. */
static int begin(struct watch *watch, uint64_t delay)
{
    update(watch);
    if (!watch->idle_looks && !watch->browser.whole)
        sleep_for(delay);
    update(watch);
    show(watch);
    progress_end();
    if (watch->browser.model->processes.count)
        return input_check_matches(watch->browser.model);
    text_warn("no profile of this run can be read; `pmushim report` says why");
    return STATUS_FAILED;
}

static int print_screens(struct watch *watch)
{
    struct output output;

    output_open(&output, nullptr, 0);
    for (uint64_t printed = 1;; printed++) {
        struct canvas canvas = {.width = output.width ? output.width : PLAIN_WIDTH,
                                .height = PLAIN_HEIGHT};
        browser_draw(&watch->browser, &canvas);
        canvas_write(&canvas, output.file);
        canvas_free(&canvas);
        if (fflush(output.file) != 0 || printed == watch->request->screens || has_ended(watch))
            return output_close(&output);
        fputc('\n', output.file);
        sleep_for(watch->request->delay);
        update(watch);
        show(watch);
    }
}

static void run_screen(struct watch *watch)
{
    struct browser *browser = &watch->browser;
    uint64_t delay = watch->request->delay;

    screen_open();
    for (uint64_t now = read_clock(CLOCK_MONOTONIC), due = now + delay;;) {
        bool whole = browser->whole;
        screen_draw(browser);
        if (!screen_take_keys(browser, browser->paused ? -1
                                       : due > now     ? (int)((due - now) / NS_PER_MS + 1)
                                                       : 0))
            break;
        now = read_clock(CLOCK_MONOTONIC);

        bool is_due = now >= due && !browser->paused;
        if (is_due)
            update(watch);
        if (is_due || whole != browser->whole) {
            uint64_t rest = show(watch) * REST_FACTOR;
            due = now + (rest > delay ? rest : delay);
        }
    }
    screen_close();
}

static int watch_run(const struct top_request *request, const struct target *target)
{
    struct input input = request->input;
    struct recording recording;

    if (target->folder)
        input.choice.path = target->folder;
    progress_begin("reading the profiles");
    if (input_open(&input, &recording) != STATUS_OK) {
        progress_end();
        return STATUS_FAILED;
    }

    const struct live_options options = {
        .filter = input.filter,
        .naming = {.symfs = input.symfs ? input.symfs : target->root,
                   .inlines = input.inlines == INLINES_ON},
        .window = request->window,
        .since = input.choice.windows.since,
        .root = target->pid,
    };
    struct watch watch = {.request = request,
                          .live = live_open(&recording, &options, read_clock(CLOCK_MONOTONIC))};
    const char *obstacle = request->plain ? nullptr : screen_obstacle();
    bool plain = obstacle || request->plain;

    browser_open(&watch.browser, true);
    watch.browser.whole = request->whole;
    watch.browser.by_total = request->by_total;

    int status =
        begin(&watch, plain || request->delay < FIRST_DELAY ? request->delay : FIRST_DELAY);
    if (status == STATUS_OK && obstacle)
        text_warn("%s, so here is one screen as plain text; -n prints more", obstacle);
    if (status == STATUS_OK && plain)
        status = print_screens(&watch);
    else if (status == STATUS_OK)
        run_screen(&watch);
    browser_close(&watch.browser);
    live_close(watch.live);
    return status;
}

int cmd_top(int argc, char **argv)
{
    struct top_request request;
    struct target target = {};
    int status = top_parse(&request, argc, argv);

    if (request.help)
        top_help();
    if (status != STATUS_OK || request.help)
        return status;
    if (request.pid)
        status = target_of_process(&target, request.pid);
    else if (!request.input.choice.run && !request.input.choice.all &&
             !request.input.choice.more_count)
        target_in_folder(&target, input_path(&request.input));
    if (status == STATUS_OK)
        status = watch_run(&request, &target);
    target_free(&target);
    return status;
}
