/* What the tokenizer's stages hand to each other. */
#ifndef HG_TOKENIZER_PIECES_H
#define HG_TOKENIZER_PIECES_H

#include "base/str.h"

/* A token and the bytes it stands for. */
typedef struct {
    int32_t id;
    uint32_t begin, end;
} hg_piece;

typedef HG_VECTOR(hg_piece) hg_pieces;

#endif
