// The hash table, against a plain array.
#include "cluster/table.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <inttypes.h>

enum {
    KEYS = 300,
};

static void table_holds_what_an_array_would(void **state)
{
    (void)state;
    static char values[KEYS];
    for (uint64_t seed = seeds_first(); seed < seeds_end(5); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct table table = {0};
        void *expected[KEYS + 1] = {0};
        for (int i = 0; i < 20000; i++) {
            uint64_t key = (uint64_t)random_between(&random, 1, KEYS);
            void *value = random_next(&random) % 2 ? &values[random_next(&random) % KEYS] : NULL;
            assert_ptr_equal(table_find(&table, key), expected[key]);
            assert_ptr_equal(value ? table_put(&table, key, value) : table_remove(&table, key),
                             expected[key]);
            expected[key] = value;
        }
        assert_null(table_find(&table, 0));
        table_finish(&table, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(table_holds_what_an_array_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
