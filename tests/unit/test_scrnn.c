/* The ScRNN: word vectors, noise, and gradients against PyTorch's and finite differences. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "scrnn/learner.h"

static const size_t lengths[] = {3, 5, 1, 4};
constexpr int LANES = 2;
constexpr int WINDOW = 3;
constexpr int MOST_VALUES = 512;
constexpr int MOST_ROWS = 16;

typedef struct {
    hg_tensor_file *file;
    hg_scrnn network;
    hg_compute *compute;
    hg_scrnn_learner *learner;
    float inputs[MOST_VALUES], targets[MOST_VALUES];
} fixture;

static void read_floats(const fixture *f, const char *name, float *values)
{
    hg_error err;
    const hg_tensor *tensor = hg_tensor_file_find(f->file, name);
    assert_true(tensor && hg_tensor_elements(tensor) <= MOST_VALUES);
    assert_int_equal(hg_tensor_to_floats(tensor, values, &err), 0);
}

static fixture *open_fixture(const char *name, hg_precision precision, double negligible)
{
    hg_error err;
    fixture *f = hg_alloc(1, sizeof *f);
    char *path = hg_format("tests/data/scrnn/%s.safetensors", name);
    f->file = hg_tensor_file_open(path, &err);
    free(path);
    assert_non_null(f->file);
    assert_int_equal(hg_scrnn_load(&f->network, f->file, &err), 0);
    f->compute = hg_compute_new(precision);
    f->learner = hg_scrnn_learner_new(&f->network, f->compute, HG_STANDARD_ADAM, negligible);
    read_floats(f, "inputs", f->inputs);
    read_floats(f, "targets", f->targets);
    return f;
}

static void close_fixture(fixture *f)
{
    hg_scrnn_learner_free(f->learner);
    hg_compute_free(f->compute);
    hg_scrnn_free(&f->network);
    hg_tensor_file_close(f->file);
    free(f);
}

static void fill(fixture *f, size_t row, size_t word, int32_t *targets)
{
    size_t width = 3 * f->network.alphabet.count;
    memcpy(hg_scrnn_input(&f->learner->batch, row), f->inputs + word * width,
           width * sizeof(float));
    targets[row] = (int32_t)f->targets[word];
}

static double run_sentences(fixture *f)
{
    hg_scrnn_batch *batch = &f->learner->batch;
    int32_t targets[MOST_ROWS];
    hg_scrnn_arrange(batch, lengths, HG_COUNT(lengths));
    for (size_t word = 0; word < batch->rows; word++)
        fill(f, (size_t)batch->row_of_word.items[word], word, targets);
    return hg_scrnn_learner_gradient(f->learner, targets);
}

static double run_lanes(fixture *f)
{
    hg_scrnn_batch *batch = &f->learner->batch;
    int32_t targets[MOST_ROWS];
    for (size_t window = 0; window < 2; window++) {
        hg_scrnn_arrange_lanes(batch, LANES, WINDOW);
        for (size_t row = 0; row < batch->rows; row++)
            fill(f, row, window * batch->rows + row, targets);
        if (!window)
            hg_scrnn_read(batch);
    }
    batch->previous.items[LANES + 1] = 0;
    return hg_scrnn_learner_gradient(f->learner, targets);
}

static void compare_with_pytorch(const char *name, double (*run)(fixture *))
{
    for (hg_precision precision = HG_INT16; precision <= HG_FP32; precision++) {
        fixture *f = open_fixture(name, precision, 0);
        double tolerance = precision == HG_FP32 ? 1e-6 : 3e-5;
        float expected[MOST_VALUES] = {};
        read_floats(f, "loss", expected);
        assert_true(fabs(run(f) - expected[0]) < tolerance);
        for (size_t i = 0; i < f->network.parameters.list.count; i++) {
            const hg_parameter *parameter = f->network.parameters.list.items[i];
            char *key = hg_format("gradient.%s", parameter->name);
            read_floats(f, key, expected);
            free(key);
            for (size_t at = 0; at < hg_parameter_size(parameter); at++)
                assert_true(fabsf(parameter->gradient[at] - expected[at]) < tolerance);
        }
        close_fixture(f);
    }
}

static void bidirectional_gradients_match_pytorch(void **)
{
    compare_with_pytorch("sentences", run_sentences);
}

static void truncated_gradients_match_pytorch(void **)
{
    compare_with_pytorch("lanes", run_lanes);
}

static void gradients_match_finite_differences(void **)
{
    fixture *exact = open_fixture("sentences", HG_FP32, 0);
    fixture *moved = open_fixture("sentences", HG_FP32, 0);
    run_sentences(exact);
    for (size_t i = 0; i < exact->network.parameters.list.count; i++) {
        const hg_parameter *parameter = exact->network.parameters.list.items[i];
        for (size_t at = 0; at < hg_parameter_size(parameter); at += 5) {
            float *value = moved->network.parameters.list.items[i]->matrix.values + at;
            *value += 0.01F;
            double above = run_sentences(moved);
            *value -= 0.02F;
            double slope = (above - run_sentences(moved)) / 0.02;
            *value = parameter->matrix.values[at];
            assert_true(fabs(slope - parameter->gradient[at]) < 5e-5);
        }
    }
    close_fixture(exact);
    close_fixture(moved);
}

static void steps_by_rows_equal_exact_steps_when_no_row_rests(void **)
{
    for (hg_precision precision = HG_INT16; precision <= HG_FP32; precision++) {
        fixture *exact = open_fixture("sentences", precision, 0);
        fixture *by_rows = open_fixture("sentences", precision, 1e-9);
        double first = 0, last = 0;
        for (size_t step = 0; step < 20; step++) {
            last = run_sentences(exact);
            first = step ? first : last;
            assert_true(fabs(run_sentences(by_rows) - last) < 1e-5);
            assert_true(hg_scrnn_learner_update(exact->learner, 0.02));
            assert_true(hg_scrnn_learner_update(by_rows->learner, 0.02));
        }
        assert_true(last < first / 2);
        close_fixture(exact);
        close_fixture(by_rows);
    }
}

static void encode(const char *word, float *vector)
{
    hg_alphabet alphabet = hg_paper_alphabet();
    assert_int_equal(alphabet.count, 76);
    hg_spelling spelling;
    hg_spell(hg_str_of(word), &spelling);
    hg_encode_word(&alphabet, hg_str_of(word), &spelling, vector);
}

static void a_vector_is_the_ends_and_a_bag(void **)
{
    constexpr int SIZE = 76;
    constexpr int SMALL = 26;
    float vector[3 * SIZE], expected[3 * SIZE] = {};
    expected['B' - 'A'] = expected[2 * SIZE + SMALL + 's' - 'a'] = 1;
    expected[SIZE + SMALL + 'o' - 'a'] = 2;
    expected[SIZE + SMALL + 'k' - 'a'] = 1;
    encode("Books", vector);
    assert_memory_equal(vector, expected, sizeof vector);
    encode("Bkoéos", vector);
    assert_memory_equal(vector, expected, sizeof vector);

    float number[3 * SIZE] = {[SIZE - 3] = 1, [2 * SIZE - 3] = 1, [3 * SIZE - 3] = 1};
    encode("1980s", vector);
    assert_memory_equal(vector, number, sizeof vector);
    float lone[3 * SIZE] = {[SMALL] = 1};
    encode("a", vector);
    assert_memory_equal(vector, lone, sizeof vector);
}

static void noise_spares_the_ends_and_short_words(void **)
{
    static const size_t shortest[] = {99, 4, 4, 4, 4, 5, 3, 3};
    static const int growth[] = {0, 0, -1, 1, 0, -1, 1, 0};
    hg_random random = {1};
    for (hg_noise noise = HG_NO_NOISE; noise <= HG_KEY; noise++)
        for (size_t length = 1; length <= 8; length++) {
            hg_spelling clean, noisy;
            hg_spell((hg_str){"stumbled", length}, &clean);
            bool touchable = length >= shortest[noise], changed = false;
            for (size_t draw = 0; draw < 50; draw++) {
                noisy = clean;
                hg_add_noise(&noisy, noise, &random);
                assert_int_equal(noisy.count, (int)length + (touchable ? growth[noise] : 0));
                assert_int_equal(noisy.codes[0], 's');
                assert_int_equal(noisy.codes[noisy.count - 1], clean.codes[length - 1]);
                changed |= memcmp(noisy.codes, clean.codes, noisy.count * sizeof(int32_t)) != 0;
            }
            assert_int_equal(changed, touchable);
        }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bidirectional_gradients_match_pytorch),
        cmocka_unit_test(truncated_gradients_match_pytorch),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(steps_by_rows_equal_exact_steps_when_no_row_rests),
        cmocka_unit_test(a_vector_is_the_ends_and_a_bag),
        cmocka_unit_test(noise_spares_the_ends_and_short_words),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
