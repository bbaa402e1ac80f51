/* safetensors files: what is written comes back, and each kind of bad file is refused by name. */
#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "base/output.h"
#include "nn/artefact.h"
#include "numbers.h"

static const hg_artefact KIND = {"headgate-test", 2, "this test"};
static char *path;
static hg_error err;

static void write_raw(const char *header, size_t data_size)
{
    hg_buffer bytes = {};
    uint64_t length = strlen(header);
    hg_buffer_add(&bytes, (hg_str){(const char *)&length, sizeof length});
    hg_buffer_printf(&bytes, "%s%*s", header, (int)data_size, "");
    assert_int_equal(hg_output_whole(path, hg_buffer_str(&bytes), &err), 0);
    hg_buffer_free(&bytes);
}

static void assert_refused(hg_tensor_file *file, const char *reason)
{
    assert_null(file);
    if (!strstr(err.message, reason) || !strstr(err.message, path))
        fail_msg("\"%s\" does not name the file and say \"%s\"", err.message, reason);
}

#define ENTRY(name, type, shape, offsets)                                                          \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

static void bad_layouts_are_refused(void **)
{
    static const struct {
        const char *header;
        size_t data_size;
        const char *reason;
    } cases[] = {
        {"{" ENTRY("a", "F32", "2", "0,8") "}", 7, "truncated"},
        {"{" ENTRY("a", "F32", "2", "0,8") "}", 9, "unused"},
        {"{" ENTRY("a", "F32", "3", "0,8") "}", 8, "do not agree"},
        {"{" ENTRY("a", "F32", "-2", "0,8") "}", 8, "do not agree"},
        {"{" ENTRY("a", "F32", "4611686018427387904,4", "0,0") "}", 0, "do not agree"},
        {"{" ENTRY("a", "F32", "1,1,1,1,1,1,1,1,1", "0,4") "}", 4, "do not agree"},
        {"{" ENTRY("a", "Q4", "2", "0,8") "}", 8, "unknown type"},
        {"{" ENTRY("a", "U8", "4", "0,4") "," ENTRY("b", "U8", "4", "2,6") "}", 6, "overlap"},
        {"{" ENTRY("a", "U8", "4", "0,4") "," ENTRY("a", "U8", "4", "4,8") "}", 8, "duplicate"},
        {"{\"a\":1}", 0, "unknown type"},
        {"{\"a\":", 0, "damaged"},
    };
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        write_raw(cases[i].header, cases[i].data_size);
        assert_refused(hg_tensor_file_open(path, &err), cases[i].reason);
    }
}

static void halves_widen_exactly(void **)
{
    static const uint16_t halves[] = {0x3c00, 0xc000, 0x7bff, 0x0001, 0x03ff, 0x7c00};
    static const double expected[] = {1, -2, 65504, 0x1p-24, 0x3ffp-24};
    float values[HG_COUNT(halves)];
    hg_tensor tensor = {"h", "F16", 1, {HG_COUNT(expected)}, halves};
    assert_int_equal(hg_tensor_to_floats(&tensor, values, &err), 0);
    assert_near(values, expected, HG_COUNT(expected), 0);
    tensor.shape[0]++;
    assert_int_equal(hg_tensor_to_floats(&tensor, values, &err), -1);
}

static void weights_that_are_not_finite_are_not_written(void **)
{
    remove(path);
    static const float spoilt[][2] = {{1, NAN}, {-INFINITY, 1}};
    for (size_t i = 0; i < HG_COUNT(spoilt); i++) {
        hg_tensor tensor = {"w", "F32", 1, {2}, spoilt[i]};
        assert_int_equal(hg_tensor_file_write(path, &tensor, 1, nullptr, &err), -1);
        assert_non_null(strstr(err.message, "w holds NaN or infinity"));
        assert_false(hg_is_file(path));
    }
}

static void write_artefact()
{
    static const float weights[] = {1, 2, 3, 4, 5, 6};
    const hg_tensor tensors[] = {{"w", "F32", 2, {2, 3}, weights}, {"none", "U8", 1, {}, ""}};
    json_t *metadata = hg_artefact_metadata(KIND, nullptr, "abc");
    assert_int_equal(hg_artefact_write(path, tensors, HG_COUNT(tensors), metadata, &err), 0);
    json_decref(metadata);
}

static void an_artefact_opens_only_as_what_it_is(void **)
{
    write_artefact();
    hg_tensor_file *file = hg_artefact_open((hg_artefact){KIND.format, 3, ""}, path, &err);
    assert_non_null(file);
    assert_string_equal(hg_tensor_file_metadata(file, "model"), "abc");
    const hg_tensor *tensor = hg_tensor_file_find(file, "w");
    assert_int_equal(tensor->shape[1], 3);
    assert_near(tensor->data, (const double[]){1, 2, 3, 4, 5, 6}, 6, 0);
    hg_tensor_file_close(file);
    assert_refused(hg_artefact_open((hg_artefact){KIND.format, 1, ""}, path, &err), "version");
    assert_refused(hg_artefact_open((hg_artefact){"other", 2, "x"}, path, &err),
                   "not a file from x");
}

static void an_artefact_cut_or_changed_at_any_byte_is_refused(void **)
{
    write_artefact();
    hg_str mapped;
    assert_int_equal(hg_file_map(path, &mapped, &err), 0);
    hg_buffer bytes = {};
    hg_buffer_add(&bytes, mapped);
    hg_file_unmap(mapped);
    for (size_t at = 0; at < 2 * bytes.size; at++) {
        bool cut = at >= bytes.size;
        bytes.data[at % bytes.size] ^= 1;
        FILE *file = fopen(path, "wb");
        fwrite(bytes.data, 1, cut ? at - bytes.size : bytes.size, file);
        fclose(file);
        bytes.data[at % bytes.size] ^= 1;
        assert_refused(hg_artefact_open(KIND, path, &err), "");
    }
    hg_buffer_free(&bytes);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_layouts_are_refused),
        cmocka_unit_test(halves_widen_exactly),
        cmocka_unit_test(weights_that_are_not_finite_are_not_written),
        cmocka_unit_test(an_artefact_opens_only_as_what_it_is),
        cmocka_unit_test(an_artefact_cut_or_changed_at_any_byte_is_refused),
    };
    path = hg_cache_path("test.safetensors");
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
