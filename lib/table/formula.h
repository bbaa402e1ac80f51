/* The apostrophe that keeps a spreadsheet from running a cell as a formula. */
#ifndef HG_TABLE_FORMULA_H
#define HG_TABLE_FORMULA_H

#include "base/str.h"

/* Whether a spreadsheet would take the text for a formula, once any apostrophes before it are gone.
 * CSV output puts one more apostrophe before such a text. */
bool hg_is_formula(hg_str text);
/* The text that CSV output wrote as `cell`. Not for cells that another program wrote. */
hg_str hg_without_shield(hg_str cell);

#endif
