#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/json.h"
#include "base/random.h"
#include "stream/json.h"
#include "stream/record.h"

#include <cmocka.h>

static const char SAMPLE[] =
    "{\"a\":[1,-200,70000,-5000000000,0.25,true,null],\"text\":\"caf\xc3\xa9 "
    "\\\"x\\\"\\n\\u001b\\u009b and enough to need a length byte\",\"m\":{\"\":[]},"
    "\"long\":[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]}";

/* In a block of its own, so that a sanitizer sees any read past the end. */
static hg_str exact_copy(hg_str bytes)
{
    return (hg_str){memcpy(hg_alloc(bytes.size, 1), bytes.data, bytes.size), bytes.size};
}

static hg_buffer packed_sample()
{
    hg_buffer packed = {};
    hg_error err;
    assert_int_equal(hg_pack_json(&packed, hg_str_of(SAMPLE), &err), 0);
    return packed;
}

static void json_comes_back_unchanged(void **)
{
    hg_buffer packed = packed_sample(), json = {};
    hg_str cursor = hg_buffer_str(&packed);
    assert_int_equal(hg_value_check(cursor), packed.size);
    hg_value_show_json(&cursor, &json);
    assert_true(hg_str_is(hg_buffer_str(&json), SAMPLE));
    hg_buffer_free(&packed);
    hg_buffer_free(&json);
}

static void a_value_cut_anywhere_is_refused(void **)
{
    hg_buffer packed = packed_sample(), scratch = {};
    hg_error err;
    for (size_t size = 0; size < packed.size; size++) {
        hg_str cut = exact_copy((hg_str){packed.data, size});
        assert_int_equal(hg_value_check(cut), 0);
        free((void *)cut.data);
    }
    for (size_t size = 0; size < strlen(SAMPLE); size++) {
        hg_str cut = exact_copy((hg_str){SAMPLE, size});
        assert_int_equal(hg_pack_json(&scratch, cut, &err), -1);
        free((void *)cut.data);
    }
    hg_buffer_free(&packed);
    hg_buffer_free(&scratch);
}

static void whatever_passes_the_check_can_be_walked(void **)
{
    hg_buffer packed = packed_sample(), json = {};
    hg_random random = {1};
    size_t passed = 0, rounds = 20000;
    for (size_t round = 0; round < rounds; round++) {
        hg_str bytes = exact_copy(hg_buffer_str(&packed));
        for (size_t changes = round % 2 ? 2 : bytes.size; changes; changes--)
            ((char *)bytes.data)[hg_random_below(&random, bytes.size)] =
                (char)hg_random_next(&random);
        hg_str skipped = bytes, shown = bytes;
        size_t size = hg_value_check(bytes);
        if (size) {
            passed++;
            assert_int_equal(hg_value_skip(&skipped).size, size);
            json.size = 0;
            hg_value_show_json(&shown, &json);
            assert_ptr_equal(shown.data, skipped.data);
        }
        free((void *)bytes.data);
    }
    assert_in_range(passed, 1, rounds - 1);
    hg_buffer_free(&packed);
    hg_buffer_free(&json);
}

static json_t *jansson_reads(hg_str text, json_error_t *fault)
{
    return json_loadb(text.data, text.size,
                      JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, fault);
}

static void changed_json_is_read_as_jansson_reads_it(void **)
{
    static const char marks[] = "{}[]\",:\\ -+.0159eu/tnx";
    hg_buffer packed = {}, json = {};
    hg_random random = {2};
    hg_error err;
    for (int round = 0; round < 20000; round++) {
        char text[sizeof SAMPLE];
        memcpy(text, SAMPLE, sizeof text);
        text[hg_random_below(&random, sizeof text - 1)] =
            marks[hg_random_below(&random, sizeof marks - 1)];
        hg_str changed = hg_str_of(text);
        if (hg_str_valid_utf8(changed) < changed.size)
            continue;
        packed.size = json.size = 0;
        json_error_t fault;
        json_t *expected = jansson_reads(changed, &fault);
        if (!expected && json_error_code(&fault) == json_error_numeric_overflow)
            continue; /* we keep such a number as text */
        assert_int_equal(hg_pack_json(&packed, changed, &err), expected ? 0 : -1);
        if (!expected)
            continue;
        hg_str cursor = hg_buffer_str(&packed);
        hg_value_show_json(&cursor, &json);
        json_t *ours = jansson_reads(hg_buffer_str(&json), &fault);
        assert_true(json_equal(ours, expected));
        json_decref(ours);
        json_decref(expected);
    }
    hg_buffer_free(&packed);
    hg_buffer_free(&json);
}

static void each_malformed_value_is_refused(void **)
{
    static const hg_str malformed[] = {
        {"\xc1", 1},                     /* never used */
        {"\xc4\x01x", 3},                /* binary */
        {"\xa1\xff", 2},                 /* not UTF-8 */
        {"\xa3\xed\xa0\x80", 4},         /* a surrogate */
        {"\x81\x01\x01", 3},             /* a number as a key */
        {"\xdd\xff\xff\xff\xff\x01", 6}, /* a count that the bytes cannot hold */
        {"\xcf\x80\0\0\0\0\0\0\0", 9},   /* beyond int64 */
    };
    for (size_t i = 0; i < HG_COUNT(malformed); i++)
        assert_int_equal(hg_value_check(malformed[i]), 0);
    char nested[HG_MAX_NESTING + 2] = {};
    memset(nested, 0x91, HG_MAX_NESTING + 1);
    assert_int_equal(hg_value_check((hg_str){nested, sizeof nested}), 0);
    assert_int_equal(hg_value_check((hg_str){nested + 1, sizeof nested - 1}), sizeof nested - 1);
}

static void whole_numbers_survive_at_every_width(void **)
{
    hg_buffer packed = {}, shown = {};
    for (int shift = 0; shift < 64; shift++)
        for (int form = 0; form < 4; form++) {
            uint64_t bits = (UINT64_C(1) << shift) - (form & 1);
            int64_t number = (int64_t)(form & 2 ? ~bits : bits);
            packed.size = shown.size = 0;
            hg_pack_int(&packed, number);
            hg_str cursor = hg_buffer_str(&packed);
            hg_value_show(hg_value_next(&cursor), &shown);
            char expected[32];
            snprintf(expected, sizeof expected, "%lld", (long long)number);
            assert_true(hg_str_is(hg_buffer_str(&shown), expected));
        }
    hg_buffer_free(&packed);
    hg_buffer_free(&shown);
}

static void check_real(double real, bool single, hg_buffer *shown)
{
    char expected[32];
    for (int digits = single ? FLT_DIG : DBL_DIG;; digits++) {
        snprintf(expected, sizeof expected, "%.*g", digits, real);
        if ((single ? (double)strtof(expected, nullptr) : strtod(expected, nullptr)) == real)
            break;
    }
    shown->size = 0;
    hg_value_show((hg_value){.type = single ? HG_FLOAT : HG_DOUBLE, .real = real}, shown);
    hg_buffer_add_byte(shown, '\0');
    assert_string_equal(shown->data, expected);
}

static void reals_are_shown_as_printf_shows_them(void **)
{
    hg_buffer shown = {};
    hg_random random = {3};
    check_real(0, true, &shown);
    check_real(-0.0, false, &shown);
    for (int power = -20; power <= 20; power++)
        for (int round = 0; round < 2000; round++) {
            double unit = round ? 2 * hg_random_unit(&random) - 1 : 1;
            double real = (round % 2 ? rint(unit * 1000) / 1000 : unit) * pow(10, power);
            check_real(real, false, &shown);
            check_real((float)real, true, &shown);
            check_real(nextafterf((float)real, 0), true, &shown);
        }
    hg_buffer_free(&shown);
}

static void a_fork_is_independent_and_follows_its_parent(void **)
{
    hg_arena arena = {};
    hg_record *rec = hg_record_new(&arena);
    hg_record_set_text(rec, "text", hg_str_of("old"));
    hg_record *first = hg_record_fork(rec), *second = hg_record_fork(rec);
    hg_record_set_text(first, "text", hg_str_of("new"));
    hg_record_remove(second, hg_str_of("text"));
    assert_true(hg_str_is(hg_record_value(rec, "text").text, "old"));
    assert_true(hg_str_is(hg_record_value(first, "text").text, "new"));
    assert_false(hg_record_has(second, "text"));
    assert_true(rec->next == first && first->next == second && !second->next);
    hg_arena_free(&arena);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_comes_back_unchanged),
        cmocka_unit_test(a_value_cut_anywhere_is_refused),
        cmocka_unit_test(whatever_passes_the_check_can_be_walked),
        cmocka_unit_test(changed_json_is_read_as_jansson_reads_it),
        cmocka_unit_test(each_malformed_value_is_refused),
        cmocka_unit_test(whole_numbers_survive_at_every_width),
        cmocka_unit_test(reals_are_shown_as_printf_shows_them),
        cmocka_unit_test(a_fork_is_independent_and_follows_its_parent),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
