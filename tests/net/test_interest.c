// Interest management: real replicas on a network with no delay, held to a brute-force oracle.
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
    CLIENT_LIMIT = 16,
    ID_LIMIT = 256,
    // A client learns of a change within one review, one tick, and the steps that a packet takes.
    NOTICE_MS = INTEREST_REVIEW_MS + GATEWAY_TICK_MS + 2 * STEP_MS,
    // This allows for the hysteresis, and for the fastest character's travel between updates.
    FAR_MM = RANGE_MM + RANGE_MM / INTEREST_HYSTERESIS_DIVISOR + 4000,
};

static const char ROAD[] = "{'ground': [{'rect': [0, 0, 200, 20]}]}";

// What one client has received.
struct log {
    uint32_t own;
    uint32_t target;
    int counts[UINT8_MAX];
    int out_of_view;
    // For each character, when it was last not near, and last not far.
    int64_t not_near_ms[ID_LIMIT];
    int64_t not_far_ms[ID_LIMIT];
};

struct fixture {
    struct world *world;
    struct nav *nav;
    struct network network;
    struct witness witness;
    struct log logs[CLIENT_LIMIT];
};

static struct replica *replica_of(const struct fixture *fixture, size_t client)
{
    return fixture->network.clients.items[client]->replica;
}

static void run_for(struct fixture *fixture, int64_t duration_ms)
{
    for (int64_t ms = 0; ms < duration_ms; ms += STEP_MS) {
        network_step(&fixture->network, STEP_MS);
        for (size_t i = 0; i < fixture->network.clients.count; i++) {
            struct log *log = &fixture->logs[i];
            struct replica_event event;
            while (replica_next_event(replica_of(fixture, i), &event)) {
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

static void ask(struct fixture *fixture, size_t client, struct message request)
{
    replica_send(replica_of(fixture, client), request);
    run_for(fixture, GATEWAY_TICK_MS + 2 * STEP_MS);
}

static size_t add_client(struct fixture *fixture, enum role role, bool trusted)
{
    struct client *client =
        network_join(&fixture->network, (struct replica_options){.role = role}, trusted);
    client->up.delay_ms = 0;
    client->down.delay_ms = 0;
    return fixture->network.clients.count - 1;
}

static size_t add_player(struct fixture *fixture, struct point3 start)
{
    size_t client = add_client(fixture, ROLE_PLAYER, true);
    ask(fixture, client, (struct message){MESSAGE_JOIN, .join = {true, .start = start}});
    return client;
}

// Client 0 is a host.
static struct fixture *start(struct world *world, uint64_t seed)
{
    struct fixture *fixture = memory_alloc(1, sizeof *fixture);
    struct gateway_options options = {witness_see, .context = &fixture->witness,
                                      .view_range_mm = RANGE_MM,
                                      .policy.guests_may_spectate = true};
    struct error error;
    fixture->world = world;
    fixture->witness.world = world;
    fixture->nav = nav_create(world, NULL);
    fixture->network =
        (struct network){gateway_create(world, fixture->nav, options, &error), .random = seed};
    assert_non_null(fixture->network.gateway);
    add_client(fixture, ROLE_HOST, true);
    return fixture;
}

static void finish(struct fixture *fixture)
{
    network_finish(&fixture->network);
    nav_destroy(fixture->nav);
    witness_finish(&fixture->witness);
    world_destroy(fixture->world);
    free(fixture);
}

static void command(struct fixture *fixture, size_t client, enum message_type type,
                    struct point3 to)
{
    ask(fixture, client, (struct message){type, .command = {fixture->logs[client].own, .to = to}});
}

static void put_crate(struct fixture *fixture, const char *name, struct point3 centre)
{
    struct shape_spec box = {SHAPE_SPEC_BOX, .size_mm = {2000, 2000, 2000}};
    ask(fixture, 0,
        (struct message){MESSAGE_PUT, .put = {name, .form = box, .has_at = true, .at = centre}});
}

static bool sees(const struct fixture *fixture, size_t client, size_t other)
{
    return replica_newest_path(replica_of(fixture, client), fixture->logs[other].own) != NULL;
}

static void a_character_comes_into_view_on_its_path_and_leaves_later_than_it_came(void **state)
{
    (void)state;
    struct fixture *fixture = start(world_of(ROAD), 1);
    size_t stander = add_player(fixture, at(100, 10));
    size_t mover = add_player(fixture, at(70, 10));
    command(fixture, mover, MESSAGE_MOVE, at(112.5, 10));
    run_for(fixture, 3000);
    assert_false(sees(fixture, stander, mover));
    run_for(fixture, 2000);
    const struct replica_path *path =
        replica_newest_path(replica_of(fixture, stander), fixture->logs[mover].own);
    assert_non_null(path);
    assert_int_equal(path->reason, REASON_MOVE);
    assert_true(point3_equal(path->motion.points.items[0], at(70, 10)));
    run_for(fixture, 8000);
    assert_true(sees(fixture, stander, mover));
    command(fixture, mover, MESSAGE_MOVE, at(114, 10));
    run_for(fixture, 2000);
    assert_int_equal(fixture->logs[stander].out_of_view, 1);
    command(fixture, mover, MESSAGE_MOVE, at(112.5, 10));
    run_for(fixture, 2000);
    assert_false(sees(fixture, stander, mover));
    assert_int_equal(fixture->logs[stander].counts[MESSAGE_CHARACTER], 2);
    finish(fixture);
}

static void what_affects_ones_own_path_is_seen_at_any_distance(void **state)
{
    (void)state;
    struct fixture *fixture = start(world_of(ROAD), 1);
    size_t mover = add_player(fixture, at(2, 10));
    size_t other = add_player(fixture, at(190, 2));
    put_crate(fixture, "passed", at(100, 10));
    put_crate(fixture, "aside", at(120, 18));
    assert_int_equal(replica_object_count(replica_of(fixture, mover)), 0);
    command(fixture, mover, MESSAGE_MOVE, at(198, 10));
    assert_int_equal(replica_object_count(replica_of(fixture, mover)), 1);
    put_crate(fixture, "dropped", at(180, 10));
    run_for(fixture, 2000);
    assert_int_equal(replica_object_count(replica_of(fixture, mover)), 2);

    assert_false(sees(fixture, mover, other));
    ask(fixture, mover,
        (struct message){MESSAGE_FOLLOW, .command = {fixture->logs[mover].own,
                                                     .target = fixture->logs[other].own}});
    run_for(fixture, 2000);
    assert_true(sees(fixture, mover, other));
    command(fixture, mover, MESSAGE_STOP, at(0, 0));
    run_for(fixture, 60 * 1000);
    assert_false(sees(fixture, mover, other));
    assert_int_equal(replica_object_count(replica_of(fixture, mover)), 0);
    finish(fixture);
}

static void assert_data(struct bytes data, const char *text)
{
    assert_int_equal(data.size, strlen(text));
    assert_memory_equal(data.data, text, data.size);
}

static void data_reaches_whoever_sees_its_character(void **state)
{
    (void)state;
    static const uint8_t large[PROTO_DATA_LIMIT + 1];
    struct bytes ada = {(const uint8_t *)"Ada", 3};
    struct fixture *fixture = start(world_of(ROAD), 1);
    ask(fixture, 0, (struct message){MESSAGE_JOIN, .join = {true, at(10, 10), .data = ada}});
    put_crate(fixture, "crate", at(10, 15));
    ask(fixture, 0, (struct message){MESSAGE_PUT, .put = {"crate", .has_data = true, .data = ada}});
    put_crate(fixture, "crate", at(11, 15));
    uint32_t id = fixture->logs[0].own;
    const struct replica *near = replica_of(fixture, add_player(fixture, at(12, 10)));
    size_t far = add_player(fixture, at(90, 10));
    assert_data(replica_character_data(near, id), "Ada");
    assert_data(replica_object(near, 1)->data, "Ada");

    struct bytes bea = {(const uint8_t *)"Bea", 3};
    ask(fixture, 0, (struct message){MESSAGE_SET_DATA, .command = {id, .data = bea}});
    ask(fixture, 0,
        (struct message){MESSAGE_SET_DATA, .command = {id, .data = {large, sizeof large}}});
    ask(fixture, far, (struct message){MESSAGE_SET_DATA, .command = {id, .data = ada}});
    ask(fixture, 0, (struct message){MESSAGE_PUT, .put = {"crate", .has_data = true}});
    assert_int_equal(fixture->logs[0].counts[MESSAGE_ERROR], 1);
    assert_int_equal(fixture->logs[far].counts[MESSAGE_ERROR], 1);
    assert_data(replica_character_data(near, id), "Bea");
    assert_non_null(replica_newest_path(near, id));
    assert_int_equal(replica_object(near, 1)->data.size, 0);
    command(fixture, far, MESSAGE_TELEPORT, at(8, 10));
    assert_data(replica_character_data(replica_of(fixture, far), id), "Bea");
    finish(fixture);
}

static void a_view_is_held_to_the_peers_rights(void **state)
{
    (void)state;
    struct fixture *fixture = start(world_of(RIVER), 1);
    size_t player = add_client(fixture, ROLE_PLAYER, false);
    size_t spectator = add_client(fixture, ROLE_SPECTATOR, false);
    struct message_view corner = {2000, true, .at = at(20, 0)};
    replica_send(replica_of(fixture, spectator), (struct message){MESSAGE_VIEW, .view = corner});
    ask(fixture, player, (struct message){MESSAGE_VIEW, .view = corner});
    for (size_t client = player; client <= spectator; client++) {
        ask(fixture, client, (struct message){MESSAGE_VIEW, .view.everything = true});
        ask(fixture, client, (struct message){MESSAGE_VIEW, .view.range_mm = RANGE_MM + 1});
        assert_true(replica_is_ready(replica_of(fixture, client)));
    }
    assert_int_equal(fixture->logs[player].counts[MESSAGE_ERROR], 3);
    assert_int_equal(fixture->logs[player].counts[MESSAGE_OBJECT], 0);
    assert_int_equal(fixture->logs[spectator].counts[MESSAGE_ERROR], 2);
    assert_int_equal(fixture->logs[spectator].counts[MESSAGE_OBJECT], 1);

    // An edge's state comes with its object.
    ask(fixture, 0, (struct message){MESSAGE_SET_EDGE, .edge = {"far", 1, false}});
    assert_int_equal(fixture->logs[spectator].counts[MESSAGE_EDGE], 0);
    corner.at = at(20, 20);
    ask(fixture, spectator, (struct message){MESSAGE_VIEW, .view = corner});
    assert_int_equal(fixture->logs[spectator].counts[MESSAGE_EDGE], 1);

    ask(fixture, 0, (struct message){MESSAGE_VIEW, .view = corner});
    assert_int_equal(replica_object_count(replica_of(fixture, 0)), 1);
    ask(fixture, 0, (struct message){MESSAGE_VIEW, .view.everything = true});
    assert_int_equal(replica_object_count(replica_of(fixture, 0)), 2);
    assert_true(replica_is_ready(replica_of(fixture, 0)));
    finish(fixture);
}

// Returns how many characters the client had to know of.
static int check_view(struct fixture *fixture, size_t client)
{
    struct log *log = &fixture->logs[client];
    int64_t now_ms = fixture->network.now_ms;
    struct point3 eye = witness_position(&fixture->witness, log->own, now_ms);
    int checked = 0;
    for (uint32_t id = 1; id < fixture->witness.characters.count; id++) {
        struct sim_pose pose;
        bool exists = sim_pose_of(gateway_sim(fixture->network.gateway), id, &pose);
        double distance_mm = exists ? plan_distance(eye, pose.at) : INFINITY;
        if (distance_mm > RANGE_MM || log->not_near_ms[id] == 0) {
            log->not_near_ms[id] = now_ms;
        }
        if (distance_mm < FAR_MM || id == log->target || log->not_far_ms[id] == 0) {
            log->not_far_ms[id] = now_ms;
        }
        const struct replica_path *path = replica_newest_path(replica_of(fixture, client), id);
        if (now_ms - log->not_near_ms[id] > NOTICE_MS) {
            assert_non_null(path);
            checked++;
        }
        assert_true(!path || now_ms - log->not_far_ms[id] <= NOTICE_MS + INTEREST_REVIEW_MS);
        int64_t past_ms = now_ms - NOTICE_MS;
        if (path && exists && witness_newest(&fixture->witness, id)->motion.start_ms < past_ms) {
            assert_int_equal(path->seq, witness_newest(&fixture->witness, id)->seq);
        }
    }
    return checked;
}

static void act_at_random(struct fixture *fixture)
{
    uint64_t *random = &fixture->network.random;
    size_t count = fixture->network.clients.count;
    size_t client = (size_t)random_between(random, 1, (int64_t)count - 1);
    struct log *log = &fixture->logs[client];
    if (fixture->network.clients.items[client]->closed || log->own == 0) {
        return;
    }
    struct message message = crowd_command(random, log->own, (uint32_t)count - 1);
    struct sim_pose pose;
    if (message.type == MESSAGE_FOLLOW && message.command.target != log->own &&
        sim_pose_of(gateway_sim(fixture->network.gateway), message.command.target, &pose)) {
        log->target = message.command.target;
    }
    replica_send(replica_of(fixture, client), message);
    struct point3 points[2];
    replica_send(replica_of(fixture, 0), crowd_edit(random, crowd_point(random), points));
    if (count < CLIENT_LIMIT && random_between(random, 0, 30) == 0) {
        network_drop(fixture->network.clients.items[client]);
        replica_send(replica_of(fixture, add_client(fixture, ROLE_PLAYER, true)),
                     (struct message){.type = MESSAGE_JOIN});
    }
}

static void each_view_holds_what_is_near_and_nothing_that_is_far(void **state)
{
    (void)state;
    for (uint64_t seed = seeds_first(); seed < seeds_end(3); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        struct fixture *fixture = start(campus_load(), seed);
        for (int i = 0; i < 10; i++) {
            ask(fixture, add_client(fixture, ROLE_PLAYER, true),
                (struct message){.type = MESSAGE_JOIN});
        }
        int checked = 0;
        while (fixture->network.now_ms < 60 * 1000) {
            if (fixture->network.now_ms % 300 == 0) {
                act_at_random(fixture);
            }
            run_for(fixture, STEP_MS);
            for (size_t i = 1; i < fixture->network.clients.count; i++) {
                if (!fixture->network.clients.items[i]->closed && fixture->logs[i].own != 0) {
                    checked += check_view(fixture, i) - 1;
                }
            }
        }
        assert_true(checked > 25 * 1000);
        assert_true(fixture->logs[1].out_of_view > 0);
        finish(fixture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_character_comes_into_view_on_its_path_and_leaves_later_than_it_came),
        cmocka_unit_test(what_affects_ones_own_path_is_seen_at_any_distance),
        cmocka_unit_test(data_reaches_whoever_sees_its_character),
        cmocka_unit_test(a_view_is_held_to_the_peers_rights),
        cmocka_unit_test(each_view_holds_what_is_near_and_nothing_that_is_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
