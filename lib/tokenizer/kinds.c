/* The combinations of stages that are known to give the reference's ids, and which one a folder
 * has. */
#include "tokenizer/stages.h"

static const hg_tokenizer_kind kinds[] = {
    {
        .classes = "BertTokenizer DistilBertTokenizer ElectraTokenizer MobileBertTokenizer",
        .normalizer = &hg_bert_normalizer,
        .pre_tokenizer = &hg_bert_pre_tokenizer,
        .model = &hg_wordpiece_model,
        .post_processor = &hg_bert_post_processor,
        .roles = {"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"},
    },
    {
        .classes = "RobertaTokenizer",
        .pre_tokenizer = &hg_byte_level_pre_tokenizer,
        .model = &hg_bpe_model,
        .post_processor = &hg_roberta_post_processor,
        .roles = {"<s>", "</s>", "<unk>", "<pad>", "<mask>"},
    },
};

static hg_str type_of(const hg_tokenizer_source *source, const char *stage)
{
    return hg_json_str(hg_pipeline_setting(source, stage, "type"));
}

/* How many of the kind's stages tokenizer.json names before one differs, which *differing then
 * names. Older files leave out the model's type. */
static size_t agreement(const hg_tokenizer_kind *kind, const hg_tokenizer_source *source,
                        const char **differing)
{
    const char *const stages[][2] = {
        {"model", hg_pipeline_setting(source, "model", "type") ? kind->model->type : ""},
        {"normalizer", kind->normalizer ? kind->normalizer->type : ""},
        {"pre_tokenizer", kind->pre_tokenizer->type},
    };
    size_t count = 0;
    while (count < HG_COUNT(stages) &&
           (!source->pipeline || hg_str_is(type_of(source, stages[count][0]), stages[count][1])))
        count++;
    *differing = count < HG_COUNT(stages) ? stages[count][0] : nullptr;
    return count;
}

/* Of those that can read the folder's vocabulary, the first that agrees furthest. */
static const hg_tokenizer_kind *nearest_kind(const hg_tokenizer_source *source)
{
    const hg_tokenizer_kind *nearest = kinds;
    size_t best = 0;
    for (const hg_tokenizer_kind *kind = kinds; kind < kinds + HG_COUNT(kinds); kind++) {
        const char *differing;
        size_t score = 1 + agreement(kind, source, &differing);
        if (kind->model->has_merges == (source->merges.data != nullptr) && score > best) {
            nearest = kind;
            best = score;
        }
    }
    return nearest;
}

static int check_class(const hg_tokenizer_kind *kind, const hg_tokenizer_source *source,
                       hg_error *err)
{
    static const char *const unsupported[] = {"auto_map", "fast_tokenizer_files"};
    for (size_t i = 0; i < HG_COUNT(unsupported); i++)
        if (hg_json_is_set(json_object_get(source->config, unsupported[i])))
            return hg_fail(err, "tokenizer_config.json: \"%s\" is not supported", unsupported[i]);
    hg_str class = source->class;
    if (!class.size || (source->generic && source->pipeline) || hg_str_among(class, kind->classes))
        return 0;
    for (size_t i = 0; i < HG_COUNT(kinds); i++)
        if (hg_str_among(class, kinds[i].classes))
            return hg_fail(err, "%s is not a %.*s's", hg_tokenizer_files[source->vocabulary_file],
                           HG_BRIEF(class));
    return hg_fail(err, "tokenizer_class %.*s is not supported", HG_BRIEF(class));
}

static int check_stages(const hg_tokenizer_kind *kind, const hg_tokenizer_source *source,
                        hg_error *err)
{
    const char *stage;
    agreement(kind, source, &stage);
    if (!stage)
        return 0;
    hg_str found = type_of(source, stage);
    if (!found.size)
        return hg_fail(err, "tokenizer.json: having no %s is not supported", stage);
    return hg_fail(err, "tokenizer.json: the %s %.*s is not supported", stage, HG_BRIEF(found));
}

const hg_tokenizer_kind *hg_tokenizer_kind_of(const hg_tokenizer_source *source, hg_error *err)
{
    const hg_tokenizer_kind *kind = nearest_kind(source);
    return check_class(kind, source, err) < 0 || check_stages(kind, source, err) < 0 ? nullptr
                                                                                     : kind;
}
