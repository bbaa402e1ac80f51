/* Lays a chart out: its headings, panels, axes and legend. */
#include "report/canvas.h"

#include <math.h>
#include <stdio.h>

constexpr int EDGE = 12;
constexpr int GAP = 26;
constexpr int ROW_GAP = 8;
constexpr int NARROWEST = 460;
constexpr int WIDEST_LABEL = 280;
constexpr int HEADING_LINES = 6;
constexpr int SHADES = 5;

typedef struct {
    hg_frame frame;
    size_t panels, columns, rows;
    double wide, high;      /* a panel's plotting area */
    double heading;         /* above each panel */
    double left, top;       /* of the first panel's heading */
    double pitch[2], width; /* from panel to panel; of the whole */
} layout;

typedef struct {
    double least, most;
    bool fractions;
} extent;

static void cover(extent *e, double value)
{
    if (isnan(value))
        return;
    e->least = fmin(e->least, value);
    e->most = fmax(e->most, value);
    e->fractions |= value != floor(value);
}

static void measure(const hg_chart *chart, extent *x, extent *y, size_t *slots)
{
    *x = *y = (extent){INFINITY, -INFINITY, false};
    *slots = 1;
    for (size_t i = 0; i < chart->traces.count; i++) {
        const hg_trace *trace = &chart->traces.items[i];
        if (chart->mark == HG_BARS && !chart->stacked)
            *slots = HG_MAX(*slots, trace->series + 1);
        for (const hg_point *p = trace->points; p < trace->points + trace->count; p++) {
            cover(x, p->x);
            cover(y, p->base + p->y.value);
            cover(y, p->y.low);
            cover(y, p->y.high);
        }
    }
    for (size_t i = 0; i < chart->x.mark_count; i++)
        cover(x, chart->x.marks[i]);
    if ((chart->mark != HG_LINES && chart->mark != HG_DOTS) || y->least > y->most)
        cover(y, 0);
    if (x->least > x->most)
        cover(x, 0);
}

static void size_panels(layout *l, const hg_chart *chart, size_t cell_rows)
{
    size_t most_columns = chart->mark == HG_BARS ? 2 : chart->mark == HG_CELLS ? 4 : 5;
    l->panels = HG_MAX(chart->panels.count, 1);
    l->rows = (l->panels + most_columns - 1) / most_columns;
    l->columns = (l->panels + l->rows - 1) / l->rows;
    l->wide = chart->diagonal ? 260 : l->columns == 1 ? 420 : l->columns == 2 ? 300 : 170;
    l->high = chart->diagonal || chart->mark == HG_DOTS ? l->wide : round(l->wide * 0.68);
    if (chart->mark == HG_BARS) {
        l->wide = l->columns == 1 ? 340 : 240;
        l->high = (double)(HG_MAX(chart->x.name_count, 1) * (8 + HG_LINE * l->frame.slots));
    } else if (chart->mark == HG_CELLS) {
        double side = fmin(fmax(floor(l->wide / (double)chart->cells_across), 2), 44);
        l->wide = side * (double)chart->cells_across;
        l->high = side * (double)cell_rows;
    }
}

static void fit_scales(layout *l, const hg_chart *chart)
{
    hg_frame *f = &l->frame;
    extent x, y;
    measure(chart, &x, &y, &f->slots);
    size_t cell_rows = chart->cells_across ? (size_t)x.most / chart->cells_across + 1 : 0;
    size_panels(l, chart, cell_rows);
    f->least = y.least;
    f->most = y.most > y.least ? y.most : y.least + 1;
    if (chart->mark == HG_CELLS) {
        hg_axis heads = {chart->x.label, .low = -0.5, .high = (double)chart->cells_across - 0.5};
        hg_axis layers = {chart->y.label, .low = (double)cell_rows - 0.5, .high = -0.5};
        f->across = hg_scale_fit(heads, 0, 0, true, l->wide);
        f->up = hg_scale_fit(layers, 0, 0, true, -l->high);
        if (l->wide / (double)chart->cells_across > HG_LINE)
            f->across.step = f->up.step = 1;
        return;
    }
    bool sideways = chart->mark == HG_BARS, whole_y = !y.fractions && !chart->y.percent;
    hg_scale of_x = hg_scale_fit(chart->x, x.least, x.most, !x.fractions && x.most - x.least > 1,
                                 sideways ? -l->high : l->wide);
    hg_scale of_y = hg_scale_fit(chart->y, y.least, y.most, whole_y && y.most - y.least > 1,
                                 sideways ? l->wide : -l->high);
    f->across = sideways ? of_y : of_x;
    f->up = sideways ? of_x : of_y;
}

static double widest_label(const hg_scale *scale)
{
    double widest = 0;
    hg_numeral room;
    for (size_t tick = 0; tick < hg_scale_ticks(scale); tick++)
        widest = fmax(widest, hg_svg_text_width(hg_scale_label(scale, tick, &room)));
    return fmin(widest, WIDEST_LABEL);
}

static bool is_said(const char *text)
{
    return text && *text;
}

static double put_titles(hg_buffer *out, const hg_chart *chart, double width)
{
    double y = EDGE + HG_LINE / 2.0, room = width - 2 * EDGE;
    if (!chart->standalone)
        return 10;
    hg_buffer_printf(out, "<g font-size='14' font-weight='bold'>");
    y += HG_LINE *
         (double)hg_svg_paragraph(out, EDGE, y, "start", hg_str_of(chart->title), room / 1.2, 3);
    hg_buffer_printf(out, "</g><g font-size='11' opacity='.75'>");
    if (chart->note)
        y += HG_LINE *
             (double)hg_svg_paragraph(out, EDGE, y, "start", hg_str_of(chart->note), room * 1.1, 8);
    hg_buffer_printf(out, "</g>\n");
    return y + 6;
}

static layout lay_out(const hg_chart *chart)
{
    layout l = {.frame.chart = chart};
    fit_scales(&l, chart);
    for (size_t i = 0; i < chart->panels.count; i++) {
        size_t lines =
            hg_svg_paragraph(nullptr, 0, 0, "", chart->panels.items[i], l.wide, HEADING_LINES);
        l.heading = fmax(l.heading, HG_LINE * (double)lines + 4);
    }
    double overhang = widest_label(&l.frame.across) / 2;
    double margin = chart->mark == HG_BARS ? HG_BAR_MARGIN : overhang;
    l.left = EDGE + (is_said(l.frame.up.axis.label) ? HG_LINE + 8 : 0) +
             fmax(widest_label(&l.frame.up) + 6, overhang);
    l.pitch[0] = l.wide + fmax(GAP, ceil(margin + overhang) + 12);
    l.pitch[1] = l.heading + l.high + (l.frame.across.axis.bare ? 8 : GAP) + ROW_GAP;
    l.width = ceil(l.left + l.pitch[0] * (double)(l.columns - 1) + l.wide + margin + EDGE);
    if (chart->standalone)
        l.width = fmax(l.width, NARROWEST);
    return l;
}

static void put_axes(hg_buffer *out, const hg_frame *f, bool leftmost)
{
    double left = f->across.start, right = left + f->across.length;
    double bottom = f->up.start, top = bottom + f->up.length;
    bool ruled = f->chart->mark != HG_CELLS;
    hg_numeral room;
    /* Long numbers leave room for only some of the labels. */
    double apart = hg_scale_place(&f->across, f->across.axis.low + f->across.step) - left;
    size_t every = (size_t)ceil((widest_label(&f->across) + 4) / apart);
    hg_buffer_printf(out, "<g " HG_FAINT "><path fill='none' d='");
    for (size_t tick = 0; ruled && tick < hg_scale_ticks(&f->across); tick++)
        hg_buffer_printf(out, "M%.1f %.0fV%.0f",
                         hg_scale_place(&f->across, hg_scale_tick(&f->across, tick)), top, bottom);
    for (size_t tick = 0; ruled && !f->up.axis.names && tick < hg_scale_ticks(&f->up); tick++)
        hg_buffer_printf(out, "M%.0f %.1fH%.0f", left,
                         hg_scale_place(&f->up, hg_scale_tick(&f->up, tick)), right);
    if (ruled)
        hg_buffer_printf(out, "M%.0f %.0fH%.0fV%.0fH%.0fz", left, top, right, bottom, left);
    hg_buffer_printf(out, "'/></g>");
    for (size_t tick = 0; tick < hg_scale_ticks(&f->across); tick += every)
        hg_svg_text(out, hg_scale_place(&f->across, hg_scale_tick(&f->across, tick)), bottom + 12,
                    "middle", hg_scale_label(&f->across, tick, &room));
    for (size_t tick = 0; leftmost && tick < hg_scale_ticks(&f->up); tick++)
        hg_svg_paragraph(out, left - 6, hg_scale_place(&f->up, hg_scale_tick(&f->up, tick)), "end",
                         hg_scale_label(&f->up, tick, &room), WIDEST_LABEL, 1);
    if (f->chart->diagonal)
        hg_svg_rule(out, left, bottom, right, top, HG_DASHED);
    hg_buffer_add_byte(out, '\n');
}

static void put_panel(hg_buffer *out, const layout *l, size_t panel)
{
    hg_frame f = l->frame;
    const hg_chart *chart = f.chart;
    size_t column = panel % l->columns, row = panel / l->columns;
    double left = l->left + l->pitch[0] * (double)column;
    double top = l->top + l->pitch[1] * (double)row + l->heading;
    f.across.start = left;
    f.up.start = top + l->high;
    if (chart->panels.count)
        hg_svg_paragraph(out, left, top - l->heading + HG_LINE / 2.0, "start",
                         chart->panels.items[panel], l->wide, HEADING_LINES);
    put_axes(out, &f, column == 0);

    /* An inner <svg> cuts off what a given range leaves out, and needs no id, as a clip would. */
    bool cut = chart->standalone && chart->mark <= HG_DOTS && (f.across.given || f.up.given);
    if (cut)
        hg_buffer_printf(out,
                         "<svg x='%.0f' y='%.0f' width='%.0f' height='%.0f' "
                         "viewBox='%.0f %.0f %.0f %.0f'>",
                         left - 4, top - 4, l->wide + 8, l->high + 8, left - 4, top - 4,
                         l->wide + 8, l->high + 8);
    for (size_t i = 0; i < chart->x.mark_count; i++) {
        double x = hg_scale_place(&f.across, chart->x.marks[i]);
        hg_svg_rule(out, x, top, x, top + l->high, HG_DASHED);
    }
    for (size_t i = 0; i < chart->traces.count; i++)
        if (chart->traces.items[i].panel == panel)
            hg_svg_trace(out, &f, &chart->traces.items[i]);
    if (cut)
        hg_buffer_printf(out, "</svg>");
}

/* Each of these returns the y below what it drew. */
static double put_axis_titles(hg_buffer *out, const layout *l)
{
    double span = l->pitch[0] * (double)(l->columns - 1) + l->wide;
    double depth = l->pitch[1] * (double)(l->rows - 1) + l->high;
    double y = l->top + l->pitch[1] * (double)l->rows - ROW_GAP;
    const char *across = l->frame.across.axis.label, *up = l->frame.up.axis.label;
    if (is_said(up)) {
        hg_buffer_printf(out, "<g transform='rotate(-90)'>");
        hg_svg_paragraph(out, -l->top - l->heading - depth / 2, EDGE + 6, "middle", hg_str_of(up),
                         depth + 4 * GAP, 1);
        hg_buffer_printf(out, "</g>");
    }
    if (is_said(across))
        y += HG_LINE * (double)hg_svg_paragraph(out, l->left + span / 2, y + 7, "middle",
                                                hg_str_of(across), span + 2 * GAP, 2);
    return y;
}

static double put_legend(hg_buffer *out, const layout *l, double top)
{
    const hg_chart *chart = l->frame.chart;
    double widest = 0, room = l->width - 2 * EDGE;
    for (size_t i = 0; i < chart->keys.count; i++)
        widest = fmax(widest, hg_svg_text_width(chart->keys.items[i].label));
    widest = fmin(widest, room - 40);
    size_t columns = HG_MIN((size_t)(room / (widest + 40)), chart->keys.count);
    if (!columns)
        return top;
    size_t rows = (chart->keys.count + columns - 1) / columns;
    columns = (chart->keys.count + rows - 1) / rows;
    double left = fmin(l->left, l->width - EDGE - (widest + 40) * (double)columns);
    for (size_t i = 0; i < chart->keys.count; i++) {
        size_t column = i / rows;
        double x = left + (widest + 40) * (double)column;
        double y = top + HG_LINE * (double)(i % rows) + 14;
        hg_svg_swatch(out, chart, chart->keys.items[i].style, x, y);
        hg_svg_paragraph(out, x + 26, y, "start", chart->keys.items[i].label, widest, 1);
    }
    return top + HG_LINE * (double)rows + 6;
}

static double put_shades(hg_buffer *out, const layout *l, double top)
{
    const hg_frame *f = &l->frame;
    bool binary = true;
    for (size_t i = 0; i < f->chart->traces.count; i++)
        for (size_t j = 0; j < f->chart->traces.items[i].count; j++) {
            double value = f->chart->traces.items[i].points[j].y.value;
            binary &= value == 0 || value == 1;
        }
    size_t shades = binary ? 2 : SHADES;
    for (size_t i = 0; i < shades; i++) {
        double shade = (double)i / (double)(shades - 1), x = l->left + 76 * (double)i;
        hg_numeral number;
        snprintf(number.text, sizeof number.text, "%.3g", f->least + shade * (f->most - f->least));
        hg_svg_cell(out, x, top + 7, 14, shade);
        hg_svg_text(out, x + 19, top + 14, "start",
                    hg_str_of(binary ? (i ? "on" : "off") : number.text));
    }
    return top + HG_LINE + 6;
}

void hg_svg_chart(hg_buffer *out, const hg_chart *chart)
{
    layout l = lay_out(chart);
    hg_buffer body = {};
    l.top = put_titles(&body, chart, l.width);
    for (size_t panel = 0; panel < l.panels; panel++)
        put_panel(&body, &l, panel);
    double bottom = put_axis_titles(&body, &l);
    bottom = (chart->mark == HG_CELLS ? put_shades : put_legend)(&body, &l, bottom);

    hg_svg_begin(out, chart->title, l.width, bottom + (chart->standalone ? EDGE : 0));
    if (chart->standalone)
        hg_buffer_printf(out, "<rect width='100%%' height='100%%' fill='#fff'/>"
                              "<g color='#1a1d21' fill='#1a1d21'>\n");
    hg_buffer_add(out, hg_buffer_str(&body));
    hg_buffer_printf(out, "%s</svg>\n", chart->standalone ? "</g>" : "");
    hg_buffer_free(&body);
}

void hg_chart_free(hg_chart *chart)
{
    free(chart->panels.items);
    free(chart->traces.items);
    free(chart->keys.items);
    hg_arena_free(&chart->arena);
}
