/* A text or pair to attack or to judge, and its words. */
#ifndef HG_MODEL_SUBJECT_H
#define HG_MODEL_SUBJECT_H

#include "tokenizer/tokenizer.h"
#include "words/editable.h"

typedef struct {
    hg_str texts[2]; /* the second is a nullptr string unless it is a pair */
} hg_query;

/* 128 bits that stand for the texts, so that remembering them takes the same room at any length. */
hg_str hg_query_key(hg_query query, uint64_t hashes[2]);

/* Start it zeroed and reuse it; freeing its two vectors releases it. */
typedef struct {
    hg_query original;
    hg_words words;
    hg_word_kinds kinds;
    size_t bounds[3]; /* text `side` has the words from bounds[side] to bounds[side + 1] */
} hg_subject;

void hg_subject_set_for_editing(hg_subject *subject, hg_query original);
/* For a detector, which edits nothing: no kinds, and the words of hg_words_split, on which it was
 * trained. */
void hg_subject_set(hg_subject *subject, hg_query original);

static inline size_t hg_side_of(const hg_subject *subject, size_t word)
{
    return word >= subject->bounds[1];
}

/* In bytes, within its own text. */
static inline size_t hg_offset_of(const hg_subject *subject, size_t word)
{
    return (size_t)(subject->words.items[word].data -
                    subject->original.texts[hg_side_of(subject, word)].data);
}

/* Tokens from `begin` to `end`. Both are 0 for a word that has none, as past the model's cut. */
typedef struct {
    size_t begin, end;
} hg_token_span;

/* Sets a span for each word, given the tokens of the original. */
void hg_subject_align(const hg_subject *subject, const hg_tokens *tokens, hg_token_span *spans);

#endif
