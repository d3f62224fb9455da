#include "tests/prediction/levels.h"

#include <limits.h>
#include <stdio.h>

// Lengths are in metres.
struct box {
    double low[3];
    double high[3];
    // The turn about the box's middle, in degrees.
    double yaw;
};

enum {
    WIDTH = 20,
    DEPTH = 16,
    CELLS_PER_METRE = 4,
    STEP_COUNT = 16,
};

static const double PI = 3.141592653589793;
static const double HEADROOM = 1.8;
// A path may run this far above or below the floor.
static const double HOVER = 0.3;

// Only the last of these is turned. The doors are 1 m and 1.5 m wide.
static const struct box WALLS[] = {
    {{0, 0, 0}, {WIDTH, 6, 0.5}, 0},       {{0, 0, 15.5}, {WIDTH, 6, DEPTH}, 0},
    {{0, 0, 0}, {0.5, 6, DEPTH}, 0},       {{19.5, 0, 0}, {WIDTH, 6, DEPTH}, 0},
    {{7.5, 0, 0}, {8, 2.8, 3.5}, 0},       {{7.5, 0, 4.5}, {8, 2.8, DEPTH}, 0},
    {{15.5, 0, 0}, {16, 2.8, 5}, 0},       {{15.5, 0, 5}, {16, 6, 11.25}, 0},
    {{15.5, 0, 12.75}, {16, 6, DEPTH}, 0}, {{4, 0, 7.5}, {5, 2.8, 8.5}, 0},
    {{11, 0, 7.5}, {13, 1, 8.5}, 30},
};
static const struct box FLOORS[] = {{{0, -0.2, 0}, {WIDTH, 0, DEPTH}, 0},
                                    {{8, 2.8, 0}, {WIDTH, 3, 5.2}, 0}};

static const struct point3 FLAT_TOUR[] = {
    {2000, 0, 13000},  {6800, 0, 9000},   {6800, 0, 4000},  {8700, 0, 4000},   {14800, 0, 6000},
    {14800, 0, 12000}, {16700, 0, 12000}, {18800, 0, 2000}, {16700, 0, 12000}, {14800, 0, 12000},
    {8700, 0, 9000},   {8700, 0, 4000},   {6800, 0, 4000},  {1200, 0, 5000},
};
static const struct point3 HOUSE_TOUR[] = {
    {2000, 0, 13000},    {6800, 0, 9000},     {6800, 0, 4000},   {8700, 0, 4000},
    {14800, 0, 6000},    {14800, 0, 12000},   {16700, 0, 12000}, {18800, 3000, 3000},
    {11000, 3000, 1200}, {17000, 3000, 4000}, {16700, 0, 12000}, {14800, 0, 12000},
    {8700, 0, 9000},     {8700, 0, 4000},     {6800, 0, 4000},   {1200, 0, 5000},
};
static const struct point3 EDGES_TOUR[] = {
    {2000, 0, 5000},     {7000, 0, 5000},     {17000, 0, 5000},    {22000, 0, 5000},
    {29000, 3000, 5000}, {32000, 3000, 9000}, {32000, 0, 13000},   {36000, 0, 13000},
    {36000, 0, 10600},   {36000, 3000, 8000}, {29000, 3000, 5000}, {22000, 0, 5000},
    {17000, 0, 5000},    {7000, 0, 5000},
};

static const char EDGES_WORLD[] =
    "{\"ground\": [{\"rect\": [0, 0, 9, 16]}, {\"rect\": [15, 0, 28, 16]},"
    " {\"rect\": [28, 10, 40, 16]}, {\"rect\": [28, 0, 40, 10], \"y\": 3}],"
    " \"spawns\": [[2, 0, 5]], \"objects\": [{\"id\": \"ways\", \"at\": [0, 0, 0], \"graph\": {"
    " \"nodes\": [[7, 0, 5], [10, 1, 5], [14, 1, 5], [17, 0, 5], [22, 0, 5], [28, 3, 5], [29, 3, "
    "5],"
    "  [32, 3, 9.5], [32, 0, 12], [36, 0, 10.5], [36, 3, 10.5], [36, 3, 9.5]],"
    " \"edges\": [{\"from\": 0, \"to\": 1}, {\"from\": 1, \"to\": 2, \"bypass\": \"both\"},"
    "  {\"from\": 2, \"to\": 3},"
    "  {\"from\": 4, \"to\": 5}, {\"from\": 5, \"to\": 6},"
    "  {\"from\": 7, \"to\": 8, \"kind\": \"drop\", \"one_way\": true},"
    "  {\"from\": 9, \"to\": 10, \"kind\": \"climb\", \"speed\": 2}, {\"from\": 10, \"to\": "
    "11}]}}]}";

static const char *const FILE_NAMES[] = {"world.json", "level.obj", "level.map"};

static FILE *create_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "w");
}

void level_remove(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(FILE_NAMES); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, FILE_NAMES[i]);
        remove(path);
    }
    remove(folder);
}

static double middle(const struct box *box, int axis)
{
    return (box->low[axis] + box->high[axis]) / 2;
}

static double size(const struct box *box, int axis)
{
    return box->high[axis] - box->low[axis];
}

static double plan_gap(const struct box *box, double x, double z)
{
    double angle = box->yaw * PI / 180;
    double across = (x - middle(box, 0)) * cos(angle) - (z - middle(box, 2)) * sin(angle);
    double down = (x - middle(box, 0)) * sin(angle) + (z - middle(box, 2)) * cos(angle);
    return hypot(fmax(fabs(across) - size(box, 0) / 2, 0), fmax(fabs(down) - size(box, 2) / 2, 0));
}

double level_overlap_metres(enum level_kind kind, const double position[3])
{
    double overlap = 0;
    for (size_t i = 0; i < COUNT_OF(WALLS) && kind != LEVEL_EDGES; i++) {
        if (WALLS[i].high[1] > position[1] + HOVER && WALLS[i].low[1] < position[1] + HEADROOM) {
            double gap = plan_gap(&WALLS[i], position[0], position[2]);
            overlap = fmax(overlap, LEVEL_RADIUS_MM / 1e3 - gap);
        }
    }
    return overlap;
}

// Corner i is at the high end of each axis whose bit is set. Faces count back from the last corner.
static void write_solid(FILE *file, const struct box *box)
{
    static const int FACES[][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                   {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    double angle = box->yaw * PI / 180;
    for (int i = 0; i < 8; i++) {
        double x = (i & 1 ? 0.5 : -0.5) * size(box, 0);
        double z = (i & 4 ? 0.5 : -0.5) * size(box, 2);
        fprintf(file, "v %f %f %f\n", middle(box, 0) + x * cos(angle) + z * sin(angle),
                i & 2 ? box->high[1] : box->low[1],
                middle(box, 2) + z * cos(angle) - x * sin(angle));
    }
    for (size_t i = 0; i < COUNT_OF(FACES); i++) {
        fprintf(file, "f %d %d %d %d\n", FACES[i][0] - 8, FACES[i][1] - 8, FACES[i][2] - 8,
                FACES[i][3] - 8);
    }
}

static void write_mesh(FILE *file)
{
    for (size_t i = 0; i < COUNT_OF(WALLS); i++) {
        write_solid(file, &WALLS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        write_solid(file, &FLOORS[i]);
    }
    for (int i = 1; i <= STEP_COUNT; i++) {
        write_solid(
            file,
            &(struct box){{16, 0, 10 - 0.3 * i}, {19.5, 3.0 * i / STEP_COUNT, 10.3 - 0.3 * i}, 0});
    }
}

static void write_grid(FILE *file)
{
    fprintf(file, "type octile\nheight %d\nwidth %d\nmap\n", DEPTH * CELLS_PER_METRE,
            WIDTH * CELLS_PER_METRE);
    for (int row = 0; row < DEPTH * CELLS_PER_METRE; row++) {
        for (int column = 0; column < WIDTH * CELLS_PER_METRE; column++) {
            bool is_wall = false;
            for (size_t i = 0; i + 1 < COUNT_OF(WALLS); i++) {
                is_wall = is_wall || plan_gap(&WALLS[i], (column + 0.5) / CELLS_PER_METRE,
                                              (row + 0.5) / CELLS_PER_METRE) == 0;
            }
            fputc(is_wall ? '@' : '.', file);
        }
        fputc('\n', file);
    }
}

// The walls from `first_object` on are static objects.
static void write_world(FILE *file, const char *ground, size_t first_object)
{
    fprintf(file, "{\"ground\": [%s], \"spawns\": [[2, 0, 13]], \"objects\": [", ground);
    for (size_t i = first_object; i < COUNT_OF(WALLS); i++) {
        const struct box *box = &WALLS[i];
        fprintf(file,
                "%s{\"id\": \"wall-%zu\", \"box\": [%g, %g, %g], \"at\": [%g, 0, %g], \"yaw\": %g}",
                i > first_object ? ", " : "", i, size(box, 0), size(box, 1), size(box, 2),
                middle(box, 0), middle(box, 2), box->yaw);
    }
    fprintf(file, "]}\n");
}

bool level_write(enum level_kind kind, const char *folder)
{
    FILE *world = create_file(folder, "world.json");
    FILE *level = create_file(folder, kind == LEVEL_HOUSE ? "level.obj" : "level.map");
    if (world && level && kind == LEVEL_HOUSE) {
        write_mesh(level);
        write_world(world, "{\"mesh\": \"level.obj\"}", COUNT_OF(WALLS));
    } else if (world && level && kind == LEVEL_GRID) {
        write_grid(level);
        write_world(world, "{\"grid\": \"level.map\", \"cell\": 0.25}", COUNT_OF(WALLS) - 1);
    } else if (world && kind == LEVEL_ROOMS) {
        write_world(world, "{\"rect\": [0, 0, 20, 16]}", 0);
    } else if (world) {
        fputs(EDGES_WORLD, world);
    }
    bool has_world = world && fclose(world) == 0;
    return level && fclose(level) == 0 && has_world;
}

struct tour level_tour(enum level_kind kind)
{
    if (kind == LEVEL_EDGES) {
        return (struct tour){EDGES_TOUR, COUNT_OF(EDGES_TOUR)};
    }
    return kind == LEVEL_HOUSE ? (struct tour){HOUSE_TOUR, COUNT_OF(HOUSE_TOUR)}
                               : (struct tour){FLAT_TOUR, COUNT_OF(FLAT_TOUR)};
}
