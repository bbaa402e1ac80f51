#include "attack/search.h"

#include "attack/ranking.h"

typedef HG_VECTOR(hg_trial) trial_list;

/* Scores the word's changes and appends them. Returns the best, or NULL if there is none. */
static const hg_trial *try_word(hg_editor *editor, hg_judge *judge, const hg_draft *draft,
                                size_t word, trial_list *trials)
{
    if (!hg_editor_has_room(editor, draft) || !hg_editor_may_edit(editor, draft, word))
        return NULL;
    hg_editor_list(editor, draft, word);
    size_t first = trials->count, count = editor->changes.count;
    if (!count)
        return NULL;
    for (size_t i = 0; i < count; i++)
        hg_push(trials, (hg_trial){.base = draft, .change = editor->changes.items[i]});
    hg_trial *added = trials->items + first, *best = added;
    hg_judge_try(judge, added, count);
    for (size_t i = 1; i < count; i++)
        if (added[i].score > best->score)
            best = &added[i];
    return best;
}

/* Visits each word once, the most important first, and keeps its best change if that helps. */
static void search_by_importance(hg_editor *editor, hg_judge *judge, hg_draft *draft)
{
    hg_ranked_words words = hg_rank_words(editor, judge, draft);
    trial_list trials = {0};
    double score = judge->original.score;
    for (size_t i = 0; i < words.count && hg_judge_is_running(judge); i++) {
        trials.count = 0;
        const hg_trial *best = try_word(editor, judge, draft, words.items[i].word, &trials);
        if (best && best->score > score) {
            hg_draft_apply(draft, &best->change);
            score = best->score;
        }
    }
    free(trials.items);
}

static void search_at_random(hg_editor *editor, hg_judge *judge, hg_draft *draft)
{
    hg_editor_edit_blindly(editor, draft);
    hg_judge_settle(judge, draft);
}

void hg_search(hg_editor *editor, hg_judge *judge)
{
    static void (*const searches[])(hg_editor *, hg_judge *, hg_draft *) = {
        [HG_SEARCH_IMPORTANCE] = search_by_importance,
        [HG_SEARCH_RANDOM] = search_at_random,
    };
    hg_draft draft = hg_draft_new(judge->best.subject, editor->arena);
    if (hg_judge_is_running(judge))
        searches[editor->recipe->search](editor, judge, &draft);
    if (hg_judge_is_running(judge))
        judge->status = HG_ATTACK_FAILED;
}
