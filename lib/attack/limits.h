/* The limits that keep an attack meaningful. All are measured against the original. */
#ifndef HG_ATTACK_LIMITS_H
#define HG_ATTACK_LIMITS_H

#include "attack/editor.h"

/* Whether one more edit is allowed anywhere. */
bool hg_limits_leave_room(const hg_editor *editor, const hg_draft *draft);
/* Whether there is room for the two words that a swap changes. */
bool hg_limits_allow_swap(const hg_editor *editor, const hg_draft *draft);
bool hg_limits_allow_word(const hg_editor *editor, const hg_draft *draft, size_t word);
/* For a word that is allowed: the counts, the distance and the part of speech. */
bool hg_limits_allow_change(const hg_editor *editor, const hg_draft *draft,
                            const hg_change *change);
/* Keeps those of one word's changes that are similar enough, the most similar first, and returns
 * their number. This is the costly limit: it runs the encoder. */
size_t hg_limits_keep_similar(hg_editor *editor, const hg_draft *draft, hg_change *changes,
                              size_t count);

#endif
