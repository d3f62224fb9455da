#include "sim/core/events.h"

#include "proto/shape_spec.h"

#include <stdarg.h>
#include <stdio.h>

static struct event_sink sink_of(const struct sim *sim, uint32_t peer)
{
    return (struct event_sink){sim->options.emit, sim->options.context, peer};
}

static void emit_to(const struct sim *sim, struct event_sink event_sink, struct message message)
{
    struct sim_event event = {sim->now_ms, event_sink.peer, &message};
    event_sink.emit(event_sink.context, &event);
}

static struct message character_message(const struct character *character)
{
    return (struct message){MESSAGE_CHARACTER, .character = replicated_to_message(
                                                   character->id, &character->replicated)};
}

static struct message path_message(const struct character *character, const struct path *path)
{
    struct message_path message = {
        .character = character->id,
        .seq = path->seq,
        .reason = path->reason,
        .status = path->status,
        .teleport = path->teleport,
        .interim = path->interim,
        .motion = motion_spec_of(&path->motion),
        .kind = path->kind,
        .has_yaw = path->has_yaw,
        .keeps_yaw = path->keeps_yaw,
        .yaw_mdeg = path->yaw_mdeg,
    };
    return (struct message){MESSAGE_PATH, .path = message};
}

struct message_object object_to_message(const struct object_state *state)
{
    bool is_sensor = state->obstacle.filter.is_sensor;
    return (struct message_object){
        .name = state->name,
        .dynamic = !is_sensor,
        .form = shape_spec_of(is_sensor ? NULL : state->obstacle.shape),
        .sensor_form = shape_spec_of(is_sensor ? state->obstacle.shape : NULL),
        .filter = state->obstacle.filter,
        .at = state->obstacle.at,
        .yaw_mdeg = state->obstacle.yaw_mdeg,
        .patrol = state->patrol,
        .data = state->data,
    };
}

struct shape *object_shape_for(const struct object *object, const struct shape_spec *form,
                               struct error *error)
{
    struct shape *own = object ? object->obstacle.shape : NULL;
    struct shape_spec own_form = shape_spec_of(own);
    return own && shape_spec_equal(&own_form, form) ? shape_retain(own)
                                                    : shape_spec_create_shape(form, error);
}

bool object_from_message(const struct object *old, const struct message_object *message,
                         struct object_state *state, struct error *error)
{
    struct obstacle obstacle = {object_shape_for(old, message_object_form(message), error),
                                message->at, .yaw_mdeg = message->yaw_mdeg,
                                .filter = message_object_filter(message)};
    *state = (struct object_state){message->name, obstacle, message->patrol, message->data};
    return obstacle.shape != NULL;
}

static struct message object_message(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    struct object_state state = object_state_of(object);
    struct message message = {MESSAGE_OBJECT, .object = object_to_message(&state)};
    message.object.id = id;
    message.object.dynamic = message.object.dynamic && object->dynamic;
    return message;
}

static struct message edge_message(const struct object *object, uint32_t index)
{
    struct message_edge edge = {object->name, index, object->edges.items[index]};
    return (struct message){MESSAGE_EDGE, .edge = edge};
}

void emit_message(const struct sim *sim, uint32_t peer, struct message message)
{
    emit_to(sim, sink_of(sim, peer), message);
}

void emit_character(const struct sim *sim, uint32_t peer, const struct character *character)
{
    emit_message(sim, peer, character_message(character));
}

void emit_path(const struct sim *sim, uint32_t peer, const struct character *character,
               const struct path *path)
{
    emit_message(sim, peer, path_message(character, path));
}

void emit_object(const struct sim *sim, uint32_t peer, uint32_t id)
{
    emit_message(sim, peer, object_message(sim, id));
}

void emit_edge(const struct sim *sim, uint32_t peer, const struct object *object, uint32_t index)
{
    emit_message(sim, peer, edge_message(object, index));
}

void record_contact(const struct sim *sim, const struct character *character, uint32_t object,
                    int64_t time_ms)
{
    if (sim->options.on_contact) {
        struct sim_contact contact = {character->id, object, time_ms,
                                      path_queue_position(&character->paths, time_ms)};
        sim->options.on_contact(sim->options.context, sim->now_ms, &contact);
    }
}

void emit_done(const struct sim *sim, uint32_t peer, uint32_t request)
{
    if (request != 0) {
        emit_message(sim, peer, (struct message){.type = MESSAGE_DONE, .request = request});
    }
}

bool refuse_request(const struct sim *sim, const struct sim_input *input, enum refusal code,
                    const char *format, ...)
{
    if (input->peer == SIM_NOBODY) {
        return false;
    }
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    emit_message(sim, input->peer,
                 (struct message){MESSAGE_ERROR, input->message->request, .error = {code, text}});
    return false;
}

void describe_object(const struct sim *sim, struct event_sink event_sink, uint32_t id)
{
    emit_to(sim, event_sink, object_message(sim, id));
    const struct object *object = objects_get(&sim->objects, id);
    for (uint32_t i = 0; i < object->edges.count; i++) {
        size_t model = sim->world->objects.items[id - 1].model;
        if (object->edges.items[i] != sim->world->models.items[model].edges.items[i].passable) {
            emit_to(sim, event_sink, edge_message(object, i));
        }
    }
}

void describe_character(const struct sim *sim, struct event_sink event_sink,
                        const struct character *character)
{
    emit_to(sim, event_sink, character_message(character));
    for (size_t i = 0; i < character->paths.count; i++) {
        if (path_queue_until_ms(&character->paths, i) > sim->now_ms) {
            emit_to(sim, event_sink, path_message(character, &character->paths.items[i]));
        }
    }
}

void sim_show(const struct sim *sim, uint32_t peer)
{
    paints_describe(sim, peer);
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        if (objects_get(&sim->objects, id)) {
            describe_object(sim, sink_of(sim, peer), id);
        }
    }
    for (size_t i = 0; i < sim->characters.by_id.count; i++) {
        if (sim->characters.by_id.items[i].character) {
            describe_character(sim, sink_of(sim, peer), sim->characters.by_id.items[i].character);
        }
    }
}
