/* tokenize: adds the model's token ids to each record. */
#include <stdatomic.h>

#include "cli/cli.h"
#include "model/folder.h"
#include "model/predict.h"

static const char *model;
static size_t max_length;
static const hg_option options[] = {
    HG_STRING("model", &model, "MODEL", "a model folder, or a fetched model's name",
              .required = true),
    HG_SIZE("max-length", &max_length, 4, 1 << 20,
            "cut each record to this many tokens, not to the most the model takes"),
    HG_END,
};

static hg_tokenizer *tokenizer;
static hg_fingerprint fingerprint;
static size_t limit;
static atomic_size_t truncated;

static int start(void *context, hg_header *header, hg_error *err)
{
    (void)context, (void)err;
    hg_declare_tokens(header, fingerprint);
    return 0;
}

static void *new_tokens(void *)
{
    return hg_alloc(1, sizeof(hg_tokens));
}

static void free_tokens(void *tokens)
{
    hg_tokens_free(tokens);
    free(tokens);
}

static int tokenize(void *worker, hg_record *rec, hg_error *err)
{
    hg_tokens *tokens = worker;
    hg_str texts[2];
    if (hg_record_get_texts(rec, texts, err) < 0)
        return -1;
    hg_record_tokenize(rec, tokenizer, texts, limit, tokens);
    if (tokens->truncated)
        truncated++;
    return 0;
}

static int finish(void *context, hg_error *err)
{
    (void)context, (void)err;
    size_t count = truncated;
    if (count)
        hg_say("%zu %s truncated to %zu tokens", count, count == 1 ? "record was" : "records were",
               limit);
    return 0;
}

static int load(hg_error *err)
{
    char *folder = hg_model_folder(model, err);
    if (folder && hg_tokenizer_fingerprint(folder, &fingerprint, err) == 0)
        tokenizer = hg_tokenizer_load(folder, err);
    free(folder);
    if (!tokenizer)
        return -1;
    limit = hg_tokenizer_limit(tokenizer);
    if (max_length > limit)
        return hg_misuse(err, "--max-length: the model takes at most %zu tokens", limit);
    limit = max_length ? max_length : limit;
    return 0;
}

static int run(const hg_job *job, hg_error *err)
{
    hg_filter filter = {.start = start,
                        .new_worker = new_tokens,
                        .free_worker = free_tokens,
                        .each = tokenize,
                        .finish = finish};
    int rc = load(err) < 0 ? -1 : hg_filter_run(&filter, job, err);
    hg_tokenizer_free(tokenizer);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "tokenize",
        .summary = "split each record's text into a model's tokens",
        .options = options,
        .takes = HG_PER_RECORD,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
