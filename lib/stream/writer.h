/* Writes a stream. One thread at a time. */
#ifndef HG_STREAM_WRITER_H
#define HG_STREAM_WRITER_H

#include "stream/header.h"

typedef struct hg_writer hg_writer;

/* Adds this stage to the header and writes it to job->output. Refuses a terminal. nullptr on
 * failure. */
[[nodiscard]] hg_writer *hg_writer_open(const hg_job *job, hg_header *header, bool gzip,
                                        hg_error *err);
[[nodiscard]] int hg_writer_put(hg_writer *writer, const hg_record *rec, hg_error *err);
/* Lets workers encode in parallel: appends the record's frame, for hg_writer_put_frames. */
[[nodiscard]] int hg_frame_record(const hg_record *rec, hg_buffer *frames, hg_error *err);
/* Cuts a record that no frame can hold down to what identifies it, and its texts if they fit. That
 * leaves room for an error message. */
void hg_cut_to_frame(hg_record *rec);
[[nodiscard]] int hg_writer_put_frames(hg_writer *writer, hg_str frames, uint64_t count,
                                       hg_error *err);
[[nodiscard]] int hg_writer_flush(hg_writer *writer, hg_error *err);
/* Writes the end frame and commits. Skip it after a failure, so that later stages fail too. */
[[nodiscard]] int hg_writer_finish(hg_writer *writer, hg_error *err);
/* Accepts nullptr. Never writes the end frame. */
void hg_writer_free(hg_writer *writer);

#endif
