/* A search for when queries are costly. It takes the words for a bandit's arms: each query tries
 * one change of the word that has moved the victim most for the tries it has had, and a change that
 * helps is kept at once, so that every later query starts nearer the boundary. */
#ifndef HG_ATTACK_FRUGAL_H
#define HG_ATTACK_FRUGAL_H

#include "attack/ranking.h"

void hg_search_frugally(hg_editor *editor, hg_judge *judge, hg_draft *draft, hg_ranked_words words);

#endif
