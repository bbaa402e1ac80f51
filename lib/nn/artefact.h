/* Files that headgate trains: safetensors whose metadata says what they are and what made them. */
#ifndef HG_NN_ARTEFACT_H
#define HG_NN_ARTEFACT_H

#include "nn/tensors.h"

typedef struct {
    const char *format; /* such as "headgate-advnet" */
    int version;
    const char *maker; /* the program that writes it, for messages */
} hg_artefact;

/* Metadata with `format`, `version`, `command` and `model` (a fingerprint, or ""). The caller may
 * add strings, and releases it with json_decref. */
json_t *hg_artefact_metadata(hg_artefact kind, const hg_job *job, const char *model_fingerprint);
/* As hg_tensor_file_write, adding a checksum of the tensors. */
[[nodiscard]] int hg_artefact_write(const char *path, const hg_tensor *tensors, size_t count,
                                    json_t *metadata, hg_error *err);
/* Refuses another format, a later version and damaged tensors. nullptr on failure. */
[[nodiscard]] hg_tensor_file *hg_artefact_open(hg_artefact kind, const char *path, hg_error *err);

#endif
