/* A tokenizer's vocabulary: each token's id, and each id's token. Start it zeroed. */
#ifndef HG_TOKENIZER_TOKEN_TABLE_H
#define HG_TOKENIZER_TOKEN_TABLE_H

#include "base/dictionary.h"
#include "tokenizer/files.h"

constexpr int HG_MAX_TOKEN_IDS = 1 << 22;
constexpr int HG_MAX_TOKEN_BYTES = 1024;

typedef struct {
    hg_dictionary tokens;
    HG_VECTOR(int32_t) ids;  /* by number in `tokens` */
    HG_VECTOR(hg_str) texts; /* by id; empty where no token has that id */
    size_t longest;          /* in bytes */
} hg_token_table;

/* The token's id, or -1. */
static inline int32_t hg_token_table_find(const hg_token_table *table, hg_str token)
{
    int32_t number = hg_dictionary_find(&table->tokens, token);
    return number < 0 ? -1 : table->ids.items[number];
}

/* Empty if the table has no such id. */
static inline hg_str hg_token_table_text(const hg_token_table *table, int32_t id)
{
    return (size_t)id < table->texts.count ? table->texts.items[id] : (hg_str){"", 0};
}

/* A token given twice keeps its later id. Fails past the limits above. */
[[nodiscard]] int hg_token_table_add(hg_token_table *table, hg_str token, int64_t id,
                                     hg_error *err);
/* From vocab.txt, a token a line, or from a JSON object of tokens and ids. Errors name the file. */
[[nodiscard]] int hg_token_table_read(hg_token_table *table, const hg_tokenizer_source *source,
                                      hg_error *err);
void hg_token_table_free(hg_token_table *table);

#endif
