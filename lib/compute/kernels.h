/* The inner loops, written once in kernels/ and compiled for each instruction set. Each runs on one
 * thread and never allocates. Only this folder and its tests include this file. */
#ifndef HG_COMPUTE_KERNELS_H
#define HG_COMPUTE_KERNELS_H

#include "compute/product.h"
#include "compute/rowwise.h"

/* A panel holds 16 vectors as [depth / 2][16][2]. Panels come in fours, the widest tile. */
enum { HG_PANEL = 16, HG_PANEL_GROUP = 64, HG_QUERY_BLOCK = 48 };

/* What each of hg_compute's `operands` is for. */
enum hg_operand { HG_ROUNDED_ROWS, HG_OUTER_LEFT, HG_OUTER_RIGHT, HG_ROW_PRODUCTS };

static inline size_t hg_panel_size(size_t depth)
{
    return HG_PANEL * hg_round_up(depth, 2);
}

static inline size_t hg_rounded_stride(size_t depth)
{
    return hg_round_up(depth, 32);
}

/* out[rows][columns] = left · rightᵀ + bias + addend. */
typedef struct {
    const int16_t *left; /* rounded rows, or panels */
    const float *left_scales;
    bool left_in_panels;
    hg_packed right;
    size_t rows, columns, depth;
    const float *bias, *addend;
    float *out;
} hg_product;

/* One head of one sequence. Rows of every matrix are `stride` apart. */
typedef struct {
    const float *queries, *keys, *values;
    size_t query_count, key_count, size, stride;
    float score_gate;
    hg_dropout dropout;
    float *scratch; /* hg_head_scratch_size floats */
} hg_head_job;

static inline size_t hg_head_scratch_size(size_t key_count, size_t size)
{
    size_t keys = hg_round_up(key_count, HG_PANEL), padded_size = hg_round_up(size, HG_PANEL);
    return (4 * padded_size + 3 * (size_t)HG_QUERY_BLOCK) * keys;
}

typedef struct hg_kernels {
    const char *name;
    bool fast_int16;

    /* Each returns or sets what to multiply the integers by; NaN for a vector that is not finite.
     */
    float (*round_row)(const float *x, size_t depth, int16_t *rounded);
    /* Up to 16 rows into one panel, by way of 16 rounded rows of scratch. */
    void (*pack_rows)(const float *x, size_t rows, size_t depth, int16_t *scratch, hg_packed into);
    /* Columns [begin, end) of x[depth][columns]. Both are multiples of 16; end may pass the edge.
     */
    void (*pack_columns)(const float *x, size_t depth, size_t columns, size_t begin, size_t end,
                         hg_packed into);
    /* Columns [begin, end), with begin a multiple of 64. */
    void (*multiply)(const hg_product *product, size_t begin, size_t end);

    void (*activate)(hg_activation kind, const float *x, float *y, size_t count);
    void (*activate_back)(hg_activation kind, const float *x, float *dy, size_t count);
    void (*normalise)(hg_norm norm, const float *x, float *y);
    /* Unless NULL, `products` gets dy times the normalised x: the row's part of dscale. */
    void (*normalise_back)(hg_norm norm, const float *x, float *dy, float *products);
    /* `place` is that of x[0] in the whole array. */
    void (*drop)(hg_dropout dropout, size_t place, const float *x, const float *addend, float *y,
                 size_t count);
    void (*softmax)(const float *x, float scale, float *y, size_t count);
    /* y = x · scale + addend, which may be NULL. */
    void (*scale_add)(const float *x, float scale, const float *addend, float *y, size_t count);
    float (*dot)(const float *x, const float *y, size_t count);

    void (*attend)(const hg_head_job *job, float *mixed);
    /* Returns the score gate's gradient. */
    float (*attend_back)(const hg_head_job *job, const float *dmixed, float *dqueries, float *dkeys,
                         float *dvalues);
} hg_kernels;

extern const hg_kernels hg_plain_kernels, hg_avx2_kernels, hg_avx512_kernels;

/* The tables that this CPU can run, best first, ending with NULL. */
void hg_usable_kernels(const hg_kernels *usable[4]);

#endif
