// Runs Wend and Detour on one 3D level, and prints a line of JSON. The workloads `marshes` and
// `roads` give both the same areas with costs.
//
// A comparison bakes for both, draws random trips that Detour connects, and holds both engines'
// paths against the level's own triangles. With `time=ENGINE`, a later process takes that engine's
// bake from its cache, and times a first pass over the trips that the comparison wrote.
#include "measure.h"
#include "mesh_areas.h"
#include "mesh_heights.h"
#include "settings.h"

#include "load/load.h"
#include "load/mesh/soup.h"
#include "nav/nav.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char USAGE[] =
    "usage: bench_mesh static|marshes|roads LEVEL [NAME=VALUE...]\n"
    "  work:   trips=300 apart=0 (the least metres between a trip's ends) list=FILE (of trips)\n"
    "          time=wend|detour (a first pass over the list, which a run without this writes)\n"
    "  Wend:   cache=FOLDER\n"
    "  Detour: meshes=PREFIX (of its files) triangles=FILE (if LEVEL is not a mesh)";

enum {
    FIRST_SETTING = 3,
    // Pairs that are drawn for each one that is wanted, at most.
    DRAW_LIMIT = 1000,
    NEAR_GOAL_MM = 500,
};

// Each engine gets the ends in its own units.
struct trip {
    struct peer_point from;
    struct peer_point to;
    struct point3 from_mm;
    struct point3 to_mm;
};

struct job {
    const char *workload;
    const char *level;
    const char *triangles;
    const char *meshes;
    const char *list;
    struct nav_options options;
    size_t trip_count;
    double apart_m;
};

struct contest {
    struct job job;
    struct world *world;
    struct soup soup;
    struct heights heights;
    struct peer *peer;
    struct nav *nav;
    double wend_bake_us;
    struct nav_path path;
    point3_array peer_path;
    // In a timed run, the warm-up's trips come first.
    ARRAY(struct trip) trips;
    struct tally wend;
    struct tally detour;
};

static struct point3 in_millimetres(struct peer_point point)
{
    return (struct point3){(int32_t)lround(point.at[0] * 1e3), (int32_t)lround(point.at[1] * 1e3),
                           (int32_t)lround(point.at[2] * 1e3)};
}

static bool has_areas(const struct job *job)
{
    return strcmp(job->workload, "static") != 0;
}

static void read_triangles(struct contest *contest)
{
    struct error error;
    file_text text = {0};
    struct soup *soup = &contest->soup;
    struct soup_request request = {.path = contest->job.triangles, .text = &text, .scale = 1};
    if (!file_read(request.path, &text, &error) || !soup_read(&request, soup, &error)) {
        bench_fail(error.text);
    }
    heights_init(&contest->heights, &soup->corners, soup->min, soup->max);
    ARRAY_FREE(text);
}

// Gives Detour the world's areas, if it has any yet.
static void start_peer(struct contest *contest)
{
    const point3_array *corners = &contest->soup.corners;
    struct peer_point *points = memory_alloc(corners->count + 1, sizeof *points);
    for (size_t i = 0; i < corners->count; i++) {
        struct point3 at = corners->items[i];
        points[i] =
            (struct peer_point){{(float)(at.x / 1e3), (float)(at.y / 1e3), (float)(at.z / 1e3)}};
    }
    size_t area_count = contest->world ? contest->world->areas.count : 0;
    struct peer_area *areas = area_count > 0 ? areas_for_peer(contest->world) : NULL;
    char file[4096];
    snprintf(file, sizeof file, "%s.%s", contest->job.meshes ? contest->job.meshes : "",
             area_count > 0 ? contest->job.workload : "static");
    peer_destroy(contest->peer);
    contest->peer = peer_create(&(struct peer_request){points, corners->count, areas, area_count,
                                                       contest->job.meshes ? file : NULL});
    free(areas);
    free(points);
}

static void load_level(struct contest *contest)
{
    struct error error;
    const struct job *job = &contest->job;
    double start_us = measure_process_us();
    struct load_request request = {.path = job->level, .baking = &job->options.baking};
    contest->world = load_world_with(&request, &error);
    if (!contest->world) {
        bench_fail(error.text);
    }
    contest->wend_bake_us += measure_process_us() - start_us;
    if (has_areas(job)) {
        start_peer(contest);
        areas_scatter(contest->world, contest->peer, strcmp(job->workload, "roads") == 0);
    }
}

static void start_wend(struct contest *contest)
{
    struct error error;
    double start_us = measure_process_us();
    contest->nav = nav_create(contest->world, &contest->job.options);
    if (!nav_prepare(contest->nav, WORLD_DEFAULT_RADIUS_MM, &error)) {
        bench_fail(error.text);
    }
    contest->wend_bake_us += measure_process_us() - start_us;
}

static void ask_wend(void *context, size_t index)
{
    struct contest *contest = context;
    struct nav_request request = {
        .agent.radius_mm = WORLD_DEFAULT_RADIUS_MM,
        .from = contest->trips.items[index].from_mm,
        .to = contest->trips.items[index].to_mm,
    };
    nav_plan(contest->nav, &request, NAV_UNLIMITED, &contest->path);
}

static void ask_detour(void *context, size_t index)
{
    struct contest *contest = context;
    const struct trip *trip = &contest->trips.items[index];
    const struct peer_point *waypoints = NULL;
    peer_query(contest->peer, trip->from, trip->to, &waypoints);
}

// Detour's own heights can be a metre off, so an end stands for the ground nearest to it.
static bool is_at(const struct heights *heights, struct point3 point, struct point3 end)
{
    return hypot(hypot(point.x - end.x, point.z - end.z), point.y - heights_near(heights, end)) <=
           NEAR_GOAL_MM;
}

// Only the pairs that both connect are inspected, so that the lengths compare.
static void inspect_trip(struct contest *contest, size_t index)
{
    struct trip trip = contest->trips.items[index];
    ask_wend(contest, index);
    const point3_array *points = &contest->path.points;
    if (points->count == 0 || !is_at(&contest->heights, points->items[0], trip.from_mm) ||
        !is_at(&contest->heights, ARRAY_LAST(*points), trip.to_mm)) {
        return;
    }
    const struct peer_point *waypoints = NULL;
    size_t count = peer_query(contest->peer, trip.from, trip.to, &waypoints);
    contest->peer_path.count = 0;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(contest->peer_path, in_millimetres(waypoints[i]));
    }
    heights_inspect(&contest->heights, points, &contest->wend);
    heights_inspect(&contest->heights, &contest->peer_path, &contest->detour);
    if (has_areas(&contest->job)) {
        contest->wend.cost += areas_weigh(contest->world, points);
        contest->detour.cost += areas_weigh(contest->world, &contest->peer_path);
    }
}

// Draws trips that Detour connects until there are `wanted` in all.
static void draw_trips(struct contest *contest, size_t wanted)
{
    for (size_t draws = 0; contest->trips.count < wanted; draws++) {
        if (draws == DRAW_LIMIT * wanted) {
            bench_fail("too few pairs of points are connected");
        }
        struct trip trip = {.from = peer_random_point(contest->peer)};
        trip.to = peer_random_point(contest->peer);
        trip.from_mm = in_millimetres(trip.from);
        trip.to_mm = in_millimetres(trip.to);
        double apart_mm = hypot(trip.to_mm.x - trip.from_mm.x, trip.to_mm.z - trip.from_mm.z);
        const struct peer_point *waypoints = NULL;
        if (apart_mm >= contest->job.apart_m * 1e3 &&
            peer_query(contest->peer, trip.from, trip.to, &waypoints) > 0) {
            ARRAY_PUSH(contest->trips, trip);
        }
    }
}

// The list holds the timed trips, and then those of the warm-up.
static void write_list(struct contest *contest)
{
    draw_trips(contest, contest->job.trip_count + WARM_UP_TRIPS);
    FILE *file = fopen(contest->job.list, "wb");
    size_t count = contest->trips.count;
    if (!file || fwrite(contest->trips.items, sizeof(struct trip), count, file) != count ||
        fclose(file) != 0) {
        bench_fail("cannot write the list of trips");
    }
}

// Puts the warm-up's trips first.
static void read_list(struct contest *contest)
{
    size_t count = contest->job.trip_count;
    struct trip *trips = memory_alloc(WARM_UP_TRIPS + count, sizeof *trips);
    FILE *file = contest->job.list ? fopen(contest->job.list, "rb") : NULL;
    if (!file || fread(trips + WARM_UP_TRIPS, sizeof *trips, count, file) != count ||
        fread(trips, sizeof *trips, WARM_UP_TRIPS, file) != WARM_UP_TRIPS) {
        bench_fail("time= needs the list= that a run without it wrote for as many trips");
    }
    fclose(file);
    ARRAY_APPEND(contest->trips, trips, WARM_UP_TRIPS + count);
    free(trips);
}

static void print_tally(const char *name, const struct tally *tally, double bake_ms, size_t bytes)
{
    printf(",\"%s\":{\"bake_ms\":%.1f,\"memory_bytes\":%zu,\"connected\":%zu,\"points\":%zu,"
           "\"length\":%.2f,\"samples\":%zu,\"near_samples\":%zu,\"worst\":%.3f,"
           "\"floor_jumps\":%zu,\"cost\":%.2f}",
           name, bake_ms, bytes, tally->connected, tally->points, tally->length_m, tally->samples,
           tally->near_samples, tally->worst_mm / 1e3, tally->floor_jumps, tally->cost);
}

static void compare(struct contest *contest)
{
    read_triangles(contest);
    load_level(contest);
    start_peer(contest);
    start_wend(contest);
    draw_trips(contest, contest->job.trip_count);
    for (size_t i = 0; i < contest->trips.count; i++) {
        inspect_trip(contest, i);
    }
    if (contest->wend.samples == 0) {
        bench_fail("Wend connects none of the pairs");
    }
    if (contest->job.list) {
        write_list(contest);
    }
    struct engine_facts peer = peer_describe(contest->peer);
    printf("{\"trips\":%zu", contest->job.trip_count);
    print_tally("wend", &contest->wend, contest->wend_bake_us / 1e3,
                nav_memory_bytes(contest->nav));
    print_tally("detour", &contest->detour, peer.build_ms, peer.memory_bytes);
    printf("}\n");
}

// With areas, the growth of the process includes what it took to place them.
static void time_engine(struct contest *contest, bool is_wend)
{
    read_list(contest);
    int64_t resident_bytes = measure_trimmed_bytes();
    if (is_wend || has_areas(&contest->job)) {
        load_level(contest);
    }
    (is_wend ? start_wend : start_peer)(contest);
    printf("{");
    measure_first_pass(is_wend ? ask_wend : ask_detour, contest, WARM_UP_TRIPS,
                       contest->job.trip_count);
    printf(",\"held_bytes\":%" PRId64 "}\n", measure_resident_bytes() - resident_bytes);
}

static void finish(struct contest *contest)
{
    heights_finish(&contest->heights);
    soup_finish(&contest->soup);
    peer_destroy(contest->peer);
    nav_destroy(contest->nav);
    world_destroy(contest->world);
    nav_path_finish(&contest->path);
    ARRAY_FREE(contest->peer_path);
    ARRAY_FREE(contest->trips);
}

int main(int argc, char **argv)
{
    if (argc < FIRST_SETTING ||
        (strcmp(argv[1], "static") != 0 && strcmp(argv[1], "marshes") != 0 &&
         strcmp(argv[1], "roads") != 0)) {
        bench_fail(USAGE);
    }
    struct settings settings = {.words = argv + FIRST_SETTING};
    struct contest contest = {.job = {.workload = argv[1], .level = argv[2]}};
    struct job *job = &contest.job;
    const char *triangles = settings_text(&settings, "triangles");
    job->triangles = triangles ? triangles : job->level;
    job->meshes = settings_text(&settings, "meshes");
    job->list = settings_text(&settings, "list");
    job->options.baking.cache_directory = settings_text(&settings, "cache");
    job->trip_count = (size_t)settings_number(&settings, "trips", 300, 1);
    job->apart_m = settings_number(&settings, "apart", 0, 0);
    const char *timed = settings_text(&settings, "time");
    if (!settings_are_known(&settings) ||
        (timed && strcmp(timed, "wend") != 0 && strcmp(timed, "detour") != 0)) {
        bench_fail(USAGE);
    }
    if (timed) {
        time_engine(&contest, strcmp(timed, "wend") == 0);
    } else {
        compare(&contest);
    }
    finish(&contest);
    return 0;
}
