/* What a model's config.json says about its encoder. */
#ifndef HG_ENCODER_CONFIG_H
#define HG_ENCODER_CONFIG_H

#include "encoder/family.h"

typedef struct {
    json_t *tree; /* the whole file */
    const hg_family *family;
    hg_shape shape;
    hg_activation activation;
    float epsilon, dropout, attention_dropout, head_dropout;
    int32_t first_position, padding_token;
    bool reads_segments; /* if not, every token is embedded as one of the first text */
} hg_config;

#define HG_ADAPTER_CONFIG "adapter_config.json"
#define HG_ADAPTER_ADVICE                                                                          \
    "an adapter (" HG_ADAPTER_CONFIG                                                               \
    "), which is not supported: merge it with peft's merge_and_unload(), and save the model and "  \
    "its tokenizer in a new folder"

/* Fails if the folder holds a PEFT adapter. Nothing says whether the weights beside one already
 * include it, and transformers' reading depends on whether peft is installed. */
[[nodiscard]] int hg_refuse_adapter(const char *folder, hg_error *err);
/* Release config->tree with json_decref, after a failure too. */
[[nodiscard]] int hg_config_load(hg_config *config, const char *folder, hg_error *err);

#endif
