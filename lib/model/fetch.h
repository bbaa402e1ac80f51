/* Downloads a model into the Hugging Face cache. Only this brings in libcurl and libcrypto. */
#ifndef HG_MODEL_FETCH_H
#define HG_MODEL_FETCH_H

#include <stddef.h>

#include "base/error.h"
#include "base/progress.h"

typedef struct {
    size_t retries;
    hg_progress_handler *progress;
} hg_fetch_settings;

/* Fetches the configuration, tokenizer and safetensors weights of "ID" or "ID@REVISION". When
 * offline or cut off from the hub, a complete cached copy will do. Returns the folder that
 * hg_model_folder will now give, which the caller frees, or nullptr. */
[[nodiscard]] char *hg_fetch_model(const char *name, hg_fetch_settings settings, hg_error *err);

#endif
