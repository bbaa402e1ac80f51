#include "stream/header.h"

#include "base/version.h"

void hg_header_init(hg_header *header)
{
    *header = (hg_header){};
    header->derived = hg_record_new(&header->arena);
    header->metadata = hg_record_new(&header->arena);
}

static int parse_part(hg_header *header, const hg_record *whole, const char *name, hg_record **part,
                      hg_error *err)
{
    const hg_field *field = hg_record_find(whole, name);
    hg_record *parsed = field ? hg_record_parse(&header->arena, field->packed, err) : *part;
    if (!parsed)
        return hg_context(err, "\"%s\"", name);
    *part = parsed;
    return 0;
}

int hg_header_parse(hg_header *header, hg_str packed, hg_error *err)
{
    const hg_record *whole = hg_record_parse(&header->arena, packed, err);
    if (!whole)
        return -1;
    if (hg_record_value(whole, "stages").type != HG_ARRAY)
        return hg_fail(err, "no list of \"stages\"");
    hg_str stages = hg_record_find(whole, "stages")->packed;
    for (size_t left = hg_value_next(&stages).count; left; left--)
        hg_push(&header->stages, hg_value_skip(&stages));
    if (parse_part(header, whole, "derived", &header->derived, err) < 0)
        return -1;
    return parse_part(header, whole, "notes", &header->metadata, err);
}

void hg_header_pack(const hg_header *header, hg_buffer *packed)
{
    hg_pack_map(packed, 3);
    hg_pack_text(packed, hg_str_of("stages"));
    hg_pack_array(packed, header->stages.count);
    for (size_t i = 0; i < header->stages.count; i++)
        hg_buffer_add(packed, header->stages.items[i]);
    hg_pack_text(packed, hg_str_of("derived"));
    hg_record_pack(header->derived, packed);
    hg_pack_text(packed, hg_str_of("notes"));
    hg_record_pack(header->metadata, packed);
}

void hg_header_add_stage(hg_header *header, const hg_job *job)
{
    hg_buffer stage = {}, word = {};
    hg_pack_map(&stage, 2);
    hg_pack_text(&stage, hg_str_of("command"));
    hg_pack_array(&stage, job->command.count);
    for (size_t i = 0; i < job->command.count; i++) {
        word.size = 0;
        hg_buffer_add_visible(&word, hg_str_of(job->command.items[i])); /* paths may be any bytes */
        hg_pack_text(&stage, hg_buffer_str(&word));
    }
    hg_pack_text(&stage, hg_str_of("version"));
    hg_pack_text(&stage, hg_str_of(HG_VERSION));
    hg_push(&header->stages, hg_str_copy(&header->arena, hg_buffer_str(&stage)));
    hg_buffer_free(&stage);
    hg_buffer_free(&word);
}

void hg_header_free(hg_header *header)
{
    free(header->stages.items);
    hg_arena_free(&header->arena);
}

hg_str hg_header_fingerprint(const hg_header *header, const char *field)
{
    hg_value fingerprint = hg_record_value(header->derived, field);
    return fingerprint.type == HG_TEXT ? fingerprint.text : hg_str_of("");
}

static bool made_by_another(const hg_header *header, const char *field, const char *fingerprint)
{
    return hg_record_has(header->derived, field) &&
           !hg_str_is(hg_header_fingerprint(header, field), fingerprint);
}

void hg_header_declare(hg_header *header, const char *field, const char *fingerprint)
{
    field = hg_str_copy(&header->arena, hg_str_of(field)).data;
    if (made_by_another(header, field, fingerprint))
        header->redeclared = field;
    hg_record_set_text(header->derived, field, hg_str_of(fingerprint));
}

int hg_header_expect(const hg_header *header, const char *field, const char *fingerprint,
                     hg_error *err)
{
    if (!made_by_another(header, field, fingerprint))
        return 0;
    hg_str found = hg_header_fingerprint(header, field);
    return hg_fail(err,
                   "the stream's \"%s\" came from another model (fingerprint %.*s, not %s): give "
                   "every stage the same --model",
                   field, HG_BRIEF(found), fingerprint);
}

void hg_header_forget_derived(const hg_header *header, hg_record *rec)
{
    /* A stream that went through rec-export and rec-import has these, but no longer declares them.
     */
    static const char *const standard[] = {"tokens", "segments",   "offsets",    "logits",
                                           "pred",   "pred_label", "confidence", "gates",
                                           "mask",   "flip",       "lw"};
    for (size_t i = 0; i < HG_COUNT(standard); i++)
        hg_record_remove(rec, hg_str_of(standard[i]));
    for (size_t i = 0; i < header->derived->count; i++)
        hg_record_remove(rec, header->derived->fields[i].name);
}
