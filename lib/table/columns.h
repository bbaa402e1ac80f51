/* Which columns of a table become which fields of a record. */
#ifndef HG_TABLE_COLUMNS_H
#define HG_TABLE_COLUMNS_H

#include "stream/record.h"

typedef enum {
    HG_ROLE_ID,
    HG_ROLE_SOURCE,
    HG_ROLE_GROUP,
    HG_ROLE_TEXT,
    HG_ROLE_TEXT2,
    HG_ROLE_LABEL,
    HG_ROLE_COUNT
} hg_role;

extern const char *const hg_role_names[HG_ROLE_COUNT];

/* As typed, by name or number from 1, or nullptr. The text's may be a pair "A,B", and "A+B" joins.
 */
typedef struct {
    const char *of[HG_ROLE_COUNT];
} hg_column_choice;

/* Names that give a header away. */
#define HG_USUAL_NAMES                                                                             \
    "text|sentence|sentence1|question|question1|qtext|premise|review|title|comment|comment_text|"  \
    "message|tweet|prompt|label|gold_label|class|sentiment|index|id|#1 String"

constexpr int HG_MAX_JOINED = 16;

/* The places of the columns that make up each role. */
typedef struct {
    struct {
        size_t places[HG_MAX_JOINED], count;
    } of[HG_ROLE_COUNT];
} hg_roles;

/* The place of the column `name`, whatever its case and padding, or -1. */
int hg_column_find(const hg_field *columns, size_t count, hg_str name);
/* Whether it is one of "a|b|c", matched in the same way. */
bool hg_name_is_among(hg_str name, const char *names);
/* Finds the chosen columns, and for roles left open those with the usual names. Fails if the text
 * is missing or, unless `sparse`, another chosen column is. */
[[nodiscard]] int hg_roles_find(hg_roles *roles, const hg_column_choice *choice,
                                const hg_field *columns, size_t count, bool sparse, hg_error *err);
/* Whether the text and all else that is chosen are chosen by number. */
bool hg_choice_is_numbered(const hg_column_choice *choice);

#endif
