#include "spell/builtin_words.h"

#include <math.h>

#include "words/stop_words.h"

static const char chat_words[] = {
#embed "chat_words.txt"
};
static const char languages[] = {
#embed "languages.txt"
};

/* Lists count from 1, and ranks from 0. */
typedef void enter_word(hg_listing *listing, size_t list, size_t rank);

static void enter_chat(hg_listing *listing, size_t list, size_t)
{
    listing->lists |= 1U << list >> 1;
}

/* By Zipf's law, with a thirtieth of all words for the commonest. */
static void enter_foreign(hg_listing *listing, size_t, size_t rank)
{
    listing->lists |= HG_FOREIGN;
    listing->foreign_rarity = fminf(listing->foreign_rarity, logf(10 * (float)(rank + 3)));
}

static hg_listing *listing_for(hg_builtin_words *builtin, hg_str word)
{
    size_t number = (size_t)hg_dictionary_add(&builtin->words, word);
    if (number == builtin->listings.count)
        hg_push(&builtin->listings, (hg_listing){0, INFINITY});
    return &builtin->listings.items[number];
}

/* A word that ends with a colon starts the next list. */
static void read_lists(hg_builtin_words *builtin, hg_str text, enter_word *enter)
{
    size_t lists = 0, rank = 0;
    for (hg_str line; hg_str_split(&text, '\n', &line);)
        for (hg_str word; line.size && *line.data != '#' && hg_str_split(&line, ' ', &word);)
            if (hg_str_ends(word, ":")) {
                lists++;
                rank = 0;
            } else {
                enter(listing_for(builtin, word), lists, rank++);
            }
}

hg_builtin_words hg_builtin_words_build()
{
    hg_builtin_words builtin = {};
    hg_stop_words_add_english(&builtin.words);
    while (builtin.listings.count < builtin.words.keys.count)
        hg_push(&builtin.listings, (hg_listing){HG_FUNCTION_WORD, INFINITY});
    read_lists(&builtin, (hg_str){chat_words, sizeof chat_words}, enter_chat);
    read_lists(&builtin, (hg_str){languages, sizeof languages}, enter_foreign);
    return builtin;
}

void hg_builtin_words_free(hg_builtin_words *builtin)
{
    hg_dictionary_free(&builtin->words);
    free(builtin->listings.items);
}
