// Who hears what: real replicas on a network with no delay, held to a brute-force oracle.
#include "shared/base/random.h"
#include "tests/net/network.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <string.h>

enum {
    STEP_MS = 10,
    RANGE_MM = 12 * 1000,
    STATION_LIMIT = 16,
    ID_LIMIT = 256,
    // A review and a tick, and the steps that a packet takes.
    NOTICE_MS = INTEREST_REVIEW_MS + HUB_TICK_MS + 2 * STEP_MS,
    // The hysteresis, and what the fastest character covers in the time of a spot.
    FAR_MM = RANGE_MM + RANGE_MM / INTEREST_HYSTERESIS_DIVISOR + 4000,
};

static const char ROAD[] = "{'ground': [{'rect': [0, 0, 200, 20]}]}";

// What has come to one station.
struct log {
    uint32_t own;
    uint32_t target;
    int counts[UINT8_MAX];
    int out_of_view;
    // For each character, when it was last not near, and last not far.
    int64_t not_near_ms[ID_LIMIT];
    int64_t not_far_ms[ID_LIMIT];
};

struct trial {
    struct world *world;
    struct nav *nav;
    struct network network;
    struct witness witness;
    struct log logs[STATION_LIMIT];
};

static struct replica *replica_of(const struct trial *trial, size_t station)
{
    return trial->network.stations.items[station]->replica;
}

static void run_for(struct trial *trial, int64_t duration_ms)
{
    for (int64_t ms = 0; ms < duration_ms; ms += STEP_MS) {
        network_step(&trial->network, STEP_MS);
        for (size_t i = 0; i < trial->network.stations.count; i++) {
            struct log *log = &trial->logs[i];
            struct replica_event event;
            while (replica_next_event(replica_of(trial, i), &event)) {
                const struct message *message = event.message;
                log->counts[message->type] += event.kind == REPLICA_RECEIVED;
                log->own = message->type == MESSAGE_JOINED ? message->character.id : log->own;
                log->out_of_view +=
                    (message->type == MESSAGE_CHARACTER_GONE && message->character.out_of_view) ||
                    (message->type == MESSAGE_OBJECT_GONE && message->object.out_of_view);
            }
        }
    }
}

static void ask(struct trial *trial, size_t station, struct message request)
{
    replica_send(replica_of(trial, station), request);
    run_for(trial, HUB_TICK_MS + 2 * STEP_MS);
}

static size_t add_station(struct trial *trial, enum role role, bool trusted)
{
    struct station *station =
        network_join(&trial->network, (struct replica_options){.role = role}, trusted);
    station->up.delay_ms = 0;
    station->down.delay_ms = 0;
    return trial->network.stations.count - 1;
}

static size_t add_player(struct trial *trial, struct point3 start)
{
    size_t station = add_station(trial, ROLE_PLAYER, true);
    ask(trial, station, (struct message){MESSAGE_JOIN, .join = {true, .start = start}});
    return station;
}

// Station 0 is a host.
static struct trial *start(struct world *world, uint64_t seed)
{
    struct trial *trial = memory_alloc(1, sizeof *trial);
    struct hub_options options = {witness_see, .context = &trial->witness,
                                  .view_range_mm = RANGE_MM, .policy.guests_may_spectate = true};
    struct error error;
    trial->world = world;
    trial->witness.world = world;
    trial->nav = nav_create(world, NULL);
    trial->network =
        (struct network){hub_create(world, trial->nav, options, &error), .random = seed};
    assert_non_null(trial->network.hub);
    add_station(trial, ROLE_HOST, true);
    return trial;
}

static void finish(struct trial *trial)
{
    network_finish(&trial->network);
    nav_destroy(trial->nav);
    witness_finish(&trial->witness);
    world_destroy(trial->world);
    free(trial);
}

static void command(struct trial *trial, size_t station, enum message_type type, struct point3 to)
{
    ask(trial, station, (struct message){type, .command = {trial->logs[station].own, .to = to}});
}

static void put_crate(struct trial *trial, const char *name, struct point3 centre)
{
    struct form box = {FORM_BOX, .size_mm = {2000, 2000, 2000}};
    ask(trial, 0,
        (struct message){MESSAGE_PUT, .put = {name, .form = box, .has_at = true, .at = centre}});
}

static bool sees(const struct trial *trial, size_t station, size_t other)
{
    return replica_newest_path(replica_of(trial, station), trial->logs[other].own) != NULL;
}

static void a_walker_comes_into_view_on_its_path_and_leaves_later_than_it_came(void **state)
{
    (void)state;
    struct trial *trial = start(world_of(ROAD), 1);
    size_t stander = add_player(trial, at(100, 10));
    size_t walker = add_player(trial, at(70, 10));
    command(trial, walker, MESSAGE_MOVE, at(112.5, 10));
    run_for(trial, 3000);
    assert_false(sees(trial, stander, walker));
    run_for(trial, 2000);
    const struct replica_path *path =
        replica_newest_path(replica_of(trial, stander), trial->logs[walker].own);
    assert_non_null(path);
    assert_int_equal(path->reason, REASON_MOVE);
    assert_true(point3_equal(path->motion.points.items[0], at(70, 10)));
    run_for(trial, 8000);
    assert_true(sees(trial, stander, walker));
    command(trial, walker, MESSAGE_MOVE, at(114, 10));
    run_for(trial, 2000);
    assert_int_equal(trial->logs[stander].out_of_view, 1);
    command(trial, walker, MESSAGE_MOVE, at(112.5, 10));
    run_for(trial, 2000);
    assert_false(sees(trial, stander, walker));
    assert_int_equal(trial->logs[stander].counts[MESSAGE_CHARACTER], 2);
    finish(trial);
}

static void what_affects_ones_own_path_is_seen_at_any_distance(void **state)
{
    (void)state;
    struct trial *trial = start(world_of(ROAD), 1);
    size_t walker = add_player(trial, at(2, 10));
    size_t other = add_player(trial, at(190, 2));
    put_crate(trial, "passed", at(100, 10));
    put_crate(trial, "aside", at(120, 18));
    assert_int_equal(replica_object_count(replica_of(trial, walker)), 0);
    command(trial, walker, MESSAGE_MOVE, at(198, 10));
    assert_int_equal(replica_object_count(replica_of(trial, walker)), 1);
    put_crate(trial, "dropped", at(180, 10));
    run_for(trial, 2000);
    assert_int_equal(replica_object_count(replica_of(trial, walker)), 2);

    assert_false(sees(trial, walker, other));
    ask(trial, walker,
        (struct message){MESSAGE_FOLLOW,
                         .command = {trial->logs[walker].own, .target = trial->logs[other].own}});
    run_for(trial, 2000);
    assert_true(sees(trial, walker, other));
    command(trial, walker, MESSAGE_STOP, at(0, 0));
    run_for(trial, 60 * 1000);
    assert_false(sees(trial, walker, other));
    assert_int_equal(replica_object_count(replica_of(trial, walker)), 0);
    finish(trial);
}

static void assert_data(struct bytes data, const char *text)
{
    assert_int_equal(data.size, strlen(text));
    assert_memory_equal(data.data, text, data.size);
}

static void data_reaches_whoever_sees_its_bearer(void **state)
{
    (void)state;
    static const uint8_t large[PROTO_DATA_LIMIT + 1];
    struct bytes ada = {(const uint8_t *)"Ada", 3};
    struct trial *trial = start(world_of(ROAD), 1);
    ask(trial, 0, (struct message){MESSAGE_JOIN, .join = {true, at(10, 10), .data = ada}});
    put_crate(trial, "crate", at(10, 15));
    ask(trial, 0, (struct message){MESSAGE_PUT, .put = {"crate", .has_data = true, .data = ada}});
    put_crate(trial, "crate", at(11, 15));
    uint32_t id = trial->logs[0].own;
    const struct replica *near = replica_of(trial, add_player(trial, at(12, 10)));
    size_t far = add_player(trial, at(90, 10));
    assert_data(replica_character_data(near, id), "Ada");
    assert_data(replica_object(near, 1)->data, "Ada");

    struct bytes bea = {(const uint8_t *)"Bea", 3};
    ask(trial, 0, (struct message){MESSAGE_SET_DATA, .command = {id, .data = bea}});
    ask(trial, 0,
        (struct message){MESSAGE_SET_DATA, .command = {id, .data = {large, sizeof large}}});
    ask(trial, far, (struct message){MESSAGE_SET_DATA, .command = {id, .data = ada}});
    ask(trial, 0, (struct message){MESSAGE_PUT, .put = {"crate", .has_data = true}});
    assert_int_equal(trial->logs[0].counts[MESSAGE_ERROR], 1);
    assert_int_equal(trial->logs[far].counts[MESSAGE_ERROR], 1);
    assert_data(replica_character_data(near, id), "Bea");
    assert_non_null(replica_newest_path(near, id));
    assert_int_equal(replica_object(near, 1)->data.size, 0);
    command(trial, far, MESSAGE_TELEPORT, at(8, 10));
    assert_data(replica_character_data(replica_of(trial, far), id), "Bea");
    finish(trial);
}

static void a_view_is_held_to_the_peers_rights(void **state)
{
    (void)state;
    struct trial *trial = start(world_of(RIVER), 1);
    size_t player = add_station(trial, ROLE_PLAYER, false);
    size_t spectator = add_station(trial, ROLE_SPECTATOR, false);
    struct message_view corner = {2000, true, .at = at(20, 0)};
    replica_send(replica_of(trial, spectator), (struct message){MESSAGE_VIEW, .view = corner});
    ask(trial, player, (struct message){MESSAGE_VIEW, .view = corner});
    for (size_t station = player; station <= spectator; station++) {
        ask(trial, station, (struct message){MESSAGE_VIEW, .view.everything = true});
        ask(trial, station, (struct message){MESSAGE_VIEW, .view.range_mm = RANGE_MM + 1});
        assert_true(replica_is_ready(replica_of(trial, station)));
    }
    assert_int_equal(trial->logs[player].counts[MESSAGE_ERROR], 3);
    assert_int_equal(trial->logs[player].counts[MESSAGE_OBJECT], 0);
    assert_int_equal(trial->logs[spectator].counts[MESSAGE_ERROR], 2);
    assert_int_equal(trial->logs[spectator].counts[MESSAGE_OBJECT], 1);

    // An edge's state comes with its object.
    ask(trial, 0, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    assert_int_equal(trial->logs[spectator].counts[MESSAGE_EDGE], 0);
    corner.at = at(20, 20);
    ask(trial, spectator, (struct message){MESSAGE_VIEW, .view = corner});
    assert_int_equal(trial->logs[spectator].counts[MESSAGE_EDGE], 1);

    ask(trial, 0, (struct message){MESSAGE_VIEW, .view = corner});
    assert_int_equal(replica_object_count(replica_of(trial, 0)), 1);
    ask(trial, 0, (struct message){MESSAGE_VIEW, .view.everything = true});
    assert_int_equal(replica_object_count(replica_of(trial, 0)), 2);
    assert_true(replica_is_ready(replica_of(trial, 0)));
    finish(trial);
}

// Returns how many characters the station had to know of.
static int check_view(struct trial *trial, size_t station)
{
    struct log *log = &trial->logs[station];
    int64_t now_ms = trial->network.now_ms;
    struct point3 eye = witness_position(&trial->witness, log->own, now_ms);
    int required = 0;
    for (uint32_t id = 1; id < trial->witness.characters.count; id++) {
        struct sim_pose sighting;
        bool exists = sim_pose_of(hub_sim(trial->network.hub), id, &sighting);
        double distance_mm = exists ? plan_distance(eye, sighting.at) : INFINITY;
        if (distance_mm > RANGE_MM || log->not_near_ms[id] == 0) {
            log->not_near_ms[id] = now_ms;
        }
        if (distance_mm < FAR_MM || id == log->target || log->not_far_ms[id] == 0) {
            log->not_far_ms[id] = now_ms;
        }
        const struct replica_path *path = replica_newest_path(replica_of(trial, station), id);
        if (now_ms - log->not_near_ms[id] > NOTICE_MS) {
            assert_non_null(path);
            required++;
        }
        assert_true(!path || now_ms - log->not_far_ms[id] <= NOTICE_MS + INTEREST_REVIEW_MS);
        int64_t past_ms = now_ms - NOTICE_MS;
        if (path && exists && witness_newest(&trial->witness, id)->motion.start_ms < past_ms) {
            assert_int_equal(path->seq, witness_newest(&trial->witness, id)->seq);
        }
    }
    return required;
}

static void stir(struct trial *trial)
{
    uint64_t *random = &trial->network.random;
    size_t count = trial->network.stations.count;
    size_t station = (size_t)random_between(random, 1, (int64_t)count - 1);
    struct log *log = &trial->logs[station];
    if (trial->network.stations.items[station]->closed || log->own == 0) {
        return;
    }
    struct message message = crowd_command(random, log->own, (uint32_t)count - 1);
    struct sim_pose sighting;
    if (message.type == MESSAGE_FOLLOW && message.command.target != log->own &&
        sim_pose_of(hub_sim(trial->network.hub), message.command.target, &sighting)) {
        log->target = message.command.target;
    }
    replica_send(replica_of(trial, station), message);
    struct point3 points[2];
    replica_send(replica_of(trial, 0), crowd_edit(random, crowd_point(random), points));
    if (count < STATION_LIMIT && random_between(random, 0, 30) == 0) {
        network_drop(trial->network.stations.items[station]);
        replica_send(replica_of(trial, add_station(trial, ROLE_PLAYER, true)),
                     (struct message){.type = MESSAGE_JOIN});
    }
}

static void each_view_holds_what_is_near_and_nothing_that_is_far(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(3); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        struct trial *trial = start(campus_load(), seed);
        for (int i = 0; i < 10; i++) {
            ask(trial, add_station(trial, ROLE_PLAYER, true),
                (struct message){.type = MESSAGE_JOIN});
        }
        int required = 0;
        while (trial->network.now_ms < 60 * 1000) {
            if (trial->network.now_ms % 300 == 0) {
                stir(trial);
            }
            run_for(trial, STEP_MS);
            for (size_t i = 1; i < trial->network.stations.count; i++) {
                if (!trial->network.stations.items[i]->closed && trial->logs[i].own != 0) {
                    required += check_view(trial, i) - 1;
                }
            }
        }
        assert_true(required > 10 * 1000);
        assert_true(trial->logs[1].out_of_view > 0);
        finish(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walker_comes_into_view_on_its_path_and_leaves_later_than_it_came),
        cmocka_unit_test(what_affects_ones_own_path_is_seen_at_any_distance),
        cmocka_unit_test(data_reaches_whoever_sees_its_bearer),
        cmocka_unit_test(a_view_is_held_to_the_peers_rights),
        cmocka_unit_test(each_view_holds_what_is_near_and_nothing_that_is_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
