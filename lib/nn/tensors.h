/* safetensors files: models' weights, and every artefact that headgate trains. */
#ifndef HG_NN_TENSORS_H
#define HG_NN_TENSORS_H

#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/job.h"
#include "base/json.h"

constexpr int HG_MAX_RANK = 8;

/* For messages: converts the pickles in a model's folder. It copies just the tensors that are
 * there, where a class of transformers' would make up a missing head. */
#define HG_UNPICKLE                                                                                \
    "python3 -c 'import glob, torch, safetensors.torch as s; s.save_file({k: "                     \
    "v.contiguous().clone() "                                                                      \
    "for f in glob.glob(\"pytorch_model*.bin\") for k, v in torch.load(f, \"cpu\", "               \
    "weights_only=True).items()}, \"model.safetensors\", {\"format\": \"pt\"})'"

typedef struct {
    const char *name;
    const char *type; /* as the format spells it: "F32", "BF16", "I16", "U8" and so on */
    size_t rank, shape[HG_MAX_RANK];
    const void *data; /* little-endian and row-major; in others' files, perhaps not aligned */
} hg_tensor;

size_t hg_tensor_elements(const hg_tensor *tensor);
hg_str hg_tensor_bytes(const hg_tensor *tensor);
bool hg_all_finite(const float *values, size_t count);
/* Widens F32, F16 or BF16 into `values`. Fails on other types, and on NaN or infinity. */
[[nodiscard]] int hg_tensor_to_floats(const hg_tensor *tensor, float *values, hg_error *err);

/* A mapped file. Its tensors and metadata last until it is closed. */
typedef struct {
    char *path;
    hg_str contents;
    json_t *header;
    hg_tensor *tensors; /* numbered as in `names` */
    hg_dictionary names;
} hg_tensor_file;

/* Checks the whole layout. Errors name the path and say what the file is instead, if they can. */
[[nodiscard]] hg_tensor_file *hg_tensor_file_open(const char *path, hg_error *err);
/* nullptr if absent. */
const hg_tensor *hg_tensor_file_find(const hg_tensor_file *file, const char *name);
/* "" if absent. */
const char *hg_tensor_file_metadata(const hg_tensor_file *file, const char *key);
/* Accepts nullptr. */
void hg_tensor_file_close(hg_tensor_file *file);
/* Writes the file whole or not at all, and not if an F32 tensor holds NaN or infinity. `metadata`
 * is a JSON object of strings, or nullptr. */
[[nodiscard]] int hg_tensor_file_write(const char *path, const hg_tensor *tensors, size_t count,
                                       json_t *metadata, hg_error *err);

#endif
