#include "nn/parameters.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/random.h"
#include "nn/artefact.h"

hg_parameter *hg_parameters_add(hg_parameters *set, hg_parameter_role role, size_t rows,
                                size_t columns, const char *name_format, ...)
{
    char name[HG_MAX_NAME];
    va_list values;
    va_start(values, name_format);
    vsnprintf(name, sizeof name, name_format, values);
    va_end(values);
    hg_parameter *parameter = hg_alloc(1, sizeof *parameter);
    *parameter =
        (hg_parameter){hg_format("%s", name), role, {.rows = rows, .columns = columns}, nullptr};
    hg_push(&set->list, parameter);
    return parameter;
}

void *hg_parameters_own(hg_parameters *set, size_t count, size_t size)
{
    void *memory = memset(hg_alloc_aligned(count, size), 0, count * size);
    hg_push(&set->owned, memory);
    return memory;
}

static float *own_values(hg_parameters *set, hg_parameter *parameter)
{
    if (!parameter->matrix.values)
        parameter->matrix.values =
            hg_parameters_own(set, hg_parameter_size(parameter), sizeof(float));
    return parameter->matrix.values;
}

void hg_parameters_allocate(hg_parameters *set)
{
    for (size_t i = 0; i < set->list.count; i++)
        own_values(set, set->list.items[i]);
}

void hg_parameter_draw_normal(hg_parameters *set, hg_parameter *parameter, double spread,
                              uint64_t seed)
{
    float *values = own_values(set, parameter);
    hg_random random = {seed};
    for (size_t i = 0; i < hg_parameter_size(parameter); i++) {
        double radius = sqrt(-2 * log(1 - hg_random_unit(&random)));
        values[i] = (float)(spread * radius * cos(2 * M_PI * hg_random_unit(&random)));
    }
}

void hg_parameter_draw_uniform(hg_parameters *set, hg_parameter *parameter, double spread,
                               uint64_t seed)
{
    float *values = own_values(set, parameter);
    hg_random random = {seed};
    for (size_t i = 0; i < hg_parameter_size(parameter); i++)
        values[i] = (float)(spread * (2 * hg_random_unit(&random) - 1));
}

hg_tensor hg_parameter_tensor(const hg_parameter *parameter)
{
    const hg_matrix *matrix = &parameter->matrix;
    if (parameter->role == HG_VECTOR_ROLE)
        return (hg_tensor){
            parameter->name, "F32", 1, {hg_parameter_size(parameter)}, matrix->values};
    return (hg_tensor){parameter->name, "F32", 2, {matrix->rows, matrix->columns}, matrix->values};
}

static int check_shape(const hg_parameter *parameter, const hg_tensor *tensor, hg_error *err)
{
    hg_tensor wanted = hg_parameter_tensor(parameter);
    if (tensor->rank == wanted.rank &&
        memcmp(tensor->shape, wanted.shape, wanted.rank * sizeof *wanted.shape) == 0)
        return 0;
    return hg_fail(err, "%s should have the shape %zu x %zu, and does not", tensor->name,
                   parameter->matrix.rows, parameter->matrix.columns);
}

int hg_parameter_load(hg_parameters *set, hg_parameter *parameter, const hg_tensor *tensor,
                      hg_error *err)
{
    if (check_shape(parameter, tensor, err) < 0)
        return -1;
    return hg_tensor_to_floats(tensor, own_values(set, parameter), err);
}

int hg_parameters_load(hg_parameters *set, const hg_tensor_file *file, hg_error *err)
{
    for (size_t i = 0; i < set->list.count; i++) {
        hg_parameter *parameter = set->list.items[i];
        const hg_tensor *tensor = hg_tensor_file_find(file, parameter->name);
        if (!tensor)
            return hg_fail(err, "%s: it has no tensor %s", file->path, parameter->name);
        if (hg_parameter_load(set, parameter, tensor, err) < 0)
            return hg_context(err, "%s", file->path);
    }
    return 0;
}

hg_tensor *hg_parameters_tensors(const hg_parameters *set)
{
    hg_tensor *tensors = hg_alloc(set->list.count, sizeof *tensors);
    for (size_t i = 0; i < set->list.count; i++)
        tensors[i] = hg_parameter_tensor(set->list.items[i]);
    return tensors;
}

int hg_parameters_save(const hg_parameters *set, const hg_tensor *extra, size_t extra_count,
                       const char *path, json_t *metadata, hg_error *err)
{
    size_t count = set->list.count;
    hg_tensor *tensors =
        hg_resize(hg_parameters_tensors(set), count + extra_count, sizeof *tensors);
    for (size_t i = 0; i < extra_count; i++)
        tensors[count++] = extra[i];
    int rc = hg_artefact_write(path, tensors, count, metadata, err);
    free(tensors);
    return rc;
}

void hg_parameters_remember(const hg_parameters *set, hg_scratch *store)
{
    size_t total = 0;
    for (size_t i = 0; i < set->list.count; i++)
        total += hg_parameter_size(set->list.items[i]);
    float *next = hg_scratch_floats(store, total);
    for (size_t i = 0; i < set->list.count; i++)
        next = mempcpy(next, set->list.items[i]->matrix.values,
                       hg_parameter_size(set->list.items[i]) * sizeof *next);
}

void hg_parameters_restore(const hg_parameters *set, const hg_scratch *store)
{
    const float *next = store->data;
    for (size_t i = 0; i < set->list.count; next += hg_parameter_size(set->list.items[i++]))
        memcpy(set->list.items[i]->matrix.values, next,
               hg_parameter_size(set->list.items[i]) * sizeof *next);
}

void hg_parameters_unfreeze(hg_parameters *set)
{
    for (size_t i = 0; i < set->list.count; i++) {
        hg_parameter *parameter = set->list.items[i];
        if (!parameter->gradient)
            parameter->gradient =
                hg_parameters_own(set, hg_parameter_size(parameter), sizeof(float));
    }
}

void hg_parameter_pack(hg_parameter *parameter, hg_compute *compute, bool backward)
{
    if (parameter->role != HG_MATRIX_ROLE)
        return;
    hg_matrix_pack(compute, &parameter->matrix, HG_BY_ROW);
    if (backward)
        hg_matrix_pack(compute, &parameter->matrix, HG_BY_COLUMN);
}

void hg_parameters_pack(hg_parameters *set, hg_compute *compute, bool backward)
{
    for (size_t i = 0; i < set->list.count; i++)
        hg_parameter_pack(set->list.items[i], compute, backward);
}

void hg_parameters_free(hg_parameters *set)
{
    for (size_t i = 0; i < set->list.count; i++) {
        hg_matrix_free_packings(&set->list.items[i]->matrix);
        free(set->list.items[i]->name);
        free(set->list.items[i]);
    }
    for (size_t i = 0; i < set->owned.count; i++)
        free(set->owned.items[i]);
    free(set->list.items);
    free(set->owned.items);
    *set = (hg_parameters){};
}
