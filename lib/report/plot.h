/* A stream as a chart. rec-plot(1) gives the rules. */
#ifndef HG_REPORT_PLOT_H
#define HG_REPORT_PLOT_H

#include "base/buffer.h"
#include "eval/interval.h"

#define HG_PLOT_KINDS "lines|bars|histogram|cdf|scatter|tsne|masks"

constexpr int HG_MAX_PLOT_SAMPLE = 5000;

/* Strings are as typed, or nullptr. */
typedef struct {
    const char *kind;
    const char *x, *y, *low, *high, *field; /* names of fields with numbers */
    const char *by, *panel, *line, *shape;  /* names of fields that group */
    const char *title, *note, *x_label, *y_label;
    const char *x_range, *y_range, *marks; /* numbers, with commas between */
    bool percent, stack, json;
    size_t bins, heads, sample;
    double perplexity;
    hg_bootstrap bootstrap; /* its seed serves the sample and t-SNE too */
} hg_plot_settings;

/* Reads the stream at stdin, and adds the SVG or the JSON. */
[[nodiscard]] int hg_plot(const hg_plot_settings *settings, hg_buffer *out, hg_error *err);

#endif
