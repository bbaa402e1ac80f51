/* The int16 product. A tile of sums stays in registers through the whole depth. */

constexpr int TILE_ROWS = 6;
constexpr int TILE_COLUMNS = TILE_VECTORS * LANES;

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

/* Rows from `row` on, by one tile's width of columns. */
typedef struct {
    size_t row, rows, column;
    /* The next column of tiles' weights, fetched from memory a little each step. */
    uintptr_t ahead, ahead_step;
} tile;

INLINE const int16_t *right_column(const hg_product *p, size_t column)
{
    return p->right.panels + column / HG_PANEL * hg_panel_size(p->depth) + column % HG_PANEL * 2;
}

INLINE void fetch_ahead(tile *t)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the weights' end */
    __builtin_prefetch((const void *)t->ahead, 0, 2);
    t->ahead += t->ahead_step;
}

/* The tile to the right of this one, whose turn is in the next column of tiles. */
INLINE void fetch_output(const hg_product *p, tile t, size_t width)
{
    const float *corner = (p->addend ? p->addend : p->out) + t.row * p->columns + t.column + width;
    for (size_t r = 0; r < t.rows; r++)
        UNROLLED for (size_t i = 0; i < width; i += HG_PANEL)
        {
            __builtin_prefetch(corner + r * p->columns + i, 0, 2);
        }
}

/* From sums[t.rows][vectors]. */
INLINE void store_tile(const hg_product *p, tile t, size_t vectors, const ints *sums)
{
    const float *bias = p->bias, *addend = p->addend, *left_scales = p->left_scales + t.row;
    float *out = p->out;
    size_t columns = p->columns;
    UNROLLED for (size_t v = 0; v < vectors; v++)
    {
        size_t first = t.column + v * LANES, count = columns - first;
        if (first >= columns)
            break;
        floats scales = load(p->right.scales + first);
        floats offset = bias ? load_some(bias + first, count) : splat(0);
        for (size_t r = 0; r < t.rows; r++) {
            size_t at = (t.row + r) * columns + first;
            floats y = fused(__builtin_convertvector(sums[r * vectors + v], floats) * scales,
                             splat(left_scales[r]), offset);
            store_some(out + at, addend ? y + load_some(addend + at, count) : y, count);
        }
    }
}

constexpr int UPPER_ROWS = 5;

/* A tile's place in the depth. Rows are reached from two bases, since ten pointers would spill. */
typedef struct {
    const char *upper, *lower, *right;
    size_t row_offsets[UPPER_ROWS], vector_offset;
} cursor;

INLINE cursor cursor_for(const hg_product *p, tile t, size_t rows, size_t vectors)
{
    size_t stride = 2 * hg_quantized_stride(p->depth);
    const char *upper = (const char *)p->left + t.row * stride;
    return (cursor){upper,
                    rows > UPPER_ROWS ? upper + UPPER_ROWS * stride : upper,
                    (const char *)right_column(p, t.column),
                    {0, stride, 2 * stride, 3 * stride, 4 * stride},
                    vectors * LANES <= HG_PANEL ? sizeof(ints) : 2 * hg_panel_size(p->depth)};
}

INLINE void advance(cursor *at, size_t steps)
{
    at->upper += 4 * steps;
    at->lower += 4 * steps;
    at->right += 4 * steps * HG_PANEL;
}

INLINE ints left_at(const cursor *at, size_t row, size_t step)
{
    const char *base = row < UPPER_ROWS ? at->upper : at->lower;
    return word_at(base + at->row_offsets[row % UPPER_ROWS] + 4 * step) + (ints){};
}

INLINE ints right_at(const cursor *at, size_t vector, size_t step)
{
    return load_pairs(at->right + vector * at->vector_offset + 4 * step * HG_PANEL);
}

/* One step of the depth, for sums[rows][vectors]. */
INLINE void add_step(ints *sums, size_t rows, size_t vectors, const cursor *at, size_t step)
{
    ints weights[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < vectors; v++) weights[v] = right_at(at, v, step);
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        ints pair = left_at(at, r, step);
        UNROLLED for (size_t v = 0; v < vectors; v++)
        {
            sums[r * vectors + v] = add_pair_products(sums[r * vectors + v], pair, weights[v]);
        }
    }
}

INLINE void sum_tile(const hg_product *p, tile t, size_t rows, ints *result)
{
    cursor at = cursor_for(p, t, rows, TILE_VECTORS);
    ints sums[TILE_ROWS * TILE_VECTORS];
    UNROLLED for (size_t i = 0; i < rows * TILE_VECTORS; i++) sums[i] = (ints){};
    for (size_t steps = hg_pair_count(p->depth); steps; steps--, advance(&at, 1)) {
        fetch_ahead(&t);
        add_step(sums, rows, TILE_VECTORS, &at, 0);
    }
    UNROLLED for (size_t i = 0; i < rows * TILE_VECTORS; i++) result[i] = sums[i];
}

/* AVX2's tile needs every register. Inlined beside store_tile, one of its sums would spill. */
[[gnu::noinline]] static void sum_any_tile(const hg_product *p, tile t, ints *result)
{
    WITH_CONSTANT_ROWS(t.rows, sum_tile(p, t, ROWS, result))
}

static void multiply_tile(const hg_product *p, tile t)
{
    ints sums[TILE_ROWS * TILE_VECTORS];
    sum_any_tile(p, t, sums);
    store_tile(p, t, TILE_VECTORS, sums);
}

INLINE void over_tiles(const hg_product *p, size_t begin, size_t end, size_t height, size_t width,
                       void (*multiply_one)(const hg_product *p, tile t))
{
    constexpr int CACHE_LINE = 64;
    size_t tiles = (p->rows + height - 1) / height, bytes_a_step = 4 * width;
    size_t steps = hg_panel_height(p->depth);
    for (size_t column = begin; tiles && column < end; column += width) {
        tile t = {.column = column,
                  .ahead = (uintptr_t)right_column(p, column) + bytes_a_step * steps,
                  .ahead_step = HG_MIN(CACHE_LINE, (bytes_a_step + tiles - 1) / tiles)};
        /* Tiles of even height: a last one of a row or two would leave the multipliers idle. */
        for (size_t left = tiles; left; left--) {
            t.rows = (p->rows - t.row + left - 1) / left;
            fetch_output(p, t, width);
            multiply_one(p, t);
            t.row += t.rows;
            t.ahead += t.ahead_step * hg_pair_count(p->depth);
        }
    }
}

static void multiply(const hg_product *p, size_t begin, size_t end)
{
    over_tiles(p, begin, end, TILE_ROWS, TILE_COLUMNS, multiply_tile);
}
