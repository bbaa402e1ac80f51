/* Searches: which of the editor's changes to put before the judge, and in what order. */
#ifndef HG_ATTACK_SEARCH_H
#define HG_ATTACK_SEARCH_H

#include "attack/judge.h"

/* Runs the recipe's search on an attack that the judge has begun. The judge has the result. */
void hg_search(hg_editor *editor, hg_judge *judge);

#endif
