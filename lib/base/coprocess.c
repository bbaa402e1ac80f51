#include "base/coprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/progress.h"

constexpr int READ_SIZE = 1 << 16;
constexpr int LONGEST_LINE = 64 << 20;
constexpr int GRACE_MS = 2000;
constexpr int NAP_MS = 5;

struct hg_coprocess {
    pid_t pid; /* also that of its process group */
    int to, from;
    bool stuck;
    hg_buffer reply;
};

static int spawn(pid_t *pid, const char *command, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID); /* so that a pipeline ends as one */
    char *arguments[] = {"sh", "-c", (char *)command, nullptr};
    int cause = posix_spawn(pid, "/bin/sh", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

hg_coprocess *hg_coprocess_start(const char *command, hg_error *err)
{
    int in[2] = {-1, -1}, out[2] = {-1, -1};
    pid_t pid = 0;
    int cause = pipe2(in, O_CLOEXEC) < 0 || pipe2(out, O_CLOEXEC) < 0 ||
                        fcntl(in[1], F_SETFL, O_NONBLOCK) < 0
                    ? errno
                    : spawn(&pid, command, in[0], out[1]);
    close(in[0]);
    close(out[1]);
    if (cause) {
        close(in[1]);
        close(out[0]);
        hg_fail(err, "cannot start it: %s", strerror(cause));
        return nullptr;
    }
    hg_coprocess *child = hg_alloc(1, sizeof *child);
    *child = (hg_coprocess){.pid = pid, .to = in[1], .from = out[0]};
    return child;
}

/* Leaves it a zombie, so that its number cannot be reused before hg_coprocess_free signals it. */
static bool await_exit(const hg_coprocess *child, siginfo_t *info)
{
    for (int waited = 0; waited < GRACE_MS; waited += NAP_MS) {
        info->si_pid = 0;
        if (waitid(P_PID, (id_t)child->pid, info, WEXITED | WNOHANG | WNOWAIT) < 0 || info->si_pid)
            break;
        poll(nullptr, 0, NAP_MS);
    }
    return info->si_pid != 0;
}

static int fail_ended(const hg_coprocess *child, hg_error *err)
{
    siginfo_t info = {};
    if (!await_exit(child, &info))
        return hg_fail(err, "it closed its output without an answer");
    return hg_fail(err, "it ended without an answer, with %s %d",
                   info.si_code == CLD_EXITED ? "status" : "signal", info.si_status);
}

/* If the command has stopped reading, the rest is dropped: its output will tell what happened. */
static void write_some(const hg_coprocess *child, hg_str *request)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t written = write(child->to, request->data, request->size);
    if (written >= 0) {
        *request = hg_str_slice(*request, (size_t)written, request->size);
    } else if (errno != EAGAIN && errno != EINTR) {
        request->size = 0;
        sigtimedwait(&broken_pipe, nullptr, &(struct timespec){});
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

static int read_some(hg_coprocess *child, size_t *lines, size_t *line_size, hg_error *err)
{
    char *bytes = hg_buffer_room(&child->reply, READ_SIZE);
    ssize_t got = read(child->from, bytes, READ_SIZE);
    if (got <= 0)
        return got < 0 && errno == EINTR ? 0 : fail_ended(child, err);
    child->reply.size += (size_t)got;
    for (ssize_t i = 0; i < got; i++) {
        *lines += bytes[i] == '\n';
        *line_size = bytes[i] == '\n' ? 0 : *line_size + 1;
    }
    return *line_size > LONGEST_LINE ? hg_fail(err, "a line of over %d MiB", LONGEST_LINE >> 20)
                                     : 0;
}

int hg_coprocess_exchange(hg_coprocess *child, hg_str request, size_t lines, double timeout,
                          hg_str *reply, hg_error *err)
{
    size_t got = 0, line_size = 0;
    child->reply.size = 0;
    child->stuck = true;
    for (double deadline = hg_now() + timeout; got < lines || request.size;) {
        struct pollfd ends[] = {{child->from, POLLIN, 0},
                                {request.size ? child->to : -1, POLLOUT, 0}};
        double left = deadline - hg_now();
        if (left <= 0)
            return hg_fail(err, "no answer in %g s: it must flush its output after each line",
                           timeout);
        if (poll(ends, HG_COUNT(ends), (int)(left * 1000) + 1) < 0 && errno != EINTR)
            return hg_fail(err, "cannot wait for it: %s", strerror(errno));
        if (ends[1].revents)
            write_some(child, &request);
        size_t before = got;
        if (ends[0].revents && read_some(child, &got, &line_size, err) < 0)
            return -1;
        if (got > lines || (got == lines && line_size))
            return hg_fail(err, "it wrote more lines than it was given, starting \"%.*s\"",
                           HG_BRIEF(hg_buffer_str(&child->reply)));
        if (got > before)
            deadline = hg_now() + timeout;
    }
    child->stuck = false;
    *reply = hg_buffer_str(&child->reply);
    return 0;
}

void hg_coprocess_free(hg_coprocess *child)
{
    if (!child)
        return;
    close(child->to);
    siginfo_t info = {};
    if (!child->stuck)
        await_exit(child, &info);
    close(child->from);
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, nullptr, 0);
    hg_buffer_free(&child->reply);
    free(child);
}
