#include "report/svg.h"

#include <math.h>

#include "report/markup.h"

enum { TICKS = 4, LINE = 18, LETTER = 8 };

static const char *const colours[HG_COLOURS] = {"#2f7fc1", "#e0701a", "#8a929c", "#009e73",
                                                "#cc79a7"};

#define FAINT "stroke='currentColor' stroke-opacity='.18'"
#define STRONG "stroke='currentColor'"

static void begin(hg_buffer *out, const char *title, double width, double height)
{
    hg_buffer_printf(out,
                     "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%.0f' "
                     "height='%.0f' viewBox='0 0 %.0f %.0f' font-family='sans-serif' "
                     "font-size='13' fill='currentColor'>",
                     width, height, width, height);
    hg_markup_element(out, "title", hg_str_of(title));
}

static void put_text(hg_buffer *out, double x, double y, const char *anchor, hg_str text)
{
    hg_buffer_printf(out, "<text x='%.1f' y='%.1f' dy='.35em' text-anchor='%s'>", x, y, anchor);
    hg_markup_text(out, text);
    hg_buffer_printf(out, "</text>");
}

static void put_number(hg_buffer *out, double x, double y, const char *anchor, char *formatted)
{
    put_text(out, x, y, anchor, hg_str_of(formatted));
    free(formatted);
}

static void put_rule(hg_buffer *out, double x1, double y1, double x2, double y2, const char *style)
{
    hg_buffer_printf(out, "<path d='M%.1f %.1fL%.1f %.1f' %s/>", x1, y1, x2, y2, style);
}

void hg_svg_bars(hg_buffer *out, const char *title, const hg_bar *bars, size_t count)
{
    const double row = 28, length = 340, margin = 64, bottom = row * (double)count;
    size_t letters = 0;
    for (size_t i = 0; i < count; i++)
        letters = HG_MAX(letters, HG_MIN(bars[i].label.size, 40));
    double left = (double)(letters + 1) * LETTER;
    begin(out, title, left + length + margin, bottom + LINE + 4);
    for (int tick = 0; tick <= TICKS; tick++) {
        double x = left + length * tick / TICKS;
        put_rule(out, x, 0, x, bottom, FAINT);
        put_number(out, x, bottom + 12, "middle", hg_format("%d%%", 100 * tick / TICKS));
    }
    for (size_t i = 0; i < count; i++) {
        hg_estimate share = bars[i].share;
        double y = row * ((double)i + 0.5);
        put_text(out, left - LETTER, y, "end", bars[i].label);
        if (isnan(share.value))
            continue;
        hg_buffer_printf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='18' fill='%s'/>", left,
                         y - 9, length * share.value, colours[bars[i].colour]);
        if (!isnan(share.low))
            put_rule(out, left + length * share.low, y, left + length * share.high, y, STRONG);
        put_number(out, left + length + margin - 4, y, "end",
                   hg_format("%.1f%%", 100 * share.value));
    }
    hg_buffer_printf(out, "</svg>\n");
}

enum { PLOT_LEFT = 62, PLOT_TOP = 10, PLOT_SIDE = 260, PLOT_BOTTOM = PLOT_TOP + PLOT_SIDE };

static double along(hg_axis axis, double value)
{
    return PLOT_SIDE * (value - axis.low) / (axis.high - axis.low);
}

static double tick_value(hg_axis axis, int tick)
{
    return axis.low + (axis.high - axis.low) * tick / TICKS;
}

static void put_axes(hg_buffer *out, const hg_plot *plot)
{
    const double right = PLOT_LEFT + PLOT_SIDE, half = PLOT_SIDE / 2.0;
    for (int tick = 0; tick <= TICKS; tick++) {
        double step = (double)PLOT_SIDE * tick / TICKS, x = PLOT_LEFT + step;
        double y = PLOT_BOTTOM - step;
        put_rule(out, x, PLOT_TOP, x, PLOT_BOTTOM, FAINT);
        put_rule(out, PLOT_LEFT, y, right, y, FAINT);
        put_number(out, x, PLOT_BOTTOM + 13, "middle", hg_format("%g", tick_value(plot->x, tick)));
        put_number(out, PLOT_LEFT - 6, y, "end", hg_format("%g", tick_value(plot->y, tick)));
    }
    if (plot->diagonal)
        put_rule(out, PLOT_LEFT, PLOT_BOTTOM, right, PLOT_TOP, FAINT " stroke-dasharray='4'");
    put_text(out, PLOT_LEFT + half, PLOT_BOTTOM + 33, "middle", hg_str_of(plot->x.label));
    hg_buffer_printf(out, "<g transform='rotate(-90)'>");
    put_text(out, -PLOT_TOP - half, 10, "middle", hg_str_of(plot->y.label));
    hg_buffer_printf(out, "</g>");
}

void hg_svg_lines(hg_buffer *out, const hg_plot *plot, const hg_line *lines, size_t count)
{
    const double legend = PLOT_BOTTOM + 56;
    begin(out, plot->title, PLOT_LEFT + PLOT_SIDE + 16, legend + LINE * (double)count);
    put_axes(out, plot);
    for (size_t i = 0; i < count; i++) {
        const hg_line *line = &lines[i];
        double y = legend + LINE * (double)i;
        hg_buffer_printf(out, "<g fill='none' stroke-width='2' stroke='%s'><polyline points='",
                         colours[line->colour]);
        for (size_t p = 0; p < line->count; p++)
            hg_buffer_printf(out, "%s%.1f,%.1f", p ? " " : "",
                             PLOT_LEFT + along(plot->x, line->points[p][0]),
                             PLOT_BOTTOM - along(plot->y, line->points[p][1]));
        hg_buffer_printf(out, "'/>");
        put_rule(out, PLOT_LEFT, y, PLOT_LEFT + 20, y, "");
        hg_buffer_printf(out, "</g>");
        put_text(out, PLOT_LEFT + 28, y, "start", line->label);
    }
    hg_buffer_printf(out, "</svg>\n");
}

void hg_svg_mask(hg_buffer *out, const char *title, const int32_t *on, const int32_t *other,
                 size_t layers, size_t heads)
{
    const size_t cell = 14;
    begin(out, title, (double)(heads * cell), (double)(layers * cell));
    for (size_t i = 0; i < layers * heads; i++) {
        bool differs = other && !other[i] != !on[i];
        const char *colour = colours[differs ? HG_ORANGE : on[i] ? HG_BLUE : HG_GREY];
        hg_buffer_printf(out, "<rect x='%zu' y='%zu' width='%zu' height='%zu' ",
                         i % heads * cell + 1, i / heads * cell + 1, cell - 3, cell - 3);
        hg_buffer_printf(out, "stroke='%s' fill='%s'/>", colour, on[i] ? colour : "none");
    }
    hg_buffer_printf(out, "</svg>\n");
}
