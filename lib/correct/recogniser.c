#include "correct/recogniser.h"

/* A longer text is read in pieces, and a pass takes only so many words: memory stays bounded. */
constexpr int LONGEST_SENTENCE = 1024;
constexpr int WORDS_IN_A_PASS = 2048;

static hg_str as_read_by(const hg_scrnn *network, hg_str word, hg_arena *arena)
{
    return network->lower_case ? hg_word_in_case(arena, word, HG_LOWER_CASE) : word;
}

static void add_word(hg_recogniser *r, hg_str word, hg_word_kind kind)
{
    hg_push(&r->words, word);
    hg_push(&r->kinds, kind);
}

/* A network learnt from what stands between spaces, so it reads marks and numbers that way too.
 * Words that it may change come without the marks around them. */
static void add_text(hg_recogniser *r, hg_str text)
{
    r->chunks.count = r->found.count = r->found_kinds.count = 0;
    hg_split_at_spaces(text, &r->chunks);
    hg_words_classify(text, &r->found, &r->found_kinds);
    for (size_t i = 0, first = 0, end = 0; i < r->chunks.count; i++, first = end) {
        hg_str chunk = r->chunks.items[i];
        bool editable = false;
        for (; end < r->found.count && r->found.items[end].data < chunk.data + chunk.size; end++)
            editable |= r->found_kinds.items[end] == HG_EDITABLE;
        for (size_t at = first; editable && at < end; at++)
            add_word(r, r->found.items[at], r->found_kinds.items[at]);
        if (!editable)
            add_word(r, chunk, HG_FIXED);
    }
}

/* Without the marks that the training text had around it. Empty unless that leaves one word. */
static hg_str word_in(hg_recogniser *r, hg_str output)
{
    r->found.count = r->found_kinds.count = 0;
    hg_words_classify(output, &r->found, &r->found_kinds);
    return r->found.count == 1 && r->found_kinds.items[0] == HG_EDITABLE ? r->found.items[0]
                                                                         : hg_str_of("");
}

static void run_network(hg_recogniser *r, size_t which, hg_arena *arena)
{
    hg_scrnn_batch *batch = &r->batches[which];
    hg_reserve(&r->outputs[which], r->words.count);
    for (size_t first = 0, end = 0, done = 0; first < r->lengths.count; first = end) {
        for (size_t words = 0; end < r->lengths.count && words < WORDS_IN_A_PASS;)
            words += r->lengths.items[end++];
        hg_scrnn_arrange(batch, r->lengths.items + first, end - first);
        const int32_t *rows = batch->row_of_word.items;
        for (size_t i = 0; i < batch->rows; i++) {
            hg_str word = as_read_by(batch->network, r->words.items[done + i], arena);
            hg_spelling spelling;
            hg_spell(word, &spelling);
            hg_encode_word(&batch->network->alphabet, word, &spelling,
                           hg_scrnn_input(batch, (size_t)rows[i]));
        }
        hg_reserve(&r->by_row, batch->rows);
        hg_scrnn_predict(batch, r->by_row.items);
        for (size_t i = 0; i < batch->rows; i++)
            r->outputs[which].items[done++] = r->by_row.items[rows[i]];
    }
}

static hg_str replacement(hg_recogniser *r, size_t place, hg_arena *arena)
{
    hg_str word = r->words.items[place];
    size_t which = r->outputs[0].items[place] == HG_UNKNOWN_WORD && r->backoff == HG_BACKGROUND;
    const hg_scrnn *network = r->batches[which].network;
    int32_t output = r->outputs[which].items[place];
    if (r->kinds.items[place] != HG_EDITABLE ||
        (r->keep->keys.count &&
         hg_dictionary_find(r->keep, hg_word_in_case(arena, word, HG_LOWER_CASE)) >= 0))
        return word;
    if (output == HG_UNKNOWN_WORD)
        return r->backoff == HG_NEUTRAL ? hg_str_of("a") : word;
    hg_str found = word_in(r, network->vocabulary.keys.items[output]);
    if (!found.size || hg_str_equal(found, as_read_by(network, word, arena)))
        return word;
    return network->lower_case ? hg_word_in_case(arena, found, hg_case_of(word)) : found;
}

static hg_corrected result_for(hg_recogniser *r, hg_str text, size_t first, size_t end,
                               hg_arena *arena)
{
    hg_corrected result = {.corrections =
                               hg_arena_alloc(arena, end - first, sizeof(hg_correction))};
    for (size_t i = first; i < end; i++) {
        hg_str before = r->words.items[i], after = replacement(r, i, arena);
        result.unknown += r->outputs[0].items[i] == HG_UNKNOWN_WORD;
        if (!hg_str_equal(before, after))
            result.corrections[result.count++] =
                (hg_correction){(size_t)(before.data - text.data), before, after, 1};
    }
    return result;
}

void hg_recognise(hg_recogniser *recogniser, const hg_str *texts, size_t count, hg_arena *arena,
                  hg_corrected *results)
{
    hg_recogniser *r = recogniser;
    r->words.count = r->kinds.count = r->lengths.count = r->firsts.count = 0;
    hg_push(&r->firsts, 0);
    for (size_t i = 0; i < count; i++) {
        add_text(r, texts[i]);
        for (size_t at = r->firsts.items[i]; at < r->words.count; at += LONGEST_SENTENCE)
            hg_push(&r->lengths, HG_MIN(r->words.count - at, LONGEST_SENTENCE));
        hg_push(&r->firsts, r->words.count);
    }
    run_network(r, 0, arena);
    if (r->backoff == HG_BACKGROUND)
        run_network(r, 1, arena);
    for (size_t i = 0; i < count; i++)
        results[i] = result_for(r, texts[i], r->firsts.items[i], r->firsts.items[i + 1], arena);
}

void hg_recogniser_free(hg_recogniser *recogniser)
{
    for (size_t which = 0; which < 2; which++) {
        hg_scrnn_batch_free(&recogniser->batches[which]);
        free(recogniser->outputs[which].items);
    }
    free(recogniser->words.items);
    free(recogniser->chunks.items);
    free(recogniser->found.items);
    free(recogniser->kinds.items);
    free(recogniser->found_kinds.items);
    free(recogniser->lengths.items);
    free(recogniser->firsts.items);
    free(recogniser->by_row.items);
}
