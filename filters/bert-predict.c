/* bert-predict: run a model's head on tokenized records. */
#include "cli/model_options.h"
#include "model/predict.h"

static hg_model_request request = {.precision = HG_BEST_PRECISION, .purpose = HG_AS_TRAINED};

static const hg_option options[] = {
    HG_MODEL_OPTION(&request, .required = true),
    HG_TASK_OPTION(&request),
    HG_PRECISION_OPTION(&request.precision),
    HG_END,
};

static int start(const hg_model *model, hg_header *header, hg_error *err)
{
    if (model->head->task.kind == HG_MASKED_WORDS)
        return hg_fail(err, "%s: the head predicts masked words, not labels", request.name);
    hg_declare_prediction(header, model);
    return 0;
}

static int run(const hg_job *job, hg_error *err)
{
    return hg_model_filter_run(&(hg_model_filter){.start = start, .step = hg_predict_step},
                               &request, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "bert-predict",
        .summary = "classify tokenized records with a BERT-family model",
        .options = options,
        .takes = HG_PER_RECORD,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
