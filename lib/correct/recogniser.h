/* Correction as the papers do it: each word becomes the network's likeliest output. */
#ifndef HG_CORRECT_RECOGNISER_H
#define HG_CORRECT_RECOGNISER_H

#include "correct/corrector.h"
#include "scrnn/network.h"
#include "words/editable.h"

/* One thread's. Set the first group, with a network and compute in each batch that is used. */
typedef struct {
    hg_scrnn_batch batches[2]; /* the second is the background's */
    hg_backoff backoff;
    const hg_dictionary *keep;

    hg_words words, chunks, found;
    hg_word_kinds kinds, found_kinds;
    HG_VECTOR(size_t) lengths, firsts;
    HG_VECTOR(int32_t) outputs[2], by_row;
} hg_recogniser;

/* Sets all of each result but its text. */
void hg_recognise(hg_recogniser *recogniser, const hg_str *texts, size_t count, hg_arena *arena,
                  hg_corrected *results);
void hg_recogniser_free(hg_recogniser *recogniser);

#endif
