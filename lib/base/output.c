#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/buffer.h"

constexpr int BUFFER_SIZE = 1 << 16;
constexpr int LARGEST_WRITE = 1 << 30;

struct hg_output {
    int fd;
    char *name;      /* for messages */
    char *target;    /* nullptr when writing in place */
    char *temporary; /* the name the file has just before it becomes the target */
    bool named;      /* whether `temporary` exists on disk */
    bool compressed;
    z_stream deflater;
    hg_buffer pending;
};

static int write_failure(const hg_output *output, hg_error *err)
{
    return hg_fail(err, "%s: cannot write: %s", output->name, strerror(errno));
}

/* An unnamed file leaves nothing behind after a kill, but not every file system has them. */
static int open_draft(hg_output *output, mode_t mode)
{
    uint32_t tag = (uint32_t)getpid();
    if (getrandom(&tag, sizeof tag, 0) < 0)
        return -1;
    char *copy = hg_format("%s", output->target), *folder = dirname(copy);
    output->temporary = hg_format("%s/.headgate-%08x", folder, tag);
    int fd =
        access("/proc/self/fd", X_OK) ? -1 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    free(copy);
    if (fd < 0) {
        fd = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        output->named = fd >= 0;
    }
    return fd;
}

static int open_path(hg_output *output, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0) {
        output->target = hg_format("%s", path);
        return open_draft(output, 0666);
    }
    /* /dev/stdout may lead to a regular file that the shell holds open. */
    bool descriptor = strcmp(path, "/dev/stdout") == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    if (!S_ISREG(status.st_mode) || descriptor)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    output->target = realpath(path, nullptr);
    return output->target ? open_draft(output, status.st_mode & 0777) : -1;
}

hg_output *hg_output_open(const char *path, hg_error *err)
{
    hg_output *output = hg_alloc(1, sizeof *output);
    bool standard = !path || strcmp(path, "-") == 0;
    output->name = hg_format("%s", standard ? "standard output" : path);
    output->fd = standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) : open_path(output, path);
    if (output->fd >= 0)
        return output;
    write_failure(output, err);
    hg_output_free(output);
    return nullptr;
}

void hg_output_compress(hg_output *output)
{
    constexpr int GZIP_WINDOW = 15 + 16;
    constexpr int MEMORY_LEVEL = 8;
    output->compressed = deflateInit2(&output->deflater, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                      GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

bool hg_output_is_terminal(const hg_output *output)
{
    return isatty(output->fd);
}

static int write_fully(hg_output *output, hg_str bytes, hg_error *err)
{
    while (bytes.size) {
        ssize_t written = write(output->fd, bytes.data, bytes.size);
        if (written < 0 && errno == EAGAIN) /* another process made the pipe non-blocking */
            poll(&(struct pollfd){output->fd, POLLOUT, 0}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return write_failure(output, err);
        if (written > 0)
            bytes = hg_str_slice(bytes, (size_t)written, bytes.size);
    }
    return 0;
}

static int emit(hg_output *output, hg_str bytes, int zlib_flush, hg_error *err)
{
    if (!output->compressed)
        return write_fully(output, bytes, err);
    z_stream *deflater = &output->deflater;
    deflater->next_in = (const Bytef *)bytes.data;
    deflater->avail_in = (uInt)bytes.size;
    do {
        char packed[BUFFER_SIZE];
        deflater->next_out = (Bytef *)packed;
        deflater->avail_out = sizeof packed;
        deflate(deflater, zlib_flush);
        if (write_fully(output, (hg_str){packed, sizeof packed - deflater->avail_out}, err) < 0)
            return -1;
    } while (deflater->avail_out == 0);
    return 0;
}

static int emit_pending(hg_output *output, int zlib_flush, hg_error *err)
{
    hg_str pending = hg_buffer_str(&output->pending);
    output->pending.size = 0;
    return emit(output, pending, zlib_flush, err);
}

int hg_output_write(hg_output *output, hg_str bytes, hg_error *err)
{
    if (output->pending.size + bytes.size > BUFFER_SIZE &&
        emit_pending(output, Z_NO_FLUSH, err) < 0)
        return -1;
    while (bytes.size > BUFFER_SIZE) {
        size_t size = HG_MIN(bytes.size, LARGEST_WRITE);
        if (emit(output, (hg_str){bytes.data, size}, Z_NO_FLUSH, err) < 0)
            return -1;
        bytes = hg_str_slice(bytes, size, bytes.size);
    }
    hg_buffer_add(&output->pending, bytes);
    return 0;
}

int hg_output_flush(hg_output *output, hg_error *err)
{
    return emit_pending(output, Z_SYNC_FLUSH, err);
}

static bool name_draft(hg_output *output)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", output->fd);
    if (!output->named)
        output->named = !linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW);
    return output->named;
}

int hg_output_commit(hg_output *output, hg_error *err)
{
    if (emit_pending(output, Z_FINISH, err) < 0)
        return -1;
    if (output->target && (fsync(output->fd) < 0 || !name_draft(output)))
        return write_failure(output, err);
    int fd = output->fd;
    output->fd = -1;
    if (close(fd) < 0 || (output->target && rename(output->temporary, output->target) < 0))
        return write_failure(output, err);
    output->named = false;
    return 0;
}

void hg_output_free(hg_output *output)
{
    if (!output)
        return;
    if (output->fd >= 0)
        close(output->fd);
    if (output->named)
        unlink(output->temporary);
    if (output->compressed)
        deflateEnd(&output->deflater);
    hg_buffer_free(&output->pending);
    free(output->name);
    free(output->target);
    free(output->temporary);
    free(output);
}

int hg_output_whole(const char *path, hg_str bytes, hg_error *err)
{
    hg_output *output = hg_output_open(path, err);
    bool written =
        output && hg_output_write(output, bytes, err) == 0 && hg_output_commit(output, err) == 0;
    hg_output_free(output);
    return written ? 0 : -1;
}
