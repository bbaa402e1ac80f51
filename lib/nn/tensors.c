#include "nn/tensors.h"

#include <math.h>
#include <stdckdint.h>

#include "base/file.h"
#include "base/output.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are used as they lie on disk");

/* The format allows a header of 100 MB; ten thousand tensors need about one. */
constexpr int LENGTH_SIZE = 8;
constexpr int MAX_HEADER = 16 << 20;
constexpr int DATA_ALIGNMENT = 64;

static size_t element_size(const char *type)
{
    static const char *const by_size[] = {"BOOL U8 I8 F8_E5M2 F8_E4M3", "F16 BF16 I16 U16",
                                          "F32 I32 U32", "F64 I64 U64 C64"};
    for (size_t i = 0; i < HG_COUNT(by_size); i++)
        if (hg_str_among(hg_str_of(type), by_size[i]))
            return (size_t)1 << i;
    return 0;
}

size_t hg_tensor_elements(const hg_tensor *tensor)
{
    size_t elements = 1;
    for (size_t i = 0; i < tensor->rank; i++)
        elements *= tensor->shape[i];
    return elements;
}

hg_str hg_tensor_bytes(const hg_tensor *tensor)
{
    return (hg_str){tensor->data, hg_tensor_elements(tensor) * element_size(tensor->type)};
}

static float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float from_half(uint32_t half)
{
    /* The product corrects the exponent's bias, for subnormal halves too. */
    float size = (half & 0x7c00) == 0x7c00 ? NAN : from_bits((half & 0x7fff) << 13) * 0x1p112F;
    return half & 0x8000 ? -size : size;
}

bool hg_all_finite(const float *values, size_t count)
{
    int faults = 0; /* no early exit, so that the loop vectorises */
    for (size_t i = 0; i < count; i++)
        faults |= !isfinite(values[i]);
    return !faults;
}

int hg_tensor_to_floats(const hg_tensor *tensor, float *values, hg_error *err)
{
    size_t count = hg_tensor_elements(tensor);
    bool brain = strcmp(tensor->type, "BF16") == 0;
    if (strcmp(tensor->type, "F32") == 0) {
        memcpy(values, tensor->data, count * sizeof *values);
    } else if (brain || strcmp(tensor->type, "F16") == 0) {
        const uint8_t *bytes = tensor->data;
        for (size_t i = 0; i < count; i++) {
            uint32_t bits = bytes[2 * i] | (uint32_t)bytes[2 * i + 1] << 8;
            values[i] = brain ? from_bits(bits << 16) : from_half(bits);
        }
    } else {
        return hg_fail(err, "%s is %s: only F32, F16 and BF16 weights are supported", tensor->name,
                       tensor->type);
    }
    if (!hg_all_finite(values, count))
        return hg_fail(err, "%s holds NaN or infinity: the weights are damaged", tensor->name);
    return 0;
}

static int refuse_impostor(hg_str contents, hg_error *err)
{
    hg_str start = hg_str_trim(hg_str_slice(contents, 0, HG_MIN(contents.size, 256)));
    if (hg_str_starts(start, "version https://git-lfs"))
        return hg_fail(err,
                       "a Git LFS pointer, not the weights: run `git lfs pull`, or bert-fetch");
    if (hg_str_starts(start, "<"))
        return hg_fail(err,
                       "an HTML page, not safetensors: the download failed, so fetch it again");
    if (hg_str_starts(start, "PK") || hg_str_starts(start, "\x80"))
        return hg_fail(err, "a PyTorch pickle, not safetensors: rename it pytorch_model.bin, and "
                            "in its folder run " HG_UNPICKLE);
    return hg_fail(err, "%s", contents.size ? "not a safetensors file" : "the file is empty");
}

static bool read_size(const json_t *number, size_t *size)
{
    *size = (size_t)json_integer_value(number);
    return json_is_integer(number) && json_integer_value(number) >= 0;
}

static int read_entry(const json_t *entry, hg_str data, hg_tensor *tensor, hg_error *err)
{
    const json_t *shape = json_object_get(entry, "shape");
    const json_t *offsets = json_object_get(entry, "data_offsets");
    tensor->type = hg_json_str(json_object_get(entry, "dtype")).data;
    tensor->rank = json_array_size(shape);
    size_t bytes = element_size(tensor->type), begin, end;
    if (!bytes)
        return hg_fail(err, "unknown type \"%s\"", tensor->type);
    bool valid = json_is_array(shape) && tensor->rank <= HG_MAX_RANK;
    for (size_t i = 0; valid && i < tensor->rank; i++)
        valid = read_size(json_array_get(shape, i), &tensor->shape[i]) &&
                !ckd_mul(&bytes, bytes, tensor->shape[i]);
    if (!valid || json_array_size(offsets) != 2 || !read_size(json_array_get(offsets, 0), &begin) ||
        !read_size(json_array_get(offsets, 1), &end) || end < begin || end - begin != bytes)
        return hg_fail(err, "its shape and offsets do not agree");
    if (end > data.size)
        return hg_fail(err, "it ends past the end of the file, which is truncated");
    tensor->data = data.data + begin;
    return 0;
}

static int by_place(const void *left, const void *right)
{
    const hg_str *a = left, *b = right;
    return a->data != b->data ? HG_ORDER(a->data, b->data) : HG_ORDER(a->size, b->size);
}

static int check_tiling(const hg_tensor_file *file, hg_str data, hg_error *err)
{
    size_t count = file->names.keys.count, tiled = 0;
    hg_str *spans = hg_alloc(count, sizeof *spans);
    for (size_t i = 0; i < count; i++)
        spans[i] = hg_tensor_bytes(&file->tensors[i]);
    qsort(spans, count, sizeof *spans, by_place);
    const char *next = data.data;
    while (tiled < count && spans[tiled].data == next)
        next += spans[tiled++].size;
    free(spans);
    if (tiled < count || next != data.data + data.size)
        return hg_fail(err, "the tensors overlap, or leave part of the file unused");
    return 0;
}

static int read_layout(hg_tensor_file *file, hg_error *err)
{
    hg_str contents = file->contents;
    if (contents.size <= LENGTH_SIZE || contents.data[LENGTH_SIZE] != '{')
        return refuse_impostor(contents, err);
    uint64_t length;
    memcpy(&length, contents.data, sizeof length);
    if (length > MAX_HEADER)
        return hg_fail(err, "its header is larger than the limit of %d MiB", MAX_HEADER >> 20);
    if (length > contents.size - LENGTH_SIZE)
        return hg_fail(err, "the file is truncated");
    json_error_t fault;
    file->header = json_loadb(contents.data + LENGTH_SIZE, length, JSON_REJECT_DUPLICATES, &fault);
    if (!file->header)
        return hg_fail(err, "its header is damaged: %s", fault.text);

    hg_str data = hg_str_slice(contents, LENGTH_SIZE + length, contents.size);
    file->tensors = hg_alloc(json_object_size(file->header), sizeof *file->tensors);
    const char *name;
    json_t *entry;
    json_object_foreach(file->header, name, entry)
    {
        if (strcmp(name, "__metadata__") == 0)
            continue;
        hg_tensor *tensor = &file->tensors[hg_dictionary_add(&file->names, hg_str_of(name))];
        tensor->name = name;
        if (read_entry(entry, data, tensor, err) < 0)
            return hg_context(err, "tensor %s", name);
    }
    return check_tiling(file, data, err);
}

hg_tensor_file *hg_tensor_file_open(const char *path, hg_error *err)
{
    hg_tensor_file *file = hg_alloc(1, sizeof *file);
    file->path = hg_format("%s", path);
    if (hg_file_map(path, &file->contents, err) == 0) {
        if (read_layout(file, err) == 0)
            return file;
        hg_context(err, "%s", path);
    }
    hg_tensor_file_close(file);
    return nullptr;
}

const hg_tensor *hg_tensor_file_find(const hg_tensor_file *file, const char *name)
{
    int32_t number = hg_dictionary_find(&file->names, hg_str_of(name));
    return number < 0 ? nullptr : &file->tensors[number];
}

const char *hg_tensor_file_metadata(const hg_tensor_file *file, const char *key)
{
    return hg_json_str(json_object_get(json_object_get(file->header, "__metadata__"), key)).data;
}

void hg_tensor_file_close(hg_tensor_file *file)
{
    if (!file)
        return;
    hg_file_unmap(file->contents);
    json_decref(file->header);
    hg_dictionary_free(&file->names);
    free(file->tensors);
    free(file->path);
    free(file);
}

static void write_header(const hg_tensor *tensors, size_t count, json_t *metadata, hg_buffer *bytes)
{
    json_t *header = json_object();
    if (metadata)
        json_object_set(header, "__metadata__", metadata);
    json_int_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        json_t *shape = json_array();
        for (size_t axis = 0; axis < tensors[i].rank; axis++)
            json_array_append_new(shape, json_integer((json_int_t)tensors[i].shape[axis]));
        json_int_t end = offset + (json_int_t)hg_tensor_bytes(&tensors[i]).size;
        json_object_set_new(header, tensors[i].name,
                            json_pack("{s:s, s:o, s:[I,I]}", "dtype", tensors[i].type, "shape",
                                      shape, "data_offsets", offset, end));
        offset = end;
    }
    char *text = json_dumps(header, JSON_COMPACT);
    uint64_t length = hg_round_up(LENGTH_SIZE + strlen(text), DATA_ALIGNMENT) - LENGTH_SIZE;
    hg_buffer_add(bytes, (hg_str){(const char *)&length, sizeof length});
    hg_buffer_printf(bytes, "%-*s", (int)length, text);
    free(text);
    json_decref(header);
}

/* Writes whole huge pages, and leaves the rest in `begun`. The page cache then holds the file in
 * such pages, which every later stage maps at a fraction of the cost. */
static int write_in_pages(hg_output *output, hg_buffer *begun, hg_str bytes, hg_error *err)
{
    size_t topping = HG_MIN(bytes.size, hg_round_up(begun->size, HG_HUGE_PAGE) - begun->size);
    hg_buffer_add(begun, hg_str_slice(bytes, 0, topping));
    if (begun->size % HG_HUGE_PAGE)
        return 0;
    size_t rest = bytes.size - (bytes.size - topping) % HG_HUGE_PAGE;
    if (hg_output_write(output, hg_buffer_str(begun), err) < 0 ||
        hg_output_write(output, hg_str_slice(bytes, topping, rest), err) < 0)
        return -1;
    begun->size = 0;
    hg_buffer_add(begun, hg_str_slice(bytes, rest, bytes.size));
    return 0;
}

int hg_tensor_file_write(const char *path, const hg_tensor *tensors, size_t count, json_t *metadata,
                         hg_error *err)
{
    for (const hg_tensor *t = tensors; t < tensors + count; t++)
        if (strcmp(t->type, "F32") == 0 && !hg_all_finite(t->data, hg_tensor_elements(t)))
            return hg_fail(err, "training diverged: %s holds NaN or infinity, so it is not saved",
                           t->name);
    hg_output *output = hg_output_open(path, err);
    if (!output)
        return -1;
    hg_buffer begun = {};
    write_header(tensors, count, metadata, &begun);
    int rc = hg_output_is_terminal(output) ? hg_misuse(err, "weights are binary: use -o FILE") : 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = write_in_pages(output, &begun, hg_tensor_bytes(&tensors[i]), err);
    if (rc == 0)
        rc = hg_output_write(output, hg_buffer_str(&begun), err);
    if (rc == 0)
        rc = hg_output_commit(output, err);
    hg_buffer_free(&begun);
    hg_output_free(output);
    return rc;
}
