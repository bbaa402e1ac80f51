#include "compute/product.h"

#include "compute/blas.h"
#include "compute/kernels.h"

/* Below this many multiplications, waking another thread costs more than it saves. */
constexpr int SHARED_PRODUCT = 1 << 21;
constexpr int ROW_GRAIN = 16;
constexpr int OUTER_BAND = 60;

typedef struct {
    hg_compute *compute;
    const float *values;
    size_t rows, columns;
    hg_packed into;
    const hg_activation *activation; /* may be nullptr */
} quantizing;

typedef struct {
    const hg_kernels *kernels;
    hg_product product;
} multiplying;

/* An operand is its scales, and then its integers. */
static hg_packed operand_at(float *memory, size_t scales)
{
    return (hg_packed){(void *)(memory + hg_round_up(scales, HG_PANEL)), memory};
}

static hg_packed reserve_operand(hg_compute *compute, enum hg_operand operand, size_t scales,
                                 size_t integers)
{
    size_t floats = hg_round_up(scales, HG_PANEL) + integers / 2;
    return operand_at(hg_scratch_floats(&compute->operands[operand], floats), scales);
}

hg_packed hg_quantized_rows(const hg_compute *compute, hg_left_rows rows)
{
    return operand_at(compute->operands[HG_QUANTIZED_ROWS].data, rows.count);
}

static void add_terms_to_rows(const hg_kernels *kernels, int16_t *quantized, size_t count,
                              size_t depth)
{
    for (size_t row = 0; kernels->add_row_terms && row < count; row++)
        kernels->add_row_terms(quantized + row * hg_quantized_stride(depth), depth);
}

static HG_LOOP_BODY(quantize_some_rows)
{
    const quantizing *p = context;
    const hg_kernels *kernels = p->compute->kernels;
    float *activated = hg_scratch_floats(&p->compute->members.items[member], p->columns);
    for (size_t row = begin; row < end; row++) {
        const float *x = p->values + row * p->columns;
        if (p->activation) {
            kernels->activate(*p->activation, x, activated, p->columns);
            x = activated;
        }
        int16_t *quantized = p->into.panels + row * hg_quantized_stride(p->columns);
        p->into.scales[row] = kernels->quantize_row(x, p->columns, quantized);
        add_terms_to_rows(kernels, quantized, 1, p->columns);
    }
}

static hg_left_rows quantize_rows(hg_compute *compute, const hg_activation *activation,
                                  const float *values, size_t count, size_t width)
{
    hg_packed into =
        reserve_operand(compute, HG_QUANTIZED_ROWS, count, count * hg_quantized_stride(width));
    hg_team_run(hg_compute_team(compute), count, ROW_GRAIN, quantize_some_rows,
                &(quantizing){compute, values, count, width, into, activation});
    return (hg_left_rows){.count = count, .width = width};
}

hg_left_rows hg_left_rows_of(hg_compute *compute, const float *values, size_t count, size_t width)
{
    if (compute->precision == HG_INT16)
        return quantize_rows(compute, nullptr, values, count, width);
    return (hg_left_rows){.values = values, .count = count, .width = width};
}

hg_left_rows hg_left_rows_activated(hg_compute *compute, hg_activation kind, const float *x,
                                    size_t count, size_t width, float *room)
{
    if (compute->precision == HG_INT16)
        return quantize_rows(compute, &kind, x, count, width);
    hg_activate(compute, kind, x, room, count * width);
    return hg_left_rows_of(compute, room, count, width);
}

static HG_LOOP_BODY(multiply_some_columns)
{
    const multiplying *m = context;
    m->kernels->multiply(&m->product, begin, end);
}

/* A gradient is too large for the cache, so it is walked in the order in which it lies. */
static HG_LOOP_BODY(add_some_bands)
{
    const multiplying *m = context;
    for (size_t row = begin; row < end; row += OUTER_BAND) {
        hg_product band = m->product;
        band.rows = HG_MIN(end - row, OUTER_BAND);
        band.left += row * hg_quantized_stride(band.depth);
        band.left_scales += row;
        band.addend = band.out += row * band.columns;
        m->kernels->multiply(&band, 0, band.columns);
    }
}

static void multiply_int16(hg_compute *compute, hg_product product, size_t count, size_t grain,
                           hg_loop_body *task)
{
    bool shared = HG_MAX(product.rows, 8) * product.columns * product.depth >= SHARED_PRODUCT;
    hg_team_run(shared ? hg_compute_team(compute) : nullptr, count, grain, task,
                &(multiplying){compute->kernels, product});
}

static void multiply_rows(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, bool back,
                          const float *bias, const float *addend, float *out)
{
    size_t columns = back ? weights->columns : weights->rows;
    if (compute->precision == HG_FP32) {
        hg_blas_multiply(compute, &(hg_blas_product){x.values, weights->values, false, !back,
                                                     x.count, columns, x.width, bias, addend, out});
        return;
    }
    hg_packed left = hg_quantized_rows(compute, x);
    hg_packed right = hg_packed_of(weights, back ? HG_BY_COLUMN : HG_BY_ROW);
    multiply_int16(
        compute,
        (hg_product){left.panels, left.scales, right, x.count, columns, x.width, bias, addend, out},
        columns, HG_PANEL_GROUP, multiply_some_columns);
}

void hg_multiply(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, const float *bias,
                 const float *addend, float *out)
{
    multiply_rows(compute, x, weights, false, bias, addend, out);
}

void hg_multiply_back(hg_compute *compute, hg_left_rows dy, const hg_matrix *weights,
                      const float *addend, float *out)
{
    multiply_rows(compute, dy, weights, true, nullptr, addend, out);
}

/* Columns as quantized rows, by way of a few panels at a time. */
static HG_LOOP_BODY(quantize_some_columns)
{
    const quantizing *p = context;
    const hg_kernels *kernels = p->compute->kernels;
    int16_t *panels = hg_scratch_reserve(&p->compute->members.items[member],
                                         hg_packed_size(HG_STRIP, p->rows), sizeof *panels);
    for (size_t first = begin; first < end; first += HG_STRIP) {
        size_t count = HG_MIN(end - first, HG_STRIP);
        hg_packed strip = {panels, p->into.scales + first};
        kernels->pack_strip(p->values, p->rows, p->columns, first, count, strip);
        for (size_t i = 0; i < count; i += HG_PANEL) {
            int16_t *quantized = p->into.panels + (first + i) * hg_quantized_stride(p->rows);
            kernels->unpack(hg_packed_from(strip, p->rows, i).panels, p->rows, quantized);
            add_terms_to_rows(kernels, quantized, HG_PANEL, p->rows);
        }
    }
}

void hg_multiply_outer(hg_compute *compute, const float *dy, const float *x, size_t count,
                       const hg_matrix *shape, float *gradient)
{
    if (compute->precision == HG_FP32) {
        hg_blas_multiply(compute,
                         &(hg_blas_product){dy, x, true, false, shape->rows, shape->columns, count,
                                            nullptr, gradient, gradient});
        return;
    }
    size_t height = hg_round_up(shape->rows, HG_PANEL);
    hg_packed left =
        reserve_operand(compute, HG_OUTER_LEFT, height, height * hg_quantized_stride(count));
    hg_packed right = reserve_operand(compute, HG_OUTER_RIGHT, hg_packed_count(shape->columns),
                                      hg_packed_size(shape->columns, count));
    hg_team_run(hg_compute_team(compute), height, HG_STRIP, quantize_some_columns,
                &(quantizing){compute, dy, count, shape->rows, left, nullptr});
    hg_pack_columns(compute, x, count, shape->columns, right);
    multiply_int16(compute,
                   (hg_product){left.panels, left.scales, right, shape->rows, shape->columns, count,
                                nullptr, gradient, gradient},
                   shape->rows, OUTER_BAND, add_some_bands);
}
