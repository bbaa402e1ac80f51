#include "train/trainer.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/random.h"
#include "model/save.h"
#include "train/resume.h"
#include "train/schedule.h"

enum { FOR_HEADS, FOR_ORDER, FOR_STEPS }; /* uses of the seed */

typedef struct {
    const hg_training *settings;
    const hg_job *job;
    hg_model *model;
    hg_training_task *tasks;
    size_t task_count;
    hg_tokenizer *tokenizer;
    hg_learner learner;
    hg_optimizer *optimizer;
    hg_schedule schedule;
    hg_resumable state;
    double last_saved;
} trainer;

static int open_tasks(trainer *t, const hg_task_request *requests, hg_error *err)
{
    hg_config *config = &t->model->config;
    if (t->settings->dropout >= 0)
        config->dropout = config->attention_dropout = config->head_dropout =
            (float)t->settings->dropout;
    bool masks = false;
    for (size_t i = 0; i < t->task_count; i++) {
        if (hg_training_task_open(&t->tasks[i], &requests[i], t->model,
                                  hg_seed_for(t->job->seed, FOR_HEADS), err) < 0)
            return -1;
        masks |= t->tasks[i].head->task.kind == HG_MASKED_WORDS;
    }
    hg_checkpoint_close(&t->model->checkpoint);
    if (masks && !(t->tokenizer = hg_tokenizer_load(t->model->folder, err)))
        return -1;
    if (masks && (size_t)hg_tokenizer_mask(t->tokenizer) >= t->model->shape.vocabulary)
        return hg_fail(err, "%s: the tokenizer has no mask token", t->model->folder);
    return 0;
}

/* Of everything that decides the weights, and not of the paths it came from. */
static hg_fingerprint identify_run(const trainer *t)
{
    const hg_training *s = t->settings;
    const hg_config *config = &t->model->config;
    hg_buffer text = {};
    hg_buffer_printf(&text, "%s %d %zu %zu %zu %d %d %a %a %a %a %a %a %a %d %zu %a %a %a",
                     t->model->fingerprint.hex, t->model->precision, t->job->seed, s->epochs,
                     s->batch_size, s->shuffle, s->adam.rule, s->adam.decay, s->adam.clip, s->rate,
                     s->warmup, config->dropout, config->attention_dropout, s->mask_rate,
                     s->freelb.enabled, s->freelb.steps, s->freelb.rate, s->freelb.start,
                     s->freelb.bound);
    for (const hg_training_task *task = t->tasks; task < t->tasks + t->task_count; task++) {
        const hg_task_spec *spec = &task->head->task;
        hg_buffer_printf(&text, " %s %d %a %" PRIx64 " %" PRIx64, spec->name, spec->kind,
                         spec->dropout, task->train.hash, task->valid.hash);
        for (size_t i = 0; i < spec->labels.count; i++)
            hg_buffer_printf(&text, ",%.*s", HG_SHOW(spec->labels.names[i]));
    }
    hg_fingerprint run = hg_fingerprint_of(hg_str_hash(hg_buffer_str(&text), 0));
    hg_buffer_free(&text);
    return run;
}

static int prepare(trainer *t, const hg_task_request *requests, hg_error *err)
{
    const hg_training *settings = t->settings;
    hg_model_request request = settings->model;
    request.purpose = HG_AS_TRAINEE;
    if (!(t->model = hg_model_load(&request, err)) ||
        hg_model_check_destination(t->model, t->job->output, err) < 0 ||
        open_tasks(t, requests, err) < 0)
        return -1;
    t->schedule = (hg_schedule){.tasks = t->tasks,
                                .task_count = t->task_count,
                                .batch_size = settings->batch_size,
                                .shuffle = settings->shuffle,
                                .seed = hg_seed_for(t->job->seed, FOR_ORDER)};
    hg_schedule_start(&t->schedule);
    t->optimizer = hg_optimizer_new(&t->model->parameters, settings->adam);
    if (hg_resumable_open(&t->state, t->job->output, identify_run(t), t->optimizer,
                          settings->epochs * t->schedule.steps.count, err) < 0)
        return -1;
    t->learner = (hg_learner){.session = hg_session_new(t->model),
                              .tokenizer = t->tokenizer,
                              .mask_rate = settings->mask_rate,
                              .freelb = settings->freelb};
    hg_compute *compute = hg_session_compute(t->learner.session);
    hg_compute_use_threads(compute, t->job->threads);
    hg_parameters_pack(&t->model->parameters, compute, true);
    return 0;
}

/* As in PyTorch, weights that a step gave no gradient keep their values and their moments. */
static void rest_other_heads(trainer *t, const hg_head *active)
{
    const hg_parameters *set = &t->model->parameters;
    const hg_linear pooler = t->model->pooler;
    for (size_t i = 0; i < set->list.count; i++)
        t->optimizer->resting[i] =
            active->hidden.weight != pooler.weight &&
            (set->list.items[i] == pooler.weight || set->list.items[i] == pooler.bias);
    for (size_t task = 0; task < t->task_count; task++) {
        const hg_head *head = t->tasks[task].head;
        for (size_t i = head->first_parameter; i < head->end_parameter; i++)
            t->optimizer->resting[i] = head != active;
    }
}

static int diverged(const trainer *t, const char *what, hg_error *err)
{
    bool kept = hg_is_file(t->state.checkpoint);
    return hg_fail(err, "step %.0f: %s is not finite: try a lower --learning-rate%s%s",
                   t->state.standing.steps + 1, what, kept ? "; the last good checkpoint is " : "",
                   kept ? t->state.checkpoint : "");
}

static int take_step(trainer *t, size_t step, hg_error *err)
{
    const hg_training *settings = t->settings;
    hg_step_plan plan = hg_schedule_step(&t->schedule, step);
    const hg_training_task *task = &t->tasks[plan.task];
    uint64_t seed = hg_seed_for(hg_seed_for(t->job->seed, FOR_STEPS), step);
    hg_learner_begin_batch(&t->learner);
    for (size_t i = 0; i < plan.count; i++)
        hg_learner_add_item(&t->learner, task->head, &task->train, plan.items[i], seed);
    float loss = (float)hg_learner_learn(&t->learner, task->head, seed);
    if (!isfinite(loss))
        return diverged(t, "the loss", err);

    /* Only now are the weights known to be good. */
    if (hg_now() - t->last_saved >= settings->checkpoint_seconds) {
        if (hg_resumable_save(&t->state, err) < 0)
            return -1;
        t->last_saved = hg_now();
    }
    rest_other_heads(t, task->head);
    double rate = settings->rate * hg_rate_share(step, t->state.total_steps, settings->warmup);
    if (!hg_optimizer_step(t->optimizer, hg_session_compute(t->learner.session), rate))
        return diverged(t, "the gradient", err);
    t->state.losses[step] = loss;
    t->state.standing.steps++;
    return 0;
}

/* Sums the tasks' scores and losses, and describes them. False if no task has validation data. */
static bool validate(trainer *t, double *score, double *loss, hg_buffer *report)
{
    bool any = false;
    for (const hg_training_task *task = t->tasks; task < t->tasks + t->task_count; task++) {
        const hg_task_spec *spec = &task->head->task;
        hg_tally tally = hg_learner_validate(&t->learner, task->head, &task->valid);
        if (!tally.terms)
            continue;
        any = true;
        *score += hg_tally_score(&tally, spec->kind);
        *loss += tally.loss / tally.terms;
        hg_buffer_printf(report, "; %s %s %.4f, loss %.4f", *spec->name ? spec->name : "validation",
                         spec->kind == HG_REGRESSION ? "correlation" : "accuracy",
                         hg_tally_score(&tally, spec->kind), tally.loss / tally.terms);
    }
    return any;
}

static int end_epoch(trainer *t, size_t epoch, hg_error *err)
{
    size_t length = t->schedule.steps.count;
    double trained = 0, score = 0, loss = 0;
    for (size_t step = (epoch - 1) * length; step < epoch * length; step++)
        trained += t->state.losses[step] / (double)length;
    hg_buffer report = {};
    bool validated = validate(t, &score, &loss, &report);
    hg_notice("epoch %zu: training loss %.4f%.*s", epoch, trained, HG_SHOW(hg_buffer_str(&report)));
    hg_buffer_free(&report);
    if (!isfinite(loss))
        return diverged(t, "the validation loss", err);

    hg_standing *standing = &t->state.standing;
    if (!validated ||
        (standing->best_epoch && (score < standing->best_score ||
                                  (score == standing->best_score && loss >= standing->best_loss))))
        return 0;
    *standing = (hg_standing){standing->steps, (double)epoch, score, loss};
    return epoch < t->settings->epochs ? hg_resumable_save_best(&t->state, err) : 0;
}

static int run_steps(trainer *t, hg_error *err)
{
    size_t first = (size_t)t->state.standing.steps, length = t->schedule.steps.count;
    if (first)
        hg_notice("resuming at step %zu of %zu", first + 1, t->state.total_steps);
    hg_progress progress =
        hg_progress_start(t->job->progress, "steps", first, t->state.total_steps);
    t->last_saved = hg_now();
    for (size_t step = first; step < t->state.total_steps; step++) {
        if (take_step(t, step, err) < 0 ||
            ((step + 1) % length == 0 && end_epoch(t, (step + 1) / length, err) < 0))
            return -1;
        hg_progress_add(&progress, 1);
    }
    hg_progress_finish(&progress);
    size_t best = (size_t)t->state.standing.best_epoch;
    if (best)
        hg_notice("keeping epoch %zu", best);
    return best && best < t->settings->epochs ? hg_resumable_load_best(&t->state, err) : 0;
}

static int publish(trainer *t, hg_error *err)
{
    hg_head **heads = hg_arena_alloc(&t->model->arena, t->task_count, sizeof(hg_head *));
    for (size_t i = 0; i < t->task_count; i++)
        heads[i] = t->tasks[i].head;
    hg_buffer table = {};
    hg_buffer_printf(&table, "step\ttask\tloss\n");
    for (size_t step = 0; step < t->state.total_steps; step++)
        hg_buffer_printf(&table, "%zu\t%s\t%.7g\n", step + 1,
                         t->tasks[hg_schedule_step(&t->schedule, step).task].head->task.name,
                         t->state.losses[step]);
    int rc = hg_model_save(t->model, heads, t->task_count, hg_buffer_str(&table), t->job, err);
    hg_buffer_free(&table);
    return rc;
}

int hg_train(const hg_training *settings, const hg_task_request *requests, size_t count,
             const hg_job *job, hg_error *err)
{
    trainer t = {.settings = settings,
                 .job = job,
                 .tasks = hg_alloc(count, sizeof *t.tasks),
                 .task_count = count};
    bool finished =
        prepare(&t, requests, err) == 0 && run_steps(&t, err) == 0 && publish(&t, err) == 0;
    hg_resumable_close(&t.state, finished);
    hg_schedule_free(&t.schedule);
    hg_optimizer_free(t.optimizer);
    hg_learner_free(&t.learner);
    hg_session_free(t.learner.session);
    hg_tokenizer_free(t.tokenizer);
    hg_model_free(t.model);
    for (size_t i = 0; i < count; i++)
        hg_training_task_free(&t.tasks[i]);
    free(t.tasks);
    return finished ? 0 : -1;
}
