/* The distinct clean texts of a stream, and how often each came. */
#ifndef HG_GUARD_CENSUS_H
#define HG_GUARD_CENSUS_H

#include "base/dictionary.h"
#include "stream/reader.h"

/* What a record shares with those that are not independent of it: its `source`, and its wording
 * whatever the case, punctuation and numbers. */
typedef struct {
    uint64_t source, wording;
} hg_kinship;

/* Start it zeroed. */
typedef struct {
    hg_dictionary sources, wordings;
    hg_buffer scratch;
} hg_kin;

hg_kinship hg_kinship_of(hg_kin *kin, const hg_record *rec);
void hg_kin_add(hg_kin *kin, hg_kinship kinship);
bool hg_kin_has(const hg_kin *kin, hg_kinship kinship);
void hg_kin_free(hg_kin *kin);

typedef struct {
    hg_str texts[2];
    hg_kinship kinship; /* of the first copy */
    size_t copies;
} hg_census_entry;

/* Start it zeroed, and free it after a failure too. */
typedef struct {
    HG_VECTOR(hg_census_entry) entries;
    size_t records;
    hg_dictionary known;
    hg_kin seen, repeated;
    hg_arena arena;
} hg_census;

/* Leaves out attacks and error records. */
[[nodiscard]] int hg_census_take(hg_census *census, const char *path, hg_error *err);
void hg_census_free(hg_census *census);

#endif
