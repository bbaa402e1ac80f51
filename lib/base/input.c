#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/claims.h"

constexpr int CHUNK = 1 << 17;
constexpr int PIPE_CAPACITY = 1 << 20;
constexpr int LINE_END_SAMPLE = 1 << 20;

struct hg_input {
    int fd, cancel_fd;
    char *name;
    hg_buffer plain; /* unread from `consumed` on */
    size_t consumed;
    bool ended;
    enum { UNDECIDED, PLAIN, GZIP } kind;
    hg_buffer packed; /* the inflater's input */
    z_stream inflater;
    bool inside_member, inflater_full;
    const char *encoding; /* nullptr unless there is a decoder */
    iconv_t decoder;
    hg_buffer encoded; /* the decoder's input */
    bool undecodable;  /* reported once the text before the fault has been read */
    bool line_ends_settled, cr_ends_lines, after_cr;
    int (*on_pause)(void *context, hg_error *err);
    void *pause_context;
};

hg_input *hg_input_open(const char *path, hg_error *err)
{
    if (hg_claim_input(path, err) < 0)
        return nullptr;
    bool standard = !path || strcmp(path, "-") == 0;
    hg_input *input = hg_alloc(1, sizeof *input);
    input->name = hg_format("%s", standard ? "standard input" : path);
    input->fd =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    input->cancel_fd = input->fd < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
    if (input->cancel_fd < 0) {
        hg_fail(err, "%s: %s", input->name, strerror(errno));
        hg_input_free(input);
        return nullptr;
    }
    fcntl(input->fd, F_SETPIPE_SZ, PIPE_CAPACITY); /* fewer switches between stages, if allowed */
    return input;
}

const char *hg_input_name(const hg_input *input)
{
    return input->name;
}

bool hg_input_is_terminal(const hg_input *input)
{
    return isatty(input->fd);
}

int hg_input_decode(hg_input *input, const char *encoding, hg_error *err)
{
    input->decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)input->decoder == -1)
        return hg_misuse(err, "there is no encoding \"%s\": iconv -l lists them", encoding);
    input->encoding = encoding;
    return 0;
}

void hg_input_unpack_only_files(hg_input *input)
{
    if (lseek(input->fd, 0, SEEK_CUR) < 0)
        input->kind = PLAIN;
}

void hg_input_on_pause(hg_input *input, int (*call)(void *context, hg_error *err), void *context)
{
    input->on_pause = call;
    input->pause_context = context;
}

/* One read from the source. 1 after data or the end, 0 on a pause, or -1. */
static int read_source(hg_input *input, hg_buffer *into, bool wait, hg_error *err)
{
    for (;;) {
        struct pollfd watched[] = {{input->fd, POLLIN, 0}, {input->cancel_fd, POLLIN, 0}};
        int ready = poll(watched, HG_COUNT(watched), wait ? -1 : 0);
        if (ready == 0)
            return 0;
        if (watched[1].revents)
            return hg_fail(err, "reading was cancelled");
        ssize_t size = ready < 0 ? -1 : read(input->fd, hg_buffer_room(into, CHUNK), CHUNK);
        if (size >= 0) {
            into->size += (size_t)size;
            input->ended = size == 0;
            return 1;
        }
        if (errno != EINTR && errno != EAGAIN)
            return hg_fail(err, "cannot read: %s", strerror(errno));
    }
}

static void feed_inflater(hg_input *input)
{
    input->inflater.next_in = (Bytef *)input->packed.data;
    input->inflater.avail_in = (uInt)input->packed.size;
}

static int inflate_more(hg_input *input, bool wait, hg_error *err)
{
    z_stream *inflater = &input->inflater;
    if (inflater->avail_in == 0 && !input->inflater_full) {
        input->packed.size = 0;
        int got = read_source(input, &input->packed, wait, err);
        if (input->ended && input->inside_member)
            return hg_fail(err, "the gzip data is truncated");
        if (got <= 0 || input->ended)
            return got;
        feed_inflater(input);
    }
    inflater->next_out = (Bytef *)hg_buffer_room(&input->plain, CHUNK);
    inflater->avail_out = CHUNK;
    int status = inflate(inflater, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        return hg_fail(err, "the gzip data is damaged: %s", inflater->msg ? inflater->msg : "?");
    input->plain.size += CHUNK - inflater->avail_out;
    input->inside_member = status != Z_STREAM_END;
    input->inflater_full = input->inside_member && inflater->avail_out == 0;
    if (!input->inside_member)
        inflateReset(inflater);
    return 1;
}

/* Neither UTF-8 text nor a stream can begin with gzip's two bytes. */
static int decide_kind(hg_input *input, hg_error *err)
{
    hg_str start = hg_buffer_str(&input->plain);
    if (hg_str_is(start, "\x1f") && !input->ended)
        return 1;
    if (!hg_str_starts(start, "\x1f\x8b")) {
        input->kind = PLAIN;
        return 1;
    }
    constexpr int GZIP_WINDOW = 15 + 16;
    if (inflateInit2(&input->inflater, GZIP_WINDOW) != Z_OK)
        return hg_fail(err, "cannot start zlib");
    input->kind = GZIP;
    input->packed = input->plain;
    input->plain = (hg_buffer){};
    input->consumed = 0;
    feed_inflater(input);
    return 1;
}

/* Replaces the bytes from `start` on with their UTF-8. Half a character waits for its rest. */
static void decode_from(hg_input *input, size_t start)
{
    hg_buffer *plain = &input->plain, *encoded = &input->encoded;
    hg_buffer_add(encoded, hg_str_slice(hg_buffer_str(plain), start, plain->size));
    plain->size = start;
    char *from = encoded->data;
    int fault = E2BIG;
    while (encoded->size && fault == E2BIG) {
        size_t room = CHUNK;
        char *to = hg_buffer_room(plain, room);
        fault = iconv(input->decoder, &from, &encoded->size, &to, &room) == (size_t)-1 ? errno : 0;
        plain->size += CHUNK - room;
    }
    if (!encoded->size)
        return;
    memmove(encoded->data, from, encoded->size);
    input->undecodable = fault != EINVAL || input->ended;
    input->ended = false;
}

/* Turns each CR or CRLF from `start` on into LF. */
static void translate_line_ends(hg_input *input, size_t start)
{
    char *bytes = input->plain.data;
    size_t size = start;
    for (size_t at = start; at < input->plain.size; at++) {
        char byte = bytes[at];
        if (byte != '\n' || !input->after_cr)
            bytes[size++] = byte == '\r' ? '\n' : byte;
        input->after_cr = byte == '\r';
    }
    input->plain.size = size;
}

static int read_bytes(hg_input *input, bool wait, hg_error *err)
{
    if (input->kind == GZIP)
        return inflate_more(input, wait, err);
    int got = read_source(input, &input->plain, wait, err);
    return got > 0 && input->kind == UNDECIDED ? decide_kind(input, err) : got;
}

static int read_more(hg_input *input, bool wait, hg_error *err)
{
    if (input->consumed) {
        input->plain.size -= input->consumed;
        memmove(input->plain.data, input->plain.data + input->consumed, input->plain.size);
        input->consumed = 0;
    }
    if (input->undecodable)
        return hg_fail(err, "the text is not valid %s", input->encoding);
    size_t start = input->kind == UNDECIDED ? 0 : input->plain.size;
    int got = read_bytes(input, wait && !input->on_pause, err);
    if (got == 0 && wait && input->on_pause)
        got = input->on_pause(input->pause_context, err) < 0 ? -1 : read_bytes(input, true, err);
    if (got > 0 && input->encoding && input->kind != UNDECIDED)
        decode_from(input, start);
    if (got > 0 && input->cr_ends_lines)
        translate_line_ends(input, start);
    return got;
}

int hg_input_peek(hg_input *input, size_t wanted, bool wait, hg_str *bytes, hg_error *err)
{
    int got = 1;
    while (got > 0 && !input->ended &&
           (input->kind == UNDECIDED || input->plain.size - input->consumed < wanted))
        got = read_more(input, wait, err);
    size_t end = input->kind == UNDECIDED ? 0 : input->plain.size;
    *bytes = hg_str_slice(hg_buffer_str(&input->plain), input->consumed, end);
    return got < 0 ? -1 : 0;
}

void hg_input_consume(hg_input *input, size_t size)
{
    input->consumed += size;
}

bool hg_input_ended(const hg_input *input)
{
    return input->ended;
}

/* A text may hold a stray CR, and a quoted cell either kind of break, so the majority decides. */
static bool ends_lines_with_cr(hg_str sample)
{
    size_t crs[2] = {}, lfs[2] = {}; /* outside quotes, and inside */
    bool quoted = false;
    for (size_t at = 0; at < sample.size; at++) {
        char byte = sample.data[at];
        quoted ^= byte == '"';
        crs[quoted] += byte == '\r' && (at + 1 == sample.size || sample.data[at + 1] != '\n');
        lfs[quoted] += byte == '\n';
        if (lfs[0] + lfs[1] && !(crs[0] + crs[1]))
            return false;
    }
    return lfs[0] + lfs[1] ? crs[0] > lfs[0] : crs[0] + crs[1] > 0;
}

int hg_input_settle_line_ends(hg_input *input, hg_error *err)
{
    input->line_ends_settled = true;
    hg_str sample = hg_str_of("");
    for (size_t searched = 0; !memchr(sample.data + searched, '\n', sample.size - searched) &&
                              sample.size < LINE_END_SAMPLE && !input->undecodable;) {
        searched = sample.size;
        if (hg_input_peek(input, searched + 1, true, &sample, err) < 0)
            return -1;
        if (sample.size == searched)
            break;
    }
    sample.size = HG_MIN(sample.size, LINE_END_SAMPLE);
    if ((input->cr_ends_lines = ends_lines_with_cr(sample)))
        translate_line_ends(input, input->consumed);
    return 0;
}

int hg_input_line(hg_input *input, size_t limit, hg_str *line, hg_error *err)
{
    if (!input->line_ends_settled && hg_input_settle_line_ends(input, err) < 0)
        return -1;
    for (size_t searched = 0;; searched = line->size) {
        if (hg_input_peek(input, searched + 1, true, line, err) < 0)
            return -1;
        const char *end = memchr(line->data + searched, '\n', line->size - searched);
        if (end)
            line->size = (size_t)(end - line->data);
        if (line->size > limit)
            return hg_fail(err, "the line is longer than the limit of %zu bytes", limit);
        if (!end && !input->ended)
            continue;
        if (!end && line->size == 0)
            return 0;
        hg_input_consume(input, line->size + (end != nullptr));
        line->size -= hg_str_ends(*line, "\r");
        return 1;
    }
}

void hg_input_cancel(hg_input *input)
{
    eventfd_write(input->cancel_fd, 1);
}

void hg_input_free(hg_input *input)
{
    if (!input)
        return;
    if (input->fd >= 0)
        close(input->fd);
    if (input->cancel_fd >= 0)
        close(input->cancel_fd);
    if (input->kind == GZIP)
        inflateEnd(&input->inflater);
    if (input->encoding)
        iconv_close(input->decoder);
    hg_buffer_free(&input->encoded);
    hg_buffer_free(&input->plain);
    hg_buffer_free(&input->packed);
    free(input->name);
    free(input);
}
