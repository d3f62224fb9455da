#include "proto/scan.h"
#include "proto/shape_spec.h"
#include "shared/base/random.h"
#include "tests/proto/samples.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <msgpack.h>
#include <string.h>

#define BYTES(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

static struct batch_reader *reader;
static struct message message;
static struct error error;

static enum batch_result read_next(void)
{
    return batch_reader_next(reader, &message, &error);
}

static enum batch_result read_first(struct bytes packet)
{
    assert_true(batch_reader_open(reader, packet, &error));
    return read_next();
}

static void expect_invalid(struct bytes packet, const char *cause)
{
    assert_int_equal(read_first(packet), BATCH_INVALID);
    if (!strstr(error.text, cause)) {
        fail_msg("expected \"%s\" in \"%s\"", cause, error.text);
    }
}

static struct batch all_samples(void)
{
    struct batch batch = {0};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        batch_add(&batch, &SAMPLES[i]);
    }
    return batch;
}

static void every_message_survives_decoding_and_copying(void **state)
{
    (void)state;
    struct batch sent = all_samples();
    assert_true(batch_reader_open(reader, batch_bytes(&sent), &error));
    ARRAY(struct message *) copies = {0};
    while (read_next() == BATCH_MESSAGE) {
        ARRAY_PUSH(copies, message_copy(&message));
    }
    assert_int_equal(copies.count, SAMPLE_COUNT);
    struct batch again = {0};
    for (size_t i = 0; i < copies.count; i++) {
        struct batch one = {0};
        batch_add(&one, copies.items[i]);
        batch_append(&again, &one);
        batch_finish(&one);
        free(copies.items[i]);
    }
    assert_int_equal(batch_size(&again), batch_bytes(&sent).size);
    assert_memory_equal(batch_bytes(&again).data, batch_bytes(&sent).data, batch_size(&sent));
    ARRAY_FREE(copies);
    batch_finish(&sent);
    batch_finish(&again);
}

static void batches_of_every_header_size_read_back(void **state)
{
    (void)state;
    const size_t counts[] = {0, 15, 16, 65535, 65536};
    struct batch batch = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        batch_clear(&batch);
        for (uint32_t j = 0; j < counts[i]; j++) {
            batch_add(&batch, &(struct message){.type = MESSAGE_DONE, .request = j});
        }
        assert_true(batch_reader_open(reader, batch_bytes(&batch), &error));
        size_t count = 0;
        while (read_next() == BATCH_MESSAGE) {
            assert_int_equal(message.request, count++);
        }
        assert_int_equal(count, counts[i]);
    }
    batch_finish(&batch);
}

static void counts_beyond_the_packet_are_refused_before_unpacking(void **state)
{
    (void)state;
    const struct bytes packets[] = {
        BYTES("\xdd\x04\x00\x00\x00"),
        BYTES("\x91\x93\x05\x01\xdd\xff\xff\xff\xff"),
        BYTES("\x91\x92\x05\xdf\x7f\xff\xff\xff\x01\x02"),
        BYTES("\x91\x92\x05\xdb\xff\xff\xff\xff"),
        // Each count fits what is left, but together they do not.
        BYTES("\x93\x93\x93\x01\x01\x01"),
        BYTES("\x91\xc1"),
        BYTES("\x91\xdc\x00"),
        BYTES(""),
    };
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        assert_false(batch_reader_open(reader, packets[i], &error));
        assert_non_null(strstr(error.text, "cut short"));
        assert_int_equal(read_next(), BATCH_END);
    }
}

static void a_packet_is_exactly_one_array(void **state)
{
    (void)state;
    assert_false(batch_reader_open(reader, BYTES("\x91\x91\x44\x00"), &error));
    assert_string_equal(error.text, "the packet has 1 bytes after its array");
    assert_false(batch_reader_open(reader, BYTES("\x81\x01\x02"), &error));
    assert_string_equal(error.text, "the packet is not an array of messages");
}

static void any_encoding_of_a_whole_number_is_accepted(void **state)
{
    (void)state;
    const struct bytes packets[] = {
        BYTES("\x91\x92\x02\x07"),
        BYTES("\xdc\x00\x01\xdd\x00\x00\x00\x02\xcd\x00\x02\xd0\x07"),
        BYTES("\x91\x92\xd3\0\0\0\0\0\0\0\x02\xcf\0\0\0\0\0\0\0\x07"),
        BYTES("\x91\x92\xca\x40\0\0\0\xcb\x40\x1c\0\0\0\0\0\0"),
    };
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        assert_int_equal(read_first(packets[i]), BATCH_MESSAGE);
        assert_int_equal(message.type, MESSAGE_PING);
        assert_int_equal(message.ping.stamp, 7);
    }
}

static void nan_infinity_fractions_and_overflow_are_refused(void **state)
{
    (void)state;
    expect_invalid(BYTES("\x91\x92\x02\xca\x7f\xc0\0\0"), "ping.stamp: expected a whole number");
    expect_invalid(BYTES("\x91\x92\x02\xcb\x7f\xf0\0\0\0\0\0\0"), "whole number");
    expect_invalid(BYTES("\x91\x92\x02\xca\x3f\xc0\0\0"), "whole number");
    expect_invalid(BYTES("\x91\x92\x02\xcb\x43\xe0\0\0\0\0\0\0"), "whole number");
    expect_invalid(BYTES("\x91\x92\x02\xcf\xff\xff\xff\xff\xff\xff\xff\xff"), "whole number");
    expect_invalid(BYTES("\x91\x92\x02\xff"), "whole number");
}

static void unknown_types_and_trailing_fields_are_skipped(void **state)
{
    (void)state;
    // [[999, {1: ext}], [75, 5, "new", [nil]], [68]]
    struct bytes packet = BYTES("\x93\x92\xcd\x03\xe7\x81\x01\xd4\x01\x02"
                                "\x94\x4b\x05\xa3new\x91\xc0\x91\x44");
    assert_int_equal(read_first(packet), BATCH_MESSAGE);
    assert_int_equal(message.request, 5);
    assert_int_equal(read_next(), BATCH_MESSAGE);
    assert_int_equal(message.type, MESSAGE_READY);
    assert_int_equal(read_next(), BATCH_END);
}

static void deep_nesting_is_skipped_or_refused_without_recursion(void **state)
{
    (void)state;
    static uint8_t packet[60000];
    memset(packet, 0x91, sizeof packet);
    packet[sizeof packet - 1] = 0;
    packet[1] = 0x92;
    packet[2] = MESSAGE_READY;
    assert_int_equal(read_first((struct bytes){packet, sizeof packet}), BATCH_MESSAGE);
    packet[2] = MESSAGE_PING;
    expect_invalid((struct bytes){packet, sizeof packet}, "nests too deeply");
}

static void optional_fields_may_be_nil_or_left_out(void **state)
{
    (void)state;
    assert_int_equal(read_first(BYTES("\x92\x92\x03\x01\x95\x03\x02\xc0\xc0\x05")), BATCH_MESSAGE);
    assert_false(message.join.has_start);
    assert_int_equal(read_next(), BATCH_MESSAGE);
    assert_false(message.join.has_start);
    assert_int_equal(message.join.speed_mm_s, 5);
}

static void an_invalid_request_keeps_its_number_and_spares_the_rest(void **state)
{
    (void)state;
    expect_invalid(BYTES("\x94\x93\x05\x09\x07\x05\x90\x91\x44"), "move.to: is missing");
    assert_int_equal(message.type, MESSAGE_MOVE);
    assert_int_equal(message.request, 9);
    assert_int_equal(read_next(), BATCH_INVALID);
    assert_int_equal(read_next(), BATCH_INVALID);
    assert_int_equal(read_next(), BATCH_MESSAGE);
}

static void values_beyond_their_limits_are_refused(void **state)
{
    (void)state;
    static const struct point3 patrol[PROTO_PATROL_LIMIT + 1];
    char name[PROTO_NAME_LIMIT + 2] = {0};
    memset(name, 'a', PROTO_NAME_LIMIT + 1);
    const struct message bad[] = {
        {MESSAGE_MOVE, .command = {1, .to = {COORDINATE_LIMIT_MM + 1, 0, 0}}},
        {MESSAGE_MOVE, .command = {.character = 0}},
        {MESSAGE_STEER, .command = {.character = 1}},
        {MESSAGE_SPEED, .command = {.character = 1}},
        {MESSAGE_JOIN, .join = {.radius_mm = -1}},
        {MESSAGE_BUMP, .report = {1, .at = {0, POINT_TOPMOST, 0}}},
        {MESSAGE_CLOCK, .clock = {MOTION_TIME_LIMIT_MS + 1, 0}},
        {MESSAGE_REMOVE, .remove = {NULL}},
        {MESSAGE_REMOVE, .remove = {""}},
        {MESSAGE_REMOVE, .remove = {name}},
        {MESSAGE_REMOVE, .remove = {"\xc0\x80"}},
        {MESSAGE_REMOVE, .remove = {"\xed\xa0\x80"}},
        {MESSAGE_REMOVE, .remove = {"\xf4\x90\x80\x80"}},
        {MESSAGE_PUT, .put = {"a", .form = {SHAPE_SPEC_BOX, .size_mm = {1, 1, 0}}}},
        {MESSAGE_PUT, .put = {"a", .form = {SHAPE_SPEC_OUTLINE, .size_mm = {0, 1, 0}}}},
        {MESSAGE_PUT, .put = {"a", .has_patrol = true, .patrol = {patrol, COUNT_OF(patrol)}}},
        {MESSAGE_PATH, .path = {.character = 1}},
        {MESSAGE_PATH, .path = {1, .motion = {0, 0, patrol, 2}}},
        {MESSAGE_PATH, .path = {1, .motion = {-1, 1, patrol, 2}}},
        {.type = 63},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        if (message_check(&bad[i], &error)) {
            fail_msg("message %zu was accepted", i);
        }
    }
    assert_true(message_check(&(struct message){MESSAGE_REMOVE, .remove = {name + 1}}, &error));
    assert_true(message_check(&(struct message){MESSAGE_REMOVE, .remove = {"é箱📦"}}, &error));
    expect_invalid(BYTES("\x91\x93\x0e\x01\xa3x\0y"), "remove.name: must be UTF-8 with no NUL");
}

static void a_cause_cut_within_a_character_is_still_sent(void **state)
{
    (void)state;
    struct batch batch = {0};
    batch_add(&batch, &(struct message){MESSAGE_ERROR, .error = {REFUSAL_LIMIT, "no \xe7\xae"}});
    assert_int_equal(read_first(batch_bytes(&batch)), BATCH_MESSAGE);
    assert_string_equal(message.error.text, "no ");
    batch_finish(&batch);
}

static void a_shape_comes_back_identical_from_its_form(void **state)
{
    (void)state;
    const struct point2 hook[] = {{0, 0}, {600, 0}, {600, 200}, {200, 200}, {200, 600}, {0, 600}};
    struct shape *shapes[] = {
        shape_create_box((struct point3){2001, 7, 333}, &error),
        shape_create_cylinder(750, 1000, &error),
        shape_create_outline(hook, COUNT_OF(hook), 3000, &error),
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct shape_spec form = shape_spec_of(shapes[i]);
        struct batch batch = {0};
        batch_add(&batch, &(struct message){MESSAGE_PUT, .put = {"a", .form = form}});
        assert_int_equal(read_first(batch_bytes(&batch)), BATCH_MESSAGE);
        assert_true(shape_spec_equal(&form, &message.put.form));
        struct shape *copy = shape_spec_create_shape(&message.put.form, &error);
        assert_int_equal(copy->spokes.count, shapes[i]->spokes.count);
        assert_memory_equal(copy->spokes.items, shapes[i]->spokes.items,
                            copy->spokes.count * sizeof *copy->spokes.items);
        shape_release(copy);
        shape_release(shapes[i]);
        batch_finish(&batch);
    }
}

// msgpack-c is the oracle for the scanner, on each marker with small counts behind it.
static void the_scanner_measures_values_as_the_unpacker_does(void **state)
{
    (void)state;
    size_t compared = 0;
    msgpack_zone *zone = msgpack_zone_new(1024);
    for (int marker = 0; marker <= UINT8_MAX; marker++) {
        for (size_t count_at = 1; count_at <= 4; count_at++) {
            uint8_t data[64] = {(uint8_t)marker};
            data[count_at] = count_at == 2 && marker > 0xdc ? 0 : 3;
            size_t size = scan_value((struct bytes){data, sizeof data});
            if (size == 0) {
                assert_true(marker == 0xc1 || count_at < 4);
                continue;
            }
            size_t offset = 0;
            msgpack_object value;
            assert_true(msgpack_unpack((char *)data, sizeof data, &offset, zone, &value) > 0);
            assert_int_equal(size, offset);
            compared++;
        }
    }
    assert_int_equal(compared, 1002);
    msgpack_zone_free(zone);
}

static void whatever_a_damaged_packet_yields_is_within_the_limits(void **state)
{
    (void)state;
    struct batch batch = all_samples();
    struct bytes whole = batch_bytes(&batch);
    size_t refused = 0;
    size_t checked = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(3000); seed++) {
        uint64_t random = seed;
        uint8_t *data = memory_copy(whole.data, whole.size, 1);
        for (uint64_t i = 0; i <= seed % 3; i++) {
            data[random_next(&random) % whole.size] = (uint8_t)random_next(&random);
        }
        batch_reader_open(reader, (struct bytes){data, whole.size}, &error);
        for (enum batch_result result; (result = read_next()) != BATCH_END;) {
            refused += result == BATCH_INVALID;
            checked += result == BATCH_MESSAGE;
            if (result == BATCH_MESSAGE && !message_check(&message, &error)) {
                fail_msg("seed %d: %s", (int)seed, error.text);
            }
        }
        free(data);
    }
    // A thousand packets yield about 210 refusals and 19,000 messages.
    uint64_t thousands = (seeds_end(3000) - seeds_first()) / 1000;
    assert_true(refused >= 160 * thousands);
    assert_true(checked >= 17000 * thousands);
    batch_finish(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_message_survives_decoding_and_copying),
        cmocka_unit_test(batches_of_every_header_size_read_back),
        cmocka_unit_test(counts_beyond_the_packet_are_refused_before_unpacking),
        cmocka_unit_test(a_packet_is_exactly_one_array),
        cmocka_unit_test(any_encoding_of_a_whole_number_is_accepted),
        cmocka_unit_test(nan_infinity_fractions_and_overflow_are_refused),
        cmocka_unit_test(unknown_types_and_trailing_fields_are_skipped),
        cmocka_unit_test(deep_nesting_is_skipped_or_refused_without_recursion),
        cmocka_unit_test(optional_fields_may_be_nil_or_left_out),
        cmocka_unit_test(an_invalid_request_keeps_its_number_and_spares_the_rest),
        cmocka_unit_test(values_beyond_their_limits_are_refused),
        cmocka_unit_test(a_cause_cut_within_a_character_is_still_sent),
        cmocka_unit_test(a_shape_comes_back_identical_from_its_form),
        cmocka_unit_test(the_scanner_measures_values_as_the_unpacker_does),
        cmocka_unit_test(whatever_a_damaged_packet_yields_is_within_the_limits),
    };
    reader = batch_reader_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    batch_reader_destroy(reader);
    return failures;
}
