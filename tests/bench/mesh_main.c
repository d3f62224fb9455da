// Runs Wend and Detour on one 3D level, over random pairs that Detour connects, and prints a line
// of JSON. Both are held against the level's own triangles, by brute force. The workloads
// `marshes` and `roads` give both the same areas with costs.
#include "mesh_areas.h"

#include "load/load.h"
#include "load/mesh/soup.h"
#include "nav/nav.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    PASSES = 20,
    // Pairs that are drawn for each one that is wanted, at most.
    DRAW_LIMIT = 100,
    SAMPLE_SPACING_MM = 250,
    NEAR_GROUND_MM = 300,
    NEAR_GOAL_MM = 500,
};

struct trip {
    struct peer_point from;
    struct peer_point to;
};

// What came of one engine's paths.
struct tally {
    size_t connected;
    size_t points;
    double length_m;
    double cost;
    size_t samples;
    size_t near_samples;
    double worst_mm;
    // Neighbouring samples whose nearest ground differs by more than a step and a slope allow.
    size_t floor_jumps;
    double us;
};

struct contest {
    struct world *world;
    struct soup soup;
    struct peer *peer;
    struct nav *nav;
    struct nav_path path;
    point3_array peer_path;
    ARRAY(struct trip) trips;
    struct tally wend;
    struct tally detour;
};

void bench_fail(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

static double now_us(void)
{
    return (double)clock() * 1e6 / CLOCKS_PER_SEC;
}

static struct point3 in_millimetres(struct peer_point point)
{
    return (struct point3){(int32_t)lround(point.at[0] * 1e3), (int32_t)lround(point.at[1] * 1e3),
                           (int32_t)lround(point.at[2] * 1e3)};
}

// The height of the upward triangle that is nearest, straight above or below a point.
static double ground_near(const struct soup *soup, struct point3 point)
{
    double best_y = INFINITY;
    for (size_t i = 0; i < soup->corners.count; i += 3) {
        const struct point3 *corners = &soup->corners.items[i];
        double sum = 0;
        double total = 0;
        int inside = 0;
        for (; inside < 3; inside++) {
            int64_t weight = turn(xz_of(corners[(inside + 1) % 3]),
                                  xz_of(corners[(inside + 2) % 3]), xz_of(point));
            if (weight < 0) {
                break;
            }
            sum += (double)weight * corners[inside].y;
            total += (double)weight;
        }
        if (inside == 3 && total > 0 && fabs(sum / total - point.y) < fabs(best_y - point.y)) {
            best_y = sum / total;
        }
    }
    return best_y;
}

static void inspect(const struct soup *soup, const point3_array *path, struct tally *tally)
{
    double last_y = ground_near(soup, path->items[0]);
    tally->connected++;
    tally->points += path->count;
    for (size_t i = 1; i < path->count; i++) {
        struct point3 from = path->items[i - 1];
        struct point3 to = path->items[i];
        int64_t count = fixed_sqrt(distance3_squared(from, to)) / SAMPLE_SPACING_MM + 1;
        tally->length_m += hypot(to.x - from.x, to.z - from.z) / 1e3;
        for (int64_t j = 1; j <= count; j++) {
            struct point3 sample = point3_between(from, to, j, count);
            double y = ground_near(soup, sample);
            tally->samples++;
            tally->near_samples += fabs(y - sample.y) <= NEAR_GROUND_MM;
            tally->worst_mm = fmin(fmax(tally->worst_mm, fabs(y - sample.y)), INT32_MAX);
            tally->floor_jumps += !(fabs(y - last_y) <= MESH_DEFAULT_CLIMB_MM + SAMPLE_SPACING_MM);
            last_y = y;
        }
    }
}

static void ask_wend(struct contest *contest, struct trip trip)
{
    struct nav_request request = {
        .agent.radius_mm = WORLD_DEFAULT_RADIUS_MM,
        .from = in_millimetres(trip.from),
        .to = in_millimetres(trip.to),
    };
    nav_plan(contest->nav, &request, NAV_UNLIMITED, &contest->path);
}

// Detour's own heights can be a metre off, so an end stands for the ground nearest to it.
static bool is_at(const struct soup *soup, struct point3 point, struct peer_point end)
{
    struct point3 wanted = in_millimetres(end);
    return hypot(hypot(point.x - wanted.x, point.z - wanted.z),
                 point.y - ground_near(soup, wanted)) <= NEAR_GOAL_MM;
}

// Only the pairs that both connect are inspected, so that the lengths compare.
static void add_trip(struct contest *contest, struct trip trip)
{
    const struct peer_point *waypoints = NULL;
    size_t count = peer_query(contest->peer, trip.from, trip.to, &waypoints);
    if (count == 0) {
        return;
    }
    ARRAY_PUSH(contest->trips, trip);
    ask_wend(contest, trip);
    const point3_array *points = &contest->path.points;
    if (points->count > 0 && is_at(&contest->soup, points->items[0], trip.from) &&
        is_at(&contest->soup, ARRAY_LAST(*points), trip.to)) {
        contest->peer_path.count = 0;
        for (size_t i = 0; i < count; i++) {
            ARRAY_PUSH(contest->peer_path, in_millimetres(waypoints[i]));
        }
        inspect(&contest->soup, points, &contest->wend);
        inspect(&contest->soup, &contest->peer_path, &contest->detour);
        contest->wend.cost += areas_weigh(contest->world, points);
        contest->detour.cost += areas_weigh(contest->world, &contest->peer_path);
    }
}

// The engines take turns, and each keeps its best pass.
static void time_trips(struct contest *contest)
{
    const struct trip *trips = contest->trips.items;
    size_t count = contest->trips.count;
    contest->wend.us = INFINITY;
    contest->detour.us = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        double start_us = now_us();
        for (size_t i = 0; i < count; i++) {
            ask_wend(contest, trips[i]);
        }
        double middle_us = now_us();
        for (size_t i = 0; i < count; i++) {
            const struct peer_point *waypoints = NULL;
            peer_query(contest->peer, trips[i].from, trips[i].to, &waypoints);
        }
        contest->detour.us = fmin(contest->detour.us, (now_us() - middle_us) / (double)count);
        contest->wend.us = fmin(contest->wend.us, (middle_us - start_us) / (double)count);
    }
}

static void print_tally(const char *name, const struct tally *tally, double bake_us)
{
    printf(",\"%s\":{\"us\":%.3f,\"bake_ms\":%.1f,\"connected\":%zu,\"points\":%zu,"
           "\"length\":%.2f,\"samples\":%zu,\"near_samples\":%zu,\"worst\":%.3f,"
           "\"floor_jumps\":%zu,\"cost\":%.2f}",
           name, tally->us, bake_us / 1e3, tally->connected, tally->points, tally->length_m,
           tally->samples, tally->near_samples, tally->worst_mm / 1e3, tally->floor_jumps,
           tally->cost);
}

static void start_peer(struct contest *contest, const char *path)
{
    struct error error;
    file_text text = {0};
    struct soup_request request = {.path = path, .text = &text, .scale = 1};
    soup_finish(&contest->soup);
    contest->soup = (struct soup){0};
    peer_destroy(contest->peer);
    if (!file_read(path, &text, &error) || !soup_read(&request, &contest->soup, &error)) {
        bench_fail(error.text);
    }
    const point3_array *corners = &contest->soup.corners;
    struct peer_point *points = memory_alloc(corners->count, sizeof *points);
    for (size_t i = 0; i < corners->count; i++) {
        struct point3 at = corners->items[i];
        points[i] =
            (struct peer_point){{(float)(at.x / 1e3), (float)(at.y / 1e3), (float)(at.z / 1e3)}};
    }
    struct peer_area *areas = areas_for_peer(contest->world);
    contest->peer = peer_create(points, corners->count, areas, contest->world->areas.count);
    free(areas);
    free(points);
    ARRAY_FREE(text);
}

static void finish(struct contest *contest)
{
    soup_finish(&contest->soup);
    peer_destroy(contest->peer);
    nav_destroy(contest->nav);
    world_destroy(contest->world);
    nav_path_finish(&contest->path);
    ARRAY_FREE(contest->peer_path);
    ARRAY_FREE(contest->trips);
}

// Loads and bakes the level for Wend, and returns the time that took.
static double start_wend(struct contest *contest, const char *workload, const char *path)
{
    struct error error;
    double start_us = now_us();
    contest->world = load_world(path, &error);
    if (!contest->world) {
        bench_fail(error.text);
    }
    double load_us = now_us() - start_us;
    if (strcmp(workload, "static") != 0) {
        start_peer(contest, path);
        areas_scatter(contest->world, contest->peer, strcmp(workload, "roads") == 0);
    }
    start_us = now_us();
    contest->nav = nav_create(contest->world, NULL);
    if (!nav_prepare(contest->nav, WORLD_DEFAULT_RADIUS_MM, &error)) {
        bench_fail(error.text);
    }
    return load_us + now_us() - start_us;
}

int main(int argc, char **argv)
{
    bool is_well_formed = argc == 4 && strncmp(argv[3], "trips=", strlen("trips=")) == 0 &&
                          (strcmp(argv[1], "static") == 0 || strcmp(argv[1], "marshes") == 0 ||
                           strcmp(argv[1], "roads") == 0);
    size_t wanted = is_well_formed ? strtoul(argv[3] + strlen("trips="), NULL, 10) : 0;
    if (wanted == 0) {
        bench_fail("usage: bench_mesh static|marshes|roads LEVEL trips=N");
    }
    struct contest contest = {0};
    double bake_us = start_wend(&contest, argv[1], argv[2]);
    double middle_us = now_us();
    start_peer(&contest, argv[2]);
    double end_us = now_us();
    for (size_t draws = 0; contest.trips.count < wanted && draws < DRAW_LIMIT * wanted; draws++) {
        struct trip trip = {.from = peer_random_point(contest.peer)};
        trip.to = peer_random_point(contest.peer);
        add_trip(&contest, trip);
    }
    if (contest.wend.samples == 0) {
        bench_fail("no pair of points is connected");
    }
    time_trips(&contest);
    printf("{\"trips\":%zu", contest.trips.count);
    print_tally("wend", &contest.wend, bake_us);
    print_tally("detour", &contest.detour, end_us - middle_us);
    printf("}\n");
    finish(&contest);
    return 0;
}
