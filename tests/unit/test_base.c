#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/dictionary.h"
#include "base/json.h"

#include <cmocka.h>

static void a_dictionary_numbers_keys_in_order_of_arrival(void **)
{
    hg_dictionary dictionary = {};
    assert_int_equal(hg_dictionary_find(&dictionary, hg_str_of("")), -1);
    for (int round = 0; round < 2; round++) {
        for (int32_t i = 0; i < 20000; i++) { /* keys with NULs in them */
            int32_t earlier = i / 2;
            assert_int_equal(hg_dictionary_find(&dictionary, (hg_str){(char *)&i, sizeof i}), -1);
            assert_int_equal(hg_dictionary_add(&dictionary, (hg_str){(char *)&i, sizeof i}), i);
            assert_int_equal(hg_dictionary_add(&dictionary, (hg_str){(char *)&earlier, sizeof i}),
                             earlier);
        }
        assert_int_equal(hg_dictionary_add(&dictionary, hg_str_of("")), 20000);
        hg_dictionary_clear(&dictionary);
    }
    hg_dictionary_free(&dictionary);
}

static void a_bad_byte_is_found_at_any_place(void **)
{
    for (size_t size = 1; size < 40; size++)
        for (size_t place = 0; place < size; place++) {
            char text[40];
            memset(text, 'a', sizeof text);
            assert_int_equal(hg_str_valid_utf8((hg_str){text, size}), size);
            text[place] = (char)0xc3;
            assert_int_equal(hg_str_valid_utf8((hg_str){text, size}), place);
        }
}

static void only_whole_finite_decimals_are_numbers(void **)
{
    static const char *const others[] = {"", " ", "-", "1x", "0x10", "nan", "inf", "1e999", "1 2"};
    double number;
    for (size_t i = 0; i < HG_COUNT(others); i++)
        assert_false(hg_str_to_real(hg_str_of(others[i]), &number));
    assert_true(hg_str_to_real(hg_str_of(" -2.5e1\t"), &number));
    assert_true(number == -25);
}

static json_t *load_yaml(hg_str text, hg_error *err)
{
    int fd = memfd_create("yaml", 0);
    assert_int_equal(write(fd, text.data, text.size), text.size);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    json_t *tree = hg_yaml_load(path, err);
    close(fd);
    return tree;
}

static void check_yaml(const char *yaml, const char *json)
{
    hg_error err;
    json_t *tree = load_yaml(hg_str_of(yaml), &err), *expected = json_loads(json, 0, nullptr);
    assert_true(json_equal(tree, expected));
    json_decref(tree);
    json_decref(expected);
}

static void yaml_scalars_stay_text(void **)
{
    check_yaml("a: no\nb: [1.0, '~', ~]\nc:\n  d:\n",
               "{\"a\":\"no\",\"b\":[\"1.0\",\"~\",null],\"c\":{\"d\":null}}");
    check_yaml("\xef\xbb\xbfx: 1\r\ny: 2", "{\"x\":\"1\",\"y\":\"2\"}");
    check_yaml("# nothing\n", "{}");
}

static void check_refused(hg_str yaml, const char *reason)
{
    hg_error err;
    assert_null(load_yaml(yaml, &err));
    assert_non_null(strstr(err.message, reason));
}

static void yaml_beyond_its_limits_is_refused(void **)
{
    check_refused(hg_str_of("a: &x [1]\nb: *x\n"), "line 2: aliases");
    check_refused(hg_str_of("a: 1\na: 2\n"), "line 2: \"a\" is set twice");
    check_refused(hg_str_of("a: 1\n---\nb: 2\n"), "second document");
    check_refused(hg_str_of("[a]: 1\n"), "plain text");
    check_refused(hg_str_of("a: [1\n"), "line 2");
    size_t size = (1 << 20) + 1;
    char *brackets = memset(hg_alloc(size, 1), '[', size);
    check_refused((hg_str){brackets, size - 1}, "32 levels");
    check_refused((hg_str){brackets, size}, "larger than the limit");
    free(brackets);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dictionary_numbers_keys_in_order_of_arrival),
        cmocka_unit_test(a_bad_byte_is_found_at_any_place),
        cmocka_unit_test(only_whole_finite_decimals_are_numbers),
        cmocka_unit_test(yaml_scalars_stay_text),
        cmocka_unit_test(yaml_beyond_its_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
