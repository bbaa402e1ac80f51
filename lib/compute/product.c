#include "compute/product.h"

#include "compute/blas.h"
#include "compute/kernels.h"

/* Below this many multiplications, waking another thread costs more than it saves. */
enum { SHARED_PRODUCT = 1 << 21, ROW_GRAIN = 16, COLUMN_GRAIN = 128 };

typedef struct {
    hg_compute *compute;
    const float *values;
    size_t rows, columns;
    hg_packed into;
} packing;

typedef struct {
    const hg_kernels *kernels;
    hg_product product;
} multiplying;

size_t hg_packed_count(size_t count)
{
    return hg_round_up(count, HG_PANEL_GROUP);
}

size_t hg_packed_size(size_t count, size_t depth)
{
    return hg_packed_count(count) / HG_PANEL * hg_panel_size(depth);
}

static HG_TASK(pack_some_rows)
{
    const packing *p = context;
    int16_t *scratch =
        hg_scratch_reserve(&p->compute->members.items[member],
                           HG_PANEL * hg_rounded_stride(p->columns), sizeof *scratch);
    for (size_t row = begin; row < end; row += HG_PANEL) {
        size_t first = HG_MIN(row, p->rows);
        hg_packed panel = {p->into.panels + row / HG_PANEL * hg_panel_size(p->columns),
                           p->into.scales + row};
        p->compute->kernels->pack_rows(p->values + first * p->columns,
                                       HG_MIN(p->rows - first, HG_PANEL), p->columns, scratch,
                                       panel);
    }
}

void hg_pack_by_row(hg_compute *compute, const hg_matrix *matrix)
{
    packing p = {compute, matrix->values, matrix->rows, matrix->columns, matrix->by_row};
    hg_team_run(compute->team, hg_packed_count(p.rows), HG_PANEL_GROUP, pack_some_rows, &p);
}

void hg_pack_one_row(hg_compute *compute, size_t member, const hg_matrix *matrix, size_t row)
{
    size_t depth = matrix->columns;
    int16_t *rounded = hg_scratch_reserve(&compute->members.items[member], hg_rounded_stride(depth),
                                          sizeof *rounded);
    matrix->by_row.scales[row] =
        compute->kernels->round_row(matrix->values + row * depth, depth, rounded);
    int16_t *lane =
        matrix->by_row.panels + row / HG_PANEL * hg_panel_size(depth) + row % HG_PANEL * 2;
    for (size_t i = 0; i < depth; i += 2)
        memcpy(lane + i * HG_PANEL, rounded + i, 2 * sizeof *rounded);
}

static HG_TASK(pack_some_columns)
{
    const packing *p = context;
    p->compute->kernels->pack_columns(p->values, p->rows, p->columns, begin, end, p->into);
}

static void pack_all_columns(packing p)
{
    hg_team_run(p.compute->team, hg_packed_count(p.columns), COLUMN_GRAIN, pack_some_columns, &p);
}

void hg_pack_by_column(hg_compute *compute, const hg_matrix *matrix)
{
    pack_all_columns(
        (packing){compute, matrix->values, matrix->rows, matrix->columns, matrix->by_column});
}

static hg_packed reserve_operand(hg_compute *compute, enum hg_operand operand, size_t scales,
                                 size_t integers)
{
    size_t head = hg_round_up(scales, HG_PANEL);
    float *memory = hg_scratch_floats(&compute->operands[operand], head + integers / 2);
    return (hg_packed){(void *)(memory + head), memory};
}

static HG_TASK(round_some_rows)
{
    const packing *p = context;
    for (size_t row = begin; row < end; row++)
        p->into.scales[row] =
            p->compute->kernels->round_row(p->values + row * p->columns, p->columns,
                                           p->into.panels + row * hg_rounded_stride(p->columns));
}

hg_left_rows hg_left_rows_of(hg_compute *compute, const float *values, size_t count, size_t width)
{
    packing p = {compute, values, count, width, {0}};
    if (compute->precision == HG_INT16) {
        p.into = reserve_operand(compute, HG_ROUNDED_ROWS, count, count * hg_rounded_stride(width));
        hg_team_run(compute->team, count, ROW_GRAIN, round_some_rows, &p);
    }
    return (hg_left_rows){values, count, width, p.into.panels, p.into.scales};
}

static HG_TASK(multiply_some_columns)
{
    const multiplying *m = context;
    m->kernels->multiply(&m->product, begin, end);
}

static void multiply_int16(hg_compute *compute, hg_product product)
{
    multiplying m = {compute->kernels, product};
    bool shared = HG_MAX(product.rows, 8) * product.columns * product.depth >= SHARED_PRODUCT;
    hg_team_run(shared ? compute->team : NULL, product.columns, HG_PANEL_GROUP,
                multiply_some_columns, &m);
}

static void multiply_rows(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, bool back,
                          const float *bias, const float *addend, float *out)
{
    size_t columns = back ? weights->columns : weights->rows;
    if (compute->precision == HG_FP32)
        hg_blas_multiply(compute, &(hg_blas_product){x.values, weights->values, false, !back,
                                                     x.count, columns, x.width, bias, addend, out});
    else
        multiply_int16(compute, (hg_product){x.rounded, x.scales, false,
                                             back ? weights->by_column : weights->by_row, x.count,
                                             columns, x.width, bias, addend, out});
}

void hg_multiply(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, const float *bias,
                 const float *addend, float *out)
{
    multiply_rows(compute, x, weights, false, bias, addend, out);
}

void hg_multiply_back(hg_compute *compute, hg_left_rows dy, const hg_matrix *weights,
                      const float *addend, float *out)
{
    multiply_rows(compute, dy, weights, true, NULL, addend, out);
}

static hg_packed pack_operand(hg_compute *compute, enum hg_operand operand, const float *values,
                              size_t rows, size_t columns)
{
    hg_packed into =
        reserve_operand(compute, operand, hg_packed_count(columns), hg_packed_size(columns, rows));
    pack_all_columns((packing){compute, values, rows, columns, into});
    return into;
}

void hg_multiply_outer(hg_compute *compute, const float *dy, const float *x, size_t count,
                       const hg_matrix *shape, float *gradient)
{
    if (compute->precision == HG_FP32) {
        hg_blas_multiply(compute,
                         &(hg_blas_product){dy, x, true, false, shape->rows, shape->columns, count,
                                            NULL, gradient, gradient});
        return;
    }
    hg_packed left = pack_operand(compute, HG_OUTER_LEFT, dy, count, shape->rows);
    hg_packed right = pack_operand(compute, HG_OUTER_RIGHT, x, count, shape->columns);
    multiply_int16(compute, (hg_product){left.panels, left.scales, true, right, shape->rows,
                                         shape->columns, count, NULL, gradient, gradient});
}
