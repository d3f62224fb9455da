// Each key of a world file is stored, and a change of it is named.
#include "load/load.h"
#include "store/level.h"
#include "tests/support/test.h"

#include <stdio.h>

struct level_keys {
    const char *top;
    const char *object;
    const char *edge;
    // The description of the change from a level with none of these holds this text.
    const char *change;
};

static struct world *load_with(struct level_keys keys)
{
    char text[1024];
    int length =
        snprintf(text, sizeof text,
                 "{%s \"ground\": [{\"rect\": [0, 0, 9, 9]}], \"objects\": ["
                 "{%s \"id\": \"door\", \"box\": [1, 1, 1], \"at\": [4, 4], \"dynamic\": true},"
                 "{\"id\": \"way\", \"at\": [1, 1], \"graph\": {\"nodes\": [[0, 0, 0], [1, 0, 0]],"
                 "\"edges\": [{%s \"from\": 0, \"to\": 1}]}}]}",
                 keys.top, keys.object, keys.edge);
    struct error error;
    struct world *world = load_world_text(text, (size_t)length, "w.json", &error);
    assert_non_null(world);
    return world;
}

static byte_array encode(const struct world *world)
{
    byte_array bytes = {0};
    assert_true(level_encode(world, &bytes));
    return bytes;
}

static struct world *store_and_read(const struct world *world)
{
    byte_array bytes = encode(world);
    struct world *read = level_decode(bytes_of(&bytes));
    assert_non_null(read);
    ARRAY_FREE(bytes);
    return read;
}

static void every_key_survives_and_its_change_is_named(void **state)
{
    (void)state;
    const struct level_keys cases[] = {
        {"\"areas\": [{\"rect\": [0, 0, 1, 1], \"cost\": 2}],", "", "", "number of areas"},
        {"", "\"sensor\": true,", "", "\"layer\" differs on the object \"door\""},
        {"", "\"lock\": 0,", "", "\"layer\" differs on the object \"door\""},
        {"", "\"layer\": 0,", "", "\"layer\" differs on the object \"door\""},
        {"", "", "\"kind\": \"climb\",", "\"way\" or its model"},
        {"", "", "\"speed\": 2,", "\"way\" or its model"},
        {"", "", "\"lock\": 0,", "\"way\" or its model"},
        {"", "", "\"cost\": 2,", "\"way\" or its model"},
    };
    struct world *plain = load_with((struct level_keys){"", "", "", ""});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct world *world = load_with(cases[i]);
        struct world *read = store_and_read(world);
        struct error change;
        level_describe_change(plain, read, &change);
        assert_non_null(strstr(change.text, cases[i].change));
        world_destroy(read);
        world_destroy(world);
    }
    world_destroy(plain);
}

static void values_are_read_back_as_they_were(void **state)
{
    (void)state;
    struct world *world = load_with(
        (struct level_keys){"\"areas\": [{\"rect\": [0, 0, 1, 1], \"cost\": 2, \"y\": [-1, 3]}],",
                            "\"lock\": 31, \"layer\": 2147483647,",
                            "\"kind\": \"jump\", \"speed\": 7, \"lock\": 5, \"cost\": 0.25,", ""});
    struct world_mesh *mesh = memory_alloc(1, sizeof *mesh);
    const struct point3 corners[] = {{0, 0, 0}, {0, 0, 900}, {900, 0, 0}};
    *mesh = (struct world_mesh){
        .slope_mdeg = MESH_DEFAULT_SLOPE_MDEG, .drop_mm = 2500, .tolerance_mm = 100};
    ARRAY_APPEND(mesh->corners, corners, COUNT_OF(corners));
    ARRAY_PUSH(mesh->double_sided, false);
    ARRAY_PUSH(mesh->costs, 4000);
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_MESH, .mesh = mesh});

    struct world *read = store_and_read(world);
    const struct world_area *area = &read->areas.items[0];
    const struct world_edge *edge = &read->models.items[1].edges.items[0];
    assert_false(read->is_passable);
    assert_true(area->ring.count == 4 && area->cost == 2000);
    assert_true(area->low_y == -1000 && area->high_y == 3000);
    assert_true(object_filter_equal(read->objects.items[0].filter, world->objects.items[0].filter));
    assert_true(edge->kind == LEG_JUMP && edge->speed_mm_s == 7000);
    assert_true(edge->has_lock && edge->lock == 5 && edge->cost == 250);
    assert_int_equal(read->ground.items[1].mesh->drop_mm, 2500);
    assert_int_equal(read->ground.items[1].mesh->tolerance_mm, 100);
    assert_int_equal(read->ground.items[1].mesh->costs.items[0], 4000);
    world_destroy(read);
    world_destroy(world);
}

static void keys_at_their_defaults_change_no_byte(void **state)
{
    (void)state;
    struct world *plain = load_with((struct level_keys){"", "", "", ""});
    struct world *same = load_with((struct level_keys){"\"areas\": [],", "\"sensor\": false,",
                                                       "\"kind\": \"walk\", \"cost\": 1,", ""});
    byte_array bytes[] = {encode(plain), encode(same)};
    assert_true(bytes_equal(bytes_of(&bytes[0]), bytes_of(&bytes[1])));
    ARRAY_FREE(bytes[0]);
    ARRAY_FREE(bytes[1]);
    world_destroy(plain);
    world_destroy(same);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_survives_and_its_change_is_named),
        cmocka_unit_test(values_are_read_back_as_they_were),
        cmocka_unit_test(keys_at_their_defaults_change_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
