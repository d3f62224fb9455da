#include "commands.h"

#include "shared/base/memory.h"

#include <string.h>

static struct wend_settings read_settings(struct fields *fields)
{
    return (struct wend_settings){
        .size = sizeof(struct wend_settings),
        .solid = fields_bool(fields, "solid"),
        .yields = fields_bool(fields, "yields"),
        .data = fields_data(fields, "data"),
        .keys = fields_uint32(fields, "keys"),
        .layer = fields_uint32(fields, "layer"),
    };
}

static uint32_t send_join(struct wend_client *client, struct fields *fields)
{
    struct wend_settings settings = read_settings(fields);
    struct wend_join_options options = {
        .size = sizeof options,
        .start = fields_point(fields, "at"),
        .radius = fields_number_value(fields, "radius"),
        .speed = fields_number_value(fields, "speed"),
        .settings = &settings,
    };
    return fields_are_valid(fields) ? wend_client_join(client, &options) : 0;
}

static uint32_t send_leave(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    return fields_are_valid(fields) ? wend_client_leave(client, character) : 0;
}

static uint32_t send_set_data(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_data data = fields_data_value(fields, "data");
    return fields_are_valid(fields) ? wend_client_set_data(client, character, data) : 0;
}

static uint32_t send_set(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_settings settings = read_settings(fields);
    return fields_are_valid(fields) ? wend_client_set(client, character, &settings) : 0;
}

static uint32_t send_view(struct wend_client *client, struct fields *fields)
{
    const struct wend_point *at = fields_point(fields, "at");
    double range = fields_number_value(fields, "range");
    return fields_are_valid(fields) ? wend_client_view(client, at, range) : 0;
}

static uint32_t send_view_everything(struct wend_client *client, struct fields *fields)
{
    return fields_are_valid(fields) ? wend_client_view_everything(client) : 0;
}

static uint32_t send_move(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_point to = fields_point_value(fields, "to");
    struct wend_move_options options = {.size = sizeof options};
    options.via = fields_points(fields, "via", &options.via_count);
    options.loop = fields_bool_value(fields, "loop");
    options.yaw = fields_character_yaw(fields, "yaw");
    return fields_are_valid(fields) ? wend_client_move_with(client, character, to, &options) : 0;
}

static uint32_t send_steer(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_point direction = fields_point_value(fields, "direction");
    return fields_are_valid(fields) ? wend_client_steer(client, character, direction.x, direction.z)
                                    : 0;
}

static uint32_t send_stop(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    return fields_are_valid(fields) ? wend_client_stop(client, character) : 0;
}

static uint32_t send_set_speed(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    double speed = fields_number_value(fields, "speed");
    return fields_are_valid(fields) ? wend_client_set_speed(client, character, speed) : 0;
}

static uint32_t send_teleport(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_point to = fields_point_value(fields, "to");
    return fields_are_valid(fields) ? wend_client_teleport(client, character, to) : 0;
}

static uint32_t send_follow(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    uint32_t target = fields_uint32_value(fields, "target");
    double distance = fields_number_value(fields, "distance");
    return fields_are_valid(fields) ? wend_client_follow(client, character, target, distance) : 0;
}

static uint32_t send_face(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    const double *yaw = fields_character_yaw(fields, "yaw");
    uint32_t target = fields_uint32_value(fields, "target");
    return fields_are_valid(fields) ? wend_client_face(client, character, yaw, target) : 0;
}

static uint32_t send_limit(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    double speed = fields_number_value(fields, "speed");
    double seconds = fields_number_value(fields, "seconds");
    return fields_are_valid(fields) ? wend_client_limit(client, character, speed, seconds) : 0;
}

static uint32_t send_push(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_point by = fields_point_value(fields, "by");
    double seconds = fields_number_value(fields, "seconds");
    return fields_are_valid(fields) ? wend_client_push(client, character, by.x, by.z, seconds) : 0;
}

static uint32_t send_bump(struct wend_client *client, struct fields *fields)
{
    uint32_t character = fields_uint32_value(fields, "character");
    struct wend_point at = fields_point_value(fields, "at");
    return fields_are_valid(fields) ? wend_client_bump(client, character, at) : 0;
}

static uint32_t send_send(struct wend_client *client, struct fields *fields)
{
    struct wend_data data = fields_data_value(fields, "data");
    uint32_t to = fields_uint32_value(fields, "to");
    return fields_are_valid(fields) ? wend_client_send(client, data, to) : 0;
}

static uint32_t send_send_near(struct wend_client *client, struct fields *fields)
{
    struct wend_data data = fields_data_value(fields, "data");
    uint32_t character = fields_uint32_value(fields, "character");
    return fields_are_valid(fields) ? wend_client_send_near(client, data, character) : 0;
}

// The shape's kind is WEND_SHAPE_NONE if the fields give none.
static struct wend_shape read_shape(struct fields *fields)
{
    struct wend_shape shape = {0};
    const struct wend_point *box = fields_point(fields, "box");
    const double *radius = fields_number(fields, "radius");
    const double *height = fields_number(fields, "height");
    shape.outline = fields_points(fields, "outline", &shape.outline_count);
    if ((box != NULL) + (radius != NULL) + (shape.outline != NULL) > 1) {
        fields_fail(fields, "outline", "and \"box\" and \"radius\" exclude each other");
    } else if ((height != NULL) != (radius || shape.outline)) {
        fields_fail(fields, "height", "must come together with \"radius\" or \"outline\"");
    } else if (box) {
        shape.kind = WEND_SHAPE_BOX;
        shape.size = *box;
    } else if (height) {
        shape.kind = radius ? WEND_SHAPE_CYLINDER : WEND_SHAPE_OUTLINE;
        shape.size = (struct wend_point){.x = radius ? *radius : 0, .y = *height};
    }
    return shape;
}

static uint32_t send_put(struct wend_client *client, struct fields *fields)
{
    struct wend_shape shape = read_shape(fields);
    struct wend_put put = {
        .size = sizeof put,
        .name = fields_text(fields, "id"),
        .model = fields_text(fields, "model"),
        .shape = shape.kind == WEND_SHAPE_NONE ? NULL : &shape,
        .at = fields_point(fields, "at"),
        .yaw = fields_object_yaw(fields, "yaw"),
        .patrol_speed = fields_number_value(fields, "patrol_speed"),
        .data = fields_data(fields, "data"),
        .sensor = fields_bool(fields, "sensor"),
        .lock = fields_int32(fields, "lock"),
        .layer = fields_int32(fields, "layer"),
    };
    put.patrol = fields_points(fields, "patrol", &put.patrol_count);
    return fields_are_valid(fields) ? wend_client_put(client, &put) : 0;
}

static uint32_t send_remove(struct wend_client *client, struct fields *fields)
{
    const char *id = fields_text(fields, "id");
    return fields_are_valid(fields) ? wend_client_remove(client, id) : 0;
}

static uint32_t send_set_edge(struct wend_client *client, struct fields *fields)
{
    const char *id = fields_text(fields, "id");
    uint32_t index = fields_uint32_value(fields, "index");
    bool passable = fields_bool_value(fields, "passable");
    return fields_are_valid(fields) ? wend_client_set_edge(client, id, index, passable) : 0;
}

static uint32_t send_paint(struct wend_client *client, struct fields *fields)
{
    struct wend_point min = fields_point_value(fields, "min");
    struct wend_point max = fields_point_value(fields, "max");
    double cost = fields_number_value(fields, "cost");
    return fields_are_valid(fields) ? wend_client_paint(client, min, max, cost) : 0;
}

static uint32_t send_find_nearest(struct wend_client *client, struct fields *fields)
{
    struct wend_point from = fields_point_value(fields, "from");
    double range = fields_number_value(fields, "range");
    double radius = fields_number_value(fields, "radius");
    return fields_are_valid(fields) ? wend_client_find_nearest(client, from, range, radius) : 0;
}

static uint32_t send_find_random(struct wend_client *client, struct fields *fields)
{
    struct wend_point from = fields_point_value(fields, "from");
    double range = fields_number_value(fields, "range");
    uint32_t seed = fields_uint32_value(fields, "seed");
    double radius = fields_number_value(fields, "radius");
    return fields_are_valid(fields) ? wend_client_find_random(client, from, range, seed, radius)
                                    : 0;
}

static uint32_t send_cast(struct wend_client *client, struct fields *fields)
{
    struct wend_point from = fields_point_value(fields, "from");
    struct wend_point to = fields_point_value(fields, "to");
    double radius = fields_number_value(fields, "radius");
    return fields_are_valid(fields) ? wend_client_cast(client, from, to, radius) : 0;
}

static uint32_t send_find_route(struct wend_client *client, struct fields *fields)
{
    struct wend_point from = fields_point_value(fields, "from");
    struct wend_point to = fields_point_value(fields, "to");
    double radius = fields_number_value(fields, "radius");
    bool exact = fields_bool_value(fields, "exact");
    return fields_are_valid(fields) ? wend_client_find_route(client, from, to, radius, exact) : 0;
}

static uint32_t send_play(struct wend_client *client, struct fields *fields)
{
    double rate = fields_number_value(fields, "rate");
    return fields_are_valid(fields) ? wend_client_play(client, rate) : 0;
}

static uint32_t send_seek(struct wend_client *client, struct fields *fields)
{
    int64_t time_ms = fields_int64_value(fields, "time_ms");
    return fields_are_valid(fields) ? wend_client_seek(client, time_ms) : 0;
}

static uint32_t send_skip(struct wend_client *client, struct fields *fields)
{
    bool back = fields_bool_value(fields, "back");
    return fields_are_valid(fields) ? wend_client_skip(client, back) : 0;
}

static const struct {
    const char *name;
    uint32_t (*send)(struct wend_client *client, struct fields *fields);
} COMMANDS[] = {
    {"join", send_join},
    {"leave", send_leave},
    {"set_data", send_set_data},
    {"set", send_set},
    {"view", send_view},
    {"view_everything", send_view_everything},
    {"move", send_move},
    {"steer", send_steer},
    {"stop", send_stop},
    {"set_speed", send_set_speed},
    {"teleport", send_teleport},
    {"follow", send_follow},
    {"face", send_face},
    {"limit", send_limit},
    {"push", send_push},
    {"bump", send_bump},
    {"send", send_send},
    {"send_near", send_send_near},
    {"put", send_put},
    {"remove", send_remove},
    {"set_edge", send_set_edge},
    {"paint", send_paint},
    {"find_nearest", send_find_nearest},
    {"find_random", send_find_random},
    {"cast", send_cast},
    {"find_route", send_find_route},
    {"play", send_play},
    {"seek", send_seek},
    {"skip", send_skip},
};

uint32_t commands_send(struct wend_client *client, const char *name, struct fields *fields)
{
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i].name, name) == 0) {
            return COMMANDS[i].send(client, fields);
        }
    }
    fields_fail(fields, name, "is not a command");
    return 0;
}
