/* Vector arithmetic on top of the instruction set's own operations. */

/* Up to `count` lanes; the others read as 0 and are not written. */
INLINE floats load_some(const float *at, size_t count)
{
    return count >= LANES ? load(at) : load_first(at, count);
}

INLINE void store_some(float *at, floats x, size_t count)
{
    if (count >= LANES)
        store(at, x);
    else
        store_first(at, x, count);
}

INLINE floats swap_lanes(floats x, int distance)
{
#ifdef __clang__ /* which has no shuffle by a variable */
    floats swapped = x;
    UNROLLED for (int i = 0; i < LANES; i++) swapped[i] = x[i ^ distance];
    return swapped;
#else
    return __builtin_shuffle(x, lane_numbers() ^ distance);
#endif
}

INLINE float sum_lanes(floats x)
{
    UNROLLED for (int distance = LANES / 2; distance; distance /= 2) x += swap_lanes(x, distance);
    return x[0];
}

INLINE float largest_lane(floats x)
{
    UNROLLED for (int distance = LANES / 2; distance; distance /= 2)
    {
        x = larger(x, swap_lanes(x, distance));
    }
    return x[0];
}

/* Adding this rounds a float below 2²² to an integer, which then sits in the sum's low bits. */
constexpr float ROUNDER = 0x1.8p23F;

INLINE ints nearest_ints(floats x)
{
    return (ints)((words)(x + ROUNDER) - (words)splat(ROUNDER));
}

/* For x ≤ 0, within 3e-7 relative; 0 below e⁻⁸⁰, so that no subnormal slows what follows. */
INLINE floats exp_of_negative(floats x)
{
    floats shifted = fused(x, splat(1.44269504F), splat(ROUNDER)), doublings = shifted - ROUNDER;
    floats rest = fused(doublings, splat(-0.693359375F), x);
    rest = fused(doublings, splat(2.12194440e-4F), rest);
    static const float taylor[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    floats series = splat(1.0F / 720);
    UNROLLED for (size_t i = 0; i < HG_COUNT(taylor); i++)
    {
        series = fused(series, rest, splat(taylor[i]));
    }
    floats power = (floats)(((words)shifted + 127) << 23);
    return choose(x < -80, splat(0), series * power);
}

INLINE floats sigmoid(floats x)
{
    floats small = exp_of_negative(-magnitude(x));
    return choose(x < 0, small, splat(1)) / (1 + small);
}

/* Abramowitz and Stegun 7.1.26: within 1e-7. Also gives the density, which it needs anyway. */
INLINE floats normal_cdf(floats x, floats *density)
{
    static const float halves[] = {-0.7265760135F, 0.7107068705F, -0.142248368F, 0.127414796F};
    floats t = 1 / fused(magnitude(x), splat(0.231641888F), splat(1));
    floats bell = exp_of_negative(x * x * -0.5F), series = splat(0.5307027145F);
    UNROLLED for (size_t i = 0; i < HG_COUNT(halves); i++)
    {
        series = fused(series, t, splat(halves[i]));
    }
    floats tail = series * t * bell;
    *density = bell * 0.39894228F;
    return choose(x < 0, tail, 1 - tail);
}

/* Transposes a square of 32-bit lanes by interleaving its halves log₂(LANES) times. */
INLINE void transpose(ints rows[LANES])
{
    UNROLLED for (int round = 1; round < LANES; round *= 2)
    {
        ints interleaved[LANES];
        UNROLLED for (size_t i = 0; i < LANES / 2; i++)
        {
            interleaved[2 * i] = __builtin_shufflevector(rows[i], rows[i + LANES / 2], LOW_HALVES);
            interleaved[2 * i + 1] =
                __builtin_shufflevector(rows[i], rows[i + LANES / 2], HIGH_HALVES);
        }
        UNROLLED for (size_t i = 0; i < LANES; i++) rows[i] = interleaved[i];
    }
}

/* to[column][row] = from[row][column], over words of 32 bits. Each row of `to` is filled with zeros
 * up to `height`, a multiple of LANES. */
static void transpose_words(const void *from, size_t from_stride, size_t rows, size_t columns,
                            void *to, size_t to_stride, size_t height)
{
    for (size_t row = 0; row < height; row += LANES)
        for (size_t column = 0; column < columns; column += LANES) {
            const float *corner = (const float *)from + column;
            ints square[LANES];
            UNROLLED for (size_t i = 0; i < LANES; i++)
            {
                square[i] = (ints)(row + i < rows ? load_some(corner + (row + i) * from_stride,
                                                              columns - column)
                                                  : splat(0));
            }
            transpose(square);
            UNROLLED for (size_t i = 0; i < LANES; i++)
            {
                if (column + i < columns)
                    store((float *)to + (column + i) * to_stride + row, (floats)square[i]);
            }
        }
}
