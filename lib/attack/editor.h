/* Finds the changes that a recipe allows: what its transformations propose, within its limits. */
#ifndef HG_ATTACK_EDITOR_H
#define HG_ATTACK_EDITOR_H

#include "attack/draft.h"
#include "attack/resources.h"
#include "base/random.h"

typedef enum : int { HG_EDIT_BOTH, HG_EDIT_TEXT, HG_EDIT_TEXT2 } hg_edited_field;

/* One a thread. */
typedef struct {
    const hg_resources *resources;
    hg_edited_field field;
    hg_arena *arena; /* holds the changes' forms */

    const hg_recipe *recipe; /* set these two before each attack */
    uint64_t seed;

    HG_VECTOR(hg_change) changes;

    hg_text_model encoder, masked_model;
    hg_dictionary related, opposites; /* scratch memory, like the next */
    hg_buffer text;
} hg_editor;

hg_editor hg_editor_new(const hg_resources *resources, hg_edited_field field, hg_arena *arena);
void hg_editor_free(hg_editor *editor);

/* Whether the word has any change, going by the limits that are cheap to check. */
bool hg_editor_can_change(hg_editor *editor, const hg_draft *draft, size_t word);
/* Sets editor->changes to the word's allowed changes. The same word and seed give the same ones, in
 * whatever order a search comes to them. Under a similarity limit, the most similar come first. */
void hg_editor_list(hg_editor *editor, const hg_draft *draft, size_t word);
/* Makes random edits until the limits are reached or no word is left. */
void hg_editor_edit_blindly(hg_editor *editor, hg_draft *draft);

#endif
