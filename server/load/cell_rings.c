// Each ring is walked with its area on the left. Where two walkable cells touch only at a corner,
// the walk stays with its own cell if they belong to different areas, and crosses over if they
// belong to one. Either way no ring meets a corner twice, so every ring is simple.
#include "load/cell_rings.h"

#include "load/load_limits.h"

struct ring_tracer {
    const struct world_grid *grid;
    const struct cell_frame *frame;
    // For each cell, this is the number of its area, counted from 1, or 0 if it has none yet.
    uint32_t *areas;
    // For each cell, this says whether a ring has passed down its left side.
    bool *passed;
    size_t point_count;
};

static bool is_inside(const struct world_grid *grid, struct point2 cell)
{
    return cell.x >= 0 && cell.x < grid->columns && cell.z >= 0 && cell.z < grid->rows;
}

static size_t index_of(const struct world_grid *grid, struct point2 cell)
{
    return (size_t)cell.z * (size_t)grid->columns + (size_t)cell.x;
}

static uint32_t area_at(const struct ring_tracer *tracer, struct point2 cell)
{
    return is_inside(tracer->grid, cell) ? tracer->areas[index_of(tracer->grid, cell)] : 0;
}

static void flood(const struct ring_tracer *tracer, struct point2 first, uint32_t area)
{
    static const struct point2 steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const struct world_grid *grid = tracer->grid;
    point2_array waiting = {0};
    tracer->areas[index_of(grid, first)] = area;
    ARRAY_PUSH(waiting, first);
    while (waiting.count > 0) {
        struct point2 cell = waiting.items[--waiting.count];
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            struct point2 next = point2_add(cell, steps[i]);
            if (is_inside(grid, next) && grid->cells[index_of(grid, next)] != 0 &&
                area_at(tracer, next) == 0) {
                tracer->areas[index_of(grid, next)] = area;
                ARRAY_PUSH(waiting, next);
            }
        }
    }
    ARRAY_FREE(waiting);
}

static struct point2 left_of(struct point2 heading)
{
    return (struct point2){heading.z, -heading.x};
}

static struct point2 right_of(struct point2 heading)
{
    return (struct point2){-heading.z, heading.x};
}

// Returns the cell on the left of the step that leaves a corner on a heading.
static struct point2 cell_beside(struct point2 corner, struct point2 heading)
{
    struct point2 diagonal = point2_add(heading, left_of(heading));
    return (struct point2){corner.x - (diagonal.x < 0), corner.z - (diagonal.z < 0)};
}

struct point2 cell_frame_corner(const struct cell_frame *frame, struct point2 corner)
{
    bool is_moved = (corner.x + corner.z + frame->moves_odd) % 2 == 0;
    int32_t mm[2];
    for (size_t i = 0; i < 2; i++) {
        mm[i] = (int32_t)lround(frame->origin[i] + corner.x * frame->across[i] +
                                corner.z * frame->down[i] + (is_moved ? frame->zigzag[i] : 0));
    }
    return (struct point2){mm[0], mm[1]};
}

// Traces the ring that begins by going down the left side of the cell `first`.
static point2_array walk_ring(const struct ring_tracer *tracer, struct point2 first)
{
    const struct point2 down = {0, 1};
    uint32_t area = area_at(tracer, first);
    bool has_zigzag = tracer->frame->zigzag[0] != 0 || tracer->frame->zigzag[1] != 0;
    point2_array ring = {0};
    struct point2 corner = first;
    struct point2 heading = down;
    do {
        if (point2_equal(heading, down)) {
            tracer->passed[index_of(tracer->grid, corner)] = true;
        }
        corner = point2_add(corner, heading);
        struct point2 before = heading;
        if (area_at(tracer, cell_beside(corner, right_of(heading))) == area) {
            heading = right_of(heading);
        } else if (area_at(tracer, cell_beside(corner, heading)) != area) {
            heading = left_of(heading);
        }
        if (has_zigzag || !point2_equal(heading, before)) {
            ARRAY_PUSH(ring, cell_frame_corner(tracer->frame, corner));
        }
    } while (!point2_equal(corner, first) || !point2_equal(heading, down));
    return ring;
}

static void reverse(const point2_array *ring)
{
    for (size_t i = 0, j = ring->count - 1; i < j; i++, j--) {
        struct point2 swapped = ring->items[i];
        ring->items[i] = ring->items[j];
        ring->items[j] = swapped;
    }
}

// In reading order, an area's first ring is its boundary and the rest are holes.
static void visit(struct ring_tracer *tracer, struct point2 cell, size_t first_piece,
                  struct world *world)
{
    size_t index = index_of(tracer->grid, cell);
    if (tracer->grid->cells[index] == 0 || tracer->passed[index] ||
        (cell.x > 0 && tracer->grid->cells[index - 1] != 0)) {
        return;
    }
    if (tracer->areas[index] == 0) {
        ARRAY_PUSH(world->ground,
                   (struct world_ground){.kind = GROUND_POLYGON, .y = tracer->frame->y});
        flood(tracer, cell, (uint32_t)(world->ground.count - first_piece));
    }
    struct world_ground *ground = &world->ground.items[first_piece + tracer->areas[index] - 1];
    point2_array ring = walk_ring(tracer, cell);
    if (ground->rings.count > 0) {
        reverse(&ring);
    }
    tracer->point_count += ring.count;
    ARRAY_PUSH(ground->rings, ring);
}

bool cell_rings_add(const struct world_grid *grid, const struct cell_frame *frame,
                    struct world *world, struct error *error)
{
    size_t count = (size_t)grid->columns * (size_t)grid->rows;
    struct ring_tracer tracer = {
        .grid = grid,
        .frame = frame,
        .areas = memory_alloc(count, sizeof *tracer.areas),
        .passed = memory_alloc(count, sizeof *tracer.passed),
    };
    size_t first_piece = world->ground.count;
    for (int32_t row = 0; row < grid->rows && tracer.point_count <= LOAD_LEVEL_POINT_LIMIT; row++) {
        for (int32_t column = 0; column < grid->columns; column++) {
            visit(&tracer, (struct point2){column, row}, first_piece, world);
        }
    }
    free(tracer.areas);
    free(tracer.passed);
    return tracer.point_count <= LOAD_LEVEL_POINT_LIMIT ||
           error_set(error,
                     "a map that is turned or hexagonal, or whose cells are no whole number of "
                     "millimetres, may have at most %d corners",
                     LOAD_LEVEL_POINT_LIMIT);
}
