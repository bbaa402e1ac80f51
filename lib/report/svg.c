/* The report's small plots. */
#include "report/svg.h"

#include <math.h>

#include "report/canvas.h"

void hg_svg_bars(hg_buffer *out, const char *title, const hg_bar *bars, size_t count)
{
    hg_chart chart = {HG_BARS, title, .y = {.high = 1, .percent = true}};
    hg_str *names = hg_arena_alloc(&chart.arena, count, sizeof *names);
    hg_point *points = hg_arena_alloc(&chart.arena, count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        names[i] = bars[i].label;
        points[i] = (hg_point){.x = (double)i, .y = bars[i].share};
        if (!isnan(bars[i].share.value))
            hg_push(&chart.traces,
                    (hg_trace){.style.colour = bars[i].colour, .points = &points[i], .count = 1});
    }
    chart.x = (hg_axis){.names = names, .name_count = count};
    hg_svg_chart(out, &chart);
    hg_chart_free(&chart);
}

void hg_svg_mask(hg_buffer *out, const char *title, const int32_t *on, const int32_t *other,
                 size_t layers, size_t heads)
{
    const size_t cell = 14;
    hg_svg_begin(out, title, (double)(heads * cell), (double)(layers * cell));
    for (size_t i = 0; i < layers * heads; i++) {
        bool differs = other && !other[i] != !on[i];
        const char *colour = hg_svg_colour(differs ? HG_ORANGE : on[i] ? HG_BLUE : HG_GREY);
        hg_buffer_printf(out, "<rect x='%zu' y='%zu' width='%zu' height='%zu' ",
                         i % heads * cell + 1, i / heads * cell + 1, cell - 3, cell - 3);
        hg_buffer_printf(out, "stroke='%s' fill='%s'/>", colour, on[i] ? colour : "none");
    }
    hg_buffer_printf(out, "</svg>\n");
}
