#include "report/canvas.h"

#include <math.h>
#include <stdio.h>

#include "base/utf8.h"
#include "report/markup.h"

constexpr int TICK_GAP = 42;

void hg_svg_begin(hg_buffer *out, const char *title, double width, double height)
{
    hg_buffer_printf(out,
                     "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%.0f' "
                     "height='%.0f' viewBox='0 0 %.0f %.0f' font-family='sans-serif' "
                     "font-size='12' fill='currentColor'>",
                     width, height, width, height);
    hg_markup_element(out, "title", hg_str_of(title));
}

const char *hg_svg_colour(int colour)
{
    static const char *const colours[HG_COLOURS] = {
        "#2f7fc1", "#e0701a", "#009e73", "#cc79a7", "#8a929c", "#6a3d9a",
        "#c9a800", "#56c4e9", "#c1272d", "#8c564b", "#7fb800", "#1b2f6b",
    };
    return colour == HG_INK ? "currentColor" : colours[colour % HG_COLOURS];
}

void hg_svg_rule(hg_buffer *out, double x1, double y1, double x2, double y2, const char *style)
{
    hg_buffer_printf(out, "<path d='M%.1f %.1fL%.1f %.1f' %s/>", x1, y1, x2, y2, style);
}

/* The size of the longest start of the text that fits in *width, which becomes what it takes. */
static size_t fit(hg_str text, double *width)
{
    size_t at = 0;
    double used = 0;
    while (at < text.size) {
        hg_utf8_char next = hg_utf8_char_at(text, at);
        double more = HG_LETTER * (utf8proc_charwidth(next.point) == 2 ? 2 : 1);
        if (at && used + more > *width)
            break;
        used += more;
        at += next.size;
    }
    *width = used;
    return at;
}

double hg_svg_text_width(hg_str text)
{
    double width = INFINITY;
    fit(text, &width);
    return width;
}

static void put_line(hg_buffer *out, double x, double y, const char *anchor, hg_str text,
                     const char *ending)
{
    hg_buffer_printf(out, "<text x='%.0f' y='%.0f' text-anchor='%s'>", x, y + 4, anchor);
    hg_markup_text(out, text);
    hg_buffer_printf(out, "%s</text>", ending);
}

void hg_svg_text(hg_buffer *out, double x, double y, const char *anchor, hg_str text)
{
    put_line(out, x, y, anchor, text, "");
}

static hg_str take_line(hg_str *rest, double width, bool last)
{
    size_t end = fit(*rest, &width);
    const char *cut = memchr(rest->data, '\n', end);
    if (!cut && end < rest->size && !last)
        cut = memrchr(rest->data, ' ', end + 1);
    hg_str line = hg_str_slice(*rest, 0, cut ? (size_t)(cut - rest->data) : end);
    *rest = hg_str_trim(hg_str_slice(*rest, line.size, rest->size));
    return line;
}

size_t hg_svg_paragraph(hg_buffer *out, double x, double y, const char *anchor, hg_str text,
                        double width, size_t most)
{
    size_t lines = 0;
    for (text = hg_str_trim(text); text.size && lines < most; lines++) {
        bool last = lines + 1 == most;
        hg_str line = take_line(&text, width, last);
        if (out)
            put_line(out, x, y + HG_LINE * (double)lines, anchor, line,
                     last && text.size ? "…" : "");
    }
    return lines;
}

/* The least of 1, 2 or 5 times a power of ten that is not below `rough`. */
static double round_step(double rough)
{
    double power = pow(10, floor(log10(rough))), rest = rough / power - 1e-9;
    return power * (rest <= 1 ? 1 : rest <= 2 ? 2 : rest <= 5 ? 5 : 10);
}

/* Of the step from the first tick, which rounding must not lose. */
constexpr double SLACK = 1e-6;

hg_scale hg_scale_fit(hg_axis axis, double least, double most, bool whole, double length)
{
    hg_scale scale = {axis, 1, 0, length, axis.low != axis.high};
    if (axis.names) {
        scale.axis.low = (double)axis.name_count - 0.5;
        scale.axis.high = -0.5;
        return scale;
    }
    if (scale.given) {
        least = fmin(axis.low, axis.high);
        most = fmax(axis.low, axis.high);
    }
    double size = fmax(fabs(least), fabs(most));
    if (most - least <= fmax(1e-9 * size, 1e-100)) {
        scale.given = false;
        most += size > 1e-100 ? size / 2 : 1;
        least -= size / 2;
    }
    double gap = length < 0 ? TICK_GAP * 0.7 : TICK_GAP;
    scale.step = round_step((most - least) / fmin(fmax(fabs(length) / gap, 2), 10));
    if (whole)
        scale.step = fmax(scale.step, 1);
    if (!scale.given) {
        double margin = (most - least) / 25;
        scale.axis.low =
            axis.bare ? least - margin : floor(least / scale.step + SLACK) * scale.step;
        scale.axis.high = axis.bare ? most + margin : ceil(most / scale.step - SLACK) * scale.step;
    }
    return scale;
}

double hg_scale_place(const hg_scale *scale, double value)
{
    double share = (value - scale->axis.low) / (scale->axis.high - scale->axis.low);
    return scale->start + scale->length * fmax(-1000, fmin(share, 1000));
}

static double first_multiple(const hg_scale *scale)
{
    return ceil(fmin(scale->axis.low, scale->axis.high) / scale->step - SLACK);
}

size_t hg_scale_ticks(const hg_scale *scale)
{
    double last = floor(fmax(scale->axis.low, scale->axis.high) / scale->step + SLACK);
    return scale->axis.bare ? 0 : (size_t)(last + 1 - first_multiple(scale));
}

double hg_scale_tick(const hg_scale *scale, size_t tick)
{
    return (first_multiple(scale) + (double)tick) * scale->step;
}

hg_str hg_scale_label(const hg_scale *scale, size_t tick, hg_numeral *room)
{
    if (scale->axis.names)
        return scale->axis.names[tick];
    bool percent = scale->axis.percent;
    snprintf(room->text, sizeof room->text, "%.12g%s",
             hg_scale_tick(scale, tick) * (percent ? 100 : 1), percent ? "%" : "");
    return hg_str_of(room->text);
}
