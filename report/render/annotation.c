#include "report/render/annotation.h"

#include <inttypes.h>
#include <string.h>

enum { SHARE_WIDTH = 8, SAMPLES_WIDTH = 9, HOTTEST_LINES = 12, SHORT_FUNCTION = 200, CONTEXT = 6 };

struct hot_line {
    struct source_line source;
    struct weight weight;
};

/* Each share is of the function's own, so each column adds up to 100%. */
static void put_weight(const struct annotation *annotation, const struct weight *weight)
{
    const struct page *page = &annotation->page;
    const struct weight *whole = &annotation->listing->body->weight;
    const uint64_t parts[] = {weight->self, weight->total}, wholes[] = {whole->self, whole->total};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i])
            figure_put_share(page->out, page->options->colour, SHARE_WIDTH,
                             figure_percent(parts[i], wholes[i]));
        else
            fprintf(page->out, "%*s", SHARE_WIDTH, "");
    }
    if (page->options->show_samples)
        fprintf(page->out, "%*s", SAMPLES_WIDTH,
                weight->samples ? figure_number(weight->samples).text : "");
    fputs("  ", page->out);
}

static void put_heading(const struct page *page, const char *last)
{
    fputc('\n', page->out);
    page_line(page, INK_BOLD, "%*s%*s%s  %s", SHARE_WIDTH, "Self", SHARE_WIDTH, "Total",
              page->options->show_samples ? "  Samples" : "", last);
}

static void put_source(const struct annotation *annotation, const struct source_line *source,
                       enum ink ink)
{
    const struct source_file *file = sources_file(annotation->sources, source->file);
    const char *text = source->line - 1 < file->lines.count ? file->lines.at[source->line - 1] : "";

    page_line(&annotation->page, ink, "%s:%u%s%s%s%s%s", basename(source->file), source->line,
              source->inlined ? " (in " : "", source->inlined ? source->inlined : "",
              source->inlined ? ")" : "", *text ? "  " : "", text);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    int self = ORDER(b->weight.self, a->weight.self);
    int total = ORDER(b->weight.total, a->weight.total);

    return self ? self : total ? total : ORDER(a->source.line, b->source.line);
}

static void warn_of_source(const struct annotation *annotation, const char *path)
{
    const struct source_file *file = sources_file(annotation->sources, path);

    if (!file->text)
        page_line(&annotation->page, INK_PLAIN, "%s is not here; give its tree with --source-dir",
                  path);
    else if (annotation->listing->built && file->changed > annotation->listing->built)
        page_line(&annotation->page, INK_WARNING,
                  "%s is newer than the binary, so its lines may have moved", path);
}

static void put_hot_lines(const struct annotation *annotation)
{
    VEC(struct hot_line) lines = {};
    struct pool keys = {};
    struct map files = {};

    VEC_EACH (line, &annotation->listing->lines) {
        if (!line->source.file || !line->weight.total)
            continue;
        uint64_t key[] = {(uintptr_t)line->source.file, line->source.line};
        uint32_t number = pool_number(&keys, key, sizeof key), fresh = files.count;
        if (number >= lines.count)
            VEC_PUSH(&lines, (struct hot_line){.source = line->source});
        weight_add(&lines.at[number].weight, &line->weight);
        if (map_intern(&files, key[0], fresh) == fresh)
            warn_of_source(annotation, line->source.file);
    }
    VEC_SORT(&lines, hottest_first);
    if (lines.count)
        put_heading(&annotation->page, "Source line");
    else
        page_line(&annotation->page, INK_PLAIN,
                  "No source lines; build with -g, or install the debug symbols");
    for (size_t i = 0; i < lines.count && (annotation->full || i < HOTTEST_LINES); i++) {
        put_weight(annotation, &lines.at[i].weight);
        put_source(annotation, &lines.at[i].source, INK_PLAIN);
    }
    if (!annotation->full && lines.count > HOTTEST_LINES)
        page_line(&annotation->page, INK_FAINT, "%zu more lines; --full shows them",
                  lines.count - HOTTEST_LINES);
    free(lines.at);
    pool_free(&keys);
    map_free(&files);
}

static void put_target(const struct annotation *annotation, const struct place *target)
{
    const struct page *page = &annotation->page;

    fputs(" <", page->out);
    text_put(page->out, target->name
                            ? target->name
                            : page->model->modules.at[annotation->listing->body->module].name);
    if (!target->name || (target->size && target->address != target->start))
        fprintf(page->out, "+0x%" PRIx64, target->address - (target->name ? target->start : 0));
    fputc('>', page->out);
}

static void put_instruction(const struct annotation *annotation, const struct listing_line *line)
{
    FILE *out = annotation->page.out;

    put_weight(annotation, &line->weight);
    fprintf(out, "%8" PRIx64, line->instruction.address);
    if (*line->instruction.text)
        fprintf(out, "%s  %s", line->jumped_to ? ">" : ":", line->instruction.text);
    if (line->target)
        put_target(annotation, line->target);
    fputc('\n', out);
}

static bool is_shown(const struct annotation *annotation, size_t index)
{
    const struct listing *listing = annotation->listing;

    if (annotation->full || listing->lines.count <= SHORT_FUNCTION)
        return true;
    for (size_t i = index > CONTEXT ? index - CONTEXT : 0;
         i <= index + CONTEXT && i < listing->lines.count; i++)
        if (listing->lines.at[i].weight.total)
            return true;
    return false;
}

static void put_instructions(const struct annotation *annotation)
{
    const struct listing *listing = annotation->listing;
    const struct weight none = {};
    struct source_line last = {};
    size_t skipped = 0;

    put_heading(&annotation->page, listing->problem ? " Address" : " Address   Instruction");
    for (size_t i = 0; i <= listing->lines.count; i++) {
        if (i < listing->lines.count && !is_shown(annotation, i)) {
            skipped++;
            continue;
        }
        if (skipped) {
            put_weight(annotation, &none);
            page_line(&annotation->page, INK_FAINT, "     ...   %zu without samples", skipped);
            last = (struct source_line){};
            skipped = 0;
        }
        if (i == listing->lines.count)
            break;

        const struct listing_line *line = &listing->lines.at[i];
        if (annotation->sources && line->source.file &&
            (line->source.file != last.file || line->source.line != last.line)) {
            put_weight(annotation, &none);
            put_source(annotation, &line->source, INK_BOLD);
        }
        last = line->source;
        put_instruction(annotation, line);
    }
}

void render_annotation(const struct annotation *annotation)
{
    const struct page *page = &annotation->page;
    const struct sampled_event *event = annotation->event;
    const struct body *body = annotation->listing->body;
    const struct module *module = &page->model->modules.at[body->module];
    uint64_t whole = event->weight + event->gap;

    page_line(page, INK_BOLD, "%s in %s", page->model->functions.at[body->function].name,
              module->id.kind == BINARY_FILE ? module->path : module->name);
    page_line(page, INK_PLAIN, "%s: self %s (%.2f%% of the run, %s sample%s), total %s (%.2f%%)",
              event->name, figure_weight(event, body->weight.self).text,
              figure_percent(body->weight.self, whole), figure_number(body->weight.samples).text,
              text_plural(body->weight.samples, "s"), figure_weight(event, body->weight.total).text,
              figure_percent(body->weight.total, whole));
    if (annotation->listing->problem)
        page_line(page, INK_WARNING, "No disassembly: %s", annotation->listing->problem);
    if (annotation->sources && module->id.kind == BINARY_FILE)
        put_hot_lines(annotation);
    put_instructions(annotation);
}
