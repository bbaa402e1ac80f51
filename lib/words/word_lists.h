/* Users' files of words: plain lists, neighbour lists and misspellings. Each may be gzipped. */
#ifndef HG_WORDS_WORD_LISTS_H
#define HG_WORDS_WORD_LISTS_H

#include "base/dictionary.h"
#include "words/words.h"

/* Calls `take` with each line that is not blank, trimmed and known to be UTF-8. Errors get the
 * path and the line's number. A file with no such line is one. */
[[nodiscard]] int hg_each_line(const char *path,
                               int (*take)(void *context, hg_str line, hg_error *err),
                               void *context, hg_error *err);

/* Adds every word in the file, in lower case, but those on lines that start with #. */
[[nodiscard]] int hg_word_set_load(hg_dictionary *set, const char *path, hg_error *err);

/* From a word to others, all in lower case. Start it zeroed; free it even if loading fails. */
typedef struct {
    hg_dictionary words;
    HG_VECTOR(hg_words) lists;
} hg_word_lists;

/* One JSON object from each word to a list of words. */
[[nodiscard]] int hg_word_lists_load_json(hg_word_lists *lists, const char *path, hg_error *err);
/* From each word to its misspellings. Lines are "wrong->right, right", "right: wrong, wrong*3", or
 * "$right" with a line for each wrong one below it. A nullptr path is Debian's codespell list. */
[[nodiscard]] int hg_word_lists_load_misspellings(hg_word_lists *lists, const char *path,
                                                  hg_error *err);
/* In the file's order; empty for an unknown word. */
hg_words hg_word_lists_find(const hg_word_lists *lists, hg_str word);
void hg_word_lists_free(hg_word_lists *lists);

#endif
