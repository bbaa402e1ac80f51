/* Words as a reader sees them, whatever a tokenizer makes of them. All text is valid UTF-8. */
#ifndef HG_WORDS_WORDS_H
#define HG_WORDS_WORDS_H

#include "base/buffer.h"

/* In bytes. Nothing longer is a word of any language, so callers may leave it alone. */
constexpr int HG_LONGEST_WORD = 128;

typedef HG_VECTOR(hg_str) hg_words;

/* These six know ASCII only. */
static inline bool hg_is_small(int32_t code)
{
    return code >= 'a' && code <= 'z';
}

static inline bool hg_is_capital(int32_t code)
{
    return code >= 'A' && code <= 'Z';
}

static inline bool hg_is_letter(int32_t code)
{
    return hg_is_small(code) || hg_is_capital(code);
}

static inline bool hg_is_digit(int32_t code)
{
    return code >= '0' && code <= '9';
}

static inline bool hg_is_alphanumeric(int32_t code)
{
    return hg_is_letter(code) || hg_is_digit(code);
}

static inline bool hg_is_space(int32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r');
}

/* Appends the words of `text`, as slices of it. A word is a run of letters, digits and look-alike
 * characters, with any of ' ’ - _ * @ and invisible characters between them. */
void hg_words_split(hg_str text, hg_words *words);
/* An ASCII character that plays the same part in a word, given the result for the one before. */
char hg_outline_of(int32_t code, char before);
/* Appends the pieces of `text` between ASCII white space: the words of tokenized corpora. */
void hg_split_at_spaces(hg_str text, hg_words *words);
/* A word with a digit, or Penn Treebank's <unk>. Sakaguchi et al. neither edit nor score them. */
bool hg_is_placeholder(hg_str word);
/* Whether `list`, in lower case with spaces between, holds the word in any ASCII case. */
bool hg_word_among(hg_str word, const char *list);
/* Whether all of `text` is one word. */
bool hg_is_word(hg_str text);
bool hg_has_letter(hg_str word);
/* Sets where each character starts, and the word's size after the last. Accents and invisible
 * characters stay with the one before. Returns their number, or 0 if the word is too long. */
size_t hg_word_characters(hg_str word, uint8_t starts[HG_LONGEST_WORD + 1]);
/* Levenshtein's, in characters. Where they differ over more than a word's length, a bound from
 * above. */
size_t hg_word_distance(hg_str a, hg_str b);

typedef enum { HG_LOWER_CASE, HG_TITLE_CASE, HG_UPPER_CASE } hg_letter_case;

/* A single capital is title case. */
hg_letter_case hg_case_of(hg_str word);
hg_str hg_word_in_case(hg_arena *arena, hg_str word, hg_letter_case wanted);

/* A word's code points, with room for one more. */
typedef struct {
    int32_t codes[HG_LONGEST_WORD + 1];
    size_t count;
} hg_spelling;

/* A word of over HG_LONGEST_WORD bytes has no characters. */
void hg_spell(hg_str word, hg_spelling *spelling);

#endif
