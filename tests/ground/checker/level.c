#include "level.h"

#include "world/disjoint_sets.h"

#include <math.h>

enum {
    // The grid has this many cells along each side.
    GRID_SIDE = 256,
    LEAST_CELL_MM = 500,
};

static struct spot lowest(struct spot a, struct spot b)
{
    return (struct spot){fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z)};
}

static struct spot highest(struct spot a, struct spot b)
{
    return (struct spot){fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z)};
}

static void add_triangle(struct level *level, const struct point3 *corners, bool is_double_sided)
{
    struct spot a = spot_of(corners[0]);
    struct spot b = spot_of(corners[1]);
    struct spot c = spot_of(corners[2]);
    double upward = spot_turn(a, b, c);
    double sideways = hypot((b.y - a.y) * (c.z - a.z) - (b.z - a.z) * (c.y - a.y),
                            (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
    if (upward == 0 && sideways == 0) {
        return;
    }
    ARRAY_PUSH(level->triangles, (struct triangle){
                                     .corners = {a, b, c},
                                     .min = lowest(a, lowest(b, c)),
                                     .max = highest(a, highest(b, c)),
                                     .plan_area = upward / 2,
                                     .steepness = upward > 0 ? sideways / upward : INFINITY,
                                     .is_double_sided = is_double_sided,
                                 });
}

static int cell_of(const struct level *level, double offset_mm)
{
    return (int)fmax(0, fmin(GRID_SIDE - 1, offset_mm / level->cell_mm));
}

static void fill_grid(struct level *level)
{
    struct spot max = {-INFINITY, -INFINITY, -INFINITY};
    level->min = (struct spot){INFINITY, INFINITY, INFINITY};
    for (size_t i = 0; i < level->triangles.count; i++) {
        level->min = lowest(level->min, level->triangles.items[i].min);
        max = highest(max, level->triangles.items[i].max);
    }
    struct spot min = level->min;
    level->cell_mm = fmax(LEAST_CELL_MM, fmax(max.x - min.x, max.z - min.z) / GRID_SIDE);
    level->cells = memory_alloc((size_t)GRID_SIDE * GRID_SIDE, sizeof *level->cells);
    for (uint32_t i = 0; i < level->triangles.count; i++) {
        const struct triangle *triangle = &level->triangles.items[i];
        int last_row = cell_of(level, triangle->max.z - min.z);
        int last_column = cell_of(level, triangle->max.x - min.x);
        for (int row = cell_of(level, triangle->min.z - min.z); row <= last_row; row++) {
            for (int column = cell_of(level, triangle->min.x - min.x); column <= last_column;
                 column++) {
                ARRAY_PUSH(level->cells[row * GRID_SIDE + column], i);
            }
        }
    }
}

struct corner {
    struct spot at;
    uint32_t triangle;
};

static int compare_corners(const void *left, const void *right)
{
    struct spot a = ((const struct corner *)left)->at;
    struct spot b = ((const struct corner *)right)->at;
    double gap = a.x != b.x ? a.x - b.x : a.y != b.y ? a.y - b.y : a.z - b.z;
    return (gap > 0) - (gap < 0);
}

static void find_shells(struct level *level)
{
    size_t count = level->triangles.count;
    struct corner *corners = memory_alloc(3 * count + 1, sizeof *corners);
    for (uint32_t i = 0; i < 3 * count; i++) {
        corners[i] = (struct corner){level->triangles.items[i / 3].corners[i % 3], i / 3};
    }
    qsort(corners, 3 * count, sizeof *corners, compare_corners);
    uint32_t *parents = sets_create(count);
    for (size_t i = 1; i < 3 * count; i++) {
        if (compare_corners(&corners[i - 1], &corners[i]) == 0) {
            sets_unite(parents, corners[i - 1].triangle, corners[i].triangle);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        level->triangles.items[i].shell = sets_find(parents, i);
    }
    free(parents);
    free(corners);
}

void level_init(struct level *level, const struct world *world)
{
    *level = (struct level){.height_mm = world->height_mm};
    for (size_t i = world->ground.count; i-- > 0;) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        if (!mesh) {
            continue;
        }
        level->climb_mm = mesh->climb_mm;
        level->steepness = tan(mesh->slope_mdeg * HALF_TURN / 180e3);
        for (size_t j = 0; j < mesh_triangle_count(mesh); j++) {
            add_triangle(level, &mesh->corners.items[3 * j], mesh->double_sided.items[j]);
        }
    }
    fill_grid(level);
    find_shells(level);
}

void level_finish(struct level *level)
{
    for (int i = 0; i < GRID_SIDE * GRID_SIDE; i++) {
        ARRAY_FREE(level->cells[i]);
    }
    free(level->cells);
    ARRAY_FREE(level->triangles);
}

static bool is_near(const struct triangle *triangle, struct spot at, double reach_mm,
                    double rise_mm)
{
    return triangle->min.y <= at.y + rise_mm && triangle->max.y >= at.y - rise_mm &&
           triangle->min.x <= at.x + reach_mm && triangle->max.x >= at.x - reach_mm &&
           triangle->min.z <= at.z + reach_mm && triangle->max.z >= at.z - reach_mm;
}

void level_find(struct level *level, struct spot at, double reach_mm, double rise_mm,
                triangle_list *found)
{
    found->count = 0;
    level->search++;
    double x = at.x - level->min.x;
    double z = at.z - level->min.z;
    int last_row = cell_of(level, z + reach_mm);
    int last_column = cell_of(level, x + reach_mm);
    for (int row = cell_of(level, z - reach_mm); row <= last_row; row++) {
        for (int column = cell_of(level, x - reach_mm); column <= last_column; column++) {
            int cell = row * GRID_SIDE + column;
            for (size_t i = 0; i < level->cells[cell].count; i++) {
                struct triangle *triangle = &level->triangles.items[level->cells[cell].items[i]];
                if (triangle->search != level->search && is_near(triangle, at, reach_mm, rise_mm)) {
                    triangle->search = level->search;
                    ARRAY_PUSH(*found, triangle);
                }
            }
        }
    }
}

double triangle_height(const struct triangle *triangle, struct spot at)
{
    double y = 0;
    for (int i = 0; i < 3; i++) {
        double part = spot_turn(triangle->corners[(i + 1) % 3], triangle->corners[(i + 2) % 3], at);
        if (triangle->plan_area == 0 || part * triangle->plan_area < 0) {
            return NAN;
        }
        y += triangle->corners[i].y * part / (2 * triangle->plan_area);
    }
    return y;
}
