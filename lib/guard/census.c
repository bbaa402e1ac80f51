#include "guard/census.h"

#include "table/source.h"

static hg_str bytes_of(const uint64_t *hash)
{
    return (hg_str){(const char *)hash, sizeof *hash};
}

/* Messages from one template differ only in their codes, dates and sums. */
static void add_without_numbers(hg_buffer *plain, hg_str text)
{
    bool in_number = false;
    for (size_t i = 0; i < text.size; i++) {
        bool digit = text.data[i] >= '0' && text.data[i] <= '9';
        if (!digit || !in_number)
            hg_buffer_add_byte(plain, digit ? '0' : text.data[i]);
        in_number = digit;
    }
}

hg_kinship hg_kinship_of(hg_kin *kin, const hg_record *rec)
{
    hg_buffer plain = {};
    add_without_numbers(&plain, hg_record_value(rec, "text").text);
    add_without_numbers(&plain, hg_record_value(rec, "text2").text);
    char folded[HG_SOURCE_SIZE];
    hg_source_of((hg_str[2]){hg_buffer_str(&plain)}, &kin->scratch, folded);
    hg_buffer_free(&plain);
    uint64_t wording = hg_str_hash((hg_str){folded, sizeof folded}, 0);
    const hg_field *source = hg_record_find(rec, "source");
    return (hg_kinship){source ? hg_str_hash(source->packed, 0) : wording, wording};
}

void hg_kin_add(hg_kin *kin, hg_kinship kinship)
{
    hg_dictionary_add(&kin->sources, bytes_of(&kinship.source));
    hg_dictionary_add(&kin->wordings, bytes_of(&kinship.wording));
}

bool hg_kin_has(const hg_kin *kin, hg_kinship kinship)
{
    return hg_dictionary_find(&kin->sources, bytes_of(&kinship.source)) >= 0 ||
           hg_dictionary_find(&kin->wordings, bytes_of(&kinship.wording)) >= 0;
}

void hg_kin_free(hg_kin *kin)
{
    hg_dictionary_free(&kin->sources);
    hg_dictionary_free(&kin->wordings);
    hg_buffer_free(&kin->scratch);
}

static int count(hg_census *census, const hg_record *rec, hg_error *err)
{
    hg_census_entry entry = {};
    if (hg_record_get_texts(rec, entry.texts, err) < 0)
        return -1;
    entry.kinship = hg_kinship_of(&census->seen, rec);
    if (hg_kin_has(&census->seen, entry.kinship))
        hg_kin_add(&census->repeated, entry.kinship);
    hg_kin_add(&census->seen, entry.kinship);

    uint64_t hash = 0;
    for (size_t side = 0; side < 2 && entry.texts[side].data; side++)
        hash = hg_str_hash(entry.texts[side], hash);
    size_t number = (size_t)hg_dictionary_add(&census->known, bytes_of(&hash));
    if (number == census->entries.count) {
        for (size_t side = 0; side < 2 && entry.texts[side].data; side++)
            entry.texts[side] = hg_str_copy(&census->arena, entry.texts[side]);
        hg_push(&census->entries, entry);
    }
    census->entries.items[number].copies++;
    census->records++;
    return 0;
}

int hg_census_take(hg_census *census, const char *path, hg_error *err)
{
    hg_reader *reader = hg_reader_open(path, err);
    int got = reader ? 1 : -1;
    for (hg_record *rec; got > 0 && (got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0;)
        if (!hg_record_is_true(rec, "adversarial") && count(census, rec, err) < 0)
            got = hg_reader_blame(reader, rec, err);
    hg_reader_free(reader);
    return got;
}

void hg_census_free(hg_census *census)
{
    free(census->entries.items);
    hg_dictionary_free(&census->known);
    hg_kin_free(&census->seen);
    hg_kin_free(&census->repeated);
    hg_arena_free(&census->arena);
}
