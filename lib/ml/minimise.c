#include "ml/minimise.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_multimin.h>
#include <pthread.h>

constexpr double LINE_ACCURACY = 0.1; /* as GSL's manual recommends */

typedef struct {
    const hg_descent *descent;
    double rate;
    uint64_t steps;
    size_t size;
    double *moments; /* the first, then the second */
} adam_state;

static int adam_alloc(void *state, size_t size)
{
    *(adam_state *)state =
        (adam_state){.size = size, .moments = hg_alloc(2 * size, sizeof(double))};
    return GSL_SUCCESS;
}

static int adam_restart(void *state)
{
    adam_state *s = state;
    s->steps = 0;
    memset(s->moments, 0, 2 * s->size * sizeof *s->moments);
    return GSL_SUCCESS;
}

static int adam_set(void *state, gsl_multimin_function_fdf *function, const gsl_vector *x,
                    double *f, gsl_vector *gradient, double step_size, double)
{
    ((adam_state *)state)->rate = step_size;
    GSL_MULTIMIN_FN_EVAL_F_DF(function, x, f, gradient);
    return adam_restart(state);
}

/* Unlike GSL's own types it evaluates before it moves, so that the last step costs no gradient:
 * afterwards, f and the gradient describe the point that it left. */
static int adam_iterate(void *state, gsl_multimin_function_fdf *function, gsl_vector *x, double *f,
                        gsl_vector *gradient, gsl_vector *dx)
{
    adam_state *s = state;
    if (s->steps)
        GSL_MULTIMIN_FN_EVAL_F_DF(function, x, f, gradient);
    gsl_vector_memcpy(dx, x);
    hg_adam_step(&s->descent->adam, s->rate, ++s->steps, x->data, gradient->data, s->moments,
                 s->moments + s->size, s->size);
    for (size_t i = 0; i < s->size; i++) {
        /* In this order a NaN stays one, for the caller to see. */
        x->data[i] = HG_MIN(s->descent->most, HG_MAX(s->descent->least, x->data[i]));
        dx->data[i] = x->data[i] - dx->data[i];
    }
    return GSL_SUCCESS;
}

static void adam_free(void *state)
{
    free(((adam_state *)state)->moments);
}

static const gsl_multimin_fdfminimizer_type adam_type = {
    "adam", sizeof(adam_state), adam_alloc, adam_set, adam_iterate, adam_restart, adam_free};

static double value_at(const gsl_vector *x, void *params)
{
    const hg_objective *objective = params;
    return objective->evaluate(objective->context, x->data, nullptr);
}

static void both_at(const gsl_vector *x, void *params, double *value, gsl_vector *gradient)
{
    const hg_objective *objective = params;
    *value = objective->evaluate(objective->context, x->data, gradient->data);
}

static void gradient_at(const gsl_vector *x, void *params, gsl_vector *gradient)
{
    double value;
    both_at(x, params, &value, gradient);
}

/* GSL's default is to abort, even where a line search has merely run out of digits. */
static void return_gsl_errors()
{
    gsl_set_error_handler_off();
}

static gsl_multimin_fdfminimizer *new_minimiser(const hg_descent *descent, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, return_gsl_errors);
    const gsl_multimin_fdfminimizer_type *types[] = {
        [HG_ADAM] = &adam_type,
        [HG_BFGS2] = gsl_multimin_fdfminimizer_vector_bfgs2,
        [HG_CONJUGATE_PR] = gsl_multimin_fdfminimizer_conjugate_pr,
        [HG_STEEPEST] = gsl_multimin_fdfminimizer_steepest_descent,
    };
    gsl_multimin_fdfminimizer *minimiser =
        gsl_multimin_fdfminimizer_alloc(types[descent->minimiser], size);
    if (!minimiser)
        hg_out_of_memory();
    if (descent->minimiser == HG_ADAM)
        ((adam_state *)minimiser->state)->descent = descent;
    return minimiser;
}

size_t hg_minimise(const hg_objective *objective, const hg_descent *descent, double *x)
{
    gsl_multimin_fdfminimizer *minimiser = new_minimiser(descent, objective->size);
    gsl_multimin_function_fdf function = {value_at, gradient_at, both_at, objective->size,
                                          (void *)objective};
    gsl_vector_view point = gsl_vector_view_array(x, objective->size);
    gsl_multimin_fdfminimizer_set(minimiser, &function, &point.vector, descent->step_size,
                                  LINE_ACCURACY);
    size_t step = 0;
    while (step < descent->steps &&
           gsl_multimin_test_gradient(minimiser->gradient, descent->tolerance) == GSL_CONTINUE &&
           gsl_multimin_fdfminimizer_iterate(minimiser) == GSL_SUCCESS) {
        gsl_vector_memcpy(&point.vector, minimiser->x);
        step++;
        if (objective->observe)
            objective->observe(objective->context, step, x);
    }
    gsl_multimin_fdfminimizer_free(minimiser);
    return step;
}
