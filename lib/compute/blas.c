#include "compute/blas.h"

#include <cblas.h>
#include <pthread.h>

static void set_one_thread(void)
{
    openblas_set_num_threads(1);
}

void hg_blas_keep_to_one_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_one_thread);
}

static HG_TASK(multiply_columns)
{
    const hg_blas_product *p = context;
    for (size_t row = 0; row < p->rows; row++)
        for (size_t column = begin; column < end; column++) {
            size_t at = row * p->columns + column;
            p->out[at] = (p->bias ? p->bias[column] : 0) + (p->addend ? p->addend[at] : 0);
        }
    if (p->rows && p->depth)
        cblas_sgemm(
            CblasRowMajor, p->left_transposed ? CblasTrans : CblasNoTrans,
            p->right_transposed ? CblasTrans : CblasNoTrans, (int)p->rows, (int)(end - begin),
            (int)p->depth, 1, p->left, (int)(p->left_transposed ? p->rows : p->depth),
            p->right + begin * (p->right_transposed ? p->depth : 1),
            (int)(p->right_transposed ? p->depth : p->columns), 1, p->out + begin, (int)p->columns);
}

void hg_blas_multiply(hg_compute *compute, const hg_blas_product *product)
{
    size_t share = hg_round_up(product->columns / hg_team_size(compute->team) + 1, 16);
    hg_team_run(compute->team, product->columns, share, multiply_columns, (void *)product);
}
