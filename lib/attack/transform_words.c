/* Transformations that put another word in a word's place. */
#include "attack/transform.h"

#include "attack/fill_mask.h"
#include "attack/limits.h"

static hg_str in_lower_case(const hg_proposal *proposal)
{
    return hg_word_in_case(proposal->editor->arena, proposal->word, HG_LOWER_CASE);
}

static void look_up(const hg_proposal *proposal, hg_relation relation, hg_dictionary *found)
{
    const hg_editor *editor = proposal->editor;
    hg_str previous = hg_draft_word_before(proposal->draft, proposal->place);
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

static bool is_negation(hg_str word)
{
    return hg_word_among(word, "no not never nor neither none hardly");
}

/* For a word that is meant to say the same. editor->opposites must have been looked up. */
static void propose_unless_opposite(hg_proposal *proposal, hg_str word)
{
    if (hg_dictionary_find(&proposal->editor->opposites, word) < 0 && !is_negation(word) &&
        !negates(word, proposal->word) && !negates(proposal->word, word))
        propose_in_same_case(proposal, word);
}

static void propose_alike(hg_proposal *proposal, hg_relation relation)
{
    hg_dictionary *synonyms = &proposal->editor->related;
    look_up(proposal, relation, synonyms);
    look_up(proposal, HG_ANTONYMS, &proposal->editor->opposites);
    for (size_t i = 0; i < synonyms->keys.count; i++)
        propose_unless_opposite(proposal, synonyms->keys.items[i]);
}

static void propose_synonyms(hg_proposal *proposal)
{
    propose_alike(proposal, HG_SYNONYMS);
}

static void propose_lemmas(hg_proposal *proposal)
{
    propose_alike(proposal, HG_LEMMAS);
}

static hg_part part_there(const hg_proposal *proposal, hg_str word)
{
    return hg_wordnet_part(proposal->editor->resources->wordnet, proposal->editor->arena,
                           hg_draft_word_before(proposal->draft, proposal->place), word);
}

/* Only of the word as it is used: "she loves" is the opposite of "she hates", not "she hatreds". */
static void propose_antonyms(hg_proposal *proposal)
{
    hg_dictionary *antonyms = &proposal->editor->opposites;
    look_up(proposal, HG_ANTONYMS, antonyms);
    hg_part part = part_there(proposal, in_lower_case(proposal));
    for (size_t i = 0; i < antonyms->keys.count; i++)
        if (part_there(proposal, antonyms->keys.items[i]) == part)
            propose_in_same_case(proposal, antonyms->keys.items[i]);
}

/* Words of opposite meaning turn up in the same contexts, so vectors put them close together. */
static void propose_neighbours(hg_proposal *proposal)
{
    const hg_recipe *recipe = proposal->editor->recipe;
    const hg_resources *resources = proposal->editor->resources;
    hg_str word = in_lower_case(proposal);
    look_up(proposal, HG_OPPOSITES, &proposal->editor->opposites);
    hg_words listed = hg_word_lists_find(&resources->neighbours, word);
    for (size_t i = 0; i < HG_MIN(listed.count, recipe->neighbours); i++)
        propose_unless_opposite(proposal, listed.items[i]);
    const hg_neighbours *nearest = hg_vectors_nearest(&resources->vectors, word);
    for (size_t i = 0; i < HG_MIN(nearest->count, recipe->neighbours); i++)
        if (nearest->items[i].cosine >= recipe->min_word_similarity)
            propose_unless_opposite(proposal,
                                    resources->vectors.words.keys.items[nearest->items[i].word]);
}

static void propose_masked(hg_proposal *proposal)
{
    hg_editor *editor = proposal->editor;
    editor->text.size = 0;
    size_t begin =
        hg_draft_write_around(proposal->draft, proposal->place, HG_MASK_CONTEXT + 1, &editor->text);
    hg_dictionary_clear(&editor->related);
    hg_fill_mask(&editor->masked_model, hg_buffer_str(&editor->text), begin,
                 begin + proposal->word.size, editor->recipe->neighbours, editor->arena,
                 &editor->related);
    look_up(proposal, HG_OPPOSITES, &editor->opposites);
    for (size_t i = 0; i < editor->related.keys.count; i++)
        propose_unless_opposite(proposal, editor->related.keys.items[i]);
}

static void propose_misspellings(hg_proposal *proposal)
{
    const hg_editor *editor = proposal->editor;
    hg_words known = hg_word_lists_find(&editor->resources->misspellings, in_lower_case(proposal));
    size_t wanted = HG_MIN(known.count, editor->recipe->neighbours);
    for (size_t i = 0; wanted; i++) /* an even sample, in one pass */
        if (hg_random_below(proposal->random, known.count - i) < wanted) {
            propose_in_same_case(proposal, known.items[i]);
            wanted--;
        }
}

static void propose_deletion(hg_proposal *proposal)
{
    hg_propose(proposal, hg_str_of(""));
}

/* Within the word's own text, and with at most so many others that a long text stays affordable. */
static void propose_swaps(hg_proposal *proposal)
{
    constexpr int MOST_PARTNERS = 64;
    const hg_subject *subject = proposal->draft->subject;
    const size_t *bounds = subject->bounds + hg_side_of(subject, proposal->place);
    const hg_editor *editor = proposal->editor;
    if (!hg_limits_allow_swap(editor, proposal->draft))
        return;
    size_t wanted = proposal->places ? proposal->places : MOST_PARTNERS;
    size_t enough = editor->changes.count + wanted;
    for (size_t draws = 4 * wanted + MOST_PARTNERS; draws && editor->changes.count < enough;
         draws--) {
        size_t partner = bounds[0] + hg_random_below(proposal->random, bounds[1] - bounds[0]);
        hg_propose_change(proposal, (hg_change){proposal->place,
                                                hg_draft_word(proposal->draft, partner), partner});
    }
}

const hg_transform hg_word_transforms[] = {
    {"synonym", "a WordNet synonym, inflected to fit", propose_synonyms, .needs = HG_NEEDS_WORDNET},
    {"lemma", "a WordNet synonym as listed: not inflected, and names too", propose_lemmas,
     .needs = HG_NEEDS_WORDNET},
    {"antonym", "a WordNet antonym, inflected to fit", propose_antonyms, .needs = HG_NEEDS_WORDNET,
     .alters_meaning = true},
    {"neighbour", "a word with a similar vector", propose_neighbours,
     .needs = HG_NEEDS_NEIGHBOURS | HG_NEEDS_WORDNET},
    {"masked", "a word that a masked language model expects there", propose_masked,
     .needs = HG_NEEDS_MASKED_MODEL | HG_NEEDS_WORDNET},
    {"misspell", "a misspelling from a list of real ones", propose_misspellings,
     .needs = HG_NEEDS_MISSPELLINGS},
    {"word-delete", "delete the word", propose_deletion, .alters_meaning = true},
    {"word-swap", "change places with another word", propose_swaps, .needs = HG_NEEDS_TWO_WORDS},
    {},
};
