/* Ties a trained file to the model whose states it learnt from: its weights and its tokenizer. */
#ifndef HG_DETECT_MODEL_NOTES_H
#define HG_DETECT_MODEL_NOTES_H

#include "bert/model.h"
#include "nn/artefact.h"

/* As hg_artefact_notes. nullptr on failure. */
json_t *hg_model_notes(hg_artefact kind, const hg_cli *cli, const hg_model *model, hg_error *err);
/* Fails unless the file was trained on that model. `what` names it, as in "this profile". */
[[nodiscard]] int hg_model_notes_expect(const hg_tensor_file *file, const hg_model *model,
                                        const char *what, hg_error *err);

#endif
