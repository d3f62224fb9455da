#include "sim/core/events.h"

#include "proto/form.h"

#include <stdarg.h>
#include <stdio.h>

static struct audience audience_of(const struct sim *sim, uint32_t peer)
{
    return (struct audience){sim->options.emit, sim->options.context, peer};
}

static void say(const struct sim *sim, struct audience audience, struct message message)
{
    struct sim_event event = {sim->now_ms, audience.peer, &message};
    audience.emit(audience.context, &event);
}

static struct message about_character(const struct character *character)
{
    struct message_character shown = {
        .id = character->id,
        .radius_mm = character->radius_mm,
        .data = bytes_of(&character->data),
    };
    return (struct message){MESSAGE_CHARACTER, .character = shown};
}

static struct message about_walk(const struct character *character, const struct walk *walk)
{
    struct message_path path = {
        .character = character->id,
        .seq = walk->seq,
        .reason = walk->reason,
        .status = walk->status,
        .teleport = walk->teleport,
        .interim = walk->interim,
        .motion = motion_plan_of(&walk->motion),
    };
    return (struct message){MESSAGE_PATH, .path = path};
}

static struct message about_object(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    struct message_object shown = {
        .id = id,
        .name = object->name,
        .dynamic = object->dynamic,
        .form = form_of_shape(object->obstacle.shape),
        .at = object->obstacle.at,
        .yaw_mdeg = object->obstacle.yaw_mdeg,
        .patrol = motion_plan_of(&object->patrol),
        .data = bytes_of(&object->data),
    };
    return (struct message){MESSAGE_OBJECT, .object = shown};
}

static struct message about_edge(const struct object *object, uint32_t index)
{
    struct message_edge edge = {object->name, index, object->edges.items[index]};
    return (struct message){MESSAGE_EDGE, .edge = edge};
}

void tell(const struct sim *sim, uint32_t peer, struct message message)
{
    say(sim, audience_of(sim, peer), message);
}

void tell_character(const struct sim *sim, uint32_t peer, const struct character *character)
{
    tell(sim, peer, about_character(character));
}

void tell_walk(const struct sim *sim, uint32_t peer, const struct character *character,
               const struct walk *walk)
{
    tell(sim, peer, about_walk(character, walk));
}

void tell_object(const struct sim *sim, uint32_t peer, uint32_t id)
{
    tell(sim, peer, about_object(sim, id));
}

void tell_edge(const struct sim *sim, uint32_t peer, const struct object *object, uint32_t index)
{
    tell(sim, peer, about_edge(object, index));
}

void tell_meeting(const struct sim *sim, const struct character *character, uint32_t object,
                  int64_t time_ms)
{
    if (sim->options.meets) {
        struct sim_contact meeting = {character->id, object, time_ms,
                                      itinerary_position(&character->walks, time_ms)};
        sim->options.meets(sim->options.context, sim->now_ms, &meeting);
    }
}

void tell_done(const struct sim *sim, uint32_t peer, uint32_t request)
{
    if (request != 0) {
        tell(sim, peer, (struct message){.type = MESSAGE_DONE, .request = request});
    }
}

bool refuse(const struct sim *sim, const struct sim_input *input, enum refusal code,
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
    tell(sim, input->peer,
         (struct message){MESSAGE_ERROR, input->message->request, .error = {code, text}});
    return false;
}

void show_object(const struct sim *sim, struct audience audience, uint32_t id)
{
    say(sim, audience, about_object(sim, id));
    const struct object *object = objects_get(&sim->objects, id);
    for (uint32_t i = 0; i < object->edges.count; i++) {
        size_t model = sim->world->objects.items[id - 1].model;
        if (object->edges.items[i] != sim->world->models.items[model].edges.items[i].passable) {
            say(sim, audience, about_edge(object, i));
        }
    }
}

void show_character(const struct sim *sim, struct audience audience,
                    const struct character *character)
{
    say(sim, audience, about_character(character));
    for (size_t i = 0; i < character->walks.count; i++) {
        if (itinerary_until_ms(&character->walks, i) > sim->now_ms) {
            say(sim, audience, about_walk(character, &character->walks.items[i]));
        }
    }
}

void sim_show(const struct sim *sim, uint32_t peer)
{
    paints_show(sim, peer);
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        if (objects_get(&sim->objects, id)) {
            show_object(sim, audience_of(sim, peer), id);
        }
    }
    for (size_t i = 0; i < sim->roster.by_id.count; i++) {
        if (sim->roster.by_id.items[i].character) {
            show_character(sim, audience_of(sim, peer), sim->roster.by_id.items[i].character);
        }
    }
}
