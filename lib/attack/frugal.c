#include "attack/frugal.h"

#include <math.h>

#include "attack/limits.h"

/* In log odds: the effect expected of the first word in the ranking before it is tried. */
constexpr double PRIOR_EFFECT = 4;
/* The share of the way to the goal that a change must cover to be worth one more word. */
constexpr double FIRST_MIN_GAIN = 0.05;

typedef struct {
    size_t word;
    hg_change *changes; /* nullptr until the word's first turn */
    size_t count, next; /* the untried ones are from `next` to `count` */
    size_t deferred;    /* the first so many helped, but too little: they get a second try */
    size_t tries;
    double effect; /* summed over the tries, whichever way it went */
} arm;

typedef struct {
    hg_editor *editor;
    hg_judge *judge;
    hg_draft *draft;
    hg_draft original;
    double score, min_gain;
    arm *arms;
    size_t count;
} bandit;

/* A new try beats all before it one time in tries + 1, and then by about the mean effect. */
static double expected_gain(const arm *a)
{
    double tries = (double)a->tries + 1;
    return a->effect / (tries * tries);
}

/* Once no further word may be edited, the untouched ones are out: going through their changes would
 * cost no query, but a pass over all words for each. */
static arm *most_promising(const bandit *b)
{
    bool room = hg_limits_leave_room(b->editor, b->draft);
    arm *best = nullptr;
    for (arm *a = b->arms; a < b->arms + b->count; a++)
        if ((!a->changes || a->next < a->count) && (room || b->draft->forms[a->word].data) &&
            (!best || expected_gain(a) > expected_gain(best)))
            best = a;
    return best;
}

/* Shuffled, since neighbours in a list tend to have the same effect. */
static void list_changes(bandit *b, arm *a)
{
    hg_editor *editor = b->editor;
    hg_editor_list(editor, &b->original, a->word);
    a->count = editor->changes.count;
    a->changes = hg_arena_alloc(editor->arena, a->count, sizeof *a->changes);
    for (size_t i = 0; i < a->count; i++)
        a->changes[i] = editor->changes.items[i];
    hg_random_shuffle(&(hg_random){hg_seed_for(~editor->seed, a->word)}, a->changes, a->count,
                      sizeof *a->changes);
}

/* The change was allowed for the original. It may replace the word's earlier one, unless either is
 * a swap, which involves another word. */
static bool is_allowed(const bandit *b, const arm *a, hg_change *change)
{
    const hg_draft *draft = b->draft;
    if (draft->forms[a->word].data && b->editor->recipe->needs & HG_NEEDS_TWO_WORDS)
        return false;
    return hg_limits_allow_change(b->editor, draft, change) &&
           hg_limits_keep_similar(b->editor, draft, change, 1);
}

static void try_next_change(bandit *b, arm *a)
{
    hg_trial trial = {.base = b->draft, .change = a->changes[a->next++]};
    if (!is_allowed(b, a, &trial.change))
        return;
    hg_judge_try(b->judge, &trial, 1);
    double gain = trial.score - b->score;
    a->tries++;
    a->effect += fabs(gain);
    bool replaces = b->draft->forms[a->word].data != nullptr;
    if (gain > (replaces ? 0 : b->min_gain * fmax(hg_judge_goal(b->judge) - b->score, 0))) {
        hg_draft_apply(b->draft, &trial.change);
        b->draft->edits -= replaces;
        b->score = trial.score;
    } else if (gain > 0) {
        a->changes[a->deferred++] = trial.change;
    }
}

static void play(bandit *b)
{
    for (arm *a; hg_judge_is_running(b->judge) && (a = most_promising(b));)
        if (a->changes)
            try_next_change(b, a);
        else
            list_changes(b, a);
}

void hg_search_frugally(hg_editor *editor, hg_judge *judge, hg_draft *draft, hg_ranked_words words)
{
    bandit b = {editor,
                judge,
                draft,
                hg_draft_new(draft->subject, editor->arena),
                judge->original.score,
                FIRST_MIN_GAIN,
                hg_alloc(words.count, sizeof(arm)),
                words.count};
    for (size_t i = 0; i < b.count; i++)
        b.arms[i] = (arm){.word = words.items[i].word, .effect = PRIOR_EFFECT / (double)(i + 1)};
    play(&b);
    b.min_gain = 0;
    for (arm *a = b.arms; a < b.arms + b.count; a++)
        *a = (arm){
            .word = a->word, .changes = a->changes, .count = a->deferred, .effect = a->effect};
    play(&b);
    free(b.arms);
    /* Undoing an edit brings the text nearer the original, but not always every window of it. */
    if (editor->recipe->min_similarity <= 0 && !(editor->recipe->needs & HG_NEEDS_TWO_WORDS))
        hg_judge_trim(judge, draft);
}
