/* Function words: those that hold a sentence together and carry little of its subject. */
#ifndef HG_WORDS_STOP_WORDS_H
#define HG_WORDS_STOP_WORDS_H

#include "base/dictionary.h"
#include "base/error.h"

/* Adds English ones, negations and the pieces of contractions included. */
void hg_stop_words_add_english(hg_dictionary *stop_words);
/* Adds every word in a file. */
[[nodiscard]] int hg_stop_words_load(hg_dictionary *stop_words, const char *path, hg_error *err);
/* Ignores case and the shape of apostrophes. */
bool hg_is_stop_word(const hg_dictionary *stop_words, hg_str word);

#endif
