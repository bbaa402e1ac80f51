/* Where BERT and RoBERTa put their special tokens. */
#include "tokenizer/private.h"

static json_t *setting(const hg_tokenizer_source *source, const char *key)
{
    return hg_pipeline_setting(source, "post_processor", key);
}

/* Whether the post-processor is of that type, and names the same two tokens as the settings. */
static bool is_processor(const hg_tokenizer *t, const hg_tokenizer_source *source, const char *type)
{
    return hg_str_is(hg_json_str(setting(source, "type")), type) &&
           hg_setting_id(json_array_get(setting(source, "cls"), 1)) == t->roles[HG_CLS] &&
           hg_setting_id(json_array_get(setting(source, "sep"), 1)) == t->roles[HG_SEP];
}

/* Whether a template is the first `count` items of [CLS] A [SEP] B [SEP], with BERT's segments. */
static bool is_bert_template(const hg_tokenizer *t, const json_t *template, size_t count)
{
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

static int set_up_bert(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *err)
{
    if (!source->generic || is_processor(t, source, "BertProcessing") ||
        (is_bert_template(t, setting(source, "single"), 3) &&
         is_bert_template(t, setting(source, "pair"), 5)))
        return 0;
    return hg_fail(err, "tokenizer.json: the post_processor must give [CLS] A [SEP] B [SEP]");
}

const hg_post_processor hg_bert_post_processor = {.set_up = set_up_bert, .second_segment = 1};

static int set_up_roberta(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *err)
{
    if (source->generic && !is_processor(t, source, "RobertaProcessing"))
        return hg_fail(err, "tokenizer.json: the post_processor must be RobertaProcessing");
    t->keep_first_space = source->generic
                              ? hg_setting_truth(setting(source, "add_prefix_space"), true)
                              : t->add_prefix_space;
    t->trim_offsets =
        hg_tokenizer_switch(source, "trim_offsets", setting(source, "trim_offsets"), true);
    return 0;
}

const hg_post_processor hg_roberta_post_processor = {
    .set_up = set_up_roberta,
    .doubles_separator = true,
};
