/* The inner loops, written once in kernels/ and compiled for each instruction set. Each runs on one
 * thread and never allocates. Only this folder and its tests include this file. */
#ifndef HG_COMPUTE_KERNELS_H
#define HG_COMPUTE_KERNELS_H

#include "compute/product.h"
#include "compute/rowwise.h"

/* A quantized vector is a run of 32-bit words, each a pair of int16s, followed by the terms that
 * winograd.h needs. A panel holds 16 vectors as [words][16]. Panels come in fours, which make
 * the widest tile. */
constexpr int HG_PANEL = 16;
constexpr int HG_PANEL_GROUP = 64;
constexpr int HG_ROW_TERM_WORDS = 16;
constexpr int HG_QUERY_BLOCK = 48;

/* The columns that are packed at once: enough for the prefetcher to follow each row, and few enough
 * to stay in cache. */
constexpr int HG_STRIP = 128;

/* What each of hg_compute's `operands` is for. */
enum hg_operand { HG_QUANTIZED_ROWS, HG_OUTER_LEFT, HG_OUTER_RIGHT, HG_ROW_PRODUCTS, HG_FILTERS };

static inline size_t hg_pair_count(size_t depth)
{
    return (depth + 1) / 2;
}

static inline size_t hg_panel_height(size_t depth)
{
    size_t pairs = hg_pair_count(depth);
    return pairs + 1 + (pairs / 3 + 31) / 32;
}

/* These two count int16s. */
static inline size_t hg_panel_size(size_t depth)
{
    return 2 * hg_panel_height(depth) * HG_PANEL;
}

static inline size_t hg_quantized_stride(size_t depth)
{
    return 2 * (hg_round_up(hg_pair_count(depth), HG_PANEL) + HG_ROW_TERM_WORDS);
}

/* How many scales and how many int16s `count` vectors of `depth` elements take in panels. */
static inline size_t hg_packed_count(size_t count)
{
    return hg_round_up(count, HG_PANEL_GROUP);
}

static inline size_t hg_packed_size(size_t count, size_t depth)
{
    return hg_packed_count(count) / HG_PANEL * hg_panel_size(depth);
}

/* Vectors of one length, each quantized with a scale of its own. */
typedef struct {
    int16_t *panels;
    float *scales;
} hg_packed;

struct hg_packing {
    hg_packed packed;
    int16_t *memory; /* behind both of its arrays; nullptr if they are borrowed */
    size_t room;     /* in bytes */
};

static inline hg_packed hg_packed_of(const hg_matrix *matrix, hg_orientation orientation)
{
    return matrix->packings[orientation]->packed;
}

void hg_pack_columns(hg_compute *compute, const float *values, size_t rows, size_t columns,
                     hg_packed into);
/* Where int16 keeps them: as quantized rows, not as panels. */
hg_packed hg_quantized_rows(const hg_compute *compute, hg_left_rows rows);

/* The vectors from number `first` on, which must begin a panel. */
static inline hg_packed hg_packed_from(hg_packed all, size_t depth, size_t first)
{
    return (hg_packed){all.panels + first / HG_PANEL * hg_panel_size(depth), all.scales + first};
}

/* out[rows][columns] = left · rightᵀ + bias + addend. */
typedef struct {
    const int16_t *left; /* quantized rows */
    const float *left_scales;
    hg_packed right;
    size_t rows, columns, depth;
    const float *bias, *addend;
    float *out;
} hg_product;

/* out[rows][columns] = left · right + addend, in floats. Through its two steps the left may be read
 * transposed, or as windows that overlap. Rows of the right are read to a multiple of 16. */
typedef struct {
    size_t rows, columns, depth;
    const float *left;
    size_t row_step, depth_step;
    const float *right;
    size_t right_stride;
    const float *addend; /* may be nullptr, or out */
    size_t addend_stride;
    float *out;
    size_t out_stride;
} hg_small_product;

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

    /* Each returns or sets the integers' scale, which is NaN for a vector that is not finite. */
    float (*quantize_row)(const float *x, size_t depth, int16_t *quantized);
    /* Up to 16 rows into one panel, by way of 16 quantized rows of scratch. */
    void (*pack_rows)(const float *x, size_t rows, size_t depth, int16_t *scratch, hg_packed into);
    /* Up to HG_STRIP columns of x[depth][columns] from `first` on, as the first vectors of `into`,
     * without their Winograd terms. Both numbers are multiples of 16, and may pass the edge. */
    void (*pack_strip)(const float *x, size_t depth, size_t columns, size_t first, size_t count,
                       hg_packed into);
    /* One panel's vectors as 16 quantized rows. */
    void (*unpack)(const int16_t *panel, size_t depth, int16_t *quantized);
    /* These add the Winograd terms, before `multiply`. pack_rows adds them itself. */
    void (*add_row_terms)(int16_t *quantized, size_t depth); /* may be nullptr */
    void (*add_panel_terms)(int16_t *panel, size_t depth);
    /* Columns [begin, end), with begin a multiple of 64. */
    void (*multiply)(const hg_product *product, size_t begin, size_t end);
    void (*multiply_small)(const hg_small_product *product);

    void (*activate)(hg_activation kind, const float *x, float *y, size_t count);
    void (*activate_back)(hg_activation kind, const float *x, float *dy, size_t count);
    void (*normalise)(hg_norm norm, const float *x, float *y);
    /* Unless nullptr, `products` gets dy times the normalised x: the row's part of dscale. */
    void (*normalise_back)(hg_norm norm, const float *x, float *dy, float *products);
    /* `place` is that of x[0] in the whole array. */
    void (*drop)(hg_dropout dropout, size_t place, const float *x, const float *addend, float *y,
                 size_t count);
    void (*softmax)(const float *x, float scale, float *y, size_t count);
    /* y = x · scale + addend, which may be nullptr. */
    void (*scale_add)(const float *x, float scale, const float *addend, float *y, size_t count);
    float (*dot)(const float *x, const float *y, size_t count);

    void (*attend)(const hg_head_job *job, float *head_outputs);
    /* Returns the score gate's gradient. */
    float (*attend_back)(const hg_head_job *job, const float *dhead_outputs, float *dqueries,
                         float *dkeys, float *dvalues);
} hg_kernels;

extern const hg_kernels hg_plain_kernels, hg_avx2_kernels, hg_avx512_kernels, hg_zen_kernels;

constexpr int HG_KERNEL_TABLES = 4;

/* The tables that this CPU can run, best first, ending with nullptr. */
void hg_usable_kernels(const hg_kernels *usable[HG_KERNEL_TABLES + 1]);

#endif
