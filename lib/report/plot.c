/* Checks what was asked for, and gives the chart its words. */
#include "report/plotting.h"

#include <inttypes.h>
#include <math.h>

constexpr int MOST_PANELS = 60;
constexpr int MOST_LINES = 4096;
constexpr int MOST_BARS = 200;
constexpr int MOST_MARKS = 32;

constexpr int LINES = 1 << HG_PLOT_LINES;
constexpr int BARS = 1 << HG_PLOT_BARS;
constexpr int SPREADS = 1 << HG_PLOT_HISTOGRAM | 1 << HG_PLOT_CDF;
constexpr int SCATTER = 1 << HG_PLOT_SCATTER;
constexpr int TSNE = 1 << HG_PLOT_TSNE;
constexpr int MASKS = 1 << HG_PLOT_MASKS;
constexpr int WITH_Y = LINES | BARS | SCATTER;
constexpr int WITH_X = WITH_Y | SPREADS;

static int find_kind(hg_plotting *plot, hg_error *err)
{
    const char *wanted = plot->settings->kind;
    hg_str rest = hg_str_of(HG_PLOT_KINDS), name;
    for (; wanted && hg_str_split(&rest, '|', &name); plot->kind++)
        if (hg_str_is(name, wanted))
            return 0;
    return hg_misuse(err, "name one kind of plot: " HG_PLOT_KINDS);
}

static int check_options(const hg_plotting *plot, hg_error *err)
{
    const hg_plot_settings *s = plot->settings;
    const struct {
        const char *name;
        bool given;
        unsigned taken_by, needed_by;
    } options[] = {
        {"x", s->x, WITH_X, WITH_X},
        {"y", s->y, WITH_Y, WITH_Y},
        {"low", s->low, LINES | BARS, s->high ? LINES | BARS : 0},
        {"high", s->high, LINES | BARS, s->low ? LINES | BARS : 0},
        {"field", s->field, TSNE | MASKS, 0},
        {"line", s->line, LINES, 0},
        {"shape", s->shape, SCATTER | TSNE, 0},
        {"stack", s->stack, BARS, 0},
        {"heads", s->heads, MASKS, 0},
        {"percent", s->percent, WITH_X, 0},
        {"x-range", s->x_range, WITH_X & ~BARS, 0},
        {"y-range", s->y_range, WITH_X, 0},
        {"mark", s->marks, WITH_X & ~BARS, 0},
    };
    for (size_t i = 0; i < HG_COUNT(options); i++) {
        if (options[i].given && !(options[i].taken_by >> plot->kind & 1))
            return hg_misuse(err, "%s has no use for --%s", s->kind, options[i].name);
        if (!options[i].given && options[i].needed_by >> plot->kind & 1)
            return hg_misuse(err, "%s needs --%s", s->kind, options[i].name);
    }
    if (s->stack && s->low)
        return hg_misuse(err, "given intervals cannot be added up: drop --stack or --low");
    if (plot->kind == HG_PLOT_MASKS && s->by && s->panel)
        return hg_misuse(err, "masks takes --by or --panel, not both");
    return 0;
}

static size_t parse_numbers(const char *list, double *numbers, size_t most)
{
    size_t count = 0;
    for (hg_str rest = hg_str_of(list), item; hg_str_split(&rest, ',', &item); count++)
        if (count == most || !hg_str_to_real(item, &numbers[count]) || fabs(numbers[count]) > 1e30)
            return 0;
    return count;
}

static int set_range(hg_axis *axis, const char *range, const char *option, hg_error *err)
{
    double ends[2];
    if (!range)
        return 0;
    if (parse_numbers(range, ends, 2) != 2 || ends[0] >= ends[1])
        return hg_misuse(err, "%s takes two rising numbers, as in 0,1", option);
    axis->low = ends[0];
    axis->high = ends[1];
    return 0;
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static int prepare_chart(hg_plotting *plot, hg_error *err)
{
    static const struct {
        hg_mark mark;
        const char *x, *y;
    } kinds[] = {
        [HG_PLOT_LINES] = {.mark = HG_LINES},
        [HG_PLOT_BARS] = {.mark = HG_BARS},
        [HG_PLOT_HISTOGRAM] = {HG_FILLED_STEPS, nullptr, "share of records"},
        [HG_PLOT_CDF] = {HG_STEPS, nullptr, "share of records at or below"},
        [HG_PLOT_SCATTER] = {.mark = HG_DOTS},
        [HG_PLOT_TSNE] = {HG_DOTS, "t-SNE 1", "t-SNE 2"},
        [HG_PLOT_MASKS] = {HG_CELLS, "head", "layer"},
    };
    const hg_plot_settings *s = plot->settings;
    hg_chart *chart = &plot->chart;
    *chart = (hg_chart){kinds[plot->kind].mark, .stacked = s->stack, .plain_lines = s->line,
                        .standalone = true};
    chart->x.label = either(s->x_label, either(s->x, kinds[plot->kind].x));
    chart->y.label = either(s->y_label, either(s->y, kinds[plot->kind].y));
    chart->x.bare = chart->y.bare = plot->kind == HG_PLOT_TSNE;
    chart->y.percent = s->percent || SPREADS >> plot->kind & 1;
    double *marks = hg_arena_alloc(&chart->arena, MOST_MARKS, sizeof *marks);
    chart->x.marks = marks;
    if (s->marks && !(chart->x.mark_count = parse_numbers(s->marks, marks, MOST_MARKS)))
        return hg_misuse(err, "--mark takes up to %d numbers, as in 0.5,0.85", MOST_MARKS);
    return set_range(&chart->x, s->x_range, "--x-range", err) < 0
               ? -1
               : set_range(&chart->y, s->y_range, "--y-range", err);
}

static void prepare_groupings(hg_plotting *plot)
{
    const hg_plot_settings *s = plot->settings;
    hg_grouping *g = plot->groupings;
    g[HG_BY_PANEL] = (hg_grouping){"--panel", s->panel, .limit = MOST_PANELS};
    if (plot->kind != HG_PLOT_MASKS)
        g[HG_BY_SERIES] = (hg_grouping){"--by", s->by, .limit = (size_t)2 * HG_COLOURS};
    else if (s->by)
        g[HG_BY_PANEL] = (hg_grouping){"--by", s->by, .limit = MOST_PANELS};
    g[HG_BY_PART] = s->line ? (hg_grouping){"--line", s->line, .limit = MOST_LINES}
                            : (hg_grouping){"--shape", s->shape, .limit = HG_SHAPES};
    if (plot->kind == HG_PLOT_BARS)
        g[HG_BY_CATEGORY] = (hg_grouping){"--x", s->x, .limit = MOST_BARS};
}

/* How many of each group the reader sees: lines under --line, and otherwise records, counted at
 * one point only where the same records may stand behind many. */
static size_t *count_groups(const hg_plotting *plot, size_t grouping)
{
    size_t *counts = hg_alloc(plot->groupings[grouping].names.keys.count + 1, sizeof *counts);
    for (size_t i = 0; i < plot->chart.traces.count; i++) {
        const hg_trace *trace = &plot->chart.traces.items[i];
        size_t groups[] = {trace->panel, trace->series, trace->part}, sum = 0, most = 0;
        if (trace->style.colour == HG_INK)
            continue;
        for (const hg_point *p = trace->points; p < trace->points + trace->count; p++) {
            sum += p->count;
            most = HG_MAX(most, p->count);
            if (grouping == HG_BY_CATEGORY) {
                size_t *count = &counts[(size_t)p->x];
                *count = plot->chart.stacked ? HG_MAX(*count, p->count) : *count + p->count;
            }
        }
        bool repeats = plot->kind == HG_PLOT_LINES || plot->kind == HG_PLOT_MASKS;
        if (grouping != HG_BY_CATEGORY)
            counts[groups[grouping]] += plot->settings->line ? 1 : repeats ? most : sum;
    }
    return counts;
}

/* A bare 0 or true says little, so it gets the field's name. */
static hg_str *name_groups(hg_plotting *plot, size_t grouping)
{
    const hg_grouping *g = &plot->groupings[grouping];
    hg_str *names = hg_arena_alloc(&plot->chart.arena, g->names.keys.count + 1, sizeof *names);
    size_t *counts = count_groups(plot, grouping);
    bool counted = !plot->settings->low && (grouping == HG_BY_CATEGORY || !plot->chart.stacked) &&
                   !(plot->chart.stacked && plot->settings->panel);
    hg_buffer text = {};
    for (size_t i = 0; i < g->names.keys.count; i++) {
        hg_str name = g->names.keys.items[i];
        double number;
        text.size = 0;
        if (grouping != HG_BY_CATEGORY &&
            (hg_str_to_real(name, &number) || hg_str_is(name, "true") || hg_str_is(name, "false")))
            hg_buffer_printf(&text, "%s = ", g->field);
        hg_buffer_add(&text, name);
        if (counted && counts[i] > (plot->chart.mark == HG_LINES || plot->chart.mark == HG_CELLS))
            hg_buffer_printf(&text, " (%zu)", counts[i]);
        names[i] = hg_str_copy(&plot->chart.arena, hg_buffer_str(&text));
    }
    hg_buffer_free(&text);
    free(counts);
    return names;
}

static hg_style style_of(const hg_plotting *plot, size_t series, size_t part)
{
    /* The second round of colours must not meet the first round's shapes. */
    return (hg_style){(int)series, plot->settings->shape ? part : series + series / HG_COLOURS};
}

static void label_groups(hg_plotting *plot)
{
    hg_chart *chart = &plot->chart;
    const hg_grouping *g = plot->groupings;
    hg_str *names = name_groups(plot, HG_BY_PANEL);
    for (size_t i = 0; i < g[HG_BY_PANEL].names.keys.count; i++)
        hg_push(&chart->panels, names[i]);
    names = name_groups(plot, HG_BY_SERIES);
    for (size_t i = 0; i < g[HG_BY_SERIES].names.keys.count; i++)
        hg_push(&chart->keys, (hg_key){names[i], style_of(plot, i, 0)});
    names = name_groups(plot, HG_BY_PART);
    for (size_t i = 0; plot->settings->shape && i < g[HG_BY_PART].names.keys.count; i++)
        hg_push(&chart->keys, (hg_key){names[i], {HG_INK, i}});
    if (plot->kind == HG_PLOT_BARS) {
        chart->x.names = name_groups(plot, HG_BY_CATEGORY);
        chart->x.name_count = g[HG_BY_CATEGORY].names.keys.count;
    }
    for (hg_trace *t = chart->traces.items; t < chart->traces.items + chart->traces.count; t++)
        if (t->style.colour != HG_INK)
            t->style = style_of(plot, t->series, t->part);
}

static void write_titles(hg_plotting *plot)
{
    const hg_plot_settings *s = plot->settings;
    hg_chart *chart = &plot->chart;
    hg_buffer text = {};
    if (s->y)
        hg_buffer_printf(&text, "%s by %s", s->y, s->x);
    else
        hg_buffer_printf(&text, "%s%s", plot->kind == HG_PLOT_TSNE ? "t-SNE of " : "",
                         either(s->x, either(s->field, "mask")));
    chart->title = either(s->title, hg_str_copy(&chart->arena, hg_buffer_str(&text)).data);

    text.size = 0;
    if (s->note)
        hg_buffer_printf(&text, "%s ", s->note);
    if (chart->mark == HG_DOTS && plot->data.count < plot->records)
        hg_buffer_printf(&text, "A sample of %zu of %" PRIu64 " records. ", plot->data.count,
                         plot->records);
    else if (!s->note)
        hg_buffer_printf(&text, "%" PRIu64 " record%s. ", plot->records,
                         plot->records == 1 ? "" : "s");
    if (plot->errors)
        hg_buffer_printf(&text, "Error records left out: %" PRIu64 ".", plot->errors);
    chart->note = hg_str_copy(&chart->arena, hg_buffer_str(&text)).data;
    hg_buffer_free(&text);
}

static json_t *group_json(const hg_plotting *plot, size_t grouping, size_t group)
{
    const hg_grouping *g = &plot->groupings[grouping];
    if (!g->field)
        return json_null();
    return json_stringn(g->names.keys.items[group].data, g->names.keys.items[group].size);
}

static json_t *trace_json(const hg_plotting *plot, const hg_trace *trace)
{
    json_t *points = json_array();
    for (const hg_point *p = trace->points; p < trace->points + trace->count; p++) {
        json_t *x = plot->kind == HG_PLOT_BARS ? group_json(plot, HG_BY_CATEGORY, (size_t)p->x)
                                               : json_real(p->x);
        json_t *point = json_pack("{s:o, s:I}", "x", x, "count", (json_int_t)p->count);
        json_object_update_new(point, hg_estimate_json(p->y));
        json_array_append_new(points, point);
    }
    bool total = trace->style.colour == HG_INK;
    return json_pack("{s:o, s:o, s:o, s:o}", "panel", group_json(plot, HG_BY_PANEL, trace->panel),
                     "series", total ? json_null() : group_json(plot, HG_BY_SERIES, trace->series),
                     "part", group_json(plot, HG_BY_PART, trace->part), "points", points);
}

static void write_json(const hg_plotting *plot, hg_buffer *out)
{
    json_t *traces = json_array();
    for (size_t i = 0; i < plot->chart.traces.count; i++)
        json_array_append_new(traces, trace_json(plot, &plot->chart.traces.items[i]));
    json_t *all = json_pack("{s:s, s:I, s:I}", "kind", plot->settings->kind, "records",
                            (json_int_t)plot->records, "errors", (json_int_t)plot->errors);
    json_object_update(all, plot->findings);
    json_object_set_new(all, "traces", traces);
    hg_json_show(all, JSON_COMPACT | JSON_REAL_PRECISION(12), out);
    json_decref(all);
}

static int make_chart(hg_plotting *plot, hg_error *err)
{
    if (find_kind(plot, err) < 0 || check_options(plot, err) < 0 || prepare_chart(plot, err) < 0)
        return -1;
    prepare_groupings(plot);
    if (hg_plot_read(plot, err) < 0)
        return -1;
    if (plot->kind == HG_PLOT_TSNE)
        hg_plot_project(plot);
    if (hg_plot_trace(plot, err) < 0)
        return -1;
    label_groups(plot);
    write_titles(plot);
    return 0;
}

int hg_plot(const hg_plot_settings *settings, hg_buffer *out, hg_error *err)
{
    hg_plotting plot = {settings, .findings = json_object()};
    int rc = make_chart(&plot, err);
    if (rc == 0 && settings->json)
        write_json(&plot, out);
    else if (rc == 0)
        hg_svg_chart(out, &plot.chart);
    for (size_t i = 0; i < HG_GROUPINGS; i++)
        hg_dictionary_free(&plot.groupings[i].names);
    free(plot.data.items);
    free(plot.vectors.items);
    free(plot.sums.items);
    hg_chart_free(&plot.chart);
    json_decref(plot.findings);
    return rc;
}
