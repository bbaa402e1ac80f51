/* Boils each record down to a datum. */
#include "report/plotting.h"

#include <math.h>

#include "eval/sample.h"

constexpr int LONGEST_LIST = 4096;
constexpr double LARGEST = 1e30;

static int get_number(const hg_record *rec, const char *field, double *value, hg_error *err)
{
    if (!field)
        return 0;
    if (hg_record_get_real(rec, field, value, err) < 0)
        return -1;
    return fabs(*value) <= LARGEST ? 0 : hg_fail(err, "\"%s\" is beyond ±%g", field, LARGEST);
}

static int observe(hg_plotting *plot, const hg_record *rec, hg_datum *datum, hg_error *err)
{
    const hg_plot_settings *s = plot->settings;
    *datum = (hg_datum){.position = rec->position, .low = NAN, .high = NAN};
    datum->source = hg_record_source(rec);
    for (size_t i = 0; i < HG_GROUPINGS; i++) {
        hg_grouping *g = &plot->groupings[i];
        if (g->field && hg_record_group(rec, g->option, g->field, g->limit, &g->names,
                                        &datum->groups[i], err) < 0)
            return -1;
    }
    datum->x = datum->groups[HG_BY_CATEGORY];
    if (get_number(rec, plot->kind == HG_PLOT_BARS ? nullptr : s->x, &datum->x, err) < 0 ||
        get_number(rec, s->y, &datum->y, err) < 0)
        return -1;
    if (!s->low || (!hg_record_has(rec, s->low) && !hg_record_has(rec, s->high)))
        return 0;
    return get_number(rec, s->low, &datum->low, err) < 0
               ? -1
               : get_number(rec, s->high, &datum->high, err);
}

static int get_list(hg_plotting *plot, const hg_record *rec, float **values, hg_error *err)
{
    const char *field = plot->settings->field ? plot->settings->field : "mask";
    size_t count;
    if (hg_record_get_floats(rec, field, values, &count, err) < 0)
        return -1;
    if (!count || count > LONGEST_LIST)
        return hg_fail(err, "\"%s\" has %zu values, not 1 to %d", field, count, LONGEST_LIST);
    if (plot->width && count != plot->width)
        return hg_fail(err, "\"%s\" has %zu values, not %zu as before", field, count, plot->width);
    plot->width = count;
    return 0;
}

static void add_to_panel(hg_plotting *plot, hg_datum datum, const float *values)
{
    size_t panel = datum.groups[HG_BY_PANEL];
    if (panel == plot->data.count) {
        hg_push(&plot->data, datum);
        for (size_t i = 0; i < plot->width; i++)
            hg_push(&plot->sums, 0);
    }
    plot->data.items[panel].y++;
    for (size_t i = 0; i < plot->width; i++)
        plot->sums.items[panel * plot->width + i] += values[i];
}

/* A reservoir: every record so far has the same chance of being held. */
static void offer(hg_plotting *plot, hg_datum datum, const float *values)
{
    size_t place = plot->data.count;
    if (place < plot->settings->sample) {
        hg_push(&plot->data, datum);
        hg_reserve(&plot->vectors, plot->data.count * plot->width + 1);
    } else {
        hg_random random = {hg_seed_for(plot->settings->bootstrap.seed, plot->records)};
        place = hg_random_below(&random, plot->records);
        if (place >= plot->data.count)
            return;
        plot->data.items[place] = datum;
    }
    if (values)
        memcpy(plot->vectors.items + place * plot->width, values, plot->width * sizeof *values);
}

static int add_record(hg_plotting *plot, const hg_record *rec, hg_error *err)
{
    hg_datum datum;
    float *values = nullptr;
    if (observe(plot, rec, &datum, err) < 0 ||
        (plot->kind >= HG_PLOT_TSNE && get_list(plot, rec, &values, err) < 0))
        return -1;
    plot->records++;
    if (plot->kind == HG_PLOT_MASKS)
        add_to_panel(plot, datum, values);
    else if (plot->kind >= HG_PLOT_SCATTER)
        offer(plot, datum, values);
    else
        hg_push(&plot->data, datum);
    return 0;
}

static int read_records(hg_plotting *plot, hg_reader *reader, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0)
        if (add_record(plot, rec, err) < 0)
            return hg_reader_blame(reader, rec, err);
    plot->errors = hg_reader_skipped(reader);
    if (got < 0)
        return -1;
    if (!plot->records)
        return hg_fail(err, "nothing to plot: the stream has %s",
                       plot->errors ? "only error records" : "no records");
    for (const hg_grouping *g = plot->groupings; g < plot->groupings + HG_GROUPINGS; g++)
        if (hg_groups_check(&g->names, g->option, g->field, err) < 0)
            return -1;
    bool bounded = !plot->settings->low;
    for (size_t i = 0; i < plot->data.count; i++)
        bounded |= !isnan(plot->data.items[i].low);
    return bounded ? 0 : hg_fail(err, "--low: no record has \"%s\"", plot->settings->low);
}

static int find_heads(hg_plotting *plot, const hg_header *header, hg_error *err)
{
    size_t heads = plot->settings->heads;
    if (!heads)
        heads = (size_t)hg_record_value(header->metadata, "heads_per_layer").integer;
    if (!heads)
        return hg_misuse(err, "the stream does not say how many heads a layer has: give --heads");
    if (heads > LONGEST_LIST)
        return hg_fail(err, "a layer may have up to %d heads", LONGEST_LIST);
    plot->chart.cells_across = heads;
    return 0;
}

int hg_plot_read(hg_plotting *plot, hg_error *err)
{
    hg_reader *reader = hg_reader_open(nullptr, err);
    int rc = reader ? read_records(plot, reader, err) : -1;
    if (rc == 0 && plot->kind == HG_PLOT_MASKS)
        rc = find_heads(plot, hg_reader_header(reader), err);
    hg_reader_free(reader);
    return rc;
}
