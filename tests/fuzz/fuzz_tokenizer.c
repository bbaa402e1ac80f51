/* Tokenizer files. An input is a text, or a pair with a tab between, then a bundle of files. */
#include "fuzz.h"

#include "tokenizer/tokenizer.h"

static bool is_boundary(hg_str text, int32_t at)
{
    return at >= 0 && (size_t)at <= text.size &&
           ((size_t)at == text.size || (text.data[at] & 0xc0) != 0x80);
}

static void check_token(const hg_tokenizer *tokenizer, int32_t id, hg_buffer *text)
{
    EXPECT(id >= 0 && (size_t)id < hg_tokenizer_size(tokenizer));
    hg_token_is_special(tokenizer, id);
    hg_token_begins_word(tokenizer, id);
    hg_token_text(tokenizer, id, text);
}

static void check_tokens(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t limit)
{
    static hg_tokens tokens; /* its cache of words is too large to make each time */
    hg_buffer scratch = {};
    hg_tokenize(tokenizer, texts, limit, &tokens);
    EXPECT(tokens.ids.count <= limit && tokens.offsets.count == 2 * tokens.ids.count);
    for (size_t i = 0; i < tokens.ids.count; i++) {
        check_token(tokenizer, tokens.ids.items[i], &scratch);
        int32_t begin = tokens.offsets.items[2 * i], end = tokens.offsets.items[2 * i + 1];
        EXPECT(begin <= end);
        EXPECT(texts[1].data || (is_boundary(texts[0], begin) && is_boundary(texts[0], end)));
    }
    hg_buffer_free(&scratch);
}

static void use(const hg_tokenizer *tokenizer, hg_str text)
{
    hg_arena arena = {};
    hg_str texts[2] = {{}};
    text.size = hg_str_valid_utf8(text);
    for (size_t side = 0; side < 2 && hg_str_split(&text, '\t', &texts[side]); side++)
        texts[side].data =
            memcpy(hg_arena_alloc(&arena, texts[side].size, 1), texts[side].data, texts[side].size);
    check_tokens(tokenizer, texts, hg_tokenizer_limit(tokenizer));
    check_tokens(tokenizer, (hg_str[]){texts[0], {}}, 16);
    hg_buffer scratch = {};
    for (size_t id = 0; id < HG_MIN(hg_tokenizer_size(tokenizer), 64); id++)
        check_token(tokenizer, (int32_t)id, &scratch);
    hg_buffer_free(&scratch);
    hg_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hg_str bundle = {(const char *)data, size};
    fuzz_unpack(bundle, (const char *[]){"config.json", nullptr});
    hg_str text = fuzz_unpack(bundle, hg_tokenizer_files);
    hg_error err;
    hg_tokenizer *tokenizer = hg_tokenizer_load(fuzz_folder(), &err);
    if (tokenizer)
        use(tokenizer, text);
    hg_tokenizer_free(tokenizer);
    fuzz_clear();
    return 0;
}
