/* The int16 product. A tile of sums stays in registers through the whole depth. */

enum { TILE_ROWS = 6, TILE_COLUMNS = TILE_VECTORS * LANES };

/* Runs `call` with `rows` as the constant ROWS, so that the tile's loops unroll. */
#define WITH_CONSTANT_ROWS(rows, call)                                                             \
    switch (rows) {                                                                                \
        CONSTANT_ROWS_CASE(1, call)                                                                \
        CONSTANT_ROWS_CASE(2, call)                                                                \
        CONSTANT_ROWS_CASE(3, call)                                                                \
        CONSTANT_ROWS_CASE(4, call)                                                                \
        CONSTANT_ROWS_CASE(5, call)                                                                \
        CONSTANT_ROWS_CASE(6, call)                                                                \
    default:                                                                                       \
        break;                                                                                     \
    }
#define CONSTANT_ROWS_CASE(count, call)                                                            \
    case count: {                                                                                  \
        const size_t ROWS = count;                                                                 \
        call;                                                                                      \
        break;                                                                                     \
    }

/* The weights that the next column of tiles will need, fetched from memory a little each step. */
typedef struct {
    uintptr_t at, step;
} lookahead;

INLINE const int16_t *in_panels(const int16_t *panels, size_t depth, size_t vector)
{
    return panels + vector / HG_PANEL * hg_panel_size(depth) + vector % HG_PANEL * 2;
}

INLINE void store_tile(const hg_product *p, size_t row, size_t column, size_t rows,
                       ints sums[TILE_ROWS][TILE_VECTORS])
{
    const float *bias = p->bias, *addend = p->addend, *left_scales = p->left_scales + row;
    float *out = p->out;
    size_t columns = p->columns;
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
    {
        size_t first = column + v * LANES, count = columns - first;
        if (first >= columns)
            break;
        floats scales = load(p->right.scales + first);
        floats offset = bias ? load_some(bias + first, count) : splat(0);
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            size_t at = (row + r) * columns + first;
            floats y = fused(__builtin_convertvector(sums[r][v], floats) * scales,
                             splat(left_scales[r]), offset);
            store_some(out + at, addend ? y + load_some(addend + at, count) : y, count);
        }
    }
}

INLINE void multiply_tile(const hg_product *p, size_t row, size_t column, size_t rows,
                          lookahead ahead)
{
    const int16_t *left[TILE_ROWS], *right[TILE_VECTORS];
    ints sums[TILE_ROWS][TILE_VECTORS];
    const float *touched = p->addend ? p->addend : p->out;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        left[r] = p->left_in_panels ? in_panels(p->left, p->depth, row + r)
                                    : p->left + (row + r) * hg_rounded_stride(p->depth);
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
        {
            sums[r][v] = (ints){0};
            __builtin_prefetch(touched + (row + r) * p->columns + column + v * LANES, 0, 2);
        }
    }
    UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
    {
        right[v] = TILE_VECTORS * LANES <= HG_PANEL
                       ? in_panels(p->right.panels, p->depth, column) + 2 * v * LANES
                       : in_panels(p->right.panels, p->depth, column + v * LANES);
    }

    size_t left_step = p->left_in_panels ? 2 * HG_PANEL : 2, end = hg_panel_size(p->depth);
    for (size_t at = 0, left_at = 0; at < end; at += 2 * (size_t)HG_PANEL, left_at += left_step) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the weights' end */
        __builtin_prefetch((const void *)ahead.at, 0, 2);
        ahead.at += ahead.step;
        ints weights[TILE_VECTORS];
        UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
        {
            memcpy(&weights[v], right[v] + at, sizeof *weights);
        }
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            int32_t pair;
            memcpy(&pair, left[r] + left_at, sizeof pair);
            UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
            {
                sums[r][v] = add_pair_products(sums[r][v], pair + (ints){0}, weights[v]);
            }
        }
    }
    store_tile(p, row, column, rows, sums);
}

static void multiply(const hg_product *p, size_t begin, size_t end)
{
    enum { CACHE_LINE = 64, BYTES_PER_STEP = TILE_COLUMNS * 4 };
    size_t tiles = (p->rows + TILE_ROWS - 1) / TILE_ROWS, steps = (p->depth + 1) / 2;
    if (!tiles)
        return;
    for (size_t column = begin; column < end; column += TILE_COLUMNS) {
        lookahead ahead = {(uintptr_t)in_panels(p->right.panels, p->depth, column) +
                               BYTES_PER_STEP * steps,
                           HG_MIN(CACHE_LINE, (BYTES_PER_STEP + tiles - 1) / tiles)};
        /* Tiles of even height: a last one of a row or two would leave the multipliers idle. */
        for (size_t row = 0, left = tiles; left; left--) {
            size_t rows = (p->rows - row + left - 1) / left;
            WITH_CONSTANT_ROWS(rows, multiply_tile(p, row, column, ROWS, ahead))
            row += rows;
            ahead.at += ahead.step * steps;
        }
    }
}
