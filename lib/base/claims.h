/* The files that a program reads and those that its user has it write, so that none is both. */
#ifndef HG_BASE_CLAIMS_H
#define HG_BASE_CLAIMS_H

#include "base/error.h"

/* Claims count only between these two calls, which a program makes and a user of the library does
 * not. If $HEADGATE_READS names a file, each input that has a path is added to it. */
[[nodiscard]] int hg_claims_start(hg_error *err);
void hg_claims_end();

/* Each fails if the file has been claimed the other way, under any name, and ignores what is no
 * regular file. A nullptr path or "-" is the standard stream. Any thread may call them. */
[[nodiscard]] int hg_claim_input(const char *path, hg_error *err);
[[nodiscard]] int hg_claim_output(const char *path, hg_error *err);
/* Claims the files of a folder that `names` lists, up to its nullptr. */
[[nodiscard]] int hg_claim_each(int (*claim)(const char *path, hg_error *err), const char *folder,
                                const char *const *names, hg_error *err);

#endif
