#include "report/gallery.h"

#include "base/utf8.h"
#include "report/markup.h"
#include "report/svg.h"
#include "stream/edits.h"

constexpr int CONTEXT_BYTES = 100;
constexpr int MOST_ATTACKS = 50;
constexpr int MOST_ORIGINALS = 2000;
constexpr int MOST_GATES = 4096;

static const struct {
    const char *text, *original, *edits;
} sides[2] = {{"text", "original", "edits"}, {"text2", "original2", "edits2"}};

/* Without the middle, if it is long. */
static void put_stretch(hg_buffer *out, hg_str text)
{
    if (text.size > (size_t)3 * CONTEXT_BYTES) {
        hg_markup_text(out, hg_str_slice(text, 0, hg_utf8_back(text, CONTEXT_BYTES + 1)));
        hg_buffer_printf(out, " <small>[…]</small> ");
        text = hg_str_slice(text, hg_utf8_back(text, text.size - CONTEXT_BYTES + 1), text.size);
    }
    hg_markup_text(out, text);
}

static void put_change(hg_buffer *out, hg_str before, hg_str after)
{
    hg_buffer_printf(out, "<del>");
    put_stretch(out, before);
    hg_buffer_printf(out, "</del><ins>");
    put_stretch(out, after);
    hg_buffer_printf(out, "</ins>");
}

static bool take(hg_str *rest, hg_str prefix)
{
    if (prefix.size > rest->size || !hg_str_equal(hg_str_slice(*rest, 0, prefix.size), prefix))
        return false;
    *rest = hg_str_slice(*rest, prefix.size, rest->size);
    return true;
}

/* False unless the list leads from the original to the text. */
static bool put_edits(hg_buffer *out, hg_str original, hg_str text, hg_str packed)
{
    hg_value list = hg_value_next(&packed);
    size_t done = 0;
    for (size_t i = 0; list.type == HG_ARRAY && i < list.count; i++) {
        hg_text_edit edit;
        if (!hg_edit_next(&packed, &edit) || edit.offset < done || edit.offset > original.size)
            return false;
        hg_str same = hg_str_slice(original, done, edit.offset);
        hg_str rest = hg_str_slice(original, edit.offset, original.size);
        if (!take(&rest, edit.before) || !take(&text, same) || !take(&text, edit.after))
            return false;
        put_stretch(out, same);
        put_change(out, edit.before, edit.after);
        done = edit.offset + edit.before.size;
    }
    put_stretch(out, text);
    return hg_str_equal(hg_str_slice(original, done, original.size), text);
}

static hg_str text_of(const hg_record *rec, const char *name)
{
    hg_value value = hg_record_value(rec, name);
    return value.type == HG_TEXT ? value.text : hg_str_of("");
}

static void put_texts(hg_buffer *out, const hg_record *rec)
{
    for (size_t side = 0; side < 2 && hg_record_has(rec, sides[side].text); side++) {
        hg_str text = text_of(rec, sides[side].text), original = text_of(rec, sides[side].original);
        const hg_field *edits = hg_record_find(rec, sides[side].edits);
        hg_buffer_printf(out, "<p class=text dir=auto>");
        size_t start = out->size;
        if (!put_edits(out, original, text, edits ? edits->packed : hg_str_of("\xc0"))) {
            out->size = start;
            put_change(out, original, text);
        }
        hg_buffer_printf(out, "</p>");
    }
}

static void put_verdict(hg_buffer *out, hg_labels labels, const hg_record *rec, const char *class,
                        const char *confidence)
{
    int64_t index;
    double probability;
    hg_error absent;
    hg_buffer_printf(out, "<td class=verdict>");
    if (hg_record_get_int(rec, class, &index, &absent) < 0)
        return;
    if ((uint64_t)index < labels.count)
        hg_markup_text(out, labels.names[index]);
    else
        hg_buffer_printf(out, "%lld", (long long)index);
    if (hg_record_get_real(rec, confidence, &probability, &absent) == 0)
        hg_buffer_printf(out, " <small>%.0f%%</small>", 100 * probability);
}

static bool is_success(const hg_record *rec)
{
    return hg_str_is(text_of(rec, "status"), "success");
}

/* The same for an original and its attacks. */
static hg_str input_key(const hg_record *rec, uint64_t key[2])
{
    for (size_t side = 0; side < 2; side++)
        key[side] = hg_str_hash(text_of(rec, sides[side].original), 0);
    return (hg_str){(const char *)key, 2 * sizeof *key};
}

/* Counts the record if its attack has a place left. */
static bool claim_place(hg_gallery *gallery, const hg_record *rec)
{
    hg_str name = text_of(rec, "attack");
    if (hg_dictionary_find(&gallery->attacks, name) < 0) {
        if (gallery->shown.count == MOST_ATTACKS)
            return false;
        hg_push(&gallery->shown, 0);
    }
    return gallery->shown.items[hg_dictionary_add(&gallery->attacks, name)]++ < gallery->each;
}

void hg_gallery_offer_edits(hg_gallery *gallery, hg_labels labels, const hg_record *rec)
{
    uint64_t key[2];
    hg_str input = input_key(rec, key);
    if (!is_success(rec) || hg_dictionary_find(&gallery->inputs, input) >= 0 ||
        !claim_place(gallery, rec))
        return;
    hg_dictionary_add(&gallery->inputs, input);
    hg_buffer *out = &gallery->html;
    hg_buffer_printf(out, "<tr>");
    hg_markup_element(out, "th", text_of(rec, "attack"));
    hg_buffer_printf(out, "<td>");
    put_texts(out, rec);
    put_verdict(out, labels, rec, "original_pred", "original_confidence");
    put_verdict(out, labels, rec, "attacked_pred", "attacked_confidence");
    hg_buffer_printf(out, "\n");
}

static void remember_mask(hg_gallery *gallery, hg_str input, const int32_t *mask, size_t size)
{
    size_t known = gallery->inputs.keys.count;
    if (known == MOST_ORIGINALS || (size_t)hg_dictionary_add(&gallery->inputs, input) < known)
        return;
    gallery->mask_size = size;
    for (size_t i = 0; i < size; i++)
        hg_push(&gallery->masks, mask[i]);
}

static void put_masks(hg_buffer *out, const hg_record *rec, const int32_t *before,
                      const int32_t *after, size_t size, size_t heads)
{
    size_t differences = 0;
    for (size_t i = 0; i < size; i++)
        differences += !before[i] != !after[i];
    hg_buffer_printf(out, "<figure class=masks><div>");
    hg_svg_mask(out, "Gate mask of the original", before, nullptr, size / heads, heads);
    hg_buffer_printf(out, "<small>original</small></div><div>");
    hg_svg_mask(out, "Gate mask of the attack", after, before, size / heads, heads);
    hg_markup_element(out, "small", text_of(rec, "attack"));
    hg_buffer_printf(out, "</div><figcaption>");
    put_texts(out, rec);
    hg_buffer_printf(out, "<small>%zu of %zu heads differ</small></figcaption></figure>\n",
                     differences, size);
}

void hg_gallery_offer_masks(hg_gallery *gallery, hg_header *header, const hg_record *rec)
{
    int32_t *mask;
    size_t size;
    hg_error absent;
    if (!hg_record_has(rec, "mask") || hg_record_get_ints(rec, "mask", &mask, &size, &absent) < 0 ||
        !size || size > MOST_GATES || (gallery->mask_size && size != gallery->mask_size))
        return;
    uint64_t key[2];
    hg_str input = input_key(rec, key);
    if (hg_str_is(text_of(rec, "attack"), "none"))
        remember_mask(gallery, input, mask, size);
    int32_t original = hg_dictionary_find(&gallery->inputs, input);
    if (!is_success(rec) || original < 0 || !claim_place(gallery, rec))
        return;
    size_t heads = (size_t)hg_record_value(header->metadata, "heads_per_layer").integer;
    put_masks(&gallery->html, rec, gallery->masks.items + (size_t)original * size, mask, size,
              heads && size % heads == 0 ? heads : size);
}

void hg_gallery_free(hg_gallery *gallery)
{
    hg_buffer_free(&gallery->html);
    hg_dictionary_free(&gallery->attacks);
    hg_dictionary_free(&gallery->inputs);
    free(gallery->shown.items);
    free(gallery->masks.items);
}
