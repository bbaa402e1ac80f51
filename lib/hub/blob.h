/* One file's contents in the Hugging Face cache, where they are named by their hash. */
#ifndef HG_HUB_BLOB_H
#define HG_HUB_BLOB_H

#include "base/progress.h"
#include "hub/client.h"

typedef struct {
    const hg_repository *repository;
    const char *name, *remote_path;
    const char *place; /* in the snapshot */
    hg_hub_file file;
    size_t retries; /* in a row that bring nothing new */
    hg_progress_handler *progress;
} hg_blob_request;

/* Leaves the right bytes at `place`, downloading what is missing or damaged. Other processes may be
 * doing the same. An unfinished download is kept, and the next call carries on from it. */
[[nodiscard]] int hg_blob_fetch(hg_hub_client *client, const hg_blob_request *request,
                                hg_error *err);
/* Whether `place` links to a blob whose bytes no longer have the SHA-256 that names it. */
bool hg_blob_is_damaged(const char *place);

#endif
