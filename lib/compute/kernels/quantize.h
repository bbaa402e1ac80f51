/* From floats to int16, as rows and as panels. */

/* The factor that takes a vector to an L2 norm of 46,000 with no element above 32,767. As 46,340²
 * is below 2³¹, Cauchy-Schwarz then keeps any sum of products of two such vectors within int32. */
static float stretch_for(float largest, float squares, size_t depth, float *scale)
{
    if (isnan(squares) || isinf(largest) || largest < 1e-30F) {
        *scale = squares < 1 ? 0 : NAN;
        return 0;
    }
    /* Far from 1 the squares have left float's range, and a bound must stand in for the norm. */
    bool measured = largest > 1e-15F && largest < 1e15F;
    float norm_to_largest = measured ? sqrtf(squares) / largest : sqrtf((float)depth);
    float top = HG_MIN(32767, 46000 / norm_to_largest);
    *scale = largest / top;
    return top / largest;
}

static float quantize_row(const float *x, size_t depth, int16_t *quantized)
{
    floats largest = {}, squares[2] = {};
    for (size_t i = 0; i < depth; i += 2 * (size_t)LANES) {
        floats first = load_some(x + i, depth - i);
        floats second = i + LANES < depth ? load_some(x + i + LANES, depth - i - LANES) : splat(0);
        largest = larger(largest, larger(magnitude(first), magnitude(second)));
        squares[0] = fused(first, first, squares[0]);
        squares[1] = fused(second, second, squares[1]);
    }
    float scale;
    float stretch =
        stretch_for(largest_lane(largest), sum_lanes(squares[0] + squares[1]), depth, &scale);
    for (size_t i = 0; i < depth; i += LANES) {
        ints wide = nearest_ints(load_some(x + i, depth - i) * stretch);
        shorts narrow = __builtin_convertvector(wide, shorts);
        memcpy(quantized + i, &narrow, sizeof narrow);
    }
    return scale;
}

/* Not zero in the lanes where either pair has an element outside ±16,384. */
INLINE ints large_in(ints first, ints second)
{
    words a = (words)first, b = (words)second;
    return (ints)(((a ^ a << 1) | (b ^ b << 1)) & 0x80008000);
}

/* Below this depth winograd.h gains less than its terms cost, so there are none. */
constexpr int LEAST_WINOGRAD_DEPTH = 128;

/* Every table adds winograd.h's terms to its panels, as all share one cache of packed weights. */
static void add_panel_terms(int16_t *panel, size_t depth)
{
    if (depth < LEAST_WINOGRAD_DEPTH)
        return;
    const size_t step = 2 * (size_t)HG_PANEL, pairs = hg_pair_count(depth), triples = pairs / 3;
    for (int16_t *lanes = panel; lanes < panel + step; lanes += 2 * (size_t)LANES) {
        ints own = {};
        for (size_t first = 0; first < triples; first += 32) {
            words large = {};
            for (size_t i = first; i < HG_MIN(first + 32, triples); i++) {
                ints a = load_pairs(lanes + 3 * i * step);
                ints b = load_pairs(lanes + (3 * i + 1) * step);
                own = add_pair_products(own, a, b);
                large |= (words)(large_in(a, b) != 0) & 1U << i % 32;
            }
            memcpy(lanes + (pairs + 1 + first / 32) * step, &large, sizeof large);
        }
        memcpy(lanes + pairs * step, &own, sizeof own);
    }
}

static void pack_rows(const float *x, size_t rows, size_t depth, int16_t *scratch, hg_packed into)
{
    size_t stride = hg_quantized_stride(depth);
    for (size_t row = 0; row < HG_PANEL; row++)
        into.scales[row] =
            row < rows ? quantize_row(x + row * depth, depth, scratch + row * stride) : 0;
    transpose_words(scratch, stride / 2, rows, hg_pair_count(depth), into.panels, HG_PANEL,
                    HG_PANEL);
    add_panel_terms(into.panels, depth);
}

static void unpack(const int16_t *panel, size_t depth, int16_t *quantized)
{
    size_t pairs = hg_pair_count(depth);
    transpose_words(panel, HG_PANEL, pairs, HG_PANEL, quantized, hg_quantized_stride(depth) / 2,
                    hg_round_up(pairs, HG_PANEL));
}

constexpr int ROWS_AHEAD = 8;

INLINE floats load_columns(const float *row, size_t column, size_t columns)
{
    return column < columns ? load_some(row + column, columns - column) : splat(0);
}

static void pack_strip(const float *x, size_t depth, size_t columns, size_t begin, size_t count,
                       hg_packed into)
{
    constexpr int MOST = HG_STRIP / LANES;
    size_t vectors = count / LANES;
    floats largest[MOST] = {}, squares[MOST] = {}, stretch[MOST] = {};
    for (size_t row = 0; row < depth; row++)
        for (size_t v = 0; v < vectors; v++) {
            __builtin_prefetch(x + (row + ROWS_AHEAD) * columns + begin + v * LANES);
            floats values = load_columns(x + row * columns, begin + v * LANES, columns);
            largest[v] = larger(largest[v], magnitude(values));
            squares[v] = fused(values, values, squares[v]);
        }
    for (size_t v = 0; v < vectors; v++)
        for (size_t lane = 0; lane < LANES; lane++)
            stretch[v][lane] = stretch_for(largest[v][lane], squares[v][lane], depth,
                                           &into.scales[v * LANES + lane]);

    for (size_t row = 0; row < depth; row += 2)
        for (size_t v = 0; v < vectors; v++) {
            size_t column = begin + v * LANES;
            __builtin_prefetch(x + (row + ROWS_AHEAD) * columns + column);
            __builtin_prefetch(x + (row + ROWS_AHEAD + 1) * columns + column);
            floats even = load_columns(x + row * columns, column, columns);
            floats odd =
                load_columns(x + (row + 1) * columns, column, row + 1 < depth ? columns : 0);
            words pairs = ((words)nearest_ints(even * stretch[v]) & 0xffff) |
                          (words)nearest_ints(odd * stretch[v]) << 16;
            memcpy(into.panels + v * LANES / HG_PANEL * hg_panel_size(depth) + row * HG_PANEL +
                       v * LANES % HG_PANEL * 2,
                   &pairs, sizeof pairs);
        }
}
