/* Optimises one gate an attention head, for each input on its own, with the model frozen. */
#ifndef HG_SUBNET_GATES_H
#define HG_SUBNET_GATES_H

#include "ml/minimise.h"
#include "model/stage.h"

#define HG_GATING_NAMES "output|score"

typedef struct {
    hg_minimiser minimiser;
    size_t steps;
    double learning_rate, alpha;
    double epsilon, clip; /* Adam's; each input's gradient is clipped apart, unless clip is 0 */
    hg_gating gating;
} hg_gate_settings;

#define HG_DEFAULT_GATE_SETTINGS                                                                   \
    {.steps = 10, .learning_rate = 0.01, .alpha = 6, .epsilon = 1e-8, .clip = 1}

/* Where every free variable p starts. */
constexpr double HG_GATE_START = 0.5;

static inline size_t hg_gate_count(const hg_model *model)
{
    return model->shape.layers * model->shape.heads;
}

/* The hard-concrete gate, p^α / (p^α + (1 - p)^α). */
double hg_gate_of(double p, double alpha);

/* Lowers each input's cross-entropy against its target class. The batch's sequences must be those
 * of its session's last pass. Sets p[count][gates] and, unless it is nullptr, every value on the
 * way there: trace[count][steps + 1][gates]. */
void hg_gates_optimise(const hg_model_batch *batch, const hg_gate_settings *settings,
                       const size_t *targets, float *p, float *trace);

#endif
