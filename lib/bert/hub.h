/* Where models are on disk: the standard Hugging Face cache. Nothing here uses the network. */
#ifndef HG_BERT_HUB_H
#define HG_BERT_HUB_H

#include "base/error.h"

/* The folder that --model means: a folder itself, or the snapshot of a fetched model. The caller
 * frees it. NULL on failure, with a message that says what to fetch. */
HG_MUST_USE char *hg_model_folder(const char *name, hg_error *err);

#endif
