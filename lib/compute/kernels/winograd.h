/* The int16 product for AMD's cores, where two of the four vector pipes cannot multiply. Winograd's
 * identity (1968) gives those pipes work, by trading one multiplication for two additions:
 *
 *     a·b + a'·b' = (a + b')·(a' + b) − a·a' − b·b'
 *
 * Of each triple of steps, two go this way and one the plain way, which fills all four pipes.
 *
 * The last two terms depend on one vector each, and are stored after it, summed over the triples.
 * Next come corrections for elements beyond ±16,384, for which a + b' might leave int16. A row is
 * clipped, and lists what it lost. A panel, which other tables read too, stays whole and has a bit
 * for each triple that needs mending. So the sums are the plain kernel's, to the bit. */

constexpr int WINOGRAD_ROWS = 10;
constexpr int WINOGRAD_VECTORS = 2;

/* The norm leaves room for seven large elements. Only a row that is not finite has more. */
constexpr int MOST_CLIPPED = 7;

typedef struct {
    uint32_t own_products, count;
    struct {
        int32_t step, lost;
    } clipped[MOST_CLIPPED];
} row_terms;

static_assert(sizeof(row_terms) == 4 * (size_t)HG_ROW_TERM_WORDS, "the terms must fit their room");

static void clip_row(int16_t *quantized, size_t pairs, row_terms *terms)
{
    for (size_t i = 0; i < pairs; i += LANES) {
        __mmask16 lanes = (1U << HG_MIN(pairs - i, LANES)) - 1;
        __m512i whole = _mm512_maskz_loadu_epi32(lanes, quantized + 2 * i);
        __m512i kept = _mm512_max_epi16(_mm512_min_epi16(whole, _mm512_set1_epi16(16383)),
                                        _mm512_set1_epi16(-16384));
        unsigned large = _mm512_cmpneq_epi32_mask(whole, kept);
        for (; large && terms->count < MOST_CLIPPED; large &= large - 1, terms->count++) {
            int lane = __builtin_ctz(large);
            terms->clipped[terms->count].step = (int32_t)i + lane;
            terms->clipped[terms->count].lost = ((ints)_mm512_sub_epi16(whole, kept))[lane];
            _mm512_mask_storeu_epi32(quantized + 2 * i, lanes, kept);
        }
    }
}

static void add_row_terms(int16_t *quantized, size_t depth)
{
    constexpr int AT_ONCE = LANES / 3;
    constexpr int FIRST_OF_TRIPLES = 0x1249;
    if (depth < LEAST_WINOGRAD_DEPTH)
        return;
    size_t pairs = hg_pair_count(depth), triples = pairs / 3;
    row_terms terms = {};
    clip_row(quantized, pairs, &terms);
    ints own = {};
    for (size_t i = 0; i < triples; i += AT_ONCE) {
        __mmask16 lanes = FIRST_OF_TRIPLES & ((1U << 3 * HG_MIN(triples - i, AT_ONCE)) - 1);
        own = add_pair_products(own, (ints)_mm512_maskz_loadu_epi32(lanes, quantized + 6 * i),
                                load_pairs(quantized + 6 * i + 2));
    }
    UNROLLED for (size_t i = 0; i < AT_ONCE; i++) terms.own_products += (uint32_t)own[3 * i];
    memcpy(quantized + 2 * pairs, &terms, sizeof terms);
}

/* sums + (a + b')·(a' + b). */
INLINE ints add_crossed(ints sums, const ints a[2], const ints b[2])
{
    return add_pair_products(sums, (ints)_mm512_add_epi16((__m512i)a[0], (__m512i)b[1]),
                             (ints)_mm512_add_epi16((__m512i)a[1], (__m512i)b[0]));
}

INLINE void add_triple(ints *sums, size_t rows, const cursor *at)
{
    ints b[WINOGRAD_VECTORS][2];
    UNROLLED for (size_t v = 0; v < WINOGRAD_VECTORS; v++)
    {
        b[v][0] = right_at(at, v, 0);
        b[v][1] = right_at(at, v, 1);
    }
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        ints a[] = {left_at(at, r, 0), left_at(at, r, 1)}, *row = sums + r * WINOGRAD_VECTORS;
        UNROLLED for (size_t v = 0; v < WINOGRAD_VECTORS; v++)
        {
            row[v] = add_crossed(row[v], a, b[v]);
        }
    }
    add_step(sums, rows, WINOGRAD_VECTORS, at, 2);
}

/* Starts the sums with each vector's own products, and with what the clipped elements lost. */
INLINE void start_sums(ints *sums, size_t rows, cursor at, size_t steps)
{
    const char *first = at.upper + 4 * steps;
    uint32_t most_clipped = 0;
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        row_terms terms;
        memcpy(&terms, first + r * at.row_offsets[1], offsetof(row_terms, clipped));
        most_clipped = HG_MAX(most_clipped, terms.count);
        UNROLLED for (size_t v = 0; v < WINOGRAD_VECTORS; v++)
        {
            sums[r * WINOGRAD_VECTORS + v] =
                (ints)(-(words)right_at(&at, v, steps) - terms.own_products);
        }
    }
    /* All rows alike, as a branch for each would cost more than adding zeros. */
    for (const char *entry = first + offsetof(row_terms, clipped); most_clipped;
         most_clipped--, entry += 8)
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            size_t step = (size_t)word_at(entry + r * at.row_offsets[1]);
            ints lost = word_at(entry + r * at.row_offsets[1] + 4) + (ints){};
            ints *row = sums + r * WINOGRAD_VECTORS;
            UNROLLED for (size_t v = 0; v < WINOGRAD_VECTORS; v++)
            {
                row[v] = add_pair_products(row[v], lost, right_at(&at, v, step));
            }
        }
}

INLINE void sum_tile_crossed(const hg_product *p, tile t, size_t rows, ints *result)
{
    cursor at = cursor_for(p, t, rows, WINOGRAD_VECTORS);
    ints sums[WINOGRAD_ROWS * WINOGRAD_VECTORS];
    size_t steps = hg_pair_count(p->depth);
    start_sums(sums, rows, at, steps);
    for (size_t triples = steps / 3; triples; triples--, advance(&at, 3)) {
        UNROLLED for (size_t i = 0; i < 3; i++) fetch_ahead(&t);
        add_triple(sums, rows, &at);
    }
    for (size_t step = 0; step < steps % 3; step++)
        add_step(sums, rows, WINOGRAD_VECTORS, &at, step);
    UNROLLED for (size_t i = 0; i < rows * WINOGRAD_VECTORS; i++) result[i] = sums[i];
}

/* Takes back a triple's product of sums, which may have wrapped, and adds what it stood for. */
INLINE void mend_triple(ints *sums, const cursor *row, size_t step)
{
    ints a[] = {left_at(row, 0, step), left_at(row, 0, step + 1)};
    UNROLLED for (size_t v = 0; v < WINOGRAD_VECTORS; v++)
    {
        ints b[] = {right_at(row, v, step), right_at(row, v, step + 1)};
        ints meant = add_pair_products(add_pair_products(sums[v], a[0], b[0]), a[1], b[1]);
        ints own = add_pair_products(add_pair_products((ints){}, a[0], a[1]), b[0], b[1]);
        sums[v] = (ints)((words)meant + (words)own - (words)add_crossed((ints){}, a, b));
    }
}

static void mend_tile(const hg_product *p, tile t, ints *sums)
{
    const cursor at = cursor_for(p, t, 1, WINOGRAD_VECTORS);
    size_t end = hg_panel_height(p->depth);
    for (size_t word = hg_pair_count(p->depth) + 1, first = 0; word < end; word++, first += 32) {
        __m512i lanes = (__m512i)(right_at(&at, 0, word) | right_at(&at, 1, word));
        if (!_mm512_test_epi32_mask(lanes, lanes))
            continue;
        for (uint32_t bits = _mm512_reduce_or_epi32(lanes); bits; bits &= bits - 1) {
            cursor row = at;
            for (size_t r = 0; r < t.rows; r++, row.upper += row.row_offsets[1])
                mend_triple(sums + r * WINOGRAD_VECTORS, &row,
                            3 * (first + (size_t)__builtin_ctz(bits)));
        }
    }
}

static void multiply_winograd_tile(const hg_product *p, tile t)
{
    ints sums[WINOGRAD_ROWS * WINOGRAD_VECTORS];
    switch (t.rows) {
        CONSTANT_ROWS_CASE(10, sum_tile_crossed(p, t, ROWS, sums))
        CONSTANT_ROWS_CASE(9, sum_tile_crossed(p, t, ROWS, sums))
        CONSTANT_ROWS_CASE(8, sum_tile_crossed(p, t, ROWS, sums))
        CONSTANT_ROWS_CASE(7, sum_tile_crossed(p, t, ROWS, sums))
    default:
        WITH_CONSTANT_ROWS(t.rows, sum_tile_crossed(p, t, ROWS, sums))
    }
    mend_tile(p, t, sums);
    store_tile(p, t, WINOGRAD_VECTORS, sums);
}

static void multiply_winograd(const hg_product *p, size_t begin, size_t end)
{
    if (p->depth < LEAST_WINOGRAD_DEPTH)
        multiply(p, begin, end);
    else
        over_tiles(p, begin, end, WINOGRAD_ROWS, WINOGRAD_VECTORS * (size_t)LANES,
                   multiply_winograd_tile);
}
