/* A float product for matrices that lie in cache, read where they are. */

INLINE void small_tile(const hg_small_product *p, size_t row, size_t column, size_t rows,
                       size_t vectors)
{
    floats sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        UNROLLED for (size_t v = 0; v < vectors; v++) sums[r][v] = splat(0);
    }
    const float *left = p->left + row * p->row_step, *right = p->right + column;
    for (size_t k = 0, stride = p->right_stride; k < p->depth; k++) {
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            floats factor = splat(left[r * p->row_step + k * p->depth_step]);
            UNROLLED for (size_t v = 0; v < vectors; v++)
            {
                sums[r][v] = fused(factor, load(right + k * stride + v * LANES), sums[r][v]);
            }
        }
    }
    hg_small_product q = *p; /* the stores below cannot be known to leave *p alone */
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        UNROLLED for (size_t v = 0; v < vectors; v++)
        {
            size_t first = column + v * LANES, count = q.columns - first;
            float *out = q.out + (row + r) * q.out_stride + first;
            const float *addend =
                q.addend ? q.addend + (row + r) * q.addend_stride + first : nullptr;
            store_some(out, addend ? sums[r][v] + load_some(addend, count) : sums[r][v], count);
        }
    }
}

static void multiply_small(const hg_small_product *p)
{
    for (size_t column = 0, vectors; column < p->columns; column += vectors * LANES) {
        size_t wanted = (p->columns - column + LANES - 1) / LANES;
        vectors = wanted >= TILE_VECTORS ? TILE_VECTORS : HG_MIN(wanted, 2);
        for (size_t row = 0; row < p->rows; row += TILE_ROWS) {
            size_t rows = HG_MIN(p->rows - row, TILE_ROWS);
            if (vectors == 1)
                WITH_CONSTANT_ROWS(rows, small_tile(p, row, column, ROWS, 1))
            else if (TILE_VECTORS > 2 && vectors > 2)
                WITH_CONSTANT_ROWS(rows, small_tile(p, row, column, ROWS, TILE_VECTORS))
            else
                WITH_CONSTANT_ROWS(rows, small_tile(p, row, column, ROWS, 2))
        }
    }
}
