#include "base/workers.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/loans.h"

/* Room to run ahead of one slow job, which also bounds memory. */
constexpr int SLOTS_PER_THREAD = 8;
/* Room for a team of all threads beside smaller ones, so that few are started twice. */
constexpr int HELPERS_PER_THREAD = 2;

typedef struct {
    void *job;
    bool finished, failed, empty;
    hg_error err;
} slot;

typedef struct {
    const hg_workers *workers;
    slot *slots;
    size_t slot_count;
    pthread_mutex_t taking; /* held while `take` waits, so it guards nothing else */
    pthread_mutex_t lock;
    pthread_cond_t slot_freed;
    size_t taken, given, working, started_threads;
    bool none_at_hand, exhausted, failed, giving;
    atomic_size_t share;
    hg_loans teams;
    hg_error *err;
} pool;

static thread_local pool *own_pool;
static thread_local hg_team *own_team;
static thread_local size_t own_share; /* that the team was borrowed for */

static void trade_team(size_t share)
{
    if (own_team && share == own_share)
        return;
    hg_loans_return(&own_pool->teams, own_team);
    own_team = hg_loans_borrow(&own_pool->teams, own_share = share);
}

size_t hg_workers_renew_team()
{
    if (!own_pool)
        return 0;
    trade_team(own_pool->share);
    return own_pool->workers->threads;
}

hg_team *hg_workers_team()
{
    return own_team;
}

/* By halves, so that a job's team is seldom of a new size. Call it under the lock. */
static void share_out(pool *p)
{
    bool idle = p->none_at_hand || p->taken - p->given == p->slot_count;
    size_t share = idle ? p->workers->threads : 1;
    for (size_t served = 1; served < p->working; served *= 2)
        share /= 2;
    p->share = HG_MAX(share, 1);
}

/* nullptr when there is no more to do. */
static slot *take_next(pool *p)
{
    pthread_mutex_lock(&p->taking);
    pthread_mutex_lock(&p->lock);
    while (!p->failed && !p->exhausted && p->taken - p->given == p->slot_count)
        pthread_cond_wait(&p->slot_freed, &p->lock);
    slot *next = p->failed || p->exhausted ? nullptr : &p->slots[p->taken % p->slot_count];
    pthread_mutex_unlock(&p->lock);

    if (next) {
        int got = p->workers->take(p->workers->context, next->job, &next->err);
        pthread_mutex_lock(&p->lock);
        next->empty = got <= 0;
        next->failed = got < 0;
        p->exhausted = next->empty;
        p->none_at_hand = next->empty || got == HG_LAST_AT_HAND;
        p->taken++;
        p->working++;
        share_out(p);
        pthread_mutex_unlock(&p->lock);
    }
    pthread_mutex_unlock(&p->taking);
    return next;
}

/* Whoever finds the oldest job finished gives it, so no thread waits for its turn. */
static void finish(pool *p, slot *done)
{
    const hg_workers *workers = p->workers;
    pthread_mutex_lock(&p->lock);
    done->finished = true;
    p->working--;
    slot *oldest;
    while (!p->giving && !p->failed && (oldest = &p->slots[p->given % p->slot_count])->finished) {
        p->giving = true;
        pthread_mutex_unlock(&p->lock);
        if (!oldest->empty && workers->give(workers->context, oldest->job, &oldest->err) < 0)
            oldest->failed = true;
        pthread_mutex_lock(&p->lock);
        p->giving = oldest->finished = false;
        p->given++;
        if ((p->failed = oldest->failed)) {
            *p->err = oldest->err;
            if (workers->interrupt)
                workers->interrupt(workers->context);
        }
        pthread_cond_broadcast(&p->slot_freed);
    }
    share_out(p);
    pthread_mutex_unlock(&p->lock);
}

static void *work_until_done(void *argument)
{
    pool *p = argument;
    pthread_mutex_lock(&p->lock);
    size_t thread = p->started_threads++;
    pthread_mutex_unlock(&p->lock);

    own_pool = p;
    for (slot *next; (next = take_next(p)); finish(p, next))
        if (!next->empty) {
            next->failed = p->workers->work(p->workers->context, next->job, thread, &next->err) < 0;
            trade_team(1);
        }
    own_pool = nullptr;
    return nullptr;
}

int hg_workers_run(const hg_workers *workers, hg_error *err)
{
    pool p = {
        .workers = workers,
        .slot_count = workers->threads == 1 ? 1 : workers->threads * SLOTS_PER_THREAD,
        .taking = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .slot_freed = PTHREAD_COND_INITIALIZER,
        .teams = {.room = HELPERS_PER_THREAD * workers->threads, .lock = PTHREAD_MUTEX_INITIALIZER},
        .err = err};
    p.slots = hg_alloc(p.slot_count, sizeof *p.slots);
    for (size_t i = 0; i < p.slot_count; i++)
        p.slots[i].job = hg_alloc(1, workers->job_size);

    /* A thread that cannot be started only makes the run slower. */
    pthread_t *threads = hg_alloc(workers->threads, sizeof *threads);
    size_t started = 0;
    while (started + 1 < workers->threads &&
           pthread_create(&threads[started], nullptr, work_until_done, &p) == 0)
        started++;
    work_until_done(&p);
    while (started)
        pthread_join(threads[--started], nullptr);

    for (size_t i = 0; i < p.slot_count; i++) {
        workers->release(p.slots[i].job);
        free(p.slots[i].job);
    }
    hg_loans_free(&p.teams);
    free(p.slots);
    free(threads);
    return p.failed ? -1 : 0;
}
