#include "proto/waypoints.h"

enum {
    VARINT_BITS = 7,
    VARINT_MORE = 0x80,
    // 56 bits hold every time and difference, and leave sums of them far from overflow.
    VARINT_BYTE_LIMIT = 8,
};

static void put_varint(byte_array *out, uint64_t value)
{
    while (value >= VARINT_MORE) {
        ARRAY_PUSH(*out, (uint8_t)(value | VARINT_MORE));
        value >>= VARINT_BITS;
    }
    ARRAY_PUSH(*out, (uint8_t)value);
}

static uint64_t zigzag(int64_t value)
{
    return value < 0 ? (uint64_t)(-value) * 2 - 1 : (uint64_t)value * 2;
}

static int64_t unzigzag(uint64_t value)
{
    int64_t half = (int64_t)(value / 2);
    return value % 2 ? -half - 1 : half;
}

void waypoints_pack(byte_array *out, struct point_list points)
{
    if (points.count == 0) {
        return;
    }
    put_varint(out, zigzag(points.items[0].x));
    put_varint(out, zigzag(points.items[0].y));
    put_varint(out, zigzag(points.items[0].z));
    for (size_t i = 1; i < points.count; i++) {
        struct point3 from = points.items[i - 1];
        struct point3 to = points.items[i];
        bool climbs = to.y != from.y;
        put_varint(out, zigzag((int64_t)to.x - from.x) * 2 + climbs);
        if (climbs) {
            put_varint(out, zigzag((int64_t)to.y - from.y));
        }
        put_varint(out, zigzag((int64_t)to.z - from.z));
    }
}

void waypoints_pack_motion(byte_array *out, struct motion_plan motion)
{
    put_varint(out, (uint64_t)motion.start_ms);
    put_varint(out, (uint64_t)motion.speed_mm_s);
    waypoints_pack(out, (struct point_list){motion.points, motion.count});
}

static bool take_varint(struct bytes *rest, uint64_t *value, struct error *error)
{
    *value = 0;
    for (int i = 0; i < VARINT_BYTE_LIMIT; i++) {
        if (rest->size == 0) {
            return error_set(error, "the bytes end too soon");
        }
        uint8_t byte = *rest->data++;
        rest->size--;
        *value |= (uint64_t)(byte % VARINT_MORE) << (i * VARINT_BITS);
        if (byte < VARINT_MORE) {
            return true;
        }
    }
    return error_set(error, "a varint is longer than %d bytes", VARINT_BYTE_LIMIT);
}

static bool advance(int32_t *coordinate, uint64_t step, struct error *error)
{
    int64_t moved = *coordinate + unzigzag(step);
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

bool waypoints_unpack_motion(struct bytes bytes, point3_array *points, struct motion_plan *motion,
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
    *motion = (struct motion_plan){
        .start_ms = (int64_t)start_ms,
        .speed_mm_s = (int32_t)speed_mm_s,
        .points = points->items,
        .count = points->count,
    };
    return true;
}
