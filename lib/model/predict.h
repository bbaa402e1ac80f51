/* The steps of tokenize and bert-predict, and the two in a row. */
#ifndef HG_MODEL_PREDICT_H
#define HG_MODEL_PREDICT_H

#include "model/stage.h"
#include "model/text_model.h"

/* Declares `tokens`, `segments`, `offsets` and `truncated`. */
void hg_declare_tokens(hg_header *header, hg_fingerprint tokenizer);
/* Sets those fields, by hg_tokenize. */
void hg_record_tokenize(hg_record *rec, const hg_tokenizer *tokenizer, const hg_str texts[2],
                        size_t limit, hg_tokens *tokens);
/* Sets the fields of hg_declare_prediction. */
[[nodiscard]] int hg_predict_step(const hg_model_batch *batch, hg_error *err);
/* Both steps, for a classifier. Of the first one's fields, the records get only `truncated`.
 * Resets `scratch`. */
[[nodiscard]] int hg_classify_records(hg_text_model *m, hg_record **records, size_t count,
                                      hg_arena *scratch, hg_error *err);

#endif
