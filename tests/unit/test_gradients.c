/* Every weight's gradient, under every kind of head: against autograd, and with dropout on against
 * finite differences. */
#include <math.h>

#include "nn/optimizer.h"
#include "numbers.h"
#include "train/learner.h"

#define FOLDER "tests/data/training/"

constexpr int GROUP_SIZE = 4;
constexpr int SEED = 3;

typedef struct {
    const json_t *golden;
    const char *name, *kind;
    hg_model *model;
    hg_learner learner;
} trial;

static int32_t *read_ints(trial *t, const json_t *list)
{
    int32_t *values = hg_arena_alloc(&t->model->arena, json_array_size(list), sizeof *values);
    for (size_t i = 0; i < json_array_size(list); i++)
        values[i] = HG_MAX((int32_t)json_number_value(json_array_get(list, i)), HG_NO_TARGET);
    return values;
}

static hg_example read_example(trial *t, const json_t *entry, size_t number)
{
    const json_t *tokens = json_object_get(entry, "tokens");
    const json_t *targets = json_object_get(entry, "targets");
    hg_task_kind kind = t->model->head->task.kind;
    hg_example example = {.sequence = {.tokens = read_ints(t, tokens),
                                       .segments = read_ints(t, json_object_get(entry, "segments")),
                                       .length = json_array_size(tokens)},
                          .value = (float)json_number_value(json_array_get(targets, 0)),
                          .ends_item = kind != HG_RANKING || (number + 1) % GROUP_SIZE == 0};
    if (kind != HG_RANKING && kind != HG_REGRESSION)
        example.targets = read_ints(t, targets);
    int32_t *chosen = read_ints(t, targets);
    example.sequence.chosen = chosen;
    for (size_t i = 0; kind == HG_MASKED_WORDS && i < example.sequence.length; i++)
        if (example.targets[i] != HG_NO_TARGET) {
            example.targets[example.sequence.chosen_count] = example.targets[i];
            chosen[example.sequence.chosen_count++] = (int32_t)i;
        }
    return example;
}

static void start_trial(trial *t, hg_precision precision, float dropout)
{
    hg_error err;
    char *folder = hg_format(FOLDER "%s", t->name);
    bool masked = strcmp(t->kind, "masked-words") == 0;
    t->model =
        hg_model_load(&(hg_model_request){.name = folder,
                                          .precision = HG_FP32,
                                          .task = strcmp(t->name, "bert-tasks") ? nullptr : t->kind,
                                          .purpose = masked ? HG_AS_MASKED_LM : HG_AS_TRAINED},
                      &err);
    free(folder);
    if (!t->model) {
        fail_msg("%s", err.message);
        abort();
    }
    hg_model *model = t->model;
    model->precision = precision;
    model->config.dropout = model->config.attention_dropout = dropout;
    model->head->task.dropout = masked ? 0 : dropout;
    t->learner = (hg_learner){.session = hg_session_new(model)};
    hg_parameters_unfreeze(&model->parameters);
    hg_parameters_pack(&model->parameters, hg_session_compute(t->learner.session), true);
    const json_t *examples = json_object_get(t->golden, "examples");
    for (size_t i = 0; i < json_array_size(examples); i++)
        hg_push(&t->learner.batch, read_example(t, json_array_get(examples, i), i));
}

static void for_each_head(hg_precision precision, float dropout, void (*check)(trial *t))
{
    json_t *goldens = json_load_file(FOLDER "batches.json", 0, nullptr);
    assert_true(json_array_size(goldens) > 0);
    for (size_t i = 0; i < json_array_size(goldens); i++) {
        trial t = {.golden = json_array_get(goldens, i)};
        t.name = json_string_value(json_object_get(t.golden, "model"));
        t.kind = json_string_value(json_object_get(t.golden, "kind"));
        start_trial(&t, precision, dropout);
        check(&t);
        hg_learner_free(&t.learner);
        hg_session_free(t.learner.session);
        hg_model_free(t.model);
    }
    json_decref(goldens);
}

static double learn(trial *t)
{
    return hg_learner_learn(&t->learner, t->model->head, SEED);
}

static void check_autograd(trial *t)
{
    double tolerance = t->model->precision == HG_FP32 ? 1e-4 : 5e-3;
    float loss = (float)learn(t);
    assert_near(&loss, &(double){json_number_value(json_object_get(t->golden, "loss"))}, 1,
                tolerance * loss);
    hg_error err;
    char *path = hg_format(FOLDER "%s/%s.gradients", t->name, t->kind);
    hg_tensor_file *file = hg_tensor_file_open(path, &err);
    const hg_parameters *set = &t->model->parameters;
    assert_int_equal(file->names.keys.count, set->list.count);
    for (size_t i = 0; i < set->list.count; i++) {
        const hg_parameter *parameter = set->list.items[i];
        const float *expected = hg_tensor_file_find(file, parameter->name)->data;
        size_t size = hg_parameter_size(parameter);
        double error = 0;
        for (size_t j = 0; j < size; j++)
            error += pow(parameter->gradient[j] - expected[j], 2);
        /* The floor is for gradients that are zero but for rounding, such as the keys' bias. */
        if (!(sqrt(error) <= tolerance * (sqrt(hg_sum_of_squares(expected, size)) + 0.01)))
            fail_msg("%s: %s is off by %g", path, parameter->name, sqrt(error));
    }
    hg_tensor_file_close(file);
    free(path);
}

static void gradients_match_autograd_in_fp32(void **)
{
    for_each_head(HG_FP32, 0, check_autograd);
}

static void gradients_match_autograd_in_int16(void **)
{
    for_each_head(HG_INT16, 0, check_autograd);
}

/* Along a parameter's own gradient, the loss's slope is that gradient's norm. */
static void check_differences(trial *t)
{
    const double step = 0.004;
    const hg_parameters *set = &t->model->parameters;
    double loss = learn(t);
    assert_true(fabs(loss - json_number_value(json_object_get(t->golden, "loss"))) > 1e-4);
    for (size_t i = 0; i < set->list.count; i++) {
        hg_parameter *parameter = set->list.items[i];
        size_t size = hg_parameter_size(parameter);
        float *values = parameter->matrix.values;
        float *moved = hg_arena_alloc(&t->model->arena, 2 * size, sizeof *moved);
        memset(parameter->gradient, 0, size * sizeof *moved);
        learn(t);
        const float *gradient = memcpy(moved + size, parameter->gradient, size * sizeof *moved);
        double norm = sqrt(hg_sum_of_squares(gradient, size)), slope = 0;
        parameter->matrix.values = moved;
        for (int sign = -1; sign <= 1; sign += 2) {
            for (size_t j = 0; j < size; j++)
                moved[j] = values[j] + (float)(sign * step * gradient[j] / (norm + 1e-20));
            slope += sign * learn(t) / (2 * step);
        }
        parameter->matrix.values = values;
        if (!(fabs(slope - norm) <= 0.02 * norm + 5e-4))
            fail_msg("%s, %s: %s has slope %g, not %g", t->name, t->kind, parameter->name, slope,
                     norm);
    }
}

static void with_dropout_gradients_match_finite_differences(void **)
{
    for_each_head(HG_FP32, 0.2F, check_differences);
}

/* Enough copies of the batch to take several passes must give the same mean. */
static void check_many_passes(trial *t)
{
    for (size_t i = 0, count = t->learner.batch.count; i < 23 * count; i++)
        hg_push(&t->learner.batch, t->learner.batch.items[i]);
    check_autograd(t);
}

static void a_batch_split_into_passes_has_the_same_gradients(void **)
{
    for_each_head(HG_FP32, 0, check_many_passes);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_autograd_in_fp32),
        cmocka_unit_test(gradients_match_autograd_in_int16),
        cmocka_unit_test(with_dropout_gradients_match_finite_differences),
        cmocka_unit_test(a_batch_split_into_passes_has_the_same_gradients),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
