#include "oracle/walls.h"

// How far to each side of an edge to look for ground.
static const double PROBE_MM = 1e-3;
// A little over, so that noise cannot round two copies of one point apart.
static const double HALF_MM = 0.5 + NOISE_MM;

static void add_ring(const point2_array *ring, line_array *edges)
{
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 a = ring->items[i];
        struct point2 b = ring->items[(i + 1) % ring->count];
        ARRAY_PUSH(*edges, (struct line){{a.x, a.z}, {b.x, b.z}});
    }
}

static void add_grid_lines(const struct world_grid *grid, line_array *edges)
{
    struct vec low = {grid->origin.x, grid->origin.z};
    struct vec high = vec_step(low, (struct vec){grid->columns, grid->rows}, grid->cell_mm);
    for (int32_t column = 0; column <= grid->columns; column++) {
        double x = low.x + column * grid->cell_mm;
        ARRAY_PUSH(*edges, (struct line){{x, low.z}, {x, high.z}});
    }
    for (int32_t row = 0; row <= grid->rows; row++) {
        double z = low.z + row * grid->cell_mm;
        ARRAY_PUSH(*edges, (struct line){{low.x, z}, {high.x, z}});
    }
}

static bool grid_covers(const struct world_grid *grid, struct vec point)
{
    double column = floor((point.x - grid->origin.x) / grid->cell_mm);
    double row = floor((point.z - grid->origin.z) / grid->cell_mm);
    return column >= 0 && column < grid->columns && row >= 0 && row < grid->rows &&
           grid->cells[(size_t)(row * grid->columns + column)] != 0;
}

static bool piece_covers(const struct world_ground *piece, struct vec point)
{
    if (piece->kind == GROUND_GRID) {
        return grid_covers(&piece->grid, point);
    }
    line_array edges = {0};
    bool covers = true;
    for (size_t i = 0; i < piece->rings.count && covers; i++) {
        edges.count = 0;
        add_ring(&piece->rings.items[i], &edges);
        covers = lines_enclose(&edges, point) == (i == 0);
    }
    ARRAY_FREE(edges);
    return covers;
}

static bool has_ground_on_left(const struct world *world, int32_t y, struct line line)
{
    struct vec probe = vec_step(line_at(line, 0.5), vec_left(line_direction(line)), PROBE_MM);
    for (size_t i = 0; i < world->ground.count; i++) {
        if (world->ground.items[i].y == y && piece_covers(&world->ground.items[i], probe)) {
            return true;
        }
    }
    return false;
}

// Skips a wall that is there already, and lengthens one that it continues.
static void add_wall(line_array *walls, struct line wall)
{
    for (size_t i = 0; i < walls->count; i++) {
        if (line_distance(walls->items[i], line_at(wall, 0.5)) < NOISE_MM) {
            return;
        }
    }
    if (walls->count > 0 && fabs(line_offset(ARRAY_LAST(*walls), wall.from)) < NOISE_MM &&
        fabs(line_offset(ARRAY_LAST(*walls), wall.to)) < NOISE_MM) {
        if (vec_distance(ARRAY_LAST(*walls).to, wall.from) < NOISE_MM) {
            ARRAY_LAST(*walls).to = wall.to;
            return;
        }
        if (vec_distance(ARRAY_LAST(*walls).from, wall.to) < NOISE_MM) {
            ARRAY_LAST(*walls).from = wall.from;
            return;
        }
    }
    ARRAY_PUSH(*walls, wall);
}

// Walls end on whole millimetres. That can turn a short wall, and so swing the mitres at its ends
// by more than the tolerance.
static void round_walls(line_array *walls)
{
    size_t kept = 0;
    for (size_t i = 0; i < walls->count; i++) {
        struct line wall = walls->items[i];
        wall.from = (struct vec){floor(wall.from.x + HALF_MM), floor(wall.from.z + HALF_MM)};
        wall.to = (struct vec){floor(wall.to.x + HALF_MM), floor(wall.to.z + HALF_MM)};
        if (line_length(wall) > 0) {
            walls->items[kept++] = wall;
        }
    }
    walls->count = kept;
}

void walls_find(const struct world *world, int32_t y, line_array *walls)
{
    line_array edges = {0};
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_ground *piece = &world->ground.items[i];
        if (piece->y == y && piece->kind == GROUND_GRID) {
            add_grid_lines(&piece->grid, &edges);
        }
        for (size_t j = 0; piece->y == y && j < piece->rings.count; j++) {
            add_ring(&piece->rings.items[j], &edges);
        }
    }
    line_array parts = {0};
    for (size_t i = 0; i < edges.count; i++) {
        line_split(edges.items[i], &edges, &parts);
    }
    for (size_t i = 0; i < parts.count; i++) {
        struct line part = parts.items[i];
        struct line reversed = {part.to, part.from};
        bool on_left = has_ground_on_left(world, y, part);
        if (on_left != has_ground_on_left(world, y, reversed)) {
            add_wall(walls, on_left ? part : reversed);
        }
    }
    round_walls(walls);
    ARRAY_FREE(parts);
    ARRAY_FREE(edges);
}
