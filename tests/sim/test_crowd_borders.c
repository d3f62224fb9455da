// Solid characters of two simulations, each of which hears of the other's only after a delay.
#include "proto/batch.h"
#include "shared/base/random.h"
#include "sim/state/authority.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    STEP_MS = 5,
    IDS_EACH = 100,
    UNDONE_WITHIN_MS = 500,
};

struct update {
    int64_t due_ms;
    uint32_t character;
    struct batch batch;
};

struct border;

struct node {
    struct border *border;
    struct nav *nav;
    struct sim *sim;
    // What this node has sent, and how much of that has arrived.
    ARRAY(struct update) sent;
    size_t delivered;
};

struct border {
    struct world *world;
    struct node nodes[2];
    // Each character as its holder has it.
    struct tracks tracks;
    int64_t now_ms;
    int64_t delay_ms;
};

static void emit(void *context, const struct sim_event *event)
{
    struct node *node = context;
    const struct message *message = event->message;
    uint32_t id = message->type == MESSAGE_PATH ? message->path.character : message->character.id;
    assert_int_not_equal(message->type, MESSAGE_ERROR);
    if (event->peer != SIM_EVERYONE || !authority_is_held_here(node->sim, id)) {
        return;
    }
    tracks_see(&node->border->tracks, event);
    struct update update = {event->time_ms + node->border->delay_ms, .character = id};
    if (message->type == MESSAGE_PATH && message->path.seq == 1) {
        authority_introduce(node->sim, id, &update.batch);
    } else {
        batch_add(&update.batch, message);
    }
    ARRAY_PUSH(node->sent, update);
}

static void apply(struct node *node, struct sim_input input)
{
    input.time_ms = node->border->now_ms;
    sim_apply(node->sim, &input);
}

static struct border *border_create(const char *json, int64_t delay_ms)
{
    struct border *border = memory_alloc(1, sizeof *border);
    struct error error;
    border->world = world_of(json);
    border->tracks.world = border->world;
    border->delay_ms = delay_ms;
    for (uint32_t i = 0; i < 2; i++) {
        struct node *node = &border->nodes[i];
        *node = (struct node){border, .nav = nav_create(border->world, NULL)};
        node->sim = sim_create(border->world, node->nav,
                               (struct sim_options){.emit = emit, .context = node}, &error);
        apply(node, (struct sim_input){SIM_INPUT_ENTER,
                                       .rights = {IDS_EACH, 10000, .place = true, .edit = true}});
        apply(node, (struct sim_input){SIM_INPUT_IDS, .character = 1 + i * IDS_EACH,
                                       .id_count = IDS_EACH});
    }
    return border;
}

static void border_destroy(struct border *border)
{
    for (size_t i = 0; i < 2; i++) {
        struct node *node = &border->nodes[i];
        for (size_t j = 0; j < node->sent.count; j++) {
            batch_finish(&node->sent.items[j].batch);
        }
        ARRAY_FREE(node->sent);
        sim_destroy(node->sim);
        nav_destroy(node->nav);
    }
    tracks_finish(&border->tracks);
    world_destroy(border->world);
    free(border);
}

static void run(struct border *border, int64_t duration_ms)
{
    for (int64_t end_ms = border->now_ms + duration_ms; border->now_ms < end_ms;) {
        border->now_ms += STEP_MS;
        for (size_t i = 0; i < 2; i++) {
            struct node *from = &border->nodes[i];
            apply(from, (struct sim_input){.kind = SIM_INPUT_TIME});
            for (; from->delivered < from->sent.count &&
                   from->sent.items[from->delivered].due_ms <= border->now_ms;
                 from->delivered++) {
                struct update *update = &from->sent.items[from->delivered];
                apply(&border->nodes[1 - i],
                      (struct sim_input){SIM_INPUT_GHOST, .peer = SIM_NOBODY,
                                         .character = update->character,
                                         .bytes = batch_bytes(&update->batch)});
            }
        }
    }
}

static void ask(struct border *border, uint32_t node, struct message message)
{
    apply(&border->nodes[node], (struct sim_input){SIM_INPUT_REQUEST, .message = &message});
}

static void join(struct border *border, uint32_t node, struct point3 start)
{
    ask(border, node, (struct message){MESSAGE_JOIN, .join = {true, .start = start}});
}

static void order(struct border *border, enum message_type type, uint32_t id, struct point3 to)
{
    ask(border, id / IDS_EACH, (struct message){type, .command = {id, .to = to}});
}

static void assert_at(const struct border *border, uint32_t id, struct point3 place, int within_mm)
{
    struct sim_pose pose;
    assert_true(sim_pose_of(border->nodes[id / IDS_EACH].sim, id, &pose));
    ASSERT_NEAR(pose.at, place, within_mm);
}

static void two_of_different_nodes_pass_each_other_without_touching(void **state)
{
    (void)state;
    for (int64_t delay_ms = 5; delay_ms <= 160; delay_ms *= 2) {
        struct border *border = border_create(FIELD, delay_ms);
        join(border, 0, at(10, 10));
        join(border, 1, at(30, 10));
        run(border, 200);
        order(border, MESSAGE_MOVE, 1, at(34, 10));
        order(border, MESSAGE_MOVE, IDS_EACH + 1, at(6, 10));
        run(border, 7000);
        assert_apart(tracks_closest(&border->tracks, 0, (double)border->now_ms));
        assert_at(border, 1, at(34, 10), 0);
        assert_at(border, IDS_EACH + 1, at(6, 10), 0);
        border_destroy(border);
    }
}

static void two_that_start_on_one_spot_are_parted_and_only_one_moves(void **state)
{
    (void)state;
    struct border *border = border_create(FIELD, 50);
    join(border, 0, at(20, 10));
    join(border, 1, at(20, 10));
    run(border, 2000);
    assert_true(tracks_closest(&border->tracks, 0, 10).gap_mm < 0);
    assert_apart(tracks_closest(&border->tracks, UNDONE_WITHIN_MS, 2000));
    assert_at(border, 1, at(20, 10), 0);
    border_destroy(border);
}

static void idle_character_of_another_node_lets_a_walker_through_and_goes_back(void **state)
{
    (void)state;
    const struct {
        const char *world;
        struct point3 idler;
        struct point3 goal;
    } scenes[] = {
        {"{'ground': [{'rect': [0, 0, 16, 16]}, {'rect': [16, 7.4, 16.5, 8.6]}, "
         "{'rect': [16.5, 0, 30, 16]}]}",
         at(16.25, 8), at(28, 8)},
        {"{'ground': [{'rect': [0, 0, 10, 12]}, {'rect': [10, 5.4, 22, 6.6]}, "
         "{'rect': [22, 0, 32, 12]}]}",
         at(17, 6), at(30, 6)},
        {"{'ground': [{'rect': [0, 0, 10, 12]}, {'rect': [10, 5.4, 22, 6.6]}, "
         "{'rect': [20.8, 5.4, 22, 16]}, {'rect': [14, 16, 30, 26]}]}",
         at(17, 6), at(26, 22)},
    };
    for (uint32_t i = 0; i < 4 * COUNT_OF(scenes); i++) {
        print_message("case %" PRIu32 "\n", i);
        uint32_t node = i % 2;
        struct border *border = border_create(scenes[i / 4].world, i % 4 < 2 ? 5 : 100);
        join(border, node, at(3, 8));
        join(border, 1 - node, scenes[i / 4].idler);
        run(border, 200);
        order(border, MESSAGE_MOVE, node * IDS_EACH + 1, scenes[i / 4].goal);
        run(border, 25000);
        assert_at(border, node * IDS_EACH + 1, scenes[i / 4].goal, 0);
        run(border, 10000);
        assert_at(border, (1 - node) * IDS_EACH + 1, scenes[i / 4].idler, 0);
        assert_apart(tracks_closest(&border->tracks, 0, (double)border->now_ms));
        border_destroy(border);
    }
}

// The longest time for which any one pair overlaps.
static int64_t longest_overlap_ms(const struct border *border, uint32_t count)
{
    int64_t longest_ms = 0;
    for (uint32_t pair = 0; pair < count * count; pair++) {
        const struct track *a = &border->tracks.by_id.items[1 + pair % count];
        const struct track *b = &border->tracks.by_id.items[IDS_EACH + 1 + pair / count];
        for (int64_t time_ms = 0, apart_ms = 0; time_ms < border->now_ms; time_ms += 10) {
            struct track_point first = track_at(a, (double)time_ms);
            struct track_point second = track_at(b, (double)time_ms);
            bool is_apart =
                hypot(first.x - second.x, first.z - second.z) >= a->radius_mm + b->radius_mm;
            apart_ms = is_apart ? time_ms : apart_ms;
            longest_ms = max_i64(longest_ms, time_ms - apart_ms);
        }
    }
    return longest_ms;
}

static void overlap_in_a_crowd_at_a_border_is_undone_within_half_a_second(void **state)
{
    (void)state;
    const uint32_t count = 10;
    for (uint64_t seed = seeds_first(); seed < seeds_end(6); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        uint64_t random = seed;
        struct border *border = border_create(ROOMS, random_between(&random, 5, 100));
        for (uint32_t i = 0; i < 2 * count; i++) {
            join(border, i % 2, at(i % 2 ? 24 : 16, 5 + i * 0.5));
        }
        for (int i = 0; i < 100; i++) {
            uint32_t id =
                (uint32_t)(i % 2 * IDS_EACH) + (uint32_t)random_between(&random, 1, count);
            struct point3 to = {(int32_t)random_between(&random, 14000, 26000), 0, 0};
            to.z = (int32_t)random_between(&random, 7000, 13000);
            order(border, i % 5 == 0 ? MESSAGE_STOP : MESSAGE_MOVE, id, to);
            run(border, 80);
        }
        for (uint32_t i = 0; i < 2 * count; i++) {
            order(border, MESSAGE_MOVE, i % 2 * IDS_EACH + 1 + i / 2,
                  at(i % 2 ? 5 : 35, 1 + i * 0.9));
        }
        run(border, 60000);
        assert_in_range(longest_overlap_ms(border, count), 0, UNDONE_WITHIN_MS);
        for (uint32_t i = 0; i < 2 * count; i++) {
            assert_at(border, i % 2 * IDS_EACH + 1 + i / 2, at(i % 2 ? 5 : 35, 1 + i * 0.9), 0);
        }
        border_destroy(border);
    }
}

// Characters that were stored while they could pass through each other may all be on one spot.
static void characters_that_are_imported_onto_one_spot_are_parted(void **state)
{
    (void)state;
    struct rig *old = rig_create("{'solid': false, 'ground': [{'rect': [0, 0, 40, 20]}]}");
    struct border *border = border_create(FIELD, 0);
    for (int i = 0; i < 20; i++) {
        byte_array bytes = {0};
        uint32_t id = rig_join(old, at(20, 10));
        authority_export(old->sim, id, &bytes);
        apply(&border->nodes[0],
              (struct sim_input){SIM_INPUT_IMPORT, .character = id, .bytes = bytes_of(&bytes),
                                 .import = i % 2 ? SIM_IMPORT_UNCHANGED : SIM_IMPORT_FAILED_OVER});
        ARRAY_FREE(bytes);
    }
    for (uint32_t pair = 0; pair < 20 * 20; pair++) {
        struct sim_pose a;
        struct sim_pose b;
        assert_true(sim_pose_of(border->nodes[0].sim, 1 + pair % 20, &a) && !a.pinned);
        assert_true(sim_pose_of(border->nodes[0].sim, 1 + pair / 20, &b));
        assert_true(pair % 20 == pair / 20 || plan_distance(a.at, b.at) >= 800);
    }
    border_destroy(border);
    rig_destroy(old);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_of_different_nodes_pass_each_other_without_touching),
        cmocka_unit_test(two_that_start_on_one_spot_are_parted_and_only_one_moves),
        cmocka_unit_test(idle_character_of_another_node_lets_a_walker_through_and_goes_back),
        cmocka_unit_test(overlap_in_a_crowd_at_a_border_is_undone_within_half_a_second),
        cmocka_unit_test(characters_that_are_imported_onto_one_spot_are_parted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
