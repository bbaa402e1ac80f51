/* Which words of a text may be changed, by an attack or by a corrector. */
#ifndef HG_WORDS_EDITABLE_H
#define HG_WORDS_EDITABLE_H

#include "words/words.h"

typedef enum : uint8_t {
    HG_EDITABLE,
    /* It holds a digit, @ or *, as "1930s" and "g00d" do. It is not to be respelt or replaced,
     * though a corrector may read the signs as the letters they resemble. */
    HG_WITH_SIGNS,
    /* A number, an initial, a piece of a contraction, a word with an escape in it, or part of a
     * link, address, handle, path, tag or program. */
    HG_FIXED,
} hg_word_kind;

typedef HG_VECTOR(hg_word_kind) hg_word_kinds;

/* Appends the words of `text`, as slices of it, and the kind of each. They are those of
 * hg_words_split, but an entity or escape counts as the character that it stands for: "&amp;" is no
 * word, and "\nSee" holds "See". Takes time in proportion to the text. */
void hg_words_classify(hg_str text, hg_words *words, hg_word_kinds *kinds);

#endif
