#include "attack/ranking.h"

#include <math.h>

static int by_importance(const void *left, const void *right)
{
    const hg_ranked_word *a = left, *b = right;
    if (a->importance != b->importance)
        return a->importance > b->importance ? -1 : 1;
    return HG_ORDER(a->word, b->word);
}

void hg_ranked_words_sort(hg_ranked_words words)
{
    qsort(words.items, words.count, sizeof *words.items, by_importance);
}

/* Longest first: the best guess that costs no query. */
static hg_ranked_words changeable_words(hg_editor *editor, const hg_draft *draft)
{
    const hg_words *all = &draft->subject->words;
    hg_ranked_words words = {hg_arena_alloc(editor->arena, all->count, sizeof *words.items), 0};
    for (size_t word = 0; word < all->count; word++)
        if (hg_editor_can_change(editor, draft, word))
            words.items[words.count++] = (hg_ranked_word){word, (double)all->items[word].size};
    hg_ranked_words_sort(words);
    return words;
}

static void rank_by_probes(hg_editor *editor, hg_judge *judge, const hg_draft *draft,
                           hg_ranked_words words)
{
    const char *unknown = judge->victim->unknown ? judge->victim->unknown : "[UNK]";
    hg_str stand_in = hg_str_of(editor->recipe->rank == HG_RANK_DELETE ? "" : unknown);
    hg_ranked_words probed = {words.items,
                              HG_MIN(words.count, (judge->budget - judge->queries) / 2)};
    hg_trial *probes = hg_arena_alloc(editor->arena, probed.count, sizeof *probes);
    for (size_t i = 0; i < probed.count; i++)
        probes[i] =
            (hg_trial){draft, .change = {words.items[i].word, stand_in, words.items[i].word}};
    hg_judge_probe(judge, probes, probed.count);
    for (size_t i = 0; i < words.count; i++)
        words.items[i].importance = i < probed.count ? probes[i].score : -INFINITY;
    hg_ranked_words_sort(probed);
}

static void rank_by_gradient(hg_editor *editor, hg_judge *judge, const hg_draft *draft,
                             hg_ranked_words words)
{
    double *weights = hg_arena_alloc(editor->arena, draft->subject->words.count, sizeof *weights);
    if (!hg_judge_weigh(judge, weights))
        return;
    for (size_t i = 0; i < words.count; i++)
        words.items[i].importance = weights[words.items[i].word];
    hg_ranked_words_sort(words);
}

hg_ranked_words hg_rank_words(hg_editor *editor, hg_judge *judge, const hg_draft *draft)
{
    hg_ranked_words words = changeable_words(editor, draft);
    hg_ranking rank = words.count > 1 ? editor->recipe->rank : HG_RANK_LENGTH;
    if (rank == HG_RANK_GRADIENT)
        rank_by_gradient(editor, judge, draft, words);
    else if (rank != HG_RANK_LENGTH)
        rank_by_probes(editor, judge, draft, words);
    return words;
}
