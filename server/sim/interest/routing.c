// Passes each change of a character, an object or the ground to the peers that have it in view.
#include "sim/interest/addressed.h"
#include "sim/interest/visibility.h"

enum {
    // An entity whose extent is wider than this is so fast that it cannot wait for the next
    // reviews.
    FAST_REACH_MM = 2000,
};

// Sends the broadcast that is being routed. Nearly every peer gets the one encoding of it.
static void send_routed(struct interest *interest, uint32_t peer)
{
    if (interest->confidential &&
        (interest->viewers.items[peer].is_host || peer == interest->owner)) {
        viewer_send(interest, peer, interest_redact(interest, peer, *interest->confidential));
    } else {
        interest->options.deliver(interest->options.context, peer, &interest->encoded);
    }
}

// Sends the broadcast to each peer that has the entity in view.
static void send_to_observers(struct interest *interest, uint32_t entity)
{
    if (entity >= interest->entities.count) {
        return;
    }
    struct entity *changed = &interest->entities.items[entity];
    batch_clear(&changed->introduction);
    for (size_t i = 0; i < changed->observers.count; i++) {
        send_routed(interest, changed->observers.items[i].peer);
    }
}

static void route_path(struct interest *interest, const struct message_path *path)
{
    const struct character *character =
        characters_find(&interest->sim->characters, path->character);
    uint32_t entity = entity_of_character(character);
    bool jumps = entity_index(interest, entity) || path->teleport || path->reason == REASON_PUSHED;
    bool is_ranged = viewer_is_ranged(interest, character->owner);
    if (is_ranged) {
        visibility_reveal_path(interest, character);
    }
    if (jumps) {
        visibility_conceal(interest, entity);
    }
    send_to_observers(interest, entity);
    if (is_ranged) {
        view_keep(interest, character->owner, entity, 0);
    }
    if (jumps || interest->extents.items[entity].reach_mm > FAST_REACH_MM) {
        visibility_reveal(interest, entity);
    }
    if (jumps && is_ranged && visibility_is_viewpoint(interest, character)) {
        visibility_review(interest, character->owner);
    }
}

static bool has_changed_layer(const struct interest *interest, const struct character *character)
{
    uint32_t entity = entity_of_character(character);
    return entity < interest->extents.count && interest->extents.items[entity].reach_mm >= 0 &&
           interest->extents.items[entity].layer != character->replicated.filter.layer;
}

static void route_character(struct interest *interest, const struct message *message)
{
    const struct character *character =
        characters_find(&interest->sim->characters, message->character.id);
    uint32_t entity = entity_of_character(character);
    if (message->type == MESSAGE_CHARACTER_GONE) {
        send_to_observers(interest, entity);
        entity_drop(interest, entity);
    } else if (has_changed_layer(interest, character)) {
        entity_index(interest, entity);
        visibility_conceal(interest, entity);
        send_to_observers(interest, entity);
        visibility_reveal(interest, entity);
        if (viewer_is_ranged(interest, character->owner)) {
            visibility_review(interest, character->owner);
        }
    } else {
        send_to_observers(interest, entity);
    }
}

static void route_object(struct interest *interest, const struct message *message)
{
    uint32_t entity = entity_of_object(message->object.id);
    if (message->type == MESSAGE_OBJECT_GONE) {
        send_to_observers(interest, entity);
        entity_drop(interest, entity);
        return;
    }
    entity_index(interest, entity);
    visibility_conceal(interest, entity);
    send_to_observers(interest, entity);
    visibility_reveal(interest, entity);
    visibility_reveal_on_paths(interest, message->object.id);
}

static void send_to_all_in_range(struct interest *interest)
{
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        if (interest->viewers.items[peer].is_ranged) {
            interest->options.deliver(interest->options.context, peer, &interest->encoded);
        }
    }
}

// Encodes a broadcast as anyone may have it, and notes who may have more of it.
static void encode(struct interest *interest, const struct message *message)
{
    bool is_confidential = message->type == MESSAGE_CHARACTER &&
                           (message->character.identity || message->character.filter.keys != 0);
    interest->confidential = is_confidential ? message : NULL;
    batch_clear(&interest->encoded);
    if (is_confidential) {
        struct message redacted = interest_redact(interest, SIM_NOBODY, *message);
        interest->owner = addressed_owner_of(interest, message->character.id);
        batch_add(&interest->encoded, &redacted);
    } else {
        batch_add(&interest->encoded, message);
    }
}

static void route_change(struct interest *interest, const struct message *message)
{
    encode(interest, message);
    for (size_t i = 0; i < interest->unlimited_viewers.count; i++) {
        send_routed(interest, interest->unlimited_viewers.items[i]);
    }
    if (!interest->is_indexed) {
        return;
    }
    switch (message->type) {
    case MESSAGE_PATH:
        route_path(interest, &message->path);
        break;
    case MESSAGE_CHARACTER:
    case MESSAGE_CHARACTER_GONE:
        route_character(interest, message);
        break;
    case MESSAGE_OBJECT:
    case MESSAGE_OBJECT_GONE:
        route_object(interest, message);
        break;
    case MESSAGE_EDGE:
        send_to_observers(
            interest, entity_of_object(objects_named(&interest->sim->objects, message->edge.name)));
        break;
    default:
        send_to_all_in_range(interest);
    }
}

void interest_route(struct interest *interest, const struct message *message)
{
    if (message->type == MESSAGE_ENTERED || message->type == MESSAGE_EXITED) {
        addressed_route_crossing(interest, message);
        return;
    }
    route_change(interest, message);
    if (message->type == MESSAGE_CHARACTER) {
        const struct character *character =
            characters_find(&interest->sim->characters, message->character.id);
        if (character->is_ghost && character->paths.count == 0) {
            interest->new_ghost = character->id;
        }
    } else if (message->type == MESSAGE_PATH && message->path.character == interest->new_ghost) {
        interest->new_ghost = 0;
        addressed_show_sensors_of_ghost(interest, &message->path);
    }
}
