#include "subnet/gates.h"

#include <math.h>

#include "nn/loss.h"

constexpr double MARGIN = 1e-6;      /* keeps p off 0 and 1, where its logit has no value */
constexpr double NEGLIGIBLE = 1e-15; /* smaller gates would fill a pass with slow subnormals */

/* The inputs that one minimiser steps together. Adam's variables are p, the others' logit(p). */
typedef struct {
    const hg_gate_settings *settings;
    hg_session *session;
    hg_pass pass;
    const size_t *targets;
    size_t gate_count, classes;
    float *gates, *dgates, *dlogits, *trace;
} problem;

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

static double logit(double p)
{
    return log(p) - log1p(-p);
}

double hg_gate_of(double p, double alpha)
{
    return logistic(alpha * logit(p));
}

static bool over_p(const problem *job)
{
    return job->settings->minimiser == HG_ADAM;
}

static double gate_at(const problem *job, double x)
{
    return logistic(job->settings->alpha * (over_p(job) ? logit(x) : x));
}

static double slope_at(const problem *job, double x)
{
    double alpha = job->settings->alpha, z = alpha * (over_p(job) ? logit(x) : x);
    double slope = alpha * logistic(z) * logistic(-z);
    return over_p(job) ? slope / (x * (1 - x)) : slope;
}

static float p_at(const problem *job, double x)
{
    double p = over_p(job) ? x : logistic(x);
    return (float)HG_MIN(1 - MARGIN, HG_MAX(MARGIN, p));
}

static void clip_norm(double *gradient, size_t size, double most)
{
    double squares = 0;
    for (size_t i = 0; i < size; i++)
        squares += gradient[i] * gradient[i];
    double norm = sqrt(squares);
    for (size_t i = 0; norm > most && i < size; i++)
        gradient[i] *= most / norm;
}

/* The losses are summed, so that no input's gradient depends on the others. */
static double evaluate(void *context, const double *x, double *gradient)
{
    problem *job = context;
    size_t count = job->pass.count, size = count * job->gate_count;
    for (size_t i = 0; i < size; i++) {
        double gate = gate_at(job, x[i]);
        job->gates[i] = gate < NEGLIGIBLE ? 0 : (float)gate;
    }
    job->pass.backward_follows = gradient != nullptr;
    const float *logits = hg_session_forward(job->session, &job->pass);
    job->pass.same_sequences = true;
    double loss = 0;
    for (size_t i = 0; i < count; i++)
        loss += hg_cross_entropy(logits + i * job->classes, job->classes, job->targets[i], 1,
                                 job->dlogits + i * job->classes);
    if (!gradient)
        return loss;

    hg_session_backward(job->session, job->dlogits, job->dgates);
    for (size_t i = 0; i < size; i++)
        gradient[i] = job->dgates[i] * slope_at(job, x[i]);
    for (size_t i = 0; over_p(job) && job->settings->clip > 0 && i < count; i++)
        clip_norm(gradient + i * job->gate_count, job->gate_count, job->settings->clip);
    return loss;
}

static void observe(void *context, size_t step, const double *x)
{
    const problem *job = context;
    for (size_t i = 0; job->trace && i < job->pass.count; i++) {
        float *row = job->trace + (i * (job->settings->steps + 1) + step) * job->gate_count;
        for (size_t j = 0; j < job->gate_count; j++)
            row[j] = p_at(job, x[i * job->gate_count + j]);
    }
}

static void solve(problem *job, double *x, float *p)
{
    const hg_gate_settings *settings = job->settings;
    hg_objective objective = {job->pass.count * job->gate_count, job, evaluate, observe};
    hg_descent descent = {.minimiser = settings->minimiser,
                          .steps = settings->steps,
                          .step_size = settings->learning_rate,
                          .adam = HG_STANDARD_ADAM,
                          .least = MARGIN,
                          .most = 1 - MARGIN};
    descent.adam.epsilon = settings->epsilon;
    if (!over_p(job)) /* as long as Adam's first step: logit(p) moves 4 times as fast as p there */
        descent.step_size *= 4 * sqrt((double)job->gate_count);

    for (size_t i = 0; i < objective.size; i++)
        x[i] = over_p(job) ? HG_GATE_START : logit(HG_GATE_START);
    observe(job, 0, x);
    for (size_t step = hg_minimise(&objective, &descent, x); step < settings->steps;)
        observe(job, ++step, x);
    for (size_t i = 0; i < objective.size; i++)
        p[i] = p_at(job, x[i]);
}

void hg_gates_optimise(const hg_model_batch *batch, const hg_gate_settings *settings,
                       const size_t *targets, float *p, float *trace)
{
    problem job = {.settings = settings,
                   .session = batch->session,
                   .gate_count = hg_gate_count(batch->model),
                   .classes = batch->model->labels.count};
    size_t together = over_p(&job) ? batch->count : 1; /* a line search would couple the inputs */
    double *x = hg_arena_alloc(batch->arena, together * job.gate_count, sizeof *x);
    job.gates = hg_arena_alloc(batch->arena, together * job.gate_count, sizeof(float));
    job.dgates = hg_arena_alloc(batch->arena, together * job.gate_count, sizeof(float));
    job.dlogits = hg_arena_alloc(batch->arena, together * job.classes, sizeof(float));
    for (size_t first = 0; first < batch->count; first += together) {
        job.pass = (hg_pass){.sequences = batch->sequences + first,
                             .count = together,
                             .gates = job.gates,
                             .gating = settings->gating,
                             .same_sequences = together == batch->count};
        job.targets = targets + first;
        job.trace = trace ? trace + first * (settings->steps + 1) * job.gate_count : nullptr;
        solve(&job, x, p + first * job.gate_count);
    }
}
