#include "subnet/advnet_fit.h"

#include <math.h>

#include "base/progress.h"
#include "base/random.h"
#include "ml/logistic.h"
#include "nn/optimizer.h"

typedef struct {
    hg_advnet *net;
    const hg_fit_settings *settings;
    hg_advnet_pass *pass;
    hg_optimizer *optimizer;
    hg_random random;
    size_t *order;
    float *batch, *dlogits;
    hg_scratch best;
} trainer;

/* The weights that make the loss of `count` of these examples a mean. */
static void weigh_classes(const trainer *t, double attack_share, size_t count, double *weights)
{
    weights[0] = (t->settings->balance ? 0.5 / (1 - attack_share) : 1) / (double)count;
    weights[1] = (t->settings->balance ? 0.5 / attack_share : 1) / (double)count;
}

/* False if the gradient was not finite. */
static bool run_epoch(trainer *t, const hg_examples *train)
{
    size_t total = train->list.count, width = t->net->width;
    double attack_share = hg_examples_attack_share(train), weights[HG_ADVNET_CLASSES];
    hg_random_shuffle(&t->random, t->order, total, sizeof *t->order);
    for (size_t first = 0; first < total; first += t->settings->batch_size) {
        size_t count = HG_MIN(t->settings->batch_size, total - first);
        const size_t *chosen = t->order + first;
        for (size_t i = 0; i < count; i++)
            memcpy(t->batch + i * width, train->vectors.items + chosen[i] * width,
                   width * sizeof *t->batch);
        const float *logits =
            hg_advnet_forward(t->pass, t->batch, count, hg_random_next(&t->random) | 1);
        weigh_classes(t, attack_share, count, weights);
        for (size_t i = 0; i < count; i++)
            hg_advnet_loss(logits + i * HG_ADVNET_CLASSES, train->list.items[chosen[i]].label,
                           weights, t->dlogits + i * HG_ADVNET_CLASSES);
        hg_advnet_backward(t->pass, t->dlogits);
        if (!hg_optimizer_step(t->optimizer, hg_advnet_compute(t->pass),
                               t->settings->learning_rate))
            return false;
    }
    return true;
}

static double mean_loss(const trainer *t, const hg_examples *examples)
{
    size_t total = examples->list.count;
    double loss = 0, weights[HG_ADVNET_CLASSES];
    weigh_classes(t, hg_examples_attack_share(examples), total, weights);
    for (size_t first = 0; first < total; first += t->settings->batch_size) {
        size_t count = HG_MIN(t->settings->batch_size, total - first);
        const float *logits =
            hg_advnet_forward(t->pass, examples->vectors.items + first * t->net->width, count, 0);
        for (size_t i = 0; i < count; i++)
            loss += hg_advnet_loss(logits + i * HG_ADVNET_CLASSES,
                                   examples->list.items[first + i].label, weights, t->dlogits);
    }
    return loss;
}

static bool run_epochs(trainer *t, const hg_examples *train, const hg_examples *valid,
                       hg_progress *progress, hg_fit_result *result)
{
    *result = (hg_fit_result){.loss = INFINITY};
    while (result->epochs < t->settings->epochs &&
           result->epochs < result->best_epoch + t->settings->patience) {
        if (!run_epoch(t, train))
            return false;
        result->epochs++;
        hg_progress_add(progress, 1);
        double loss = mean_loss(t, valid);
        if (loss < result->loss || !valid->list.count) {
            *result = (hg_fit_result){result->epochs, result->epochs, loss};
            hg_parameters_remember(&t->net->parameters, &t->best);
        }
    }
    if (result->best_epoch)
        hg_parameters_restore(&t->net->parameters, &t->best);
    return result->best_epoch != 0;
}

int hg_advnet_fit(hg_advnet *net, const hg_examples *train, const hg_examples *valid,
                  const hg_fit_settings *settings, const hg_job *job, hg_fit_result *result,
                  hg_error *err)
{
    hg_advnet_draw(net, hg_seed_for(job->seed, 0));
    if (settings->scale)
        hg_column_scaling(train->vectors.items, train->list.count, net->width,
                          net->mean->matrix.values, net->scale->matrix.values);
    hg_arena arena = {};
    size_t batch_size = HG_MIN(settings->batch_size, train->list.count);
    trainer t = {.net = net,
                 .settings = settings,
                 .pass = hg_advnet_pass_new(net),
                 .optimizer = hg_optimizer_new(&net->parameters, HG_STANDARD_ADAM),
                 .random = {hg_seed_for(job->seed, 1)},
                 .order = hg_arena_alloc(&arena, train->list.count, sizeof(size_t)),
                 .batch = hg_arena_alloc(&arena, batch_size * net->width, sizeof(float)),
                 .dlogits = hg_arena_alloc(&arena, batch_size * HG_ADVNET_CLASSES, sizeof(float))};
    for (size_t i = 0; i < train->list.count; i++)
        t.order[i] = i;

    hg_progress progress = hg_progress_start(job->progress, "epochs", 0, settings->epochs);
    bool finite = run_epochs(&t, train, valid, &progress, result);
    hg_progress_finish(&progress);
    hg_optimizer_free(t.optimizer);
    hg_advnet_pass_free(t.pass);
    hg_scratch_free(&t.best, 1);
    hg_arena_free(&arena);
    return finite ? 0 : hg_fail(err, "training diverged: lower --learning-rate");
}
