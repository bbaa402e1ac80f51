/* What the network sees of a word: its first character, a bag of the inner ones, and its last. */
#ifndef HG_SCRNN_CHARACTERS_H
#define HG_SCRNN_CHARACTERS_H

#include "base/random.h"
#include "words/words.h"

constexpr int HG_LARGEST_ALPHABET = 256;

typedef struct {
    int32_t codes[HG_LARGEST_ALPHABET];
    size_t count;
    /* Sakaguchi's: the last three places stand for numbers, unknown words and sentence ends, and a
     * lone character is a first one only. */
    bool has_marks;
    int16_t ascii_places[128]; /* plus one */
} hg_alphabet;

void hg_alphabet_add(hg_alphabet *alphabet, int32_t code);
hg_alphabet hg_paper_alphabet();
/* Sets vector[3 * alphabet->count] from `spelling`, which is `word` or a misspelling of it.
 * Characters outside the alphabet add nothing. */
void hg_encode_word(const hg_alphabet *alphabet, hg_str word, const hg_spelling *spelling,
                    float *vector);

#define HG_NOISE_NAMES "none|jumble|delete|insert|swap|drop|add|key"

/* The first paper's three touch words of four characters or more; the second's have own limits. */
typedef enum : int {
    HG_NO_NOISE,
    HG_JUMBLE,
    HG_DELETE,
    HG_INSERT,
    HG_SWAP,
    HG_DROP,
    HG_ADD,
    HG_KEY,
} hg_noise;

/* Changes inner characters only. */
void hg_add_noise(hg_spelling *spelling, hg_noise noise, hg_random *random);

#endif
