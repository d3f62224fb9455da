#include "client/cli/line_request.h"

#include "client/cli/session.h"
#include "shared/cli/suggest.h"
#include "shared/geometry/collision_filter.h"
#include "shared/geometry/outline.h"
#include "shared/motion/motion.h"

#include <assert.h>
#include <string.h>

#define SETTINGS_KEYS "data", "keys", "layer", "solid", "yields"

// The caller frees the result.
static struct wend_point *points_in_metres(const point3_array *points)
{
    struct wend_point *metres = memory_alloc(points->count, sizeof *metres);
    for (size_t i = 0; i < points->count; i++) {
        metres[i] = point_in_metres(points->items[i]);
    }
    return metres;
}

// Gives the library's reason for refusing an argument, without the name of its C function.
static void take_library_error(const struct wend_client *client, struct error *error)
{
    const char *text = wend_client_error(client);
    const char *colon = strncmp(text, "wend_", strlen("wend_")) == 0 ? strstr(text, ": ") : NULL;
    error_set(error, "%s", colon ? colon + strlen(": ") : text);
}

// Edits

static struct wend_shape shape_in_metres(const struct shape *shape, struct wend_point *outline)
{
    static const enum wend_shape_kind kinds[] = {
        [SHAPE_BOX] = WEND_SHAPE_BOX,
        [SHAPE_CYLINDER] = WEND_SHAPE_CYLINDER,
        [SHAPE_OUTLINE] = WEND_SHAPE_OUTLINE,
    };
    for (size_t i = 0; i < shape->outline.count; i++) {
        outline[i] = point_in_metres(at_height(shape->outline.items[i], 0));
    }
    return (struct wend_shape){kinds[shape->kind], point_in_metres(shape->size_mm), outline,
                               shape->outline.count};
}

static uint32_t send_put(struct wend_client *client, const struct edit_line *edit)
{
    struct wend_point outline[SHAPE_POINT_LIMIT];
    struct wend_shape shape = {0};
    if (edit->shape) {
        shape = shape_in_metres(edit->shape, outline);
    }
    struct wend_point *patrol = points_in_metres(&edit->patrol);
    struct wend_point at = point_in_metres(edit->at);
    double yaw = milli_to_number(edit->yaw_mdeg);
    struct wend_data data = {edit->data, edit->data ? strlen(edit->data) : 0};
    struct wend_put put = {
        .size = sizeof put,
        .name = edit->id,
        .model = edit->model,
        .shape = edit->shape ? &shape : NULL,
        .at = edit->has_at ? &at : NULL,
        .yaw = edit->has_yaw ? &yaw : NULL,
        .patrol = edit->has_patrol ? patrol : NULL,
        .patrol_count = edit->patrol.count,
        .patrol_speed = milli_to_number(edit->patrol_speed_mm_s),
        .data = edit->data ? &data : NULL,
        .sensor = edit->has_sensor ? &edit->sensor : NULL,
        .lock = edit->has_lock ? &edit->lock : NULL,
        .layer = edit->has_layer ? &edit->layer : NULL,
    };
    uint32_t request = wend_client_put(client, &put);
    free(patrol);
    return request;
}

static uint32_t send_edit(struct wend_client *client, const struct edit_line *edit)
{
    if (edit->kind == EDIT_LINE_PUT) {
        return send_put(client, edit);
    }
    if (edit->kind == EDIT_LINE_REMOVE) {
        return wend_client_remove(client, edit->id);
    }
    if (edit->kind == EDIT_LINE_CELLS) {
        return wend_client_paint(client, point_in_metres(at_height(edit->area.min, 0)),
                                 point_in_metres(at_height(edit->area.max, 0)),
                                 milli_to_number(edit->cost));
    }
    return wend_client_set_edge(client, edit->id, (uint32_t)edit->edge_index, edit->passable);
}

uint32_t request_edit(struct wend_client *client, const struct edit_line *edit, struct error *error)
{
    uint32_t request = send_edit(client, edit);
    if (request == 0) {
        take_library_error(client, error);
    }
    return request;
}

// The fields of commands

static bool read_id(struct field field, uint32_t *id)
{
    double number = json_number_value(field.value);
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a character's number");
    }
    if (number < 1 || number > UINT32_MAX || number != floor(number)) {
        return field_fail(field, "%.15g is not a character's number", number);
    }
    *id = (uint32_t)number;
    return true;
}

static bool read_number(struct field field, int32_t min_milli, int32_t max_milli, double *number)
{
    int32_t milli = 0;
    bool ok = field_milli(field, min_milli, max_milli, &milli);
    // A speed or a time of 0 has a meaning of its own, so the library does the rounding.
    *number = fmax(json_number_value(field.value), 0);
    return ok;
}

static bool read_speed(struct field field, int32_t min_mm_s, double *speed)
{
    return read_number(field, min_mm_s, MOTION_SPEED_LIMIT_MM_S, speed);
}

static bool read_place(struct field field, struct wend_point *place)
{
    struct point3 point;
    bool ok = field_point(field, &point);
    *place = point_in_metres(point);
    return ok;
}

// Reads [x, z], or [x, y, z] without its y. It keeps every digit, since a direction may be short.
static bool read_vector(struct field field, struct wend_point *vector)
{
    if (json_array_size(field.value) < 2) {
        return field_mismatch(field, "a vector [x, z], such as [1, 0]");
    }
    if (!read_place(field, vector)) {
        return false;
    }
    vector->x = json_number_value(json_array_get(field.value, 0));
    vector->z = json_number_value(json_array_get(field.value, json_array_size(field.value) - 1));
    return true;
}

static bool read_yaw(struct field field, double *yaw)
{
    int32_t yaw_mdeg = 0;
    bool ok = field_yaw(field, &yaw_mdeg);
    *yaw = milli_to_number(yaw_mdeg);
    return ok;
}

static bool read_data(struct field field, struct wend_data *data)
{
    const char *text = "";
    bool ok = field_data(field, &text);
    *data = (struct wend_data){text, strlen(text)};
    return ok;
}

static bool read_keys(struct field list, uint32_t *keys)
{
    if (!json_is_array(list.value)) {
        return field_mismatch(list, "a list of keys, such as [0, 3]");
    }
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        int32_t key = 0;
        if (!field_integer(field_item(&list, i), 0, KEY_COUNT - 1, &key)) {
            return false;
        }
        *keys |= UINT32_C(1) << key;
    }
    return true;
}

// `given` points to those of the other members that a line has.
struct line_settings {
    struct wend_settings given;
    bool solid;
    bool yields;
    struct wend_data data;
    uint32_t keys;
    uint32_t layer;
};

static bool read_settings(struct field command, struct line_settings *settings)
{
    struct field solid = field_key(&command, "solid");
    struct field yields = field_key(&command, "yields");
    struct field data = field_key(&command, "data");
    struct field keys = field_key(&command, "keys");
    struct field layer = field_key(&command, "layer");
    *settings = (struct line_settings){.given = {
                                           .size = sizeof settings->given,
                                           .solid = solid.value ? &settings->solid : NULL,
                                           .yields = yields.value ? &settings->yields : NULL,
                                           .data = data.value ? &settings->data : NULL,
                                           .keys = keys.value ? &settings->keys : NULL,
                                           .layer = layer.value ? &settings->layer : NULL,
                                       }};
    int32_t layer_number = 0;
    bool ok = (!solid.value || field_bool(solid, &settings->solid)) &&
              (!yields.value || field_bool(yields, &settings->yields)) &&
              (!data.value || read_data(data, &settings->data)) &&
              (!keys.value || read_keys(keys, &settings->keys)) &&
              (!layer.value || field_integer(layer, 0, LAYER_LIMIT, &layer_number));
    settings->layer = (uint32_t)layer_number;
    return ok;
}

bool command_read_character(struct field command, const char *const *keys, uint32_t usual,
                            uint32_t *character)
{
    if (json_is_number(command.value) && keys[1] == NULL) {
        return read_id(command, character);
    }
    struct field named = field_key(&command, "character");
    *character = usual;
    return field_object(command, keys) &&
           ((usual != 0 && !named.value) || read_id(named, character));
}

// Commands. Each returns its request's number, or 0.

static uint32_t request_join(struct wend_client *client, struct field join)
{
    if (json_is_null(join.value) || json_is_true(join.value)) {
        return wend_client_join(client, NULL);
    }
    struct field at = field_key(&join, "at");
    struct field radius = field_key(&join, "radius");
    struct field speed = field_key(&join, "speed");
    struct wend_point start;
    struct line_settings settings;
    struct wend_join_options options = {sizeof options, at.value ? &start : NULL,
                                        .settings = &settings.given};
    bool ok = field_object(join, WORDS("at", "radius", "speed", SETTINGS_KEYS)) &&
              (!at.value || read_place(at, &start)) &&
              (!radius.value || read_number(radius, 0, RADIUS_LIMIT_MM, &options.radius)) &&
              (!speed.value || read_speed(speed, 1, &options.speed)) &&
              read_settings(join, &settings);
    if (radius.value && options.radius == 0) {
        // 0 would ask for the world's first radius, which need not be its smallest.
        options.radius = milli_to_number(1);
    }
    return ok ? wend_client_join(client, &options) : 0;
}

static uint32_t request_send(struct wend_client *client, struct field send)
{
    struct wend_data data;
    if (json_is_string(send.value)) {
        return read_data(send, &data) ? wend_client_send(client, data, 0) : 0;
    }
    struct field to = field_key(&send, "to");
    struct field near = field_key(&send, "near");
    if (!field_object(send, WORDS("data", "to", "near")) ||
        !read_data(field_key(&send, "data"), &data)) {
        return 0;
    }
    uint32_t character = 0;
    if (to.value && near.value) {
        field_fail(send, "give a character in \"to\" or in \"near\", not both");
        return 0;
    }
    if (near.value) {
        return read_id(near, &character) ? wend_client_send_near(client, data, character) : 0;
    }
    return !to.value || read_id(to, &character) ? wend_client_send(client, data, character) : 0;
}

static uint32_t request_move(struct wend_client *client, uint32_t character, struct field move)
{
    struct field via = field_key(&move, "via");
    struct field loop = field_key(&move, "loop");
    struct field yaw = field_key(&move, "yaw");
    struct wend_point to;
    double degrees = 0;
    point3_array places = {0};
    struct wend_move_options options = {sizeof options, .yaw = yaw.value ? &degrees : NULL};
    bool ok = read_place(field_key(&move, "to"), &to) &&
              (!via.value || field_points(via, 0, SIZE_MAX, &places)) &&
              (!loop.value || field_bool(loop, &options.loop)) &&
              (!yaw.value || read_yaw(yaw, &degrees));
    struct wend_point *metres = points_in_metres(&places);
    options.via = metres;
    options.via_count = places.count;
    uint32_t request = ok ? wend_client_move_with(client, character, to, &options) : 0;
    free(metres);
    ARRAY_FREE(places);
    return request;
}

static uint32_t request_steer(struct wend_client *client, uint32_t character, struct field steer)
{
    struct wend_point way = {0};
    bool ok = read_vector(field_key(&steer, "direction"), &way);
    return ok ? wend_client_steer(client, character, way.x, way.z) : 0;
}

static uint32_t request_stop(struct wend_client *client, uint32_t character, struct field stop)
{
    (void)stop;
    return wend_client_stop(client, character);
}

static uint32_t request_leave(struct wend_client *client, uint32_t character, struct field leave)
{
    (void)leave;
    return wend_client_leave(client, character);
}

static uint32_t request_speed(struct wend_client *client, uint32_t character, struct field command)
{
    double speed = 0;
    bool ok = read_speed(field_key(&command, "speed"), 1, &speed);
    return ok ? wend_client_set_speed(client, character, speed) : 0;
}

static uint32_t request_teleport(struct wend_client *client, uint32_t character,
                                 struct field teleport)
{
    struct wend_point to;
    bool ok = read_place(field_key(&teleport, "to"), &to);
    return ok ? wend_client_teleport(client, character, to) : 0;
}

static uint32_t request_follow(struct wend_client *client, uint32_t character, struct field follow)
{
    struct field distance = field_key(&follow, "distance");
    uint32_t target = 0;
    double metres = 0;
    bool ok = read_id(field_key(&follow, "target"), &target) &&
              (!distance.value || read_number(distance, 0, COORDINATE_LIMIT_MM, &metres));
    return ok ? wend_client_follow(client, character, target, metres) : 0;
}

static uint32_t request_face(struct wend_client *client, uint32_t character, struct field face)
{
    struct field yaw = field_key(&face, "yaw");
    struct field target = field_key(&face, "target");
    double degrees = 0;
    uint32_t whom = 0;
    if (yaw.value && target.value) {
        field_fail(face, "give a \"yaw\" or a \"target\", not both");
        return 0;
    }
    bool ok = (!yaw.value || read_yaw(yaw, &degrees)) && (!target.value || read_id(target, &whom));
    return ok ? wend_client_face(client, character, yaw.value ? &degrees : NULL, whom) : 0;
}

static uint32_t request_limit(struct wend_client *client, uint32_t character, struct field limit)
{
    double speed = 0;
    double seconds = 0;
    bool ok = read_speed(field_key(&limit, "speed"), 0, &speed) &&
              read_number(field_key(&limit, "seconds"), 0, INT32_MAX, &seconds);
    return ok ? wend_client_limit(client, character, speed, seconds) : 0;
}

static uint32_t request_push(struct wend_client *client, uint32_t character, struct field push)
{
    struct wend_point by = {0};
    double seconds = 0;
    bool ok = read_vector(field_key(&push, "by"), &by) &&
              read_number(field_key(&push, "seconds"), 1, INT32_MAX, &seconds);
    return ok ? wend_client_push(client, character, by.x, by.z, seconds) : 0;
}

static uint32_t request_set(struct wend_client *client, uint32_t character, struct field set)
{
    struct line_settings settings;
    return read_settings(set, &settings) ? wend_client_set(client, character, &settings.given) : 0;
}

struct character_command {
    const char *name;
    const char *const *keys;
    uint32_t (*request)(struct wend_client *client, uint32_t character, struct field command);
};

static const struct character_command CHARACTER_COMMANDS[] = {
    {"move", WORDS("character", "to", "via", "loop", "yaw"), request_move},
    {"steer", WORDS("character", "direction"), request_steer},
    {"stop", WORDS("character"), request_stop},
    {"speed", WORDS("character", "speed"), request_speed},
    {"teleport", WORDS("character", "to"), request_teleport},
    {"leave", WORDS("character"), request_leave},
    {"follow", WORDS("character", "target", "distance"), request_follow},
    {"face", WORDS("character", "yaw", "target"), request_face},
    {"limit", WORDS("character", "speed", "seconds"), request_limit},
    {"push", WORDS("character", "by", "seconds"), request_push},
    {"set", WORDS("character", SETTINGS_KEYS), request_set},
};

static uint32_t dispatch(struct wend_client *client, struct field command, uint32_t usual_character)
{
    for (size_t i = 0; i < COUNT_OF(CHARACTER_COMMANDS); i++) {
        const struct character_command *known = &CHARACTER_COMMANDS[i];
        uint32_t character = 0;
        if (strcmp(command.key, known->name) == 0) {
            bool ok = command_read_character(command, known->keys, usual_character, &character);
            return ok ? known->request(client, character, command) : 0;
        }
    }
    if (strcmp(command.key, "join") == 0) {
        return request_join(client, command);
    }
    assert(strcmp(command.key, "send") == 0);
    return request_send(client, command);
}

uint32_t request_command(struct wend_client *client, struct field command, uint32_t usual_character)
{
    command.error->text[0] = '\0';
    uint32_t request = dispatch(client, command, usual_character);
    // If the line was read with no error, the library has refused an argument.
    if (request == 0 && command.error->text[0] == '\0') {
        take_library_error(client, command.error);
    }
    return request;
}
