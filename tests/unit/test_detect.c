/* The numbers of detection: minimisers, gates and masks, the logistic fit and AdvNet. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "ml/logistic.h"
#include "nn/loss.h"
#include "subnet/advnet.h"
#include "subnet/subnetwork.h"

static const double CLASS_WEIGHTS[] = {0.7, 1.9};
static hg_tensor_file *golden;

static int open_golden(void **)
{
    hg_error err;
    golden = hg_tensor_file_open("tests/data/detect/networks.safetensors", &err);
    return golden ? 0 : -1;
}

static int close_golden(void **)
{
    hg_tensor_file_close(golden);
    return 0;
}

static const float *expected(const char *name)
{
    return hg_tensor_file_find(golden, name)->data;
}

static void assert_near(double found, double wanted, double tolerance)
{
    if (!(fabs(found - wanted) <= tolerance))
        fail_msg("%.9g is not within %g of %.9g", found, tolerance, wanted);
}

/* A narrow valley whose floor is at (1, -2). Counts its gradients in *context. */
static double valley(void *context, const double *x, double *gradient)
{
    if (gradient) {
        ++*(size_t *)context;
        gradient[0] = 2 * (x[0] - 1);
        gradient[1] = 20 * (x[1] + 2);
    }
    return (x[0] - 1) * (x[0] - 1) + 10 * (x[1] + 2) * (x[1] + 2);
}

static void every_minimiser_finds_the_floor(void **)
{
    for (hg_minimiser kind = HG_ADAM; kind <= HG_STEEPEST; kind++) {
        size_t gradients = 0;
        double x[] = {0, 0};
        hg_objective objective = {2, &gradients, .evaluate = valley};
        hg_descent descent = {kind, 2000, 0.05, 1e-6, HG_STANDARD_ADAM, -10, 10};
        assert_in_range(hg_minimise(&objective, &descent, x), 1, 1999);
        assert_near(x[0], 1, 1e-4);
        assert_near(x[1], -2, 1e-4);
    }
}

static void adam_takes_one_gradient_a_step_and_keeps_its_bounds(void **)
{
    size_t gradients = 0;
    double x[] = {0, 0};
    hg_objective objective = {2, &gradients, .evaluate = valley};
    hg_descent descent = {HG_ADAM, 1, 0.05, 0, HG_STANDARD_ADAM, -0.25, 0.3};
    hg_minimise(&objective, &descent, x);
    assert_near(x[0], 0.05, 1e-9);
    assert_near(x[1], -0.05, 1e-9);
    descent.steps = 10;
    assert_int_equal(hg_minimise(&objective, &descent, x), 10);
    assert_int_equal(gradients, 11);
    assert_near(x[0], 0.3, 0);
    assert_near(x[1], -0.25, 0);
}

static void the_gate_is_the_papers(void **)
{
    for (int i = 1; i < 20; i++) {
        double p = i / 20.0;
        assert_near(hg_gate_of(p, 6), pow(p, 6) / (pow(p, 6) + pow(1 - p, 6)), 1e-12);
    }
}

static void assert_mask(hg_mask_rule rule, const float *p, double beta, const char *wanted)
{
    hg_subnetwork_settings settings = {HG_DEFAULT_GATE_SETTINGS, .threshold = rule};
    float mask[6];
    char found[7] = "";
    hg_mask_of(&settings, &(hg_shape){.layers = 2, .heads = 3}, p, beta, mask);
    for (size_t i = 0; i < HG_COUNT(mask); i++)
        found[i] = mask[i] != 0 ? '1' : '0';
    assert_string_equal(found, wanted);
}

static void masks_follow_their_rule_and_leave_no_layer_empty(void **)
{
    const float p[] = {0.60F, 0.55F, 0.52F, 0.40F, 0.45F, 0.45F}; /* g: .92 .77 .62 .08 .23 .23 */
    assert_mask(HG_BY_GATE, p, 0.8, "110010");
    assert_mask(HG_BY_GATE, p, 0.6, "111010");
    assert_mask(HG_BY_GATE, p, 0.2, "111011");
    assert_mask(HG_BY_GATE, p, 0, "111111");
    assert_mask(HG_BY_DISPLACEMENT, p, 0.8, "100010");
    assert_mask(HG_BY_DISPLACEMENT, p, 0.4, "110010");
    assert_mask(HG_BY_DISPLACEMENT, p, 0, "111010");
    const float fallen[] = {0.40F, 0.49F, 0.41F, 0.42F, 0.43F, 0.44F};
    assert_mask(HG_BY_DISPLACEMENT, fallen, 0.8, "010001");
}

static void the_logistic_fit_matches_scikit_learn(void **)
{
    constexpr int ROWS = 120;
    constexpr int WIDTH = 6;
    constexpr int CLASSES = 3;
    float x[ROWS * WIDTH], logits[ROWS * CLASSES];
    size_t targets[ROWS];
    memcpy(x, expected("logistic.x"), sizeof x);
    for (size_t i = 0; i < ROWS; i++)
        targets[i] = (size_t)expected("logistic.y")[i];
    hg_parameters set = {};
    hg_linear layer = hg_linear_add(&set, WIDTH, CLASSES, "fit");
    hg_parameter_draw_uniform(&set, layer.weight, 1, 1);
    hg_parameter_draw_uniform(&set, layer.bias, 1, 2);
    hg_logistic_fit(layer, x, targets, ROWS, 0.01);

    hg_compute *compute = hg_compute_new(HG_FP32);
    hg_linear_forward(compute, layer, expected("logistic.x"), ROWS, nullptr, logits);
    for (size_t i = 0; i < HG_COUNT(logits); i++)
        assert_near(hg_probability(logits + i / CLASSES * CLASSES, CLASSES, i % CLASSES),
                    expected("logistic.chances")[i], 0.01);
    hg_compute_free(compute);
    hg_parameters_free(&set);
}

constexpr int COUNT = 6;
constexpr int WIDEST = 12;

static double loss_of(hg_advnet_pass *pass, const float *x, uint64_t dropout_seed, float *dlogits)
{
    const float *logits = hg_advnet_forward(pass, x, COUNT, dropout_seed);
    double loss = 0;
    for (size_t i = 0; i < COUNT; i++)
        loss +=
            hg_advnet_loss(logits + 2 * i, expected("labels")[i], CLASS_WEIGHTS, dlogits + 2 * i);
    return loss;
}

static void advnet_matches_pytorch(void **)
{
    hg_error err;
    hg_advnet net = {};
    hg_advnet_shape(&net, 7);
    assert_int_equal(hg_parameters_load(&net.parameters, golden, &err), 0);
    hg_parameters_unfreeze(&net.parameters);
    hg_advnet_pass *pass = hg_advnet_pass_new(&net);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(hg_advnet_score(pass, expected("x") + i * net.width),
                    hg_probability(expected("logits") + 2 * i, 2, 1), 1e-6);
    float dlogits[2 * COUNT];
    assert_near(loss_of(pass, expected("x"), 0, dlogits), *expected("loss"), 1e-5);
    hg_advnet_backward(pass, dlogits);

    for (size_t i = 0; i < net.parameters.list.count; i++) {
        const hg_parameter *parameter = net.parameters.list.items[i];
        if (parameter == net.mean || parameter == net.scale)
            continue;
        char *name = hg_format("gradient.%s", parameter->name);
        double error = 0, norm = 0;
        for (size_t j = 0; j < hg_parameter_size(parameter); j++) {
            error = hypot(error, parameter->gradient[j] - expected(name)[j]);
            norm = hypot(norm, expected(name)[j]);
        }
        assert_near(error / norm, 0, 1e-4);
        free(name);
    }
    hg_advnet_pass_free(pass);
    hg_advnet_free(&net);
}

/* Along the gradient itself, where the loss's slope must be the gradient's norm. */
static void check_slope(hg_advnet_pass *pass, const float *x, const hg_parameter *parameter)
{
    const double step = 1e-3;
    size_t size = hg_parameter_size(parameter);
    float *values = parameter->matrix.values, dlogits[2 * COUNT];
    float *kept = memcpy(hg_alloc(size, sizeof *kept), values, size * sizeof *kept);
    double norm = 0, rise = 0;
    for (size_t i = 0; i < size; i++)
        norm = hypot(norm, parameter->gradient[i]);
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < size; i++)
            values[i] = (float)(kept[i] + sign * step * parameter->gradient[i] / norm);
        rise += sign * loss_of(pass, x, 5, dlogits);
    }
    memcpy(values, kept, size * sizeof *kept);
    free(kept);
    assert_near(rise / (2 * step * norm), 1, 0.01);
}

static void advnet_gradients_match_finite_differences_under_dropout(void **)
{
    const size_t widths[] = {1, 4, 5, WIDEST};
    for (size_t i = 0; i < HG_COUNT(widths); i++) {
        hg_random random = {i};
        float x[COUNT * WIDEST], dlogits[2 * COUNT];
        for (size_t j = 0; j < HG_COUNT(x); j++)
            x[j] = (float)(hg_random_unit(&random) * 8 - 4);
        hg_advnet net = {};
        hg_advnet_shape(&net, widths[i]);
        hg_advnet_draw(&net, i);
        /* Fresh weights give the first layers slopes too slight for a float's digits. */
        for (size_t j = 0; j < HG_ADVNET_LAYERS; j++)
            hg_parameter_draw_uniform(&net.parameters, net.layers[j].weight, 0.5, j);
        hg_parameters_unfreeze(&net.parameters);
        hg_advnet_pass *pass = hg_advnet_pass_new(&net);
        double plain = loss_of(pass, x, 0, dlogits);
        assert_true(loss_of(pass, x, 5, dlogits) != plain);
        hg_advnet_backward(pass, dlogits);
        for (size_t j = 0; j < HG_ADVNET_LAYERS; j++) {
            check_slope(pass, x, net.layers[j].weight);
            check_slope(pass, x, net.layers[j].bias);
        }
        hg_advnet_pass_free(pass);
        hg_advnet_free(&net);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_minimiser_finds_the_floor),
        cmocka_unit_test(adam_takes_one_gradient_a_step_and_keeps_its_bounds),
        cmocka_unit_test(the_gate_is_the_papers),
        cmocka_unit_test(masks_follow_their_rule_and_leave_no_layer_empty),
        cmocka_unit_test(the_logistic_fit_matches_scikit_learn),
        cmocka_unit_test(advnet_matches_pytorch),
        cmocka_unit_test(advnet_gradients_match_finite_differences_under_dropout),
    };
    return cmocka_run_group_tests(tests, open_golden, close_golden);
}
