/* t-SNE against scikit-learn, and Grad-CAM against autograd: see tests/oracle/figures.py. */
#include <math.h>

#include "nn/tensors.h"
#include "numbers.h"
#include "report/tsne.h"
#include "subnet/advnet.h"

constexpr int COUNT = 90;
constexpr int WIDTH = 24;
constexpr int PERPLEXITY = 12;
constexpr int PAIRS = COUNT * (COUNT - 1) / 2;
constexpr int PLACES = 2 * COUNT;

static hg_tensor_file *golden;
static double *affinities;

static const float *expected(const char *name)
{
    return hg_tensor_file_find(golden, name)->data;
}

static int set_up(void **)
{
    hg_error err;
    if (!(golden = hg_tensor_file_open("tests/data/detect/figures.safetensors", &err)))
        return -1;
    affinities = hg_tsne_affinities(expected("tsne.x"), COUNT, WIDTH, PERPLEXITY);
    return 0;
}

static int tear_down(void **)
{
    hg_tensor_file_close(golden);
    free(affinities);
    return 0;
}

static void widen(const float *values, size_t count, double *wide)
{
    for (size_t i = 0; i < count; i++)
        wide[i] = values[i];
}

static void joint_probabilities_are_scikit_learns_at_any_scale(void **)
{
    assert_near(expected("tsne.p"), affinities, PAIRS, 1e-7);
    float huge[COUNT * WIDTH];
    for (size_t i = 0; i < HG_COUNT(huge); i++)
        huge[i] = 0x1p120F * expected("tsne.x")[i];
    double *p = hg_tsne_affinities(huge, COUNT, WIDTH, PERPLEXITY);
    assert_near(expected("tsne.p"), p, PAIRS, 1e-7);
    free(p);
}

static void the_gradient_is_scikit_learns_and_the_divergences(void **)
{
    double y[PLACES], gradient[PLACES];
    widen(expected("tsne.y"), PLACES, y);
    double divergence = hg_tsne_divergence(affinities, y, COUNT);
    assert_near(expected("tsne.divergence"), &divergence, 1, 1e-5);
    hg_tsne_gradient(affinities, 1, y, COUNT, gradient);
    assert_near(expected("tsne.gradient"), gradient, PLACES, 1e-7);

    const double step = 0x1p-14;
    float slopes[PLACES];
    for (size_t i = 0; i < PLACES; i++) {
        y[i] += step;
        double above = hg_tsne_divergence(affinities, y, COUNT);
        y[i] -= 2 * step;
        slopes[i] = (float)((above - hg_tsne_divergence(affinities, y, COUNT)) / (2 * step));
        y[i] += step;
    }
    assert_near(slopes, gradient, PLACES, 1e-8);
}

/* Each start ends in another local minimum, so the means of five are compared. */
static void the_embedding_gets_as_low_as_scikit_learns(void **)
{
    double y[PLACES], ours = 0, theirs = 0;
    for (size_t seed = 0; seed < 5; seed++) {
        hg_tsne_embed(affinities, COUNT, seed, y);
        ours += hg_tsne_divergence(affinities, y, COUNT) / 5;
        theirs += expected("tsne.reached")[seed] / 5;
    }
    print_message("divergence %.4f, scikit-learn's %.4f\n", ours, theirs);
    assert_true(ours <= 1.03 * theirs);
}

static void equal_or_few_points_get_finite_places(void **)
{
    const float zeros[8] = {};
    double y[2 * HG_COUNT(zeros)];
    for (size_t count = 1; count <= HG_COUNT(zeros); count++) {
        double *p = hg_tsne_affinities(zeros, count, 1, 2);
        hg_tsne_embed(p, count, 1, y);
        assert_true(isfinite(y[0]) && isfinite(hg_tsne_divergence(p, y, count)));
        free(p);
    }
}

static void check_relevance(const hg_advnet *net, const char *name)
{
    hg_advnet_pass *pass = hg_advnet_pass_new(net);
    for (size_t i = 0; i < hg_tensor_file_find(golden, name)->shape[0]; i++) {
        float relevance[7];
        double wanted[7];
        hg_advnet_score(pass, expected("cam.x") + i * net->width);
        hg_advnet_relevance(pass, relevance);
        widen(expected(name) + i * net->width, net->width, wanted);
        assert_near(relevance, wanted, net->width, 1e-8);
    }
    hg_advnet_pass_free(pass);
}

/* Negating the last layer exchanges the classes, and shows what the ReLU had cut off. */
static void relevance_is_autograds(void **)
{
    hg_error err;
    hg_advnet net = {};
    hg_advnet_shape(&net, 7);
    hg_tensor_file *weights = hg_tensor_file_open("tests/data/detect/networks.safetensors", &err);
    assert_non_null(weights);
    assert_int_equal(hg_parameters_load(&net.parameters, weights, &err), 0);
    hg_tensor_file_close(weights);
    check_relevance(&net, "cam.adversarial");
    hg_parameter *last = net.layers[HG_ADVNET_LAYERS - 1].weight;
    for (size_t i = 0; i < hg_parameter_size(last); i++)
        last->matrix.values[i] *= -1;
    check_relevance(&net, "cam.authentic");
    hg_advnet_free(&net);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joint_probabilities_are_scikit_learns_at_any_scale),
        cmocka_unit_test(the_gradient_is_scikit_learns_and_the_divergences),
        cmocka_unit_test(the_embedding_gets_as_low_as_scikit_learns),
        cmocka_unit_test(equal_or_few_points_get_finite_places),
        cmocka_unit_test(relevance_is_autograds),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
