/* A model folder's weights: one safetensors file, or several with an index. */
#ifndef HG_ENCODER_CHECKPOINT_H
#define HG_ENCODER_CHECKPOINT_H

#include "base/fingerprint.h"
#include "encoder/config.h"
#include "nn/parameters.h"

#define HG_WEIGHTS "model.safetensors"
#define HG_WEIGHTS_INDEX "model.safetensors.index.json"
#define HG_WEIGHTS_KEY "transformers_weights"

typedef struct {
    const char *folder;
    const char *tensor_prefix; /* the family's, which a bare encoder's names lack */
    HG_VECTOR(hg_tensor_file *) files;
    uint64_t stamp; /* changes whenever a file does, and takes no reading */
} hg_checkpoint;

/* The file or index that config.json names in place of the usual ones, or nullptr. */
[[nodiscard]] int hg_checkpoint_named_file(const json_t *config, const char **name, hg_error *err);
/* Borrows the folder's name. Close it after a failure too. */
[[nodiscard]] int hg_checkpoint_open(hg_checkpoint *checkpoint, const char *folder,
                                     const hg_config *config, hg_error *err);
/* Also under the names that bare encoders and older files use. nullptr if absent. */
const hg_tensor *hg_checkpoint_find(const hg_checkpoint *checkpoint, const char *name);
[[nodiscard]] int hg_checkpoint_load(const hg_checkpoint *checkpoint, hg_parameters *set,
                                     hg_parameter *parameter, hg_error *err);
/* Of the files' contents. It reads them whole. */
hg_fingerprint hg_checkpoint_fingerprint(const hg_checkpoint *checkpoint);
void hg_checkpoint_close(hg_checkpoint *checkpoint);

#endif
