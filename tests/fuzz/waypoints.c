// Fuzzes the waypoint decoders. What they accept must lie in the world, survive packing, and be
// safe to walk at any time.
#include "proto/waypoints.h"

#include "tests/fuzz/target.h"

static void require_round_trip(const point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        struct point3 point = points->items[i];
        require(llabs(point.x) <= COORDINATE_LIMIT_MM && llabs(point.y) <= COORDINATE_LIMIT_MM &&
                llabs(point.z) <= COORDINATE_LIMIT_MM);
    }
    byte_array packed = {0};
    point3_array again = {0};
    struct error error;
    waypoints_pack(&packed, (struct point_list){points->items, points->count});
    require(waypoints_unpack((struct bytes){packed.items, packed.count}, &again, &error));
    require(again.count == points->count);
    require(again.count == 0 ||
            memcmp(again.items, points->items, again.count * sizeof *again.items) == 0);
    ARRAY_FREE(packed);
    ARRAY_FREE(again);
}

static void walk(struct motion_spec plan)
{
    struct motion motion = {0};
    motion_set_path(&motion, plan);
    int64_t end_ms = motion_end_ms(&motion);
    struct point3 last = motion_position(&motion, end_ms);
    require(memcmp(&last, &plan.points[plan.count - 1], sizeof last) == 0);
    motion_position(&motion, plan.start_ms + (end_ms - plan.start_ms) / 3);
    motion_set_patrol(&motion, plan);
    motion_position(&motion, MOTION_TIME_LIMIT_MS);
    motion_finish(&motion);
}

int fuzz_input(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    point3_array points = {0};
    struct motion_spec plan;
    struct error error;
    if (waypoints_unpack(input, &points, &error)) {
        require_round_trip(&points);
    }
    if (waypoints_unpack_motion(input, &points, &plan, &error)) {
        require_round_trip(&points);
        walk(plan);
    }
    ARRAY_FREE(points);
    return 0;
}
