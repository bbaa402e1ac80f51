/* Writes a trained model as a Hugging Face folder. */
#ifndef HG_MODEL_SAVE_H
#define HG_MODEL_SAVE_H

#include "model/model.h"

/* For before the work: refuses the model's own folder, and anything that is not a folder. */
[[nodiscard]] int hg_model_check_destination(const hg_model *model, const char *folder,
                                             hg_error *err);
/* Writes the weights, the tokenizer, losses.tsv and config.json to job->output, replacing a model
 * there and leaving other files alone. The folder never holds config.json beside another model's
 * files. */
[[nodiscard]] int hg_model_save(const hg_model *model, hg_head *const *heads, size_t head_count,
                                hg_str losses, const hg_job *job, hg_error *err);

#endif
