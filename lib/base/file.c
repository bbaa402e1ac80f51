#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/claims.h"

static int map_descriptor(int fd, hg_str *contents, hg_error *err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return hg_fail(err, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return hg_fail(err, "not a regular file");
    size_t size = (size_t)status.st_size;
    const char *data = size ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    if (data == MAP_FAILED)
        return hg_fail(err, "%s", strerror(errno));
    if (size >= HG_HUGE_PAGE) /* in case it must come from the disk */
        madvise((void *)data, size, MADV_HUGEPAGE);
    *contents = (hg_str){data, size};
    return 0;
}

int hg_file_map(const char *path, hg_str *contents, hg_error *err)
{
    if (hg_claim_input(path, err) < 0)
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int rc = map_descriptor(fd, contents, err);
    if (fd >= 0)
        close(fd);
    return rc < 0 ? hg_context(err, "%s", path) : 0;
}

void hg_file_unmap(hg_str contents)
{
    if (contents.size)
        munmap((void *)contents.data, contents.size);
}

bool hg_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool hg_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int hg_make_folders(const char *path, hg_error *err)
{
    char *partial = hg_format("%s/", path);
    int rc = 0;
    for (char *slash = partial; rc == 0 && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) < 0 ? errno : 0;
        if (cause && !hg_is_folder(partial))
            rc = hg_fail(err, "%s: cannot make the folder: %s", partial, strerror(cause));
        *slash = '/';
    }
    free(partial);
    return rc;
}

void hg_allow_many_files()
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

const char *hg_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

char *hg_user_cache_path(const char *name)
{
    const char *cache = hg_environment("XDG_CACHE_HOME"), *home = hg_environment("HOME");
    if (cache)
        return hg_format("%s/%s", cache, name);
    const struct passwd *user = home ? nullptr : getpwuid(getuid());
    return hg_format("%s/.cache/%s", home ? home : user ? user->pw_dir : ".", name);
}

char *hg_cache_path(const char *name)
{
    const char *chosen = hg_environment("HEADGATE_CACHE");
    char *root = chosen ? hg_format("%s", chosen) : hg_user_cache_path("headgate");
    char *path = hg_format("%s/%s", root, name);
    free(root);
    return path;
}
