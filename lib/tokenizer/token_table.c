#include "tokenizer/token_table.h"

#include "tokenizer/json_scan.h"
#include "tokenizer/tokenizer.h"

int hg_token_table_add(hg_token_table *table, hg_str token, int64_t id, hg_error *err)
{
    if (id < 0 || id >= HG_MAX_TOKEN_IDS)
        return hg_fail(err, "the id of \"%.*s\" is not from 0 to %d", HG_BRIEF(token),
                       HG_MAX_TOKEN_IDS - 1);
    if (token.size > HG_MAX_TOKEN_BYTES)
        return hg_fail(err, "token %d is over %d bytes long", (int)id, HG_MAX_TOKEN_BYTES);
    int32_t number = hg_dictionary_add(&table->tokens, token);
    hg_reserve(&table->ids, (size_t)number + 1);
    table->ids.count = table->tokens.keys.count;
    table->ids.items[number] = (int32_t)id;
    while (table->texts.count <= (size_t)id)
        hg_push(&table->texts, (hg_str){"", 0});
    table->texts.items[id] = table->tokens.keys.items[number];
    table->longest = HG_MAX(table->longest, token.size);
    return 0;
}

static int read_lines(hg_token_table *table, hg_str text, hg_error *err)
{
    text.size -= hg_str_ends(text, "\n");
    hg_str line;
    for (int64_t id = 0; hg_str_split(&text, '\n', &line); id++) {
        hg_str word = hg_str_trim(line);
        line.size = word.size ? (size_t)(word.data - line.data) + word.size : 0;
        if (hg_token_table_add(table, line, id, err) < 0)
            return -1;
    }
    return 0;
}

static int read_json(hg_token_table *table, hg_str text, hg_error *err)
{
    hg_buffer decoded = {};
    bool valid = hg_scan_byte(&text, '{');
    int rc = 0;
    for (bool more = valid; more && rc == 0; more = valid && hg_scan_byte(&text, ',')) {
        hg_str token;
        int64_t id;
        valid = hg_scan_string(&text, &decoded, &token) && hg_scan_byte(&text, ':') &&
                hg_scan_count(&text, &id);
        if (valid)
            rc = hg_token_table_add(table, token, id, err);
    }
    hg_buffer_free(&decoded);
    if (rc == 0 && !(valid && hg_scan_byte(&text, '}') && !hg_str_trim(text).size))
        return hg_fail(err, "the vocabulary is not a JSON object of tokens and their ids");
    return rc;
}

int hg_token_table_read(hg_token_table *table, const hg_tokenizer_source *source, hg_error *err)
{
    hg_tokenizer_file file = source->vocabulary_file;
    int rc = (file == HG_VOCAB_TXT ? read_lines : read_json)(table, source->vocabulary, err);
    return rc < 0 ? hg_context(err, "%s", hg_tokenizer_files[file]) : 0;
}

void hg_token_table_free(hg_token_table *table)
{
    hg_dictionary_free(&table->tokens);
    free(table->ids.items);
    free(table->texts.items);
}
