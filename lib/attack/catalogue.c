#include "attack/catalogue.h"

#include "attack/transform.h"

#define IN_ALL .group = "all"
#define PLAIN_LIMIT .max_share = 0.3
#define CHARACTER_EDIT .places = 4, PLAIN_LIMIT
#define WORST_TYPO .inner = true, .edits = 1, .search = HG_SEARCH_GREEDY, .rank = HG_RANK_UNKNOWN

const hg_recipe hg_catalogue[] = {
    /* Biju et al. 2022 */
    {"word-delete", "delete words", "word-delete", .edit_stop_words = true, PLAIN_LIMIT, IN_ALL},
    {"antonym", "replace words by WordNet antonyms", "antonym", PLAIN_LIMIT, IN_ALL},
    {"synonym", "replace words by WordNet synonyms", "synonym", PLAIN_LIMIT, IN_ALL},
    {"embedding", "replace words by their neighbours among word vectors", "neighbour",
     .neighbours = 15, PLAIN_LIMIT, IN_ALL},
    {"word-swap", "make two words change places", "word-swap", .places = 4, .edit_stop_words = true,
     PLAIN_LIMIT, IN_ALL},
    {"pwws", "synonyms, in the order of saliency times effect (Ren et al. 2019)", "lemma",
     .search = HG_SEARCH_WEIGHTED, .rank = HG_RANK_UNKNOWN, IN_ALL},
    {"textfooler", "neighbours that keep the grammar and the sense (Jin et al. 2020)", "neighbour",
     .neighbours = 50, .min_word_similarity = 0.5, .same_part = true, .min_similarity = 0.8,
     IN_ALL},
    {"char-substitute", "replace a character by a random letter", "char-substitute", CHARACTER_EDIT,
     IN_ALL},
    {"char-delete", "delete a character", "char-delete", CHARACTER_EDIT, IN_ALL},
    {"char-insert", "insert a random letter", "char-insert", CHARACTER_EDIT, IN_ALL},
    {"char-swap", "exchange two neighbouring characters", "char-swap", CHARACTER_EDIT, IN_ALL},

    /* Pruthi et al. 2019 and Sakaguchi et al. 2017 */
    {"swap", "the worst exchange of two inner characters", "char-swap", .min_length = 5,
     .repeat = true, WORST_TYPO},
    {"drop", "the worst deletion of an inner character", "char-delete", .min_length = 3,
     WORST_TYPO},
    {"add", "the worst letter inserted inside a word", "char-insert", .letters = 26,
     .min_length = 3, WORST_TYPO},
    {"keyboard", "the worst slip to an adjacent key inside a word", "key-adjacent", .min_length = 3,
     WORST_TYPO},
    {"shuffle", "the worst of some shuffles of a word's inner characters", "char-shuffle",
     .places = 8, WORST_TYPO},
    {"pruthi", "the worst swap, deletion, insertion or slip (Pruthi et al. 2019)",
     "char-swap,char-delete,char-insert,key-near", .min_length = 4, WORST_TYPO},

    {"deepwordbug", "random character edits in the words that matter (Gao et al. 2018)",
     "char-swap,char-substitute,char-delete,char-insert", .places = 2, .max_distance = 30,
     .rank = HG_RANK_UNKNOWN},
    {"textbugger", "splits, typos, look-alikes and neighbours (Li et al. 2019)",
     "char-split,char-delete,char-swap,homoglyph,neighbour", .places = 1, .neighbours = 5,
     .inner = true, .min_similarity = 0.8},
    {"bae", "what a masked language model would write there (Garg et al. 2020)", "masked",
     .neighbours = 50, .same_part = true, .min_similarity = 0.9},
    {"homoglyph", "replace a character by a look-alike", "homoglyph", CHARACTER_EDIT},
    {"invisible", "insert a zero-width character", "invisible", CHARACTER_EDIT},
    {"misspell", "misspell words as people have", "misspell", .neighbours = 16, PLAIN_LIMIT},
    {"frugal", "the edits of pwws, found with far fewer queries", "lemma",
     .search = HG_SEARCH_FRUGAL, .rank = HG_RANK_LENGTH},
    {},
};

static void describe(hg_buffer *text, const char *name, const char *summary, bool alters_meaning)
{
    hg_buffer_printf(text, "%-16s %s%s\n", name, summary,
                     alters_meaning ? "; may change the true label" : "");
}

static bool may_alter_meaning(const hg_recipe *recipe)
{
    bool alters = recipe->alters_meaning;
    for (hg_str rest = hg_str_of(recipe->transform), name; hg_str_split(&rest, ',', &name);)
        alters |= hg_transform_find(name)->alters_meaning;
    return alters;
}

static bool starts_group(const hg_recipe *recipe)
{
    return recipe->group &&
           (recipe == hg_catalogue || !hg_recipe_is_in(recipe - 1, hg_str_of(recipe->group)));
}

void hg_catalogue_describe(hg_buffer *text)
{
    for (const hg_recipe *recipe = hg_catalogue; recipe->name; recipe++) {
        bool first = recipe == hg_catalogue;
        if (starts_group(recipe))
            hg_buffer_printf(text, "%sAttacks that \"%s\" stands for:\n", first ? "" : "\n",
                             recipe->group);
        else if (!recipe->group && !first && recipe[-1].group)
            hg_buffer_printf(text, "\nOther attacks:\n");
        describe(text, recipe->name, recipe->summary, may_alter_meaning(recipe));
    }
    hg_buffer_printf(text, "\nTransformations, for attacks of your own in YAML:\n");
    for (const hg_transform *const *family = hg_transforms; *family; family++)
        for (const hg_transform *transform = *family; transform->name; transform++)
            describe(text, transform->name, transform->summary, transform->alters_meaning);
}
