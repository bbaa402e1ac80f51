#include "attack/catalogue.h"

#define PLAIN_LIMIT .max_share = 0.3
#define CHARACTER_EDIT .places = 4, PLAIN_LIMIT

const hg_recipe hg_catalogue[] = {
    {"synonym", "replace words by WordNet synonyms", "synonym", PLAIN_LIMIT},
    {"char-substitute", "replace a character by a random letter", "char-substitute",
     CHARACTER_EDIT},
    {"char-delete", "delete a character", "char-delete", CHARACTER_EDIT},
    {"char-insert", "insert a random letter", "char-insert", CHARACTER_EDIT},
    {"char-swap", "exchange two neighbouring characters", "char-swap", CHARACTER_EDIT},
    {0},
};
