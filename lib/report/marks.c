/* The data's own ink: lines, steps, dots, bars and cells. */
#include "report/canvas.h"

#include <math.h>
#include <stdio.h>

/* A line has markers unless they would crowd it. */
constexpr int MOST_MARKERS = 24;

static double across(const hg_frame *frame, double value)
{
    return hg_scale_place(&frame->across, value);
}

static double up(const hg_frame *frame, double value)
{
    return hg_scale_place(&frame->up, value);
}

static void begin_stroke(hg_buffer *out, const char *element, hg_style style, double width)
{
    hg_buffer_printf(out, "<%s stroke='%s' stroke-width='%g'%s ", element,
                     hg_svg_colour(style.colour), width,
                     style.colour >= HG_COLOURS ? " stroke-dasharray='6 3'" : "");
}

/* Each is drawn from its centre. The first is a disc: a short, thick stroke with round ends. */
static const char *const MARKERS[HG_SHAPES] = {
    "h.1",           "m-3-3l6 6m0-6l-6 6", "m0-4l4 7h-8z",
    "m-3-3h6v6h-6z", "m-4 0h8m-4-4v8",     "m0-4l4 4-4 4-4-4z",
};

static void begin_markers(hg_buffer *out, hg_style style, double opacity)
{
    hg_buffer_printf(out,
                     "<path fill='none' stroke='%s' stroke-width='%g' stroke-linecap='round' "
                     "opacity='%g' d='",
                     hg_svg_colour(style.colour), style.shape % HG_SHAPES ? 1.3 : 5.5, opacity);
}

static void put_markers(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    /* Whole pixels keep a cloud's file small. */
    bool cloud = trace->count > MOST_MARKERS;
    begin_markers(out, trace->style, cloud ? 0.75 : 1);
    for (const hg_point *p = trace->points; p < trace->points + trace->count; p++)
        hg_buffer_printf(out, "M%.*f %.*f%s", !cloud, across(frame, p->x), !cloud,
                         up(frame, p->y.value), MARKERS[trace->style.shape % HG_SHAPES]);
    hg_buffer_printf(out, "'/>");
}

/* The stroke keeps a lone point's interval in sight. */
static void put_band(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    size_t start = out->size;
    bool any = false;
    const char *colour = hg_svg_colour(trace->style.colour);
    hg_buffer_printf(out, "<polygon fill='%s' stroke='%s' opacity='.18' points='", colour, colour);
    for (size_t i = 0; i < 2 * trace->count; i++) {
        bool back = i >= trace->count;
        const hg_point *p = &trace->points[back ? 2 * trace->count - 1 - i : i];
        double end = back ? p->y.low : p->y.high;
        any |= !isnan(end);
        hg_buffer_printf(out, "%s%.1f,%.1f", i ? " " : "", across(frame, p->x),
                         up(frame, isnan(end) ? p->y.value : end));
    }
    hg_buffer_printf(out, "'/>");
    if (!any)
        out->size = start;
}

static bool are_kin(const hg_trace *a, const hg_trace *b)
{
    return a->panel == b->panel && a->series == b->series;
}

static void put_line(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    const hg_chart *chart = frame->chart;
    const hg_trace *first = chart->traces.items, *last = first + chart->traces.count - 1;
    bool among_many =
        (trace > first && are_kin(trace, trace - 1)) || (trace < last && are_kin(trace, trace + 1));
    put_band(out, frame, trace);
    begin_stroke(out, among_many ? "polyline opacity='.55'" : "polyline", trace->style,
                 among_many ? 1 : 2);
    hg_buffer_printf(out, "fill='none' points='");
    for (size_t i = 0; i < trace->count; i++)
        hg_buffer_printf(out, "%s%.1f,%.1f", i ? " " : "", across(frame, trace->points[i].x),
                         up(frame, trace->points[i].y.value));
    hg_buffer_printf(out, "'/>");
    if (trace->count == 1 || (trace->count <= MOST_MARKERS && !chart->plain_lines))
        put_markers(out, frame, trace);
}

static void put_steps(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    bool filled = frame->chart->mark == HG_FILLED_STEPS;
    begin_stroke(out, "path", trace->style, filled ? 1.2 : 2);
    hg_buffer_printf(out, "fill='%s' fill-opacity='.3' d='M%.1f %.1f",
                     filled ? hg_svg_colour(trace->style.colour) : "none",
                     across(frame, trace->points->x), up(frame, 0));
    for (const hg_point *p = trace->points; p < trace->points + trace->count; p++)
        hg_buffer_printf(out, "H%.1fV%.1f", across(frame, p->x), up(frame, p->y.value));
    if (!filled)
        hg_buffer_printf(out, "H%.1f", frame->across.start + frame->across.length);
    hg_buffer_printf(out, "'/>");
}

/* Bars are cut at the frame here, so that their numbers can stand outside it. */
static double inside(const hg_frame *frame, double value)
{
    return across(frame, fmax(frame->across.axis.low, fmin(value, frame->across.axis.high)));
}

static void put_bar(hg_buffer *out, const hg_frame *frame, const hg_trace *trace, const hg_point *p)
{
    double slots = (double)frame->slots, slot = frame->slots > 1 ? (double)trace->series : 0;
    double y = up(frame, p->x + 0.7 * ((slot + 0.5) / slots - 0.5));
    double thick = 0.7 * (up(frame, 1) - up(frame, 0)) / slots;
    double from = inside(frame, p->base), to = inside(frame, p->base + p->y.value);
    if (trace->style.colour != HG_INK) {
        hg_buffer_printf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'%s/>",
                         fmin(from, to), y - thick / 2, fabs(to - from), thick,
                         hg_svg_colour(trace->style.colour),
                         trace->style.colour >= HG_COLOURS ? " opacity='.5'" : "");
        if (frame->chart->stacked)
            return;
    }
    if (!isnan(p->y.low))
        hg_svg_rule(out, inside(frame, p->y.low), y, inside(frame, p->y.high), y, HG_STRONG);
    hg_numeral number;
    if (frame->across.axis.percent)
        snprintf(number.text, sizeof number.text, "%.1f%%", 100 * p->y.value);
    else
        snprintf(number.text, sizeof number.text, "%.4g", p->y.value);
    hg_svg_text(out, frame->across.start + frame->across.length + HG_BAR_MARGIN - 8, y, "end",
                hg_str_of(number.text));
}

void hg_svg_cell(hg_buffer *out, double x, double y, double side, double shade)
{
    /* From a pale grey to green. */
    static const double ends[3][2] = {{0xe9, 0x00}, {0xec, 0x87}, {0xef, 0x5f}};
    hg_buffer_printf(out, "<path d='M%.0f %.0fh%.0fv%.0fh-%.0fz' fill='#", x, y, side, side, side);
    for (size_t i = 0; i < 3; i++)
        hg_buffer_printf(out, "%02lx", lround(ends[i][0] + shade * (ends[i][1] - ends[i][0])));
    hg_buffer_printf(out, "'/>");
}

static void put_cells(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    size_t width = frame->chart->cells_across;
    double side = across(frame, 1) - across(frame, 0), gap = side > 8;
    for (size_t i = 0; i < trace->count; i++) {
        size_t row = i / width;
        hg_svg_cell(out, across(frame, (double)(i % width) - 0.5) + gap,
                    up(frame, (double)row - 0.5) + gap, side - 2 * gap,
                    (trace->points[i].y.value - frame->least) / (frame->most - frame->least));
    }
}

void hg_svg_trace(hg_buffer *out, const hg_frame *frame, const hg_trace *trace)
{
    switch (frame->chart->mark) {
    case HG_LINES:
        put_line(out, frame, trace);
        break;
    case HG_STEPS:
    case HG_FILLED_STEPS:
        put_steps(out, frame, trace);
        break;
    case HG_DOTS:
        put_markers(out, frame, trace);
        break;
    case HG_BARS:
        for (size_t i = 0; i < trace->count; i++)
            put_bar(out, frame, trace, &trace->points[i]);
        break;
    case HG_CELLS:
        put_cells(out, frame, trace);
        break;
    }
    hg_buffer_add_byte(out, '\n');
}

void hg_svg_swatch(hg_buffer *out, const hg_chart *chart, hg_style style, double x, double y)
{
    if (chart->mark == HG_BARS) {
        hg_buffer_printf(out, "<path d='M%.0f %.0fh20v12h-20z' fill='%s'%s/>", x, y - 6,
                         hg_svg_colour(style.colour),
                         style.colour >= HG_COLOURS ? " opacity='.5'" : "");
        return;
    }
    if (chart->mark != HG_DOTS) {
        begin_stroke(out, "path", style, 2);
        hg_buffer_printf(out, "d='M%.0f %.0fh20'/>", x, y);
    }
    if (chart->mark == HG_DOTS || (chart->mark == HG_LINES && !chart->plain_lines)) {
        begin_markers(out, style, 1);
        hg_buffer_printf(out, "M%.0f %.0f%s'/>", x + 10, y, MARKERS[style.shape % HG_SHAPES]);
    }
}
