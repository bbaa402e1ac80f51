#include "hub/client.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <time.h>

#include "base/file.h"
#include "base/fingerprint.h"
#include "base/job.h"
#include "base/version.h"

#define NO_TOKEN "HF_HUB_DISABLE_IMPLICIT_TOKEN"

constexpr int MAX_REDIRECTS = 10;
constexpr int CONNECT_SECONDS = 10;
constexpr int DEFAULT_SECONDS = 10;
constexpr int MAX_SECONDS = 3600;
constexpr int MAX_WAIT = 600;        /* seconds: twice the hub's window for its rate limits */
constexpr int MAX_IGNORED = 1 << 20; /* bytes in the bodies of redirects and refusals */
constexpr int OK = 200;
constexpr int PARTIAL = 206;
constexpr int UNAUTHORIZED = 401;
constexpr int FORBIDDEN = 403;
constexpr int NOT_FOUND = 404;
constexpr int REQUEST_TIMEOUT = 408;
constexpr int TOO_MANY_REQUESTS = 429;
constexpr int SERVER_ERROR = 500;

struct hg_hub_client {
    CURL *curl;
    char *endpoint, *origin;
    struct curl_slist *authorization; /* nullptr without a token */
    int64_t asked_wait;               /* seconds, by the last response */
    char fault[CURL_ERROR_SIZE];
};

typedef struct {
    hg_hub_client *client;
    hg_hub_file *file; /* set to describe; the sink is set to download */
    const char *name;
    bool sized;
    hg_hub_sink *sink;
    void *context;
    uint64_t offset, ignored;
    bool started, refused;
    hg_error *err;
} request;

/* "scheme://host:port", or nullptr if the address has none. */
static char *origin_of(const char *address)
{
    CURLU *url = curl_url();
    char *scheme = nullptr, *host = nullptr, *port = nullptr, *origin = nullptr;
    if (url && !curl_url_set(url, CURLUPART_URL, address, 0) &&
        !curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) &&
        !curl_url_get(url, CURLUPART_HOST, &host, 0) &&
        !curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT))
        origin = hg_format("%s://%s:%s", scheme, host, port);
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    curl_url_cleanup(url);
    return origin;
}

static int authorize(hg_hub_client *client, hg_str token, hg_error *err)
{
    token = hg_str_trim(token);
    for (size_t i = 0; i < token.size; i++)
        if (token.data[i] <= ' ' || token.data[i] > '~')
            return hg_fail(err, "the Hugging Face token holds a space or an unprintable character");
    if (token.size) {
        char *line = hg_format("Authorization: Bearer %.*s", HG_SHOW(token));
        client->authorization = curl_slist_append(nullptr, line);
        free(line);
    }
    return 0;
}

static int read_token(hg_hub_client *client, hg_error *err)
{
    if (hg_hub_switched_on(NO_TOKEN))
        return 0;
    const char *token = hg_environment("HF_TOKEN");
    if (!token)
        token = hg_environment("HUGGING_FACE_HUB_TOKEN");
    if (token)
        return authorize(client, hg_str_of(token), err);
    char *path = hg_hub_path_variable("HF_TOKEN_PATH");
    if (!path)
        path = hg_hub_home_path("token");
    hg_str saved = {};
    int rc = 0;
    if (hg_is_file(path))
        rc = hg_file_map(path, &saved, err) < 0 ? -1 : authorize(client, saved, err);
    hg_file_unmap(saved);
    free(path);
    return rc;
}

static long status_of(const hg_hub_client *client)
{
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* Of the last response. Empty if absent; valid until the next call. */
static hg_str header(const hg_hub_client *client, const char *name)
{
    struct curl_header *found;
    bool present = !curl_easy_header(client->curl, name, 0, CURLH_HEADER, -1, &found);
    return hg_str_of(present ? found->value : "");
}

static int start_body(request *r, long status)
{
    r->started = true;
    if (status == OK) {
        r->offset = 0;
        return 0;
    }
    char *expected = hg_format("bytes %" PRIu64 "-", r->offset);
    bool right = hg_str_starts(header(r->client, "Content-Range"), expected);
    free(expected);
    return right ? 0 : hg_fail(r->err, "the server sent another part than was asked for");
}

static size_t receive(char *data, size_t, size_t size, void *context)
{
    request *r = context;
    long status = status_of(r->client);
    if (status != OK && status != PARTIAL) {
        r->ignored += size;
        return r->ignored > MAX_IGNORED ? 0 : size;
    }
    r->refused = (!r->started && start_body(r, status) < 0) ||
                 r->sink(r->context, r->offset, (hg_str){data, size}, r->err) < 0;
    r->offset += size;
    return r->refused ? 0 : size;
}

static int set_up(hg_hub_client *client, hg_error *err)
{
    const char *chosen = hg_environment("HF_ENDPOINT");
    hg_str endpoint = hg_str_trim(hg_str_of(chosen ? chosen : "https://huggingface.co"));
    while (hg_str_ends(endpoint, "/"))
        endpoint.size--;
    client->endpoint = hg_format("%.*s", HG_SHOW(endpoint));
    client->origin = origin_of(client->endpoint);
    bool secure = client->origin && hg_str_starts(hg_str_of(client->origin), "https:");
    if (!secure && !(client->origin && hg_str_starts(hg_str_of(client->origin), "http:")))
        return hg_fail(err, "HF_ENDPOINT must be an address that starts with https:// or http://");

    CURL *curl = client->curl = curl_easy_init();
    if (!curl || curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https"))
        return hg_fail(err, "cannot start libcurl");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "headgate/" HG_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->fault);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 1L << 19);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    if (hg_environment("SSL_CERT_FILE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, hg_environment("SSL_CERT_FILE"));
    return read_token(client, err);
}

hg_hub_client *hg_hub_client_new(hg_error *err)
{
    hg_hub_client *client = hg_alloc(1, sizeof *client);
    if (set_up(client, err) == 0)
        return client;
    hg_hub_client_free(client);
    return nullptr;
}

void hg_hub_client_free(hg_hub_client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->authorization);
    free(client->endpoint);
    free(client->origin);
    free(client);
}

static long seconds_in(const char *variable)
{
    const char *text = hg_environment(variable);
    double seconds;
    if (!text || !hg_str_to_real(hg_str_of(text), &seconds) || seconds < 1)
        return DEFAULT_SECONDS;
    return (long)HG_MIN(seconds, MAX_SECONDS);
}

static hg_hub_result transfer(request *r, const char *address)
{
    hg_hub_client *client = r->client;
    CURL *curl = client->curl;
    char *origin = origin_of(address);
    bool home = origin && hg_str_alike(hg_str_of(origin), hg_str_of(client->origin));
    char *range = r->offset ? hg_format("%" PRIu64 "-", r->offset) : nullptr;
    curl_easy_setopt(curl, CURLOPT_URL, address);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, home ? client->authorization : nullptr);
    curl_easy_setopt(curl, r->sink ? CURLOPT_HTTPGET : CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_RANGE, range);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, r);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     seconds_in(r->sink ? "HF_HUB_DOWNLOAD_TIMEOUT" : "HF_HUB_ETAG_TIMEOUT"));
    client->asked_wait = 0;
    CURLcode code = curl_easy_perform(curl);
    free(range);

    /* On a write error, either the sink has said why or the status will. */
    bool answered = code == CURLE_OK || code == CURLE_WRITE_ERROR;
    if (!answered)
        hg_fail(r->err, "%s: %s", origin ? origin : "a redirect",
                *client->fault ? client->fault : curl_easy_strerror(code));
    free(origin);
    if (r->refused || code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT)
        return HG_HUB_FAILED;
    if (answered)
        return HG_HUB_DONE;
    long sent = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    return sent ? HG_HUB_INTERRUPTED : HG_HUB_UNREACHABLE;
}

/* The hub's own header, such as "resolvers";r=0;t=55, outranks Retry-After once nothing remains. */
static int64_t wait_asked_for(const hg_hub_client *client)
{
    double remaining = -1, reset = -1;
    for (hg_str rest = header(client, "RateLimit"), part; hg_str_split(&rest, ';', &part);) {
        hg_str name;
        double value;
        if (!hg_str_split(&part, '=', &name) || !part.data || !hg_str_to_real(part, &value))
            continue;
        if (hg_str_is(hg_str_trim(name), "r"))
            remaining = value;
        else if (hg_str_is(hg_str_trim(name), "t"))
            reset = value;
    }
    if (status_of(client) == TOO_MANY_REQUESTS && remaining == 0 && reset >= 0)
        return (int64_t)HG_MIN(reset, INT32_MAX);
    curl_off_t seconds = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &seconds);
    return HG_MAX(seconds, 0);
}

static const char *access_hint(const hg_hub_client *client)
{
    if (client->authorization)
        return ": check the model's name, and that your token gives access to it";
    return hg_hub_switched_on(NO_TOKEN)
               ? ": check the model's name; no token was sent, because " NO_TOKEN " is set"
               : ": check the model's name; a private or gated model needs HF_TOKEN";
}

static hg_hub_result judge_status(hg_hub_client *client, hg_error *err)
{
    long status = status_of(client);
    if (status == OK || status == PARTIAL)
        return HG_HUB_DONE;
    hg_fail(err, "the server answered HTTP %ld%s", status,
            status == UNAUTHORIZED || status == FORBIDDEN ? access_hint(client) : "");
    if (status != REQUEST_TIMEOUT && status != TOO_MANY_REQUESTS && status < SERVER_ERROR)
        return status == NOT_FOUND ? HG_HUB_ABSENT : HG_HUB_FAILED;
    if ((client->asked_wait = wait_asked_for(client)))
        hg_fail(err, "the server answered HTTP %ld, and asks for a wait of %" PRId64 " s", status,
                client->asked_wait);
    return client->asked_wait > MAX_WAIT ? HG_HUB_FAILED : HG_HUB_INTERRUPTED;
}

/* A mirror's ETag may be any text, and be the same for two files. Then a hash of it and of the
 * file's name serves to name the blob. */
static void note_etag(const request *r, hg_str etag)
{
    etag = hg_str_slice(etag, hg_str_starts(etag, "W/") ? 2 : 0, etag.size);
    if (etag.size > 1 && hg_str_starts(etag, "\"") && hg_str_ends(etag, "\""))
        etag = hg_str_slice(etag, 1, etag.size - 1);
    hg_fingerprint stand_in =
        hg_fingerprint_of(hg_str_hash(etag, hg_str_hash(hg_str_of(r->name), 0)));
    if (!hg_hub_is_hash(etag, HG_MD5_DIGITS) && !hg_hub_is_hash(etag, HG_COMMIT_DIGITS) &&
        !hg_hub_is_hash(etag, HG_SHA256_DIGITS))
        etag = hg_str_of(stand_in.hex);
    memcpy(r->file->hash, etag.data, etag.size);
}

/* Keeps the first value given for each fact. A redirect to storage carries the file's own hash and
 * size as "linked"; its plain headers describe only itself. */
static int note_facts(request *r)
{
    const hg_hub_client *client = r->client;
    hg_hub_file *file = r->file;
    bool direct = status_of(client) == OK;
    hg_str text = header(client, "X-Repo-Commit");
    if (!*file->commit && text.size) {
        if (!hg_hub_is_hash(text, HG_COMMIT_DIGITS))
            return hg_fail(r->err, "the server's commit \"%.*s\" is not a hash", HG_BRIEF(text));
        memcpy(file->commit, text.data, text.size);
    }
    if (!(text = header(client, "X-Linked-Etag")).size && direct)
        text = header(client, "ETag");
    if (!*file->hash && text.size)
        note_etag(r, text);
    if (!(text = header(client, "X-Linked-Size")).size && direct)
        text = header(client, "Content-Length");
    double size;
    if (!r->sized && hg_str_to_real(text, &size) && size >= 0 && size < 0x1p53) {
        file->size = (uint64_t)size;
        r->sized = true;
    }
    return 0;
}

static bool described(const request *r)
{
    return r->file && *r->file->commit && *r->file->hash && r->sized;
}

/* Redirects are followed here and not by libcurl, to decide for each hop who gets the token. */
static hg_hub_result perform(request *r, const char *path)
{
    char *address = hg_format("%s/%s", r->client->endpoint, path);
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
        hg_hub_result result = transfer(r, address);
        free(address);
        if (result != HG_HUB_DONE)
            return result;
        if (r->file && note_facts(r) < 0)
            return HG_HUB_FAILED;
        const char *next = nullptr;
        curl_easy_getinfo(r->client->curl, CURLINFO_REDIRECT_URL, &next);
        if (!next)
            return judge_status(r->client, r->err);
        if (described(r))
            return HG_HUB_DONE;
        address = hg_format("%s", next);
    }
    free(address);
    hg_fail(r->err, "more than %d redirects", MAX_REDIRECTS);
    return HG_HUB_FAILED;
}

hg_hub_result hg_hub_describe(hg_hub_client *client, const char *path, hg_hub_file *file,
                              hg_error *err)
{
    *file = (hg_hub_file){};
    request r = {.client = client, .file = file, .name = strrchr(path, '/') + 1, .err = err};
    hg_hub_result result = perform(&r, path);
    if (result != HG_HUB_DONE || described(&r))
        return result;
    hg_fail(err, "%s gave no commit, hash and size for it: is that a Hugging Face hub?",
            client->origin);
    return HG_HUB_FAILED;
}

hg_hub_result hg_hub_download(hg_hub_client *client, const char *path, uint64_t offset,
                              hg_hub_sink *sink, void *context, hg_error *err)
{
    request r = {.client = client, .sink = sink, .context = context, .offset = offset, .err = err};
    return perform(&r, path);
}

void hg_hub_back_off(const hg_hub_client *client, size_t failures)
{
    long milliseconds = client->asked_wait * 1000 + (125L << HG_MIN(failures, 7));
    if (client->asked_wait)
        hg_notice("the server is busy: waiting %" PRId64 " s, as it asks", client->asked_wait);
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, nullptr);
}
