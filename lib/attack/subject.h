/* A text or pair to attack, and its words. */
#ifndef HG_ATTACK_SUBJECT_H
#define HG_ATTACK_SUBJECT_H

#include "text/words.h"

typedef struct {
    hg_str texts[2]; /* the second is a NULL string unless it is a pair */
} hg_query;

/* Start it zeroed and reuse it; free(words.items) releases it. */
typedef struct {
    hg_query original;
    hg_words words;
    size_t bounds[3]; /* text `side` has the words from bounds[side] to bounds[side + 1] */
} hg_subject;

static inline void hg_subject_set(hg_subject *subject, hg_query original)
{
    subject->original = original;
    subject->words.count = 0;
    for (size_t side = 0; side < 2; side++) {
        hg_words_split(original.texts[side], &subject->words);
        subject->bounds[side + 1] = subject->words.count;
    }
}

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

#endif
