// A server and its clients on a bad network: inject faults, heal, then require agreement.
#include "shared/base/random.h"
#include "shared/motion/contact.h"
#include "tests/net/network.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "tests/support/seeds.h"

#include <inttypes.h>

enum {
    STEP_MS = 10,
    PLAYERS = 10,
    FAULTY_MS = 40 * 1000,
    HEALING_MS = 8000,
    // Longer than any packet takes on a healthy network, and a tick.
    QUIET_MS = 400,
};

struct fixture {
    struct network network;
    struct nav *nav;
    struct witness witness;
    // For each client, the character that it owns, or 0.
    uint32_t owned[PLAYERS + 2];
    // One search in this many runs out of budget. With 0, none does.
    uint64_t overrun_every;
    size_t paths_checked;
    size_t characters_checked;
    size_t objects_checked;
};

static void observe(void *context, const struct sim_event *event)
{
    witness_see(&((struct fixture *)context)->witness, event);
}

static int64_t budget(void *context, uint64_t plan)
{
    const struct fixture *fixture = context;
    return fixture->overrun_every && plan % fixture->overrun_every == 0 ? 0 : NAV_UNLIMITED;
}

static void start(struct fixture *fixture, const struct world *world, uint64_t seed)
{
    struct error error;
    *fixture =
        (struct fixture){.network = {.random = seed, .faulty = true}, .witness.world = world};
    fixture->nav = nav_create(world, NULL);
    fixture->network.gateway = gateway_create(
        world, fixture->nav, (struct gateway_options){observe, budget, .context = fixture}, &error);
    assert_non_null(fixture->network.gateway);
}

static void finish(struct fixture *fixture)
{
    network_finish(&fixture->network);
    nav_destroy(fixture->nav);
    witness_finish(&fixture->witness);
}

// Each path that a replica receives must be the server's, to the millimetre.
static void check_path(const struct fixture *fixture, uint32_t character, uint32_t seq,
                       struct motion_spec got)
{
    const struct witnessed_character *seen = &fixture->witness.characters.items[character];
    assert_in_range(seq, 1, seen->paths.count);
    struct motion_spec sent = seen->paths.items[seq - 1]->motion;
    assert_int_equal(got.start_ms, sent.start_ms);
    assert_int_equal(got.speed_mm_s, sent.speed_mm_s);
    assert_int_equal(got.count, sent.count);
    assert_memory_equal(got.points, sent.points, sent.count * sizeof *sent.points);
}

static void step(struct fixture *fixture)
{
    struct network *network = &fixture->network;
    network_step(network, STEP_MS);
    witness_check(&fixture->witness, gateway_sim(network->gateway), network->now_ms);
    for (size_t i = 0; i < network->clients.count; i++) {
        struct replica_event event;
        while (replica_next_event(network->clients.items[i]->replica, &event)) {
            const struct message *message = event.message;
            if (event.kind == REPLICA_RECEIVED && message->type == MESSAGE_JOINED) {
                fixture->owned[i] = message->character.id;
            } else if (event.kind == REPLICA_RECEIVED && message->type == MESSAGE_PATH) {
                check_path(fixture, message->path.character, message->path.seq,
                           message->path.motion);
                fixture->paths_checked++;
            }
        }
    }
}

static void run_for(struct fixture *fixture, int64_t duration_ms)
{
    for (int64_t ms = 0; ms < duration_ms; ms += STEP_MS) {
        step(fixture);
    }
}

static void add_player(struct fixture *fixture, bool silent, struct message_join join)
{
    struct replica_options options = {.role = ROLE_PLAYER, .silent = silent};
    struct client *client = network_join(&fixture->network, options, true);
    replica_send(client->replica, (struct message){MESSAGE_VIEW, .view.everything = true});
    replica_send(client->replica, (struct message){MESSAGE_JOIN, .join = join});
}

static bool happens_every(struct fixture *fixture, int64_t interval_ms)
{
    return random_between(&fixture->network.random, 1, interval_ms) <= STEP_MS;
}

// Client 0 is the host.
static void act(struct fixture *fixture)
{
    struct network *network = &fixture->network;
    size_t players = network->clients.count - 1;
    if (players < PLAYERS && (players < PLAYERS / 2 || happens_every(fixture, 4000))) {
        add_player(fixture, players % 3 == 0,
                   (struct message_join){.radius_mm = players % 4 ? 400 : 1000});
    }
    for (size_t i = 1; i <= players; i++) {
        struct client *client = network->clients.items[i];
        uint32_t own = fixture->owned[i];
        struct point3 points[2];
        if (own != 0 && !client->closed && happens_every(fixture, 3000)) {
            replica_send(client->replica, crowd_command(&network->random, own, PLAYERS));
        }
        if (own != 0 && happens_every(fixture, 3000)) {
            struct point3 ahead = witness_position(&fixture->witness, own, network->now_ms + 1500);
            replica_send(network->clients.items[0]->replica,
                         crowd_edit(&network->random, ahead, points));
        }
    }
    if (network->now_ms == FAULTY_MS / 2) {
        network_drop(network->clients.items[2]);
    }
}

static void check_objects(struct fixture *fixture, const struct replica *replica)
{
    for (uint32_t id = 0; id < fixture->witness.objects.count; id++) {
        const struct witnessed_object *object = &fixture->witness.objects.items[id];
        if (object->obstacle.shape) {
            const struct message_object *seen = replica_object(replica, id);
            assert_non_null(seen);
            struct motion patrol = {0};
            motion_set_patrol(&patrol, seen->patrol);
            struct mover mover = {{.at = seen->at}, &patrol};
            struct mover truth = {object->obstacle, &object->patrol};
            assert_true(point3_equal(mover_obstacle_at(&mover, fixture->network.now_ms).at,
                                     mover_obstacle_at(&truth, fixture->network.now_ms).at));
            motion_finish(&patrol);
            fixture->objects_checked++;
        }
    }
}

static void check_agreement(struct fixture *fixture, const struct replica *replica)
{
    size_t present = 0;
    for (uint32_t id = 1; id < fixture->witness.characters.count; id++) {
        struct sim_pose pose;
        if (!sim_pose_of(gateway_sim(fixture->network.gateway), id, &pose)) {
            continue;
        }
        present++;
        fixture->characters_checked++;
        const struct replica_path *newest = replica_newest_path(replica, id);
        assert_non_null(newest);
        assert_int_equal(newest->seq, witness_newest(&fixture->witness, id)->seq);
        check_path(fixture, id, newest->seq, motion_spec_of(&newest->motion));
        const struct motion *motion =
            &replica_path_at(replica, id, fixture->network.now_ms)->motion;
        assert_true(point3_equal(motion_position(motion, fixture->network.now_ms), pose.at));
    }
    assert_int_equal(replica_character_count(replica), present);
    assert_in_range(llabs(replica_time_ms(replica) - fixture->network.now_ms), 0, 250);
    check_objects(fixture, replica);
}

// Waits until nothing that the server has said is still on its way.
static void run_until_quiet(struct fixture *fixture)
{
    int64_t updates_ms = fixture->network.now_ms;
    while (fixture->network.now_ms - updates_ms < QUIET_MS) {
        size_t seen = fixture->witness.events.count;
        step(fixture);
        for (; seen < fixture->witness.events.count; seen++) {
            if (fixture->witness.events.items[seen].peer == SIM_EVERYONE) {
                updates_ms = fixture->network.now_ms;
            }
        }
        assert_true(fixture->network.now_ms < 3 * FAULTY_MS);
    }
}

static void peers_end_with_the_servers_paths_and_nobody_enters_an_object(void **state)
{
    (void)state;
    struct world *world = campus_load();
    size_t reasons[REASON_TELEPORT + 1] = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(6); seed++) {
        print_message("seed %" PRIu64 "\n", seed);
        struct fixture fixture;
        start(&fixture, world, seed);
        fixture.overrun_every = 7;
        network_join(&fixture.network, (struct replica_options){.role = ROLE_HOST}, true);
        while (fixture.network.now_ms < FAULTY_MS) {
            act(&fixture);
            step(&fixture);
        }
        fixture.network.faulty = false;
        network_join(&fixture.network, (struct replica_options){.role = ROLE_SPECTATOR}, true);
        run_for(&fixture, HEALING_MS);
        run_until_quiet(&fixture);
        for (size_t i = 0; i < fixture.network.clients.count; i++) {
            if (!fixture.network.clients.items[i]->closed) {
                check_agreement(&fixture, fixture.network.clients.items[i]->replica);
            }
        }
        for (size_t i = 0; i < fixture.witness.events.count; i++) {
            const struct witnessed *event = &fixture.witness.events.items[i];
            if (event->message->type == MESSAGE_PATH) {
                reasons[event->message->path.reason]++;
            }
        }
        assert_true(fixture.paths_checked > 1000);
        assert_true(fixture.characters_checked > 70);
        assert_true(fixture.objects_checked > 140);
        // The campus leaves room nearly everywhere, so being pinned excuses a second at most.
        assert_in_range(fixture.witness.pinned_checks, 0, 1000 / STEP_MS);
        finish(&fixture);
    }
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        assert_true(reasons[i] > 0);
    }
    world_destroy(world);
}

static void meeting_one_cart_costs_at_most_three_replans(void **state)
{
    (void)state;
    struct world *world =
        world_of("{'ground': [{'rect': [0, 0, 60, 20]}], 'objects': [{'id': 'cart',"
                 " 'box': [2, 1, 1], 'patrol': {'points': [[55, 0, 10],"
                 " [-90, 0, 10]], 'speed': 1.5}}]}");
    for (uint64_t seed = seeds_first(); seed < seeds_end(20); seed++) {
        struct fixture fixture;
        start(&fixture, world, seed);
        add_player(&fixture, seed % 4 == 0, (struct message_join){true, .start = at(2, 10)});
        while (fixture.owned[0] == 0) {
            step(&fixture);
        }
        replica_send(
            fixture.network.clients.items[0]->replica,
            (struct message){MESSAGE_MOVE, .command = {fixture.owned[0], .to = at(58, 10)}});
        run_for(&fixture, 22 * 1000);
        size_t replans = witness_path_count(&fixture.witness, fixture.owned[0]) - 2;
        struct point3 end =
            witness_position(&fixture.witness, fixture.owned[0], fixture.network.now_ms);
        if (replans < 1 || replans > 3 || !point3_equal(end, at(58, 10))) {
            fail_msg("seed %" PRIu64 ": %zu replans, ending at %d,%d", seed, replans, end.x, end.z);
        }
        finish(&fixture);
    }
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peers_end_with_the_servers_paths_and_nobody_enters_an_object),
        cmocka_unit_test(meeting_one_cart_costs_at_most_three_replans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
