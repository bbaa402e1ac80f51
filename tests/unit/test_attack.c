#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "attack/draft.h"
#include "attack/victim.h"
#include "base/random.h"
#include "model/text_model.h"

static void assert_text(const hg_draft *draft, const hg_change *change, const char *expected)
{
    hg_buffer text = {};
    hg_draft_write(draft, change, 0, &text);
    hg_buffer_add_byte(&text, 0);
    assert_string_equal(text.data, expected);
    hg_buffer_free(&text);
}

static void later_edits_land_where_meant(void **)
{
    hg_subject subject = {};
    hg_arena arena = {};
    hg_subject_set(&subject, (hg_query){{hg_str_of("a taxing film, in the inn")}});
    hg_draft draft = hg_draft_new(&subject, &arena);
    hg_draft_apply(&draft, &(hg_change){1, hg_str_of("ta× ing"), 1});
    hg_draft_apply(&draft, &(hg_change){0, hg_str_of(""), 0});
    assert_text(&draft, &(hg_change){3, hg_str_of("ni"), 3}, "ta× ing film, ni the inn");
    assert_text(&draft, &(hg_change){.word = 2, .partner = 5}, "ta× ing inn, in the film");
    hg_buffer around = {};
    assert_int_equal(hg_draft_write_around(&draft, 2, 9, &around), strlen("ta× ing "));
    around.size = 0;
    assert_int_equal(hg_draft_write_around(&draft, 3, 1, &around), strlen("film, "));
    assert_true(hg_str_is(hg_buffer_str(&around), "film, in the "));
    hg_buffer_free(&around);
    assert_int_equal(draft.distance, 3);

    hg_draft_apply(&draft, &(hg_change){0, hg_str_of("a"), 0});
    assert_int_equal(draft.words_changed, 1);
    assert_int_equal(draft.words_deleted[0], 0);
    assert_text(&draft, nullptr, "a ta× ing film, in the inn");
    free(subject.words.items);
    hg_arena_free(&arena);
}

constexpr int LONGEST = 6;

static size_t plain_distance(const size_t *a, size_t a_size, const size_t *b, size_t b_size)
{
    size_t table[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_size; i++)
        for (size_t j = 0; j <= b_size; j++)
            table[i][j] = !i || !j ? i + j
                                   : HG_MIN(table[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                                            HG_MIN(table[i - 1][j], table[i][j - 1]) + 1);
    return table[a_size][b_size];
}

static void distance_counts_characters(void **)
{
    static const char *const alphabet[] = {"a", "b", "é", "è", "ө"}; /* these share bytes */
    hg_random random = {1};
    for (int round = 0; round < 2000; round++) {
        size_t letters[2][LONGEST] = {{}}, sizes[2];
        hg_buffer words[2] = {{}};
        for (size_t w = 0; w < 2; w++) {
            sizes[w] = hg_random_below(&random, LONGEST + 1);
            for (size_t i = 0; i < sizes[w]; i++) {
                letters[w][i] = hg_random_below(&random, HG_COUNT(alphabet));
                hg_buffer_add(&words[w], hg_str_of(alphabet[letters[w][i]]));
            }
        }
        assert_int_equal(hg_word_distance(hg_buffer_str(&words[0]), hg_buffer_str(&words[1])),
                         plain_distance(letters[0], sizes[0], letters[1], sizes[1]));
        hg_buffer_free(&words[0]);
        hg_buffer_free(&words[1]);
    }
}

static size_t tokens_in(hg_text_model *model, const char *word)
{
    return hg_text_model_encode(model, (hg_str[2]){hg_str_of(word)}).length - 2;
}

static void each_word_gets_the_gradient_of_its_own_tokens(void **)
{
    hg_error err;
    hg_model_request request = {
        .name = "tests/data/models/bert", .precision = HG_FP32, .backward = true};
    hg_victim *victim = hg_model_victim_open(&request, &err);
    hg_text_model model;
    assert_non_null(victim);
    assert_int_equal(hg_text_model_open(&model, &request, &err), 0);
    hg_subject subject = {};
    hg_subject_set(&subject, (hg_query){{hg_str_of("unputdownably, good"), hg_str_of("(isn't)")}});
    double weights[3];
    assert_int_equal(subject.words.count, HG_COUNT(weights));
    assert_int_equal(victim->weigh(victim, &subject, 1, weights, &err), 0);

    const size_t marks_before[] = {1, 1, 2}; /* [CLS], the comma, and [SEP] with the bracket */
    const size_t lengths[] = {tokens_in(&model, "unputdownably"), tokens_in(&model, "good"),
                              tokens_in(&model, "isn't")};
    hg_sequence sequence = hg_text_model_encode(&model, subject.original.texts);
    hg_session_forward(model.session, &(hg_pass){.sequences = &sequence,
                                                 .count = 1,
                                                 .backward_follows = true,
                                                 .word_gradient = true});
    const float *gradient = hg_session_backward(model.session, (float[]){-1, 1}, nullptr);
    size_t width = hg_text_model_hidden_size(&model);
    for (size_t word = 0; word < HG_COUNT(weights); word++) {
        double squares = 0;
        gradient += marks_before[word] * width;
        for (size_t i = 0; i < lengths[word] * width; i++, gradient++)
            squares += (double)*gradient * *gradient;
        assert_true(squares > 0);
        assert_true(fabs(weights[word] / sqrt(squares) - 1) < 1e-4);
    }
    free(subject.words.items);
    hg_text_model_free(&model);
    victim->free(victim);
}

/* A no-break space parts words as two spaces do, but sends its chunk through all the rules. */
static void plain_words_are_classified_as_the_full_rules_would(void **)
{
    static const char *const pieces[] = {
        "a", "I", "t", "n", "wasn", "in", "www", "Mr", "ll", "The", "USA", "19", "é",
        "'", "-", ".", ",", "!",    "(",  ")",   "\"", ":",  "<a=", ">",   "/",  "unputdownable",
    };
    static const char *const gaps[] = {"  \t", "\u00a0 "};
    hg_buffer texts[2] = {};
    hg_words words[2] = {};
    hg_word_kinds kinds[2] = {};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        for (size_t v = 0; v < 2; v++) {
            hg_random random = {seed};
            texts[v].size = words[v].count = kinds[v].count = 0;
            for (size_t i = hg_random_below(&random, 90); i; i--)
                hg_buffer_printf(&texts[v], "%s%s",
                                 pieces[hg_random_below(&random, HG_COUNT(pieces))],
                                 hg_random_below(&random, 3) ? "" : gaps[v]);
            hg_words_classify(hg_buffer_str(&texts[v]), &words[v], &kinds[v]);
        }
        assert_int_equal(words[0].count, words[1].count);
        for (size_t i = 0; i < words[0].count; i++) {
            assert_true(hg_str_equal(words[0].items[i], words[1].items[i]));
            assert_int_equal(kinds[0].items[i], kinds[1].items[i]);
        }
    }
    for (size_t v = 0; v < 2; v++) {
        hg_buffer_free(&texts[v]);
        free(words[v].items);
        free(kinds[v].items);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_edits_land_where_meant),
        cmocka_unit_test(distance_counts_characters),
        cmocka_unit_test(plain_words_are_classified_as_the_full_rules_would),
        cmocka_unit_test(each_word_gets_the_gradient_of_its_own_tokens),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
