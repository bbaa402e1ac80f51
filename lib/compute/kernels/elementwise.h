/* Activations, LayerNorm, dropout and softmax. */

INLINE floats activation(hg_activation kind, floats x, floats *slope)
{
    floats share, density, square;
    switch (kind) {
    case HG_GELU:
        share = normal_cdf(x, &density);
        *slope = fused(x, density, share);
        return x * share;
    case HG_GELU_TANH: /* (1 + tanh u) / 2 is the sigmoid of 2u */
        square = choose(x * x < 1e8F, x * x, splat(1e8F)); /* or the slope could be 0 · ∞ */
        share = sigmoid(x * fused(square, splat(0.0713548163F), splat(1.59576912F)));
        density = share * (1 - share) * fused(square, splat(0.214064449F), splat(1.59576912F));
        *slope = fused(x, density, share);
        return x * share;
    case HG_RELU:
        *slope = choose(x > 0, splat(1), splat(0));
        return choose(x < 0, splat(0), x);
    case HG_TANH:
        share = sigmoid(-2 * magnitude(x));
        *slope = 4 * share * (1 - share);
        return choose(x < 0, 2 * share - 1, 1 - 2 * share);
    default:
        share = sigmoid(x);
        *slope = share * (1 - share);
        return share;
    }
}

static void activate(hg_activation kind, const float *x, float *y, size_t count)
{
    floats unused;
    for (size_t i = 0; i < count; i += LANES)
        store_some(y + i, activation(kind, load_some(x + i, count - i), &unused), count - i);
}

static void activate_back(hg_activation kind, const float *x, float *dy, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        floats slope;
        activation(kind, load_some(x + i, count - i), &slope);
        store_some(dy + i, load_some(dy + i, count - i) * slope, count - i);
    }
}

INLINE floats load_centred(const float *x, float mean, size_t count)
{
    return count >= LANES ? load(x) - mean
                          : choose(first_lanes(count), load_first(x, count) - mean, splat(0));
}

/* For a row whose squares leave float's range, and which would otherwise come out as the shift. */
static float inverse_in_double(const float *x, float mean, size_t width)
{
    double squares = 0;
    for (size_t i = 0; i < width; i++)
        squares += ((double)x[i] - mean) * ((double)x[i] - mean);
    return (float)sqrt((double)width / squares);
}

/* Returns 1 / standard deviation. */
INLINE float row_statistics(hg_norm norm, const float *x, float *mean)
{
    size_t width = norm.width;
    floats sum = {}, squares = {};
    for (size_t i = 0; i < width; i += LANES)
        sum += load_some(x + i, width - i);
    *mean = sum_lanes(sum) / (float)width;
    for (size_t i = 0; i < width; i += LANES) {
        floats centred = load_centred(x + i, *mean, width - i);
        squares = fused(centred, centred, squares);
    }
    float variance = sum_lanes(squares) / (float)width;
    return isinf(variance) ? inverse_in_double(x, *mean, width)
                           : 1 / sqrtf(variance + norm.epsilon);
}

static void normalise(hg_norm norm, const float *x, float *y)
{
    float mean, inverse = row_statistics(norm, x, &mean);
    for (size_t i = 0, left = norm.width; i < norm.width; i += LANES, left -= LANES)
        store_some(y + i,
                   fused((load_some(x + i, left) - mean) * inverse, load_some(norm.scale + i, left),
                         load_some(norm.shift + i, left)),
                   left);
}

static void normalise_back(hg_norm norm, const float *x, float *dy, float *products)
{
    float mean, inverse = row_statistics(norm, x, &mean);
    floats sum = {}, along = {};
    for (size_t i = 0, left = norm.width; i < norm.width; i += LANES, left -= LANES) {
        floats unit = (load_some(x + i, left) - mean) * inverse, given = load_some(dy + i, left);
        floats scaled = given * load_some(norm.scale + i, left);
        sum += scaled;
        along = fused(scaled, unit, along);
        if (products)
            store_some(products + i, given * unit, left);
    }
    float mean_sum = sum_lanes(sum) / (float)norm.width;
    float mean_along = sum_lanes(along) / (float)norm.width;
    for (size_t i = 0, left = norm.width; i < norm.width; i += LANES, left -= LANES) {
        floats unit = (load_some(x + i, left) - mean) * inverse;
        floats scaled = load_some(dy + i, left) * load_some(norm.scale + i, left);
        store_some(dy + i, (scaled - mean_sum - unit * mean_along) * inverse, left);
    }
}

/* MurmurHash3's finaliser over the element's place, with half of the seed at each round. */
INLINE words random_bits(uint64_t seed, size_t place)
{
    words bits = ((words)lane_numbers() + (uint32_t)place) * 0x9e3779b1U + (uint32_t)seed;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU + (uint32_t)(seed >> 32);
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

static void drop(hg_dropout dropout, size_t place, const float *x, const float *addend, float *y,
                 size_t count)
{
    int32_t threshold = (int32_t)(dropout.rate * 0x1p24F);
    float boost = 1 / (1 - dropout.rate);
    for (size_t i = 0, left = count; i < count; i += LANES, left -= LANES) {
        ints dropped = (ints)(random_bits(dropout.seed, place + i) >> 8) < threshold;
        floats kept = choose(dropped, splat(0), load_some(x + i, left) * boost);
        store_some(y + i, addend ? kept + load_some(addend + i, left) : kept, left);
    }
}

INLINE floats load_scores(const float *x, float scale, size_t count)
{
    return count >= LANES
               ? load(x) * scale
               : choose(first_lanes(count), load_first(x, count) * scale, splat(-INFINITY));
}

static void scale_add(const float *x, float scale, const float *addend, float *y, size_t count)
{
    for (size_t i = 0, left = count; i < count; i += LANES, left -= LANES) {
        floats scaled = load_some(x + i, left) * scale;
        store_some(y + i, addend ? scaled + load_some(addend + i, left) : scaled, left);
    }
}

static void softmax(const float *x, float scale, float *y, size_t count)
{
    floats largest = splat(-INFINITY), sum = {};
    for (size_t i = 0; i < count; i += LANES)
        largest = larger(largest, load_scores(x + i, scale, count - i));
    float top = largest_lane(largest);
    for (size_t i = 0; i < count; i += LANES) {
        floats weight = exp_of_negative(load_scores(x + i, scale, count - i) - top);
        sum += weight;
        store_some(y + i, weight, count - i);
    }
    scale_add(y, 1 / sum_lanes(sum), nullptr, y, count);
}

static float dot(const float *x, const float *y, size_t count)
{
    floats sum = {};
    for (size_t i = 0; i < count; i += LANES)
        sum = fused(load_some(x + i, count - i), load_some(y + i, count - i), sum);
    return sum_lanes(sum);
}
