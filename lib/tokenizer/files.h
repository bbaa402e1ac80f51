/* The tokenizer files of a model folder, read but not yet understood. */
#ifndef HG_TOKENIZER_FILES_H
#define HG_TOKENIZER_FILES_H

#include "base/json.h"

/* Places in hg_tokenizer_files. */
typedef enum {
    HG_TOKENIZER_JSON,
    HG_TOKENIZER_CONFIG,
    HG_SPECIAL_TOKENS_MAP,
    HG_ADDED_TOKENS_JSON,
    HG_VOCAB_TXT,
    HG_VOCAB_JSON,
    HG_MERGES_TXT,
    HG_TOKENIZER_FILE_COUNT,
} hg_tokenizer_file;

/* What is absent is nullptr. */
typedef struct {
    hg_str mapped[HG_TOKENIZER_FILE_COUNT];
    json_t *pipeline; /* tokenizer.json without its vocabulary and merges */
    json_t *config, *special_tokens, *added_tokens;
    json_t *model_config;
    hg_str class; /* transformers', without "Fast"; empty if neither config names one */
    bool generic; /* the class for which tokenizer.json alone says how to encode */
    hg_str vocabulary, merges; /* as text, from tokenizer.json if there is one */
    hg_tokenizer_file vocabulary_file, merges_file;
} hg_tokenizer_source;

/* Errors name the file. Free the source after a failure too. */
[[nodiscard]] int hg_tokenizer_source_read(hg_tokenizer_source *source, const char *folder,
                                           hg_error *err);
void hg_tokenizer_source_free(hg_tokenizer_source *source);
/* Whether transformers would hand the model the segments that the folder's tokenizer makes. */
[[nodiscard]] int hg_tokenizer_sends_segments(const char *folder, bool *sends, hg_error *err);

/* A key of one of tokenizer.json's parts, such as "normalizer", or nullptr. */
static inline json_t *hg_pipeline_setting(const hg_tokenizer_source *source, const char *part,
                                          const char *key)
{
    return json_object_get(json_object_get(source->pipeline, part), key);
}

static inline bool hg_setting_truth(const json_t *value, bool otherwise)
{
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

/* -1 unless it is a number. Not yet known to be whole or in range. */
static inline double hg_setting_id(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : -1;
}

/* A setting that is `key` in tokenizer_config.json or, for the generic class, `in_pipeline`. */
static inline bool hg_tokenizer_switch(const hg_tokenizer_source *source, const char *key,
                                       const json_t *in_pipeline, bool otherwise)
{
    return hg_setting_truth(source->generic ? in_pipeline : json_object_get(source->config, key),
                            otherwise);
}

#endif
