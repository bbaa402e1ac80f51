/* Transformations that put another word in a word's place. */
#include "attack/transform.h"

static hg_str in_lower_case(const hg_proposal *proposal)
{
    return hg_word_in_case(proposal->editor->arena, proposal->word, HG_LOWER_CASE);
}

static void look_up(const hg_proposal *proposal, hg_relation relation, hg_dictionary *found)
{
    const hg_editor *editor = proposal->editor;
    hg_str previous =
        proposal->place ? hg_draft_word(proposal->draft, proposal->place - 1) : hg_str_of("");
    hg_dictionary_clear(found);
    hg_wordnet_related(editor->resources->wordnet, editor->arena, previous, in_lower_case(proposal),
                       relation, found);
}

static void propose_in_same_case(hg_proposal *proposal, hg_str word)
{
    if (hg_is_word(word) && !hg_str_alike(word, proposal->word))
        hg_propose(proposal,
                   hg_word_in_case(proposal->editor->arena, word, hg_case_of(proposal->word)));
}

static bool negates(hg_str longer, hg_str shorter)
{
    if (longer.size <= shorter.size)
        return false;
    size_t cut = longer.size - shorter.size;
    return hg_str_alike(hg_str_slice(longer, cut, longer.size), shorter) &&
           hg_word_among(hg_str_slice(longer, 0, cut), "un in im il ir dis non non- anti");
}

/* For a word that is meant to say the same. editor->opposites must have been looked up. */
static void propose_unless_opposite(hg_proposal *proposal, hg_str word)
{
    if (hg_dictionary_find(&proposal->editor->opposites, word) < 0 &&
        !negates(word, proposal->word) && !negates(proposal->word, word))
        propose_in_same_case(proposal, word);
}

static void propose_synonyms(hg_proposal *proposal)
{
    hg_dictionary *synonyms = &proposal->editor->related;
    look_up(proposal, HG_SYNONYMS, synonyms);
    look_up(proposal, HG_ANTONYMS, &proposal->editor->opposites);
    for (size_t i = 0; i < synonyms->keys.count; i++)
        propose_unless_opposite(proposal, synonyms->keys.items[i]);
}

const hg_transform hg_word_transforms[] = {
    {"synonym", "a WordNet synonym, inflected to fit", propose_synonyms, .needs = HG_NEEDS_WORDNET},
    {0},
};
