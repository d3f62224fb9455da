// A host's changes to the world. A refused edit changes nothing.
#include "world/edits.h"
#include "sim/core/events.h"
#include "sim/core/planner_sync.h"
#include "sim/core/sensing.h"
#include "sim/movement/contact_response.h"
#include "sim/requests/requests.h"

// The state that a `put` leaves. It borrows from the other two fields, which this owns.
struct put_result {
    struct object_state state;
    struct shape *shape;
    point3_array patrol_points;
};

static void put_result_finish(struct put_result *result)
{
    shape_release(result->shape);
    ARRAY_FREE(result->patrol_points);
}

static bool refuse_edit(const struct sim *sim, const struct sim_input *input,
                        const struct edit_error *error)
{
    static const enum refusal codes[] = {
        [EDIT_INVALID] = REFUSAL_INVALID,          [EDIT_UNKNOWN_MODEL] = REFUSAL_NOT_FOUND,
        [EDIT_UNKNOWN_OBJECT] = REFUSAL_NOT_FOUND, [EDIT_UNKNOWN_EDGE] = REFUSAL_NOT_FOUND,
        [EDIT_OVER_LIMIT] = REFUSAL_LIMIT,
    };
    return refuse_request(sim, input, codes[error->fault], "%s", error->cause.text);
}

// Returns false, and refuses the request, if the `put` is wrong. Finish the result either way.
static bool check_put(const struct sim *sim, const struct sim_input *input,
                      struct put_result *result)
{
    const struct message_put *put = &input->message->put;
    const struct object *old = objects_find(&sim->objects, put->name);
    struct edit_error error;
    if (put->form.kind != SHAPE_SPEC_NONE &&
        !(result->shape = object_shape_for(old, &put->form, &error.cause))) {
        return refuse_request(sim, input, REFUSAL_INVALID, "\"%s\": %s", put->name,
                              error.cause.text);
    }
    struct put_edit edit = {
        .name = put->name,
        .model = put->model,
        .shape = result->shape,
        .has_at = put->has_at,
        .at = put->at,
        .has_yaw = put->has_yaw,
        .yaw_mdeg = put->yaw_mdeg,
        .has_patrol = put->has_patrol,
        .patrol = {sim->now_ms, put->patrol_speed_mm_s, put->patrol.items, put->patrol.count},
        .has_data = put->has_data,
        .data = put->data,
        .sets_sensor = put->has_sensor,
        .sets_lock = put->has_lock,
        .sets_layer = put->has_layer,
        .filter = {put->sensor, put->lock != PROTO_NONE, put->layer != PROTO_NONE,
                   (uint32_t)put->lock, (uint32_t)put->layer},
    };
    if (!edit_check_put(sim->world, &sim->objects, &edit, &result->state, &result->patrol_points,
                        &error)) {
        return refuse_edit(sim, input, &error);
    }
    bool starts_patrol = result->state.patrol.count > 1 && !(old && object_patrols(old));
    return !starts_patrol || sim->object_index.patrols.count < SIM_PATROL_LIMIT ||
           refuse_request(sim, input, REFUSAL_LIMIT, "at most %d objects may patrol",
                          SIM_PATROL_LIMIT);
}

// Tells the characters that wait for an opening that an object is leaving its place. Only pinned
// characters wait for a patrol, and they look again by themselves.
static void announce_departure(struct sim *sim, const struct object *object)
{
    if (!object_patrols(object)) {
        openings_announce_object(sim, object_territory(object), object->obstacle.filter);
    }
}

static void commit_put(struct sim *sim, const struct object_state *state)
{
    const struct object *old = objects_find(&sim->objects, state->name);
    if (old) {
        announce_departure(sim, old);
        sensing_note_object(sim, objects_named(&sim->objects, state->name));
    }
    uint32_t id = object_index_put(sim, 0, state);
    planner_sync_object(sim, id);
    emit_object(sim, SIM_EVERYONE, id);
    predict_for_edit(sim, id);
    sensing_note_object(sim, id);
}

static bool put_object(struct sim *sim, const struct sim_input *input)
{
    struct put_result result = {0};
    bool is_valid = check_put(sim, input, &result);
    if (is_valid) {
        commit_put(sim, &result.state);
    }
    put_result_finish(&result);
    return is_valid;
}

// Returns the id of the object of a `remove` or a `set_edge`, or 0 if it has refused the request.
static uint32_t check_target(const struct sim *sim, const struct sim_input *input)
{
    const struct message *edit = input->message;
    struct edit_error error;
    uint32_t id = edit->type == MESSAGE_REMOVE
                      ? edit_check_remove(&sim->objects, edit->remove.name, &error)
                      : edit_check_edge(&sim->objects, edit->edge.name, edit->edge.index, &error);
    if (id == 0) {
        refuse_edit(sim, input, &error);
    }
    return id;
}

static bool remove_object(struct sim *sim, const struct sim_input *input)
{
    uint32_t id = check_target(sim, input);
    if (id == 0) {
        return false;
    }
    announce_departure(sim, objects_get(&sim->objects, id));
    sensing_remove_object(sim, id);
    object_index_remove(sim, id);
    planner_sync_object(sim, id);
    emit_message(sim, SIM_EVERYONE, (struct message){MESSAGE_OBJECT_GONE, .object.id = id});
    return true;
}

// Has each character plan again whose path leads over an edge that has just closed.
static void close_link(struct sim *sim, uint32_t id, uint32_t index)
{
    uint32_t link = nav_link(sim->nav, id - 1, index);
    const struct world_object *source = &sim->world->objects.items[id - 1];
    const struct world_edge *edge = &sim->world->models.items[source->model].edges.items[index];
    struct scratch *scratch = &sim->scratch;
    struct point2 from = xz_of(world_node(sim->world, source, edge->from));
    struct point2 to = xz_of(world_node(sim->world, source, edge->to));
    tile_set_clear(&scratch->tiles);
    tile_set_add_segment(&scratch->tiles, from, to, edge->bypass_width_mm);
    character_list *near = &scratch->characters;
    characters_near(&sim->characters, &scratch->tiles, near);
    for (size_t i = 0; i < near->count; i++) {
        if (path_queue_uses_link(&near->items[i]->paths, link, sim->now_ms)) {
            response_on_closure(sim, near->items[i],
                                bounds_grown(bounds_of(from, to), edge->bypass_width_mm));
        }
    }
}

static bool set_edge(struct sim *sim, const struct sim_input *input)
{
    const struct message_edge *edge = &input->message->edge;
    uint32_t id = check_target(sim, input);
    if (id == 0) {
        return false;
    }
    if (!object_index_set_edge(sim, id, edge->index, edge->passable)) {
        return true;
    }
    uint32_t link = nav_link(sim->nav, id - 1, edge->index);
    nav_set_passable(sim->nav, link, edge->passable);
    emit_edge(sim, SIM_EVERYONE, objects_get(&sim->objects, id), edge->index);
    if (edge->passable) {
        index_array_remove(&sim->closed_links, link);
        openings_announce(sim, EVERYWHERE);
    } else {
        ARRAY_PUSH(sim->closed_links, link);
        close_link(sim, id, edge->index);
    }
    return true;
}

static bool apply_edit(struct sim *sim, const struct sim_input *input)
{
    switch (input->message->type) {
    case MESSAGE_PUT:
        return put_object(sim, input);
    case MESSAGE_REMOVE:
        return remove_object(sim, input);
    case MESSAGE_SET_EDGE:
        return set_edge(sim, input);
    default:
        return input->message->type == MESSAGE_PAINT && request_paint(sim, input);
    }
}

bool request_edit(struct sim *sim, const struct sim_input *input)
{
    if (!sim->peers.items[input->peer].rights.edit) {
        return request_refuse_for_lack(sim, input, "edit", "edit the world");
    }
    return apply_edit(sim, input);
}

static struct message *resolve_put(struct sim *sim, const struct sim_input *input)
{
    struct put_result result = {0};
    struct message *resolved = NULL;
    if (check_put(sim, input, &result)) {
        struct message message = {MESSAGE_OBJECT, .object = object_to_message(&result.state)};
        resolved = message_copy(&message);
    }
    put_result_finish(&result);
    return resolved;
}

struct message *sim_draft_edit(struct sim *sim, const struct sim_input *input)
{
    struct message edit = *input->message;
    switch (edit.type) {
    case MESSAGE_PUT:
        return resolve_put(sim, input);
    case MESSAGE_REMOVE:
    case MESSAGE_SET_EDGE:
        return check_target(sim, input) != 0 ? message_copy(&edit) : NULL;
    default:
        return request_check_paint(sim, input, &edit.cells) ? message_copy(&edit) : NULL;
    }
}

void request_change(struct sim *sim, const struct sim_input *input)
{
    if (input->message->type != MESSAGE_OBJECT) {
        apply_edit(sim, input);
        return;
    }
    const struct object *old = objects_find(&sim->objects, input->message->object.name);
    struct object_state state;
    struct error error;
    if ((!old || old->dynamic) &&
        object_from_message(old, &input->message->object, &state, &error)) {
        commit_put(sim, &state);
        shape_release(state.obstacle.shape);
    }
}
