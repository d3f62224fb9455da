#include "mesh_areas.h"

#include "shared/geometry/polygon.h"
#include "world/topmost.h"

enum {
    MARSH_COUNT = 8,
    MARSH_COST = 4000,
    // A marsh is a hexagon, and its radius is the side of the level divided by this.
    MARSH_DIVISOR = 16,
    ROAD_COUNT = 2,
    ROAD_COST = 500,
    ROAD_WIDTH_MM = 3000,
    SAMPLE_MM = 20,
};

static struct point2 draw_point(struct peer *peer)
{
    struct peer_point point = peer_random_point(peer);
    return (struct point2){(int32_t)lround(point.at[0] * 1e3), (int32_t)lround(point.at[2] * 1e3)};
}

static void add_area(struct world *world, const struct point2 *points, size_t count, int32_t cost)
{
    struct world_area area = {.low_y = -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM, cost};
    ARRAY_APPEND(area.ring, points, count);
    struct error error;
    if (!polygon_normalise(area.ring.items, &area.ring.count, &error)) {
        bench_fail(error.text);
    }
    ARRAY_PUSH(world->areas, area);
}

void areas_scatter(struct world *world, struct peer *peer, bool has_roads)
{
    struct bounds bounds = world_bounds(world);
    struct point2 size = point2_sub(bounds.max, bounds.min);
    struct point2 spoke = {(int32_t)fixed_sqrt((int64_t)size.x * size.z) / MARSH_DIVISOR, 0};
    for (int i = 0; i < MARSH_COUNT; i++) {
        struct point2 middle = draw_point(peer);
        struct point2 corners[PEER_AREA_CORNER_LIMIT];
        for (int32_t j = 0; j < PEER_AREA_CORNER_LIMIT; j++) {
            int32_t yaw_mdeg = j * FULL_TURN_MDEG / PEER_AREA_CORNER_LIMIT;
            corners[j] = point2_add(middle, point2_rotate(spoke, yaw_mdeg));
        }
        add_area(world, corners, COUNT_OF(corners), MARSH_COST);
    }
    for (int i = 0; i < ROAD_COUNT && has_roads; i++) {
        struct point2 from = draw_point(peer);
        struct point2 to = draw_point(peer);
        struct point2 aside =
            point2_between((struct point2){0, 0}, (struct point2){to.z - from.z, from.x - to.x},
                           ROAD_WIDTH_MM / 2, fixed_sqrt(distance_squared(from, to)));
        const struct point2 corners[] = {point2_add(from, aside), point2_sub(from, aside),
                                         point2_sub(to, aside), point2_add(to, aside)};
        add_area(world, corners, COUNT_OF(corners), ROAD_COST);
    }
}

struct peer_area *areas_for_peer(const struct world *world)
{
    struct peer_area *areas = memory_alloc(world->areas.count + 1, sizeof *areas);
    for (size_t i = 0; i < world->areas.count; i++) {
        const point2_array *ring = &world->areas.items[i].ring;
        areas[i].cost = (float)world->areas.items[i].cost / COST_PLAIN;
        areas[i].corner_count = (int)ring->count;
        for (size_t j = 0; j < ring->count; j++) {
            areas[i].corners[j] = (struct peer_point){
                {(float)(ring->items[j].x / 1e3), 0, (float)(ring->items[j].z / 1e3)}};
        }
    }
    return areas;
}

static int32_t cost_at(const struct world *world, struct point2 point)
{
    for (size_t i = world->areas.count; i-- > 0;) {
        const struct world_area *area = &world->areas.items[i];
        if (convex_contains(area->ring.items, area->ring.count, point)) {
            return area->cost;
        }
    }
    return COST_PLAIN;
}

double areas_weigh(const struct world *world, const point3_array *path)
{
    double cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        struct point2 from = xz_of(path->items[i - 1]);
        struct point2 to = xz_of(path->items[i]);
        double length_mm = hypot(to.x - from.x, to.z - from.z);
        int64_t count = (int64_t)(length_mm / SAMPLE_MM) + 1;
        for (int64_t j = 0; j < count; j++) {
            struct point2 sample = point2_between(from, to, 2 * j + 1, 2 * count);
            cost += length_mm / (double)count * cost_at(world, sample) / COST_PLAIN / 1e3;
        }
    }
    return cost;
}
