#include "text/tokenizer_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/utf8.h"
#include "text/json_scan.h"
#include "text/tokenizer.h"

constexpr int MAX_FILE_SIZE = 256 << 20;
constexpr int MAX_SETTINGS_SIZE = 16 << 20;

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

int hg_tokenizer_fingerprint(const char *folder, hg_fingerprint *fingerprint, hg_error *err)
{
    hg_tokenizer_source source = {};
    int rc = map_files(&source, folder, err);
    uint64_t hash = 0;
    for (size_t i = 0; rc == 0 && i < HG_TOKENIZER_FILE_COUNT; i++)
        if (source.mapped[i].data)
            hash = hg_str_hash(source.mapped[i], hash + i);
    *fingerprint = hg_fingerprint_of(hash);
    hg_tokenizer_source_free(&source);
    return rc;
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
    if (text.size > MAX_SETTINGS_SIZE)
        return hg_fail(err, "over %d MiB of settings", MAX_SETTINGS_SIZE >> 20);
    /* "No limit" is commonly written as a whole number of 31 digits. */
    json_error_t fault;
    *tree = json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (!*tree)
        return hg_fail(err, "line %d: not valid JSON: %s", fault.line, fault.text);
    return json_is_object(*tree) ? 0 : hg_fail(err, "not a JSON object");
}

static int read_settings(hg_str text, const char *name, json_t **tree, hg_error *err)
{
    if (text.data && (check_text(&text, err) < 0 || parse_object(text, tree, err) < 0))
        return hg_context(err, "%s", name);
    return 0;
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
    hg_str config = {};
    if (map_files(source, folder, err) < 0 ||
        map_if_present(folder, "config.json", &config, err) < 0) {
        hg_file_unmap(config);
        return -1;
    }
    int rc = read_settings(config, "config.json", &source->model_config, err);
    hg_file_unmap(config);
    json_t **trees[] = {[HG_TOKENIZER_CONFIG] = &source->config,
                        [HG_SPECIAL_TOKENS_MAP] = &source->special_tokens,
                        [HG_ADDED_TOKENS_JSON] = &source->added_tokens};
    for (size_t i = HG_TOKENIZER_CONFIG; rc == 0 && i < HG_COUNT(trees); i++)
        rc = read_settings(source->mapped[i], hg_tokenizer_files[i], trees[i], err);
    return rc < 0 || read_vocabulary(source, err) < 0 ? hg_context(err, "%s", folder) : 0;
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
