#include "proto/waypoints.h"

#include "shared/base/varint.h"

// 56 bits hold every time and difference, and leave sums of them far from overflow.
enum {
    NUMBER_LIMIT_BYTES = 8
};

static void append_varint(byte_array *out, uint64_t value)
{
    ARRAY_RESERVE(*out, out->count + VARINT_LIMIT_BYTES);
    out->count += varint_write(out->items + out->count, value);
}

void waypoints_pack(byte_array *out, struct point_list points)
{
    if (points.count == 0) {
        return;
    }
    append_varint(out, zigzag_encode(points.items[0].x));
    append_varint(out, zigzag_encode(points.items[0].y));
    append_varint(out, zigzag_encode(points.items[0].z));
    for (size_t i = 1; i < points.count; i++) {
        struct point3 from = points.items[i - 1];
        struct point3 to = points.items[i];
        bool climbs = to.y != from.y;
        append_varint(out, zigzag_encode((int64_t)to.x - from.x) * 2 + climbs);
        if (climbs) {
            append_varint(out, zigzag_encode((int64_t)to.y - from.y));
        }
        append_varint(out, zigzag_encode((int64_t)to.z - from.z));
    }
}

void waypoints_pack_motion(byte_array *out, struct motion_spec motion)
{
    append_varint(out, (uint64_t)motion.start_ms);
    append_varint(out, (uint64_t)motion.speed_mm_s);
    waypoints_pack(out, (struct point_list){motion.points, motion.count});
}

static bool take_varint(struct bytes *rest, uint64_t *value, struct error *error)
{
    size_t size = varint_read(rest->data, rest->size, NUMBER_LIMIT_BYTES, value);
    if (size == 0) {
        return rest->size < NUMBER_LIMIT_BYTES
                   ? error_set(error, "the bytes end too soon")
                   : error_set(error, "a varint is longer than %d bytes", NUMBER_LIMIT_BYTES);
    }
    rest->data += size;
    rest->size -= size;
    return true;
}

static bool advance(int32_t *coordinate, uint64_t step, struct error *error)
{
    int64_t moved = *coordinate + zigzag_decode(step);
    if (moved < -COORDINATE_LIMIT_MM || moved > COORDINATE_LIMIT_MM) {
        return error_set(error, "a waypoint lies over 500 km from the origin");
    }
    *coordinate = (int32_t)moved;
    return true;
}

static bool take_point(struct bytes *rest, bool is_first, struct point3 *point, struct error *error)
{
    uint64_t x = 0;
    uint64_t y = 0;
    uint64_t z = 0;
    if (!take_varint(rest, &x, error)) {
        return false;
    }
    bool has_y = is_first || x % 2;
    if ((has_y && !take_varint(rest, &y, error)) || !take_varint(rest, &z, error)) {
        return false;
    }
    return advance(&point->x, is_first ? x : x / 2, error) && advance(&point->y, y, error) &&
           advance(&point->z, z, error);
}

bool waypoints_unpack(struct bytes bytes, point3_array *points, struct error *error)
{
    struct point3 point = {0, 0, 0};
    points->count = 0;
    while (bytes.size > 0) {
        if (!take_point(&bytes, points->count == 0, &point, error)) {
            return false;
        }
        ARRAY_PUSH(*points, point);
    }
    return true;
}

bool waypoints_unpack_motion(struct bytes bytes, point3_array *points, struct motion_spec *motion,
                             struct error *error)
{
    uint64_t start_ms = 0;
    uint64_t speed_mm_s = 0;
    if (!take_varint(&bytes, &start_ms, error) || !take_varint(&bytes, &speed_mm_s, error) ||
        !waypoints_unpack(bytes, points, error)) {
        return false;
    }
    if (start_ms > MOTION_TIME_LIMIT_MS) {
        return error_set(error, "the start time is over 2^50");
    }
    if (points->count == 0) {
        return error_set(error, "there is no waypoint");
    }
    if (speed_mm_s > MOTION_SPEED_LIMIT_MM_S || (speed_mm_s == 0 && points->count > 1)) {
        return error_set(error, "the speed must be from 1 to %d", MOTION_SPEED_LIMIT_MM_S);
    }
    *motion = (struct motion_spec){
        .start_ms = (int64_t)start_ms,
        .speed_mm_s = (int32_t)speed_mm_s,
        .points = points->items,
        .count = points->count,
    };
    return true;
}
