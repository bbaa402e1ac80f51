/* The word lists that are built in, so that they serve every corrector's file. */
#ifndef HG_SPELL_BUILTIN_WORDS_H
#define HG_SPELL_BUILTIN_WORDS_H

#include "base/dictionary.h"

/* Bits. The first four are the lists of chat_words.txt, in order. */
enum : uint8_t {
    HG_AMBIGUOUS = 1,   /* chat in a chat, and elsewhere a misspelling: "wen" */
    HG_CHAT = 2,        /* right anywhere, and a sign of chat: "tbh" */
    HG_MODERN = 4,      /* a new word or a given name: "wifi" */
    HG_STRETCHABLE = 8, /* people draw it out: "sooo" */
    HG_FUNCTION_WORD = 16,
    HG_FOREIGN = 32,
};

typedef struct {
    uint8_t lists;
    float foreign_rarity; /* in the other language that uses it most */
} hg_listing;

typedef struct {
    hg_dictionary words;
    HG_VECTOR(hg_listing) listings;
} hg_builtin_words;

hg_builtin_words hg_builtin_words_build();
void hg_builtin_words_free(hg_builtin_words *builtin);

/* Zeroed for a word in no list. */
static inline hg_listing hg_listing_of(const hg_builtin_words *builtin, hg_str word)
{
    int32_t number = hg_dictionary_find(&builtin->words, word);
    return number < 0 ? (hg_listing){} : builtin->listings.items[number];
}

#endif
