#include "sim/state/replayed_state.h"

#include "sim/core/events.h"
#include "sim/state/authority.h"

#include <string.h>

// Makes any simulation an empty mirror of a world, as that world's file has it. Peers stay.
static void mirror_clear(struct sim *mirror, const struct world *world, int64_t time_ms)
{
    roster_finish(&mirror->roster);
    objects_finish(&mirror->objects);
    memset(&mirror->roster, 0, sizeof mirror->roster);
    memset(&mirror->objects, 0, sizeof mirror->objects);
    mirror->paints.list.count = 0;
    mirror->world = world;
    mirror->nav = NULL;
    mirror->now_ms = time_ms;
    objects_init(&mirror->objects, world, NULL);
}

struct sim *replayed_state_create(const struct world *world, struct sim_options options)
{
    struct sim *mirror = memory_alloc(1, sizeof *mirror);
    mirror->options = options;
    mirror_clear(mirror, world, options.start_ms);
    return mirror;
}

static bool pose_object(struct sim *sim, uint32_t id, const struct message_object *shown,
                        struct error *error)
{
    struct object *object = objects_get(&sim->objects, id);
    struct obstacle obstacle = {.at = shown->at, .yaw_mdeg = shown->yaw_mdeg};
    obstacle.shape = object_shape_for(object, &shown->form, error);
    if (!obstacle.shape) {
        objects_remove(&sim->objects, id);
        return false;
    }
    objects_pose(&sim->objects, id, obstacle, shown->patrol);
    shape_release(obstacle.shape);
    byte_array_set(&object->data, shown->data);
    return true;
}

static bool impose_object(struct sim *sim, const struct message_object *shown, struct error *error)
{
    uint32_t id = objects_named(&sim->objects, shown->name);
    if (id != 0 && !objects_get(&sim->objects, id)->dynamic) {
        return error_set(error, "the object \"%s\" has the name of a static one", shown->name);
    }
    return pose_object(sim, id != 0 ? id : objects_add(&sim->objects, shown->name), shown, error);
}

static bool impose_edge(struct sim *sim, const struct message_edge *edge, struct error *error)
{
    uint32_t id = objects_named(&sim->objects, edge->name);
    struct object *object = objects_get(&sim->objects, id);
    if (!object || edge->index >= object->edges.count) {
        return error_set(error, "there is no edge %u of \"%s\"", edge->index, edge->name);
    }
    sim_set_edge(sim, id, edge->index, edge->passable);
    return true;
}

static bool impose_cells(struct sim *sim, struct message_cells cells, struct error *error)
{
    if (sim->nav && !(nav_find_cells(sim->nav, &cells.area, error) &&
                      nav_paint(sim->nav, cells.area, cells.cost, error))) {
        return error_prefix(error, "a repaint of cells");
    }
    sim->paints.last_number++;
    ARRAY_PUSH(sim->paints.list, (struct paint){cells, sim->paints.last_number});
    return true;
}

bool replayed_state_impose(struct sim *sim, const struct message *message, struct error *error)
{
    switch (message->type) {
    case MESSAGE_OBJECT:
        return !message->object.dynamic || impose_object(sim, &message->object, error);
    case MESSAGE_EDGE:
        return impose_edge(sim, &message->edge, error);
    case MESSAGE_CELLS:
        return impose_cells(sim, message->cells, error);
    default:
        return true;
    }
}

static bool follow_object(struct sim *mirror, const struct message_object *shown)
{
    struct objects *objects = &mirror->objects;
    struct error error;
    if (objects_named(objects, shown->name) == 0 &&
        !objects_add_as(objects, shown->name, shown->id)) {
        return false;
    }
    return objects_named(objects, shown->name) == shown->id &&
           objects_get(objects, shown->id)->dynamic == shown->dynamic &&
           (!shown->dynamic || pose_object(mirror, shown->id, shown, &error));
}

static bool follow_object_gone(struct sim *mirror, uint32_t id)
{
    const struct object *object = objects_get(&mirror->objects, id);
    if (!object || !object->dynamic) {
        return false;
    }
    objects_remove(&mirror->objects, id);
    return true;
}

static void follow_character(struct sim *mirror, const struct message_character *shown)
{
    struct character *character = roster_find(&mirror->roster, shown->id);
    if (!character) {
        character = roster_add(&mirror->roster, shown->id);
        character->owner = SIM_NOBODY;
        mirror->last_character = (uint32_t)max_i64(mirror->last_character, shown->id);
    }
    character->radius_mm = shown->radius_mm;
    byte_array_set(&character->data, shown->data);
}

static bool follow_path(struct sim *mirror, const struct message_path *path)
{
    struct character *character = roster_find(&mirror->roster, path->character);
    if (!character) {
        return false;
    }
    authority_add_path(mirror, character, path);
    return true;
}

static bool follow_news(struct sim *mirror, const struct message *message)
{
    struct error error;
    switch (message->type) {
    case MESSAGE_OBJECT:
        return follow_object(mirror, &message->object);
    case MESSAGE_OBJECT_GONE:
        return follow_object_gone(mirror, message->object.id);
    case MESSAGE_CHARACTER:
        follow_character(mirror, &message->character);
        return true;
    case MESSAGE_CHARACTER_GONE:
        return roster_find(&mirror->roster, message->character.id) != NULL;
    case MESSAGE_PATH:
        return follow_path(mirror, &message->path);
    case MESSAGE_CELLS:
        paints_record(&mirror->paints, message->cells);
        return true;
    default:
        return replayed_state_impose(mirror, message, &error);
    }
}

// Ownership matters only where there is an identity to keep a character for.
static bool follow_joined(struct sim *mirror, uint32_t number, uint32_t id)
{
    struct character *character = roster_find(&mirror->roster, id);
    if (!character || character->walks.count == 0 || !sim_has_peer(mirror, number)) {
        return false;
    }
    struct peer *peer = &mirror->peers.items[number];
    if (peer->rights.identity[0] != '\0' && character->owner == SIM_NOBODY) {
        character->owner = number;
        ARRAY_PUSH(peer->characters, id);
        offline_characters_forget(&mirror->offline_characters, peer->rights.identity);
    }
    return true;
}

static void drop_character(struct sim *mirror, uint32_t id)
{
    struct character *character = roster_find(&mirror->roster, id);
    if (character->owner != SIM_NOBODY) {
        index_array_remove(&mirror->peers.items[character->owner].characters, id);
    }
    roster_remove(&mirror->roster, character);
}

bool replayed_state_follow(struct sim *mirror, const struct sim_event *event)
{
    const struct message *message = event->message;
    mirror->now_ms = max_i64(mirror->now_ms, event->time_ms);
    if (event->peer != SIM_EVERYONE) {
        return message->type != MESSAGE_JOINED ||
               follow_joined(mirror, event->peer, message->character.id);
    }
    if (!follow_news(mirror, message)) {
        return false;
    }
    if (mirror->options.emit) {
        tell(mirror, SIM_EVERYONE, *message);
    }
    if (message->type == MESSAGE_CHARACTER_GONE) {
        drop_character(mirror, message->character.id);
    }
    return true;
}

bool replayed_state_follow_peer(struct sim *mirror, const struct sim_input *input)
{
    if (!sim_fits(mirror, input)) {
        return false;
    }
    mirror->now_ms = max_i64(mirror->now_ms, input->time_ms);
    if (input->kind == SIM_INPUT_ENTER) {
        sim_apply(mirror, input);
    } else {
        offline_characters_keep(mirror, input->peer);
        mirror->peers.items[input->peer].present = false;
        mirror->peers.items[input->peer].characters.count = 0;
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
    struct error error;
    if (event->message->type == MESSAGE_CELLS) {
        impose_cells(context, event->message->cells, &error);
    } else {
        follow_news(context, event->message);
    }
}

void replayed_state_copy(struct sim *mirror, struct sim *other)
{
    mirror_clear(mirror, other->world, other->now_ms);
    objects_remove_dynamic(&mirror->objects);
    replayed_state_show(other, copy_event, mirror);
}
