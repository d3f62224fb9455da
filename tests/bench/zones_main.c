// Times zones and the wave through the planner's front door, and prints one line of JSON.
//
// Times are this thread's CPU time, so other programs on the machine matter little.
#include "load/load.h"
#include "load/scenario.h"
#include "shared/base/random.h"
#include "shared/cli/files.h"
#include "shared/cli/lines.h"
#include "shared/cli/units.h"
#include "zones/reference.h"
#include "zones/trips.h"

#include <string.h>
#include <time.h>

enum {
    CORNER_TRIPS = 20,
    // Their ends lie this many cells from the corners at most.
    CORNER_REACH = 24,
    REPAINTS = 200,
    REPAINT_SIDE = 8,
};

static const char USAGE[] = "usage: bench_zones scenario MAP trips=N\n"
                            "       bench_zones quality|growth STYLE trips=N side=N\n";

struct trip {
    struct point2 from;
    struct point2 to;
};

typedef ARRAY(struct trip) trip_array;

__attribute__((noreturn)) static void give_up(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static struct nav *bake(const struct world *world, enum nav_planner planner)
{
    return trip_planner(world, (struct nav_options){.planner = planner}, 0);
}

static struct point2 cell_of(struct point3 point)
{
    return (struct point2){point.x / 1000, point.z / 1000};
}

static trip_array read_scenario(const char *map_path, const struct world *world, size_t wanted)
{
    char path[4096];
    struct error error;
    snprintf(path, sizeof path, "%s.scen", map_path);
    struct lines lines = {.stream = file_open(path, &error)};
    trip_array all = {0};
    while (lines.stream && lines_next_filled(&lines, &error)) {
        struct point3 from;
        struct point3 to;
        if (scenario_read_row(lines.text.items, scenario_ground(world), &from, &to, &error)) {
            ARRAY_PUSH(all, (struct trip){cell_of(from), cell_of(to)});
        }
    }
    if (all.count == 0) {
        give_up("the map has no scenario");
    }
    fclose(lines.stream);
    lines_finish(&lines);
    for (size_t i = 0; wanted < all.count && i < wanted; i++) {
        all.items[i] = all.items[i * all.count / wanted];
    }
    all.count = wanted < all.count ? wanted : all.count;
    return all;
}

struct totals {
    double time_us;
    double cost;
    double dearest_ratio;
};

// Each trip is asked once. `cheapest` has its cost, or -1 if it has no way.
static struct totals take_trips(struct nav *nav, const trip_array *trips, const double *cheapest,
                                bool exact)
{
    struct totals totals = {0};
    struct nav_path path = {0};
    for (size_t i = 0; i < trips->count; i++) {
        double started_us = now_us();
        trip_plan(nav, trips->items[i].from, trips->items[i].to, exact, &path);
        totals.time_us += now_us() - started_us;
        if ((path.status == NAV_REACHED) != (cheapest[i] >= 0)) {
            give_up("the planner and the reference disagree on what can be reached");
        }
        if (cheapest[i] > 0) {
            totals.cost += trip_cost(nav, &path);
            totals.dearest_ratio = fmax(totals.dearest_ratio, trip_cost(nav, &path) / cheapest[i]);
        }
    }
    nav_path_finish(&path);
    return totals;
}

static double least_cost(const struct world_grid *map)
{
    int32_t least = COST_PLAIN;
    for (size_t i = 0; i < map->costs.count; i++) {
        least = (int32_t)min_i64(least, map->costs.items[i]);
    }
    return (double)least / COST_PLAIN;
}

static void compare_methods(const struct world *world, const trip_array *trips)
{
    struct reference astar = {map_of(world), true, least_cost(map_of(world)), {0}, NULL, 0, {0}};
    double *cheapest = memory_alloc(trips->count, sizeof *cheapest);
    double total = 0;
    double started_us = now_us();
    for (size_t i = 0; i < trips->count; i++) {
        cheapest[i] = reference_cost(&astar, trips->items[i].from, trips->items[i].to);
        total += fmax(cheapest[i], 0);
    }
    double astar_us = now_us() - started_us;
    struct nav *zones = bake(world, NAV_PLANNER_ZONES);
    struct nav *wave = bake(world, NAV_PLANNER_WAVE);
    struct totals by_zones = take_trips(zones, trips, cheapest, false);
    struct totals by_wave = take_trips(wave, trips, cheapest, true);
    double count = (double)trips->count;
    printf("{\"columns\": %d, \"zones_us\": %f, \"wave_us\": %f, \"astar_us\": %f, \"cost\": %f, "
           "\"worst_cost\": %f}\n",
           map_of(world)->columns, by_zones.time_us / count, by_wave.time_us / count,
           astar_us / count, by_zones.cost / total, by_zones.dearest_ratio);
    nav_destroy(zones);
    nav_destroy(wave);
    reference_finish(&astar);
    free(cheapest);
}

static struct point2 draw_corner(const struct world_grid *map, bool east, bool south,
                                 uint64_t *random)
{
    int32_t across = (int32_t)random_between(random, 0, CORNER_REACH);
    int32_t down = (int32_t)random_between(random, 0, CORNER_REACH);
    return (struct point2){east ? map->columns - 1 - across : across,
                           south ? map->rows - 1 - down : down};
}

// Both diagonals, both ways. The first trip finds every cache cold, and counts like the rest.
static void time_corner_trips(struct nav *nav, const struct world_grid *map)
{
    struct nav_path path = {0};
    uint64_t random = 1;
    double total_us = 0;
    double worst_us = 0;
    for (int reached = 0, tries = 0; reached < CORNER_TRIPS; tries++) {
        struct point2 from = draw_corner(map, tries & 1, tries & 2, &random);
        struct point2 to = draw_corner(map, !(tries & 1), !(tries & 2), &random);
        double started_us = now_us();
        trip_plan(nav, from, to, false, &path);
        double took_us = now_us() - started_us;
        if (path.status == NAV_REACHED) {
            reached++;
            total_us += took_us;
            worst_us = fmax(worst_us, took_us);
        } else if (tries > 100 * CORNER_TRIPS) {
            give_up("the map's corners are not joined");
        }
    }
    printf(", \"query_us\": %f, \"worst_query_us\": %f", total_us / CORNER_TRIPS, worst_us);
    nav_path_finish(&path);
}

// The first lies on the map's centre, where four zones of every level meet.
static void time_repaints(struct nav *nav, const struct world_grid *map)
{
    uint64_t random = 1;
    struct point2 size = {REPAINT_SIDE, REPAINT_SIDE};
    struct point2 min = {(map->columns - size.x) / 2, (map->rows - size.z) / 2};
    double total_us = 0;
    double worst_us = 0;
    for (int i = 0; i < REPAINTS; i++) {
        double started_us = now_us();
        trip_paint(nav, min, point2_add(min, size), i % 2 * 3 * COST_PLAIN);
        double took_us = now_us() - started_us;
        total_us += took_us;
        worst_us = fmax(worst_us, took_us);
        min = trip_draw_cell(map, &random);
    }
    printf(", \"repaint_us\": %f, \"worst_repaint_us\": %f", total_us / REPAINTS, worst_us);
}

// getrusage would also count the program that started this one.
static double peak_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, key, strlen(key)) == 0) {
            fclose(status);
            return strtod(line + strlen(key), NULL) * 1024;
        }
    }
    give_up("/proc/self/status gives no peak memory");
}

static void measure_growth(const struct world *world)
{
    double cells = (double)map_of(world)->columns * map_of(world)->rows;
    double started_us = now_us();
    struct nav *nav = bake(world, NAV_PLANNER_ZONES);
    printf("{\"bake_s\": %f, \"bytes_per_cell\": %f", (now_us() - started_us) / 1e6,
           (double)nav_memory_bytes(nav) / cells);
    time_corner_trips(nav, map_of(world));
    time_repaints(nav, map_of(world));
    printf(", \"peak_bytes_per_cell\": %f}\n", peak_bytes() / cells);
    nav_destroy(nav);
}

static int32_t setting(const char *word, const char *prefix, int32_t least, int32_t most)
{
    struct error error;
    int32_t value = 0;
    if (!word || strncmp(word, prefix, strlen(prefix)) != 0 ||
        !integer_parse(word + strlen(prefix), least, most, &value, &error)) {
        give_up(USAGE);
    }
    return value;
}

static struct world *generate(const char *style_name, int32_t side)
{
    for (enum map_style style = 0; style < MAP_STYLE_COUNT; style++) {
        if (strcmp(style_name, map_style_name(style)) == 0) {
            return map_world(style, side, side, 1);
        }
    }
    give_up("the styles are landscape, patches, noise, rubble and maze");
}

int main(int argc, char **argv)
{
    size_t count = (size_t)setting(argc > 3 ? argv[3] : NULL, "trips=", 1, INT32_MAX);
    bool is_scenario = strcmp(argv[1], "scenario") == 0;
    struct error error;
    struct world *world = is_scenario ? load_world(argv[2], &error)
                                      : generate(argv[2], setting(argv[4], "side=", 64, 8192));
    if (!world) {
        give_up(error.text);
    }
    trip_array trips = is_scenario ? read_scenario(argv[2], world, count) : (trip_array){0};
    if (strcmp(argv[1], "growth") == 0) {
        measure_growth(world);
    } else {
        for (uint64_t random = 1; !is_scenario && trips.count < count;) {
            struct point2 from = trip_draw_cell(map_of(world), &random);
            ARRAY_PUSH(trips, (struct trip){from, trip_draw_cell(map_of(world), &random)});
        }
        compare_methods(world, &trips);
    }
    ARRAY_FREE(trips);
    world_destroy(world);
    return 0;
}
