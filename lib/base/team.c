#include "base/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/memory.h"

/* Loops follow each other within microseconds, so members wait awake for a moment. They yield
 * while they do, which leaves the core to any other stage of a pipe. */
constexpr int YIELDS_BEFORE_SLEEP = 400;

/* A run of the loop's items that one member starts on. */
typedef struct {
    alignas(64) atomic_size_t next;
    size_t end;
} stretch;

struct hg_team {
    pthread_t *threads;
    size_t size;
    pthread_mutex_t lock;
    pthread_cond_t round_begun, member_left;
    atomic_size_t numbered, round, inside;
    bool open, disbanded; /* a member that wakes after the round has closed stays out of it */
    hg_loop_body *task;
    void *context;
    size_t grain;
    stretch *stretches;
};

/* A member does its own stretch first: what it fetches ahead is then what it needs next, and the
 * next loop finds its rows in the same cache. Shares shrink, so that all finish together. */
static void take_shares(hg_team *team, size_t member)
{
    for (size_t i = 0; i < team->size; i++) {
        stretch *s = &team->stretches[(member + i) % team->size];
        for (size_t begin = s->next; begin < s->end;) {
            size_t end = HG_MIN(begin + hg_round_up((s->end - begin) / 3 + 1, team->grain), s->end);
            if (atomic_compare_exchange_weak(&s->next, &begin, end)) {
                team->task(team->context, begin, end, member);
                begin = s->next;
            }
        }
    }
}

static void *serve(void *argument)
{
    hg_team *team = argument;
    size_t member = ++team->numbered;
    for (size_t seen = 0;;) {
        for (int i = 0; i < YIELDS_BEFORE_SLEEP && team->round == seen; i++)
            sched_yield();
        pthread_mutex_lock(&team->lock);
        while (team->round == seen)
            pthread_cond_wait(&team->round_begun, &team->lock);
        seen = team->round;
        bool joined = team->open, disbanded = team->disbanded;
        team->inside += joined;
        pthread_mutex_unlock(&team->lock);
        if (disbanded)
            return nullptr;
        if (!joined)
            continue;
        take_shares(team, member);
        pthread_mutex_lock(&team->lock);
        team->inside--;
        pthread_cond_signal(&team->member_left);
        pthread_mutex_unlock(&team->lock);
    }
}

static void begin_round(hg_team *team, bool *flag)
{
    pthread_mutex_lock(&team->lock);
    *flag = true;
    pthread_mutex_unlock(&team->lock);
    team->round++; /* outside the lock, which members awake would otherwise run into */
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->round_begun);
    pthread_mutex_unlock(&team->lock);
}

hg_team *hg_team_new(size_t threads)
{
    if (threads < 2)
        return nullptr;
    hg_team *team = hg_alloc(1, sizeof *team);
    team->threads = hg_alloc(threads, sizeof *team->threads);
    team->stretches = hg_alloc_aligned(threads, sizeof *team->stretches);
    pthread_mutex_init(&team->lock, nullptr);
    pthread_cond_init(&team->round_begun, nullptr);
    pthread_cond_init(&team->member_left, nullptr);
    team->size = 1;
    while (team->size < threads &&
           !pthread_create(&team->threads[team->size], nullptr, serve, team))
        team->size++;
    return team;
}

size_t hg_team_size(const hg_team *team)
{
    return team ? team->size : 1;
}

void hg_team_run(hg_team *team, size_t count, size_t grain, hg_loop_body *task, void *context)
{
    if (!team || count <= grain) {
        if (count)
            task(context, 0, count, 0);
        return;
    }
    team->task = task;
    team->context = context;
    team->grain = grain;
    size_t grains = (count + grain - 1) / grain;
    for (size_t i = 0; i < team->size; i++) {
        team->stretches[i].next = grains * i / team->size * grain;
        team->stretches[i].end = HG_MIN(grains * (i + 1) / team->size * grain, count);
    }
    begin_round(team, &team->open);
    take_shares(team, 0);

    for (int i = 0; i < YIELDS_BEFORE_SLEEP && team->inside; i++)
        sched_yield();
    pthread_mutex_lock(&team->lock);
    team->open = false;
    while (team->inside)
        pthread_cond_wait(&team->member_left, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

void hg_team_free(hg_team *team)
{
    if (!team)
        return;
    begin_round(team, &team->disbanded);
    for (size_t i = 1; i < team->size; i++)
        pthread_join(team->threads[i], nullptr);
    free(team->threads);
    free(team->stretches);
    free(team);
}
