/* What the careful corrector takes each word of a text to be. */
#ifndef HG_CORRECT_GUESS_H
#define HG_CORRECT_GUESS_H

#include "correct/proofread.h"

typedef enum { HG_KEPT, HG_RESPELT, HG_SPLIT_IN_TWO, HG_JOINED_TO_NEXT, HG_ABSORBED } hg_guess_kind;

typedef struct hg_guess {
    hg_guess_kind kind;
    int32_t words[2];
    uint32_t count; /* of those */
    hg_str letters; /* HG_RESPELT: the word; HG_SPLIT_IN_TWO: the first one */
    float cost;     /* all but the context's part */
    float confidence;
    bool known;             /* as typed */
    float min_unigram_cost; /* for a non-word: of its best candidate, without context */
} hg_guess;

/* Both are spelt as in a lexicon. */
bool hg_is_anagram(hg_str a, hg_str b);
/* Lists the guesses that change a word, each in the typed word's case. */
void hg_list_corrections(const hg_proofreader *reader, hg_arena *arena, hg_corrected *result);

#endif
