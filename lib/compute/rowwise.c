#include "compute/rowwise.h"

#include "compute/kernels.h"

/* The least work, in elements, that is worth handing to another thread. */
constexpr int ELEMENT_GRAIN = 1 << 14;
constexpr int COLUMN_GRAIN = 128;

/* The arguments of whichever operation is being shared out. */
typedef struct {
    const hg_kernels *kernels;
    const float *x, *addend;
    float *y, *products;
    size_t rows, width;
    const int32_t *indices;
    hg_activation kind;
    hg_norm norm;
    hg_dropout dropout;
} operation;

static void over_elements(hg_compute *compute, size_t count, hg_loop_body *task, operation op)
{
    op.kernels = compute->kernels;
    hg_team_run(hg_compute_team(compute), count, ELEMENT_GRAIN, task, &op);
}

static void over_rows(hg_compute *compute, hg_loop_body *task, operation op)
{
    op.kernels = compute->kernels;
    hg_team_run(hg_compute_team(compute), op.rows, ELEMENT_GRAIN / op.width + 1, task, &op);
}

/* For sums over rows, whose order must not depend on the threads. */
static void over_columns(hg_compute *compute, hg_loop_body *task, operation op)
{
    op.kernels = compute->kernels;
    hg_team_run(op.rows * op.width > ELEMENT_GRAIN ? hg_compute_team(compute) : nullptr, op.width,
                COLUMN_GRAIN, task, &op);
}

static const float *offset_or_null(const float *x, size_t offset)
{
    return x ? x + offset : nullptr;
}

static HG_LOOP_BODY(activate_some)
{
    const operation *op = context;
    op->kernels->activate(op->kind, op->x + begin, op->y + begin, end - begin);
}

void hg_activate(hg_compute *compute, hg_activation kind, const float *x, float *y, size_t count)
{
    over_elements(compute, count, activate_some, (operation){.kind = kind, .x = x, .y = y});
}

static HG_LOOP_BODY(activate_some_back)
{
    const operation *op = context;
    op->kernels->activate_back(op->kind, op->x + begin, op->y + begin, end - begin);
}

void hg_activate_back(hg_compute *compute, hg_activation kind, const float *x, float *dy,
                      size_t count)
{
    over_elements(compute, count, activate_some_back, (operation){.kind = kind, .x = x, .y = dy});
}

static HG_LOOP_BODY(normalise_some)
{
    const operation *op = context;
    for (size_t at = begin * op->width; at < end * op->width; at += op->width)
        op->kernels->normalise(op->norm, op->x + at, op->y + at);
}

void hg_normalise(hg_compute *compute, hg_norm norm, const float *x, float *y, size_t rows)
{
    over_rows(compute, normalise_some,
              (operation){.norm = norm, .x = x, .y = y, .rows = rows, .width = norm.width});
}

static HG_LOOP_BODY(normalise_some_back)
{
    const operation *op = context;
    for (size_t at = begin * op->width; at < end * op->width; at += op->width)
        op->kernels->normalise_back(op->norm, op->x + at, op->y + at,
                                    op->products ? op->products + at : nullptr);
}

void hg_normalise_back(hg_compute *compute, hg_norm norm, const float *x, float *dy, size_t rows,
                       float *dscale, float *dshift)
{
    operation op = {.norm = norm, .x = x, .y = dy, .rows = rows, .width = norm.width};
    if (dshift)
        hg_sum_rows(compute, dy, rows, norm.width, dshift);
    if (dscale)
        op.products = hg_scratch_floats(&compute->operands[HG_ROW_PRODUCTS], rows * norm.width);
    over_rows(compute, normalise_some_back, op);
    if (dscale)
        hg_sum_rows(compute, op.products, rows, norm.width, dscale);
}

static HG_LOOP_BODY(drop_some)
{
    const operation *op = context;
    op->kernels->drop(op->dropout, begin, op->x + begin, offset_or_null(op->addend, begin),
                      op->y + begin, end - begin);
}

void hg_drop(hg_compute *compute, hg_dropout dropout, const float *x, const float *addend, float *y,
             size_t count)
{
    if (dropout.rate > 0 || addend || x != y)
        over_elements(compute, count, drop_some,
                      (operation){.dropout = dropout, .x = x, .addend = addend, .y = y});
}

static HG_LOOP_BODY(softmax_some)
{
    const operation *op = context;
    for (size_t at = begin * op->width; at < end * op->width; at += op->width)
        op->kernels->softmax(op->x + at, 1, op->y + at, op->width);
}

void hg_softmax(hg_compute *compute, const float *x, float *y, size_t rows, size_t width)
{
    over_rows(compute, softmax_some, (operation){.x = x, .y = y, .rows = rows, .width = width});
}

static HG_LOOP_BODY(gather_some)
{
    const operation *op = context;
    for (size_t row = begin; row < end; row++)
        op->kernels->scale_add(op->x + (size_t)op->indices[row] * op->width, 1,
                               offset_or_null(op->addend, row * op->width), op->y + row * op->width,
                               op->width);
}

void hg_gather_rows(hg_compute *compute, const float *table, size_t width, const int32_t *indices,
                    size_t count, const float *addend, float *out)
{
    over_rows(compute, gather_some,
              (operation){.x = table,
                          .indices = indices,
                          .addend = addend,
                          .y = out,
                          .rows = count,
                          .width = width});
}

static HG_LOOP_BODY(scatter_some_columns)
{
    const operation *op = context;
    for (size_t row = 0; row < op->rows; row++) {
        float *sums = op->y + (op->indices ? (size_t)op->indices[row] : 0) * op->width + begin;
        op->kernels->scale_add(op->x + row * op->width + begin, 1, sums, sums, end - begin);
    }
}

void hg_scatter_rows(hg_compute *compute, const float *x, size_t width, const int32_t *indices,
                     size_t count, float *table)
{
    over_columns(
        compute, scatter_some_columns,
        (operation){.x = x, .indices = indices, .y = table, .rows = count, .width = width});
}

void hg_sum_rows(hg_compute *compute, const float *x, size_t rows, size_t width, float *sums)
{
    hg_scatter_rows(compute, x, width, nullptr, rows, sums);
}

static HG_LOOP_BODY(clear_some)
{
    memset(((const operation *)context)->y + begin, 0, (end - begin) * sizeof(float));
}

void hg_clear(hg_compute *compute, float *x, size_t count)
{
    over_elements(compute, count, clear_some, (operation){.y = x});
}
