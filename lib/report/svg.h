/* Plots. Each function adds one whole <svg> element, fit for a page or a file of its own. Text
 * takes the colour of the page around it. Titles are for screen readers and tooltips. */
#ifndef HG_REPORT_SVG_H
#define HG_REPORT_SVG_H

#include "base/buffer.h"
#include "eval/interval.h"

/* Told apart by readers with any common colour blindness. */
typedef enum { HG_BLUE, HG_ORANGE, HG_GREY, HG_GREEN, HG_PINK, HG_COLOURS } hg_colour;

typedef struct {
    hg_str label;
    hg_estimate share;
    hg_colour colour;
} hg_bar;

/* A horizontal bar from 0 to 100% for each share, with a whisker for its interval. */
void hg_svg_bars(hg_buffer *out, const char *title, const hg_bar *bars, size_t count);

typedef struct {
    const char *label;
    double low, high;
} hg_axis;

typedef struct {
    hg_str label;
    double (*points)[2];
    size_t count;
    hg_colour colour;
} hg_line;

typedef struct {
    const char *title;
    hg_axis x, y;
    bool diagonal; /* the line of chance */
} hg_plot;

void hg_svg_lines(hg_buffer *out, const hg_plot *plot, const hg_line *lines, size_t count);

/* A row of cells for each layer, the first at the top, filled where `on`. Cells that differ from
 * `other`, unless it is NULL, are orange. */
void hg_svg_mask(hg_buffer *out, const char *title, const int32_t *on, const int32_t *other,
                 size_t layers, size_t heads);

#endif
