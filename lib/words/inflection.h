/* The regular endings of English words. WordNet knows the exceptions. Words are in lower case. */
#ifndef HG_WORDS_INFLECTION_H
#define HG_WORDS_INFLECTION_H

#include "base/str.h"

typedef enum { HG_NOUN, HG_VERB, HG_ADJECTIVE, HG_ADVERB, HG_PARTS } hg_part;

typedef enum {
    HG_BASE_FORM,
    HG_S_FORM, /* a plural, or a verb's third person */
    HG_PAST_FORM,
    HG_PARTICIPLE,
    HG_ING_FORM,
    HG_COMPARATIVE,
    HG_SUPERLATIVE,
} hg_form;

/* One way to take a word: "ran" is the past form of the verb "run". */
typedef struct {
    hg_str lemma;
    hg_part part;
    hg_form form;
} hg_word_reading;

constexpr int HG_MAX_READINGS = 16;

/* Every lemma that an ending could have turned into `word`, whether it exists or not. */
size_t hg_strip_endings(hg_arena *arena, hg_str word, hg_word_reading readings[HG_MAX_READINGS]);
/* Empty where English has no single word for it, as for "more beautiful". */
hg_str hg_add_ending(hg_arena *arena, hg_word_reading reading);
/* Which form an irregular word is, going by its spelling. */
hg_form hg_irregular_form(hg_str word, hg_part part);

#endif
