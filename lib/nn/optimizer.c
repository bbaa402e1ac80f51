#include "nn/optimizer.h"

#include <stdatomic.h>
#include <tgmath.h>

/* Sums are taken block by block, so that their order does not depend on the threads. */
constexpr int BLOCK = 1 << 14;

typedef struct {
    bool adamax;
    double beta1, beta2, epsilon;
    double gradient_scale, kept, step_size, root_correction;
} update;

static update update_for(const hg_adam *adam, double rate, uint64_t step, double decay)
{
    return (update){adam->rule == HG_ADAMAX,
                    adam->beta1,
                    adam->beta2,
                    adam->epsilon,
                    1,
                    1 - rate * decay,
                    rate / (1 - pow(adam->beta1, (double)step)),
                    1 / sqrt(1 - pow(adam->beta2, (double)step))};
}

/* The rule is chosen by weights of 0 and 1, because a branch would keep the loop from vectorising.
 * Moments that would decay into subnormal numbers, which are slow, become zero instead. Returns
 * whether the gradient was finite. */
#define DEFINE_UPDATE(name, real, momentum)                                                        \
    typedef real name##_real;                                                                      \
    HG_VECTORISED static bool name(                                                                \
        const update *u, name##_real *restrict values, const name##_real *restrict gradient,       \
        name##_real *restrict first, name##_real *restrict second, size_t count)                   \
    {                                                                                              \
        const real rest1 = (real)(1 - u->beta1), rest2 = (real)(1 - u->beta2);                     \
        const real beta2 = (real)u->beta2, epsilon = (real)u->epsilon, kept = (real)u->kept;       \
        const real scale = (real)u->gradient_scale, step_size = (real)u->step_size;                \
        const real root_correction = (real)u->root_correction, negligible = (real)1e-30;           \
        const real adamax = u->adamax, adam = 1 - adamax;                                          \
        int not_finite = 0;                                                                        \
        for (size_t i = 0; i < count; i++) {                                                       \
            real g = gradient[i] * scale;                                                          \
            real mean = (momentum) ? first[i] + rest1 * (g - first[i]) : g;                        \
            real decayed = beta2 * second[i] + adam * rest2 * g * g;                               \
            real least = adamax * (fabs(g) + epsilon), spread = HG_MAX(decayed, least);            \
            real divisor = adamax * spread + adam * (sqrt(spread) * root_correction + epsilon);    \
            if (momentum)                                                                          \
                first[i] = fabs(mean) < negligible ? 0 : mean;                                     \
            second[i] = spread < negligible ? 0 : spread;                                          \
            not_finite |= !(g * 0 == 0);                                                           \
            values[i] = values[i] * kept - step_size * mean / divisor;                             \
        }                                                                                          \
        return !not_finite;                                                                        \
    }

DEFINE_UPDATE(update_doubles, double, true)
DEFINE_UPDATE(update_with_momentum, float, true)
DEFINE_UPDATE(update_without_momentum, float, false)

void hg_adam_step(const hg_adam *adam, double rate, uint64_t step, double *values,
                  const double *gradient, double *first, double *second, size_t count)
{
    update u = update_for(adam, rate, step, adam->decay);
    update_doubles(&u, values, gradient, first, second, count);
}

hg_optimizer *hg_optimizer_new(hg_parameters *set, hg_adam adam)
{
    hg_parameters_unfreeze(set);
    hg_optimizer *optimizer = hg_alloc(1, sizeof *optimizer);
    *optimizer = (hg_optimizer){adam, set, hg_alloc(set->list.count, sizeof(hg_moments)),
                                hg_alloc(set->list.count, sizeof(bool))};
    for (size_t i = 0; i < set->list.count; i++) {
        size_t size = hg_parameter_size(set->list.items[i]);
        optimizer->moments[i].first = hg_parameters_own(set, size, sizeof(float));
        optimizer->moments[i].second = hg_parameters_own(set, size, sizeof(float));
    }
    return optimizer;
}

typedef struct {
    hg_parameter *parameter;
    hg_moments *moments;
    update update;
    double *block_sums;
    atomic_bool diverged;
} stepping;

/* A step is bound by memory, so a first moment that would only copy the gradient is left alone. */
static void update_floats(stepping *s, size_t at, const float *gradient, size_t count)
{
    bool finite = (s->update.beta1 > 0 ? update_with_momentum : update_without_momentum)(
        &s->update, s->parameter->matrix.values + at, gradient, s->moments->first + at,
        s->moments->second + at, count);
    if (!finite)
        s->diverged = true;
}

HG_VECTORISED double hg_sum_of_squares(const float *x, size_t count)
{
    constexpr int WAYS = 16;
    double sums[WAYS] = {}, sum = 0;
    size_t whole = count / WAYS * WAYS;
    for (size_t i = 0; i < whole; i += WAYS)
        for (size_t way = 0; way < WAYS; way++)
            sums[way] += (double)x[i + way] * x[i + way];
    for (size_t i = whole; i < count; i++)
        sum += (double)x[i] * x[i];
    for (size_t way = 0; way < WAYS; way++)
        sum += sums[way];
    return sum;
}

static HG_LOOP_BODY(measure_blocks)
{
    const stepping *s = context;
    for (size_t at = begin; at < end; at += BLOCK)
        s->block_sums[at / BLOCK] =
            hg_sum_of_squares(s->parameter->gradient + at, HG_MIN(end - at, BLOCK));
}

static double gradient_norm(const hg_optimizer *optimizer, hg_compute *compute)
{
    double squares = 0;
    for (size_t i = 0; i < optimizer->set->list.count; i++) {
        stepping s = {.parameter = optimizer->set->list.items[i]};
        size_t size = optimizer->resting[i] ? 0 : hg_parameter_size(s.parameter);
        size_t blocks = (size + BLOCK - 1) / BLOCK;
        s.block_sums = hg_alloc(blocks, sizeof *s.block_sums);
        hg_team_run(hg_compute_team(compute), size, BLOCK, measure_blocks, &s);
        for (size_t block = 0; block < blocks; block++)
            squares += s.block_sums[block];
        free(s.block_sums);
    }
    return sqrt(squares);
}

static HG_LOOP_BODY(update_blocks)
{
    stepping *s = context;
    for (size_t at = begin; at < end; at += BLOCK) {
        size_t count = HG_MIN(end - at, BLOCK);
        float *gradient = s->parameter->gradient + at;
        update_floats(s, at, gradient, count);
        memset(gradient, 0, count * sizeof *gradient);
    }
}

bool hg_optimizer_step(hg_optimizer *optimizer, hg_compute *compute, double rate)
{
    const hg_adam *adam = &optimizer->adam;
    double norm = adam->clip > 0 ? gradient_norm(optimizer, compute) : 0;
    bool finite = isfinite(norm);
    for (size_t i = 0; finite && i < optimizer->set->list.count; i++) {
        if (optimizer->resting[i])
            continue;
        stepping s = {.parameter = optimizer->set->list.items[i],
                      .moments = &optimizer->moments[i]};
        double decay = s.parameter->role == HG_VECTOR_ROLE ? 0 : adam->decay;
        s.update = update_for(adam, rate, ++s.moments->steps, decay);
        if (adam->clip > 0)
            s.update.gradient_scale = fmin(1, adam->clip / (norm + 1e-6));
        hg_matrix_change(compute, &s.parameter->matrix, BLOCK, update_blocks, &s);
        finite = !s.diverged;
    }
    return finite;
}

typedef struct {
    stepping whole;
    const int32_t *rows;
    const float *gradient;
} row_stepping;

static HG_LOOP_BODY(update_rows)
{
    row_stepping *s = context;
    size_t width = s->whole.parameter->matrix.columns;
    for (size_t i = begin; i < end; i++)
        update_floats(&s->whole, (size_t)s->rows[i] * width, s->gradient + i * width, width);
}

void hg_optimizer_step_rows(hg_optimizer *optimizer, hg_compute *compute, double rate, size_t place,
                            const int32_t *rows, size_t count, const float *gradient)
{
    constexpr int ROW_GRAIN = 64;
    hg_moments *moments = &optimizer->moments[place];
    row_stepping s = {{optimizer->set->list.items[place], moments,
                       update_for(&optimizer->adam, rate, ++moments->steps, optimizer->adam.decay),
                       nullptr, false},
                      rows,
                      gradient};
    hg_team_run(hg_compute_team(compute), count, ROW_GRAIN, update_rows, &s);
    hg_matrix_repack_rows(compute, &s.whole.parameter->matrix, rows, count);
}

void hg_optimizer_free(hg_optimizer *optimizer)
{
    if (!optimizer)
        return;
    free(optimizer->moments);
    free(optimizer->resting);
    free(optimizer);
}
