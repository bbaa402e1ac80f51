/* Decides what each word of a text was meant to be. */
#ifndef HG_CORRECT_PROOFREAD_H
#define HG_CORRECT_PROOFREAD_H

#include "correct/corrector.h"
#include "spell/builtin_words.h"
#include "spell/speller.h"

typedef enum { HG_FORMAL, HG_CASUAL, HG_CHATTY, HG_TONES } hg_tone;

/* One thread's. Set the first group and zero the rest. */
typedef struct {
    const hg_speller *speller;
    const hg_builtin_words *builtin;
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
    HG_VECTOR(struct hg_foreign_odds) log_odds; /* that each word is foreign */
} hg_proofreader;

/* Sets all of the result but its text. */
void hg_proofread(hg_proofreader *reader, hg_str text, hg_arena *arena, hg_corrected *result);
void hg_proofreader_free(hg_proofreader *reader);

#endif
