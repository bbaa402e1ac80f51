#include "stream/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    uint64_t size, position;
} entry;

static const char *folder()
{
    const char *chosen = hg_environment("TMPDIR");
    return chosen ? chosen : "/tmp";
}

int hg_spool_failure(hg_error *err)
{
    return hg_fail(err, "cannot keep records in %s ($TMPDIR): %s", folder(), strerror(errno));
}

FILE *hg_spool_file(hg_error *err)
{
    char *path = hg_format("%s/headgate-XXXXXX", folder());
    int fd = mkstemp(path);
    if (fd >= 0)
        unlink(path);
    free(path);
    FILE *file = fd < 0 ? nullptr : fdopen(fd, "w+b");
    if (!file)
        hg_spool_failure(err);
    return file;
}

int hg_spool_put(hg_spool *spool, const hg_record *rec, hg_error *err)
{
    if (!spool->file && !(spool->file = hg_spool_file(err)))
        return -1;
    spool->packed.size = 0;
    hg_record_pack(rec, &spool->packed);
    entry head = {spool->packed.size, rec->position};
    if (fwrite(&head, sizeof head, 1, spool->file) != 1 ||
        fwrite(spool->packed.data, head.size, 1, spool->file) != 1)
        return hg_spool_failure(err);
    spool->left++;
    return 0;
}

int hg_spool_next(hg_spool *spool, hg_record **rec, hg_error *err)
{
    if (!spool->left)
        return 0;
    if (!spool->reading && fseek(spool->file, 0, SEEK_SET) < 0)
        return hg_spool_failure(err);
    spool->reading = true;
    entry head;
    if (fread(&head, sizeof head, 1, spool->file) != 1 ||
        fread(spool->packed.data, head.size, 1, spool->file) != 1) /* put made the room */
        return hg_spool_failure(err);
    hg_arena_reset(&spool->arena);
    if (!(*rec = hg_record_parse(&spool->arena, (hg_str){spool->packed.data, head.size}, err)))
        return -1;
    (*rec)->position = head.position;
    spool->left--;
    return 1;
}

void hg_spool_free(hg_spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    hg_buffer_free(&spool->packed);
    hg_arena_free(&spool->arena);
}
