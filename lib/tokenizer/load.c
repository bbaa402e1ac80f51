/* Builds a tokenizer from a folder's settings as transformers would, or says which one it cannot
 * follow. Only the generic class takes its settings from tokenizer.json. */
#include <stdatomic.h>

#include "tokenizer/files.h"
#include "tokenizer/private.h"

constexpr int DEFAULT_LIMIT = 512;
constexpr int LEAST_LIMIT = 4;
constexpr int MAX_LIMIT = 1 << 20;
constexpr int DEFAULT_LONGEST_WORD = 100;
constexpr int MAX_LONGEST_WORD = 1000;

static const char *const role_keys[] = {"cls_token", "sep_token", "unk_token", "pad_token",
                                        "mask_token"};
static const char *const bert_roles[] = {"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"};
static const char *const roberta_roles[] = {"<s>", "</s>", "<unk>", "<pad>", "<mask>"};

typedef struct {
    hg_tokenizer *tokenizer;
    hg_tokenizer_source source;
    HG_VECTOR(hg_added_token) added; /* by number in the tokenizer's added_table */
} loader;

static json_t *part(const loader *l, const char *name, const char *key)
{
    return json_object_get(json_object_get(l->source.pipeline, name), key);
}

static json_t *setting(const loader *l, const char *key)
{
    return json_object_get(l->source.config, key);
}

static bool truth(const json_t *value, bool otherwise)
{
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

static int check_class(loader *l, hg_error *err)
{
    static const char *const unsupported[] = {"auto_map", "fast_tokenizer_files"};
    for (size_t i = 0; i < HG_COUNT(unsupported); i++)
        if (hg_json_is_set(setting(l, unsupported[i])))
            return hg_fail(err, "tokenizer_config.json: \"%s\" is not supported", unsupported[i]);
    hg_str class = l->source.class;
    bool roberta = hg_str_is(class, "RobertaTokenizer");
    l->tokenizer->byte_level = l->source.merges.data != nullptr;
    if (!class.size || (l->source.generic && l->source.pipeline))
        return 0;
    if (!roberta && !hg_str_among(class, "BertTokenizer DistilBertTokenizer ElectraTokenizer "
                                         "MobileBertTokenizer"))
        return hg_fail(err, "tokenizer_class %.*s is not supported", HG_BRIEF(class));
    if (roberta != l->tokenizer->byte_level)
        return hg_fail(err, "%s is not a %.*s's", hg_tokenizer_files[l->source.vocabulary_file],
                       HG_BRIEF(class));
    return 0;
}

/* Fails unless that part of tokenizer.json is of the given type, where "" means absent. */
static int expect_part(const loader *l, const char *name, const char *type, hg_error *err)
{
    hg_str found = hg_json_str(part(l, name, "type"));
    if (!l->source.pipeline || hg_str_is(found, type))
        return 0;
    if (!found.size)
        return hg_fail(err, "tokenizer.json: having no %s is not supported", name);
    return hg_fail(err, "tokenizer.json: the %s %.*s is not supported", name, HG_BRIEF(found));
}

/* A setting that is `key` in tokenizer_config.json or, for the generic class, in tokenizer.json. */
static bool switched_on(const loader *l, const char *key, const json_t *in_file, bool otherwise)
{
    return truth(l->source.generic ? in_file : setting(l, key), otherwise);
}

static int read_vocabulary(loader *l, hg_error *err)
{
    const hg_tokenizer_source *source = &l->source;
    int rc = source->vocabulary_file == HG_VOCAB_TXT
                 ? hg_token_table_read_lines(&l->tokenizer->table, source->vocabulary, err)
                 : hg_token_table_read_json(&l->tokenizer->table, source->vocabulary, err);
    return rc < 0 ? hg_context(err, "%s", hg_tokenizer_files[source->vocabulary_file]) : 0;
}

static int set_up_wordpiece(loader *l, hg_error *err)
{
    if ((part(l, "model", "type") && expect_part(l, "model", "WordPiece", err) < 0) ||
        expect_part(l, "normalizer", "BertNormalizer", err) < 0 ||
        expect_part(l, "pre_tokenizer", "BertPreTokenizer", err) < 0)
        return -1;
    const json_t *prefix = part(l, "model", "continuing_subword_prefix");
    if (prefix && !hg_str_is(hg_json_str(prefix), HG_CONTINUATION))
        return hg_fail(err, "tokenizer.json: continuing_subword_prefix must be " HG_CONTINUATION);
    const json_t *longest =
        l->source.generic ? part(l, "model", "max_input_chars_per_word") : nullptr;
    double longest_word = longest ? json_number_value(longest) : DEFAULT_LONGEST_WORD;
    if (longest_word < 1 || longest_word > MAX_LONGEST_WORD)
        return hg_fail(err, "tokenizer.json: max_input_chars_per_word must be from 1 to %d",
                       MAX_LONGEST_WORD);

    hg_tokenizer *t = l->tokenizer;
    bool lowercase = switched_on(l, "do_lower_case", part(l, "normalizer", "lowercase"), true);
    t->wordpiece = (hg_wordpiece){.table = &t->table, .longest_word = (size_t)longest_word};
    t->normalizer = (hg_bert_normalizer){
        .clean = !l->source.generic || truth(part(l, "normalizer", "clean_text"), true),
        .pad_chinese = switched_on(l, "tokenize_chinese_chars",
                                   part(l, "normalizer", "handle_chinese_chars"), true),
        .strip_accents =
            switched_on(l, "strip_accents", part(l, "normalizer", "strip_accents"), lowercase),
        .lowercase = lowercase,
    };
    return read_vocabulary(l, err);
}

static int check_byte_pair_settings(const loader *l, hg_error *err)
{
    static const char *const unused[] = {"dropout", "continuing_subword_prefix",
                                         "end_of_word_suffix", "byte_fallback", "ignore_merges"};
    if ((part(l, "model", "type") && expect_part(l, "model", "BPE", err) < 0) ||
        expect_part(l, "normalizer", "", err) < 0 ||
        expect_part(l, "pre_tokenizer", "ByteLevel", err) < 0)
        return -1;
    for (size_t i = 0; i < HG_COUNT(unused); i++) {
        const json_t *value = part(l, "model", unused[i]);
        if (json_is_true(value) || json_number_value(value) > 0 || hg_json_str(value).size)
            return hg_fail(err, "tokenizer.json: %s is not supported", unused[i]);
    }
    if (json_is_false(part(l, "pre_tokenizer", "use_regex")))
        return hg_fail(err, "tokenizer.json: use_regex must be true");
    return 0;
}

static int set_up_byte_pairs(loader *l, hg_error *err)
{
    if (check_byte_pair_settings(l, err) < 0 || read_vocabulary(l, err) < 0)
        return -1;
    hg_tokenizer *t = l->tokenizer;
    hg_bpe_init(&t->bpe, &t->table);
    const char *prefix = "add_prefix_space";
    t->bpe.add_prefix_space = switched_on(l, prefix, part(l, "pre_tokenizer", prefix), false);
    t->keep_first_space = l->source.generic ? truth(part(l, "post_processor", prefix), true)
                                            : t->bpe.add_prefix_space;
    t->trim_offsets =
        switched_on(l, "trim_offsets", part(l, "post_processor", "trim_offsets"), true);
    int rc = l->source.merges_file == HG_MERGES_TXT
                 ? hg_bpe_read_lines(&t->bpe, l->source.merges, err)
                 : hg_bpe_read_json(&t->bpe, l->source.merges, err);
    if (rc == 0 && !t->bpe.ranks)
        rc = hg_fail(err, "it lists no merges");
    return rc < 0 ? hg_context(err, "%s", hg_tokenizer_files[l->source.merges_file]) : 0;
}

/* A token is written as its text, or as an object with its text and how it is matched. */
static hg_str content_of(const json_t *token)
{
    return hg_json_str(json_is_object(token) ? json_object_get(token, "content") : token);
}

static double id_in(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : -1;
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
    special = truth(json_object_get(how, "special"), special);
    hg_push(&l->added, (hg_added_token){
                           .id = (int32_t)id,
                           .single_word = truth(json_object_get(how, "single_word"), false),
                           .strip_left = truth(json_object_get(how, "lstrip"), false),
                           .strip_right = truth(json_object_get(how, "rstrip"), false),
                           .normalized = truth(json_object_get(how, "normalized"), !special),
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
    return id_in(json_object_getn(l->source.added_tokens, content.data, content.size));
}

/* One that no file numbers takes the next id, if the model has a row to spare. */
static int add_special_token(loader *l, const json_t *token, hg_error *err)
{
    double id = listed_id(l, content_of(token)), next = (double)hg_tokenizer_size(l->tokenizer);
    if (id < 0 && next < id_in(json_object_get(l->source.model_config, "vocab_size")))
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
        if (add_token(l, content_of(token), token, id_in(id), false, err) < 0)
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
            content_of(part(l, "model", "unk_token")).size)
            token = part(l, "model", "unk_token");
        hg_str content = token ? content_of(token)
                               : hg_str_of((t->byte_level ? roberta_roles : bert_roles)[role]);
        if (add_token(l, content, token, listed_id(l, content), true, err) < 0)
            return -1;
        t->roles[role] = hg_token_table_find(&t->added_table, content);
        if (t->roles[role] < 0 && role <= HG_UNKNOWN)
            return hg_fail(err, "%s: the vocabulary lacks the %s \"%.*s\"",
                           hg_tokenizer_files[l->source.vocabulary_file], role_keys[role],
                           HG_BRIEF(content));
    }
    t->wordpiece.unknown = t->roles[HG_UNKNOWN];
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
        if (add_token(l, hg_str_of(content), nullptr, id_in(id), false, err) < 0)
            return hg_context(err, "added_tokens.json");
    }
    return add_special_tokens(l, token_setting(l, "additional_special_tokens"), err);
}

static void index_added_tokens(loader *l)
{
    hg_tokenizer *t = l->tokenizer;
    bool split_special = truth(setting(l, "split_special_tokens"), false);
    hg_normal_text normal = {};
    for (size_t i = 0; i < l->added.count; i++) {
        hg_added_token token = l->added.items[i];
        hg_str pattern = t->added_table.tokens.keys.items[i];
        if (token.special)
            hg_push(&t->special, token.id);
        if (token.special && split_special)
            continue;
        if (token.normalized && !t->byte_level) {
            hg_bert_normalize(t->normalizer, pattern, &normal);
            pattern = hg_buffer_str(&normal.text);
        }
        hg_added_tokens_add(token.normalized ? &t->normal_added : &t->raw_added, pattern, token);
    }
    hg_normal_text_free(&normal);
}

/* Whether a template is the first `count` items of [CLS] A [SEP] B [SEP], with BERT's segments. */
static bool is_bert_template(const loader *l, const json_t *template, size_t count)
{
    const hg_tokenizer *t = l->tokenizer;
    bool same = json_array_size(template) == count;
    for (size_t i = 0; same && i < count; i++) {
        const json_t *item =
            json_object_get(json_array_get(template, i), i % 2 ? "Sequence" : "SpecialToken");
        hg_str name = hg_json_str(json_object_get(item, "id"));
        same =
            json_number_value(json_object_get(item, "type_id")) == (i > 2) &&
            (i % 2 ? hg_str_is(name, i == 1 ? "A" : "B")
                   : hg_token_table_find(&t->added_table, name) == t->roles[i ? HG_SEP : HG_CLS]);
    }
    return same;
}

/* Whether the post-processor is of that type, and names the same two tokens as the settings. */
static bool is_processor(const loader *l, const char *type)
{
    const int32_t *roles = l->tokenizer->roles;
    return hg_str_is(hg_json_str(part(l, "post_processor", "type")), type) &&
           id_in(json_array_get(part(l, "post_processor", "cls"), 1)) == roles[HG_CLS] &&
           id_in(json_array_get(part(l, "post_processor", "sep"), 1)) == roles[HG_SEP];
}

static int check_layout(const loader *l, hg_error *err)
{
    bool roberta = l->tokenizer->byte_level;
    if (!l->source.generic || is_processor(l, roberta ? "RobertaProcessing" : "BertProcessing"))
        return 0;
    if (!roberta && is_bert_template(l, part(l, "post_processor", "single"), 3) &&
        is_bert_template(l, part(l, "post_processor", "pair"), 5))
        return 0;
    return hg_fail(err, "tokenizer.json: the post_processor must %s",
                   roberta ? "be RobertaProcessing" : "give [CLS] A [SEP] B [SEP]");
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
    return json_number_value(positions) - (json_is_number(padding) ? id_in(padding) : 1) - 1;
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
        hg_json_str(side ? side : part(l, "truncation", "direction")), hg_str_of("left"));
    return 0;
}

static int build(loader *l, hg_error *err)
{
    if (check_class(l, err) < 0 ||
        (l->tokenizer->byte_level ? set_up_byte_pairs : set_up_wordpiece)(l, err) < 0 ||
        add_numbered_tokens(l, err) < 0 || add_role_tokens(l, err) < 0 ||
        add_other_tokens(l, err) < 0 || check_layout(l, err) < 0)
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
