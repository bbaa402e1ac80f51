/* What the steps of a plot share: reading the records, summing them up, and naming the result. */
#ifndef HG_REPORT_PLOTTING_H
#define HG_REPORT_PLOTTING_H

#include "base/dictionary.h"
#include "eval/results.h"
#include "report/plot.h"
#include "report/svg.h"

/* In the order of HG_PLOT_KINDS. */
typedef enum : int {
    HG_PLOT_LINES,
    HG_PLOT_BARS,
    HG_PLOT_HISTOGRAM,
    HG_PLOT_CDF,
    HG_PLOT_SCATTER,
    HG_PLOT_TSNE,
    HG_PLOT_MASKS,
} hg_plot_kind;

/* A part is a line or a shape within a series, and a category is a bar's x. */
enum { HG_BY_PANEL, HG_BY_SERIES, HG_BY_PART, HG_BY_CATEGORY, HG_GROUPINGS };

typedef struct {
    const char *option, *field; /* with a nullptr field, all records are in group 0 */
    size_t limit;
    hg_dictionary names; /* in order of arrival */
} hg_grouping;

typedef struct {
    uint64_t source, position;
    uint32_t groups[HG_GROUPINGS];
    double x, y, low, high;
} hg_datum;

typedef struct {
    const hg_plot_settings *settings;
    hg_plot_kind kind;
    hg_grouping groupings[HG_GROUPINGS];
    uint64_t records, errors;
    HG_VECTOR(hg_datum) data; /* a sample for scatter and tsne; one for each panel of masks */
    size_t width;             /* of the list in --field */
    HG_VECTOR(float) vectors; /* tsne: by datum */
    HG_VECTOR(double) sums;   /* masks: by panel, whose datum counts the records in its y */
    hg_chart chart;
    json_t *findings; /* an object, for what the JSON holds beyond the points */
} hg_plotting;

[[nodiscard]] int hg_plot_read(hg_plotting *plot, hg_error *err);
/* Turns the data, which it reorders, into the chart's traces. */
[[nodiscard]] int hg_plot_trace(hg_plotting *plot, hg_error *err);
/* Sets each datum's x and y from its vector, and notes how well that keeps the groups apart. */
void hg_plot_project(hg_plotting *plot);

/* The mean of y in each run of one series, added up, with an interval if the sources allow one. */
hg_estimate hg_plot_mean(const hg_plotting *plot, const hg_datum *data, size_t count);

#endif
