#include "base/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char *name;
} claimed;

typedef HG_VECTOR(claimed) claim_list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static claim_list inputs, outputs;
static bool started;
static const char *log_name;
static int log_fd = -1;
static char *working_folder;

static int log_failure(hg_error *err)
{
    return hg_fail(err, "HEADGATE_READS: %s: %s", log_name, strerror(errno));
}

int hg_claims_start(hg_error *err)
{
    started = true;
    if (!(log_name = hg_environment("HEADGATE_READS")))
        return 0;
    log_fd = open(log_name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return log_fd >= 0 && (working_folder = getcwd(nullptr, 0)) ? 0 : log_failure(err);
}

static void free_claims(claim_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (claim_list){};
}

void hg_claims_end()
{
    started = false;
    free_claims(&inputs);
    free_claims(&outputs);
    if (log_fd >= 0)
        close(log_fd);
    log_fd = -1;
    free(working_folder);
    working_folder = nullptr;
}

/* One write, since the stages of a pipe share the log. */
static int log_input(const char *path, const struct stat *status, hg_error *err)
{
    bool absolute = *path == '/';
    char *entry = hg_format("%jd %jd.%09ld %s%s%s", (intmax_t)status->st_size,
                            (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                            absolute ? "" : working_folder, absolute ? "" : "/", path);
    size_t size = strlen(entry) + 1;
    int rc = write(log_fd, entry, size) == (ssize_t)size ? 0 : log_failure(err);
    free(entry);
    return rc;
}

static const char *name_in(const claim_list *list, const struct stat *status)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].inode == status->st_ino && list->items[i].device == status->st_dev)
            return list->items[i].name;
    return nullptr;
}

static int claim_file(const char *path, bool reading, hg_error *err)
{
    bool standard = !path || strcmp(path, "-") == 0;
    int stream = reading ? STDIN_FILENO : STDOUT_FILENO;
    struct stat status;
    if (!started || (standard ? fstat(stream, &status) : stat(path, &status)) < 0 ||
        !S_ISREG(status.st_mode))
        return 0;
    const char *name = !standard ? path : reading ? "standard input" : "standard output";
    int rc = 0;
    pthread_mutex_lock(&lock);
    const char *other = name_in(reading ? &outputs : &inputs, &status);
    if (other)
        rc = hg_fail(err, "the output (%s) would overwrite an input (%s): write to another file",
                     reading ? other : name, reading ? name : other);
    else
        hg_push(reading ? &inputs : &outputs,
                (claimed){status.st_dev, status.st_ino, hg_format("%s", name)});
    pthread_mutex_unlock(&lock);
    return rc == 0 && reading && !standard && log_fd >= 0 ? log_input(path, &status, err) : rc;
}

int hg_claim_input(const char *path, hg_error *err)
{
    return claim_file(path, true, err);
}

int hg_claim_output(const char *path, hg_error *err)
{
    return claim_file(path, false, err);
}

int hg_claim_each(int (*claim)(const char *path, hg_error *err), const char *folder,
                  const char *const *names, hg_error *err)
{
    int rc = 0;
    for (; rc == 0 && *names; names++) {
        char *path = hg_format("%s/%s", folder, *names);
        rc = claim(path, err);
        free(path);
    }
    return rc;
}
