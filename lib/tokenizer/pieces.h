/* What the tokenizer's stages hand to each other. */
#ifndef HG_TOKENIZER_PIECES_H
#define HG_TOKENIZER_PIECES_H

#include "base/buffer.h"

/* A normalised text. Start it zeroed and reuse it. */
typedef struct {
    hg_buffer text;
    HG_VECTOR(uint32_t) origins; /* for each byte, where its character began in the input */
    HG_VECTOR(struct hg_decomposed) pending;
    HG_VECTOR(uint32_t) pending_origins;
} hg_normal_text;

static inline void hg_normal_text_free(hg_normal_text *normal)
{
    hg_buffer_free(&normal->text);
    free(normal->origins.items);
    free(normal->pending.items);
    free(normal->pending_origins.items);
}

typedef struct {
    uint32_t begin, end;
} hg_word_span;

/* A token and the bytes it stands for. */
typedef struct {
    int32_t id;
    uint32_t begin, end;
} hg_piece;

typedef HG_VECTOR(hg_piece) hg_pieces;

#endif
