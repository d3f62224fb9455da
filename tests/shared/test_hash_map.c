#include "shared/base/hash_map.h"
#include "shared/base/memory.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

#include <stdio.h>

enum {
    KEY_COUNT = 600,
    STEP_COUNT = 40000,
};

// Even keys are numbers, and odd keys are texts of several lengths.
static struct hash_key key_of(size_t key, char text[static 32])
{
    snprintf(text, 32, "%*zu", (int)(key % 20), key);
    return key % 2 == 0 ? number_key(key) : text_key(text);
}

static void random_changes_match_a_plain_array(void **state)
{
    (void)state;
    static char values[STEP_COUNT];
    void *expected[KEY_COUNT] = {0};
    size_t count = 0;
    size_t removals = 0;
    struct hash_map map = {0};
    uint64_t random = 1;
    for (size_t step = 0; step < STEP_COUNT; step++) {
        char text[32];
        size_t i = random_next(&random) % KEY_COUNT;
        struct hash_key key = key_of(i, text);
        void *value = random_next(&random) % 2 ? &values[step] : NULL;
        assert_ptr_equal(hash_map_get(&map, key), expected[i]);
        void *old = value ? hash_map_put(&map, key, value) : hash_map_remove(&map, key);
        assert_ptr_equal(old, expected[i]);
        removals += old && !value;
        count = count + (value != NULL) - (old != NULL);
        expected[i] = value;
        assert_int_equal(map.count, count);
    }
    assert_true(removals > STEP_COUNT / 5);
    hash_map_finish(&map, NULL);
}

static void entries_keep_their_order_and_the_last_fills_a_gap(void **state)
{
    (void)state;
    struct hash_map map = {0};
    for (size_t i = 0; i < KEY_COUNT; i++) {
        hash_map_insert(&map, number_key(7 * i))->index = i;
    }
    hash_map_remove(&map, number_key(0));
    for (size_t i = 0; i < KEY_COUNT - 1; i++) {
        assert_int_equal(map.entries[i].index, i == 0 ? KEY_COUNT - 1 : i);
    }
    hash_map_finish(&map, NULL);
}

static void keys_differ_by_kind_and_after_a_nul(void **state)
{
    (void)state;
    struct hash_key keys[] = {number_key(0), text_key(""), bytes_key("a\0b", 3),
                              bytes_key("a\0c", 3), text_key("a")};
    struct hash_map map = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_null(hash_map_put(&map, keys[i], memory_alloc(1, 1)));
    }
    assert_string_equal(map.entries[map.count - 1].key.bytes, "a");
    hash_map_finish(&map, free);
    assert_null(hash_map_find(&map, keys[0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_match_a_plain_array),
        cmocka_unit_test(entries_keep_their_order_and_the_last_fills_a_gap),
        cmocka_unit_test(keys_differ_by_kind_and_after_a_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
