/* A Hugging Face folder's tokenizer, giving the reference implementation's ids. */
#ifndef HG_TOKENIZER_TOKENIZER_H
#define HG_TOKENIZER_TOKENIZER_H

#include "base/buffer.h"
#include "base/fingerprint.h"

typedef struct hg_tokenizer hg_tokenizer;

/* One thread's result and scratch memory. Start it zeroed and reuse it: it remembers words. */
typedef struct {
    HG_VECTOR(int32_t) ids, segments;
    /* The begin and end byte of each token in its own text; 0, 0 for those put around the texts. */
    HG_VECTOR(int32_t) offsets;
    bool truncated;
    struct hg_token_scratch *scratch;
} hg_tokens;

/* The files that can make up a folder's tokenizer, then nullptr. A folder has only some of them. */
extern const char *const hg_tokenizer_files[];

/* nullptr on failure. Any number of threads may share the result. */
[[nodiscard]] hg_tokenizer *hg_tokenizer_load(const char *folder, hg_error *err);
/* Accepts nullptr. */
void hg_tokenizer_free(hg_tokenizer *tokenizer);
/* Of the folder's tokenizer files. Much quicker than loading them. */
[[nodiscard]] int hg_tokenizer_fingerprint(const char *folder, hg_fingerprint *fingerprint,
                                           hg_error *err);
/* The most tokens the folder's model takes, special ones included. */
size_t hg_tokenizer_limit(const hg_tokenizer *tokenizer);

/* One more than the highest id, added tokens included. */
size_t hg_tokenizer_size(const hg_tokenizer *tokenizer);
/* -1 if it has no mask token. */
int32_t hg_tokenizer_mask(const hg_tokenizer *tokenizer);
int32_t hg_tokenizer_unknown(const hg_tokenizer *tokenizer);

/* These three take any id below hg_tokenizer_size. Special tokens, such as the mask, the unknown
 * token and those put around the texts, stand for no text of their own. */
bool hg_token_is_special(const hg_tokenizer *tokenizer, int32_t id);
/* False for WordPiece's "##" pieces. With byte pairs, true only for added tokens and those that
 * start with a space, which a text's first word usually lacks. */
bool hg_token_begins_word(const hg_tokenizer *tokenizer, int32_t id);
/* Adds the token's text, without its "##" or leading space. A byte-pair token may be only a part
 * of a UTF-8 character. */
void hg_token_text(const hg_tokenizer *tokenizer, int32_t id, hg_buffer *text);

/* Encodes one UTF-8 text, or a pair unless texts[1] is a nullptr string, into at most `limit`
 * tokens. The tokens put around the texts are never cut. Each text is under 2 GiB. */
void hg_tokenize(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t limit,
                 hg_tokens *tokens);
void hg_tokens_free(hg_tokens *tokens);

#endif
