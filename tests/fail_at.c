/* Preloaded by sweep.py. Counts the calls that change the file system, and spoils number FAULT_AT:
 * FAULT=kill ends the process there, and FAULT=full fails that one call as a full disk would. The
 * folder FAULT_MARK appears when it has struck. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((typeof(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_due()
{
    static atomic_long calls;
    const char *at = getenv("FAULT_AT");
    return at && ++calls == strtol(at, nullptr, 10);
}

static int strike()
{
    const char *fault = getenv("FAULT"), *mark = getenv("FAULT_MARK");
    if (mark)
        REAL(mkdir)(mark, 0777);
    if (fault && strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int fd, const void *bytes, size_t size)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || !is_due())
        return REAL(write)(fd, bytes, size);
    REAL(write)(fd, bytes, size / 2);
    return strike();
}

int fsync(int fd)
{
    return is_due() ? strike() : fd < 0 ? -1 : 0; /* no test outlives the page cache */
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) < 0 && is_due() ? strike() : REAL(mkdir)(path, mode);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return is_due() ? strike() : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int symlink(const char *target, const char *path)
{
    return is_due() ? strike() : REAL(symlink)(target, path);
}

int rename(const char *from, const char *to)
{
    return is_due() ? strike() : REAL(rename)(from, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
