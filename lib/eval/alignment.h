/* Which words of a reference text another text has kept. */
#ifndef HG_EVAL_ALIGNMENT_H
#define HG_EVAL_ALIGNMENT_H

#include "base/error.h"
#include "words/words.h"

/* Sets kept[reference.count] by an alignment with the fewest words replaced, added and dropped,
 * and *distance to their number. Fails on long texts whose lengths are far apart. */
[[nodiscard]] int hg_align_words(hg_words reference, hg_words other, hg_arena *arena, bool *kept,
                                 size_t *distance, hg_error *err);

#endif
