/* What the parts of a chart draw with. Lengths are in pixels, from the top left. */
#ifndef HG_REPORT_CANVAS_H
#define HG_REPORT_CANVAS_H

#include "report/svg.h"

/* The font is the reader's, so a letter's width is that of the widest common one. */
constexpr int HG_LINE = 18;
constexpr int HG_LETTER = 7;
/* Right of the bars, for their numbers. */
constexpr int HG_BAR_MARGIN = 72;

#define HG_FAINT "stroke='currentColor' stroke-opacity='.15'"
#define HG_STRONG "stroke='currentColor'"
#define HG_DASHED "stroke='currentColor' stroke-opacity='.6' stroke-dasharray='4'"

void hg_svg_begin(hg_buffer *out, const char *title, double width, double height);
const char *hg_svg_colour(int colour);
void hg_svg_rule(hg_buffer *out, double x1, double y1, double x2, double y2, const char *style);

double hg_svg_text_width(hg_str text);
/* `y` is the middle of the line, and `anchor` is "start", "middle" or "end". */
void hg_svg_text(hg_buffer *out, double x, double y, const char *anchor, hg_str text);
/* Breaks the text into lines of `width`, and ends it with "…" if it needs over `most` of them.
 * Returns their number. With a nullptr `out`, it only counts. */
size_t hg_svg_paragraph(hg_buffer *out, double x, double y, const char *anchor, hg_str text,
                        double width, size_t most);

/* An axis, fitted and laid out. */
typedef struct {
    hg_axis axis;
    double step;          /* ticks are at its multiples */
    double start, length; /* in pixels; the length is negative upwards */
    bool given;           /* the range was the caller's, so points may lie outside it */
} hg_scale;

/* For points from `least` to `most`, which may all be `whole` numbers. */
hg_scale hg_scale_fit(hg_axis axis, double least, double most, bool whole, double length);
double hg_scale_place(const hg_scale *scale, double value);
size_t hg_scale_ticks(const hg_scale *scale);
double hg_scale_tick(const hg_scale *scale, size_t tick);

typedef struct {
    char text[32];
} hg_numeral;

/* A tick's label, which may lie in `room`. */
hg_str hg_scale_label(const hg_scale *scale, size_t tick, hg_numeral *room);

typedef struct {
    const hg_chart *chart;
    hg_scale across, up;
    size_t slots;       /* bars side by side */
    double least, most; /* of y */
} hg_frame;

void hg_svg_trace(hg_buffer *out, const hg_frame *frame, const hg_trace *trace);
/* A legend's sample of the style, 20 pixels wide. */
void hg_svg_swatch(hg_buffer *out, const hg_chart *chart, hg_style style, double x, double y);
/* One cell, with `shade` from 0 to 1. */
void hg_svg_cell(hg_buffer *out, double x, double y, double side, double shade);

#endif
