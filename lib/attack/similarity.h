/* How alike texts are, by a model that was opened with HG_AS_EMBEDDER. */
#ifndef HG_ATTACK_SIMILARITY_H
#define HG_ATTACK_SIMILARITY_H

#include "model/text_model.h"

/* Sets the cosine between the first text and each of the `count` after it. */
void hg_sentence_similarity(hg_text_model *m, const hg_str *texts, size_t count, hg_arena *arena,
                            double *cosines);

#endif
