/* Transformations: each proposes other forms for one word, whatever the limits and the search. */
#ifndef HG_ATTACK_TRANSFORM_H
#define HG_ATTACK_TRANSFORM_H

#include "attack/editor.h"

typedef struct {
    hg_editor *editor;
    const hg_draft *draft;
    size_t place; /* among the subject's words */
    hg_str word;  /* as it now stands */
    hg_random *random;
    size_t places;  /* how many random places in the word to edit; 0 for all */
    size_t letters; /* how many random ones to try at each */
} hg_proposal;

/* Adds to editor->changes, unless it is there already or breaks a limit. Its form must last as
 * long as the editor's arena. */
void hg_propose_change(hg_proposal *proposal, hg_change change);

static inline void hg_propose(hg_proposal *proposal, hg_str form)
{
    hg_propose_change(proposal, (hg_change){proposal->place, form, proposal->place});
}

typedef struct hg_transform {
    const char *name, *summary;
    void (*propose)(hg_proposal *proposal);
    unsigned needs;
    bool alters_meaning;
} hg_transform;

/* Each ends with an entry that has no name. */
extern const hg_transform hg_character_transforms[], hg_word_transforms[];
/* Those tables, then nullptr. */
extern const hg_transform *const hg_transforms[];

/* nullptr if there is none of that name. */
const hg_transform *hg_transform_find(hg_str name);

#endif
