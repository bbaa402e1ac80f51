/* The words that fit a place in a text, by a model that was opened with HG_AS_MASKED_LM. */
#ifndef HG_ATTACK_FILL_MASK_H
#define HG_ATTACK_FILL_MASK_H

#include "base/dictionary.h"
#include "model/text_model.h"

/* Tokens to each side of a mask. Those further off hardly change what fits. */
constexpr int HG_MASK_CONTEXT = 48;

/* Adds the likeliest whole words for the bytes from `begin` to `end`, in lower case, until `found`
 * has `count`. */
void hg_fill_mask(hg_text_model *m, hg_str text, size_t begin, size_t end, size_t count,
                  hg_arena *arena, hg_dictionary *found);

#endif
