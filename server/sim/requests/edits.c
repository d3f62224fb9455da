// A host's changes to the world. A refused edit changes nothing.
#include "proto/form.h"
#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/requests/requests.h"
#include "world/topmost.h"

#include <string.h>

// An object's next state, as a `put` is worked out. It holds a reference to the shape.
struct draft {
    struct obstacle obstacle;
    struct motion_plan patrol;
    struct bytes data;
};

static bool settle(const struct sim *sim, const struct sim_input *input, struct point3 *point)
{
    return point->y != POINT_TOPMOST || world_topmost(sim->world, plan_of(*point), &point->y) ||
           refuse(sim, input, REFUSAL_INVALID,
                  "there is no ground at an [x, z] of \"%s\" to give it a height; write [x, y, z]",
                  input->message->put.name);
}

static bool choose_model(const struct sim *sim, const struct sim_input *input, struct shape **shape)
{
    const char *name = input->message->put.model;
    for (size_t i = 0; i < sim->world->models.count; i++) {
        const struct world_model *model = &sim->world->models.items[i];
        if (model->name && strcmp(model->name, name) == 0) {
            if (model->nodes.count > 0 || !model->shape) {
                return refuse(sim, input, REFUSAL_INVALID,
                              "model \"%s\" has a graph, so it is for static objects only", name);
            }
            *shape = shape_retain(model->shape);
            return true;
        }
    }
    return refuse(sim, input, REFUSAL_NOT_FOUND, "there is no model \"%s\"", name);
}

static bool choose_shape(const struct sim *sim, const struct sim_input *input,
                         const struct object *old, struct shape **shape)
{
    const struct message_put *put = &input->message->put;
    if (put->model && put->form.kind != FORM_NONE) {
        return refuse(sim, input, REFUSAL_INVALID, "give \"%s\" a model or a shape, not both",
                      put->name);
    }
    if (put->model) {
        return choose_model(sim, input, shape);
    }
    if (put->form.kind == FORM_NONE) {
        *shape = old ? shape_retain(old->obstacle.shape) : NULL;
        return old || refuse(sim, input, REFUSAL_INVALID,
                             "\"%s\" is new, and needs a model or a shape", put->name);
    }
    struct error error;
    *shape = object_shape_for(old, &put->form, &error);
    return *shape || refuse(sim, input, REFUSAL_INVALID, "\"%s\": %s", put->name, error.text);
}

static bool choose_patrol(struct sim *sim, const struct sim_input *input, const struct object *old,
                          struct motion_plan *patrol)
{
    const struct message_put *put = &input->message->put;
    if (old) {
        *patrol = motion_plan_of(&old->patrol);
    }
    if (!put->has_patrol) {
        return true;
    }
    point3_array *points = &sim->scratch.points;
    points->count = 0;
    for (size_t i = 0; i < put->patrol.count; i++) {
        ARRAY_PUSH(*points, put->patrol.items[i]);
        if (!settle(sim, input, &ARRAY_LAST(*points))) {
            return false;
        }
    }
    int32_t speed_mm_s = put->patrol_speed_mm_s ? put->patrol_speed_mm_s : patrol->speed_mm_s;
    *patrol = (struct motion_plan){sim->now_ms, speed_mm_s, points->items, points->count};
    if (points->count > 0 && speed_mm_s == 0) {
        return refuse(sim, input, REFUSAL_INVALID, "the patrol of \"%s\" needs a speed", put->name);
    }
    bool starts = points->count > 1 && !(old && object_patrols(old));
    return !starts || sim->objects.patrols.count < SIM_PATROL_LIMIT ||
           refuse(sim, input, REFUSAL_LIMIT, "at most %d objects may patrol", SIM_PATROL_LIMIT);
}

static bool choose_pose(const struct sim *sim, const struct sim_input *input,
                        const struct object *old, struct draft *draft)
{
    const struct message_put *put = &input->message->put;
    if (put->has_yaw || old) {
        draft->obstacle.yaw_mdeg = put->has_yaw ? put->yaw_mdeg : old->obstacle.yaw_mdeg;
    }
    if (put->has_at) {
        draft->obstacle.at = put->at;
        return settle(sim, input, &draft->obstacle.at);
    }
    if (old) {
        struct contact_body body = object_body(old);
        draft->obstacle.at = contact_obstacle_at(&body, sim->now_ms).at;
    } else if (draft->patrol.count > 0) {
        draft->obstacle.at = draft->patrol.points[0];
    } else {
        return refuse(sim, input, REFUSAL_INVALID, "\"%s\" is new, and needs \"at\"", put->name);
    }
    return true;
}

static bool check_dynamic(const struct sim *sim, const struct sim_input *input,
                          const struct object *object)
{
    return object->dynamic ||
           refuse(sim, input, REFUSAL_INVALID, "\"%s\" is static, and cannot change", object->name);
}

// Release the draft's shape whether or not this fails.
static bool draft_put(struct sim *sim, const struct sim_input *input, struct draft *draft)
{
    const struct message_put *put = &input->message->put;
    const struct object *old = objects_find(&sim->objects, put->name);
    if (old && !check_dynamic(sim, input, old)) {
        return false;
    }
    if (!old && sim->objects.by_name.count >= SIM_OBJECT_LIMIT) {
        return refuse(sim, input, REFUSAL_LIMIT, "a world may hold at most %d objects",
                      SIM_OBJECT_LIMIT);
    }
    draft->data = put->has_data || !old ? put->data : bytes_of(&old->data);
    return choose_shape(sim, input, old, &draft->obstacle.shape) &&
           choose_patrol(sim, input, old, &draft->patrol) && choose_pose(sim, input, old, draft);
}

// No route goes round a patrol for good, so only those that it has pinned wait for it. They look
// again by themselves.
static void announce_departure(struct sim *sim, const struct object *object)
{
    if (!object_patrols(object)) {
        openings_announce(sim, object_territory(object));
    }
}

static void commit_put(struct sim *sim, const char *name, const struct draft *draft)
{
    uint32_t id = objects_named(&sim->objects, name);
    if (id == 0) {
        id = objects_add(&sim->objects, name);
    } else {
        announce_departure(sim, objects_get(&sim->objects, id));
    }
    objects_pose(&sim->objects, id, draft->obstacle, draft->patrol);
    byte_array_set(&objects_get(&sim->objects, id)->data, draft->data);
    tell_object(sim, SIM_EVERYONE, id);
    lookout_warn(sim, id);
}

static bool put_object(struct sim *sim, const struct sim_input *input)
{
    struct draft draft = {0};
    bool valid = draft_put(sim, input, &draft);
    if (valid) {
        commit_put(sim, input->message->put.name, &draft);
    }
    shape_release(draft.obstacle.shape);
    return valid;
}

// Returns 0, and refuses the request, if there is none.
static uint32_t find_object(const struct sim *sim, const struct sim_input *input, const char *name)
{
    uint32_t id = objects_named(&sim->objects, name);
    if (id == 0) {
        refuse(sim, input, REFUSAL_NOT_FOUND, "there is no object \"%s\"", name);
    }
    return id;
}

// The next two return the id of the request's object, or 0 if they have refused the request.

static uint32_t check_remove(const struct sim *sim, const struct sim_input *input)
{
    uint32_t id = find_object(sim, input, input->message->remove.name);
    return id != 0 && check_dynamic(sim, input, objects_get(&sim->objects, id)) ? id : 0;
}

static uint32_t check_edge(const struct sim *sim, const struct sim_input *input)
{
    const struct message_edge *edge = &input->message->edge;
    uint32_t id = find_object(sim, input, edge->name);
    const struct object *object = objects_get(&sim->objects, id);
    if (object && edge->index >= object->edges.count) {
        refuse(sim, input, REFUSAL_NOT_FOUND, "\"%s\" has no edge %u: it has %zu edges", edge->name,
               edge->index, object->edges.count);
        return 0;
    }
    return id;
}

static bool remove_object(struct sim *sim, const struct sim_input *input)
{
    uint32_t id = check_remove(sim, input);
    if (id == 0) {
        return false;
    }
    announce_departure(sim, objects_get(&sim->objects, id));
    objects_remove(&sim->objects, id);
    tell(sim, SIM_EVERYONE, (struct message){MESSAGE_OBJECT_GONE, .object.id = id});
    return true;
}

// Replans everyone whose way leads over an edge that has just closed.
static void turn_back(struct sim *sim, uint32_t id, uint32_t index)
{
    uint32_t link = nav_link(sim->nav, id - 1, index);
    const struct world_object *source = &sim->world->objects.items[id - 1];
    const struct world_edge *edge = &sim->world->models.items[source->model].edges.items[index];
    struct scratch *scratch = &sim->scratch;
    struct point2 from = plan_of(world_node(sim->world, source, edge->from));
    struct point2 to = plan_of(world_node(sim->world, source, edge->to));
    tile_set_clear(&scratch->tiles);
    tile_set_add_segment(&scratch->tiles, from, to, edge->bypass_width_mm);
    character_list *near = &scratch->characters;
    roster_near(&sim->roster, &scratch->tiles, near);
    for (size_t i = 0; i < near->count; i++) {
        if (itinerary_uses_link(&near->items[i]->walks, link, sim->now_ms)) {
            guard_closure(sim, near->items[i],
                          bounds_grown(bounds_of(from, to), edge->bypass_width_mm));
        }
    }
}

bool sim_set_edge(struct sim *sim, uint32_t id, uint32_t index, bool passable)
{
    bool *state = &objects_get(&sim->objects, id)->edges.items[index];
    if (*state == passable) {
        return false;
    }
    *state = passable;
    if (sim->nav) {
        uint32_t link = nav_link(sim->nav, id - 1, index);
        nav_set_passable(sim->nav, link, passable);
        if (passable) {
            index_array_remove(&sim->closed_links, link);
        } else {
            ARRAY_PUSH(sim->closed_links, link);
        }
    }
    return true;
}

static bool set_edge(struct sim *sim, const struct sim_input *input)
{
    const struct message_edge *edge = &input->message->edge;
    uint32_t id = check_edge(sim, input);
    if (id == 0) {
        return false;
    }
    if (!sim_set_edge(sim, id, edge->index, edge->passable)) {
        return true;
    }
    tell_edge(sim, SIM_EVERYONE, objects_get(&sim->objects, id), edge->index);
    if (edge->passable) {
        openings_announce(sim, EVERYWHERE);
    } else {
        turn_back(sim, id, edge->index);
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
        return input->message->type == MESSAGE_PAINT && paints_apply(sim, input);
    }
}

bool request_edit(struct sim *sim, const struct sim_input *input)
{
    if (!sim->peers.items[input->peer].rights.edit) {
        return refuse(sim, input, REFUSAL_FORBIDDEN, "only a host may edit the world");
    }
    return apply_edit(sim, input);
}

static struct message *draft_object(struct sim *sim, const struct sim_input *input)
{
    struct draft draft = {0};
    struct message *result = NULL;
    if (draft_put(sim, input, &draft)) {
        struct message_object object = {
            .name = input->message->put.name,
            .dynamic = true,
            .form = form_of_shape(draft.obstacle.shape),
            .at = draft.obstacle.at,
            .yaw_mdeg = draft.obstacle.yaw_mdeg,
            .patrol = draft.patrol,
            .data = draft.data,
        };
        result = message_copy(&(struct message){MESSAGE_OBJECT, .object = object});
    }
    shape_release(draft.obstacle.shape);
    return result;
}

struct message *sim_draft_edit(struct sim *sim, const struct sim_input *input)
{
    struct message edit = *input->message;
    switch (edit.type) {
    case MESSAGE_PUT:
        return draft_object(sim, input);
    case MESSAGE_REMOVE:
        return check_remove(sim, input) != 0 ? message_copy(&edit) : NULL;
    case MESSAGE_SET_EDGE:
        return check_edge(sim, input) != 0 ? message_copy(&edit) : NULL;
    default:
        return paints_check(sim, input, &edit.cells) ? message_copy(&edit) : NULL;
    }
}

void request_change(struct sim *sim, const struct sim_input *input)
{
    if (input->message->type != MESSAGE_OBJECT) {
        apply_edit(sim, input);
        return;
    }
    const struct message_object *shown = &input->message->object;
    const struct object *old = objects_find(&sim->objects, shown->name);
    if (old && !old->dynamic) {
        return;
    }
    struct error error;
    struct draft draft = {
        {.at = shown->at, .yaw_mdeg = shown->yaw_mdeg}, shown->patrol, shown->data};
    draft.obstacle.shape = object_shape_for(old, &shown->form, &error);
    if (draft.obstacle.shape) {
        commit_put(sim, shown->name, &draft);
        shape_release(draft.obstacle.shape);
    }
}
