#include "sim/tell.h"

#include "proto/form.h"

#include <stdarg.h>
#include <stdio.h>

void tell(const struct sim *sim, uint32_t peer, struct message message)
{
    struct sim_event event = {sim->now_ms, peer, &message};
    sim->options.emit(sim->options.context, &event);
}

void tell_character(const struct sim *sim, uint32_t peer, const struct character *character)
{
    struct message_character shown = {character->id, character->radius_mm};
    tell(sim, peer, (struct message){MESSAGE_CHARACTER, .character = shown});
}

void tell_walk(const struct sim *sim, uint32_t peer, const struct character *character,
               const struct walk *walk)
{
    struct message_path path = {
        .character = character->id,
        .seq = walk->seq,
        .reason = walk->reason,
        .status = walk->status,
        .teleport = walk->teleport,
        .motion = motion_plan_of(&walk->motion),
    };
    tell(sim, peer, (struct message){MESSAGE_PATH, .path = path});
}

void tell_object(const struct sim *sim, uint32_t peer, uint32_t id)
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
    };
    tell(sim, peer, (struct message){MESSAGE_OBJECT, .object = shown});
}

void tell_edge(const struct sim *sim, uint32_t peer, const struct object *object, uint32_t index)
{
    struct message_edge edge = {object->name, index, object->edges.items[index]};
    tell(sim, peer, (struct message){MESSAGE_EDGE, .edge = edge});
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
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tell(sim, input->peer,
         (struct message){MESSAGE_ERROR, input->message->request, .error = {code, text}});
    return false;
}

enum path_status status_of(enum nav_status status)
{
    if (status == NAV_NO_START) {
        return STATUS_NO_START;
    }
    return status == NAV_REACHED ? STATUS_REACHED : STATUS_PARTIAL;
}

static void show_changed_edges(const struct sim *sim, uint32_t peer, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    for (uint32_t i = 0; i < object->edges.count; i++) {
        size_t model = sim->world->objects.items[id - 1].model;
        if (object->edges.items[i] != sim->world->models.items[model].edges.items[i].passable) {
            tell_edge(sim, peer, object, i);
        }
    }
}

static void show_character(const struct sim *sim, uint32_t peer, const struct character *character)
{
    tell_character(sim, peer, character);
    for (size_t i = 0; i < character->walks.count; i++) {
        if (itinerary_until_ms(&character->walks, i) > sim->now_ms) {
            tell_walk(sim, peer, character, &character->walks.items[i]);
        }
    }
}

void sim_show(const struct sim *sim, uint32_t peer)
{
    paints_show(sim, peer);
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        if (objects_get(&sim->objects, id)) {
            tell_object(sim, peer, id);
            show_changed_edges(sim, peer, id);
        }
    }
    for (size_t i = 0; i < sim->roster.by_id.count; i++) {
        if (sim->roster.by_id.items[i].character) {
            show_character(sim, peer, sim->roster.by_id.items[i].character);
        }
    }
}
