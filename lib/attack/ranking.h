/* Which words of a text matter most to the victim. */
#ifndef HG_ATTACK_RANKING_H
#define HG_ATTACK_RANKING_H

#include "attack/judge.h"

typedef struct {
    size_t word;
    double importance;
} hg_ranked_word;

typedef struct {
    hg_ranked_word *items;
    size_t count;
} hg_ranked_words;

/* The words of the unedited draft that the recipe can change, the most important first, in the
 * editor's arena. Ranking spends at most half of the queries left. */
hg_ranked_words hg_rank_words(hg_editor *editor, hg_judge *judge, const hg_draft *draft);
/* Ties go to the earlier word. */
void hg_ranked_words_sort(hg_ranked_words words);

#endif
