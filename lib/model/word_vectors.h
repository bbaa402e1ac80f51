/* A model's input embeddings, as word vectors. */
#ifndef HG_MODEL_WORD_VECTORS_H
#define HG_MODEL_WORD_VECTORS_H

#include "model/text_model.h"
#include "words/vectors.h"

/* Adds the embedding of each token that is a whole word. */
void hg_text_model_add_vectors(const hg_text_model *m, hg_vectors *vectors);

#endif
