#include "shared/base/memory.h"
#include "shared/base/text.h"
#include "tests/support/test.h"

static void validity_ends_at_the_first_malformed_character(void **state)
{
    (void)state;
    static const char *const malformed[] = {
        "ok\x80", "ok\xc0\xaf", "ok\xe2\x82", "ok\xed\xa0\x80", "ok\xf4\x90\x80\x80", "ok\xff",
    };
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_int_equal(text_valid_length(malformed[i], strlen(malformed[i])), 2);
        assert_false(text_is_valid(malformed[i]));
    }
    assert_int_equal(text_valid_length("a\0b", 3), 1);
    assert_true(text_is_valid("a\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf"));
}

static void cleaning_replaces_only_controls_and_malformed_bytes(void **state)
{
    (void)state;
    char text[] = "a\n\x7f\xc2\x9f\xc2\xa0\xe2\x82z\xc2";
    text_make_printable(text);
    assert_string_equal(text, "a????\xc2\xa0??z?");
    assert_int_equal(text_control_length(""), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validity_ends_at_the_first_malformed_character),
        cmocka_unit_test(cleaning_replaces_only_controls_and_malformed_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
