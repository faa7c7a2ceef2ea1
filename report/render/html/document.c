#include "report/render/html/document.h"

#include <err.h>
#include <libdeflate.h>
#include <string.h>

#include "report/util/text.h"

enum { LONGEST_NUMBER = 10, DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS, WORTH_RADIX = 128 };

/* In assets.S. Each ends in NUL. */
static const unsigned char html_page[] = {
#embed "web/page.html" suffix(, 0)
};
static const unsigned char html_style[] = {
#embed "web/style.css" suffix(, 0)
};
/* mk/views.mk joins the modules of web/ into this. */
static const unsigned char html_script[] = {
#embed "page.js" suffix(, 0)
};

struct numbering {
    struct document *document;
    const struct call_tree *tree;
    const struct model *model;
    uint32_t next, climbed;
};

json_t *document_text(const char *text)
{
    char *plain = text_plain(text, "");
    json_t *string = json_string(plain);

    free(plain);
    return string;
}

void document_open(struct document *document, const char *title)
{
    *document = (struct document){.functions = json_array(), .modules = json_array()};
    document->facts = json_pack("{s:o, s:o, s:o}", "title", document_text(title), "functions",
                                document->functions, "modules", document->modules);
}

static const char *kind_of(const struct module *module)
{
    if (module->id.kind == BINARY_KERNEL)
        return "kernel";
    return *module->name ? "code" : "none";
}

void document_add_function(struct document *document, const struct function *function,
                           const struct module *module)
{
    uint32_t fresh = document->module_numbers.count;
    uint32_t number = map_intern(&document->module_numbers, (uintptr_t)module->name, fresh);

    if (number == fresh)
        json_array_append_new(
            document->modules,
            json_pack("{s:o, s:s}", "name", document_text(module->name), "kind", kind_of(module)));
    json_array_append_new(document->functions, json_pack("[o, I, i]", document_text(function->name),
                                                         (json_int_t)number, function->inlined));
}

static void add_number(struct document *document, uint64_t number)
{
    VEC_ROOM(&document->numbers, LONGEST_NUMBER);

    uint8_t *end = document->numbers.at + document->numbers.count;
    for (; number >= 0x80; number >>= 7)
        *end++ = (uint8_t)(number | 0x80);
    *end++ = (uint8_t)number;
    document->numbers.count = (size_t)(end - document->numbers.at);
}

static void enter_call(void *context, uint32_t call)
{
    struct numbering *numbering = context;

    numbering->document->order[call] = numbering->next++;
    add_number(numbering->document, numbering->climbed);
    add_number(numbering->document, numbering->model
                                        ? calls_function(numbering->tree, numbering->model, call)
                                        : numbering->tree->calls.at[call].frame);
    numbering->climbed = 0;
}

static void leave_call(void *context, uint32_t)
{
    ((struct numbering *)context)->climbed++;
}

void document_add_calls(struct document *document, const struct call_tree *tree,
                        const struct model *model, size_t events)
{
    document->events = events;
    document->order = memory_zeroed(tree->calls.count, sizeof *document->order);
    json_object_set_new(document->facts, "calls", json_integer((json_int_t)tree->calls.count));
    calls_visit(tree, enter_call, leave_call, &(struct numbering){document, tree, model, 1, 0});
}

static int by_key(const void *left, const void *right)
{
    return ORDER(((const struct document_entry *)left)->key,
                 ((const struct document_entry *)right)->key);
}

/* A radix sort, for the millions of entries that qsort would take a second over. */
static void sort_entries(struct document_entry *entries, size_t count)
{
    struct document_entry *spare = memory_resize(nullptr, count, sizeof *spare), *from = entries,
                          *to = spare;
    uint64_t bits = 0;

    for (size_t i = 0; i < count; i++)
        bits |= entries[i].key;
    for (unsigned shift = 0; bits; shift += DIGIT_BITS, bits >>= DIGIT_BITS) {
        size_t places[DIGITS + 1] = {};
        for (size_t i = 0; i < count; i++)
            places[(from[i].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
        from = to;
        to = from == spare ? entries : spare;
    }
    memmove(entries, from, count * sizeof *entries);
    free(spare);
}

static void flush_pending(struct document *document)
{
    struct document_entry *entries = document->pending.at;
    size_t count = 0;

    if (document->pending.count < WORTH_RADIX)
        VEC_SORT(&document->pending, by_key);
    else
        sort_entries(entries, document->pending.count);
    VEC_EACH (entry, &document->pending) {
        if (count && entries[count - 1].key == entry->key) {
            entries[count - 1].samples += entry->samples;
            entries[count - 1].weight += entry->weight;
        } else {
            entries[count++] = *entry;
        }
    }
    if (!count)
        return;
    add_number(document, document->thread);
    add_number(document, document->slot);
    add_number(document, count);
    for (size_t i = 0; i < count; i++) {
        add_number(document, entries[i].key - (i ? entries[i - 1].key : 0));
        add_number(document, entries[i].samples);
        add_number(document, entries[i].weight);
    }
    document->entries += count;
    document->pending.count = 0;
}

void document_add_weight(struct document *document, const struct tally *tally, uint32_t slot)
{
    if (tally->thread != document->thread || slot != document->slot)
        flush_pending(document);
    document->thread = tally->thread;
    document->slot = slot;
    VEC_PUSH(&document->pending,
             (struct document_entry){document->order[tally->node] * document->events + tally->event,
                                     tally->samples, tally->weight});
}

static void put_base64(FILE *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, held = 0;

    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | bytes[i];
        for (held += 8; held >= 6; held -= 6)
            fputc_unlocked(digits[bits >> (held - 6) & 63], out);
    }
    if (held)
        fprintf(out, "%c%s", digits[bits << (6 - held) & 63], held == 2 ? "==" : "=");
}

static void put_numbers(FILE *out, const struct document *document)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);

    if (!compressor)
        errx(1, "out of memory");

    size_t room = libdeflate_gzip_compress_bound(compressor, document->numbers.count);
    uint8_t *packed = memory_resize(nullptr, room, 1);
    put_base64(out, packed,
               libdeflate_gzip_compress(compressor, document->numbers.at, document->numbers.count,
                                        packed, room));
    free(packed);
    libdeflate_free_compressor(compressor);
}

/* With no "<" in it, nothing in the JSON can end its element or begin a comment. */
static int put_json_piece(const char *piece, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (piece[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(piece[i], out);
    }
    return 0;
}

/* Writes the page up to the mark, and returns what follows the mark. */
static const char *put_until(FILE *out, const char *page, const char *mark)
{
    const char *found = strstr(page, mark);

    fwrite(page, 1, (size_t)(found - page), out);
    return found + strlen(mark);
}

void document_write(struct document *document, FILE *out)
{
    flush_pending(document);
    json_object_set_new(document->facts, "entries", json_integer((json_int_t)document->entries));

    const char *page = put_until(out, (const char *)html_page, "@STYLE@");
    fputs((const char *)html_style, out);
    page = put_until(out, page, "@FACTS@");
    json_dump_callback(document->facts, put_json_piece, out, JSON_COMPACT);
    page = put_until(out, page, "@STREAM@");
    put_numbers(out, document);
    page = put_until(out, page, "@SCRIPT@");
    fputs((const char *)html_script, out);
    fputs(page, out);

    json_decref(document->facts);
    map_free(&document->module_numbers);
    free(document->order);
    free(document->pending.at);
    free(document->numbers.at);
}
