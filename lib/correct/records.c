#include "correct/records.h"

#include "stream/edits.h"

static const struct {
    const char *text, *corrections;
} sides[2] = {{"text", "corrections"}, {"text2", "corrections2"}};

void hg_declare_corrections(hg_header *header, const hg_corrector *corrector)
{
    hg_fingerprint fingerprint = hg_corrector_fingerprint(corrector);
    for (size_t side = 0; side < 2; side++)
        hg_header_declare(header, sides[side].corrections, fingerprint.hex);
}

static void write_side(hg_record *rec, size_t side, const hg_corrected *result, hg_buffer *packed)
{
    packed->size = 0;
    hg_pack_array(packed, result->count);
    for (const hg_correction *c = result->corrections; c < result->corrections + result->count; c++)
        hg_pack_edit(packed, (hg_text_edit){c->offset, c->before, c->after});
    if (result->count)
        hg_record_set_text(rec, sides[side].text, result->text);
    hg_record_set_packed(rec, hg_str_of(sides[side].corrections), hg_buffer_str(packed));
}

int hg_correct_records(hg_correcting *correcting, const hg_header *header,
                       hg_record *const *records, size_t count, hg_arena *scratch, hg_error *err)
{
    hg_arena_reset(scratch);
    hg_str *texts = hg_arena_alloc(scratch, 2 * count, sizeof *texts);
    hg_corrected *results = hg_arena_alloc(scratch, 2 * count, sizeof *results);
    for (size_t i = 0; i < count; i++)
        if (hg_record_get_texts(records[i], texts + 2 * i, err) < 0)
            return -1;
    hg_correct(correcting, texts, 2 * count, scratch, results);
    hg_buffer packed = {};
    for (size_t i = 0; i < count; i++) {
        if (results[2 * i].count || results[2 * i + 1].count)
            hg_header_forget_derived(header, records[i]);
        for (size_t side = 0; side < 2 && texts[2 * i + side].data; side++)
            write_side(records[i], side, &results[2 * i + side], &packed);
    }
    hg_buffer_free(&packed);
    return 0;
}
