/* The bytes of a stream, shared by its reader and writer. headgate-stream(5) describes them. */
#ifndef HG_STREAM_FRAME_H
#define HG_STREAM_FRAME_H

#include <libdeflate.h>

#include "base/str.h"

#define HG_MAGIC "\x89HGS"

constexpr int HG_MAGIC_SIZE = 4;
constexpr int HG_FORMAT_VERSION = 1;
constexpr int HG_PREAMBLE_SIZE = 8;    /* the magic number, then the version */
constexpr int HG_FRAME_HEAD_SIZE = 8;  /* the payload's length, then its CRC-32 */
constexpr int HG_MAX_FRAME = 64 << 20; /* of a payload */

/* The end frame's only key. No record may consist of it alone. */
#define HG_END_KEY "$end"

static inline uint32_t hg_frame_checksum(hg_str payload)
{
    return libdeflate_crc32(0, payload.data, payload.size); /* zlib's is slow on short frames */
}

static inline uint32_t hg_load_u32(const char *bytes)
{
    const unsigned char *b = (const unsigned char *)bytes;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline void hg_store_u32(char *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (char)(value >> 8 * i);
}

#endif
