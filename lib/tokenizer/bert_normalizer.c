/* BERT's text normalisation, keeping track of where each byte came from. */
#include "tokenizer/private.h"

#include "tokenizer/token_characters.h"

constexpr int MAX_DECOMPOSITION = 4;
constexpr int MAX_CHAR_BYTES = 4;
constexpr int CAPITAL_I_WITH_DOT = 0x130;
constexpr int DOT_ABOVE = 0x307;

struct hg_decomposed {
    int32_t point;
    uint32_t place;
    uint8_t combining_class;
    bool leads; /* the first part of its character */
    bool accent;
};

static void make_room(hg_normal_text *normal, size_t more)
{
    hg_buffer_room(&normal->text, more);
    hg_reserve(&normal->origins, normal->text.size + more);
}

static void put(hg_normal_text *normal, int32_t point, uint32_t origin)
{
    make_room(normal, MAX_CHAR_BYTES);
    uint8_t *end = (uint8_t *)normal->text.data + normal->text.size;
    for (utf8proc_ssize_t size = utf8proc_encode_char(point, end); size > 0; size--)
        normal->origins.items[normal->text.size++] = origin;
}

static void put_cased(hg_bert_normalization settings, hg_normal_text *normal, int32_t point,
                      uint32_t origin)
{
    put(normal, settings.lowercase ? utf8proc_tolower(point) : point, origin);
    if (settings.lowercase && point == CAPITAL_I_WITH_DOT)
        put(normal, DOT_ABOVE, origin);
}

static int canonical_order(const void *left, const void *right)
{
    const struct hg_decomposed *a = left, *b = right;
    if (a->combining_class != b->combining_class)
        return a->combining_class - b->combining_class;
    return HG_ORDER(a->place, b->place);
}

/* Writes what is pending in canonical order, less its accents. As in the reference, origins keep
 * their order when characters change places. */
static void flush(hg_bert_normalization settings, hg_normal_text *normal)
{
    struct hg_decomposed *parts = normal->pending.items;
    size_t count = normal->pending.count, led = 0;
    for (size_t begin = 0, end; begin < count; begin = end + 1) {
        for (end = begin; end < count && parts[end].combining_class;)
            end++;
        if (end - begin > 1)
            qsort(parts + begin, end - begin, sizeof *parts, canonical_order);
    }
    for (size_t i = 0; i < count; i++) {
        led += parts[i].leads;
        if (!parts[i].accent)
            put_cased(settings, normal, parts[i].point,
                      normal->pending_origins.items[led ? led - 1 : 0]);
    }
    normal->pending.count = normal->pending_origins.count = 0;
}

static void decompose(hg_normal_text *normal, int32_t point, unsigned flags, uint32_t origin)
{
    int32_t parts[MAX_DECOMPOSITION] = {point};
    utf8proc_ssize_t count = 1;
    if (flags & HG_CHAR_IN_NFD)
        count =
            utf8proc_decompose_char(point, parts, MAX_DECOMPOSITION, UTF8PROC_DECOMPOSE, nullptr);
    hg_push(&normal->pending_origins, origin);
    for (utf8proc_ssize_t i = 0; i < HG_MIN(count, MAX_DECOMPOSITION); i++) {
        int class = flags & HG_CHAR_IN_NFD ? utf8proc_get_property(parts[i])->combining_class : 0;
        bool accent = (parts[i] == point ? flags : hg_char_flags(parts[i])) & HG_CHAR_ACCENT;
        hg_push(&normal->pending, (struct hg_decomposed){parts[i], (uint32_t)normal->pending.count,
                                                         (uint8_t)class, i == 0, accent});
    }
}

static void add_character(hg_bert_normalization settings, hg_normal_text *normal, int32_t point,
                          uint32_t origin)
{
    unsigned flags = hg_char_flags(point);
    if (settings.clean && (flags & HG_CHAR_DROPPED))
        return;
    if (settings.clean && hg_is_white_space(point)) {
        point = ' ';
        flags = 0;
    }
    bool padded = settings.pad_chinese && (flags & HG_CHAR_CHINESE);
    if (padded || !(flags & HG_CHAR_IN_NFD))
        flush(settings, normal);
    if (padded)
        put(normal, ' ', origin);
    if (settings.strip_accents)
        decompose(normal, point, flags, origin);
    else
        put_cased(settings, normal, point, origin);
    if (padded) {
        flush(settings, normal);
        put(normal, ' ', origin);
    }
}

static bool is_printable_ascii(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Copies the printable ASCII from `at` on, which is most of most texts. Returns where it ends. */
static size_t add_ascii(bool lowercase, hg_normal_text *normal, hg_str text, size_t at)
{
    make_room(normal, text.size - at);
    char *restrict bytes = normal->text.data;
    uint32_t *restrict origins = normal->origins.items;
    size_t size = normal->text.size;
    int shift = lowercase ? 'a' - 'A' : 0;
    for (; at < text.size && is_printable_ascii(text.data[at]); at++, size++) {
        char c = text.data[at];
        bytes[size] = (char)(c + (c >= 'A' && c <= 'Z') * shift);
        origins[size] = (uint32_t)at;
    }
    normal->text.size = size;
    return at;
}

static void normalize(const hg_tokenizer *tokenizer, hg_str text, hg_normal_text *normal)
{
    hg_bert_normalization settings = tokenizer->normalization;
    normal->text.size = 0;
    for (size_t at = 0; (at = add_ascii(settings.lowercase, normal, text, at)) < text.size;) {
        while (at < text.size && !is_printable_ascii(text.data[at])) {
            hg_utf8_char c = hg_utf8_char_at(text, at);
            add_character(settings, normal, c.point, (uint32_t)at);
            at += c.size;
        }
        flush(settings, normal);
    }
}

static int set_up(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *)
{
    bool lowercase = hg_tokenizer_switch(
        source, "do_lower_case", hg_pipeline_setting(source, "normalizer", "lowercase"), true);
    t->normalization = (hg_bert_normalization){
        .clean = !source->generic ||
                 hg_setting_truth(hg_pipeline_setting(source, "normalizer", "clean_text"), true),
        .pad_chinese = hg_tokenizer_switch(
            source, "tokenize_chinese_chars",
            hg_pipeline_setting(source, "normalizer", "handle_chinese_chars"), true),
        .strip_accents = hg_tokenizer_switch(
            source, "strip_accents", hg_pipeline_setting(source, "normalizer", "strip_accents"),
            lowercase),
        .lowercase = lowercase,
    };
    return 0;
}

const hg_token_normalizer hg_bert_normalizer = {
    .type = "BertNormalizer",
    .set_up = set_up,
    .normalize = normalize,
};
