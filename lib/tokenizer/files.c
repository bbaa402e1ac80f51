#include "tokenizer/files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/utf8.h"
#include "tokenizer/json_scan.h"
#include "tokenizer/tokenizer.h"

constexpr int MAX_FILE_SIZE = 256 << 20;

const char *const hg_tokenizer_files[] = {
    [HG_TOKENIZER_JSON] = "tokenizer.json",
    [HG_TOKENIZER_CONFIG] = "tokenizer_config.json",
    [HG_SPECIAL_TOKENS_MAP] = "special_tokens_map.json",
    [HG_ADDED_TOKENS_JSON] = "added_tokens.json",
    [HG_VOCAB_TXT] = "vocab.txt",
    [HG_VOCAB_JSON] = "vocab.json",
    [HG_MERGES_TXT] = "merges.txt",
    [HG_TOKENIZER_FILE_COUNT] = nullptr,
};

/* Leaves a nullptr string if there is no such file. A broken link is an error. */
static int map_if_present(const char *folder, const char *name, hg_str *contents, hg_error *err)
{
    char *path = hg_format("%s/%s", folder, name);
    struct stat status;
    int rc = lstat(path, &status) == 0 ? hg_file_map(path, contents, err) : 0;
    if (rc == 0 && contents->size > MAX_FILE_SIZE)
        rc = hg_fail(err, "%s: over %d MiB, too large for a tokenizer", path, MAX_FILE_SIZE >> 20);
    free(path);
    return rc;
}

static int map_files(hg_tokenizer_source *source, const char *folder, hg_error *err)
{
    hg_str *mapped = source->mapped;
    for (size_t i = 0; i < HG_TOKENIZER_FILE_COUNT; i++)
        if (map_if_present(folder, hg_tokenizer_files[i], &mapped[i], err) < 0)
            return -1;
    if (mapped[HG_TOKENIZER_JSON].data || mapped[HG_VOCAB_TXT].data || mapped[HG_VOCAB_JSON].data)
        return 0;
    return hg_fail(err,
                   "%s has no tokenizer.json or vocab.txt: save the model's tokenizer there, or "
                   "complete the download with bert-fetch",
                   folder);
}

/* Takes off a byte-order mark, and refuses what cannot be a tokenizer's text. */
static int check_text(hg_str *text, hg_error *err)
{
    *text = hg_without_byte_order_mark(*text);
    if (hg_str_starts(*text, "version https://git-lfs"))
        return hg_fail(err, "a Git LFS pointer, not the file itself: run git lfs pull");
    size_t valid = hg_str_valid_utf8(*text);
    return valid < text->size ? hg_fail(err, "not UTF-8 text at byte %zu", valid) : 0;
}

static int parse_object(hg_str text, json_t **tree, hg_error *err)
{
    if (!(*tree = hg_json_parse(text, err)))
        return -1;
    return json_is_object(*tree) ? 0 : hg_fail(err, "not a JSON object");
}

/* Leaves *tree alone if there is no such file. */
static int read_settings(const char *folder, const char *name, json_t **tree, hg_error *err)
{
    hg_str mapped = {};
    int rc = map_if_present(folder, name, &mapped, err);
    hg_str text = mapped;
    if (rc == 0 && text.data && (check_text(&text, err) < 0 || parse_object(text, tree, err) < 0))
        rc = hg_context(err, "%s: %s", folder, name);
    hg_file_unmap(mapped);
    return rc;
}

static int read_configs(hg_tokenizer_source *source, const char *folder, hg_error *err)
{
    if (read_settings(folder, "config.json", &source->model_config, err) < 0 ||
        read_settings(folder, hg_tokenizer_files[HG_TOKENIZER_CONFIG], &source->config, err) < 0)
        return -1;
    hg_str class = hg_json_str(json_object_get(source->config, "tokenizer_class"));
    if (!class.size)
        class = hg_json_str(json_object_get(source->model_config, "tokenizer_class"));
    source->class = hg_str_slice(class, 0, class.size - (hg_str_ends(class, "Fast") ? 4 : 0));
    source->generic = hg_str_among(source->class, "PreTrainedTokenizer TokenizersBackend");
    return 0;
}

int hg_tokenizer_sends_segments(const char *folder, bool *sends, hg_error *err)
{
    hg_tokenizer_source source = {};
    int rc = read_configs(&source, folder, err);
    const json_t *inputs = json_object_get(source.config, "model_input_names");
    *sends = !inputs && !source.generic && !hg_str_is(source.class, "DistilBertTokenizer");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        *sends |= hg_str_is(hg_json_str(json_array_get(inputs, i)), "token_type_ids");
    hg_tokenizer_source_free(&source);
    return rc;
}

/* Whether tokenizer.json makes a choice that the class's default overrules. Tokens from a reader
 * that followed the file are then not this tokenizer's, though the files are the same. */
static bool is_overruled(const hg_tokenizer_source *source)
{
    hg_str text = source->mapped[HG_TOKENIZER_JSON];
    if (source->generic || !text.data)
        return false;
    hg_error ignored;
    json_t *splitter = hg_json_parse(hg_scan_member(text, "pre_tokenizer", 1), &ignored);
    json_t *normalizer = json_object_get(splitter, "add_prefix_space")
                             ? nullptr
                             : hg_json_parse(hg_scan_member(text, "normalizer", 1), &ignored);
    const struct {
        const char *key;
        const json_t *in_file;
        bool usual;
    } choices[] = {
        {"add_prefix_space", json_object_get(splitter, "add_prefix_space"), false},
        {"do_lower_case", json_object_get(normalizer, "lowercase"), true},
        {"tokenize_chinese_chars", json_object_get(normalizer, "handle_chinese_chars"), true},
        {"strip_accents", json_object_get(normalizer, "strip_accents"),
         !json_is_false(json_object_get(source->config, "do_lower_case"))},
    };
    bool overruled = false;
    for (size_t i = 0; i < HG_COUNT(choices); i++)
        overruled |= !json_object_get(source->config, choices[i].key) &&
                     json_is_boolean(choices[i].in_file) &&
                     json_is_true(choices[i].in_file) != choices[i].usual;
    json_decref(normalizer);
    json_decref(splitter);
    return overruled;
}

int hg_tokenizer_fingerprint(const char *folder, hg_fingerprint *fingerprint, hg_error *err)
{
    hg_tokenizer_source source = {};
    int rc = map_files(&source, folder, err) < 0 ? -1 : read_configs(&source, folder, err);
    uint64_t hash = rc == 0 && is_overruled(&source);
    for (size_t i = 0; rc == 0 && i < HG_TOKENIZER_FILE_COUNT; i++)
        if (source.mapped[i].data)
            hash = hg_str_hash(source.mapped[i], hash + i);
    *fingerprint = hg_fingerprint_of(hash);
    hg_tokenizer_source_free(&source);
    return rc;
}

/* Copies `text` up to `part`, and stands null in for that. Returns what follows. */
static hg_str leave_out(hg_buffer *copy, hg_str text, hg_str part)
{
    if (!part.data)
        return text;
    size_t begin = (size_t)(part.data - text.data);
    hg_buffer_add(copy, hg_str_slice(text, 0, begin));
    hg_buffer_add(copy, hg_str_of("null"));
    return hg_str_slice(text, begin + part.size, text.size);
}

static int read_pipeline(hg_tokenizer_source *source, hg_error *err)
{
    hg_str text = source->mapped[HG_TOKENIZER_JSON];
    if (check_text(&text, err) < 0)
        return -1;
    source->vocabulary = hg_scan_member(text, "vocab", 2);
    source->merges = hg_scan_member(text, "merges", 2);
    bool merges_first = source->merges.data && source->vocabulary.data &&
                        source->merges.data < source->vocabulary.data;
    hg_buffer outline = {};
    text = leave_out(&outline, text, merges_first ? source->merges : source->vocabulary);
    text = leave_out(&outline, text, merges_first ? source->vocabulary : source->merges);
    hg_buffer_add(&outline, text);
    int rc = parse_object(hg_buffer_str(&outline), &source->pipeline, err);
    hg_buffer_free(&outline);
    return rc == 0 && !source->vocabulary.data ? hg_fail(err, "it holds no vocabulary") : rc;
}

static int read_vocabulary(hg_tokenizer_source *source, hg_error *err)
{
    const hg_str *mapped = source->mapped;
    if (mapped[HG_TOKENIZER_JSON].data)
        return read_pipeline(source, err) < 0 ? hg_context(err, "tokenizer.json") : 0;
    source->vocabulary_file = mapped[HG_VOCAB_TXT].data ? HG_VOCAB_TXT : HG_VOCAB_JSON;
    source->vocabulary = mapped[source->vocabulary_file];
    if (check_text(&source->vocabulary, err) < 0)
        return hg_context(err, "%s", hg_tokenizer_files[source->vocabulary_file]);
    if (source->vocabulary_file == HG_VOCAB_TXT)
        return 0;
    source->merges_file = HG_MERGES_TXT;
    source->merges = mapped[HG_MERGES_TXT];
    if (!source->merges.data)
        return hg_fail(err, "vocab.json: it needs merges.txt, which is missing");
    return check_text(&source->merges, err) < 0 ? hg_context(err, "merges.txt") : 0;
}

int hg_tokenizer_source_read(hg_tokenizer_source *source, const char *folder, hg_error *err)
{
    *source = (hg_tokenizer_source){};
    const char *const *names = hg_tokenizer_files;
    if (map_files(source, folder, err) < 0 || read_configs(source, folder, err) < 0 ||
        read_settings(folder, names[HG_SPECIAL_TOKENS_MAP], &source->special_tokens, err) < 0 ||
        read_settings(folder, names[HG_ADDED_TOKENS_JSON], &source->added_tokens, err) < 0)
        return -1;
    return read_vocabulary(source, err) < 0 ? hg_context(err, "%s", folder) : 0;
}

void hg_tokenizer_source_free(hg_tokenizer_source *source)
{
    for (size_t i = 0; i < HG_TOKENIZER_FILE_COUNT; i++)
        hg_file_unmap(source->mapped[i]);
    json_decref(source->pipeline);
    json_decref(source->config);
    json_decref(source->special_tokens);
    json_decref(source->added_tokens);
    json_decref(source->model_config);
}
