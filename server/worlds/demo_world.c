#include "worlds/demo_world.h"

#include "ground/import.h"
#include "load/load.h"
#include "load/mesh/obj.h"
#include "worlds/bundled.h"

enum {
    ROW_LENGTH = 8,
    // These are the heights of buildings.py.
    HALL_FLOOR_MM = 150,
    UPSTAIRS_MM = 3350,
    // These are as in campus.json.
    TERRACE_MM = 3000,
    GARDEN_KEY = 1,
    // One walker in this many starts across the river, so the bridge has two streams at once.
    FAR_START_INTERVAL = 3,
    SLOWEST_MM_S = 2200,
    SPEED_STEP_MM_S = 100,
    SPEED_COUNT = 7,
};

// A row of places that runs east.
struct row {
    struct point3 first;
    int32_t spacing_mm;
};

static const struct row HALL_ROWS[DEMO_CROWD_SIZE / ROW_LENGTH] = {
    {{13000, HALL_FLOOR_MM, 14800}, 1600},
    {{11000, HALL_FLOOR_MM, 18100}, 1700},
    {{18500, HALL_FLOOR_MM, 7000}, 2000},
    {{13000, UPSTAIRS_MM, 6700}, 2200},
};

static bool add_buildings(struct world *world, struct error *error)
{
    file_text text = {0};
    ARRAY_APPEND(text, (const char *)bundled_buildings, bundled_buildings_size);
    const struct soup_request request = {.text = &text, .scale = 1};
    struct soup soup = {0};
    struct soup_builder builder;
    soup_builder_init(&builder, &request, &soup, error);
    bool is_read = obj_read(&builder);
    soup_builder_finish(&builder);
    if (is_read) {
        struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
        mesh->slope_mdeg = MESH_DEFAULT_SLOPE_MDEG;
        mesh->climb_mm = MESH_DEFAULT_CLIMB_MM;
        ARRAY_APPEND(mesh->corners, soup.corners.items, soup.corners.count);
        ARRAY_APPEND(mesh->double_sided, soup.double_sided.items, soup.double_sided.count);
        mesh_measure(mesh);
        ARRAY_PUSH(world->ground,
                   (struct world_ground){.kind = GROUND_MESH, .y = mesh->min.y, .mesh = mesh});
    }
    ARRAY_FREE(soup.corners);
    ARRAY_FREE(soup.double_sided);
    ARRAY_FREE(text);
    return is_read;
}

struct world *demo_world_load(struct error *error)
{
    struct world *world =
        load_world_text((const char *)bundled_campus, bundled_campus_size, DEMO_WORLD_NAME, error);
    if (world && !(add_buildings(world, error) && ground_import(world, NULL, error))) {
        world_destroy(world);
        return NULL;
    }
    return world;
}

// Of each row, one walker goes up to the terrace, one into the locked garden, and the others to the
// square behind the fountain.
struct demo_walker demo_walker(int32_t index)
{
    int32_t row = index / ROW_LENGTH;
    int32_t column = index % ROW_LENGTH;
    struct point3 inside = HALL_ROWS[row].first;
    inside.x += column * HALL_ROWS[row].spacing_mm;
    struct point3 outside = {62000 + 1700 * row, 0, 19000 + 2300 * column};
    uint32_t keys = 0;
    if (column == ROW_LENGTH - 1) {
        outside = (struct point3){56500 + 1500 * row, TERRACE_MM, 7000};
    } else if (column == ROW_LENGTH - 2) {
        outside = (struct point3){59400 + 1800 * row, 0, 38500};
        keys = 1U << GARDEN_KEY;
    }
    bool starts_outside = index % FAR_START_INTERVAL == 0;
    return (struct demo_walker){
        .start = starts_outside ? outside : inside,
        .goal = starts_outside ? inside : outside,
        .speed_mm_s = SLOWEST_MM_S + index % SPEED_COUNT * SPEED_STEP_MM_S,
        .keys = keys,
    };
}

bool demo_world_has_room_at(struct point3 at)
{
    static const struct bounds kept_clear[] = {
        {{7000, 2000}, {35000, 20000}},   {{25000, 19000}, {53000, 28000}},
        {{1000, 24500}, {24000, 27500}},  {{21000, 28500}, {33000, 34500}},
        {{56000, 31000}, {70000, 42000}},
    };
    for (size_t i = 0; i < COUNT_OF(kept_clear); i++) {
        if (bounds_hold(kept_clear[i], xz_of(at))) {
            return false;
        }
    }
    return at.y == 0;
}
