/* Whole files and folders. */
#ifndef HG_BASE_FILE_H
#define HG_BASE_FILE_H

#include "base/error.h"
#include "base/str.h"

/* Maps a regular file read-only. Errors name the path. */
[[nodiscard]] int hg_file_map(const char *path, hg_str *contents, hg_error *err);
/* Accepts a zeroed or empty string. */
void hg_file_unmap(hg_str contents);
bool hg_is_file(const char *path);
bool hg_is_folder(const char *path);
/* Like mkdir -p. */
[[nodiscard]] int hg_make_folders(const char *path, hg_error *err);
/* Raises this process's limit on open files as far as it may. */
void hg_allow_many_files();
/* The variable's value, or nullptr if it is unset or empty. */
const char *hg_environment(const char *name);
/* `name` under $XDG_CACHE_HOME or ~/.cache. The caller frees it. */
char *hg_user_cache_path(const char *name);
/* `name` under $HEADGATE_CACHE, by default the user's cache folder "headgate". The caller frees it.
 */
char *hg_cache_path(const char *name);

#endif
