/* A corrector at work on records. */
#ifndef HG_CORRECT_RECORDS_H
#define HG_CORRECT_RECORDS_H

#include "correct/corrector.h"
#include "stream/header.h"

/* Declares `corrections` and `corrections2`. */
void hg_declare_corrections(hg_header *header, const hg_corrector *corrector);
/* Sets those fields and the texts. A record that changes loses what described its old text. */
[[nodiscard]] int hg_correct_records(hg_correcting *correcting, const hg_header *header,
                                     hg_record *const *records, size_t count, hg_arena *scratch,
                                     hg_error *err);

#endif
