/* t-SNE of the sample, and a measure of what the eye would make of it. */
#include "report/plotting.h"

#include <math.h>

#include "report/tsne.h"

constexpr int NEIGHBOURS = 5;

/* Nearest first. A text's own variants are left out: they would give its class away. */
static size_t find_neighbours(const hg_plotting *plot, const hg_datum *of, const hg_datum **nearest)
{
    double distances[NEIGHBOURS + 1];
    size_t found = 0;
    for (const hg_datum *d = plot->data.items; d < plot->data.items + plot->data.count; d++) {
        if (d->source == of->source)
            continue;
        double distance = (d->x - of->x) * (d->x - of->x) + (d->y - of->y) * (d->y - of->y);
        size_t at = found;
        for (; at && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            nearest[at] = nearest[at - 1];
        }
        distances[at] = distance;
        nearest[at] = d;
        found = HG_MIN(found + 1, NEIGHBOURS);
    }
    return found;
}

/* A tie goes to the nearer. */
static bool vote_is_right(const hg_plotting *plot, const hg_datum *of, size_t grouping)
{
    const hg_datum *nearest[NEIGHBOURS + 1];
    size_t found = find_neighbours(plot, of, nearest), most = 0;
    bool right = false;
    for (size_t i = 0; i < found; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < found; j++)
            votes += nearest[j]->groups[grouping] == nearest[i]->groups[grouping];
        if (votes > most) {
            most = votes;
            right = nearest[i]->groups[grouping] == of->groups[grouping];
        }
    }
    return right;
}

static json_t *separation(const hg_plotting *plot, size_t grouping)
{
    size_t count = plot->data.count, commonest = 0;
    hg_datum *votes = hg_alloc(count, sizeof *votes);
    size_t *sizes = hg_alloc(plot->groupings[grouping].names.keys.count, sizeof *sizes);
    for (size_t i = 0; i < count; i++) {
        const hg_datum *datum = &plot->data.items[i];
        votes[i] = (hg_datum){datum->source, .y = vote_is_right(plot, datum, grouping)};
        size_t size = ++sizes[datum->groups[grouping]];
        commonest = HG_MAX(commonest, size);
    }
    json_t *found = json_pack("{s:I, s:o, s:f}", "count", (json_int_t)count, "accuracy",
                              hg_estimate_json(hg_plot_mean(plot, votes, count)), "chance",
                              (double)commonest / (double)count);
    free(votes);
    free(sizes);
    return found;
}

void hg_plot_project(hg_plotting *plot)
{
    size_t count = plot->data.count;
    double perplexity = fmin(plot->settings->perplexity, fmax((double)(count - 1) / 3, 1));
    double *p = hg_tsne_affinities(plot->vectors.items, count, plot->width, perplexity);
    double *places = hg_alloc(2 * count, sizeof *places);
    hg_tsne_embed(p, count, plot->settings->bootstrap.seed, places);
    for (size_t i = 0; i < count; i++) {
        plot->data.items[i].x = places[2 * i];
        plot->data.items[i].y = places[2 * i + 1];
    }
    json_t *neighbours = json_object();
    for (size_t i = HG_BY_SERIES; i <= HG_BY_PART; i++)
        if (plot->groupings[i].field)
            json_object_set_new(neighbours, plot->groupings[i].field, separation(plot, i));
    json_object_set_new(plot->findings, "perplexity", json_real(perplexity));
    json_object_set_new(plot->findings, "divergence",
                        json_real(hg_tsne_divergence(p, places, count)));
    json_object_set_new(plot->findings, "neighbours", neighbours);
    free(p);
    free(places);
}
