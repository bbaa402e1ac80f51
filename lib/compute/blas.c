#include "compute/blas.h"

#include <cblas.h>
#include <pthread.h>
#include <string.h>

static void set_one_thread()
{
    openblas_set_num_threads(1);
}

void hg_blas_keep_to_one_thread()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_one_thread);
}

/* Either term may be nullptr, and the addend may be `out`. Plain loops, to vectorise. */
static inline void start_row(float *out, const float *bias, const float *addend, size_t count)
{
    if (bias && addend)
        for (size_t i = 0; i < count; i++)
            out[i] = bias[i] + addend[i];
    else if (bias || addend)
        for (const float *term = bias ? bias : addend, *end = term + count; term < end; term++)
            *out++ = *term + 0;
    else
        memset(out, 0, count * sizeof *out);
}

static void multiply_columns(const hg_blas_product *p, size_t begin, size_t end)
{
    for (size_t row = 0, at = begin; row < p->rows; row++, at += p->columns)
        start_row(p->out + at, p->bias ? p->bias + begin : nullptr,
                  p->addend ? p->addend + at : nullptr, end - begin);
    /* For a lone row, sgemm would spend longer copying the weights than multiplying. */
    if (p->rows == 1 && p->depth && p->right_transposed)
        cblas_sgemv(CblasRowMajor, CblasNoTrans, (int)(end - begin), (int)p->depth, 1,
                    p->right + begin * p->depth, (int)p->depth, p->left, 1, 1, p->out + begin, 1);
    else if (p->rows && p->depth)
        cblas_sgemm(
            CblasRowMajor, p->left_transposed ? CblasTrans : CblasNoTrans,
            p->right_transposed ? CblasTrans : CblasNoTrans, (int)p->rows, (int)(end - begin),
            (int)p->depth, 1, p->left, (int)(p->left_transposed ? p->rows : p->depth),
            p->right + begin * (p->right_transposed ? p->depth : 1),
            (int)(p->right_transposed ? p->depth : p->columns), 1, p->out + begin, (int)p->columns);
}

typedef struct {
    const hg_blas_product *product;
    size_t share;
} sharing;

static HG_LOOP_BODY(multiply_shares)
{
    const sharing *s = context;
    for (; begin < end; begin += s->share)
        multiply_columns(s->product, begin, HG_MIN(begin + s->share, end));
}

/* OpenBLAS rounds by the shape of each call, which therefore must not depend on who is idle. */
constexpr size_t STEADY_SHARE = 192;

void hg_blas_multiply(hg_compute *compute, const hg_blas_product *product)
{
    size_t even_share =
        hg_round_up(product->columns / hg_team_size(hg_compute_team(compute)) + 1, 16);
    size_t share = compute->team_varies ? STEADY_SHARE : even_share;
    hg_team_run(hg_compute_team(compute), product->columns, share, multiply_shares,
                &(sharing){product, share});
}
