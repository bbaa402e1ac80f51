/* A stream's header: who wrote it, and what its derived fields were made with. */
#ifndef HG_STREAM_HEADER_H
#define HG_STREAM_HEADER_H

#include "base/job.h"
#include "stream/record.h"

/* Each member is a record in `arena`, so a header must stay where it was initialised. */
typedef struct {
    hg_arena arena;
    HG_VECTOR(hg_str) stages; /* each a packed map of `command` and `version` */
    hg_record *derived;       /* fields that describe the current text: name to fingerprint */
    hg_record *metadata;      /* for later stages, such as the class names; packed as "notes" */
    const char *redeclared;   /* a field whose fingerprint this stage has replaced, if any */
} hg_header;

void hg_header_init(hg_header *header);
[[nodiscard]] int hg_header_parse(hg_header *header, hg_str packed, hg_error *err);
void hg_header_pack(const hg_header *header, hg_buffer *packed);
void hg_header_add_stage(hg_header *header, const hg_job *job);
void hg_header_free(hg_header *header);

/* Says that this stage writes `field` from the text, with the tokenizer or model so identified. */
void hg_header_declare(hg_header *header, const char *field, const char *fingerprint);
/* The field's fingerprint, or an empty string. */
hg_str hg_header_fingerprint(const hg_header *header, const char *field);
/* Fails if the stream's `field` was made with another fingerprint. */
[[nodiscard]] int hg_header_expect(const hg_header *header, const char *field,
                                   const char *fingerprint, hg_error *err);
/* For a filter that has changed the record's text: removes the fields that described the old. */
void hg_header_forget_derived(const hg_header *header, hg_record *rec);

#endif
