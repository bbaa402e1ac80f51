/* Finds the changes that a recipe allows: what its transformations propose, within its limits. */
#ifndef HG_ATTACK_EDITOR_H
#define HG_ATTACK_EDITOR_H

#include "attack/draft.h"
#include "attack/resources.h"
#include "base/random.h"

typedef enum { HG_EDIT_BOTH, HG_EDIT_TEXT, HG_EDIT_TEXT2 } hg_edited_field;

/* One a thread. Start it zeroed, and set the first group of members before each attack. */
typedef struct {
    const hg_recipe *recipe;
    const hg_resources *resources;
    hg_edited_field field;
    uint64_t seed;
    hg_arena *arena; /* holds the changes' forms */

    HG_VECTOR(hg_change) changes;
    hg_dictionary related, opposites; /* scratch memory for transformations */
} hg_editor;

void hg_editor_free(hg_editor *editor);

/* Whether the limits leave room for one more edit. */
bool hg_editor_has_room(const hg_editor *editor, const hg_draft *draft);
bool hg_editor_may_edit(const hg_editor *editor, const hg_draft *draft, size_t word);
/* Sets editor->changes to the allowed changes of a word that may be edited. The same word and seed
 * give the same ones, in whatever order a search comes to them. */
void hg_editor_list(hg_editor *editor, const hg_draft *draft, size_t word);
/* Makes random edits until the limits are reached or no word is left. */
void hg_editor_edit_blindly(hg_editor *editor, hg_draft *draft);

#endif
