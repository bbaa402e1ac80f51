/* Finds the spans of a text that are in another language than the corrector's. */
#ifndef HG_CORRECT_LANGUAGE_H
#define HG_CORRECT_LANGUAGE_H

#include "correct/guess.h"

/* What speaks for the word at `place` as a common one of another language, in any span. */
float hg_foreign_allowance(const hg_proofreader *reader, size_t place);
/* Takes back the changes in those spans. */
void hg_spare_other_languages(hg_proofreader *reader);

#endif
