#include "sim/interest/addressed.h"

#include "sim/interest/visibility.h"

static void send_redacted(struct interest *interest, uint32_t peer, struct message message)
{
    viewer_send(interest, peer, interest_redact(interest, peer, message));
}

void interest_pause(struct interest *interest, uint32_t peer, bool is_paused)
{
    interest->viewers.items[peer].is_paused = is_paused;
}

// Sends an event that is for this peer in particular.
static void send_addressed(struct interest *interest, uint32_t peer, struct message message,
                           bool is_urgent)
{
    if (interest->viewers.items[peer].is_paused) {
        return;
    }
    send_redacted(interest, peer, message);
    if (is_urgent && interest->options.hurry) {
        interest->options.hurry(interest->options.context, peer);
    }
}

uint32_t addressed_owner_of(const struct interest *interest, uint32_t id)
{
    const struct character *character = characters_find(&interest->sim->characters, id);
    bool is_shown = character && character->owner < interest->viewers.count &&
                    interest->viewers.items[character->owner].shown;
    return is_shown ? character->owner : SIM_NOBODY;
}

static void send_to_hosts(struct interest *interest, struct message message)
{
    for (size_t i = 0; i < interest->hosts.count; i++) {
        send_addressed(interest, interest->hosts.items[i], message, true);
    }
}

void addressed_route_crossing(struct interest *interest, const struct message *message)
{
    send_to_hosts(interest, *message);
    uint32_t owner = addressed_owner_of(interest, message->crossing.character);
    if (owner != SIM_NOBODY && !interest->viewers.items[owner].is_host) {
        send_addressed(interest, owner, *message, false);
    }
}

void addressed_show_sensors_of_ghost(struct interest *interest, const struct message_path *first)
{
    if (first->reason == REASON_SPAWN && first->motion.start_ms > interest->shown_ms) {
        return;
    }
    const struct character *ghost = characters_find(&interest->sim->characters, first->character);
    for (size_t i = 0; i < interest->hosts.count; i++) {
        visibility_show_sensors(interest, interest->hosts.items[i], ghost);
    }
    uint32_t owner = addressed_owner_of(interest, ghost->id);
    if (owner != SIM_NOBODY && !interest->viewers.items[owner].is_host) {
        visibility_show_sensors(interest, owner, ghost);
    }
}

static void send_to_watchers(struct interest *interest, uint32_t sender, uint32_t id,
                             struct message message)
{
    const struct character *character = characters_find(&interest->sim->characters, id);
    if (!character) {
        return;
    }
    for (size_t i = 0; i < interest->unlimited_viewers.count; i++) {
        if (interest->unlimited_viewers.items[i] != sender) {
            send_redacted(interest, interest->unlimited_viewers.items[i], message);
        }
    }
    uint32_t entity = entity_of_character(character);
    const struct entity *seen =
        entity < interest->entities.count ? &interest->entities.items[entity] : NULL;
    for (size_t i = 0; seen && i < seen->observers.count; i++) {
        if (seen->observers.items[i].peer != sender) {
            send_redacted(interest, seen->observers.items[i].peer, message);
        }
    }
}

void interest_tell(struct interest *interest, uint32_t sender, const struct game_message *message)
{
    struct message delivery = {MESSAGE_MESSAGE, .payload = message->payload};
    uint32_t owner = addressed_owner_of(interest, message->character);
    if (message->audience == AUDIENCE_HOSTS) {
        send_to_hosts(interest, delivery);
    } else if (message->audience == AUDIENCE_WATCHERS) {
        send_to_watchers(interest, sender, message->character, delivery);
    } else if (owner != SIM_NOBODY) {
        send_addressed(interest, owner, delivery, true);
    }
}
