#include "compute/attention.h"

#include "base/random.h"
#include "compute/kernels.h"

typedef struct {
    hg_compute *compute;
    const hg_attention *attention;
    float *head_outputs;                     /* forward */
    const float *dhead_outputs;              /* backward */
    const hg_attention_gradients *gradients; /* backward */
} attending;

/* Where one head of one sequence lies in the batch. */
typedef struct {
    size_t size, queries, keys, query_at, key_at, gate_at;
} head_place;

static head_place place_of(const hg_ragged *batch, size_t item)
{
    size_t sequence = item / batch->heads, head = item % batch->heads;
    size_t size = batch->hidden_size / batch->heads;
    const int32_t *queries = batch->query_starts + sequence, *keys = batch->key_starts + sequence;
    return (head_place){size,
                        (size_t)(queries[1] - queries[0]),
                        (size_t)(keys[1] - keys[0]),
                        (size_t)queries[0] * batch->hidden_size + head * size,
                        (size_t)keys[0] * batch->hidden_size + head * size,
                        sequence * batch->gate_stride + head};
}

static hg_head_job job_for(const attending *a, head_place at, size_t item, size_t member)
{
    const hg_attention *attention = a->attention;
    return (hg_head_job){
        .queries = attention->queries + at.query_at,
        .keys = attention->keys + at.key_at,
        .values = attention->values + at.key_at,
        .query_count = at.queries,
        .key_count = at.keys,
        .size = at.size,
        .stride = attention->batch.hidden_size,
        .score_gate = attention->score_gates ? attention->score_gates[at.gate_at] : 1,
        .dropout = {attention->dropout.rate, hg_seed_for(attention->dropout.seed, item)},
        .scratch = hg_scratch_floats(&a->compute->members.items[member],
                                     hg_head_scratch_size(at.keys, at.size)),
    };
}

static HG_LOOP_BODY(attend_some)
{
    const attending *a = context;
    const hg_attention *attention = a->attention;
    for (size_t item = begin; item < end; item++) {
        head_place at = place_of(&attention->batch, item);
        hg_head_job job = job_for(a, at, item, member);
        if (!attention->needed || attention->needed[at.gate_at] != 0)
            a->compute->kernels->attend(&job, a->head_outputs + at.query_at);
        else
            for (size_t row = 0; row < at.queries; row++)
                memset(a->head_outputs + at.query_at + row * job.stride, 0,
                       at.size * sizeof(float));
    }
}

static void over_heads(hg_compute *compute, hg_ragged batch, hg_loop_body *task, void *context)
{
    hg_team_run(hg_compute_team(compute), batch.sequences * batch.heads, 2, task, context);
}

void hg_attend(hg_compute *compute, const hg_attention *attention, float *head_outputs)
{
    over_heads(compute, attention->batch, attend_some,
               &(attending){compute, attention, head_outputs, nullptr, nullptr});
}

static HG_LOOP_BODY(attend_some_back)
{
    const attending *a = context;
    const hg_attention_gradients *d = a->gradients;
    for (size_t item = begin; item < end; item++) {
        head_place at = place_of(&a->attention->batch, item);
        hg_head_job job = job_for(a, at, item, member);
        float dgate = a->compute->kernels->attend_back(&job, a->dhead_outputs + at.query_at,
                                                       d->queries + at.query_at,
                                                       d->keys + at.key_at, d->values + at.key_at);
        if (d->score_gates)
            d->score_gates[at.gate_at] = dgate;
    }
}

void hg_attend_back(hg_compute *compute, const hg_attention *attention, const float *dhead_outputs,
                    const hg_attention_gradients *gradients)
{
    over_heads(compute, attention->batch, attend_some_back,
               &(attending){compute, attention, nullptr, dhead_outputs, gradients});
}

/* y = x · gate, and dgates = x · head_outputs if asked: the forward and the backward pass alike. */
typedef struct {
    const hg_kernels *kernels;
    hg_ragged batch;
    const float *gates, *x, *head_outputs;
    float *y, *dgates;
} gating;

static HG_LOOP_BODY(gate_some)
{
    const gating *g = context;
    for (size_t item = begin; item < end; item++) {
        head_place at = place_of(&g->batch, item);
        float dgate = 0;
        for (size_t row = 0, i = at.query_at; row < at.queries; row++, i += g->batch.hidden_size) {
            if (g->dgates)
                dgate += g->kernels->dot(g->x + i, g->head_outputs + i, at.size);
            g->kernels->scale_add(g->x + i, g->gates[at.gate_at], nullptr, g->y + i, at.size);
        }
        if (g->dgates)
            g->dgates[at.gate_at] = dgate;
    }
}

void hg_gate_heads(hg_compute *compute, hg_ragged batch, const float *gates,
                   const float *head_outputs, float *gated)
{
    over_heads(compute, batch, gate_some,
               &(gating){compute->kernels, batch, gates, head_outputs, nullptr, gated, nullptr});
}

void hg_gate_heads_back(hg_compute *compute, hg_ragged batch, const float *gates,
                        const float *head_outputs, float *dgated, float *dgates)
{
    over_heads(compute, batch, gate_some,
               &(gating){compute->kernels, batch, gates, dgated, head_outputs, dgated, dgates});
}
