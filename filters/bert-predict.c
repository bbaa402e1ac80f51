/* bert-predict: run a model's head on tokenized records. */
#include "cli/model_options.h"
#include "model/stage.h"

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

static int predict(const hg_model_batch *batch, hg_error *err)
{
    const hg_head *head = batch->model->head;
    size_t rows = 0;
    for (size_t i = 0; i < batch->count; i++)
        rows += hg_output_rows(head, batch->sequences[i]);
    float *logits = hg_arena_alloc(batch->arena, rows * head->outputs, sizeof *logits);
    hg_session_predict(batch->session, batch->sequences, batch->count, logits);
    for (size_t i = 0; i < batch->count; i++) {
        if (hg_record_set_prediction(batch->records[i], batch->model, logits, err) < 0)
            return -1;
        logits += hg_output_rows(head, batch->sequences[i]) * head->outputs;
    }
    return 0;
}

static int run(const hg_job *job, hg_error *err)
{
    return hg_model_filter_run(&(hg_model_filter){.start = start, .step = predict}, &request, job,
                               err);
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
