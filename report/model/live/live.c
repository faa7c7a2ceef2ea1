/* Takes in new profiles, updates those that may change, and moves the window on. */
#include <string.h>

#include "report/model/live/state.h"

static bool is_in_family(struct live *live, const struct format_header *header)
{
    if (!live->options.root)
        return true;
    if (map_find(&live->family, header->pid) == NO_INDEX &&
        map_find(&live->family, header->parent_pid) == NO_INDEX)
        return false;
    map_intern(&live->family, header->pid, 0);
    return true;
}

/* Takes over the profiles, and frees the list. */
static void add_profiles(struct live *live, struct profile_list *profiles)
{
    struct model *model = &live->model;
    size_t first = model->processes.count;

    VEC_SORT(profiles, load_by_start);
    VEC_EACH (profile, profiles) {
        if (!load_admits(model, profile) || !is_in_family(live, &profile->header)) {
            profile_free(profile);
            continue;
        }
        if (!model->processes.count)
            model->start_realtime = profile->header.start_realtime;

        struct profile *kept = memcpy(memory_zeroed(1, sizeof *kept), profile, sizeof *kept);
        VEC_PUSH(&live->parts, kept);
        load_process(model, kept);
    }
    if (filter_has_peers(&model->filter))
        peers_inherit(model);
    for (size_t i = first; i < model->processes.count; i++)
        if (peer_passes(&model->filter, &model->processes.at[i]))
            VEC_PUSH(&live->files, followed_open(live, (uint32_t)i));
        else
            model->processes.at[i].running = false;
    free(profiles->at);
}

static void begin_beat(struct live *live, uint64_t now)
{
    VEC_PUSH(&live->beats, (struct beat){.start = live->now});
    live->beat_number++;
    live->now = now;
}

static void drop_oldest_beat(struct live *live)
{
    struct beat *beat = live->beats.at;

    sums_free(&beat->sums);
    VEC_EACH (state, &beat->before)
        totals_free(&state->thread);
    free(beat->before.at);
    memmove(beat, beat + 1, --live->beats.count * sizeof *beat);
}

struct live *live_open(struct recording *recording, const struct live_options *options,
                       uint64_t now)
{
    struct live *live = memory_zeroed(1, sizeof *live);
    struct profile_list ready = {};

    live->options = *options;
    live->options.naming.again = true;
    live->arrivals.since = options->since;
    map_intern(&live->family, options->root, 0);
    VEC_EACH (profile, &recording->profiles)
        arrivals_offer(&live->arrivals, profile, &ready);
    recording->profiles.count = 0;
    model_load(&live->model, recording, &options->filter);
    begin_beat(live, now);
    add_profiles(live, &ready);
    /* All that came before belongs to the whole run, and to no window. */
    live->whole = live_beat(live)->sums;
    live_beat(live)->sums = (struct sums){};
    drop_oldest_beat(live);
    return live;
}

bool live_update(struct live *live, uint64_t now)
{
    struct profile_list ready = {};
    size_t kept = 0;
    bool running = false;

    begin_beat(live, now);
    VEC_EACH (file, &live->files) {
        if (followed_update(*file))
            live->files.at[kept++] = *file;
        else
            followed_close(*file);
    }
    live->files.count = kept;
    /* Last, so that a file which has just ended is found together with its successor. */
    arrivals_collect(&live->arrivals, &ready);
    add_profiles(live, &ready);
    VEC_EACH (file, &live->files)
        running |= live->model.processes.at[(*file)->process].running;
    VEC_EACH (tally, &live_beat(live)->sums.tallies)
        sums_add(&live->whole, tally);
    /* The window begins at the update that comes nearest to the length asked for. */
    while (live->beats.count > 1 &&
           now - (live->beats.at[0].start + live->beats.at[1].start) / 2 > live->options.window)
        drop_oldest_beat(live);
    return running;
}

void live_close(struct live *live)
{
    VEC_EACH (file, &live->files)
        followed_close(*file);
    while (live->beats.count)
        drop_oldest_beat(live);
    VEC_EACH (thread, &live->threads)
        totals_free(&thread->totals);
    model_free(&live->model);
    VEC_EACH (part, &live->parts) {
        profile_free(*part);
        free(*part);
    }
    sums_free(&live->whole);
    arrivals_free(&live->arrivals);
    map_free(&live->family);
    free(live->cells.at);
    free(live->files.at);
    free(live->parts.at);
    free(live->threads.at);
    free(live->beats.at);
    free(live);
}
