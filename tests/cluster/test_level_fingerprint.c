// A level keeps its fingerprint when a later release appends fields to the encoding.
#include "cluster/level_fingerprint.h"
#include "store/level.h"
#include "tests/support/test.h"

#include <sodium.h>

// These stand for the start and the end of a record in the list below.
enum {
    OPEN = INT32_MIN,
    CLOSE,
};

enum {
    RECORD_COUNT = 9,
    DEPTH_LIMIT = 3,
    // The level itself can grow too, and counts as the last record.
    WHOLE_LEVEL = RECORD_COUNT,
};

// A level with every kind of record, each as it was first released. Never change it. A text or a
// run of cells is its length and then its bytes, and the number n is encoded as the byte 2n.
// clang-format off
static const int32_t FIRST_FORMAT[] = {
    1, 400, 400, 1800,
    3, // A polygon, a grid and a mesh.
    OPEN, LEVEL_POLYGON, 0, 1, 3, 0, 0, 9000, 0, 0, 9000, CLOSE,
    OPEN, LEVEL_GRID, 0, 2, 1, 1000, 0, 0, 2, 1, 0, 0, CLOSE,
    OPEN, LEVEL_MESH, 0, 45000, 400, 0, 0, 3, 0, 0, 0, 0, 0, 900, 900, 0, -900, 1, 1, CLOSE,
    2, // A model with a graph, and one with an outline.
    OPEN, 1, 'b' / 2, OPEN, SHAPE_SPEC_NONE, 0, 0, 0, CLOSE, 2, 0, 0, 0, 900, 0, 0,
        1, OPEN, 0, 1, 1, 0, 0, 0, 0, CLOSE,
    CLOSE,
    OPEN, 0, OPEN, SHAPE_SPEC_OUTLINE, 0, 1000, 0, 3, 0, 0, 0, 900, 900, 0, CLOSE, 0, 0, CLOSE,
    1, // An object with a patrol.
    OPEN, 1, 'd' / 2, 1, 10, 0, 10, 0, 1, 2, 10, 0, 10, 900, 0, 0, 1000, CLOSE,
    1, 500, 0, 0, // A spawn point.
};
// clang-format on

// Encodes the level with the `count` numbers of `fields` appended to one record.
static byte_array encode_grown(size_t record, const int32_t *fields, size_t count)
{
    byte_array bytes = {0};
    struct codec codec = codec_writer(&bytes);
    size_t opened[DEPTH_LIMIT] = {0};
    size_t depth = 0;
    size_t closed = 0;
    for (size_t i = 0; i <= COUNT_OF(FIRST_FORMAT); i++) {
        int32_t token = i < COUNT_OF(FIRST_FORMAT) ? FIRST_FORMAT[i] : CLOSE;
        if (token == OPEN) {
            opened[depth++] = codec_open(&codec);
        } else if (token != CLOSE) {
            codec_number(&codec, token, INT32_MIN, INT32_MAX);
        } else {
            for (size_t j = 0; closed == record && j < count; j++) {
                codec_number(&codec, fields[j], INT32_MIN, INT32_MAX);
            }
            if (closed++ != WHOLE_LEVEL) {
                codec_close(&codec, opened[--depth]);
            }
        }
    }
    assert_int_equal(closed, RECORD_COUNT + 1);
    return bytes;
}

static struct fingerprint fingerprint_grown(size_t record, const int32_t *fields, size_t count)
{
    byte_array bytes = encode_grown(record, fields, count);
    struct fingerprint fingerprint = level_fingerprint(bytes_of(&bytes));
    ARRAY_FREE(bytes);
    return fingerprint;
}

// This fails if a field is added in a way that changes the fingerprints of existing levels.
static void the_current_encoding_has_the_fingerprint_of_the_first_release(void **state)
{
    (void)state;
    byte_array first = encode_grown(WHOLE_LEVEL, NULL, 0);
    struct fingerprint expected;
    crypto_generichash(expected.bytes, sizeof expected.bytes, first.items, first.count, NULL, 0);
    struct world *world = level_decode(bytes_of(&first));
    assert_non_null(world);
    byte_array current = {0};
    assert_true(level_encode(world, &current));
    struct fingerprint found = level_fingerprint(bytes_of(&current));
    assert_memory_equal(&found, &expected, sizeof found);
    world_destroy(world);
    ARRAY_FREE(first);
    ARRAY_FREE(current);
}

static void appended_fields_that_are_zero_keep_the_fingerprint(void **state)
{
    (void)state;
    struct fingerprint before = fingerprint_grown(WHOLE_LEVEL, NULL, 0);
    for (size_t record = 0; record <= WHOLE_LEVEL; record++) {
        struct fingerprint after = fingerprint_grown(record, (int32_t[]){0, 0}, 2);
        assert_memory_equal(&after, &before, sizeof after);
    }
}

static void an_appended_field_in_use_changes_it_once(void **state)
{
    (void)state;
    struct fingerprint unused = fingerprint_grown(WHOLE_LEVEL, NULL, 0);
    for (size_t record = 0; record <= WHOLE_LEVEL; record++) {
        struct fingerprint used = fingerprint_grown(record, (int32_t[]){7}, 1);
        struct fingerprint grown_again = fingerprint_grown(record, (int32_t[]){7, 0}, 2);
        struct fingerprint other_field = fingerprint_grown(record, (int32_t[]){0, 7}, 2);
        assert_memory_not_equal(&used, &unused, sizeof used);
        assert_memory_equal(&used, &grown_again, sizeof used);
        assert_memory_not_equal(&used, &other_field, sizeof used);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_current_encoding_has_the_fingerprint_of_the_first_release),
        cmocka_unit_test(appended_fields_that_are_zero_keep_the_fingerprint),
        cmocka_unit_test(an_appended_field_in_use_changes_it_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
