/* What the programs cannot show of the public steps. tests/install.bats compares their results. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "headgate/headgate.h"

constexpr int THREADS = 3;
constexpr int RECORDS = 150;

#define MODEL "tests/data/models/bert"

typedef struct {
    hg_step *step;
    hg_arena arena;
    hg_record *records[RECORDS];
    hg_error err;
    int rc;
} job;

static void prepare(job *j, hg_step *step)
{
    static const char *const texts[] = {"a wonderful film", "the fiml was dull", ""};
    *j = (job){.step = step};
    for (size_t i = 0; i < RECORDS; i++) {
        j->records[i] = hg_record_new(&j->arena);
        hg_record_set_text(j->records[i], "text", hg_str_of(texts[i % HG_COUNT(texts)]));
    }
}

static void *run(void *context)
{
    job *j = context;
    j->rc = hg_step_run(j->step, j->records, RECORDS, &j->err);
    return nullptr;
}

static void release(job *j)
{
    hg_step_free(j->step);
    hg_arena_free(&j->arena);
}

static void check_copies(hg_step *step, const char *field)
{
    assert_non_null(step);
    job alone, copies[THREADS];
    prepare(&alone, step);
    run(&alone);
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++) {
        prepare(&copies[t], hg_step_copy(step));
        assert_int_equal(pthread_create(&threads[t], nullptr, run, &copies[t]), 0);
    }
    for (size_t t = 0; t < THREADS; t++) {
        pthread_join(threads[t], nullptr);
        assert_int_equal(copies[t].rc, 0);
        for (size_t i = 0; i < RECORDS; i++) {
            assert_true(hg_record_has(alone.records[i], field));
            assert_true(hg_str_equal(hg_record_find(alone.records[i], field)->packed,
                                     hg_record_find(copies[t].records[i], field)->packed));
        }
        release(&copies[t]);
    }
    release(&alone);
}

static void copies_on_threads_agree_with_their_original(void **)
{
    hg_error err;
    check_copies(hg_classify_step(MODEL, nullptr, &err), "logits");
    check_copies(hg_correct_step("tests/data/format-1/network.safetensors", &err), "corrections");
}

static void a_bad_record_is_named_and_the_step_lives_on(void **)
{
    job j;
    hg_error err;
    prepare(&j, hg_classify_step(MODEL, nullptr, &err));
    hg_record_set_text(j.records[99], "text2", hg_str_of("caf\xe9"));
    run(&j);
    assert_int_equal(j.rc, -1);
    assert_string_equal(j.err.message, "record 100: the text is not UTF-8");

    hg_record_set_text(j.records[99], "error", hg_str_of("given up"));
    run(&j);
    assert_int_equal(j.rc, 0);
    for (size_t i = 0; i < RECORDS; i++)
        assert_int_equal(hg_record_has(j.records[i], "pred"), i != 99);
    release(&j);
}

static void what_cannot_be_loaded_is_named(void **)
{
    hg_error err;
    assert_null(hg_classify_step(MODEL, "no-task", &err));
    assert_non_null(strstr(err.message, MODEL));
    assert_null(hg_correct_step("no-corrector", &err));
    assert_non_null(strstr(err.message, "no-corrector"));
    assert_null(
        hg_guard_step("tests/data/format-1/guard.safetensors", "./no-model", nullptr, &err));
    assert_non_null(strstr(err.message, "no-model"));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_on_threads_agree_with_their_original),
        cmocka_unit_test(a_bad_record_is_named_and_the_step_lives_on),
        cmocka_unit_test(what_cannot_be_loaded_is_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
