// Holds Wend's navmesh of a 3D level against the level's raw triangles, at seeded random points,
// and prints a line of JSON for each radius. Each of these has its samples, its share and its
// offending points:
//
//   missing      Walkable points that the navmesh leaves out.
//   lost         The same, but only those with room to spare, which no rounding explains.
//   false        Points of the navmesh that are wrong by over 1 cm, in plan or in height.
//   false_rim    The same on the navmesh's walls, where errors are likeliest.
//   false_walls  Points of those walls with room to spare all round, as at a seam that failed.
#include "standing.h"

#include "load/load.h"
#include "nav/nav.h"
#include "shared/base/random.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

enum {
    TOLERANCE_MM = 10,
    // Corners were rounded to millimetres when the level was read.
    ROUNDING_MM = 1,
    // Wend may lose 5 cm beside a wall. The judge may gain 5 cm at the corner of a pit, which is as
    // narrow as a crack.
    SPARE_MM = 100,
    // A cell's ground is looked for in these steps above and below the cell's plane.
    LIFT_MM = 500,
    LIFT_LIMIT = 400,
    SHIFTS = 8,
    // Points that are drawn for each walkable one that is wanted, at most.
    DRAW_LIMIT = 30,
};

static const char USAGE[] = "Usage: check_ground [--samples N] [--seed N] [--triangles WORLD] "
                            "[--bake RADIUS] WORLD RADIUS...";

struct options {
    size_t samples;
    uint64_t seed;
    // These two make the navmesh wrong on purpose. It is held against another world's triangles, or
    // baked for another radius than the cylinder's.
    const char *triangles;
    const char *bake;
};

struct offence {
    struct spot at;
    enum verdict verdict;
};

struct tally {
    size_t samples;
    ARRAY(struct offence) offences;
};

// Triangles to draw points from, each with the sum of the weights up to its own.
struct lot {
    struct spot corners[3];
    double sum;
};

typedef ARRAY(struct lot) lot_array;

struct survey {
    struct nav *nav;
    struct nav_agent agent;
    double radius_mm;
    size_t samples;
    uint64_t random;
    // One finds what is surely walkable, and the other what is surely not.
    struct judge strict;
    struct judge lenient;
};

static _Noreturn void fail(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

static void add_lot(lot_array *lots, struct spot a, struct spot b, struct spot c, double weight)
{
    struct lot lot = {{a, b, c}, weight + (lots->count > 0 ? ARRAY_LAST(*lots).sum : 0)};
    ARRAY_PUSH(*lots, lot);
}

static double draw_share(struct survey *survey)
{
    return ldexp((double)(random_next(&survey->random) >> 11), -53);
}

static struct spot draw_spot(struct survey *survey, const lot_array *lots)
{
    double sum = draw_share(survey) * ARRAY_LAST(*lots).sum;
    size_t index = 0;
    ARRAY_BISECT(*lots, index, lots->items[index].sum < sum);
    const struct spot *corners = lots->items[index].corners;
    struct spot far = spot_between(corners[1], corners[2], draw_share(survey));
    return spot_between(corners[0], far, sqrt(draw_share(survey)));
}

// Asks Wend for its ground straight above or below a spot.
static bool find_claim(struct survey *survey, struct spot at, struct spot *claim)
{
    struct point3 point = {(int32_t)lround(at.x), (int32_t)lround(at.y), (int32_t)lround(at.z)};
    bool is_found = nav_nearest(survey->nav, &survey->agent, point, 2 * ROUNDING_MM, &point);
    *claim = spot_of(point);
    return is_found;
}

static void count(struct tally *tally, bool is_offence, struct spot at, enum verdict verdict)
{
    tally->samples++;
    if (is_offence) {
        ARRAY_PUSH(tally->offences, (struct offence){at, verdict});
    }
}

static void print_and_finish(const char *name, struct tally *tally)
{
    printf(", \"%s\": {\"samples\": %zu, \"share\": %.6f, \"points\": [", name, tally->samples,
           (double)tally->offences.count / fmax(1, (double)tally->samples));
    for (size_t i = 0; i < tally->offences.count; i++) {
        const struct offence *offence = &tally->offences.items[i];
        printf("%s[%.3f, %.3f, %.3f, \"%s\"]", i > 0 ? ", " : "", offence->at.x / 1e3,
               offence->at.y / 1e3, offence->at.z / 1e3, VERDICT_NAMES[offence->verdict]);
    }
    printf("]}");
    ARRAY_FREE(tally->offences);
}

static bool has_room_to_spare(struct survey *survey, struct spot at)
{
    return judge_spot(&survey->strict, at, survey->radius_mm + SPARE_MM) == VERDICT_STANDS;
}

static void survey_floors(struct survey *survey)
{
    struct judge *judge = &survey->strict;
    judge->fills_double_sided = true;
    lot_array floors = {0};
    for (size_t i = 0; i < judge->level->triangles.count; i++) {
        const struct triangle *triangle = &judge->level->triangles.items[i];
        const struct spot *corners = triangle->corners;
        if (footing_of(triangle, &judge->limits) == FOOTING_FLOOR) {
            add_lot(&floors, corners[0], corners[1], corners[2], triangle->plan_area);
        }
    }
    struct tally missing = {0};
    struct tally lost = {0};
    size_t draws = floors.count > 0 ? DRAW_LIMIT * survey->samples : 0;
    for (; draws > 0 && missing.samples < survey->samples; draws--) {
        struct spot at = draw_spot(survey, &floors);
        if (judge_is_covered(judge, at) ||
            judge_spot(judge, at, survey->radius_mm) != VERDICT_STANDS) {
            continue;
        }
        struct spot claim;
        bool is_missing =
            !find_claim(survey, at, &claim) || fabs(claim.y - at.y) > judge->limits.climb_mm;
        count(&missing, is_missing, at, VERDICT_STANDS);
        count(&lost, is_missing && has_room_to_spare(survey, at), at, VERDICT_STANDS);
    }
    print_and_finish("missing", &missing);
    print_and_finish("lost", &lost);
    ARRAY_FREE(floors);
}

// A claim holds if the cylinder stands there when 1 cm thinner, or when moved by 1 cm.
static enum verdict judge_claim(struct survey *survey, struct spot at)
{
    enum verdict verdict = judge_spot(&survey->lenient, at, survey->radius_mm - TOLERANCE_MM);
    for (int i = 0; i < SHIFTS && verdict != VERDICT_STANDS; i++) {
        double angle = i * 2 * HALF_TURN / SHIFTS;
        struct spot near = {at.x + TOLERANCE_MM * cos(angle), at.y,
                            at.z + TOLERANCE_MM * sin(angle)};
        if (judge_spot(&survey->lenient, near, survey->radius_mm) == VERDICT_STANDS) {
            verdict = VERDICT_STANDS;
        }
    }
    return verdict;
}

// A cell's own plane need not follow the ground, so the height is the one that a query gives.
static struct spot draw_claim(struct survey *survey, const lot_array *lots, struct tally *wrong)
{
    struct spot drawn = draw_spot(survey, lots);
    struct spot claim = drawn;
    bool is_found = false;
    for (int i = 1; i <= LIFT_LIMIT && !is_found; i++) {
        int lift_mm = (i % 2 ? -LIFT_MM : LIFT_MM) * (i / 2);
        is_found = find_claim(survey, (struct spot){drawn.x, drawn.y + lift_mm, drawn.z}, &claim);
    }
    enum verdict verdict = is_found ? judge_claim(survey, claim) : VERDICT_NO_GROUND;
    count(wrong, verdict != VERDICT_STANDS, claim, verdict);
    return claim;
}

// Every wall weighs the same, since a short one in the open bends paths as a long one does.
static void survey_navmesh(struct survey *survey)
{
    lot_array cells = {0};
    lot_array walls = {0};
    size_t cell_count = nav_report(survey->nav, survey->agent.radius_mm).cells;
    for (size_t i = 0; i < cell_count; i++) {
        struct nav_cell cell = nav_cell(survey->nav, survey->agent.radius_mm, i);
        const struct spot at[] = {spot_of(cell.corners[0]), spot_of(cell.corners[1]),
                                  spot_of(cell.corners[2])};
        add_lot(&cells, at[0], at[1], at[2], fabs(spot_turn(at[0], at[1], at[2])));
        for (int j = 0; j < 3; j++) {
            if (cell.is_wall[j]) {
                add_lot(&walls, at[j], at[j], at[(j + 1) % 3], 1);
            }
        }
    }
    struct tally wrong = {0};
    struct tally wrong_rim = {0};
    struct tally wrong_walls = {0};
    for (size_t i = 0; i < survey->samples && cells.count > 0; i++) {
        draw_claim(survey, &cells, &wrong);
    }
    for (size_t i = 0; i < survey->samples / 4 && walls.count > 0; i++) {
        struct spot at = draw_claim(survey, &walls, &wrong_rim);
        count(&wrong_walls, has_room_to_spare(survey, at), at, VERDICT_STANDS);
    }
    print_and_finish("false", &wrong);
    print_and_finish("false_rim", &wrong_rim);
    print_and_finish("false_walls", &wrong_walls);
    ARRAY_FREE(cells);
    ARRAY_FREE(walls);
}

static int32_t read_radius_mm(const char *text)
{
    char *end = NULL;
    double radius = strtod(text, &end);
    if (end == text || *end != '\0' || !(radius >= 0 && radius <= 100)) {
        fail(USAGE);
    }
    return (int32_t)lround(radius * 1e3);
}

static void survey_radius(struct nav *nav, struct level *level, const struct options *options,
                          const char *radius)
{
    struct survey survey = {
        .nav = nav,
        .agent.radius_mm = read_radius_mm(options->bake ? options->bake : radius),
        .radius_mm = read_radius_mm(radius),
        .samples = options->samples,
        .random = options->seed,
        .strict = {.level = level, .limits = limits_of(level, ROUNDING_MM)},
        .lenient = {.level = level, .limits = limits_of(level, TOLERANCE_MM)},
    };
    struct error error;
    if (!nav_prepare(nav, survey.agent.radius_mm, &error)) {
        fail(error.text);
    }
    printf("{\"radius\": %g, \"triangles\": %zu", survey.radius_mm / 1e3, level->triangles.count);
    survey_floors(&survey);
    survey_navmesh(&survey);
    printf("}\n");
    judge_finish(&survey.strict);
    judge_finish(&survey.lenient);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"samples", required_argument, NULL, 'n'},
        {"seed", required_argument, NULL, 's'},
        {"triangles", required_argument, NULL, 't'},
        {"bake", required_argument, NULL, 'b'},
        {0},
    };
    struct options options = {.samples = 3000, .seed = 1};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (letter == 'n') {
            options.samples = strtoul(optarg, NULL, 10);
        } else if (letter == 's') {
            options.seed = strtoull(optarg, NULL, 10);
        } else if (letter == 't') {
            options.triangles = optarg;
        } else if (letter == 'b') {
            options.bake = optarg;
        } else {
            fail(USAGE);
        }
    }
    if (argc - optind < 2) {
        fail(USAGE);
    }
    return options;
}

static struct world *load_or_fail(const char *path)
{
    struct error error;
    struct world *world = load_world(path, &error);
    if (!world) {
        fail(error.text);
    }
    return world;
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    struct world *world = load_or_fail(argv[optind]);
    struct world *other = options.triangles ? load_or_fail(options.triangles) : NULL;
    struct level level;
    level_init(&level, other ? other : world);
    struct nav *nav = nav_create(world, NULL);
    for (int i = optind + 1; i < argc; i++) {
        survey_radius(nav, &level, &options, argv[i]);
    }
    nav_destroy(nav);
    level_finish(&level);
    world_destroy(world);
    if (other) {
        world_destroy(other);
    }
    return 0;
}
