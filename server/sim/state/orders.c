#include "sim/state/orders.h"

#include "sim/movement/face.h"
#include "sim/movement/via.h"
#include "sim/requests/requests.h"

enum {
    // A path that ends this near to a place leads to it.
    PLACE_RANGE_MM = 1000,
    // A character may have passed this many places in a row that it could not get near.
    MISSED_PLACE_LIMIT = 3,
};

static bool is_persistent(const struct sim *sim, const struct character *character)
{
    return character && sim_has_peer(sim, character->owner) &&
           sim->peers.items[character->owner].rights.is_persistent;
}

void orders_follow_command(struct sim *replayed, const struct message *command)
{
    const struct message_command *fields = &command->command;
    struct character *character = characters_find(&replayed->characters, fields->character);
    enum command_effect effect = message_effect_of(command->type);
    if (!is_persistent(replayed, character)) {
        return;
    }
    if (effect == EFFECT_GOAL || effect == EFFECT_POSITION) {
        character->intent = INTENT_STAND;
        via_end(character);
    }
    if (command->type == MESSAGE_SPEED) {
        character->speed_mm_s = fields->speed_mm_s;
    } else if (command->type == MESSAGE_FOLLOW) {
        character->intent = INTENT_FOLLOW;
        character->target = fields->target;
        character->distance_mm = fields->distance_mm;
    } else if (command->type == MESSAGE_MOVE) {
        character->intent = INTENT_GO;
        character->has_final_yaw = fields->has_yaw;
        character->final_yaw_mdeg = fields->yaw_mdeg;
        via_begin(character, fields, path_queue_position(&character->paths, replayed->now_ms));
    }
}

void orders_follow_path(struct character *character, const struct message_path *path)
{
    if (path->reason == REASON_SPAWN && path->motion.speed_mm_s > 0) {
        character->speed_mm_s = path->motion.speed_mm_s;
    }
    struct via *via = &character->via;
    if (via->places.count == 0 || path->motion.count < 2) {
        return;
    }
    via_note_path(character, path->motion.start_ms);
    const struct path *added = &ARRAY_LAST(character->paths);
    for (size_t i = via->next; i <= via->next + MISSED_PLACE_LIMIT; i++) {
        struct point3 place = via->places.items[i % via->places.count];
        if (!via->loops && i + 1 >= via->places.count) {
            return;
        }
        if (xz_distance_mm(place, path_end(added)) <= PLACE_RANGE_MM) {
            via->next = (uint32_t)((i + 1) % via->places.count);
            via->passed_ms = motion_end_ms(&added->motion);
            return;
        }
    }
}

static void give(struct sim *sim, const struct character *character, enum message_type type,
                 struct message_command command)
{
    command.character = character->id;
    struct message message = {type, .command = command};
    sim_apply(sim, &(struct sim_input){SIM_INPUT_REQUEST, sim->now_ms, character->owner,
                                       .message = &message});
}

// The places begin with the one that the character was heading for.
static void resume_move(struct sim *sim, const struct character *character, struct character *old,
                        int64_t end_ms)
{
    const struct via *via = &old->via;
    via_note_path(old, end_ms);
    point3_array places = {0};
    size_t count = via->places.count - (via->loops ? 0 : via->next);
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(places, via->places.items[(via->next + i) % via->places.count]);
    }
    struct message_command move = {
        .to = count > 0 ? ARRAY_LAST(places) : old->goal,
        .via = {places.items, count > 0 ? count - 1 : 0},
        .loop = via->loops,
        .has_yaw = old->has_final_yaw,
        .yaw_mdeg = old->final_yaw_mdeg,
    };
    give(sim, character, MESSAGE_MOVE, move);
    ARRAY_FREE(places);
}

// A `steer` ends, since its host is silent. So does a `follow` or a `face` whose target has not
// come back, for the simulation refuses that.
static void resume_orders(struct sim *sim, const struct character *character,
                          const struct sim *last, struct character *old)
{
    struct fixed_facing facing = old->replicated.facing;
    bool has_arrived = old->via.places.count == 0 && character_is_at_rest(old, last->now_ms) &&
                       point2_equal(xz_of(path_end(&ARRAY_LAST(old->paths))), xz_of(old->goal));
    if (old->intent == INTENT_GO && !has_arrived) {
        resume_move(sim, character, old, last->now_ms);
    } else if (old->intent == INTENT_FOLLOW) {
        give(sim, character, MESSAGE_FOLLOW,
             (struct message_command){.target = old->target, .distance_mm = old->distance_mm});
    }
    int32_t yaw_mdeg = face_yaw_mdeg(last, old, last->now_ms);
    if (facing.is_set || (character->intent == INTENT_STAND && yaw_mdeg != 0)) {
        give(sim, character, MESSAGE_FACE,
             (struct message_command){.has_yaw = true, .yaw_mdeg = yaw_mdeg});
    }
    if (facing.target != 0) {
        give(sim, character, MESSAGE_FACE, (struct message_command){.target = facing.target});
    }
}

// Returns how many of the host's characters are left out.
static size_t restore_host(struct sim *sim, const struct sim *last, const struct peer *host,
                           uint32_t seq_margin)
{
    uint32_t peer = sim_vacant_peer(sim);
    sim_apply(sim, &(struct sim_input){SIM_INPUT_ENTER, sim->now_ms, peer, .rights = host->rights});
    size_t lost = 0;
    for (size_t i = 0; i < host->characters.count; i++) {
        struct offline_character record = offline_character_of(
            last, characters_find(&last->characters, host->characters.items[i]));
        record.next_seq = (uint32_t)min_i64((int64_t)record.next_seq + seq_margin, UINT32_MAX);
        lost += request_restore_character(sim, peer, &record) == NULL;
    }
    return lost;
}

static void ignore_event(void *context, const struct sim_event *event)
{
    (void)context;
    (void)event;
}

size_t orders_restore_hosts(struct sim *sim, struct sim *last, uint32_t seq_margin)
{
    struct sim_options options = sim->options;
    sim->options = (struct sim_options){.emit = ignore_event};
    size_t lost = 0;
    for (size_t i = 0; i < last->peers.count; i++) {
        const struct peer *peer = &last->peers.items[i];
        if (peer->present && peer->rights.is_persistent && peer->characters.count > 0) {
            lost += restore_host(sim, last, peer, seq_margin);
        }
    }
    // Everyone is in place first, so that each finds its target.
    for (size_t i = 0; i < sim->characters.by_id.count; i++) {
        const struct character *character = sim->characters.by_id.items[i].character;
        resume_orders(sim, character, last, characters_find(&last->characters, character->id));
    }
    sim->options = options;
    return lost;
}
