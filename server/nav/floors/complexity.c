#include "nav/floors/complexity.h"

enum {
    // Tracing a grid stores each stretch of walkable cells in a row. This many stretches count as
    // one corner.
    STRETCHES_PER_CORNER = 4,
    // Edges that lie on each other do not cross, but each pair of them has to be looked at.
    COMPARISON_LIMIT = 200 * 1000 * 1000,
};

void complexity_finish(struct complexity *complexity)
{
    ARRAY_FREE(complexity->ends);
    ARRAY_FREE(complexity->edges);
}

static void add_ring(struct complexity *complexity, const point2_array *ring, struct point2 at,
                     int32_t yaw_mdeg)
{
    complexity->corners += (int64_t)ring->count;
    if (complexity->corners > COMPLEXITY_CORNER_LIMIT) {
        return;
    }
    struct point2 from = point2_add(at, point2_rotate(ARRAY_LAST(*ring), yaw_mdeg));
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 to = point2_add(at, point2_rotate(ring->items[i], yaw_mdeg));
        struct box_entry edge = {bounds_of(from, to), .item = (uint32_t)complexity->ends.count};
        ARRAY_PUSH(complexity->edges, edge);
        ARRAY_PUSH(complexity->ends, from);
        ARRAY_PUSH(complexity->ends, to);
        from = to;
    }
}

static bool is_walkable(const struct world_grid *grid, int32_t column, int32_t row)
{
    return column < grid->columns && row >= 0 && row < grid->rows &&
           grid->cells[(size_t)row * (size_t)grid->columns + (size_t)column] != 0;
}

// An outline turns at the points where a border between columns begins or ends.
static int64_t count_grid_corners(const struct world_grid *grid)
{
    int64_t corners = 0;
    int64_t stretches = 0;
    for (int32_t row = 0; row <= grid->rows; row++) {
        int before_above = 0;
        int before = 0;
        for (int32_t column = 0; column <= grid->columns; column++) {
            int above = is_walkable(grid, column, row - 1);
            int here = is_walkable(grid, column, row);
            corners += abs((here - before) - (above - before_above));
            stretches += here > before;
            before_above = above;
            before = here;
        }
    }
    return max_i64(corners, stretches / STRETCHES_PER_CORNER);
}

void complexity_add_ground(struct complexity *complexity, const struct world_ground *ground)
{
    if (ground->kind == GROUND_GRID) {
        complexity->corners += count_grid_corners(&ground->grid);
    }
    for (size_t i = 0; i < ground->rings.count; i++) {
        add_ring(complexity, &ground->rings.items[i], (struct point2){0, 0}, 0);
    }
}

void complexity_add_obstacle(struct complexity *complexity, const struct obstacle *obstacle)
{
    add_ring(complexity, &obstacle->shape->outline, xz_of(obstacle->at), obstacle->yaw_mdeg);
}

void complexity_add_area(struct complexity *complexity, const struct world_area *area)
{
    add_ring(complexity, &area->ring, (struct point2){0, 0}, 0);
}

static bool straddles(const struct point2 *line, const struct point2 *edge)
{
    return sign_of(turn(line[0], line[1], edge[0])) * sign_of(turn(line[0], line[1], edge[1])) < 0;
}

static bool is_within_limits(const struct complexity *complexity)
{
    return complexity->corners <= COMPLEXITY_CORNER_LIMIT &&
           complexity->comparisons <= COMPARISON_LIMIT;
}

// Growing the outlines by a radius adds crossings too, but few of those outlast the union.
static void count_crossings(struct complexity *complexity)
{
    box_tree_build(complexity->edges.items, complexity->edges.count);
    for (size_t i = 0; i < complexity->edges.count && is_within_limits(complexity); i++) {
        const struct box_entry *own = &complexity->edges.items[i];
        const struct point2 *ends = &complexity->ends.items[own->item];
        struct box_line line = box_line_of(ends[0], point2_sub(ends[1], ends[0]));
        struct box_search search;
        box_search_begin(&search, box_tree_of(&complexity->edges), own->bounds);
        for (const struct box_entry *other; (other = box_search_along(&search, &line));) {
            const struct point2 *other_ends = &complexity->ends.items[other->item];
            complexity->comparisons++;
            complexity->corners += other->item < own->item && straddles(ends, other_ends) &&
                                   straddles(other_ends, ends);
        }
    }
}

bool complexity_end_floor(struct complexity *complexity, struct error *error)
{
    if (is_within_limits(complexity) && complexity->edges.count > 0) {
        count_crossings(complexity);
    }
    complexity->ends.count = 0;
    complexity->edges.count = 0;
    if (complexity->comparisons > COMPARISON_LIMIT) {
        return error_set(error, "thousands of the world's outlines lie on top of each other; "
                                "remove the copies");
    }
    return is_within_limits(complexity) ||
           error_set(
               error,
               "the ground, its areas and the static objects may have at most %d corners, counting "
               "every floor and every place where two outlines cross. Simplify them, or for "
               "a single grid use the planner \"zones\"",
               COMPLEXITY_CORNER_LIMIT);
}
