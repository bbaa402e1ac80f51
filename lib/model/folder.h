/* From a model's name to its files. */
#ifndef HG_MODEL_FOLDER_H
#define HG_MODEL_FOLDER_H

#include "base/error.h"

/* A folder itself, or the snapshot of a fetched model. The caller frees it. nullptr on failure,
 * with a message that says what to fetch. */
[[nodiscard]] char *hg_model_folder(const char *name, hg_error *err);

#endif
