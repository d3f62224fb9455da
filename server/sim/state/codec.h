// The encoding of all that is stored: levels, snapshots and the journal.
//
// One function both writes and reads each struct, so the two cannot drift apart. A number is a
// zigzag varint, and a record is its length and then its fields. A reader takes fields that a
// record lacks as 0 and skips those that it does not know, so a later release may append fields.
// MessagePack would do, but its library takes 24 bytes a number, and a level can hold 100 million.
#pragma once

#include "shared/base/bytes.h"
#include "shared/base/indices.h"
#include "shared/geometry/collision_filter.h"
#include "shared/geometry/shape.h"
#include "shared/motion/motion.h"

enum {
    // Outlines and bounds reach a little beyond the coordinates that can be given.
    CODEC_COORDINATE_LIMIT_MM = 2 * COORDINATE_LIMIT_MM,
};

struct codec {
    // Where a writer appends. NULL for a reader.
    byte_array *out;
    // What a reader has left of the record that it is in.
    const uint8_t *at;
    const uint8_t *end;
    // A value was malformed or out of range. From then on a reader gives the lowest values allowed.
    bool failed;
};

static inline struct codec codec_writer(byte_array *out)
{
    return (struct codec){.out = out};
}

static inline struct codec codec_reader(struct bytes bytes)
{
    // Not even 0 may be added to NULL.
    const uint8_t *start = bytes.size > 0 ? bytes.data : (const uint8_t *)"";
    return (struct codec){.at = start, .end = start + bytes.size};
}

static inline bool codec_reads(const struct codec *codec)
{
    return codec->out == NULL;
}

// Fails the codec unless the condition holds. Returns false if it has failed, now or earlier.
bool codec_require(struct codec *codec, bool condition);

// Begins a record. Pass the result to codec_close.
size_t codec_open(struct codec *codec);
void codec_close(struct codec *codec, size_t opened);

// A writer returns `value`, and a reader what it read.
int64_t codec_number(struct codec *codec, int64_t value, int64_t min, int64_t max);
// How many items follow, each of at least a byte.
size_t codec_count(struct codec *codec, size_t count);
// What a reader returns points into its input.
struct bytes codec_bytes(struct codec *codec, struct bytes bytes);

// A reader needs these to be zero at first, and allocates what they come to own.

void codec_bool(struct codec *codec, bool *value);
void codec_i32(struct codec *codec, int32_t *value, int32_t min, int32_t max);
void codec_u32(struct codec *codec, uint32_t *value);
// An index into `count` items.
void codec_index(struct codec *codec, uint32_t *value, size_t count);
void codec_u64(struct codec *codec, uint64_t *value);
// From 0 to MOTION_TIME_LIMIT_MS.
void codec_time(struct codec *codec, int64_t *time_ms);
void codec_blob(struct codec *codec, byte_array *blob);
// An empty text is NULL.
void codec_text(struct codec *codec, char **text);
void codec_fixed_text(struct codec *codec, char *text, size_t capacity);
void codec_coordinate(struct codec *codec, int32_t *value);
void codec_point2(struct codec *codec, struct point2 *point);
// Its y may be anything, such as the marker for the topmost floor.
void codec_point3(struct codec *codec, struct point3 *point);
void codec_bounds(struct codec *codec, struct bounds *bounds);
void codec_points2(struct codec *codec, point2_array *points);
void codec_points3(struct codec *codec, point3_array *points);
void codec_indices(struct codec *codec, index_array *indices);
// The shape may be NULL.
void codec_shape(struct codec *codec, struct shape **shape);
void codec_motion(struct codec *codec, struct motion *motion, bool loops);
// Zeros code as zeros, so either may be appended to a record.
void codec_object_filter(struct codec *codec, struct object_filter *filter);
void codec_character_filter(struct codec *codec, struct character_filter *filter);

// Codes an array's count. A reader then has that many zeroed items to fill in.
#define CODEC_ARRAY(codec, array)                                               \
    do {                                                                        \
        (array).count = codec_count(codec, (array).count);                      \
        if (!(array).items && (array).count > 0) {                              \
            (array).items = memory_alloc((array).count, sizeof *(array).items); \
            (array).capacity = (array).count;                                   \
        }                                                                       \
    } while (0)
