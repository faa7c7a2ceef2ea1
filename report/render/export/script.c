#include "report/render/export/script.h"

#include <inttypes.h>
#include <string.h>

#include "include/units.h"
#include "report/model/moments.h"
#include "report/util/text.h"

/* What repeats is formatted once. */
struct printer {
    FILE *out;
    const struct model *model;
    const struct script_style *style;
    char **threads, **events, **locations;
};

static void put_plain(FILE *out, const char *before, const char *text, const char *also)
{
    char *plain = text_plain(text, also);

    fprintf(out, "%s%s", before, plain);
    free(plain);
}

/* Readers take a line that begins with a blank for a frame, and one with # for a comment. */
static void put_thread(FILE *out, const struct printer *printer, uint32_t index)
{
    const struct thread *thread = &printer->model->threads.at[index];
    uint32_t pid = printer->model->processes.at[thread->process].pid;
    unsigned fields = printer->style->fields;

    if (fields & SCRIPT_COMM) {
        put_plain(out, "", *thread->name ? thread->name : "[unknown]",
                  strspn(thread->name, "# ") ? "# " : "");
        fputc(' ', out);
    }
    if (fields & SCRIPT_PID && fields & SCRIPT_TID)
        fprintf(out, "%7u/%-7u ", pid, thread->tid);
    else if (fields & (SCRIPT_PID | SCRIPT_TID))
        fprintf(out, "%7u ", fields & SCRIPT_PID ? pid : thread->tid);
}

static void put_event(FILE *out, const struct printer *printer, uint32_t index)
{
    const struct sampled_event *event = &printer->model->events.at[index];

    put_plain(out, "", event->name, " ");
    fputs(event->flags & EVENT_NARROWED ? ":u: " : ": ", out);
}

static void put_frame(FILE *out, const struct printer *printer, const struct location *location,
                      const struct frame *frame)
{
    const struct function *function = &printer->model->functions.at[frame->function];
    const struct module *module = &printer->model->modules.at[location->module];
    bool code = location->module != MODEL_MODULE_MARKS, leaf_only = printer->style->leaf_only;
    unsigned fields = printer->style->fields;

    fputs(leaf_only ? "" : "\t", out);
    if (fields & SCRIPT_IP)
        fprintf(out, "%16" PRIx64, code ? location->address : 0);
    if (fields & SCRIPT_SYM)
        put_plain(out, " ", function->name, "");
    /* Readers cut off one offset, so a name that ends in one of its own needs another. */
    if (fields & SCRIPT_SYM && fields & SCRIPT_SYMOFF && module->id.kind != BINARY_NONE)
        fprintf(out, "+0x%" PRIx64, location->size ? location->address - location->start : 0);
    if (fields & SCRIPT_DSO) {
        put_plain(out, " (",
                  function->inlined                  ? "inlined"
                  : module->id.kind == BINARY_FILE   ? module->path
                  : module->id.kind == BINARY_KERNEL ? "[kernel.kallsyms]"
                  : module->id.kind == BINARY_VDSO   ? "[vdso]"
                                                     : "[unknown]",
                  " ()");
        fputc(')', out);
    }
    if (fields & SCRIPT_SRCLINE && frame->file) {
        put_plain(out, "\n  ", frame->file, "()");
        fprintf(out, ":%u", frame->line);
    }
    fputc('\n', out);
}

static void put_location(FILE *out, const struct printer *printer, uint32_t index)
{
    const struct location *location = &printer->model->locations.at[index];
    const struct frame *frames = &printer->model->frames.at[location->first_frame];

    for (size_t i = printer->style->leaf_only ? 1 : location->frame_count; i-- > 0;)
        put_frame(out, printer, location, &frames[i]);
}

static void put_cached(const struct printer *printer, char **cache, uint32_t index,
                       void (*put)(FILE *out, const struct printer *printer, uint32_t index))
{
    size_t size;

    if (!cache[index]) {
        FILE *memory = open_memstream(&cache[index], &size);
        put(memory ? memory : printer->out, printer, index);
        if (!memory)
            return;
        fclose(memory);
    }
    fputs_unlocked(cache[index], printer->out);
}

static void put_sample(void *context, const struct moment *moment)
{
    const struct printer *printer = context;
    const struct node *nodes = printer->model->nodes.at;
    unsigned fields = printer->style->fields;
    bool frames = fields & (SCRIPT_IP | SCRIPT_SYM | SCRIPT_DSO);
    uint64_t us = moment->time / NS_PER_US;

    if (ferror(printer->out))
        return;
    put_cached(printer, printer->threads, moment->sample.thread, put_thread);
    if (fields & SCRIPT_TIME) {
        text_put_number(printer->out, us / US_PER_SECOND, 5, ' ');
        fputc('.', printer->out);
        text_put_number(printer->out, us % US_PER_SECOND, 6, '0');
        fputs(": ", printer->out);
    }
    if (fields & SCRIPT_PERIOD) {
        text_put_number(printer->out, moment->sample.weight, 10, ' ');
        fputc(' ', printer->out);
    }
    if (fields & SCRIPT_EVENT)
        put_cached(printer, printer->events, moment->sample.event, put_event);
    if (frames && printer->style->leaf_only) {
        put_cached(printer, printer->locations, nodes[moment->sample.node].location, put_location);
        return;
    }
    if (frames)
        fputc('\n', printer->out);
    for (uint32_t node = moment->sample.node; frames && node; node = nodes[node].parent)
        put_cached(printer, printer->locations, nodes[node].location, put_location);
    fputc('\n', printer->out);
}

void render_script(FILE *out, const struct model *model, const struct script_style *style)
{
    size_t count = model->threads.count + model->events.count + model->locations.count;
    char **texts = memory_zeroed(count, sizeof *texts), **events = texts + model->threads.count;
    struct printer printer = {out, model, style, texts, events, events + model->events.count};
    struct moments moments = moments_collect(model);

    moments_visit(&moments, put_sample, &printer);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free(texts);
    free(moments.at);
}
