#include "report/render/render.h"

const struct output_format output_formats[] = {
    {"text", render_text, FORMAT_NOTES | FORMAT_PAGED},
    {"folded", render_folded, FORMAT_INLINES | FORMAT_ONE_EVENT},
    {"json", render_json, 0},
    {"csv", render_csv, 0},
    {"html", render_html, FORMAT_INLINES | FORMAT_NOTES},
    {"pprof", render_pprof, FORMAT_INLINES | FORMAT_LINES | FORMAT_BINARY},
    {"perfetto", render_perfetto, FORMAT_INLINES | FORMAT_BINARY},
    {nullptr, nullptr, 0},
};
