/* HTTP requests to the Hugging Face hub. The user's token goes only to the endpoint's own scheme,
 * host and port. One thread at a time. */
#ifndef HG_HUB_CLIENT_H
#define HG_HUB_CLIENT_H

#include "hub/cache.h"

constexpr int HG_MD5_DIGITS = 32;
constexpr int HG_SHA256_DIGITS = 64;

typedef struct hg_hub_client hg_hub_client;

/* Each but the first comes with a message. */
typedef enum {
    HG_HUB_DONE,
    HG_HUB_ABSENT,
    HG_HUB_UNREACHABLE, /* no connection could be made */
    HG_HUB_INTERRUPTED, /* worth another try */
    HG_HUB_FAILED,
} hg_hub_result;

/* Both hashes have been checked to be nothing but hexadecimal digits. */
typedef struct {
    char commit[HG_COMMIT_DIGITS + 1];
    /* SHA-256, SHA-1 or MD5 by its length. A shorter one only names the contents. */
    char hash[HG_SHA256_DIGITS + 1];
    uint64_t size;
} hg_hub_file;

/* Takes bytes that belong at `offset`: 0 or -1. */
typedef int hg_hub_sink(void *context, uint64_t offset, hg_str bytes, hg_error *err);

/* Set up from HF_ENDPOINT, the token and the timeouts. nullptr on failure. */
[[nodiscard]] hg_hub_client *hg_hub_client_new(hg_error *err);
/* `path` is ID/resolve/REVISION/FILE. */
[[nodiscard]] hg_hub_result hg_hub_describe(hg_hub_client *client, const char *path,
                                            hg_hub_file *file, hg_error *err);
/* Asks for the bytes from `offset` on. A server that cannot resume starts again from 0. */
[[nodiscard]] hg_hub_result hg_hub_download(hg_hub_client *client, const char *path,
                                            uint64_t offset, hg_hub_sink *sink, void *context,
                                            hg_error *err);
/* Waits before another try: as long as the server asked, and longer the more tries have failed. */
void hg_hub_back_off(const hg_hub_client *client, size_t failures);
/* Accepts nullptr. */
void hg_hub_client_free(hg_hub_client *client);

#endif
