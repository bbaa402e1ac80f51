/* Ties a trained file to the model whose states it learnt from: its weights and its tokenizer. */
#ifndef HG_MODEL_TRAINED_ON_H
#define HG_MODEL_TRAINED_ON_H

#include "model/model.h"
#include "nn/artefact.h"

/* As hg_artefact_metadata. nullptr on failure. */
json_t *hg_model_metadata(hg_artefact kind, const hg_job *job, const hg_model *model,
                          hg_error *err);
/* Fails unless the file was trained on that model. `what` names it, as in "this profile". */
[[nodiscard]] int hg_model_metadata_expect(const hg_tensor_file *file, const hg_model *model,
                                           const char *what, hg_error *err);

#endif
