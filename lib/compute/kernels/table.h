/* Compiles every kernel for the including file's instruction set. */
#include "compute/kernels/math.h"

#include "compute/kernels/elementwise.h"
#include "compute/kernels/multiply.h"
#include "compute/kernels/quantize.h"
#include "compute/kernels/small_product.h"

#include "compute/kernels/head.h"

#define KERNEL_TABLE(name, fast_int16, add_row_terms, multiply)                                    \
    {name,          fast_int16,      quantize_row, pack_rows,      pack_strip, unpack,             \
     add_row_terms, add_panel_terms, multiply,     multiply_small, activate,   activate_back,      \
     normalise,     normalise_back,  drop,         softmax,        scale_add,  dot,                \
     attend,        attend_back}
