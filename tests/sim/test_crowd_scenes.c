// Whole crowds: the scenes of cases/crowds.json, and seeded ones with every way of moving. Everyone
// arrives, nobody overlaps, and a witness finds nobody in a wall or an object.
#include "load/load.h"
#include "shared/base/random.h"
#include "shared/geometry/cost.h"
#include "tests/sim/crowd_scene.h"
#include "tests/sim/rig.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    // The trouble lasts this long, and then everyone is given a place of its own.
    TROUBLE_MS = 8000,
    LIMIT_MS = 300 * 1000,
    // Someone who has not yet had its own last order may be standing on that place.
    ARRIVED_WITHIN_MM = 2500,
    PLACE_SPACING_MM = 2200,
};

static void print_places(const struct tracks *tracks)
{
    for (size_t id = 1; id < tracks->by_id.count; id++) {
        const struct track *track = &tracks->by_id.items[id];
        struct track_point last = ARRAY_LAST(track->points);
        print_message("%zu, of radius %d, is at %.0f,%.0f,%.0f from %.0f ms\n", id,
                      track->radius_mm, last.x, last.y, last.z, last.time_ms);
    }
}

// A scene must come to an end by itself, so that nobody is left dithering or trying again.
static void play(struct crowd_scene *scene, const char *name)
{
    struct tracks tracks = {0};
    struct scene_figures figures = crowd_scene_play(scene, true, &tracks);
    if (figures.arrived < figures.ordered || figures.run_s * 1000 >= (double)scene->limit_ms) {
        print_places(&tracks);
        fail_msg("%s: %zu of %zu have arrived after %.0f s; one who has not is %u", name,
                 figures.arrived, figures.ordered, figures.run_s, figures.straggler);
    }
    assert_apart(figures.closest);
    tracks_finish(&tracks);
    crowd_scene_finish(scene);
}

static void every_scene_of_the_cases_ends_with_everyone_arrived(void **state)
{
    (void)state;
    json_t *cases = json_load_file(CASES "/crowds.json", 0, NULL);
    const json_t *scenes = json_object_get(cases, "scenes");
    assert_true(json_array_size(scenes) > 0);
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        const json_t *json = json_array_get(scenes, i);
        const char *name = json_string_value(json_object_get(json, "name"));
        struct crowd_scene scene = crowd_scene_read(json, CASES "/crowds.json");
        print_message("%s\n", name);
        play(&scene, name);
    }
    json_decref(cases);
}

// Characters go back and forth between two areas of a world, which lie at two heights.
struct setting {
    struct world *world;
    struct bounds areas[2];
    int32_t heights_mm[2];
    int64_t most_characters;
    // Things land on characters and drive among them.
    bool has_objects;
};

#define RADII "'radii': [0.4, 0.25, 0.6], "
#define WEST             \
    {                    \
        {1500, 1500},    \
        {                \
            12500, 18500 \
        }                \
    }
#define EAST             \
    {                    \
        {27500, 1500},   \
        {                \
            38500, 18500 \
        }                \
    }

static struct setting rooms_with_a_door(uint64_t seed)
{
    uint64_t *random = &seed;
    char json[300];
    double half_m = (double)random_between(random, 650, 1500) / 1000;
    double depth_m = (double)random_between(random, 200, 4000) / 1000;
    snprintf(json, sizeof json,
             "{" RADII "'ground': [{'rect': [0, 0, %g, 20]}, {'rect': [0, %g, 40, %g]},"
             " {'rect': [%g, 0, 40, 20]}]}",
             20 - depth_m, 10 - half_m, 10 + half_m, 20 + depth_m);
    return (struct setting){world_of(json), {WEST, EAST}, {0, 0}, 30, true};
}

static struct setting banks_with_a_bridge(uint64_t seed)
{
    (void)seed;
    struct world *world = world_of(
        "{" RADII "'ground': [{'rect': [0, 0, 16, 20]}, {'rect': [24, 0, 40, 20]}], 'objects':"
        " [{'id': 'bridge', 'at': [20, 0, 10], 'graph': {'nodes': [[-5,0,0], [-2,1,0], [2,1,1], "
        "[5,0,1]],"
        " 'edges': [{'from': 0, 'to': 1}, {'from': 1, 'to': 2}, {'from': 2, 'to': 3}]}}]}");
    return (struct setting){world, {WEST, EAST}, {0, 0}, 16, false};
}

// The upper floor lies over half of the lower one.
static struct setting floors_with_a_stair(uint64_t seed)
{
    (void)seed;
    struct world *world = world_of(
        "{" RADII
        "'ground': [{'rect': [0, 0, 40, 20]}, {'rect': [20, 0, 40, 20], 'y': 3}], 'objects':"
        " [{'id': 'stair', 'at': [0, 0, 10], 'graph': {'nodes': [[14,0,0], [21,3,0]],"
        " 'edges': [{'from': 0, 'to': 1}]}}]}");
    return (struct setting){world, {EAST, EAST}, {0, 3000}, 16, false};
}

// The zone planner serves it, since it has a cost. A wall with a gap of 2 m runs down its middle.
static struct setting grid_with_a_swamp(uint64_t seed)
{
    uint64_t *random = &seed;
    struct world *world = world_of("{" RADII "'ground': [{'rect': [0, 0, 1, 1]}]}");
    struct world_grid grid = {.columns = 40, .rows = 20, .cell_mm = 1000};
    int64_t gap = random_between(random, 2, 16);
    grid.cells = memory_alloc(40, 20);
    for (int i = 0; i < 40 * 20; i++) {
        bool is_wall = i % 40 == 20 && i / 40 != gap && i / 40 != gap + 1;
        grid.cells[i] = is_wall ? 0 : 1 + (i % 40 / 3 == 5 && i / 40 / 4 == 2);
    }
    ARRAY_PUSH(grid.costs, COST_PLAIN);
    ARRAY_PUSH(grid.costs, 4 * COST_PLAIN);
    ARRAY_FREE(world->ground.items[0].rings.items[0]);
    ARRAY_FREE(world->ground.items[0].rings);
    world->ground.items[0] = (struct world_ground){.kind = GROUND_GRID, .grid = grid};
    return (struct setting){world, {WEST, EAST}, {0, 0}, 24, true};
}

// A mesh of two storeys, with a flight of real steps between them.
static struct setting house_with_steps(uint64_t seed)
{
    if (!HAS_MESHES) {
        return floors_with_a_stair(seed);
    }
    struct world *world =
        world_of("{'radii': [0.4, 0.25], 'ground': [{'mesh': '" CASES "/landing.obj'}]}");
    return (struct setting){world,
                            {{{1000, 1000}, {7000, 9000}}, {{15000, 1000}, {21000, 9000}}},
                            {0, 2000},
                            10,
                            false};
}

static struct point3 draw_point(uint64_t *random, const struct setting *setting, int64_t side)
{
    struct bounds area = setting->areas[side];
    int32_t x = (int32_t)random_between(random, area.min.x, area.max.x);
    return (struct point3){x, setting->heights_mm[side],
                           (int32_t)random_between(random, area.min.z, area.max.z)};
}

static struct message draw_command(uint64_t *random, const struct setting *setting, uint32_t id,
                                   uint32_t count)
{
    static const enum message_type types[] = {MESSAGE_MOVE,  MESSAGE_MOVE,  MESSAGE_MOVE,
                                              MESSAGE_STEER, MESSAGE_STEER, MESSAGE_FOLLOW,
                                              MESSAGE_SPEED, MESSAGE_STOP,  MESSAGE_TELEPORT};
    struct message message = {types[random_between(random, 0, COUNT_OF(types) - 1)],
                              .command.character = id};
    message.command.to = draw_point(random, setting, random_between(random, 0, 1));
    message.command.direction =
        point2_rotate((struct point2){1000, 0}, (int32_t)random_between(random, 0, FULL_TURN_MDEG));
    message.command.target = id % count + 1;
    message.command.distance_mm = (int32_t)random_between(random, 0, 3000);
    message.command.speed_mm_s = (int32_t)random_between(random, 1500, 12000);
    return message;
}

// A crate lands in the crowd and is taken away. A cart drives before the door for good.
static void add_objects(struct crowd_scene *scene, uint64_t *random, const struct setting *setting)
{
    static struct point3 lane[2];
    int32_t x = (int32_t)random_between(random, 14200, 14800);
    lane[0] = (struct point3){x, 0, 1000};
    lane[1] = (struct point3){x, 0, 19000};
    struct message_put cart = {"cart", .form = {SHAPE_SPEC_BOX, .size_mm = {1000, 1000, 1500}},
                               .has_patrol = true, .patrol = {lane, 2},
                               .patrol_speed_mm_s = (int32_t)random_between(random, 500, 3000)};
    struct message_put crate = {"crate", .form = {SHAPE_SPEC_BOX, .size_mm = {4000, 1000, 3000}},
                                .has_at = true, .at = draw_point(random, setting, 0)};
    if (random_between(random, 0, 1) == 0) {
        crowd_scene_add_order(scene, 0, (struct message){MESSAGE_PUT, .put = cart});
    }
    crowd_scene_add_order(scene, random_between(random, 0, TROUBLE_MS / 2),
                          (struct message){MESSAGE_PUT, .put = crate});
    crowd_scene_add_order(scene, TROUBLE_MS, (struct message){MESSAGE_REMOVE, .remove = {"crate"}});
}

static struct point3 own_place(const struct setting *setting, uint32_t id)
{
    struct bounds area = setting->areas[id % 2];
    int32_t columns = (area.max.x - area.min.x) / PLACE_SPACING_MM + 1;
    int32_t number = (int32_t)id / 2;
    return (struct point3){area.min.x + number % columns * PLACE_SPACING_MM,
                           setting->heights_mm[id % 2],
                           area.max.z - number / columns * PLACE_SPACING_MM};
}

static struct crowd_scene draw_scene(uint64_t seed)
{
    static struct setting (*const settings[])(uint64_t) = {rooms_with_a_door, banks_with_a_bridge,
                                                           rooms_with_a_door, floors_with_a_stair,
                                                           grid_with_a_swamp, house_with_steps};
    uint64_t random = seed;
    struct setting setting = settings[seed % COUNT_OF(settings)](~seed);
    struct crowd_scene scene = {setting.world, .limit_ms = LIMIT_MS,
                                .arrived_within_mm = ARRIVED_WITHIN_MM};
    uint32_t count = (uint32_t)random_between(&random, 4, setting.most_characters);
    for (uint32_t id = 1; id <= count; id++) {
        struct scene_character character = {
            .start = draw_point(&random, &setting, random_between(&random, 0, 1))};
        character.radius_mm =
            setting.world->radii_mm
                .items[random_between(&random, 0, (int64_t)setting.world->radii_mm.count - 1)];
        character.speed_mm_s = (int32_t)random_between(&random, 1500, 6000);
        character.is_firm = random_between(&random, 0, 5) == 0;
        ARRAY_PUSH(scene.characters, character);
        for (int64_t time_ms = random_between(&random, 0, 500); time_ms < TROUBLE_MS;
             time_ms += random_between(&random, 300, 5000)) {
            crowd_scene_add_order(&scene, time_ms, draw_command(&random, &setting, id, count));
        }
        crowd_scene_add_order(
            &scene, TROUBLE_MS + random_between(&random, 1, 300),
            (struct message){MESSAGE_MOVE, .command = {id, .to = own_place(&setting, id)}});
    }
    if (setting.has_objects) {
        add_objects(&scene, &random, &setting);
    }
    return scene;
}

static void seeded_crowd_with_every_way_of_moving_ends_with_everyone_arrived(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(24); seed++) {
        struct crowd_scene scene = draw_scene(seed);
        print_message("seed %" PRIu64 "\n", seed);
        play(&scene, "the seeded scene");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_of_the_cases_ends_with_everyone_arrived),
        cmocka_unit_test(seeded_crowd_with_every_way_of_moving_ends_with_everyone_arrived),
    };
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
