/* One attention head, in float, a block of queries at a time so that the scores stay in cache. */

INLINE size_t padded(size_t count)
{
    return hg_round_up(count, HG_PANEL);
}

/* In the batch a head's rows lie the hidden size apart, where they would evict each other. */
static void copy_rows(const hg_head_job *job, const float *x, size_t rows, float *copy)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < padded(job->size); i += LANES)
            store(copy + row * padded(job->size) + i,
                  load_columns(x + row * job->stride, i, job->size));
}

/* From [key_count][size] to [size][key_count]. */
static void copy_transposed(const hg_head_job *job, const float *x, float *copy)
{
    size_t keys = padded(job->key_count);
    transpose_words(x, job->stride, job->key_count, job->size, copy, keys, keys);
}

/* by_key[rows][key_count] = x[rows][size] · transposed. */
static void against_keys(const hg_head_job *job, const float *x, size_t rows,
                         const float *transposed, float *by_key)
{
    size_t keys = padded(job->key_count);
    multiply_small(&(hg_small_product){rows, keys, job->size, x, job->stride, 1, transposed, keys,
                                       nullptr, 0, by_key, keys});
}

/* out[rows][size] = by_key · copy[key_count][size]. */
static void sum_over_keys(const hg_head_job *job, const float *by_key, size_t rows,
                          const float *copy, float *out)
{
    multiply_small(&(hg_small_product){rows, job->size, job->key_count, by_key,
                                       padded(job->key_count), 1, copy, padded(job->size), nullptr,
                                       0, out, job->stride});
}

/* out[key_count][size] (+)= by_keyᵀ · x[rows][size], by way of a copy of x. */
static void sum_over_queries(const hg_head_job *job, const float *by_key, const float *x,
                             size_t rows, float *copy, float *out, bool adds)
{
    copy_rows(job, x, rows, copy);
    multiply_small(&(hg_small_product){job->key_count, job->size, rows, by_key, 1,
                                       padded(job->key_count), copy, padded(job->size),
                                       adds ? out : nullptr, job->stride, out, job->stride});
}

static void drop_scores(const hg_head_job *job, size_t first_query, size_t rows, float *by_key)
{
    size_t keys = padded(job->key_count);
    if (job->dropout.rate > 0)
        drop(job->dropout, first_query * keys, by_key, nullptr, by_key, rows * keys);
}

static void attend(const hg_head_job *job, float *head_outputs)
{
    size_t keys = padded(job->key_count), area = keys * padded(job->size);
    float *keys_across = job->scratch, *values = keys_across + area, *scores = values + area;
    float scale = job->score_gate / sqrtf((float)job->size);
    copy_transposed(job, job->keys, keys_across);
    copy_rows(job, job->values, job->key_count, values);
    for (size_t first = 0; first < job->query_count; first += HG_QUERY_BLOCK) {
        size_t rows = HG_MIN(job->query_count - first, HG_QUERY_BLOCK), at = first * job->stride;
        against_keys(job, job->queries + at, rows, keys_across, scores);
        for (size_t row = 0; row < rows; row++)
            softmax(scores + row * keys, scale, scores + row * keys, job->key_count);
        drop_scores(job, first, rows, scores);
        sum_over_keys(job, scores, rows, values, head_outputs + at);
    }
}

/* Turns the probabilities' gradient into the raw scores'. Returns its part of the scale's. */
static float softmax_back(const float *scores, const float *probabilities, float scale,
                          float *gradient, size_t count)
{
    float expected = dot(probabilities, gradient, count);
    floats along = {};
    for (size_t i = 0, left = count; i < count; i += LANES, left -= LANES) {
        floats change = load_some(probabilities + i, left) * (load(gradient + i) - expected);
        along = fused(change, load(scores + i), along);
        store(gradient + i, change * scale);
    }
    return sum_lanes(along);
}

static float attend_back(const hg_head_job *job, const float *dhead_outputs, float *dqueries,
                         float *dkeys, float *dvalues)
{
    size_t keys = padded(job->key_count), area = keys * padded(job->size);
    float *keys_across = job->scratch, *values_across = keys_across + area;
    float *key_rows = values_across + area, *copy = key_rows + area;
    float *scores = copy + area, *probabilities = scores + HG_QUERY_BLOCK * keys;
    float *gradient = probabilities + HG_QUERY_BLOCK * keys;
    float unit = 1 / sqrtf((float)job->size), scale = job->score_gate / sqrtf((float)job->size);
    float dscale = 0;
    copy_transposed(job, job->keys, keys_across);
    copy_transposed(job, job->values, values_across);
    copy_rows(job, job->keys, job->key_count, key_rows);

    /* At least one round, which zeroes dkeys and dvalues when there are no queries. */
    for (size_t first = 0; first == 0 || first < job->query_count; first += HG_QUERY_BLOCK) {
        size_t rows = HG_MIN(job->query_count - first, HG_QUERY_BLOCK), at = first * job->stride;
        against_keys(job, job->queries + at, rows, keys_across, scores);
        against_keys(job, dhead_outputs + at, rows, values_across, gradient);
        drop_scores(job, first, rows, gradient);
        for (size_t i = 0; i < rows * keys; i += keys) {
            softmax(scores + i, scale, probabilities + i, job->key_count);
            dscale +=
                softmax_back(scores + i, probabilities + i, scale, gradient + i, job->key_count);
        }
        drop_scores(job, first, rows, probabilities);
        sum_over_queries(job, probabilities, dhead_outputs + at, rows, copy, dvalues, first > 0);
        sum_over_queries(job, gradient, job->queries + at, rows, copy, dkeys, first > 0);
        sum_over_keys(job, gradient, rows, key_rows, dqueries + at);
    }
    return dscale * unit;
}
