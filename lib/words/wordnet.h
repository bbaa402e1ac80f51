/* WordNet's single words, read straight from its files. Words go in and come out in lower case. */
#ifndef HG_WORDS_WORDNET_H
#define HG_WORDS_WORDNET_H

#include "base/dictionary.h"
#include "base/error.h"
#include "words/inflection.h"

typedef struct hg_wordnet hg_wordnet;

/* A nullptr folder is $WNSEARCHDIR, or else where Debian's wordnet-base puts the files. nullptr on
 * failure. Any number of threads may share the result. */
[[nodiscard]] hg_wordnet *hg_wordnet_load(const char *folder, hg_error *err);
/* Accepts nullptr. */
void hg_wordnet_free(hg_wordnet *wordnet);

/* A guess at the word's part of speech, from how often it is each and from the word before, which
 * may be "". HG_PARTS if it is unknown. `arena` is scratch memory, here and below. */
hg_part hg_wordnet_part(const hg_wordnet *wordnet, hg_arena *arena, hg_str previous, hg_str word);

typedef enum {
    HG_SYNONYMS,  /* in any sense; one of them may be an antonym in another */
    HG_LEMMAS,    /* the same as listed: not inflected, with names and the word's own lemma */
    HG_ANTONYMS,  /* an adjective with none borrows those of the one it is similar to */
    HG_OPPOSITES, /* the antonyms, and all that are similar to them */
} hg_relation;

/* Adds related words to `found`, inflected as `word` is, the commonest senses first. Names and
 * symbols are left out, and so are the senses in which `word` is one. `previous`, the word before
 * it or "", tells "took" from "taken". */
void hg_wordnet_related(const hg_wordnet *wordnet, hg_arena *arena, hg_str previous, hg_str word,
                        hg_relation relation, hg_dictionary *found);

#endif
