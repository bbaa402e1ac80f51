/* Builds a tokenizer from a folder's settings as transformers would, or says which one it cannot
 * follow. Only the generic class takes its settings from tokenizer.json. */
#include <stdatomic.h>

#include "tokenizer/private.h"

constexpr int DEFAULT_LIMIT = 512;
constexpr int LEAST_LIMIT = 4;
constexpr int MAX_LIMIT = 1 << 20;

static const char *const role_keys[] = {"cls_token", "sep_token", "unk_token", "pad_token",
                                        "mask_token"};

typedef struct {
    hg_tokenizer *tokenizer;
    hg_tokenizer_source source;
    HG_VECTOR(hg_added_token) added; /* by number in the tokenizer's added_table */
} loader;

static json_t *setting(const loader *l, const char *key)
{
    return json_object_get(l->source.config, key);
}

/* A token is written as its text, or as an object with its text and how it is matched. */
static hg_str content_of(const json_t *token)
{
    return hg_json_str(json_is_object(token) ? json_object_get(token, "content") : token);
}

/* The first mention of a token decides how it is matched. `id` counts only if the vocabulary
 * lacks the token; without either, the model has no row for it and it stays plain text. */
static int add_token(loader *l, hg_str content, const json_t *how, double id, bool special,
                     hg_error *err)
{
    hg_tokenizer *t = l->tokenizer;
    int32_t number = hg_dictionary_find(&t->added_table.tokens, content);
    if (number >= 0 && (size_t)number < l->added.count) {
        l->added.items[number].special |= special;
        return 0;
    }
    int32_t known = hg_token_table_find(&t->table, content);
    id = known >= 0 ? known : HG_MIN(id, HG_MAX_TOKEN_IDS);
    if (id < 0 || !content.size)
        return 0;
    if (hg_token_table_add(&t->added_table, content, (int64_t)id, err) < 0)
        return -1;
    special = hg_setting_truth(json_object_get(how, "special"), special);
    hg_push(&l->added,
            (hg_added_token){
                .id = (int32_t)id,
                .single_word = hg_setting_truth(json_object_get(how, "single_word"), false),
                .strip_left = hg_setting_truth(json_object_get(how, "lstrip"), false),
                .strip_right = hg_setting_truth(json_object_get(how, "rstrip"), false),
                .normalized = hg_setting_truth(json_object_get(how, "normalized"), !special),
                .special = special,
            });
    return 0;
}

/* Older folders name their special tokens in a file of their own. */
static json_t *token_setting(const loader *l, const char *key)
{
    json_t *older = json_object_get(l->source.special_tokens, key);
    return older && !setting(l, "added_tokens_decoder") ? older : setting(l, key);
}

static double listed_id(const loader *l, hg_str content)
{
    return hg_setting_id(json_object_getn(l->source.added_tokens, content.data, content.size));
}

/* One that no file numbers takes the next id, if the model has a row to spare. */
static int add_special_token(loader *l, const json_t *token, hg_error *err)
{
    double id = listed_id(l, content_of(token)), next = (double)hg_tokenizer_size(l->tokenizer);
    if (id < 0 && next < hg_setting_id(json_object_get(l->source.model_config, "vocab_size")))
        id = next;
    return add_token(l, content_of(token), token, id, true, err);
}

static int add_numbered_tokens(loader *l, hg_error *err)
{
    json_t *decoder = setting(l, "added_tokens_decoder"), *token;
    const char *key;
    json_object_foreach(decoder, key, token)
    {
        double id;
        if (!hg_str_to_real(hg_str_of(key), &id))
            return hg_fail(err, "tokenizer_config.json: added_tokens_decoder: a key is not an id");
        if (add_token(l, content_of(token), token, id, false, err) < 0)
            return hg_context(err, "tokenizer_config.json");
    }
    const json_t *listed = json_object_get(l->source.pipeline, "added_tokens");
    for (size_t i = 0; (!decoder || l->source.generic) && (token = json_array_get(listed, i));
         i++) {
        const json_t *id = json_object_get(token, "id");
        if (add_token(l, content_of(token), token, hg_setting_id(id), false, err) < 0)
            return hg_context(err, "tokenizer.json");
    }
    return 0;
}

static int add_role_tokens(loader *l, hg_error *err)
{
    hg_tokenizer *t = l->tokenizer;
    for (hg_token_role role = 0; role < HG_TOKEN_ROLES; role++) {
        const json_t *token = token_setting(l, role_keys[role]);
        if (l->source.generic && role == HG_UNKNOWN &&
            content_of(hg_pipeline_setting(&l->source, "model", "unk_token")).size)
            token = hg_pipeline_setting(&l->source, "model", "unk_token");
        hg_str content = token ? content_of(token) : hg_str_of(t->kind->roles[role]);
        if (add_token(l, content, token, listed_id(l, content), true, err) < 0)
            return -1;
        t->roles[role] = hg_token_table_find(&t->added_table, content);
        if (t->roles[role] < 0 && role <= HG_UNKNOWN)
            return hg_fail(err, "%s: the vocabulary lacks the %s \"%.*s\"",
                           hg_tokenizer_files[l->source.vocabulary_file], role_keys[role],
                           HG_BRIEF(content));
    }
    return 0;
}

/* `value` is a list of tokens, an object of named ones, or nullptr. */
static int add_special_tokens(loader *l, json_t *value, hg_error *err)
{
    const char *name;
    json_t *token;
    json_object_foreach(value, name, token)
    {
        if (add_special_token(l, token, err) < 0)
            return -1;
    }
    for (size_t i = 0; (token = json_array_get(value, i)); i++)
        if (add_special_token(l, token, err) < 0)
            return -1;
    return 0;
}

/* Any key that ends in "_token" names a special one, as "bos_token" does. */
static int add_named_tokens(loader *l, json_t *settings, hg_error *err)
{
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *token = token_setting(l, key);
        if (hg_str_ends(hg_str_of(key), "_token") && add_special_token(l, token, err) < 0)
            return -1;
    }
    return 0;
}

/* In the order that transformers learns of them, since the first mention decides. */
static int add_other_tokens(loader *l, hg_error *err)
{
    if (add_named_tokens(l, l->source.config, err) < 0 ||
        add_named_tokens(l, l->source.special_tokens, err) < 0 ||
        add_special_tokens(l, setting(l, "model_specific_special_tokens"), err) < 0 ||
        add_special_tokens(l, token_setting(l, "extra_special_tokens"), err) < 0 ||
        add_special_tokens(l, setting(l, "additional_special_tokens"), err) < 0)
        return -1;
    const char *content;
    json_t *id, *older = setting(l, "added_tokens_decoder") ? nullptr : l->source.added_tokens;
    json_object_foreach(older, content, id)
    {
        if (add_token(l, hg_str_of(content), nullptr, hg_setting_id(id), false, err) < 0)
            return hg_context(err, "added_tokens.json");
    }
    return add_special_tokens(l, token_setting(l, "additional_special_tokens"), err);
}

static void index_added_tokens(loader *l)
{
    hg_tokenizer *t = l->tokenizer;
    bool split_special = hg_setting_truth(setting(l, "split_special_tokens"), false);
    hg_normal_text normal = {};
    for (size_t i = 0; i < l->added.count; i++) {
        hg_added_token token = l->added.items[i];
        hg_str pattern = t->added_table.tokens.keys.items[i];
        if (token.special)
            hg_push(&t->special, token.id);
        if (token.special && split_special)
            continue;
        if (token.normalized && t->kind->normalizer) {
            t->kind->normalizer->normalize(t, pattern, &normal);
            pattern = hg_buffer_str(&normal.text);
        }
        hg_added_tokens_add(token.normalized ? &t->normal_added : &t->raw_added, pattern, token);
    }
    hg_normal_text_free(&normal);
}

static double usable_positions(const json_t *config)
{
    const json_t *positions = json_object_get(config, "max_position_embeddings");
    if (!json_is_number(positions))
        return DEFAULT_LIMIT;
    if (!hg_str_is(hg_json_str(json_object_get(config, "model_type")), "roberta"))
        return json_number_value(positions);
    /* RoBERTa numbers its positions from one past the padding token's id. */
    const json_t *padding = json_object_get(config, "pad_token_id");
    double padding_id = json_is_number(padding) ? json_number_value(padding) : 1;
    return json_number_value(positions) - padding_id - 1;
}

static int set_truncation(loader *l, hg_error *err)
{
    const json_t *stated = setting(l, "model_max_length");
    if (!stated)
        stated = setting(l, "max_len");
    double limit = usable_positions(l->source.model_config);
    if (json_is_number(stated))
        limit = HG_MIN(limit, json_number_value(stated));
    if (limit < LEAST_LIMIT || limit > MAX_LIMIT)
        return hg_fail(err,
                       "max_position_embeddings and model_max_length allow %g tokens, not %d to %d",
                       limit, LEAST_LIMIT, MAX_LIMIT);
    const json_t *side = setting(l, "truncation_side");
    l->tokenizer->limit = (size_t)limit;
    l->tokenizer->cut_left = hg_str_alike(
        hg_json_str(side ? side : hg_pipeline_setting(&l->source, "truncation", "direction")),
        hg_str_of("left"));
    return 0;
}

static int build(loader *l, hg_error *err)
{
    hg_tokenizer *t = l->tokenizer;
    const hg_tokenizer_source *source = &l->source;
    const hg_tokenizer_kind *kind = t->kind = hg_tokenizer_kind_of(source, err);
    if (!kind || (kind->normalizer && kind->normalizer->set_up(t, source, err) < 0) ||
        (kind->pre_tokenizer->set_up && kind->pre_tokenizer->set_up(t, source, err) < 0) ||
        kind->model->set_up(t, source, err) < 0)
        return -1;
    if (add_numbered_tokens(l, err) < 0 || add_role_tokens(l, err) < 0 ||
        add_other_tokens(l, err) < 0 || kind->post_processor->set_up(t, source, err) < 0)
        return -1;
    index_added_tokens(l);
    return set_truncation(l, err);
}

hg_tokenizer *hg_tokenizer_load(const char *folder, hg_error *err)
{
    static _Atomic uint64_t loaded;
    loader l = {.tokenizer = hg_alloc(1, sizeof(hg_tokenizer))};
    l.tokenizer->serial = ++loaded;
    int rc = hg_tokenizer_source_read(&l.source, folder, err);
    if (rc == 0 && build(&l, err) < 0)
        rc = hg_context(err, "%s", folder);
    hg_tokenizer_source_free(&l.source);
    free(l.added.items);
    if (rc == 0)
        return l.tokenizer;
    hg_tokenizer_free(l.tokenizer);
    return nullptr;
}
