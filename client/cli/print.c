#include "client/cli/print.h"

#include "client/json/json.h"
#include "shared/cli/output.h"

#include <stdarg.h>

enum {
    // Text output shows only the ends of a longer path.
    SHOWN_POINT_LIMIT = 8,
    LINE_SIZE = 2048,
};

// Names come from other people, so the whole line is printed as plain text.
__attribute__((format(printf, 1, 2))) static void print_text(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    output_plain(stdout, line);
    putchar('\n');
    fflush(stdout);
}

void print_joined(uint32_t character, bool json)
{
    if (json && character) {
        output_line(json_pack("{ss sI}", "event", "joined", "character", (json_int_t)character));
    } else if (json) {
        output_line(json_pack("{ss}", "event", "joined"));
    } else if (character) {
        print_text("joined as character %u", character);
    } else {
        print_text("joined");
    }
}

void print_connection(bool is_back, bool json)
{
    if (json) {
        output_line(json_pack("{ss}", "event", is_back ? "reconnected" : "reconnecting"));
    } else {
        print_text("%s", is_back ? "reconnected" : "the connection dropped; reconnecting");
    }
}

static void print_text_path(const struct wend_path *path)
{
    printf("character %u, path %u (%s%s%s%s%s) at %.3f s:", path->character, path->seq,
           wend_reason_name(path->reason), path->kind == WEND_LEG_WALK ? "" : ", ",
           path->kind == WEND_LEG_WALK ? "" : wend_leg_kind_name(path->kind),
           path->status == WEND_STATUS_REACHED ? "" : ", ",
           path->status == WEND_STATUS_REACHED ? "" : wend_status_name(path->status),
           milli_to_number(path->start_ms));
    for (size_t i = 0; i < path->point_count; i++) {
        if (path->point_count > SHOWN_POINT_LIMIT && i == SHOWN_POINT_LIMIT - 2) {
            printf(" -> (%zu more)", path->point_count - 1 - i);
            i = path->point_count - 1;
        }
        printf("%s %s", i > 0 ? " ->" : "", point_text(in_millimetres(path->points[i])).text);
    }
    putchar('\n');
    fflush(stdout);
}

void print_path(const struct wend_path *path, bool json)
{
    if (json) {
        output_line(json_path(path));
    } else {
        print_text_path(path);
    }
}

// Spells the shape as a world file does.
static void add_shape(json_t *line, const struct wend_shape *shape)
{
    if (shape->kind == WEND_SHAPE_BOX) {
        json_object_set_new(line, "box", json_point(shape->size));
    } else if (shape->kind == WEND_SHAPE_CYLINDER) {
        json_object_set_new(line, "cylinder",
                            json_pack("{so so}", "radius", output_number(shape->size.x), "height",
                                      output_number(shape->size.y)));
    } else if (shape->kind == WEND_SHAPE_OUTLINE) {
        json_t *outline = json_points(shape->outline, shape->outline_count);
        for (size_t i = 0; i < shape->outline_count; i++) {
            json_array_remove(json_array_get(outline, i), 1);
        }
        json_object_set_new(line, "outline", outline);
        json_object_set_new(line, "height", output_number(shape->size.y));
    }
}

// Bytes that are not UTF-8 make no string, and are left out.
static json_t *json_data(struct wend_data data)
{
    return json_stringn(data.size > 0 ? data.bytes : "", data.size);
}

static json_t *json_object_event(const struct wend_object *object)
{
    json_t *line =
        json_pack("{ss ss sb so so}", "event", "object", "id", object->name, "dynamic",
                  object->dynamic, "at", json_point(object->at), "yaw", output_number(object->yaw));
    add_shape(line, object->sensor ? &object->sensor_shape : &object->shape);
    if (object->patrol_count > 0) {
        json_t *points = json_points(object->patrol, object->patrol_count);
        json_t *speed = output_number(object->patrol_speed);
        json_object_set_new(line, "patrol", json_pack("{so so}", "points", points, "speed", speed));
    }
    if (object->data.size > 0) {
        json_object_set_new(line, "data", json_data(object->data));
    }
    if (object->sensor) {
        json_object_set_new(line, "sensor", json_true());
    }
    if (object->lock != WEND_NONE) {
        json_object_set_new(line, "lock", json_integer(object->lock));
    }
    if (object->layer != WEND_NONE) {
        json_object_set_new(line, "layer", json_integer(object->layer));
    }
    return line;
}

static json_t *json_keys(uint32_t keys)
{
    json_t *list = json_array();
    for (json_int_t key = 0; keys != 0; key++, keys >>= 1) {
        if (keys & 1) {
            json_array_append_new(list, json_integer(key));
        }
    }
    return list;
}

static const char *crossing_name(const struct wend_event *event)
{
    return event->type == WEND_EVENT_ENTERED ? "entered" : "exited";
}

// These are the events that a game's rules act on.
static json_t *json_game_event(const struct wend_event *event)
{
    json_int_t character = event->character;
    switch (event->type) {
    case WEND_EVENT_CHARACTER:
        return json_pack("{ss sI so so* sb so sI ss*}", "event", "character", "character",
                         character, "radius", output_number(event->radius), "data",
                         json_data(event->data), "trusted", event->trusted, "keys",
                         json_keys(event->keys), "layer", (json_int_t)event->layer, "identity",
                         event->identity);
    case WEND_EVENT_ENTERED:
    case WEND_EVENT_EXITED:
        return json_pack("{ss sI ss sI}", "event", crossing_name(event), "character", character,
                         "object", event->name, "time_ms", (json_int_t)event->time_ms);
    case WEND_EVENT_MESSAGE:
        return json_pack("{ss so* so* ss*}", "event", "message", "data", json_data(event->data),
                         "character", character ? json_integer(character) : NULL, "identity",
                         event->identity);
    default:
        return NULL;
    }
}

static json_t *json_event(const struct wend_event *event, const char *name)
{
    json_int_t character = event->character;
    switch (event->type) {
    case WEND_EVENT_ARRIVED:
        return json_pack("{ss sI so ss}", "event", "arrived", "character", character, "at",
                         json_point(event->at), "status", wend_status_name(event->status));
    case WEND_EVENT_CHARACTER_GONE:
        return json_pack("{ss sI}", "event", event->out_of_view ? "out_of_view" : "left",
                         "character", character);
    case WEND_EVENT_COLLISION:
        return json_pack("{ss sI ss sI}", "event", "collision", "character", character, "object",
                         name, "time_ms", (json_int_t)event->time_ms);
    case WEND_EVENT_OBJECT:
        return json_object_event(event->object);
    case WEND_EVENT_OBJECT_GONE:
        return json_pack("{ss ss}", "event", event->out_of_view ? "out_of_view" : "removed", "id",
                         name);
    case WEND_EVENT_EDGE:
        return json_pack("{ss ss sI sb}", "event", "edge", "object", event->name, "index",
                         (json_int_t)event->index, "passable", event->passable);
    case WEND_EVENT_CELLS:
        return json_pack("{ss s[oooo] so}", "event", "cells", "rect", output_number(event->min.x),
                         output_number(event->min.z), output_number(event->max.x),
                         output_number(event->max.z), "cost", output_number(event->cost));
    case WEND_EVENT_CLOCK:
        return json_pack("{ss sI so}", "event", "clock", "time_ms", (json_int_t)event->time_ms,
                         "rate", output_number(event->rate));
    case WEND_EVENT_TIMELINE:
        return json_pack("{ss sI sI}", "event", "timeline", "start_ms", (json_int_t)event->time_ms,
                         "end_ms", (json_int_t)event->end_ms);
    case WEND_EVENT_HANDOFF:
        return json_pack("{ss sI si}", "event", "handoff", "character", character, "port",
                         event->port);
    case WEND_EVENT_RESET:
        return json_pack("{ss}", "event", "reset");
    default:
        return json_game_event(event);
    }
}

static void print_text_game_event(const struct wend_event *event)
{
    const char *data = event->data.size > 0 ? event->data.bytes : "";
    int size = (int)event->data.size;
    const char *of = event->identity ? " of " : "";
    const char *identity = event->identity ? event->identity : "";
    if (event->type == WEND_EVENT_CHARACTER && (size > 0 || event->identity)) {
        print_text("character %u%s%s has the data \"%.*s\"", event->character, of, identity, size,
                   data);
    } else if (event->type == WEND_EVENT_ENTERED || event->type == WEND_EVENT_EXITED) {
        print_text("character %u %s \"%s\" at %.3f s", event->character, crossing_name(event),
                   event->name, milli_to_number(event->time_ms));
    } else if (event->type == WEND_EVENT_MESSAGE && event->character != 0) {
        print_text("a message from character %u%s%s: %.*s", event->character, of, identity, size,
                   data);
    } else if (event->type == WEND_EVENT_MESSAGE) {
        print_text("a message%s%s: %.*s", of, identity, size, data);
    }
}

static void print_text_event(const struct wend_event *event, const char *name)
{
    switch (event->type) {
    case WEND_EVENT_ARRIVED:
        print_text("character %u arrived at %s%s", event->character,
                   point_text(in_millimetres(event->at)).text,
                   event->status == WEND_STATUS_REACHED ? "" : ", short of its goal");
        break;
    case WEND_EVENT_CHARACTER_GONE:
        print_text("character %u %s", event->character,
                   event->out_of_view ? "is out of view" : "left");
        break;
    case WEND_EVENT_COLLISION:
        print_text("character %u reported that it would hit \"%s\" at %.3f s", event->character,
                   name, milli_to_number(event->time_ms));
        break;
    case WEND_EVENT_OBJECT:
        print_text(
            "object \"%s\" %s %s", event->object->name,
            event->object->patrol_count > 0 ? "patrols from" : "is at",
            point_text(in_millimetres(event->object->patrol_count > 0 ? event->object->patrol[0]
                                                                      : event->object->at))
                .text);
        break;
    case WEND_EVENT_OBJECT_GONE:
        print_text("object \"%s\" %s", name, event->out_of_view ? "is out of view" : "was removed");
        break;
    case WEND_EVENT_EDGE:
        print_text("edge %u of \"%s\" is %s", event->index, event->name,
                   event->passable ? "open" : "closed");
        break;
    case WEND_EVENT_CELLS:
        print_text("the cells from %.15g,%.15g to %.15g,%.15g now cost %g%s", event->min.x,
                   event->min.z, event->max.x, event->max.z, event->cost,
                   event->cost == 0 ? " (blocked)" : "");
        break;
    case WEND_EVENT_CLOCK:
        print_text("the clock is at %.3f s, at rate %g", milli_to_number(event->time_ms),
                   event->rate);
        break;
    case WEND_EVENT_TIMELINE:
        print_text("this is a recording, from %.3f s to %.3f s", milli_to_number(event->time_ms),
                   milli_to_number(event->end_ms));
        break;
    case WEND_EVENT_HANDOFF:
        print_text("character %u was handed to %s:%u", event->character, event->host, event->port);
        break;
    case WEND_EVENT_RESET:
        print_text("the view was reset");
        break;
    default:
        print_text_game_event(event);
        break;
    }
}

void print_event(const struct wend_event *event, const char *name, bool json)
{
    if (event->type == WEND_EVENT_PATH) {
        print_path(event->path, json);
    } else if (json) {
        json_t *line = json_event(event, name);
        if (line) {
            output_line(line);
        }
    } else {
        print_text_event(event, name);
    }
}
