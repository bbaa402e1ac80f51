/* The careful corrector's parts, each against a plain reference. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/random.h"
#include "eval/alignment.h"
#include "spell/speller.h"

constexpr int LETTERS = 4;
constexpr int WORDS = 60;

static hg_str random_word(hg_random *random, char *letters, size_t longest)
{
    size_t size = 1 + hg_random_below(random, longest);
    for (size_t i = 0; i < size; i++)
        letters[i] = (char)('a' + hg_random_below(random, LETTERS));
    return (hg_str){letters, size};
}

static hg_gram_list random_text_model(hg_dictionary *vocabulary, hg_random *random, double weight)
{
    hg_corpus corpus = {};
    char letters[4];
    for (size_t i = 1; i <= 600; i++) {
        hg_corpus_add(&corpus, random_word(random, letters, sizeof letters));
        if (i % 6 == 0)
            hg_corpus_end_sentence(&corpus);
    }
    int32_t *words = hg_alloc(corpus.counts.count, sizeof *words);
    for (size_t type = 0; type < corpus.counts.count; type++)
        words[type] = hg_vocabulary_add(vocabulary, corpus.types.keys.items[type]);
    hg_gram_list list = {.weight = weight};
    hg_gram_list_count(&list, &corpus, words);
    free(words);
    hg_corpus_free(&corpus);
    return list;
}

static void mixed_probabilities_sum_to_one_after_any_history(void **)
{
    hg_random random = {1};
    hg_dictionary vocabulary = {};
    hg_vocabulary_begin(&vocabulary);
    hg_gram_list lists[2] = {random_text_model(&vocabulary, &random, 1)};
    lists[1] = random_text_model(&vocabulary, &random, 3);
    size_t count = vocabulary.keys.count;
    hg_ngrams mixed = hg_ngrams_mix(lists, 2, count);
    assert_true(hg_ngrams_are_sound(&mixed));
    for (size_t draw = 0; draw < 300; draw++) {
        size_t seen = hg_random_below(&random, lists[0].orders[2].count);
        int32_t words[HG_ORDERS];
        memcpy(words, lists[0].orders[2].items[seen].words, sizeof words);
        if (draw % 2)
            words[0] = (int32_t)hg_random_below(&random, count);
        double sum = 0;
        for (words[2] = HG_SENTENCE_END; (size_t)words[2] < count; words[2]++)
            sum += expf(hg_ngrams_log_probability(&mixed, words, HG_ORDERS));
        assert_true(fabs(sum - 1) < 0.005);
    }
    mixed.starts[1][3] = UINT32_MAX;
    assert_false(hg_ngrams_are_sound(&mixed));
    hg_ngrams_free(&mixed);
    hg_gram_list_free(&lists[0]);
    hg_gram_list_free(&lists[1]);
    hg_dictionary_free(&vocabulary);
}

static void phrases_weigh_what_their_words_do(void **)
{
    hg_random random = {5};
    hg_dictionary vocabulary = {};
    hg_vocabulary_begin(&vocabulary);
    hg_gram_list list = random_text_model(&vocabulary, &random, 1);
    hg_ngrams ngrams = hg_ngrams_mix(&list, 1, vocabulary.keys.count);
    hg_phrase phrases[300];
    for (hg_phrase *p = phrases; p < phrases + HG_COUNT(phrases); p++) {
        p->count = hg_random_below(&random, HG_LONGEST_PHRASE + 1);
        for (size_t i = 0; i < HG_LONGEST_PHRASE; i++)
            p->words[i] = (int32_t)hg_random_below(&random, 20);
        size_t seen = hg_random_below(&random, list.orders[2].count);
        memcpy(p->words + seen % 4, list.orders[2].items[seen].words, sizeof(int32_t[HG_ORDERS]));
    }
    for (size_t given = 0; given < HG_ORDERS; given++) {
        hg_ngrams_score(&ngrams, phrases, HG_COUNT(phrases), given);
        for (const hg_phrase *p = phrases; p < phrases + HG_COUNT(phrases); p++) {
            float sum = 0;
            for (size_t end = given + 1; end <= p->count; end++)
                sum += hg_ngrams_log_probability(&ngrams, p->words, end);
            assert_true(p->log_probability == sum);
        }
    }
    hg_ngrams_free(&ngrams);
    hg_gram_list_free(&list);
    hg_dictionary_free(&vocabulary);
}

static bool one_typo_apart(hg_str a, hg_str b)
{
    size_t at = 0;
    while (at < HG_MIN(a.size, b.size) && a.data[at] == b.data[at])
        at++;
    bool swapped = a.size == b.size && at + 1 < a.size && a.data[at] == b.data[at + 1] &&
                   a.data[at + 1] == b.data[at] &&
                   memcmp(a.data + at + 2, b.data + at + 2, a.size - at - 2) == 0;
    return swapped || hg_word_distance(a, b) == 1;
}

/* Of random words, whose rarities are 5 and up to `spread` more. */
static hg_speller random_speller(hg_random *random, hg_dictionary *vocabulary,
                                 hg_error_model error_model, size_t longest, size_t spread)
{
    hg_vocabulary_begin(vocabulary);
    hg_gram_list list = {.weight = 1};
    hg_buffer lines = {};
    char letters[HG_LONGEST_ENTRY];
    for (size_t i = 0; i < WORDS; i++) {
        int32_t word = hg_vocabulary_add(vocabulary, random_word(random, letters, longest));
        float rarity = 5 + (float)hg_random_below(random, 100 * spread + 1) / 100;
        hg_push(&list.orders[0], (hg_listed_gram){{word}, -rarity, 0});
    }
    for (size_t word = HG_MARK_WORDS; word < vocabulary->keys.count; word++)
        hg_buffer_printf(&lines, "%s\n", vocabulary->keys.items[word].data);
    hg_speller speller = {.ngrams = hg_ngrams_mix(&list, 1, vocabulary->keys.count)};
    speller.lexicon = hg_lexicon_build(vocabulary, &speller.ngrams);
    speller.bounds = hg_search_bounds_build(&error_model, hg_buffer_str(&lines), &speller.ngrams);
    assert_true(hg_lexicon_is_sound(&speller.lexicon, vocabulary->keys.count));
    hg_gram_list_free(&list);
    hg_buffer_free(&lines);
    return speller;
}

static void free_speller(hg_speller *speller)
{
    hg_ngrams_free(&speller->ngrams);
    free(speller->lexicon.nodes);
    free(speller->lexicon.letter_costs);
    hg_search_bounds_free(&speller->bounds);
}

static void one_error_finds_just_the_words_one_typo_away(void **)
{
    hg_random random = {2};
    hg_dictionary vocabulary = {};
    hg_speller speller = random_speller(&random, &vocabulary, (hg_error_model){}, 5, 0);
    hg_suggester suggester = {};
    char letters[6];
    for (size_t draw = 0; draw < 1000; draw++) {
        hg_str typed = random_word(&random, letters, sizeof letters);
        int32_t number = hg_dictionary_find(&vocabulary, typed);
        assert_int_equal(hg_lexicon_find(&speller.lexicon, typed), HG_MAX(number, HG_OTHER_WORD));
        size_t expected = 0;
        for (size_t word = HG_MARK_WORDS; word < vocabulary.keys.count; word++)
            expected += one_typo_apart(typed, vocabulary.keys.items[word]);
        const hg_candidate *found;
        assert_int_equal(hg_suggest(&suggester, &speller, typed, 1, INFINITY, &found), expected);
        for (size_t i = 0; i < expected; i++) {
            hg_str word = {found[i].letters, found[i].size};
            assert_true(one_typo_apart(typed, word));
            assert_int_equal(found[i].word, hg_dictionary_find(&vocabulary, word));
        }
    }
    hg_suggester_free(&suggester);
    free_speller(&speller);
    hg_dictionary_free(&vocabulary);
}

/* The cheapest way to type the rest of `meant` so in up to `errors` errors, by trying them all. */
static float plain_cost(const hg_typed_word *typed, size_t at, hg_str meant, size_t errors)
{
    float best = at == typed->size && !meant.size ? 0 : INFINITY;
    if (at < typed->size && meant.size && typed->edged[1 + at] == hg_symbol_of(*meant.data))
        best = plain_cost(typed, at + 1, hg_str_slice(meant, 1, meant.size), errors);
    for (size_t i = 0; errors && i < typed->range_counts[at]; i++) {
        hg_rule_range range = typed->ranges[at][i];
        for (const hg_indexed_rule *rule = range.first; rule < range.end; rule++) {
            unsigned piece = rule->meant;
            size_t used = 0;
            for (; used < meant.size &&
                   piece % (1 << HG_PIECE_BITS) == hg_symbol_of(meant.data[used]) + 1;
                 used++)
                piece >>= HG_PIECE_BITS;
            if (!piece)
                best =
                    fminf(best, range.surcharge + rule->cost +
                                    plain_cost(typed, at + range.letters,
                                               hg_str_slice(meant, used, meant.size), errors - 1));
        }
    }
    return best;
}

static void no_bound_shuts_out_a_word_within_the_beam(void **)
{
    static const float beams[] = {0, HG_BEAM, HG_BEAM - 3, HG_BEAM - 6};
    hg_random random = {4};
    hg_dictionary vocabulary = {};
    hg_error_model error_model = {};
    hg_error_model_learn(&error_model, &(hg_word_lists){});
    hg_speller speller = random_speller(&random, &vocabulary, error_model, 9, 8);
    hg_suggester suggester = {};
    size_t checked[HG_MOST_ERRORS + 1] = {};
    for (size_t draw = 0; draw < 600; draw++) {
        char letters[9];
        hg_str word = random_word(&random, letters, sizeof letters);
        float limit = 10 + (float)hg_random_below(&random, 150) / 10, best = limit;
        const hg_candidate *found;
        size_t count = hg_suggest(&suggester, &speller, word, HG_MOST_ERRORS, limit, &found);
        for (size_t i = 0; i < count; i++)
            best = fminf(best, found[i].total);
        hg_typed_word typed;
        hg_typed_read(&typed, &speller.bounds, word);
        /* The third error is tried only if nothing is clearly likelier than the typed word. */
        for (size_t n = 1; n <= (best < limit - 1 ? 2 : 3) && count < HG_MOST_CANDIDATES; n++)
            for (int32_t w = HG_MARK_WORDS; (size_t)w < vocabulary.keys.count; w++) {
                float total = plain_cost(&typed, 0, vocabulary.keys.items[w], n) -
                              HG_CONTEXT_WEIGHT * hg_ngrams_log_probability(&speller.ngrams, &w, 1);
                if (total > best + beams[n] - 0.001F ||
                    hg_str_equal(word, vocabulary.keys.items[w]))
                    continue;
                float offered = INFINITY;
                for (size_t i = 0; i < count; i++)
                    offered = found[i].word == w ? found[i].total : offered;
                assert_true(offered <= total + 0.001F);
                checked[n] += offered > total - 0.001F;
            }
    }
    assert_true(checked[1] > 100 && checked[2] > 100 && checked[3] > 20);
    hg_suggester_free(&suggester);
    free_speller(&speller);
    free(error_model.items);
    hg_dictionary_free(&vocabulary);
}

/* With a letter for a word, the distance is Levenshtein's. */
static void word_alignment_has_the_fewest_edits(void **)
{
    constexpr int LONGEST = 24;
    hg_random random = {3};
    hg_arena arena = {};
    for (size_t draw = 0; draw < 2000; draw++) {
        char letters[2][LONGEST];
        hg_str texts[2], words[2][LONGEST];
        for (size_t side = 0; side < 2; side++) {
            texts[side] = random_word(&random, letters[side], LONGEST);
            texts[side].size--;
            for (size_t i = 0; i < texts[side].size; i++)
                words[side][i] = hg_str_slice(texts[side], i, i + 1);
        }
        bool kept[LONGEST];
        size_t distance, lost = 0;
        hg_error err;
        assert_int_equal(hg_align_words((hg_words){words[0], texts[0].size, 0},
                                        (hg_words){words[1], texts[1].size, 0}, &arena, kept,
                                        &distance, &err),
                         0);
        assert_int_equal(distance, hg_word_distance(texts[0], texts[1]));
        for (size_t i = 0; i < texts[0].size; i++)
            lost += !kept[i];
        assert_true(lost <= distance && texts[0].size - lost + distance >= texts[1].size);
        hg_arena_reset(&arena);
    }
    hg_arena_free(&arena);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixed_probabilities_sum_to_one_after_any_history),
        cmocka_unit_test(phrases_weigh_what_their_words_do),
        cmocka_unit_test(one_error_finds_just_the_words_one_typo_away),
        cmocka_unit_test(no_bound_shuts_out_a_word_within_the_beam),
        cmocka_unit_test(word_alignment_has_the_fewest_edits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
