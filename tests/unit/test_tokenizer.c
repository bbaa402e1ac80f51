#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "tokenizer/windows.h"

static hg_tokenizer *load(const char *name)
{
    char *folder = hg_format("tests/data/tokenizers/%s", name);
    hg_error err = {};
    hg_tokenizer *tokenizer = hg_tokenizer_load(folder, &err);
    free(folder);
    assert_string_equal(err.message, "");
    return tokenizer;
}

/* Spells out a text's tokens: "_" before one that begins a word, "*" before a special one. */
static void assert_spelt(const hg_tokenizer *tokenizer, const char *text, const char *expected)
{
    hg_tokens tokens = {};
    hg_buffer spelt = {};
    hg_tokenize(tokenizer, (hg_str[2]){hg_str_of(text)}, 512, &tokens);
    for (size_t i = 0; i < tokens.ids.count; i++) {
        int32_t id = tokens.ids.items[i];
        if (hg_token_begins_word(tokenizer, id))
            hg_buffer_add_byte(&spelt, hg_token_is_special(tokenizer, id) ? '*' : '_');
        hg_token_text(tokenizer, id, &spelt);
    }
    hg_buffer_add_byte(&spelt, '\0');
    assert_string_equal(spelt.data, expected);
    hg_buffer_free(&spelt);
    hg_tokens_free(&tokens);
}

static void word_pieces_are_described(void **)
{
    hg_tokenizer *tokenizer = load("saved");
    assert_int_equal(hg_tokenizer_unknown(tokenizer), 1);
    assert_int_equal(hg_tokenizer_mask(tokenizer), 4);
    assert_spelt(tokenizer, "unbelievable # cat ♡[MASK]",
                 "*[CLS]_unbelievable_#_cat*[UNK]*[MASK]*[SEP]");
    hg_tokenizer *plain = load("uncased");
    assert_int_equal(hg_tokenizer_size(tokenizer), hg_tokenizer_size(plain) + 3);
    hg_tokenizer_free(plain);
    hg_tokenizer_free(tokenizer);
}

static void byte_pairs_are_described(void **)
{
    hg_tokenizer *tokenizer = load("roberta");
    assert_int_equal(hg_tokenizer_size(tokenizer), 340);
    assert_int_equal(hg_tokenizer_unknown(tokenizer), 3);
    assert_int_equal(hg_tokenizer_mask(tokenizer), 4);
    assert_spelt(tokenizer, "In Kyōto\t\x7f\u00ad ♡<mask>",
                 "*<s>In_Kyōto\t\x7f\u00ad_♡*<mask>*</s>");
    hg_tokenizer_free(tokenizer);
}

/* Each window is the whole pair's tokens, less the second text's pieces that lie outside it. */
static void assert_windows(const char *name)
{
    hg_tokenizer *tokenizer = load(name);
    const hg_str texts[2] = {hg_str_of("the cat"), hg_str_of("an unbelievable plot in Kyōto")};
    hg_tokens whole = {}, window = {};
    size_t counts[2];
    hg_tokenize(tokenizer, texts, 512, &whole);
    hg_encode_pieces(tokenizer, texts, SIZE_MAX, &window, counts);
    assert_in_range(counts[1], 5, 40);
    size_t before = counts[0] + hg_window_overhead(tokenizer, true) - 1;
    for (size_t first = 0; first + 3 <= counts[1]; first++) {
        hg_cut_window(tokenizer, texts, (hg_stretch[2]){{0, counts[0]}, {first, 3}}, &window);
        assert_true(window.truncated);
        assert_int_equal(window.ids.count, before + 4);
        for (size_t i = 0; i < window.ids.count; i++) {
            size_t same = i < before ? i : i < before + 3 ? i + first : whole.ids.count - 1;
            assert_int_equal(window.ids.items[i], whole.ids.items[same]);
            assert_int_equal(window.segments.items[i], whole.segments.items[same]);
            assert_memory_equal(window.offsets.items + 2 * i, whole.offsets.items + 2 * same,
                                2 * sizeof(int32_t));
        }
    }
    hg_tokens_free(&window);
    hg_tokens_free(&whole);
    hg_tokenizer_free(tokenizer);
}

static void one_encoding_serves_many_windows(void **)
{
    assert_windows("uncased");
    assert_windows("roberta");
}

static hg_str random_text(hg_random *random, hg_buffer *text)
{
    static const char *const parts[] = {" ",      "  ",     "the",  "cat",  "\u0301", "\u00ad",
                                        "中",     "İ",      "한",   "'s",   "\t",     "<gap>",
                                        "[MASK]", "<mask>", "\xe4", "\x80", "\xff",   "plot twist"};
    text->size = 0;
    for (size_t count = hg_random_below(random, 12); count > 0; count--)
        hg_buffer_add(text, hg_str_of(parts[hg_random_below(random, HG_COUNT(parts))]));
    return hg_buffer_str(text);
}

/* Even for bytes that are not UTF-8, and with one hg_tokens going from tokenizer to tokenizer. */
static void results_stay_within_their_bounds(void **)
{
    static const char *const names[] = {"uncased", "roberta", "generic", "roberta-saved", "saved"};
    hg_random random = {1};
    hg_tokens tokens = {};
    hg_buffer text = {};
    for (size_t n = 0; n < HG_COUNT(names); n++) {
        hg_tokenizer *tokenizer = load(names[n]);
        for (int round = 0; round < 5000; round++) {
            hg_str texts[2] = {random_text(&random, &text)};
            texts[1] = round % 2 ? texts[0] : texts[1];
            size_t limit = 4 + hg_random_below(&random, 20);
            hg_tokenize(tokenizer, texts, limit, &tokens);
            assert_in_range(tokens.ids.count, tokens.truncated ? limit : 2, limit);
            for (size_t i = 0; i < tokens.ids.count; i++) {
                const int32_t *span = tokens.offsets.items + 2 * i;
                assert_in_range(tokens.ids.items[i], 0, hg_tokenizer_size(tokenizer) - 1);
                assert_in_range(span[1], span[0], texts[0].size);
            }
        }
        hg_tokenizer_free(tokenizer);
    }
    hg_buffer_free(&text);
    hg_tokens_free(&tokens);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(word_pieces_are_described),
        cmocka_unit_test(byte_pairs_are_described),
        cmocka_unit_test(one_encoding_serves_many_windows),
        cmocka_unit_test(results_stay_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
