#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/team.h"
#include "base/workers.h"

#include <cmocka.h>

constexpr int JOBS = 300;
constexpr int NEVER = -1;

/* cmocka's assertions are for one thread, so the callbacks only take notes. */
typedef struct {
    int take_fails_at, work_fails_from, give_fails_at;
    int taken, given;
    bool disordered, interrupted;
} script;

typedef struct {
    int number, square;
} job;

static int take(void *context, void *slot, hg_error *err)
{
    script *s = context;
    if (s->taken == s->take_fails_at)
        return hg_fail(err, "take %d", s->taken);
    *(job *)slot = (job){s->taken, -1};
    return s->taken++ < JOBS;
}

static int work(void *context, void *slot, size_t, hg_error *err)
{
    const script *s = context;
    job *j = slot;
    if (hg_seed_for(1, (uint64_t)j->number) % 8 == 0 || j->number == s->work_fails_from)
        usleep(500); /* later jobs overtake this one */
    j->square = j->number * j->number;
    bool fails = s->work_fails_from != NEVER && j->number >= s->work_fails_from;
    return fails ? hg_fail(err, "work %d", j->number) : 0;
}

static int give(void *context, void *slot, hg_error *err)
{
    script *s = context;
    const job *j = slot;
    s->disordered |= j->number != s->given || j->square != s->given * s->given;
    return s->given++ == s->give_fails_at ? hg_fail(err, "give %d", j->number) : 0;
}

static void interrupt(void *context)
{
    ((script *)context)->interrupted = true;
}

static void release(void *)
{
}

static void check_run(int take_at, int work_from, int give_at, int given, const char *message)
{
    for (size_t threads = 1; threads <= 8; threads *= 2) {
        script s = {
            .take_fails_at = take_at, .work_fails_from = work_from, .give_fails_at = give_at};
        hg_workers workers = {&s, threads, sizeof(job), take, work, give, interrupt, release};
        hg_error err = {};
        assert_int_equal(hg_workers_run(&workers, &err), *message ? -1 : 0);
        assert_string_equal(err.message, message);
        assert_int_equal(s.given, given);
        assert_false(s.disordered);
        assert_int_equal(s.interrupted, *message != 0);
    }
}

static void jobs_are_given_in_order(void **)
{
    check_run(NEVER, NEVER, NEVER, JOBS, "");
}

static void the_first_failure_in_order_is_reported(void **)
{
    check_run(NEVER, 100, NEVER, 101, "work 100");
    check_run(103, 100, NEVER, 101, "work 100");
    check_run(50, NEVER, NEVER, 50, "take 50");
    check_run(0, NEVER, NEVER, 0, "take 0");
    check_run(NEVER, NEVER, 70, 71, "give 70");
}

/* Job 0 outlasts the others, and notes its share of the threads before and after they end. */
typedef struct {
    int jobs, taken;
    atomic_bool measured;
    size_t early_share, late_share;
} straggling;

static int take_straggling(void *context, void *slot, hg_error *)
{
    straggling *s = context;
    *(job *)slot = (job){.number = s->taken};
    return s->taken++ < s->jobs;
}

static size_t share()
{
    hg_workers_renew_team();
    return hg_team_size(hg_workers_team());
}

static int straggle(void *context, void *slot, size_t thread, hg_error *err)
{
    (void)thread, (void)err;
    straggling *s = context;
    if (((const job *)slot)->number) {
        while (!s->measured)
            usleep(100);
        return 0;
    }
    s->early_share = share();
    s->measured = true;
    for (int waits = 0; waits < 50000 && (s->late_share = share()) < 4; waits++)
        usleep(100);
    return 0;
}

static int give_nothing(void *context, void *slot, hg_error *err)
{
    (void)context, (void)slot, (void)err;
    return 0;
}

/* With few jobs the input ends, and with many the room to run ahead does. */
static void a_slow_job_gets_the_threads_that_have_nothing_left(void **)
{
    for (int jobs = 10; jobs <= 100; jobs *= 10) {
        straggling s = {.jobs = jobs};
        hg_workers workers = {&s,           4,       sizeof(job), take_straggling, straggle,
                              give_nothing, nullptr, release};
        hg_error err = {};
        assert_int_equal(hg_workers_run(&workers, &err), 0);
        assert_int_equal(s.early_share, 1);
        assert_int_equal(s.late_share, 4);
        assert_int_equal(hg_workers_renew_team(), 0);
    }
}

typedef struct {
    unsigned char visits[1000];
    size_t grain, members;
    atomic_bool misplaced;
} loop;

static void visit(void *context, size_t begin, size_t end, size_t member)
{
    loop *l = context;
    if (begin % l->grain || member >= l->members)
        l->misplaced = true;
    for (size_t i = begin; i < end; i++)
        l->visits[i]++;
}

static void a_team_visits_each_item_once(void **)
{
    hg_random random = {1};
    for (size_t threads = 1; threads <= 4; threads++) {
        hg_team *team = hg_team_new(threads);
        for (int round = 0; round < 300; round++) {
            loop l = {.grain = 1 + hg_random_below(&random, 20), .members = hg_team_size(team)};
            size_t count = hg_random_below(&random, HG_COUNT(l.visits));
            hg_team_run(team, count, l.grain, visit, &l);
            assert_false(l.misplaced);
            for (size_t i = 0; i < HG_COUNT(l.visits); i++)
                assert_int_equal(l.visits[i], i < count);
        }
        hg_team_free(team);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_are_given_in_order),
        cmocka_unit_test(a_slow_job_gets_the_threads_that_have_nothing_left),
        cmocka_unit_test(the_first_failure_in_order_is_reported),
        cmocka_unit_test(a_team_visits_each_item_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
