// The stored encoding can gain fields and record kinds, and decoding survives damaged bytes.
#include "shared/base/random.h"
#include "store/journal.h"
#include "store/level.h"
#include "tests/store/script.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

static void write_numbers(struct codec *codec, int count)
{
    size_t opened = codec_open(codec);
    for (int i = 1; i <= count; i++) {
        codec_number(codec, 1000 * i, 0, INT64_MAX);
    }
    codec_close(codec, opened);
}

static void reader_skips_newer_fields_and_takes_missing_ones_as_zero(void **state)
{
    (void)state;
    const int counts[] = {500, 1, 2};
    byte_array bytes = {0};
    struct codec codec = codec_writer(&bytes);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        write_numbers(&codec, counts[i]);
    }
    codec = codec_reader(bytes_of(&bytes));
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        size_t opened = codec_open(&codec);
        assert_int_equal(codec_number(&codec, 0, 0, INT64_MAX), 1000);
        assert_int_equal(codec_number(&codec, 0, 0, INT64_MAX), counts[i] > 1 ? 2000 : 0);
        codec_close(&codec, opened);
    }
    assert_false(codec.failed);
    assert_ptr_equal(codec.at, codec.end);
    ARRAY_FREE(bytes);
}

static void extreme_numbers_round_trip_and_ranges_hold(void **state)
{
    (void)state;
    const int64_t numbers[] = {0, -1, 63, 64, -65, INT64_MAX, INT64_MIN};
    byte_array bytes = {0};
    struct codec codec = codec_writer(&bytes);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        codec_number(&codec, numbers[i], INT64_MIN, INT64_MAX);
    }
    codec = codec_reader(bytes_of(&bytes));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        assert_true(codec_number(&codec, 0, INT64_MIN, INT64_MAX) == numbers[i]);
    }
    codec = codec_reader(bytes_of(&bytes));
    assert_int_equal(codec_number(&codec, 0, 5, 9), 5);
    assert_true(codec.failed);
    ARRAY_FREE(bytes);
}

static void journal_skips_a_record_of_a_newer_kind(void **state)
{
    (void)state;
    byte_array bytes = {0};
    struct journal journal = {.codec = codec_writer(&bytes)};
    write_numbers(&journal.codec, 9);
    journal_write(&journal, (struct journal_record){RECORD_EXIT, 70, .peer = 3});
    journal = (struct journal){.codec = codec_reader(bytes_of(&bytes))};
    struct journal_record record;
    struct sim_input input;
    assert_true(journal_read(&journal, &record));
    assert_false(record_input(&record, &input));
    assert_true(journal_read(&journal, &record));
    assert_true(record_input(&record, &input));
    assert_int_equal(input.kind, SIM_INPUT_EXIT);
    assert_int_equal(input.time_ms, 2070);
    assert_int_equal(input.peer, 3);
    assert_false(journal_read(&journal, &record));
    ARRAY_FREE(bytes);
}

static void altered_level_is_refused_or_can_be_stored_again(void **state)
{
    (void)state;
    struct world *worlds[] = {yard_create(), field_create()};
    uint64_t random = seeds_first();
    int refused = 0;
    for (int i = 0; i < 2000; i++) {
        byte_array bytes = {0};
        assert_true(level_encode(worlds[i % 2], &bytes));
        size_t place = (size_t)random_between(&random, 0, (int64_t)bytes.count - 1);
        bytes.items[place] = (uint8_t)random_between(&random, 0, UINT8_MAX);
        struct world *world =
            level_decode((struct bytes){bytes.items, i % 5 ? bytes.count : place});
        refused += world == NULL;
        assert_true(!world || level_encode(world, &bytes));
        world_destroy(world);
        ARRAY_FREE(bytes);
    }
    // About 1,550 are refused. Both outcomes must be common, or one of them is hardly tested.
    assert_in_range(refused, 1400, 1700);
    world_destroy(worlds[0]);
    world_destroy(worlds[1]);
}

static void write_list(struct codec *codec, const int32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        codec_number(codec, numbers[i], INT32_MIN, INT32_MAX);
    }
}

// Encodes a level as version 1 did, with one floor triangle and one wall.
static byte_array encode_voxel_level(void)
{
    static const int32_t head[] = {1, 400, 400, 1800, 1};
    // clang-format off
    static const int32_t ground[] = {
        LEVEL_VOXEL_MESH, 0, 100, 50, 300, 0, 0, 900, 900,
        1, 0, 0, 0, 0, 0, 900, 900, 0, 0,
        1, 0, 0, 900, 900, 0,
        3, -1, -1, -1,
        1, 0, 0, 0, 0, 700, 0, 900, 0, 0,
    };
    // clang-format on
    byte_array bytes = {0};
    struct codec codec = codec_writer(&bytes);
    write_list(&codec, head, COUNT_OF(head));
    size_t opened = codec_open(&codec);
    write_list(&codec, ground, COUNT_OF(ground));
    codec_close(&codec, opened);
    return bytes;
}

static void altered_mesh_of_either_version_is_refused_or_can_be_stored_again(void **state)
{
    (void)state;
    byte_array versions[2] = {encode_voxel_level()};
    struct world *old = level_decode(bytes_of(&versions[0]));
    assert_true(old && old->had_voxel_ground && level_encode(old, &versions[1]));
    struct world *current = level_decode(bytes_of(&versions[1]));
    assert_true(current && !current->had_voxel_ground);
    const struct world_mesh *mesh = current->ground.items[0].mesh;
    assert_int_equal(mesh_triangle_count(mesh), 2);
    assert_int_equal(mesh->climb_mm, 300);
    assert_true(point3_equal(mesh->max, (struct point3){900, 700, 900}));
    for (size_t version = 0; version < COUNT_OF(versions); version++) {
        byte_array *bytes = &versions[version];
        for (size_t i = 0; i < bytes->count * (UINT8_MAX + 1); i++) {
            // A byte takes every value in turn, and ends as it was.
            bytes->items[i / (UINT8_MAX + 1)]++;
            struct world *world = level_decode(bytes_of(bytes));
            byte_array again = {0};
            assert_true(!world || level_encode(world, &again));
            world_destroy(world);
            ARRAY_FREE(again);
        }
        ARRAY_FREE(*bytes);
    }
    world_destroy(old);
    world_destroy(current);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reader_skips_newer_fields_and_takes_missing_ones_as_zero),
        cmocka_unit_test(extreme_numbers_round_trip_and_ranges_hold),
        cmocka_unit_test(journal_skips_a_record_of_a_newer_kind),
        cmocka_unit_test(altered_level_is_refused_or_can_be_stored_again),
        cmocka_unit_test(altered_mesh_of_either_version_is_refused_or_can_be_stored_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
