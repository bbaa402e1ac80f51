/* A network's named weights: one list that loading, saving, packing and optimisers all walk. */
#ifndef HG_NN_PARAMETERS_H
#define HG_NN_PARAMETERS_H

#include "compute/product.h"
#include "nn/tensors.h"

constexpr int HG_MAX_NAME = 256;

typedef enum {
    HG_VECTOR_ROLE, /* a bias or LayerNorm scale: one row, rank 1 in files, never decayed */
    HG_TABLE_ROLE,  /* rows are looked up */
    HG_MATRIX_ROLE, /* multiplied, so packed for int16 */
} hg_parameter_role;

typedef struct {
    char *name;
    hg_parameter_role role;
    hg_matrix matrix;
    float *gradient; /* nullptr while frozen. Backward passes add to it. */
} hg_parameter;

/* Start it zeroed. */
typedef struct {
    HG_VECTOR(hg_parameter *) list;
    HG_VECTOR(void *) owned; /* what is not mapped from a file */
} hg_parameters;

static inline size_t hg_parameter_size(const hg_parameter *parameter)
{
    return parameter->matrix.rows * parameter->matrix.columns;
}

/* It has no values yet. The pointer lasts as long as the set. */
[[gnu::format(printf, 5, 6)]] hg_parameter *hg_parameters_add(hg_parameters *set,
                                                              hg_parameter_role role, size_t rows,
                                                              size_t columns,
                                                              const char *name_format, ...);
/* Zeroed memory that the set frees. */
void *hg_parameters_own(hg_parameters *set, size_t count, size_t size);
/* Gives zeros to each parameter that has no values yet. */
void hg_parameters_allocate(hg_parameters *set);
/* Gives the parameter values of its own, drawn from N(0, spread²) or U(-spread, spread). */
void hg_parameter_draw_normal(hg_parameters *set, hg_parameter *parameter, double spread,
                              uint64_t seed);
void hg_parameter_draw_uniform(hg_parameters *set, hg_parameter *parameter, double spread,
                               uint64_t seed);
/* Copies the tensor's values in, checking their shape and that they are finite. */
[[nodiscard]] int hg_parameter_load(hg_parameters *set, hg_parameter *parameter,
                                    const hg_tensor *tensor, hg_error *err);
/* The same for every parameter, by name. */
[[nodiscard]] int hg_parameters_load(hg_parameters *set, const hg_tensor_file *file, hg_error *err);
/* In F32, borrowing the name and values. */
hg_tensor hg_parameter_tensor(const hg_parameter *parameter);
/* The same for every parameter. The caller frees the array. */
hg_tensor *hg_parameters_tensors(const hg_parameters *set);

/* Writes the parameters, then any `extra` tensors, as hg_artefact_write does. */
[[nodiscard]] int hg_parameters_save(const hg_parameters *set, const hg_tensor *extra,
                                     size_t extra_count, const char *path, json_t *metadata,
                                     hg_error *err);
/* Copies all values to `store`, and back: for keeping the best epoch. */
void hg_parameters_remember(const hg_parameters *set, hg_scratch *store);
void hg_parameters_restore(const hg_parameters *set, const hg_scratch *store);

/* Gives every parameter a zeroed gradient. */
void hg_parameters_unfreeze(hg_parameters *set);
/* For int16, (re)packs the matrices, for backward passes too if asked. Call it after any change. */
void hg_parameters_pack(hg_parameters *set, hg_compute *compute, bool backward);
void hg_parameter_pack(hg_parameter *parameter, hg_compute *compute, bool backward);
void hg_parameters_free(hg_parameters *set);

#endif
