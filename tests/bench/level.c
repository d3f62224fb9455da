#include "level.h"

#include "load/load.h"
#include "load/scenario.h"
#include "measure.h"
#include "shared/base/random.h"

#include <stdio.h>
#include <string.h>

static const double CLIP_DEPTH_M = 0.01;
static const double CLIP_STEP_M = 0.05;

struct engine_point level_centre(const struct level *level, uint32_t cell)
{
    div_t place = div((int)cell, level->map.columns);
    return (struct engine_point){place.rem + 0.5, place.quot + 0.5};
}

bool level_is_walkable(const struct level *level, double x, double z)
{
    const struct engine_map *map = &level->map;
    return x >= 0 && z >= 0 && x < map->columns && z < map->rows &&
           map->cells[(int32_t)z * map->columns + (int32_t)x];
}

static bool clips_at(const struct level *level, double x, double z, double radius_m)
{
    double reach_m = fabs(radius_m - CLIP_DEPTH_M);
    int walls = 0;
    for (int corner = 0; corner < 4; corner++) {
        double left = floor(corner & 1 ? x + reach_m : x - reach_m);
        double top = floor(corner & 2 ? z + reach_m : z - reach_m);
        walls += !level_is_walkable(level, left, top) &&
                 (radius_m < CLIP_DEPTH_M || hypot(x - fmin(fmax(x, left), left + 1),
                                                   z - fmin(fmax(z, top), top + 1)) < reach_m);
    }
    // A point is that deep only if there is wall all round it.
    return radius_m < CLIP_DEPTH_M ? walls == 4 : walls > 0;
}

bool level_clips(const struct level *level, struct trip leg, double radius_m)
{
    int steps = (int)(hypot(leg.to.x - leg.from.x, leg.to.z - leg.from.z) / CLIP_STEP_M) + 1;
    for (int i = 0; i <= steps; i++) {
        if (clips_at(level, leg.from.x + (leg.to.x - leg.from.x) * i / steps,
                     leg.from.z + (leg.to.z - leg.from.z) * i / steps, radius_m)) {
            return true;
        }
    }
    return false;
}

static void read_trips(struct level *level, FILE *scenario, size_t count)
{
    trip_array all = {0};
    char line[1024];
    while (fgets(line, sizeof line, scenario)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (line[0] == '\0' || scenario_is_header(line)) {
            continue;
        }
        struct point3 from;
        struct point3 to;
        struct error error;
        if (!scenario_read_row(line, scenario_ground(level->world), &from, &to, &error)) {
            bench_fail(error.text);
        }
        ARRAY_PUSH(all, (struct trip){{from.x / 1e3, from.z / 1e3}, {to.x / 1e3, to.z / 1e3}});
    }
    count = count < all.count ? count : all.count;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(level->trips, all.items[i * all.count / count]);
    }
    ARRAY_FREE(all);
}

static index_array flood(const struct level *level, uint32_t first, bool *seen)
{
    static const int steps[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    index_array part = {0};
    seen[first] = true;
    ARRAY_PUSH(part, first);
    for (size_t i = 0; i < part.count; i++) {
        struct engine_point at = level_centre(level, part.items[i]);
        for (size_t j = 0; j < COUNT_OF(steps); j++) {
            uint32_t next =
                part.items[i] + (uint32_t)(steps[j][1] * level->map.columns + steps[j][0]);
            if (level_is_walkable(level, at.x + steps[j][0], at.z + steps[j][1]) && !seen[next]) {
                seen[next] = true;
                ARRAY_PUSH(part, next);
            }
        }
    }
    return part;
}

static index_array find_largest_part(const struct level *level)
{
    bool *seen = memory_alloc((size_t)level->map.columns * (size_t)level->map.rows, sizeof *seen);
    index_array largest = {0};
    for (size_t i = 0; i < level->walkable.count; i++) {
        if (!seen[level->walkable.items[i]]) {
            index_array part = flood(level, level->walkable.items[i], seen);
            free(part.count > largest.count ? largest.items : part.items);
            largest = part.count > largest.count ? part : largest;
        }
    }
    free(seen);
    return largest;
}

struct trip level_draw_trip(const struct level *level, uint64_t *random)
{
    uint32_t from = level->island.items[random_next(random) % level->island.count];
    uint32_t to = level->island.items[random_next(random) % level->island.count];
    return (struct trip){level_centre(level, from), level_centre(level, to)};
}

static trip_array draw_trips(const struct level *level, size_t count, uint64_t seed)
{
    trip_array trips = {0};
    for (size_t i = 0; i < count && level->island.count > 0; i++) {
        ARRAY_PUSH(trips, level_draw_trip(level, &seed));
    }
    return trips;
}

struct level level_load(const char *path, size_t trip_count)
{
    struct error error;
    struct level level = {.world = load_world(path, &error)};
    if (!level.world) {
        bench_fail(error.text);
    }
    const struct world_ground *ground = scenario_ground(level.world);
    if (!ground) {
        bench_fail("the map is not a grid");
    }
    level.map = (struct engine_map){level.world, ground->grid.cells, ground->grid.columns,
                                    ground->grid.rows};
    for (int32_t cell = 0; cell < level.map.columns * level.map.rows; cell++) {
        if (level.map.cells[cell]) {
            ARRAY_PUSH(level.walkable, (uint32_t)cell);
        }
    }
    level.island = find_largest_part(&level);
    level.warm_up = draw_trips(&level, WARM_UP_TRIPS, 2);
    char scenario_path[4096];
    snprintf(scenario_path, sizeof scenario_path, "%s.scen", path);
    FILE *scenario = fopen(scenario_path, "r");
    if (scenario) {
        read_trips(&level, scenario, trip_count);
        fclose(scenario);
    } else {
        level.trips = draw_trips(&level, trip_count, 1);
    }
    if (level.trips.count == 0 || level.island.count == 0) {
        bench_fail("the map has nowhere to go");
    }
    return level;
}

void level_finish(struct level *level)
{
    world_destroy(level->world);
    ARRAY_FREE(level->walkable);
    ARRAY_FREE(level->island);
    ARRAY_FREE(level->trips);
    ARRAY_FREE(level->warm_up);
}
