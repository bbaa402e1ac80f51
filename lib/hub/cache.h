/* Where models are on disk: the standard Hugging Face cache. Nothing here uses the network. */
#ifndef HG_HUB_CACHE_H
#define HG_HUB_CACHE_H

#include "base/error.h"
#include "base/str.h"

/* A model on the hub, and its place in the cache. */
typedef struct {
    char *id;       /* OWNER/NAME, or NAME */
    char *revision; /* a branch, tag or commit */
    char *folder;   /* holds blobs/, refs/ and snapshots/ */
    char *locks;
} hg_repository;

/* From "ID" or "ID@REVISION". Touches no file. Leaves nothing to free on failure. */
[[nodiscard]] int hg_repository_parse(hg_repository *repository, const char *name, hg_error *err);
/* The cached snapshot of its revision, or nullptr. The caller frees it. */
char *hg_repository_snapshot(const hg_repository *repository);
void hg_repository_free(hg_repository *repository);

/* `name` under $HF_HOME or its default. The caller frees it. */
char *hg_hub_home_path(const char *name);
/* The path in an environment variable with ~ and $VARIABLES expanded, or nullptr if it is unset.
 * The caller frees it. */
char *hg_hub_path_variable(const char *variable);
/* Whether an environment variable says yes, in one of the ways that huggingface_hub takes. */
bool hg_hub_switched_on(const char *variable);
/* Letters, digits, "-", "_" and inner single dots: safe both in a path and in a URL. */
bool hg_hub_is_plain_name(hg_str name);
/* Exactly `digits` lower-case hexadecimal digits. */
bool hg_hub_is_hash(hg_str text, size_t digits);

constexpr int HG_COMMIT_DIGITS = 40;

#endif
