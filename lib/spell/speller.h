/* The careful corrector: a noisy channel. It weighs each word as it stands against the words that
 * could have been typed so, by a trigram model of the context and a model of slips. A cost is -ln
 * of a probability. */
#ifndef HG_SCRNN_SPELLER_H
#define HG_SCRNN_SPELLER_H

#include <math.h>

#include "scrnn/corrector.h"
#include "scrnn/listed.h"
#include "scrnn/prose.h"
#include "scrnn/typed.h"

/* How far context may yet lift a candidate. */
constexpr float HG_BEAM = 7.0F;

/* The arrays lie in its file, or belong to whoever built it. */
typedef struct {
    hg_lexicon lexicon;
    hg_ngrams ngrams;
    hg_slips slips;
    const uint8_t *ordinary; /* for each word: whether it has been seen without a capital */
    hg_str vocabulary;       /* a word a line, in the order of their numbers */
    hg_outlook outlook;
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

/* Borrows from the file. Free the outlook afterwards, after a failure too. */
[[nodiscard]] int hg_speller_load(hg_speller *speller, const hg_tensor_file *file, hg_error *err);
[[nodiscard]] int hg_speller_save(const hg_speller *speller, const char *path, json_t *notes,
                                  hg_error *err);

constexpr int HG_MOST_CANDIDATES = 32;

typedef struct {
    int32_t word;
    float cost;  /* of the slips */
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

/* Finds other words that could have been typed as `word` in 1 to `slips` slips, HG_MOST_SLIPS at
 * most, or by jumbling it if that is over 1, and whose total is within the beam of both `limit` and
 * the best. Returns their number; they last until the next call. The time it takes is bounded. */
size_t hg_suggest(hg_suggester *suggester, const hg_speller *speller, hg_str word, size_t slips,
                  float limit, const hg_candidate **found);
void hg_suggester_free(hg_suggester *suggester);

typedef enum { HG_FORMAL, HG_CASUAL, HG_CHATTY, HG_TONES } hg_tone;

/* One thread's. Set the first group and zero the rest. */
typedef struct {
    const hg_speller *speller;
    const hg_listed_words *listed;
    const hg_dictionary *keep;
    float confidence;

    hg_str text;
    hg_prose prose;
    hg_suggester suggester;
    size_t sure_errors; /* among the text's non-words */
    bool technical;     /* the text has an unknown acronym or identifier, so jargon is likelier */
    bool signs_counted; /* only once a word is at stake */
    size_t signs[HG_TONES];
    HG_VECTOR(struct hg_guess) guesses;
    HG_VECTOR(struct hg_leaning) leanings;
} hg_proofreader;

/* Sets all of the result but its text. */
void hg_proofread(hg_proofreader *reader, hg_str text, hg_arena *arena, hg_corrected *result);
void hg_proofreader_free(hg_proofreader *reader);

#endif
