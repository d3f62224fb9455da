#include "connection.h"

#include "angles.h"
#include "commands.h"
#include "results.h"
#include "shared/base/memory.h"

// A number that no id can be gives 0, which nothing has.
static uint32_t id_of(const struct variant *argument)
{
    const int64_t *number = variant_content(argument);
    return *number > 0 && *number <= UINT32_MAX ? (uint32_t)*number : 0;
}

static struct variant call_close(struct connection *connection, struct variant *arguments)
{
    (void)arguments;
    wend_client_destroy(connection->client);
    connection->client = NULL;
    return variant_nil();
}

// An empty String means that the option is not set.
static const char *optional_text(struct fields *fields, const char *name)
{
    const char *text = fields_text(fields, name);
    return text && text[0] ? text : NULL;
}

// Returns what is wrong with the options' names or types, or else an empty String.
static struct variant call_open(struct connection *connection, struct variant *arguments)
{
    call_close(connection, NULL);
    struct fields fields;
    fields_init(&fields, &arguments[0]);
    struct wend_client_options options = {
        .size = sizeof options,
        .address = fields_text(&fields, "address"),
        .role = (enum wend_role)fields_uint32_value(&fields, "role"),
        .timeout_ms = fields_int32_value(&fields, "timeout_ms"),
        .cluster_timeout_ms = fields_int32_value(&fields, "cluster_timeout_ms"),
        .delay_ms = fields_int32_value(&fields, "delay_ms"),
        .silent = fields_bool_value(&fields, "silent"),
        .token = optional_text(&fields, "token"),
        .server_key = optional_text(&fields, "server_key"),
        .flags = fields_uint32_value(&fields, "flags"),
    };
    if (fields_are_valid(&fields)) {
        connection->client = wend_client_create(&options);
    }
    struct variant error = variant_text(fields.error);
    fields_finish(&fields);
    return error;
}

static struct variant call_poll(struct connection *connection, struct variant *arguments)
{
    (void)arguments;
    return variant_int(wend_client_poll(connection->client));
}

static struct variant call_next_event(struct connection *connection, struct variant *arguments)
{
    const struct wend_event *event = wend_client_next_event(connection->client);
    if (event) {
        results_event(&arguments[0], event);
    }
    return variant_bool(event != NULL);
}

// Returns a Dictionary with the request's `number`, and the `error` if that is 0.
static struct variant call_send(struct connection *connection, struct variant *arguments)
{
    struct fields fields;
    fields_init(&fields, &arguments[1]);
    uint32_t number =
        commands_send(connection->client, fields_keep_text(&fields, &arguments[0]), &fields);
    struct variant result = variant_empty(TYPE_OF(DICTIONARY));
    variant_set(&result, "number", variant_int(number));
    if (number == 0) {
        const char *error = fields.error[0] ? fields.error : wend_client_error(connection->client);
        variant_set(&result, "error", variant_text(error));
    }
    fields_finish(&fields);
    return result;
}

static struct variant call_describe_character(struct connection *connection,
                                              struct variant *arguments)
{
    uint32_t id = id_of(&arguments[0]);
    const struct wend_character *character = wend_client_character(connection->client, id);
    if (character) {
        results_character(&arguments[1], character);
        variant_set(&arguments[1], "owned", variant_bool(wend_client_owns(connection->client, id)));
    }
    return variant_bool(character != NULL);
}

static struct variant call_describe_object(struct connection *connection, struct variant *arguments)
{
    const struct wend_object *object = wend_client_object(connection->client, id_of(&arguments[0]));
    if (object) {
        results_object(&arguments[1], object);
    }
    return variant_bool(object != NULL);
}

static struct variant call_sample(struct connection *connection, struct variant *arguments)
{
    uint32_t id = id_of(&arguments[0]);
    struct wend_pose pose;
    bool in_view = wend_client_sample(connection->client, id, &pose);
    if (in_view) {
        results_pose(&arguments[1], &pose, rotation_of_character(pose.yaw));
        variant_set(&arguments[1], "kind",
                    variant_int(wend_client_sample_kind(connection->client, id)));
    }
    return variant_bool(in_view);
}

static struct variant call_sample_object(struct connection *connection, struct variant *arguments)
{
    struct wend_pose pose;
    bool in_view = wend_client_sample_object(connection->client, id_of(&arguments[0]), &pose);
    if (in_view) {
        results_pose(&arguments[1], &pose, rotation_of_object(pose.yaw));
    }
    return variant_bool(in_view);
}

static struct variant call_sample_all(struct connection *connection, struct variant *arguments)
{
    results_all_poses(&arguments[0], connection->client);
    return variant_nil();
}

static struct variant call_where(struct connection *connection, struct variant *arguments)
{
    struct wend_pose pose = {0};
    bool in_view =
        wend_client_where(connection->client, id_of(&arguments[0]), &pose.position, &pose.yaw);
    if (in_view) {
        results_pose(&arguments[1], &pose, rotation_of_character(pose.yaw));
    }
    return variant_bool(in_view);
}

static struct variant call_way_ahead(struct connection *connection, struct variant *arguments)
{
    results_way_ahead(&arguments[1], connection->client, id_of(&arguments[0]));
    return variant_nil();
}

static struct variant call_time_ms(struct connection *connection, struct variant *arguments)
{
    (void)arguments;
    return variant_int(wend_client_time_ms(connection->client));
}

static struct variant call_round_trip_ms(struct connection *connection, struct variant *arguments)
{
    (void)arguments;
    return variant_float(wend_client_round_trip_ms(connection->client));
}

static struct variant call_bytes_received(struct connection *connection, struct variant *arguments)
{
    (void)arguments;
    return variant_int((int64_t)wend_client_bytes_received(connection->client));
}

#define ID                 \
    {                      \
        "id", TYPE_OF(INT) \
    }
#define INTO                    \
    {                           \
        "into", TYPE_OF(OBJECT) \
    }

const struct method CONNECTION_METHODS[] = {
    {"open", call_open, true, TYPE_OF(STRING), {{"options", TYPE_OF(DICTIONARY)}}},
    {"close", call_close, true, TYPE_OF(NIL), {{0}}},
    {"poll", call_poll, false, TYPE_OF(INT), {{0}}},
    {"next_event", call_next_event, false, TYPE_OF(BOOL), {INTO}},
    {"send",
     call_send,
     false,
     TYPE_OF(DICTIONARY),
     {{"command", TYPE_OF(STRING)}, {"fields", TYPE_OF(DICTIONARY)}}},
    {"describe_character", call_describe_character, false, TYPE_OF(BOOL), {ID, INTO}},
    {"describe_object", call_describe_object, false, TYPE_OF(BOOL), {ID, INTO}},
    {"sample", call_sample, false, TYPE_OF(BOOL), {ID, INTO}},
    {"sample_object", call_sample_object, false, TYPE_OF(BOOL), {ID, INTO}},
    {"sample_all", call_sample_all, false, TYPE_OF(NIL), {INTO}},
    {"where", call_where, false, TYPE_OF(BOOL), {ID, INTO}},
    {"way_ahead", call_way_ahead, false, TYPE_OF(NIL), {ID, INTO}},
    {"time_ms", call_time_ms, false, TYPE_OF(INT), {{0}}},
    {"round_trip_ms", call_round_trip_ms, false, TYPE_OF(FLOAT), {{0}}},
    {"bytes_received", call_bytes_received, false, TYPE_OF(INT), {{0}}},
};

const size_t CONNECTION_METHOD_COUNT = COUNT_OF(CONNECTION_METHODS);
