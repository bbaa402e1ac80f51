/* What the harnesses share. Each is one function, which libFuzzer or replay.c calls with an input,
 * and which aborts if the library breaks a promise. Refusing the input is no fault. */
#ifndef FUZZ_H
#define FUZZ_H

#include "base/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
[[noreturn]] void fuzz_abort(const char *file, int line, const char *condition);

/* A folder under $TMPDIR that lasts as long as the process. */
const char *fuzz_folder();
/* `name` in that folder. Paths last until fuzz_clear. */
const char *fuzz_path(const char *name);
const char *fuzz_write(const char *name, hg_str contents);
/* Writes the files of a bundle, in which a line "==> NAME" starts each. Only `names`, which ends
 * with nullptr, are written. Returns the text before the first. */
hg_str fuzz_unpack(hg_str bundle, const char *const *names);
/* Removes the files. */
void fuzz_clear();

/* As hg_str_split, with a separator of several bytes. */
bool fuzz_split(hg_str *rest, const char *separator, hg_str *part);
/* The command line of a program that reads *input and writes `output`. */
hg_job fuzz_job(const char **input, const char *output);

#endif
