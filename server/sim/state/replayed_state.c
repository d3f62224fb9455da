#include "sim/state/replayed_state.h"

#include "sim/core/events.h"
#include "sim/state/authority.h"
#include "sim/state/orders.h"
#include "sim/state/snapshot.h"

#include <string.h>

// Makes any simulation an empty replayed state of a world, as that world's file has it. Peers stay.
static void clear(struct sim *replayed, const struct world *world, int64_t time_ms)
{
    characters_finish(&replayed->characters);
    objects_finish(&replayed->objects);
    memset(&replayed->characters, 0, sizeof replayed->characters);
    object_index_finish(&replayed->object_index);
    replayed->paints.list.count = 0;
    replayed->world = world;
    replayed->nav = NULL;
    replayed->now_ms = time_ms;
    object_index_load_world(replayed);
}

struct sim *replayed_state_create(const struct world *world, struct sim_options options)
{
    struct sim *replayed = memory_alloc(1, sizeof *replayed);
    replayed->options = options;
    clear(replayed, world, options.start_ms);
    return replayed;
}

void replayed_state_read(struct codec *codec, struct sim *replayed)
{
    snapshot_code_tables(codec, replayed);
    // A character is removed here only when the events say so.
    replayed->ownerless.count = 0;
    for (size_t i = 0; i < replayed->peers.count && !codec->failed; i++) {
        struct peer *peer = &replayed->peers.items[i];
        // As in follow_joined, only a peer with an identity owns anything here.
        while (peer->rights.identity[0] == '\0' && peer->characters.count > 0) {
            uint32_t id = peer->characters.items[--peer->characters.count];
            characters_find(&replayed->characters, id)->owner = SIM_NOBODY;
        }
    }
}

// `id` is 0 for the object's own id, or else a free one.
static bool put_object(struct sim *sim, uint32_t id, const struct message_object *message,
                       struct error *error)
{
    const struct object *old = objects_find(&sim->objects, message->name);
    if (old && !old->dynamic) {
        return error_set(error, "the object \"%s\" has the name of a static one", message->name);
    }
    struct object_state state;
    if (!object_from_message(old, message, &state, error)) {
        return false;
    }
    object_index_put(sim, id, &state);
    shape_release(state.obstacle.shape);
    return true;
}

static bool impose_edge(struct sim *sim, const struct message_edge *edge, struct error *error)
{
    uint32_t id = objects_named(&sim->objects, edge->name);
    struct object *object = objects_get(&sim->objects, id);
    if (!object || edge->index >= object->edges.count) {
        return error_set(error, "there is no edge %u of \"%s\"", edge->index, edge->name);
    }
    object_index_set_edge(sim, id, edge->index, edge->passable);
    return true;
}

bool replayed_state_impose(struct sim *sim, const struct message *message, struct error *error)
{
    switch (message->type) {
    case MESSAGE_OBJECT:
        return !message_object_is_dynamic(&message->object) ||
               put_object(sim, 0, &message->object, error);
    case MESSAGE_EDGE:
        return impose_edge(sim, &message->edge, error);
    case MESSAGE_CELLS:
        paints_append(&sim->paints, message->cells);
        return true;
    default:
        return true;
    }
}

static bool follow_object(struct sim *replayed, const struct message_object *message)
{
    const struct objects *objects = &replayed->objects;
    struct error error;
    if (!message_object_is_dynamic(message)) {
        const struct object *object = objects_get(objects, message->id);
        return object && !object->dynamic && strcmp(object->name, message->name) == 0;
    }
    return objects_can_put(objects, message->id, message->name) &&
           put_object(replayed, message->id, message, &error);
}

static bool follow_object_gone(struct sim *replayed, uint32_t id)
{
    const struct object *object = objects_get(&replayed->objects, id);
    if (!object || !object->dynamic) {
        return false;
    }
    object_index_remove(replayed, id);
    return true;
}

static void follow_character(struct sim *replayed, const struct message_character *message)
{
    struct character *character = characters_find(&replayed->characters, message->id);
    if (!character) {
        character = characters_add(&replayed->characters, message->id);
        character->owner = SIM_NOBODY;
        character->speed_mm_s = MOTION_DEFAULT_SPEED_MM_S;
        replayed->last_character = (uint32_t)max_i64(replayed->last_character, message->id);
    }
    replicated_update(&character->replicated, *message);
}

static bool follow_path(struct sim *replayed, const struct message_path *path)
{
    struct character *character = characters_find(&replayed->characters, path->character);
    if (!character) {
        return false;
    }
    authority_add_path(replayed, character, path);
    orders_follow_path(character, path);
    return true;
}

static bool follow_broadcast(struct sim *replayed, const struct message *message)
{
    struct error error;
    switch (message->type) {
    case MESSAGE_OBJECT:
        return follow_object(replayed, &message->object);
    case MESSAGE_OBJECT_GONE:
        return follow_object_gone(replayed, message->object.id);
    case MESSAGE_CHARACTER:
        follow_character(replayed, &message->character);
        return true;
    case MESSAGE_CHARACTER_GONE:
        return characters_find(&replayed->characters, message->character.id) != NULL;
    case MESSAGE_PATH:
        return follow_path(replayed, &message->path);
    case MESSAGE_CELLS:
        paints_record(&replayed->paints, message->cells);
        return true;
    default:
        return replayed_state_impose(replayed, message, &error);
    }
}

// Ownership matters only where there is an identity to keep a character for.
static bool follow_joined(struct sim *replayed, uint32_t number, uint32_t id)
{
    struct character *character = characters_find(&replayed->characters, id);
    if (!character || character->paths.count == 0 || !sim_has_peer(replayed, number)) {
        return false;
    }
    struct peer *peer = &replayed->peers.items[number];
    if (peer->rights.identity[0] != '\0' && character->owner == SIM_NOBODY) {
        character->owner = number;
        index_array_insert(&peer->characters, id);
        offline_characters_forget(&replayed->offline_characters, peer->rights.identity, id);
    }
    return true;
}

static void drop_character(struct sim *replayed, uint32_t id)
{
    struct character *character = characters_find(&replayed->characters, id);
    if (character->owner != SIM_NOBODY) {
        index_array_remove(&replayed->peers.items[character->owner].characters, id);
    }
    characters_remove(&replayed->characters, character);
}

bool replayed_state_follow(struct sim *replayed, const struct sim_event *event)
{
    const struct message *message = event->message;
    replayed->now_ms = max_i64(replayed->now_ms, event->time_ms);
    if (event->peer != SIM_EVERYONE) {
        return message->type != MESSAGE_JOINED ||
               follow_joined(replayed, event->peer, message->character.id);
    }
    if (!follow_broadcast(replayed, message)) {
        return false;
    }
    if (replayed->options.emit) {
        emit_message(replayed, SIM_EVERYONE, *message);
    }
    if (message->type == MESSAGE_CHARACTER_GONE) {
        drop_character(replayed, message->character.id);
    }
    return true;
}

bool replayed_state_follow_peer(struct sim *replayed, const struct sim_input *input)
{
    if (!sim_fits(replayed, input)) {
        return false;
    }
    replayed->now_ms = max_i64(replayed->now_ms, input->time_ms);
    if (input->kind == SIM_INPUT_ENTER) {
        sim_apply(replayed, input);
    } else {
        offline_characters_keep(replayed, input->peer);
        struct peer *peer = &replayed->peers.items[input->peer];
        for (size_t i = 0; i < peer->characters.count; i++) {
            characters_find(&replayed->characters, peer->characters.items[i])->owner = SIM_NOBODY;
        }
        peer->present = false;
        peer->characters.count = 0;
    }
    return true;
}

void replayed_state_show(struct sim *sim,
                         void (*emit)(void *context, const struct sim_event *event), void *context)
{
    struct sim_options own = sim->options;
    sim->options.emit = emit;
    sim->options.context = context;
    sim_show(sim, SIM_EVERYONE);
    sim->options = own;
}

static void copy_event(void *context, const struct sim_event *event)
{
    struct sim *replayed = context;
    if (event->message->type == MESSAGE_CELLS) {
        paints_append(&replayed->paints, event->message->cells);
    } else {
        follow_broadcast(replayed, event->message);
    }
}

void replayed_state_copy(struct sim *replayed, struct sim *other)
{
    clear(replayed, other->world, other->now_ms);
    object_index_remove_dynamic(replayed);
    replayed_state_show(other, copy_event, replayed);
}
