/* Plots. Each function adds one whole <svg> element. Users' text in it stays text. */
#ifndef HG_REPORT_SVG_H
#define HG_REPORT_SVG_H

#include "base/buffer.h"
#include "eval/interval.h"

/* The named ones are told apart by readers with any common colour blindness. Numbers from
 * HG_COLOURS on start again, with dashed lines. */
enum { HG_BLUE, HG_ORANGE, HG_GREEN, HG_PINK, HG_GREY };
constexpr int HG_COLOURS = 12;
constexpr int HG_INK = -1;
constexpr int HG_SHAPES = 6;

typedef struct {
    int colour;
    size_t shape; /* of a point's marker */
} hg_style;

typedef struct {
    const char *label;
    double low, high; /* if they are equal, the axis is fitted to the points */
    bool percent;
    bool bare;           /* no ticks: the numbers mean nothing */
    const hg_str *names; /* HG_BARS' x: of the places 0, 1… */
    size_t name_count;
    const double *marks; /* places for dashed lines */
    size_t mark_count;
} hg_axis;

typedef struct {
    double x;
    hg_estimate y; /* with NaN ends if it has no interval */
    double base;   /* where a bar starts */
    size_t count;  /* of the records behind it */
} hg_point;

typedef struct {
    size_t panel, series, part; /* bars of one x lie side by side, by series, unless stacked */
    hg_style style;             /* a bar in HG_INK is only its whisker and its number */
    hg_point *points;
    size_t count;
} hg_trace;

typedef struct {
    hg_str label;
    hg_style style;
} hg_key;

typedef enum {
    HG_LINES,        /* with a band for the intervals */
    HG_STEPS,        /* from 0, each y holding until the next x */
    HG_FILLED_STEPS, /* the same, shaded */
    HG_DOTS,
    HG_BARS,  /* x runs down the side, and y across */
    HG_CELLS, /* a trace's points fill rows of `cells_across` from the top, shaded by y */
} hg_mark;

/* Start it zeroed. All panels share both axes and the legend. */
typedef struct {
    hg_mark mark;
    const char *title, *note;
    hg_axis x, y;
    HG_VECTOR(hg_str) panels;   /* their headings; with none, there is one panel */
    HG_VECTOR(hg_trace) traces; /* those of one panel and series lie together */
    HG_VECTOR(hg_key) keys;
    size_t cells_across;
    bool stacked;
    bool plain_lines; /* without markers */
    bool diagonal;    /* a square, with the line of chance */
    /* A file of its own shows its title and has a white ground, since it cannot know the page's.
     * Otherwise the title is for screen readers, and text takes the page's colour. */
    bool standalone;
    hg_arena arena; /* for the caller's points and texts */
} hg_chart;

void hg_svg_chart(hg_buffer *out, const hg_chart *chart);
void hg_chart_free(hg_chart *chart);

typedef struct {
    hg_str label;
    hg_estimate share;
    int colour;
} hg_bar;

/* A horizontal bar from 0 to 100% for each share, with a whisker for its interval. */
void hg_svg_bars(hg_buffer *out, const char *title, const hg_bar *bars, size_t count);

/* A thumbnail: a row of cells for each layer, the first at the top, filled where `on`. Cells that
 * differ from `other`, unless it is nullptr, are orange. */
void hg_svg_mask(hg_buffer *out, const char *title, const int32_t *on, const int32_t *other,
                 size_t layers, size_t heads);

#endif
