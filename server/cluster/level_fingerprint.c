// Copies the encoded level without its appended zeros, and hashes the copy.
//
// The functions here list the fields that each record had in the first release, only to find where
// those end. They must not change when the format grows.
#include "cluster/level_fingerprint.h"

#include "sim/state/codec.h"
#include "sim/state/level_kinds.h"

#include <assert.h>
#include <sodium.h>

// How many numbers each of these takes in the encoding.
enum {
    POINT2_NUMBERS = 2,
    POINT3_NUMBERS = 3,
    EDGE_NUMBERS = 7,
};

struct level_copy {
    struct codec in;
    struct codec out;
};

static int64_t copy_number(struct level_copy *copy)
{
    int64_t number = codec_number(&copy->in, 0, INT64_MIN, INT64_MAX);
    return codec_number(&copy->out, number, INT64_MIN, INT64_MAX);
}

static void copy_numbers(struct level_copy *copy, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        copy_number(copy);
    }
}

static void copy_list(struct level_copy *copy, int64_t numbers_per_item)
{
    copy_numbers(copy, copy_number(copy) * numbers_per_item);
}

static void copy_bytes(struct level_copy *copy)
{
    codec_bytes(&copy->out, codec_bytes(&copy->in, (struct bytes){0}));
}

// Copies the rest of the record up to its last byte that is not 0. The number 0, an empty list and
// an empty text are each one such byte.
static void copy_appended_fields(struct level_copy *copy)
{
    size_t size = (size_t)(copy->in.end - copy->in.at);
    while (size > 0 && copy->in.at[size - 1] == 0) {
        size--;
    }
    if (size > 0) {
        ARRAY_APPEND(*copy->out.out, copy->in.at, size);
    }
}

static void copy_records(struct level_copy *copy, int64_t count,
                         void (*copy_fields)(struct level_copy *copy))
{
    for (int64_t i = 0; i < count; i++) {
        size_t opened_in = codec_open(&copy->in);
        size_t opened_out = codec_open(&copy->out);
        copy_fields(copy);
        copy_appended_fields(copy);
        codec_close(&copy->in, opened_in);
        codec_close(&copy->out, opened_out);
    }
}

// A mesh holds no records, so all of its fields can be treated as appended ones.
static void copy_ground(struct level_copy *copy)
{
    int64_t kind = copy_number(copy);
    copy_number(copy); // Height.
    if (kind == LEVEL_POLYGON) {
        for (int64_t rings = copy_number(copy); rings > 0; rings--) {
            copy_list(copy, POINT2_NUMBERS);
        }
    } else if (kind == LEVEL_GRID) {
        copy_numbers(copy, 3 + POINT2_NUMBERS); // Columns, rows, cell size and origin.
        copy_bytes(copy);                       // Cells.
        copy_list(copy, 1);                     // Costs.
    }
}

static void copy_shape(struct level_copy *copy)
{
    int64_t kind = copy_number(copy);
    copy_numbers(copy, POINT3_NUMBERS); // Size.
    if (kind == SHAPE_SPEC_OUTLINE) {
        copy_list(copy, POINT2_NUMBERS);
    }
}

static void copy_edge(struct level_copy *copy)
{
    copy_numbers(copy, EDGE_NUMBERS);
}

static void copy_model(struct level_copy *copy)
{
    copy_bytes(copy); // Name.
    copy_records(copy, 1, copy_shape);
    copy_list(copy, POINT3_NUMBERS); // Nodes.
    copy_records(copy, copy_number(copy), copy_edge);
}

static void copy_object(struct level_copy *copy)
{
    copy_bytes(copy);                           // Id.
    copy_numbers(copy, 1 + POINT3_NUMBERS + 2); // Model, position, yaw and whether it is dynamic.
    copy_list(copy, POINT3_NUMBERS);            // Patrol.
    copy_number(copy);                          // Patrol speed.
}

struct fingerprint level_fingerprint(struct bytes level)
{
    byte_array bytes = {0};
    struct level_copy copy = {codec_reader(level), codec_writer(&bytes)};
    copy_list(&copy, 1);    // Radii.
    copy_numbers(&copy, 2); // Default radius and height.
    copy_records(&copy, copy_number(&copy), copy_ground);
    copy_records(&copy, copy_number(&copy), copy_model);
    copy_records(&copy, copy_number(&copy), copy_object);
    copy_list(&copy, POINT3_NUMBERS); // Spawns.
    copy_appended_fields(&copy);
    assert(!copy.in.failed);
    struct fingerprint fingerprint;
    crypto_generichash(fingerprint.bytes, sizeof fingerprint.bytes, bytes.items, bytes.count, NULL,
                       0);
    ARRAY_FREE(bytes);
    return fingerprint;
}
