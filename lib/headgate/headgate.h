/* The library as other programs see it: see libheadgate(3). This header and those that it includes
 * are installed, and the shared library exports what they declare and nothing else. */
#ifndef HG_HEADGATE_H
#define HG_HEADGATE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "cli/cli.h"
#include "stream/filter.h"
#include "stream/reader.h"
#include "stream/writer.h"
#include "tokenizer/tokenizer.h"

/* What one of the programs does to a record, with that program's defaults and the same result. A
 * step reads `text`, and `text2` of a pair. One thread at a time. */
typedef struct hg_step hg_step;

/* These three give nullptr on failure. A string after the first may be nullptr: the default. */

/* tokenize and bert-predict, for a classifier: sets `logits`, `pred`, `pred_label`, `confidence`
 * and `truncated`. */
[[nodiscard]] hg_step *hg_classify_step(const char *model, const char *task, hg_error *err);
/* scrnn-correct, where "english" is the default corrector: sets the texts and `corrections`. */
[[nodiscard]] hg_step *hg_correct_step(const char *corrector, hg_error *err);
/* guard-predict: classifies, and sets `score`, `flagged`, `suspects` and `repaired`. The model and
 * the corrector are for a detector whose parts have moved. */
[[nodiscard]] hg_step *hg_guard_step(const char *detector, const char *model, const char *corrector,
                                     hg_error *err);

/* For records of a stream, before its header is written: declares the step's fields there. The
 * header must last as long as the step is run. */
void hg_step_start(hg_step *step, hg_header *header);
/* For another thread, after any hg_step_start. It shares the weights, and is freed first. */
hg_step *hg_step_copy(const hg_step *step);
/* Faster on many records than on one at a time. Passes error records by; a guard flags them. Fails
 * on a text that is missing or not UTF-8, with some of the records done, and can be run again. */
[[nodiscard]] int hg_step_run(hg_step *step, hg_record *const *records, size_t count,
                              hg_error *err);
/* Accepts nullptr. */
void hg_step_free(hg_step *step);

#ifdef __cplusplus
}
#endif

#endif
