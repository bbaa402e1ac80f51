#include "ml/forest.h"

#include <gsl/gsl_sort_float.h>
#include <math.h>

#include "base/random.h"

/* Limits on a forest that is read from a file, where the tensors' shapes give its size. */
constexpr int MAX_TREES = 1 << 16;
constexpr int MAX_DEPTH = 16;

/* Settings of training alone. */
constexpr int TREES = 400;
constexpr int DEPTH = 4;
constexpr int LEAVES = 1 << DEPTH;
constexpr int BINS = 32;
constexpr int CUTS = BINS - 1;
constexpr double RATE = 0.04;
constexpr double PENALTY = 5;
constexpr double ROW_SHARE = 0.6;
constexpr double COLUMN_SHARE = 0.3;

#define COLUMNS_NAME "columns.%zu"

static hg_forest add_tables(hg_parameters *set, size_t width, size_t number, size_t trees,
                            size_t depth)
{
    hg_forest forest = {.width = width, .trees = trees, .depth = depth};
    forest.columns = hg_parameters_add(set, HG_TABLE_ROLE, trees, depth, COLUMNS_NAME, number);
    forest.cuts = hg_parameters_add(set, HG_TABLE_ROLE, trees, depth, "cuts.%zu", number);
    forest.leaves =
        hg_parameters_add(set, HG_TABLE_ROLE, trees, (size_t)1 << depth, "leaves.%zu", number);
    return forest;
}

hg_forest hg_forest_add(hg_parameters *set, size_t width, size_t number)
{
    return add_tables(set, width, number, TREES, DEPTH);
}

int hg_forest_add_stored(hg_forest *forest, hg_parameters *set, size_t width, size_t number,
                         const hg_tensor_file *file, hg_error *err)
{
    char name[HG_MAX_NAME];
    snprintf(name, sizeof name, COLUMNS_NAME, number);
    const hg_tensor *columns = hg_tensor_file_find(file, name);
    if (!columns || columns->rank != 2 || !hg_tensor_elements(columns) ||
        columns->shape[0] > MAX_TREES || columns->shape[1] > MAX_DEPTH)
        return hg_fail(err,
                       "%s: the trees are damaged: %s should hold 1 to %d trees of 1 to %d levels",
                       file->path, name, MAX_TREES, MAX_DEPTH);
    *forest = add_tables(set, width, number, columns->shape[0], columns->shape[1]);
    return 0;
}

bool hg_forest_is_sound(const hg_forest *forest)
{
    const float *columns = forest->columns->matrix.values;
    for (size_t i = 0; i < hg_parameter_size(forest->columns); i++)
        if (columns[i] < 0 || columns[i] >= (float)forest->width)
            return false;
    return true;
}

double hg_forest_score(const hg_forest *forest, const float *x)
{
    const float *column = forest->columns->matrix.values, *cut = forest->cuts->matrix.values;
    double score = 0;
    for (size_t tree = 0; tree < forest->trees; tree++) {
        size_t node = tree;
        for (size_t level = 0; level < forest->depth; level++)
            node = 2 * node + (x[(size_t)*column++] > *cut++);
        score += forest->leaves->matrix.values[node];
    }
    return score;
}

/* The loss's first and second derivative, of one example or summed over several. */
typedef struct {
    double gradient, hessian;
} derivatives;

typedef struct {
    const hg_forest_example *examples;
    size_t count, width;
    double weights[2]; /* of the two kinds, which count equally in all */
    float *cuts;       /* [width][CUTS]: quantiles */
    uint8_t *bins;     /* [width][count]: how many of its column's cuts a value is above */
    double *scores;
    derivatives *derivatives; /* zero for the examples that this tree leaves out */
    uint8_t *leaves;
    hg_random random;
} boosting;

static void bin_column(const boosting *b, size_t column, float *sorted)
{
    float *cuts = b->cuts + column * CUTS;
    for (size_t i = 0; i < b->count; i++)
        sorted[i] = b->examples[i].x[column];
    gsl_sort_float(sorted, 1, b->count);
    for (size_t c = 0; c < CUTS; c++)
        cuts[c] = sorted[(c + 1) * b->count / BINS];
    for (size_t i = 0; i < b->count; i++) {
        uint8_t bin = 0;
        while (bin < CUTS && b->examples[i].x[column] > cuts[bin])
            bin++;
        b->bins[column * b->count + i] = bin;
    }
}

static double gain_of(derivatives sum)
{
    return sum.gradient * sum.gradient / (sum.hessian + PENALTY);
}

/* Sets what the loss would gain from cutting each of `nodes` nodes at each of the column's cuts. */
static void try_column(const boosting *b, size_t column, size_t nodes, double gains[CUTS])
{
    derivatives sums[LEAVES / 2][BINS];
    memset(sums, 0, nodes * sizeof *sums);
    const uint8_t *bins = b->bins + column * b->count;
    for (size_t i = 0; i < b->count; i++) {
        derivatives *sum = &sums[b->leaves[i]][bins[i]];
        sum->gradient += b->derivatives[i].gradient;
        sum->hessian += b->derivatives[i].hessian;
    }
    memset(gains, 0, CUTS * sizeof *gains);
    for (size_t node = 0; node < nodes; node++) {
        derivatives *upto = sums[node];
        for (size_t bin = 1; bin < BINS; bin++)
            upto[bin] = (derivatives){upto[bin - 1].gradient + upto[bin].gradient,
                                      upto[bin - 1].hessian + upto[bin].hessian};
        for (size_t c = 0; c < CUTS; c++)
            gains[c] +=
                gain_of(upto[c]) + gain_of((derivatives){upto[CUTS].gradient - upto[c].gradient,
                                                         upto[CUTS].hessian - upto[c].hessian});
    }
}

static void grow_level(boosting *b, size_t level, float *column_out, float *cut_out)
{
    size_t certain = hg_random_below(&b->random, b->width), best_column = 0, best_cut = 0;
    double best = -1, gains[CUTS];
    for (size_t column = 0; column < b->width; column++) {
        if (column != certain && hg_random_unit(&b->random) >= COLUMN_SHARE)
            continue;
        try_column(b, column, (size_t)1 << level, gains);
        for (size_t c = 0; c < CUTS; c++)
            if (gains[c] > best) {
                best = gains[c];
                best_column = column;
                best_cut = c;
            }
    }
    *column_out = (float)best_column;
    *cut_out = b->cuts[best_column * CUTS + best_cut];
    for (size_t i = 0; i < b->count; i++)
        b->leaves[i] =
            (uint8_t)(2 * b->leaves[i] + (b->bins[best_column * b->count + i] > best_cut));
}

/* One Newton step on the cross-entropy. */
static void grow_tree(boosting *b, float *columns, float *cuts, float *values)
{
    for (size_t i = 0; i < b->count; i++) {
        bool truth = b->examples[i].adversarial;
        double p = 1 / (1 + exp(-b->scores[i]));
        double weight = hg_random_unit(&b->random) < ROW_SHARE ? b->weights[truth] : 0;
        b->derivatives[i] = (derivatives){weight * (p - truth), weight * p * (1 - p)};
        b->leaves[i] = 0;
    }
    for (size_t level = 0; level < DEPTH; level++)
        grow_level(b, level, &columns[level], &cuts[level]);
    derivatives sums[LEAVES] = {};
    for (size_t i = 0; i < b->count; i++) {
        sums[b->leaves[i]].gradient += b->derivatives[i].gradient;
        sums[b->leaves[i]].hessian += b->derivatives[i].hessian;
    }
    for (size_t leaf = 0; leaf < LEAVES; leaf++)
        values[leaf] = (float)(-RATE * sums[leaf].gradient / (sums[leaf].hessian + PENALTY));
    for (size_t i = 0; i < b->count; i++)
        b->scores[i] += values[b->leaves[i]];
}

void hg_forest_fit(const hg_forest *forest, const hg_forest_example *examples, size_t count)
{
    hg_arena arena = {};
    boosting b = {.examples = examples,
                  .count = count,
                  .width = forest->width,
                  .cuts = hg_arena_alloc(&arena, forest->width * CUTS, sizeof(float)),
                  .bins = hg_arena_alloc(&arena, forest->width, count),
                  .scores = hg_arena_alloc(&arena, count, sizeof(double)),
                  .derivatives = hg_arena_alloc(&arena, count, sizeof(derivatives)),
                  .leaves = hg_arena_alloc(&arena, count, 1)};
    size_t kinds[2] = {};
    for (size_t i = 0; i < count; i++) {
        kinds[examples[i].adversarial]++;
        b.scores[i] = 0;
    }
    for (size_t kind = 0; kind < 2; kind++)
        b.weights[kind] = (double)count / 2 / (double)HG_MAX(kinds[kind], 1);
    float *sorted = hg_arena_alloc(&arena, count, sizeof *sorted);
    for (size_t column = 0; count && column < b.width; column++)
        bin_column(&b, column, sorted);
    for (size_t tree = 0; count && tree < TREES; tree++)
        grow_tree(&b, forest->columns->matrix.values + tree * DEPTH,
                  forest->cuts->matrix.values + tree * DEPTH,
                  forest->leaves->matrix.values + tree * LEAVES);
    hg_arena_free(&arena);
}
