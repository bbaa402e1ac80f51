/* RoBERTa's hidden states against transformers'. Takes MODEL GOLDEN to check a real model. */
#include "model/session.h"
#include "numbers.h"

static const char *model_name = "tests/data/training/roberta-masked-words";
static const char *golden_path = "tests/data/encoder/roberta-small.states";

static void check_states(hg_precision precision, double tolerance)
{
    hg_error err;
    hg_model *model = hg_model_load(
        &(hg_model_request){.name = model_name, .precision = precision, .purpose = HG_AS_EMBEDDER},
        &err);
    hg_tensor_file *golden = model ? hg_tensor_file_open(golden_path, &err) : nullptr;
    if (!golden) {
        fail_msg("%s", err.message);
        return;
    }
    const hg_tensor *tokens = hg_tensor_file_find(golden, "tokens");
    const float *expected = hg_tensor_file_find(golden, "states")->data;
    int32_t *segments = hg_alloc(tokens->shape[0], sizeof *segments);
    hg_sequence sequence = {
        .tokens = tokens->data, .segments = segments, .length = tokens->shape[0]};

    hg_compute *compute = hg_compute_new(precision);
    hg_encoder_run *run = hg_encoder_run_new(&model->encoder, compute);
    size_t rows;
    const float *states = hg_encoder_forward(run, &(hg_pass){.sequences = &sequence, .count = 1},
                                             HG_READS_ALL, &rows);
    assert_int_equal(rows, sequence.length);
    for (size_t i = 0; i < rows * model->shape.hidden_size; i++)
        assert_near(states + i, &(double){expected[i]}, 1, tolerance);

    hg_encoder_run_free(run);
    hg_compute_free(compute);
    free(segments);
    hg_tensor_file_close(golden);
    hg_model_free(model);
}

static void hidden_states_match_transformers(void **)
{
    check_states(HG_FP32, 1e-4);
    check_states(HG_INT16, 0.03);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        model_name = argv[1];
        golden_path = argv[2];
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(hidden_states_match_transformers)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
