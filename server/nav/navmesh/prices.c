#include "nav/navmesh/prices.h"

enum {
    // Rounding can put the middle of a cell that is thinner than this across a change of cost.
    THIN_MM = 6,
    ROUNDING_MM = 2,
};

static int32_t highest_near(const struct navmesh *navmesh, const struct cost_field *field,
                            uint32_t cell, struct point2 point)
{
    int32_t y = navmesh_height(navmesh, cell, point);
    int64_t price = 0;
    for (int32_t i = 0; i < 4; i++) {
        struct point2 shift = {i % 2 ? ROUNDING_MM : -ROUNDING_MM,
                               i / 2 ? ROUNDING_MM : -ROUNDING_MM};
        price = max_i64(price, cost_field_at(field, at_height(point2_add(point, shift), y)));
    }
    return (int32_t)price;
}

// A thin cell gets the highest cost near its middle and the middles of its edges. So the crack that
// rounding may leave between two marshes, or between a marsh and a wall, is no way through.
static int32_t price_of(const struct navmesh *navmesh, const struct cost_field *field,
                        uint32_t cell)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    const struct point2 corners[] = {edges[0].from, edges[1].from, edges[2].from};
    struct point2 middle = {
        (int32_t)fixed_divide((int64_t)corners[0].x + corners[1].x + corners[2].x, 3),
        (int32_t)fixed_divide((int64_t)corners[0].z + corners[1].z + corners[2].z, 3)};
    int64_t price = cost_field_at(field, at_height(middle, navmesh_height(navmesh, cell, middle)));
    struct bounds bounds = bounds_of_points(corners, COUNT_OF(corners));
    int64_t length_mm = fixed_sqrt(distance_squared(bounds.min, bounds.max));
    if (turn(corners[0], corners[1], corners[2]) >= THIN_MM * length_mm) {
        return (int32_t)price;
    }
    price = max_i64(price, highest_near(navmesh, field, cell, middle));
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        struct point2 halfway = point2_between(corners[i], corners[(i + 1) % 3], 1, 2);
        price = max_i64(price, highest_near(navmesh, field, cell, halfway));
    }
    return (int32_t)price;
}

bool navmesh_set_prices(struct navmesh *navmesh, const struct cost_field *field)
{
    bool has_costs = false;
    navmesh->prices = memory_alloc(navmesh->cell_count + 1, sizeof *navmesh->prices);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        navmesh->prices[cell] = price_of(navmesh, field, cell);
        has_costs = has_costs || navmesh->prices[cell] != COST_PLAIN;
    }
    return has_costs;
}
