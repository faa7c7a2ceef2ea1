#include "report/render/render.h"

const struct output_format output_formats[] = {
    {"text", render_text, FORMAT_NOTES | FORMAT_PAGED},
    {"folded", render_folded, FORMAT_INLINES | FORMAT_ONE_EVENT},
    {"json", render_json, 0},
    {NULL, NULL, 0},
};
