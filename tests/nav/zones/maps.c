#include "zones/maps.h"

#include "shared/base/random.h"

#include <string.h>

enum {
    // Neither is a multiple of a zone's side.
    DISTRICT_SIDE = 150,
    ROAD_SPACING = 700,
    ROAD_WIDTH = 3,
    ROAD_COST = COST_PLAIN / 2,
};

const char *map_style_name(enum map_style style)
{
    static const char *const names[] = {"landscape", "patches", "noise", "rubble", "maze"};
    return names[style];
}

void map_paint(struct world_grid *grid, int32_t column, int32_t row, int32_t width, int32_t height,
               int32_t cost)
{
    struct error error;
    uint8_t kind = 0;
    if (!grid_kind(grid, cost, &kind, &error)) {
        abort();
    }
    for (int64_t z = max_i64(row, 0); z < min_i64(row + height, grid->rows); z++) {
        for (int64_t x = max_i64(column, 0); x < min_i64(column + width, grid->columns); x++) {
            grid->cells[z * grid->columns + x] = kind;
        }
    }
}

int32_t map_cost(const struct world_grid *grid, int64_t column, int64_t row)
{
    if (column < 0 || row < 0 || column >= grid->columns || row >= grid->rows) {
        return 0;
    }
    return grid_cost(grid, grid->cells[row * grid->columns + column]);
}

static int32_t draw(uint64_t *random, int32_t low, int32_t high)
{
    return (int32_t)random_between(random, low, high);
}

// Each room has a door in its north wall and one in its west wall.
static void build_rooms(struct world_grid *grid, int32_t left, int32_t top, uint64_t *random)
{
    int32_t side = draw(random, 0, 1) ? 15 : 25;
    for (int32_t z = top; z < top + DISTRICT_SIDE; z += side) {
        for (int32_t x = left; x < left + DISTRICT_SIDE; x += side) {
            map_paint(grid, x, z, side, 1, 0);
            map_paint(grid, x, z, 1, side, 0);
            map_paint(grid, x + draw(random, 1, side - 3), z, 3, 1, COST_PLAIN);
            map_paint(grid, x, z + draw(random, 1, side - 3), 1, 3, COST_PLAIN);
        }
    }
}

static void scatter_discs(struct world_grid *grid, int32_t left, int32_t top, int32_t largest,
                          int32_t cost, uint64_t *random)
{
    for (int i = 0; i < 12; i++) {
        int32_t radius = draw(random, 1, largest);
        int32_t x = left + draw(random, 0, DISTRICT_SIDE);
        int32_t z = top + draw(random, 0, DISTRICT_SIDE);
        for (int32_t down = -radius; down <= radius; down++) {
            int32_t half = (int32_t)fixed_sqrt(radius * radius - down * down);
            map_paint(grid, x - half, z + down, 2 * half + 1, 1, cost);
        }
    }
}

static void fill_landscape(struct world_grid *grid, uint64_t *random)
{
    for (int32_t top = 0; top < grid->rows; top += DISTRICT_SIDE) {
        for (int32_t left = 0; left < grid->columns; left += DISTRICT_SIDE) {
            int32_t use = draw(random, 0, 2);
            if (use == 0) {
                build_rooms(grid, left, top, random);
            } else if (use == 1) {
                scatter_discs(grid, left, top, 6, 0, random);
            } else {
                scatter_discs(grid, left, top, 20, draw(random, 2, 5) * COST_PLAIN, random);
            }
        }
    }
    // Roads run in short stretches, so that no trip can simply stay on one.
    for (int32_t z = ROAD_SPACING / 3; z < grid->rows; z += ROAD_SPACING) {
        for (int32_t x = ROAD_SPACING / 3; x < grid->columns; x += ROAD_SPACING) {
            map_paint(grid, x - draw(random, 0, 300), z, 400, ROAD_WIDTH, ROAD_COST);
            map_paint(grid, x, z - draw(random, 0, 300), ROAD_WIDTH, 400, ROAD_COST);
        }
    }
    int32_t yard = 30;
    map_paint(grid, 0, 0, yard, yard, COST_PLAIN);
    map_paint(grid, grid->columns - yard, grid->rows - yard, yard, yard, COST_PLAIN);
}

static void fill_patches(struct world_grid *grid, uint64_t *random)
{
    static const int32_t costs[] = {0, 0, 0, 500, 1500, 3000, 8000, 50000};
    for (int32_t i = 0; i < 2 + grid->columns * grid->rows / 150; i++) {
        int32_t column = draw(random, -4, grid->columns);
        int32_t row = draw(random, -4, grid->rows);
        int32_t width = draw(random, 1, 16);
        int32_t height = draw(random, 1, 16);
        map_paint(grid, column, row, width, height, costs[draw(random, 0, COUNT_OF(costs) - 1)]);
    }
}

static void fill_singly(struct world_grid *grid, int32_t wall_percent, int32_t costliest,
                        uint64_t *random)
{
    for (int32_t row = 0; row < grid->rows; row++) {
        for (int32_t column = 0; column < grid->columns; column++) {
            bool is_wall = draw(random, 0, 99) < wall_percent;
            map_paint(grid, column, row, 1, 1,
                      is_wall ? 0 : draw(random, 1, costliest) * COST_PLAIN);
        }
    }
}

// A depth-first walk over the cells whose column and row are both even.
static void fill_maze(struct world_grid *grid, uint64_t *random)
{
    static const struct point2 ways[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    point2_array trail = {0};
    map_paint(grid, 0, 0, grid->columns, grid->rows, 0);
    map_paint(grid, 0, 0, 1, 1, COST_PLAIN);
    ARRAY_PUSH(trail, (struct point2){0, 0});
    while (trail.count > 0) {
        struct point2 at = trail.items[--trail.count];
        int32_t first = draw(random, 0, 3);
        for (int32_t i = first; i < first + 4; i++) {
            struct point2 door = point2_add(at, ways[i % 4]);
            struct point2 next = point2_add(door, ways[i % 4]);
            if (next.x >= 0 && next.z >= 0 && next.x < grid->columns && next.z < grid->rows &&
                map_cost(grid, next.x, next.z) == 0) {
                map_paint(grid, door.x, door.z, 1, 1, COST_PLAIN);
                map_paint(grid, next.x, next.z, 1, 1, COST_PLAIN);
                ARRAY_PUSH(trail, at);
                ARRAY_PUSH(trail, next);
                break;
            }
        }
    }
    ARRAY_FREE(trail);
}

static struct world *open_world(int32_t columns, int32_t rows)
{
    struct world *world = world_create();
    struct world_grid grid = {.columns = columns, .rows = rows, .cell_mm = 1000};
    grid.cells = memory_alloc((size_t)columns, (size_t)rows);
    map_paint(&grid, 0, 0, columns, rows, COST_PLAIN);
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
    return world;
}

struct world *map_world(enum map_style style, int32_t columns, int32_t rows, uint64_t seed)
{
    struct world *world = open_world(columns, rows);
    if (style == MAP_LANDSCAPE) {
        fill_landscape(map_of(world), &seed);
    } else if (style == MAP_PATCHES) {
        fill_patches(map_of(world), &seed);
    } else if (style == MAP_NOISE) {
        fill_singly(map_of(world), 20, 9, &seed);
    } else if (style == MAP_RUBBLE) {
        fill_singly(map_of(world), 36, 1, &seed);
    } else {
        fill_maze(map_of(world), &seed);
    }
    return world;
}

struct world *map_world_drawn(const char *const *rows)
{
    int32_t count = 0;
    while (rows[count]) {
        count++;
    }
    struct world *world = open_world((int32_t)strlen(rows[0]), count);
    for (int32_t row = 0; row < count; row++) {
        for (int32_t column = 0; rows[row][column] != '\0'; column++) {
            char letter = rows[row][column];
            int32_t cost = letter == '#' ? 0 : letter == '.' ? 1 : letter - '0';
            map_paint(map_of(world), column, row, 1, 1, cost * COST_PLAIN);
        }
    }
    return world;
}
