#include "hub/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"

constexpr int MEGABYTE = 1000 * 1000;
constexpr int READ_SIZE = 1 << 20;

typedef struct {
    const hg_blob_request *request;
    char *blob, *partial;
    int fd;
    uint64_t size; /* of the partial file */
    hg_progress progress;
} download;

static int system_failure(const char *path, hg_error *err)
{
    return hg_fail(err, "%s: %s", path, strerror(errno));
}

/* Git hashes a header before the contents. */
static bool digest_matches(int fd, const hg_hub_file *file, const EVP_MD *kind, bool git)
{
    char *block = hg_alloc(READ_SIZE, 1);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && lseek(fd, 0, SEEK_SET) == 0 && EVP_DigestInit_ex(context, kind, nullptr);
    ssize_t size = git ? snprintf(block, READ_SIZE, "blob %" PRIu64, file->size) + 1 : 0;
    do
        ok = ok && EVP_DigestUpdate(context, block, (size_t)size);
    while (ok && (size = read(fd, block, READ_SIZE)) > 0);

    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned digest_size = 0;
    ok = ok && size == 0 && EVP_DigestFinal_ex(context, digest, &digest_size);
    for (size_t i = 0; ok && i < digest_size; i++)
        snprintf(block + 2 * i, 3, "%02x", digest[i]);
    ok = ok && strcmp(block, file->hash) == 0;
    EVP_MD_CTX_free(context);
    free(block);
    return ok;
}

static bool hash_matches(int fd, const hg_hub_file *file)
{
    switch (strlen(file->hash)) {
    case HG_SHA256_DIGITS:
        return digest_matches(fd, file, EVP_sha256(), false);
    case HG_COMMIT_DIGITS:
        return digest_matches(fd, file, EVP_sha1(), true) ||
               digest_matches(fd, file, EVP_sha1(), false);
    case HG_MD5_DIGITS:
        return digest_matches(fd, file, EVP_md5(), false);
    default:
        return true;
    }
}

static bool is_intact(const char *path, const hg_hub_file *file)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    bool intact = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                  (uint64_t)status.st_size == file->size && hash_matches(fd, file);
    close(fd);
    return intact;
}

bool hg_blob_is_damaged(const char *place)
{
    /* Only the first link: the blob may itself lead to a shared one, named by Xet's own hash. */
    char blob[PATH_MAX] = {};
    struct stat status;
    if (readlink(place, blob, sizeof blob - 1) < 0 || stat(place, &status) < 0)
        return false;
    const char *name = basename(blob);
    if (!hg_hub_is_hash(hg_str_of(name), HG_SHA256_DIGITS))
        return false;
    hg_hub_file file = {.size = (uint64_t)status.st_size};
    memcpy(file.hash, name, sizeof file.hash);
    return !is_intact(place, &file);
}

static int start_over(download *d, hg_error *err)
{
    d->size = 0;
    return ftruncate(d->fd, 0) < 0 ? system_failure(d->partial, err) : 0;
}

static int store(void *context, uint64_t offset, hg_str bytes, hg_error *err)
{
    download *d = context;
    uint64_t promised = d->request->file.size;
    if (offset != d->size && start_over(d, err) < 0)
        return -1;
    if (bytes.size > promised - d->size)
        return start_over(d, err) < 0
                   ? -1
                   : hg_fail(err, "the server sent more than its %" PRIu64 " bytes", promised);
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(d->fd, bytes.data + done, bytes.size - done);
        if (written < 0)
            return system_failure(d->partial, err);
        done += (size_t)written;
        d->size += (uint64_t)written;
    }
    if (d->size / MEGABYTE > d->progress.done)
        hg_progress_add(&d->progress, d->size / MEGABYTE - d->progress.done);
    return 0;
}

static int fill(hg_hub_client *client, download *d, hg_error *err)
{
    const hg_blob_request *request = d->request;
    uint64_t furthest = d->size;
    for (size_t failures = 0; d->size < request->file.size;) {
        hg_hub_result result =
            hg_hub_download(client, request->remote_path, d->size, store, d, err);
        if (result == HG_HUB_FAILED || result == HG_HUB_ABSENT)
            return -1;
        if (result == HG_HUB_DONE)
            hg_fail(err, "the server sent too little");
        if (d->size > furthest) {
            furthest = d->size;
            failures = 0;
        } else if (++failures > request->retries) {
            return hg_context(err,
                              "stopped at byte %" PRIu64 " of %" PRIu64 "; run again to resume",
                              d->size, request->file.size);
        } else {
            hg_hub_back_off(client, failures);
        }
    }
    return 0;
}

/* A wrong hash may come from what an earlier run left, so it earns one fresh start. */
static int fill_and_verify(hg_hub_client *client, download *d, hg_error *err)
{
    const hg_blob_request *request = d->request;
    for (int attempt = 0; attempt < 2; attempt++) {
        d->progress =
            hg_progress_start(request->file.size >= MEGABYTE ? request->progress : nullptr, "MB",
                              d->size / MEGABYTE, request->file.size / MEGABYTE);
        int rc = fill(client, d, err);
        hg_progress_finish(&d->progress);
        if (rc < 0 || is_intact(d->partial, &request->file))
            return rc;
        if (start_over(d, err) < 0)
            return -1;
    }
    return hg_fail(err, "the download is corrupt: twice it did not match its hash %s",
                   request->file.hash);
}

static int download_blob(hg_hub_client *client, download *d, hg_error *err)
{
    d->fd = open(d->partial, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (d->fd < 0)
        return system_failure(d->partial, err);
    d->size = (uint64_t)lseek(d->fd, 0, SEEK_END);
    int rc = fill_and_verify(client, d, err);
    if (rc == 0 && (fsync(d->fd) < 0 || rename(d->partial, d->blob) < 0))
        rc = system_failure(d->blob, err);
    if (rc < 0 && d->size == 0)
        unlink(d->partial);
    close(d->fd);
    return rc;
}

static int link_into_snapshot(const download *d, hg_error *err)
{
    const char *place = d->request->place;
    char *target = hg_format("../../blobs/%s", d->request->file.hash);
    unlink(place);
    int rc = symlink(target, place);
    /* A file system without links holds the file itself. */
    if (rc < 0 && (errno == EPERM || errno == ENOTSUP))
        rc = rename(d->blob, place);
    if (rc < 0)
        rc = system_failure(place, err);
    free(target);
    return rc;
}

/* The lock that huggingface_hub takes too. Returns its descriptor, or -1. On a file system without
 * locks, the checksum still catches two downloads that mix. */
static int lock_blob(const hg_blob_request *request, hg_error *err)
{
    if (hg_make_folders(request->repository->locks, err) < 0)
        return -1;
    char *path = hg_format("%s/%s.lock", request->repository->locks, request->file.hash);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    bool busy = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    if (busy && request->progress)
        hg_notice("%s: waiting for another download", request->name);
    if (fd < 0 || (busy && flock(fd, LOCK_EX) < 0)) {
        system_failure(path, err);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    free(path);
    return fd;
}

int hg_blob_fetch(hg_hub_client *client, const hg_blob_request *request, hg_error *err)
{
    /* Checked before locking, so that a complete cache may be read-only. */
    if (is_intact(request->place, &request->file))
        return 0;
    int lock = lock_blob(request, err);
    if (lock < 0)
        return -1;
    char *blobs = hg_format("%s/blobs", request->repository->folder);
    download d = {.request = request,
                  .blob = hg_format("%s/%s", blobs, request->file.hash),
                  .partial = hg_format("%s/%s.incomplete", blobs, request->file.hash)};
    int rc = hg_make_folders(blobs, err);
    if (rc == 0 && !is_intact(request->place, &request->file)) {
        if (!is_intact(d.blob, &request->file))
            rc = download_blob(client, &d, err);
        if (rc == 0)
            rc = link_into_snapshot(&d, err);
    }
    free(d.partial);
    free(d.blob);
    free(blobs);
    close(lock);
    return rc;
}
