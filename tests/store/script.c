#include "tests/store/script.h"

#include "shared/base/random.h"
#include "sim/core/context.h"
#include "sim/state/replayed_state.h"
#include "store/journal.h"
#include "tests/sim/crowd.h"
#include "tests/sim/rig.h"
#include "world/costs.h"

#include <stdio.h>

enum {
    PEERS = 4,
    CROWD = 14,
    COLUMNS = 96,
    ROWS = 60,
};

#define MODELS                                                   \
    "'radii': [0.4, 1], 'models': {'crate': {'box': [2, 1, 2]}," \
    "'cart': {'box': [2, 1, 1]}, 'door': {'box': [14, 2, 0.5]}," \
    "'tree': {'cylinder': {'radius': 1, 'height': 4}},"          \
    "'fountain': {'outline': [[0,0],[6,0],[6,2],[2,2],[2,6],[0,6]], 'height': 2}},"
#define OBJECTS                                                              \
    "{'id': 'crate-1', 'model': 'crate', 'at': [20,0,20], 'dynamic': true}," \
    "{'id': 'hall', 'box': [12, 5, 9], 'at': [70,0,40], 'yaw': 20},"         \
    "{'id': 'cart', 'model': 'cart', 'at': [5,0,30], 'dynamic': true,"       \
    " 'patrol': {'points': [[5,0,30], [40,0,33]], 'speed': 2}}"

struct world *yard_create(void)
{
    return world_of(
        "{" MODELS "'ground': [{'rect': [0,0,44,60]}, {'rect': [52,0,96,60]}],"
        "'objects': [" OBJECTS ", {'id': 'footbridge', 'at': [48,0,30], 'graph': {"
        "'nodes': [[-6,0,0], [-3,1,0], [3,1,0], [6,0,0]], 'edges': [{'from': 0, 'to': 1},"
        "{'from': 1, 'to': 2, 'bypass': 'left'}, {'from': 2, 'to': 3}]}},"
        "{'id': 'leap', 'at': [48,0,12], 'graph': {'nodes': [[-5,0,0], [5,0,0]],"
        "'edges': [{'from': 0, 'to': 1, 'kind': 'jump', 'speed': 6}]}}]}");
}

struct world *field_create(void)
{
    struct world *world =
        world_of("{" MODELS "'ground': [{'rect': [0,0,96,60]}], 'objects': [" OBJECTS "]}");
    struct world_ground *ground = world->ground.items;
    ARRAY_FREE(ground->rings.items[0]);
    ARRAY_FREE(ground->rings);
    ground->kind = GROUND_GRID;
    ground->grid =
        (struct world_grid){COLUMNS, ROWS, 1000, .cells = memory_alloc((size_t)COLUMNS * ROWS, 1)};
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        struct error error;
        int32_t cost = i / COLUMNS % 20 > 16 ? 3000 : 1000;
        bool wall = i % COLUMNS == 48 && i / COLUMNS % 30 > 4;
        assert_true(grid_kind(&ground->grid, wall ? 0 : cost, &ground->grid.cells[i], &error));
    }
    return world;
}

// FNV-1a
static void hash_byte(uint64_t *hash, uint8_t byte)
{
    *hash = (*hash ^ byte) * 0x100000001B3U;
}

static void hash_number(uint64_t *hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8) {
        hash_byte(hash, (uint8_t)(number >> shift));
    }
}

static void emit(void *context, const struct sim_event *event)
{
    struct actor *actor = context;
    struct batch batch = {0};
    struct bytes packet = journal_packet(&batch, event->message);
    hash_number(&actor->hash, (uint64_t)event->time_ms);
    hash_number(&actor->hash, event->peer);
    for (size_t i = 0; i < packet.size; i++) {
        hash_byte(&actor->hash, packet.data[i]);
    }
    batch_finish(&batch);
    actor->events++;
    assert_true(!actor->replayed_state || replayed_state_follow(actor->replayed_state, event));
}

// The plans that overrun are fixed, as in a replay.
static int64_t budget(void *context, uint64_t plan)
{
    (void)context;
    return random_between(&plan, 0, 3) == 0 ? 0 : NAV_UNLIMITED;
}

void actor_init(struct actor *actor, struct stage stage, const char *cache)
{
    struct error error;
    struct nav_options options = {stage.planner, .baking.cache_directory = cache,
                                  .baking.threads = 1};
    *actor = (struct actor){.nav = nav_create(stage.world, &options), .hash = 0xCBF29CE484222325U};
    actor->sim =
        sim_create(stage.world, actor->nav,
                   (struct sim_options){.emit = emit, .budget = budget, .context = actor}, &error);
    assert_non_null(actor->sim);
    actor->sim->offline_characters.kept = true;
}

void actor_finish(struct actor *actor)
{
    sim_destroy(actor->replayed_state);
    sim_destroy(actor->sim);
    nav_destroy(actor->nav);
}

void actor_apply(struct actor *actor, const struct sim_input *input)
{
    struct sim_input time = {SIM_INPUT_TIME, .time_ms = input->time_ms};
    sim_apply(actor->sim, &time);
    if (actor->replayed_state) {
        sim_apply(actor->replayed_state, &time);
    }
    if (actor->replayed_state &&
        (input->kind == SIM_INPUT_ENTER || input->kind == SIM_INPUT_EXIT)) {
        assert_true(replayed_state_follow_peer(actor->replayed_state, input));
    }
    sim_apply(actor->sim, input);
}

static int32_t draw(struct script *script, int32_t low, int32_t high)
{
    return (int32_t)random_between(&script->random, low, high);
}

static struct message draw_paint(struct script *script, struct point3 near)
{
    static const int32_t costs[] = {0, 500, 1000, 1000, 4000};
    struct bounds area = bounds_around(xz_of(near), draw(script, 500, 4000));
    return (struct message){MESSAGE_PAINT, .cells = {area, costs[draw(script, 0, 4)]}};
}

static struct message draw_request(struct script *script, const struct sim *sim, uint32_t peer)
{
    static const uint8_t blob[] = "game data";
    const index_array *own = &sim->peers.items[peer].characters;
    struct bytes data = {blob, (size_t)draw(script, 0, sizeof blob)};
    if (own->count < (peer == HOST ? CROWD : 1)) {
        return (struct message){MESSAGE_JOIN,
                                .join = {.radius_mm = data.size % 3 ? 0 : 1000, .data = data}};
    }
    const struct character *character =
        characters_find(&sim->characters, own->items[draw(script, 0, (int32_t)own->count - 1)]);
    struct point3 ahead = path_queue_position(&character->paths, script->now_ms + 400);
    int32_t choice = draw(script, 0, 19);
    struct message message = crowd_command(&script->random, character->id, sim->last_character);
    if (choice < 5) {
        message = crowd_edit(&script->random, ahead, script->points);
    } else if (choice == 5) {
        message = draw_paint(script, ahead);
    } else if (choice == 6) {
        message = (struct message){MESSAGE_BUMP, .report = {character->id, character->next_seq - 1,
                                                            script->now_ms, .at = ahead}};
    } else if (choice == 7) {
        message = (struct message){MESSAGE_FIND_ROUTE,
                                   .query = {.from = ahead, .to = crowd_point(&script->random)}};
    } else if (choice == 8) {
        message.type = data.size > 2 ? MESSAGE_SET_DATA : MESSAGE_LEAVE;
        message.command.data = data;
    }
    if (choice > 12) {
        struct bounds ground = bounds_around(xz_of(ahead), 12000);
        message = crowd_game_request(&script->random, ground, character->id, sim->last_character,
                                     script->points);
    }
    if (message.type == MESSAGE_PUT) {
        message.put.has_data = true;
        message.put.data = data;
    }
    return message;
}

struct sim_input script_next(struct script *script, struct actor *actor)
{
    const struct sim *sim = actor->sim;
    script->now_ms += draw(script, 0, 120);
    struct sim_input input = {SIM_INPUT_TIME, .time_ms = script->now_ms};
    input.peer = draw(script, 0, 2) > 0 ? HOST : (uint32_t)draw(script, 1, PEERS - 1);
    int32_t choice = draw(script, 0, 19);
    if (!sim_has_peer(sim, input.peer)) {
        input.kind = SIM_INPUT_ENTER;
        input.rights = (struct sim_rights){CROWD, 7000, .place = true, .edit = true};
        if (input.peer != HOST) {
            snprintf(input.rights.identity, sizeof input.rights.identity, "player %u", input.peer);
        }
    } else if (choice == 0 && input.peer != HOST) {
        input.kind = SIM_INPUT_EXIT;
    } else if (choice < 5 && sim->searches.running.count > 0) {
        struct search_purpose purpose;
        searches_request(&sim->searches,
                         (size_t)draw(script, 0, (int32_t)sim->searches.running.count - 1),
                         &purpose);
        input.kind = SIM_INPUT_SEARCHED;
        input.plan = purpose.plan;
    } else {
        script->message = draw_request(script, sim, input.peer);
        script->message.request = ++script->requests;
        input.kind = SIM_INPUT_REQUEST;
        input.message = &script->message;
    }
    return input;
}
