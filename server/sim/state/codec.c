#include "sim/state/codec.h"

#include "proto/shape_spec.h"
#include "shared/base/varint.h"

#include <string.h>

bool codec_require(struct codec *codec, bool condition)
{
    codec->failed = codec->failed || !condition;
    return !codec->failed;
}

static int64_t unpack(struct codec *codec)
{
    if (codec->at == codec->end) {
        return 0;
    }
    uint64_t zigzag = 0;
    size_t size =
        varint_read(codec->at, (size_t)(codec->end - codec->at), VARINT_LIMIT_BYTES, &zigzag);
    codec_require(codec, size > 0);
    codec->at += size;
    return zigzag_decode(zigzag);
}

int64_t codec_number(struct codec *codec, int64_t value, int64_t min, int64_t max)
{
    if (codec_reads(codec)) {
        value = unpack(codec);
        return codec_require(codec, value >= min && value <= max) ? value : min;
    }
    codec_require(codec, value >= min && value <= max);
    ARRAY_RESERVE(*codec->out, codec->out->count + VARINT_LIMIT_BYTES);
    codec->out->count += varint_write(codec->out->items + codec->out->count, zigzag_encode(value));
    return value;
}

size_t codec_count(struct codec *codec, size_t count)
{
    count = (size_t)codec_number(codec, (int64_t)count, 0, INT32_MAX);
    if (codec_reads(codec) && !codec_require(codec, count <= (size_t)(codec->end - codec->at))) {
        return 0;
    }
    return count;
}

// A writer notes where the length goes, and a reader how much follows the record.
size_t codec_open(struct codec *codec)
{
    size_t size = codec_count(codec, 0);
    if (!codec_reads(codec)) {
        return codec->out->count;
    }
    size_t following = (size_t)(codec->end - codec->at) - size;
    codec->end -= following;
    return following;
}

void codec_close(struct codec *codec, size_t opened)
{
    if (codec_reads(codec)) {
        codec->at = codec->end;
        codec->end += opened;
        return;
    }
    byte_array *out = codec->out;
    uint8_t length[VARINT_LIMIT_BYTES];
    size_t size = out->count - opened;
    size_t extra = varint_write(length, zigzag_encode((int64_t)size)) - 1;
    if (extra > 0) {
        ARRAY_RESERVE(*out, out->count + extra);
        memmove(out->items + opened + extra, out->items + opened, size);
        out->count += extra;
    }
    memcpy(out->items + opened - 1, length, extra + 1);
}

struct bytes codec_bytes(struct codec *codec, struct bytes bytes)
{
    bytes.size = codec_count(codec, bytes.size);
    if (codec_reads(codec)) {
        bytes.data = codec->at;
        codec->at += bytes.size;
    } else if (bytes.data) {
        ARRAY_APPEND(*codec->out, bytes.data, bytes.size);
    }
    return bytes;
}

void codec_bool(struct codec *codec, bool *value)
{
    *value = codec_number(codec, *value, 0, 1) != 0;
}

void codec_i32(struct codec *codec, int32_t *value, int32_t min, int32_t max)
{
    *value = (int32_t)codec_number(codec, *value, min, max);
}

void codec_u32(struct codec *codec, uint32_t *value)
{
    // UINT32_MAX often means none, and goes as -1.
    *value =
        (uint32_t)codec_number(codec, *value == UINT32_MAX ? -1 : (int64_t)*value, -1, UINT32_MAX);
}

void codec_index(struct codec *codec, uint32_t *value, size_t count)
{
    *value = (uint32_t)codec_number(codec, *value, 0, (int64_t)count - 1);
}

void codec_u64(struct codec *codec, uint64_t *value)
{
    *value = (uint64_t)codec_number(codec, (int64_t)*value, 0, INT64_MAX);
}

void codec_time(struct codec *codec, int64_t *time_ms)
{
    *time_ms = codec_number(codec, *time_ms, 0, MOTION_TIME_LIMIT_MS);
}

void codec_blob(struct codec *codec, byte_array *blob)
{
    struct bytes bytes = codec_bytes(codec, bytes_of(blob));
    if (codec_reads(codec)) {
        byte_array_set(blob, bytes);
    }
}

static struct bytes code_characters(struct codec *codec, const char *text)
{
    struct bytes bytes =
        codec_bytes(codec, (struct bytes){(const uint8_t *)text, text ? strlen(text) : 0});
    codec_require(codec, !bytes.data || !memchr(bytes.data, '\0', bytes.size));
    return bytes;
}

void codec_text(struct codec *codec, char **text)
{
    struct bytes bytes = code_characters(codec, *text);
    if (codec_reads(codec) && bytes.size > 0) {
        *text = memory_alloc(bytes.size + 1, 1);
        memcpy(*text, bytes.data, bytes.size);
    }
}

void codec_fixed_text(struct codec *codec, char *text, size_t capacity)
{
    struct bytes bytes = code_characters(codec, text);
    if (codec_require(codec, bytes.size < capacity) && codec_reads(codec) && bytes.size > 0) {
        memcpy(text, bytes.data, bytes.size);
        text[bytes.size] = '\0';
    }
}

void codec_coordinate(struct codec *codec, int32_t *value)
{
    codec_i32(codec, value, -CODEC_COORDINATE_LIMIT_MM, CODEC_COORDINATE_LIMIT_MM);
}

void codec_point2(struct codec *codec, struct point2 *point)
{
    codec_coordinate(codec, &point->x);
    codec_coordinate(codec, &point->z);
}

void codec_point3(struct codec *codec, struct point3 *point)
{
    codec_coordinate(codec, &point->x);
    codec_i32(codec, &point->y, -CODEC_COORDINATE_LIMIT_MM, POINT_TOPMOST);
    codec_coordinate(codec, &point->z);
}

void codec_bounds(struct codec *codec, struct bounds *bounds)
{
    codec_point2(codec, &bounds->min);
    codec_point2(codec, &bounds->max);
}

void codec_points2(struct codec *codec, point2_array *points)
{
    CODEC_ARRAY(codec, *points);
    for (size_t i = 0; i < points->count; i++) {
        codec_point2(codec, &points->items[i]);
    }
}

void codec_points3(struct codec *codec, point3_array *points)
{
    CODEC_ARRAY(codec, *points);
    for (size_t i = 0; i < points->count; i++) {
        codec_point3(codec, &points->items[i]);
        codec_require(codec, points->items[i].y <= CODEC_COORDINATE_LIMIT_MM);
    }
}

void codec_indices(struct codec *codec, index_array *indices)
{
    CODEC_ARRAY(codec, *indices);
    for (size_t i = 0; i < indices->count; i++) {
        codec_u32(codec, &indices->items[i]);
    }
}

void codec_shape(struct codec *codec, struct shape **shape)
{
    struct shape_spec form = shape_spec_of(*shape);
    point2_array outline = {0};
    size_t opened = codec_open(codec);
    form.kind =
        (enum shape_spec_kind)codec_number(codec, form.kind, SHAPE_SPEC_NONE, SHAPE_SPEC_OUTLINE);
    codec_point3(codec, &form.size_mm);
    if (form.kind == SHAPE_SPEC_OUTLINE) {
        codec_points2(codec, *shape ? &(*shape)->outline : &outline);
    }
    codec_close(codec, opened);
    if (codec_reads(codec) && !codec->failed && form.kind != SHAPE_SPEC_NONE) {
        struct error error;
        form.outline = outline.items;
        form.outline_count = outline.count;
        *shape = shape_spec_create_shape(&form, &error);
        codec_require(codec, *shape != NULL);
    }
    ARRAY_FREE(outline);
}

void codec_motion(struct codec *codec, struct motion *motion, bool loops)
{
    point3_array points = {0};
    motion->start_ms = codec_number(codec, motion->start_ms, 0, INT64_MAX / US_PER_MS / 2);
    codec_i32(codec, &motion->speed_mm_s, 0, MOTION_SPEED_LIMIT_MM_S);
    codec_points3(codec, codec_reads(codec) ? &points : &motion->points);
    if (codec_reads(codec) && codec_require(codec, points.count < 2 || motion->speed_mm_s > 0)) {
        struct motion_spec plan = {motion->start_ms, motion->speed_mm_s, points.items,
                                   points.count};
        (loops ? motion_set_patrol : motion_set_path)(motion, plan);
    }
    ARRAY_FREE(points);
}

void codec_object_filter(struct codec *codec, struct object_filter *filter)
{
    codec_bool(codec, &filter->is_sensor);
    codec_bool(codec, &filter->has_lock);
    codec_index(codec, &filter->lock, KEY_COUNT);
    codec_bool(codec, &filter->has_layer);
    codec_index(codec, &filter->layer, (size_t)LAYER_LIMIT + 1);
}

void codec_character_filter(struct codec *codec, struct character_filter *filter)
{
    codec_u32(codec, &filter->keys);
    codec_index(codec, &filter->layer, (size_t)LAYER_LIMIT + 1);
}
