/* From data to points: means, bins, steps and cells. */
#include "report/plotting.h"

#include <inttypes.h>
#include <math.h>

constexpr int MOST_POINTS = 100000;
constexpr int CDF_STEPS = 400;

typedef struct {
    const hg_datum *data;
    size_t count;
} run;

static void sum_of_means(void *context, hg_resample resample, double *value)
{
    const run *r = context;
    double sum = 0, weights = 0;
    *value = 0;
    for (const hg_datum *d = r->data, *end = d + r->count; d < end; d++) {
        double weight = hg_resample_weight(resample, d->source);
        sum += weight * d->y;
        weights += weight;
        if (d + 1 == end || d[1].groups[HG_BY_SERIES] != d->groups[HG_BY_SERIES]) {
            *value += weights > 0 ? sum / weights : NAN;
            sum = weights = 0;
        }
    }
}

hg_estimate hg_plot_mean(const hg_plotting *plot, const hg_datum *data, size_t count)
{
    bool several = false;
    for (size_t i = 1; i < count; i++)
        several |= data[i].groups[HG_BY_SERIES] == data[i - 1].groups[HG_BY_SERIES] &&
                   data[i].source != data[i - 1].source;
    hg_bootstrap bootstrap = plot->settings->bootstrap;
    if (!several)
        bootstrap.resamples = 0;
    hg_estimate mean;
    hg_bootstrap_run(bootstrap, sum_of_means, &(run){data, count}, &mean, 1);
    return mean;
}

static int by_trace(const hg_datum *a, const hg_datum *b)
{
    for (size_t i = HG_BY_PANEL; i <= HG_BY_PART; i++)
        if (a->groups[i] != b->groups[i])
            return HG_ORDER(a->groups[i], b->groups[i]);
    return 0;
}

static int by_point(const hg_datum *a, const hg_datum *b)
{
    int order = by_trace(a, b);
    return order ? order : HG_ORDER(a->x, b->x);
}

static int by_stack(const hg_datum *a, const hg_datum *b)
{
    int order = HG_ORDER(a->groups[HG_BY_PANEL], b->groups[HG_BY_PANEL]);
    return order ? order : HG_ORDER(a->x, b->x);
}

static int in_point_order(const void *a, const void *b)
{
    int order = by_point(a, b);
    return order ? order
                 : HG_ORDER(((const hg_datum *)a)->position, ((const hg_datum *)b)->position);
}

static int in_stack_order(const void *a, const void *b)
{
    int order = by_stack(a, b);
    return order ? order : in_point_order(a, b);
}

/* Takes from *rest the data that are equal to its first. */
static run take_run(run *rest, int (*compare)(const hg_datum *a, const hg_datum *b))
{
    run taken = {rest->data, 1};
    while (taken.count < rest->count && compare(rest->data, rest->data + taken.count) == 0)
        taken.count++;
    *rest = (run){rest->data + taken.count, rest->count - taken.count};
    return taken;
}

static hg_trace *add_trace(hg_plotting *plot, const hg_datum *first, size_t room)
{
    hg_chart *chart = &plot->chart;
    hg_push(&chart->traces,
            (hg_trace){first->groups[HG_BY_PANEL], first->groups[HG_BY_SERIES],
                       first->groups[HG_BY_PART],
                       .points = hg_arena_alloc(&chart->arena, room, sizeof(hg_point))});
    return &chart->traces.items[chart->traces.count - 1];
}

static void add_point(hg_trace *trace, double x, double y, size_t count)
{
    trace->points[trace->count++] = (hg_point){x, {y, NAN, NAN}, .count = count};
}

static size_t count_points(run all)
{
    size_t count = 0;
    for (; all.count; count++)
        take_run(&all, by_point);
    return count;
}

static int trace_means(hg_plotting *plot, run all, hg_error *err)
{
    hg_trace *trace = add_trace(plot, all.data, count_points(all));
    while (all.count) {
        run r = take_run(&all, by_point);
        if (plot->settings->low && r.count > 1)
            return hg_fail(err,
                           "--low and --high need one record a point, but records %" PRIu64
                           " and %" PRIu64 " share one",
                           r.data[0].position, r.data[1].position);
        hg_estimate y = {r.data->y, r.data->low, r.data->high};
        if (r.count > 1)
            y = hg_plot_mean(plot, r.data, r.count);
        if (plot->settings->stack && y.value < 0)
            return hg_fail(err, "--stack cannot show a mean below 0");
        trace->points[trace->count++] = (hg_point){r.data->x, y, .count = r.count};
    }
    return 0;
}

/* Puts each bar on the one before, and adds a trace of the totals to each panel. */
static void stack_bars(hg_plotting *plot)
{
    size_t places = plot->groupings[HG_BY_CATEGORY].names.keys.count;
    size_t panels = HG_MAX(plot->groupings[HG_BY_PANEL].names.keys.count, 1);
    double *tops = hg_alloc(panels * places, sizeof *tops);
    for (size_t i = 0; i < plot->chart.traces.count; i++) {
        const hg_trace *trace = &plot->chart.traces.items[i];
        for (hg_point *p = trace->points; p < trace->points + trace->count; p++) {
            double *top = &tops[trace->panel * places + (size_t)p->x];
            p->base = *top;
            *top += p->y.value;
        }
    }
    free(tops);

    qsort(plot->data.items, plot->data.count, sizeof(hg_datum), in_stack_order);
    hg_trace *totals = nullptr;
    for (run all = {plot->data.items, plot->data.count}; all.count;) {
        run r = take_run(&all, by_stack);
        if (!totals || totals->panel != r.data->groups[HG_BY_PANEL]) {
            totals = add_trace(plot, r.data, places);
            totals->style.colour = HG_INK;
        }
        totals->points[totals->count++] =
            (hg_point){r.data->x, hg_plot_mean(plot, r.data, r.count), .count = r.count};
    }
}

typedef struct {
    double start, width;
    size_t count;
} binning;

/* Whole numbers get bins of a whole width, or some bins would hold more of them than others. */
static binning choose_bins(const hg_plotting *plot)
{
    double least = INFINITY, most = -INFINITY, bins = (double)plot->settings->bins;
    bool whole = true;
    for (size_t i = 0; i < plot->data.count; i++) {
        double x = plot->data.items[i].x;
        least = fmin(least, x);
        most = fmax(most, x);
        whole &= x == floor(x) && fabs(x) < 0x1p50;
    }
    if (plot->chart.x.low != plot->chart.x.high) {
        least = plot->chart.x.low;
        most = plot->chart.x.high;
        whole &= floor(most) >= ceil(least) && fmax(-least, most) < 0x1p50;
    }
    if (whole) {
        double span = floor(most) - ceil(least) + 1, width = ceil(span / bins);
        return (binning){ceil(least) - 0.5, width, (size_t)ceil(span / width)};
    }
    if ((most - least) / bins > 0)
        return (binning){least, (most - least) / bins, plot->settings->bins};
    double width = fmax(fabs(least), 1) / 10;
    return (binning){least - width / 2, width, 1};
}

static void trace_bins(hg_plotting *plot, run r, binning bins)
{
    hg_trace *trace = add_trace(plot, r.data, bins.count + 1);
    for (size_t i = 0; i <= bins.count; i++)
        add_point(trace, bins.start + bins.width * (double)i, 0, 0);
    for (size_t i = 0; i < r.count; i++) {
        double place = (r.data[i].x - bins.start) / bins.width;
        if (place < 0 || place > (double)bins.count + 1e-9)
            continue;
        hg_point *bin = &trace->points[HG_MIN((size_t)(place + 1e-9), bins.count - 1)];
        bin->y.value = (double)++bin->count / (double)r.count;
    }
}

/* Steps too small to see are joined to the next. */
static void trace_cdf(hg_plotting *plot, run r)
{
    hg_trace *trace = add_trace(plot, r.data, CDF_STEPS + 2);
    size_t done = 0, drawn = 0;
    for (run rest = r; rest.count;) {
        run equal = take_run(&rest, by_point);
        done += equal.count;
        if (!drawn || !rest.count || (done - drawn) * CDF_STEPS >= r.count) {
            add_point(trace, equal.data->x, (double)done / (double)r.count, done - drawn);
            drawn = done;
        }
    }
}

static void trace_dots(hg_plotting *plot, run r)
{
    hg_trace *trace = add_trace(plot, r.data, r.count);
    for (size_t i = 0; i < r.count; i++)
        add_point(trace, r.data[i].x, r.data[i].y, 1);
}

static void trace_cells(hg_plotting *plot, const hg_datum *panel)
{
    hg_trace *trace = add_trace(plot, panel, plot->width);
    const double *sums = plot->sums.items + trace->panel * plot->width;
    for (size_t i = 0; i < plot->width; i++)
        add_point(trace, (double)i, sums[i] / panel->y, (size_t)panel->y);
}

int hg_plot_trace(hg_plotting *plot, hg_error *err)
{
    qsort(plot->data.items, plot->data.count, sizeof(hg_datum), in_point_order);
    run all = {plot->data.items, plot->data.count};
    bool means = plot->kind == HG_PLOT_LINES || plot->kind == HG_PLOT_BARS;
    if (means && count_points(all) > MOST_POINTS)
        return hg_fail(err, "more than the limit of %d points: round \"%s\", or try scatter",
                       MOST_POINTS, plot->settings->x);
    binning bins = plot->kind == HG_PLOT_HISTOGRAM ? choose_bins(plot) : (binning){};
    while (all.count) {
        run r = take_run(&all, by_trace);
        if (means && trace_means(plot, r, err) < 0)
            return -1;
        if (plot->kind == HG_PLOT_HISTOGRAM)
            trace_bins(plot, r, bins);
        else if (plot->kind == HG_PLOT_CDF)
            trace_cdf(plot, r);
        else if (plot->kind == HG_PLOT_MASKS)
            trace_cells(plot, r.data);
        else if (!means)
            trace_dots(plot, r);
    }
    if (plot->settings->stack)
        stack_bars(plot);
    return 0;
}
