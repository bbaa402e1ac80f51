#include "attack/limits.h"

#include <math.h>

#include "attack/similarity.h"
#include "words/stop_words.h"

/* Words to each side. Over a whole review, any one edit would pass for similar. */
constexpr int SIMILARITY_REACH = 7;

static size_t first_word(const hg_editor *editor, const hg_subject *subject)
{
    return subject->bounds[editor->field == HG_EDIT_TEXT2];
}

static size_t end_of_words(const hg_editor *editor, const hg_subject *subject)
{
    return subject->bounds[editor->field == HG_EDIT_TEXT ? 1 : 2];
}

static size_t most_words(const hg_editor *editor, const hg_subject *subject)
{
    double share = editor->recipe->max_share;
    size_t words = end_of_words(editor, subject) - first_word(editor, subject);
    return share > 0 ? (size_t)ceil(share * (double)words - 1e-9) : SIZE_MAX; /* 0.3 × 10 is 3 */
}

/* Repeats need a count to end them. */
static bool repeats(const hg_recipe *recipe)
{
    return recipe->repeat && recipe->edits;
}

/* A word that changes for the first time adds at least 1 to the distance. */
static bool has_room_for(const hg_editor *editor, const hg_draft *draft, size_t words)
{
    const hg_recipe *recipe = editor->recipe;
    return draft->words_changed + words <= most_words(editor, draft->subject) &&
           (!recipe->max_distance || repeats(recipe) ||
            draft->distance + words <= recipe->max_distance);
}

bool hg_limits_leave_room(const hg_editor *editor, const hg_draft *draft)
{
    const hg_recipe *recipe = editor->recipe;
    return (!recipe->edits || draft->edits < recipe->edits) && has_room_for(editor, draft, 1);
}

bool hg_limits_allow_swap(const hg_editor *editor, const hg_draft *draft)
{
    return repeats(editor->recipe) || has_room_for(editor, draft, 2);
}

bool hg_limits_allow_word(const hg_editor *editor, const hg_draft *draft, size_t word)
{
    const hg_recipe *recipe = editor->recipe;
    const hg_subject *subject = draft->subject;
    if (word < first_word(editor, subject) || word >= end_of_words(editor, subject) ||
        subject->kinds.items[word] != HG_EDITABLE)
        return false;
    hg_str original = subject->words.items[word], form = draft->forms[word];
    if (form.data && !(repeats(recipe) && form.size))
        return false;
    if (!recipe->edit_stop_words && hg_is_stop_word(&editor->resources->stop_words, original))
        return false;
    uint8_t starts[HG_LONGEST_WORD + 1];
    return hg_word_characters(original, starts) >= recipe->min_length;
}

/* WordNet has "in" and "it" as nouns, so stop words count as unknown. Nouns and verbs count as one:
 * too many words are both for a guess to tell them apart. */
static hg_part part_of(const hg_editor *editor, hg_str previous, hg_str word)
{
    if (hg_is_stop_word(&editor->resources->stop_words, word))
        return HG_PARTS;
    hg_part part = hg_wordnet_part(editor->resources->wordnet, editor->arena, previous,
                                   hg_word_in_case(editor->arena, word, HG_LOWER_CASE));
    return part == HG_VERB ? HG_NOUN : part;
}

static bool keeps_part(const hg_editor *editor, const hg_draft *draft, const hg_change *change)
{
    hg_str previous = hg_draft_word_before(draft, change->word);
    return part_of(editor, previous, change->form) ==
           part_of(editor, previous, draft->subject->words.items[change->word]);
}

bool hg_limits_allow_change(const hg_editor *editor, const hg_draft *draft, const hg_change *change)
{
    const hg_recipe *recipe = editor->recipe;
    const hg_subject *subject = draft->subject;
    if (change->partner != change->word && !hg_limits_allow_word(editor, draft, change->partner))
        return false;
    size_t side = hg_side_of(subject, change->word);
    hg_draft after = hg_draft_preview(draft, change);
    return after.words_changed >= draft->words_changed &&
           after.words_changed <= most_words(editor, subject) &&
           after.words_deleted[side] < subject->bounds[side + 1] - subject->bounds[side] &&
           (!recipe->max_distance || after.distance <= recipe->max_distance) &&
           (!recipe->same_part || keeps_part(editor, draft, change));
}

static hg_str window(hg_editor *editor, const hg_draft *draft, const hg_change *change, size_t word)
{
    editor->text.size = 0;
    hg_draft_write_window(draft, change, word, SIMILARITY_REACH, &editor->text);
    return hg_str_copy(editor->arena, hg_buffer_str(&editor->text));
}

size_t hg_limits_keep_similar(hg_editor *editor, const hg_draft *draft, hg_change *changes,
                              size_t count)
{
    double least = editor->recipe->min_similarity;
    if (least <= 0 || !count)
        return count;
    hg_str *texts = hg_arena_alloc(editor->arena, count + 1, sizeof *texts);
    double *cosines = hg_arena_alloc(editor->arena, count, sizeof *cosines);
    texts[0] = window(editor, &(hg_draft){.subject = draft->subject}, nullptr, changes[0].word);
    for (size_t i = 0; i < count; i++)
        texts[i + 1] = window(editor, draft, &changes[i], changes[i].word);
    hg_sentence_similarity(&editor->encoder, texts, count, editor->arena, cosines);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        hg_change change = changes[i];
        double cosine = cosines[i];
        if (!(cosine >= least))
            continue;
        size_t at = kept++;
        for (; at && cosines[at - 1] < cosine; at--) {
            changes[at] = changes[at - 1];
            cosines[at] = cosines[at - 1];
        }
        changes[at] = change;
        cosines[at] = cosine;
    }
    return kept;
}
