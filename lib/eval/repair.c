/* What a corrector fixed and broke, word by word, against the clean text. */
#include "eval/eval.h"

#include <inttypes.h>
#include <math.h>

#include "eval/alignment.h"
#include "stream/edits.h"

enum {
    WORDS,
    WRONG,
    FIXED,
    RIGHT,
    BROKEN,
    ERRORS_BEFORE,
    ERRORS_AFTER,
    TOUCHABLE,
    RECOGNISED,
    COUNTS
};
constexpr int SHORTEST_TOUCHABLE = 4;

#define EMPTY_LIST "\x90"

static const struct {
    const char *key;
    int part, whole;
} shares[] = {
    {"fixed", FIXED, WRONG},
    {"broken", BROKEN, RIGHT},
    {"word_errors_before", ERRORS_BEFORE, WORDS},
    {"word_errors_after", ERRORS_AFTER, WORDS},
    {"word_accuracy", RECOGNISED, TOUCHABLE},
};

static const struct {
    const char *text, *original, *corrections;
} sides[2] = {{"text", "original", "corrections"}, {"text2", "original2", "corrections2"}};

typedef struct {
    hg_case base;
    uint32_t counts[COUNTS];
} tally;

typedef struct {
    const hg_evaluation *eval;
    hg_buffer typed;
    hg_words clean, words;
    hg_arena arena;
    bool corrected; /* the stream has been through a corrector, though perhaps not every record */
    uint64_t without_original, passed_by;
    const tally *tallies; /* being measured */
    size_t count;
} repair;

/* Writes the text as the corrector got it. False if the list does not describe `text`. */
static bool undo(hg_str text, hg_str packed, hg_buffer *typed)
{
    hg_value list = hg_value_next(&packed);
    size_t done = 0;
    typed->size = 0;
    for (size_t i = 0; list.type == HG_ARRAY && i < list.count; i++) {
        hg_text_edit edit;
        if (!hg_edit_next(&packed, &edit))
            return false;
        size_t same = edit.offset - typed->size;
        if (same > text.size - done || edit.after.size > text.size - done - same ||
            !hg_str_equal(edit.after, (hg_str){text.data + done + same, edit.after.size}))
            return false;
        hg_buffer_add(typed, hg_str_slice(text, done, done + same));
        hg_buffer_add(typed, edit.before);
        done += same + edit.after.size;
    }
    hg_buffer_add(typed, hg_str_slice(text, done, text.size));
    return list.type == HG_ARRAY;
}

static bool *kept_in(repair *r, hg_str text, uint32_t *errors, hg_error *err)
{
    bool *kept = hg_arena_alloc(&r->arena, r->clean.count + 1, sizeof *kept);
    size_t distance;
    r->words.count = 0;
    hg_words_split(text, &r->words);
    if (hg_align_words(r->clean, r->words, &r->arena, kept, &distance, err) < 0)
        return nullptr;
    *errors += (uint32_t)distance;
    return kept;
}

static bool is_touchable(hg_str word)
{
    uint8_t starts[HG_LONGEST_WORD + 1];
    return hg_word_characters(word, starts) >= SHORTEST_TOUCHABLE && !hg_is_placeholder(word);
}

static int observe_side(repair *r, const hg_record *rec, size_t side, hg_str text, uint32_t *counts,
                        hg_error *err)
{
    const hg_field *corrections = hg_record_find(rec, sides[side].corrections);
    if (!corrections && !r->corrected)
        return hg_fail(err, "no \"%s\": pipe through scrnn-correct first", sides[side].corrections);
    r->passed_by += !corrections && !side;
    if (!undo(text, corrections ? corrections->packed : hg_str_of(EMPTY_LIST), &r->typed))
        return hg_fail(err, "\"%s\" does not fit the text", sides[side].corrections);
    hg_str typed = hg_buffer_str(&r->typed), clean = typed;
    if (hg_record_has(rec, sides[side].original) &&
        hg_record_get_text(rec, sides[side].original, &clean, err) < 0)
        return -1;
    hg_arena_reset(&r->arena);
    r->clean.count = 0;
    hg_words_split(clean, &r->clean);
    const bool *before = kept_in(r, typed, &counts[ERRORS_BEFORE], err);
    const bool *after = before ? kept_in(r, text, &counts[ERRORS_AFTER], err) : nullptr;
    for (size_t i = 0; after && i < r->clean.count; i++) {
        bool touchable = is_touchable(r->clean.items[i]);
        counts[WORDS]++;
        counts[before[i] ? RIGHT : WRONG]++;
        counts[before[i] ? BROKEN : FIXED] += before[i] != after[i];
        counts[TOUCHABLE] += touchable;
        counts[RECOGNISED] += touchable && after[i];
    }
    return after ? 0 : -1;
}

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    repair *r = context;
    hg_str texts[2];
    if (hg_record_get_texts(rec, texts, err) < 0)
        return -1;
    r->without_original += !hg_record_has(rec, "original");
    for (size_t side = 0; side < 2 && texts[side].data; side++)
        if (observe_side(r, rec, side, texts[side], ((tally *)item)->counts, err) < 0)
            return -1;
    return 0;
}

static void add_up(const repair *r, hg_resample resample, double sums[COUNTS])
{
    for (size_t i = 0; i < r->count; i++) {
        double weight = hg_resample_weight(resample, r->tallies[i].base.source);
        for (size_t kind = 0; kind < COUNTS; kind++)
            sums[kind] += weight * r->tallies[i].counts[kind];
    }
}

static void statistic(void *context, hg_resample resample, double *values)
{
    double sums[COUNTS] = {};
    add_up(context, resample, sums);
    for (size_t i = 0; i < HG_COUNT(shares); i++)
        values[i] = sums[shares[i].whole] > 0 ? sums[shares[i].part] / sums[shares[i].whole] : NAN;
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    repair *r = context;
    r->tallies = items;
    r->count = count;
    double sums[COUNTS] = {};
    add_up(r, (hg_resample){}, sums);
    hg_estimate estimates[HG_COUNT(shares)];
    hg_bootstrap_run(r->eval->settings->bootstrap, statistic, r, estimates, HG_COUNT(shares));

    hg_column *column = hg_results_column(r->eval->results, group, (hg_str){});
    hg_column_add_count(column, "records", count);
    hg_column_add_count(column, "words", (size_t)sums[WORDS]);
    hg_column_add_count(column, "misspelt", (size_t)sums[WRONG]);
    hg_column_add_count(column, "touchable", (size_t)sums[TOUCHABLE]);
    for (size_t i = 0; i < HG_COUNT(shares); i++) {
        double part = sums[shares[i].part], whole = sums[shares[i].whole];
        /* Where every draw agrees, the bootstrap would claim certainty. */
        bool unanimous = whole > 0 && (part == 0 || part == whole);
        hg_column_add(column, shares[i].key, HG_UNIT_SHARE,
                      unanimous ? hg_wilson(part, whole) : estimates[i]);
    }
}

int hg_eval_repair(const hg_evaluation *eval, hg_error *err)
{
    repair r = {.eval = eval,
                .corrected = hg_record_has(hg_reader_header(eval->reader)->derived, "corrections")};
    hg_sample sample = {.item_size = sizeof(tally), .by = eval->settings->by, .observe = observe};
    int rc = hg_evaluation_read(eval, &sample, &r, err);
    if (rc == 0) {
        hg_sample_measure(&sample, measure, &r);
        hg_results_note(eval->results, "word accuracy is over the touchable words: those of four "
                                       "characters or more, without a digit");
        if (r.without_original)
            hg_results_note(eval->results,
                            "records with no \"original\" count as clean text: %" PRIu64 " of them",
                            r.without_original);
        if (r.passed_by)
            hg_results_note(eval->results,
                            "records with no \"corrections\" count as left alone: %" PRIu64
                            " of them",
                            r.passed_by);
    }
    hg_sample_free(&sample);
    hg_buffer_free(&r.typed);
    free(r.clean.items);
    free(r.words.items);
    hg_arena_free(&r.arena);
    return rc;
}
