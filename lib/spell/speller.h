/* The careful corrector: a noisy channel. It weighs each word as it stands against the words that
 * could have been typed so, by a trigram language model and an error model. A cost is -ln of a
 * probability. */
#ifndef HG_SPELL_SPELLER_H
#define HG_SPELL_SPELLER_H

#include <math.h>

#include "nn/tensors.h"
#include "spell/prose.h"
#include "spell/typed_word.h"

/* How far context may yet lift a candidate. */
constexpr float HG_BEAM = 7.0F;

/* The arrays lie in its file, or belong to whoever built it. */
typedef struct {
    hg_lexicon lexicon;
    hg_ngrams ngrams;
    hg_error_model error_model;
    const uint8_t *ordinary; /* for each word: whether it has been seen without a capital */
    hg_str vocabulary;       /* a word a line, in the order of their numbers */
    hg_search_bounds bounds;
} hg_speller;

/* The word's cost with no context. */
static inline float hg_rarity_of(const hg_speller *speller, int32_t word)
{
    return word == HG_OTHER_WORD ? INFINITY
                                 : -hg_ngrams_log_probability(&speller->ngrams, &word, 1);
}

/* Whether it is a word of the lexicon, and more than a name. */
static inline bool hg_is_ordinary(const hg_speller *speller, hg_str word)
{
    int32_t number = hg_lexicon_find(&speller->lexicon, word);
    return number != HG_OTHER_WORD && speller->ordinary[number];
}

/* Borrows from the file. Free the bounds afterwards, after a failure too. */
[[nodiscard]] int hg_speller_load(hg_speller *speller, const hg_tensor_file *file, hg_error *err);
[[nodiscard]] int hg_speller_save(const hg_speller *speller, const char *path, json_t *metadata,
                                  hg_error *err);

constexpr int HG_MOST_CANDIDATES = 32;

typedef struct {
    int32_t word;
    float cost;  /* of the errors */
    float total; /* with the word's own rarity */
    char letters[HG_LONGEST_ENTRY];
    uint8_t size;
} hg_candidate;

/* One thread's memory of its last searches. Start it zeroed. */
typedef struct {
    hg_dictionary asked;
    HG_VECTOR(size_t) ends;
    HG_VECTOR(hg_candidate) candidates;
    hg_endings endings; /* of the search in hand */
} hg_suggester;

/* Finds, in bounded time, other words that 1 to `errors` errors (HG_MOST_ERRORS at most) turn into
 * `word`, and its jumbles if `errors` is over 1. Their totals are within the beam of both `limit`
 * and the best. Returns their number; they last until the next call. */
size_t hg_suggest(hg_suggester *suggester, const hg_speller *speller, hg_str word, size_t errors,
                  float limit, const hg_candidate **found);
void hg_suggester_free(hg_suggester *suggester);

#endif
