/* Classifies, corrects or guards a record stream through libheadgate(3).
 *
 *   cc annotate.c $(pkg-config --cflags --libs headgate) -o annotate
 *   rec-import reviews.tsv | ./annotate classify MODEL | rec-export --fields pred_label,text
 */
#include <headgate/headgate.h>
#include <stdio.h>
#include <string.h>

constexpr int BATCH = 100;

static hg_step *open_step(const char *job, const char *path, hg_error *err)
{
    if (strcmp(job, "classify") == 0)
        return hg_classify_step(path, nullptr, err);
    if (strcmp(job, "correct") == 0)
        return hg_correct_step(path, err);
    if (strcmp(job, "guard") == 0)
        return hg_guard_step(path, nullptr, nullptr, err);
    hg_error_set(err, true, "there is no job \"%s\"", job);
    return nullptr;
}

/* 1 if more may follow, 0 at the end of the stream, or -1. */
static int copy_batch(hg_reader *in, hg_step *step, hg_writer *out, hg_arena *arena, hg_error *err)
{
    hg_record *records[BATCH];
    size_t count = 0;
    int got = 1;
    while (count < BATCH && (got = hg_reader_next(in, arena, &records[count], err)) > 0)
        count++;
    if (got < 0 || hg_step_run(step, records, count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (hg_writer_put(out, records[i], err) < 0)
            return -1;
    return got;
}

static int copy_stream(hg_reader *in, hg_step *step, const hg_job *job, hg_error *err)
{
    hg_step_start(step, hg_reader_header(in));
    hg_writer *out = hg_writer_open(job, hg_reader_header(in), false, err);
    hg_arena arena = {};
    int rc = out ? 1 : -1;
    while (rc > 0) {
        hg_arena_reset(&arena);
        rc = copy_batch(in, step, out, &arena, err);
    }
    /* Only a stream that is whole gets its end frame, so the next program fails if this one did. */
    if (rc == 0)
        rc = hg_writer_finish(out, err);
    hg_arena_free(&arena);
    hg_writer_free(out);
    return rc;
}

static void print_notice(const char *message, void *)
{
    hg_say("%s", message);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: annotate classify MODEL | correct CORRECTOR | guard DETECTOR\n", stderr);
        return 2;
    }
    /* The header records this command. Without .output, the stream goes to standard output. */
    const char *command[] = {"annotate", argv[1], argv[2]};
    const hg_job job = {.command = {.items = command, .count = 3}};

    hg_on_notice(print_notice, nullptr);
    hg_error err = {};
    hg_step *step = open_step(argv[1], argv[2], &err);
    hg_reader *in = step ? hg_reader_open(nullptr, &err) : nullptr;
    int rc = in ? copy_stream(in, step, &job, &err) : -1;
    hg_step_free(step);
    hg_reader_free(in);
    if (rc == 0)
        return 0;
    hg_say("%s", err.message);
    return err.misuse ? 2 : 1;
}
