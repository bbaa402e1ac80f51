#include "attack/search.h"

#include <math.h>

#include "attack/frugal.h"
#include "attack/ranking.h"

typedef struct {
    hg_editor *editor;
    hg_judge *judge;
    hg_draft draft;
    hg_ranked_words words;
    HG_VECTOR(hg_trial) trials;
} search;

/* Scores the word's changes and appends them. Returns the best, or nullptr if there is none. */
static const hg_trial *try_word(search *s, const hg_draft *draft, size_t word)
{
    hg_editor_list(s->editor, draft, word);
    size_t first = s->trials.count, count = s->editor->changes.count;
    if (!count)
        return nullptr;
    for (size_t i = 0; i < count; i++)
        hg_push(&s->trials, (hg_trial){.base = draft, .change = s->editor->changes.items[i]});
    hg_trial *added = s->trials.items + first, *best = added;
    hg_judge_try(s->judge, added, count);
    for (size_t i = 1; i < count; i++)
        if (added[i].score > best->score)
            best = &added[i];
    return best;
}

/* Visits the words in their order, and keeps each one's best change if that helps. */
static void search_by_importance(search *s)
{
    double score = s->judge->original.score;
    for (size_t i = 0; i < s->words.count && hg_judge_is_running(s->judge); i++) {
        s->trials.count = 0;
        const hg_trial *best = try_word(s, &s->draft, s->words.items[i].word);
        if (best && best->score > score) {
            hg_draft_apply(&s->draft, &best->change);
            score = best->score;
        }
    }
}

static double probability_of(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

/* PWWS: the order is by the softmax of the words' saliency, times what their best change achieves.
 * The softmax's divisor is the same for all. */
static void search_weighted(search *s)
{
    for (size_t i = 0; i < s->words.count && hg_judge_is_running(s->judge); i++) {
        hg_ranked_word *word = &s->words.items[i];
        s->trials.count = 0;
        const hg_trial *best = try_word(s, &s->draft, word->word);
        word->importance =
            best ? exp(probability_of(word->importance)) * probability_of(best->score) : 0;
    }
    hg_ranked_words_sort(s->words);
    search_by_importance(s);
}

/* Moves the best new texts among the trials to `beam`, and returns how many there were. */
static size_t keep_best(search *s, hg_draft *beam, size_t width)
{
    size_t kept = 0;
    for (; kept < width; kept++) {
        hg_trial *best = nullptr;
        for (size_t i = 0; i < s->trials.count; i++)
            if (s->trials.items[i].is_new && (!best || s->trials.items[i].score > best->score))
                best = &s->trials.items[i];
        if (!best)
            break;
        best->is_new = false;
        if (!beam[kept].forms)
            beam[kept] = hg_draft_new(s->draft.subject, s->editor->arena);
        hg_draft_assign(&beam[kept], best->base);
        hg_draft_apply(&beam[kept], &best->change);
    }
    return kept;
}

/* Tries every change of every text in the beam, and goes on from the best even if they are no
 * better. The ranking only makes a success turn up sooner. */
static void search_with_beam(search *s, size_t width)
{
    hg_draft *drafts = hg_alloc(2 * width, sizeof *drafts), *beam = drafts;
    beam[0] = s->draft;
    for (size_t count = 1; count && hg_judge_is_running(s->judge);) {
        s->trials.count = 0;
        for (size_t i = 0; i < s->words.count; i++)
            for (size_t b = 0; b < count && hg_judge_is_running(s->judge); b++)
                try_word(s, &beam[b], s->words.items[i].word);
        beam = beam == drafts ? drafts + width : drafts;
        count = keep_best(s, beam, width);
    }
    free(drafts);
}

static void run_search(search *s)
{
    const hg_recipe *recipe = s->editor->recipe;
    if (recipe->search == HG_SEARCH_RANDOM) {
        hg_editor_edit_blindly(s->editor, &s->draft);
        hg_judge_settle(s->judge, &s->draft);
        return;
    }
    s->words = hg_rank_words(s->editor, s->judge, &s->draft);
    if (recipe->search == HG_SEARCH_IMPORTANCE)
        search_by_importance(s);
    else if (recipe->search == HG_SEARCH_WEIGHTED)
        search_weighted(s);
    else if (recipe->search == HG_SEARCH_FRUGAL)
        hg_search_frugally(s->editor, s->judge, &s->draft, s->words);
    else
        search_with_beam(s, recipe->search == HG_SEARCH_BEAM ? recipe->beam : 1);
}

void hg_search(hg_editor *editor, hg_judge *judge)
{
    search s = {editor, judge, .draft = hg_draft_new(judge->best.subject, editor->arena)};
    if (hg_judge_is_running(judge))
        run_search(&s);
    if (hg_judge_is_running(judge))
        judge->status = HG_ATTACK_FAILED;
    free(s.trials.items);
}
