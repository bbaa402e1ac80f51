/* A tokenizer's four stages, in the order that a text meets them, and the ways to put them
 * together.
 *
 * A stage's `type` is its name in tokenizer.json. Its `set_up` reads the folder's settings into the
 * tokenizer, or says which one it cannot follow. */
#ifndef HG_TOKENIZER_STAGES_H
#define HG_TOKENIZER_STAGES_H

#include "tokenizer/files.h"
#include "tokenizer/tokenizer.h"
#include "tokenizer/word_cache.h"

constexpr int HG_WORDS_AT_ONCE = 16;

typedef int hg_stage_set_up(hg_tokenizer *tokenizer, const hg_tokenizer_source *source,
                            hg_error *err);

/* Rewrites a text. */
typedef struct {
    const char *type;
    hg_stage_set_up *set_up;
    void (*normalize)(const hg_tokenizer *tokenizer, hg_str text, hg_normal_text *normal);
} hg_token_normalizer;

/* Splits a text into words. */
typedef struct {
    const char *type;
    hg_stage_set_up *set_up; /* nullptr if it has no settings */
    /* Finds the next few words from *from on, moves past them, and returns how many. It hands each
     * to hg_word_cache_locate at once, so that the wait for memory passes while it finds the
     * others. */
    size_t (*split)(hg_str text, uint32_t *from, hg_word_cache *cache,
                    hg_word_place places[static HG_WORDS_AT_ONCE]);
} hg_pre_tokenizer;

/* Splits a word into the pieces of a vocabulary. */
typedef struct {
    const char *type;
    bool has_merges;
    hg_stage_set_up *set_up; /* also reads the vocabulary */
    /* Appends the word's pieces. They are cached, so nothing outside the word may change them. */
    void (*encode_word)(const hg_tokenizer *tokenizer, hg_str text, hg_word_span word,
                        struct hg_token_scratch *scratch, hg_pieces *pieces);
    /* hg_token_begins_word and hg_token_text, for a token of the vocabulary. */
    bool (*begins_word)(hg_str token);
    void (*decode)(hg_str token, hg_buffer *text);
} hg_token_model;

/* Says how the special tokens go around the texts. */
typedef struct {
    hg_stage_set_up *set_up; /* called once the special tokens have their ids */
    bool doubles_separator;  /* between the texts of a pair */
    int32_t second_segment;
} hg_post_processor;

extern const hg_token_normalizer hg_bert_normalizer;
extern const hg_pre_tokenizer hg_bert_pre_tokenizer, hg_byte_level_pre_tokenizer;
extern const hg_token_model hg_wordpiece_model, hg_bpe_model;
extern const hg_post_processor hg_bert_post_processor, hg_roberta_post_processor;

typedef enum { HG_CLS, HG_SEP, HG_UNKNOWN, HG_PAD, HG_MASK, HG_TOKEN_ROLES } hg_token_role;

typedef struct {
    const char *classes;                   /* transformers', with spaces between */
    const hg_token_normalizer *normalizer; /* nullptr if it has none */
    const hg_pre_tokenizer *pre_tokenizer;
    const hg_token_model *model;
    const hg_post_processor *post_processor;
    const char *roles[HG_TOKEN_ROLES]; /* the tokens, unless the folder names others */
} hg_tokenizer_kind;

/* nullptr if the folder asks for a class or a stage that no kind has. */
[[nodiscard]] const hg_tokenizer_kind *hg_tokenizer_kind_of(const hg_tokenizer_source *source,
                                                            hg_error *err);

#endif
