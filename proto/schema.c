#include "proto/schema.h"

#include "shared/geometry/cost.h"
#include "shared/geometry/ground_tile.h"
#include "shared/geometry/outline.h"

#include <assert.h>

static_assert(sizeof(enum role) == sizeof(uint32_t), "enums are read and written as uint32_t");

#define AT(member) .offset = offsetof(struct message, member)
#define OPTIONAL .optional = true
#define GIVEN(member) OPTIONAL, .given_offset = offsetof(struct message, member)
#define TRAILING OPTIONAL, .trailing = true
#define GIVEN_TRAILING(member) GIVEN(member), .trailing = true
#define INT32(low, high) WIRE_INT32, .min = (low), .max = (high)
#define UINT32(low, high) WIRE_UINT32, .min = (low), .max = (high)
#define NUMBER UINT32(0, UINT32_MAX)
#define CHARACTER_ID UINT32(1, UINT32_MAX)
// A value that a newer server may extend.
#define CODE UINT32(0, INT32_MAX)
#define TIME WIRE_INT64, .max = MOTION_TIME_LIMIT_MS
#define STAMP WIRE_INT64, .max = INT64_MAX
#define RADIUS INT32(0, RADIUS_LIMIT_MM)
#define SPEED(low) INT32(low, MOTION_SPEED_LIMIT_MM_S)
#define DISTANCE INT32(0, COORDINATE_LIMIT_MM)
#define COORDINATE INT32(-COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM)
#define YAW INT32(-FULL_TURN_MDEG, FULL_TURN_MDEG)
#define DURATION(low) INT32(low, PROTO_DURATION_LIMIT_MS)
#define LAYER UINT32(0, LAYER_LIMIT)

// clang-format off
#define REQUEST {"request", NUMBER, AT(request)}
#define COMMAND REQUEST, {"character", CHARACTER_ID, AT(command.character)}
#define SETTINGS(of) \
    {"solid", WIRE_BOOL, AT(of.settings.solid), GIVEN_TRAILING(of.settings.has_solid)}, \
    {"yields", WIRE_BOOL, AT(of.settings.yields), GIVEN_TRAILING(of.settings.has_yields)}, \
    {"keys", NUMBER, AT(of.settings.filter.keys), GIVEN_TRAILING(of.settings.has_keys)}, \
    {"layer", LAYER, AT(of.settings.filter.layer), GIVEN_TRAILING(of.settings.has_layer)}
#define COMMAND_STAMP {"time", TIME, AT(command.stamp_ms), TRAILING}
#define TILE \
    {"character", CHARACTER_ID, AT(tile.character)}, \
    {"column", INT32(-GROUND_TILE_INDEX_LIMIT, GROUND_TILE_INDEX_LIMIT), AT(tile.column)}, \
    {"row", INT32(-GROUND_TILE_INDEX_LIMIT, GROUND_TILE_INDEX_LIMIT), AT(tile.row)}
#define CROSSING \
    {"character", CHARACTER_ID, AT(crossing.character)}, \
    {"object", NUMBER, AT(crossing.object)}, \
    {"name", WIRE_NAME, AT(crossing.name)}, \
    {"time", TIME, AT(crossing.time_ms)}
#define REPORT \
    REQUEST, \
    {"character", CHARACTER_ID, AT(report.character)}, \
    {"seq", NUMBER, AT(report.seq)}, \
    {"time", TIME, AT(report.time_ms)}
#define QUERY \
    REQUEST, \
    {"radius", RADIUS, AT(query.radius_mm)}, \
    {"from", WIRE_PLACE, AT(query.from)}
#define EDGE \
    {"name", WIRE_NAME, AT(edge.name)}, \
    {"index", NUMBER, AT(edge.index)}, \
    {"passable", WIRE_BOOL, AT(edge.passable)}
#define NODE \
    {"host", WIRE_NAME, AT(node.host)}, \
    {"port", INT32(1, UINT16_MAX), AT(node.port)}, \
    {"url", WIRE_NAME, AT(node.url)}
#define CELLS \
    {"min_x", COORDINATE, AT(cells.area.min.x)}, \
    {"min_z", COORDINATE, AT(cells.area.min.z)}, \
    {"max_x", COORDINATE, AT(cells.area.max.x)}, \
    {"max_z", COORDINATE, AT(cells.area.max.z)}, \
    {"cost", INT32(0, COST_LIMIT), AT(cells.cost)}

#define FIELDS(...) ((const struct schema_field[]){__VA_ARGS__})
#define ROW(name, class, effect, ...) \
    {name, class, FIELDS(__VA_ARGS__), COUNT_OF(FIELDS(__VA_ARGS__)), effect}
#define SCHEMA(name, class, ...) ROW(name, class, EFFECT_NONE, __VA_ARGS__)
#define COMMAND_SCHEMA(name, effect, ...) ROW(name, CLASS_COMMAND, effect, __VA_ARGS__)

static const struct schema SCHEMAS[] = {
    [MESSAGE_HELLO] = SCHEMA("hello", CLASS_SESSION,
        {"version", NUMBER, AT(hello.version)},
        {"role", UINT32(ROLE_PLAYER, ROLE_HOST), AT(hello.role), OPTIONAL},
        {"token", WIRE_TEXT, AT(hello.token), OPTIONAL},
        {"ticket", WIRE_NAME, AT(hello.ticket), OPTIONAL}),
    [MESSAGE_PING] = SCHEMA("ping", CLASS_SESSION,
        {"stamp", STAMP, AT(ping.stamp)}),
    [MESSAGE_JOIN] = SCHEMA("join", CLASS_JOIN, REQUEST,
        {"start", WIRE_PLACE, AT(join.start), GIVEN(join.has_start)},
        {"radius", RADIUS, AT(join.radius_mm), OPTIONAL},
        {"speed", SPEED(0), AT(join.speed_mm_s), OPTIONAL},
        {"data", WIRE_DATA, AT(join.data), TRAILING},
        SETTINGS(join)),
    [MESSAGE_LEAVE] = COMMAND_SCHEMA("leave", EFFECT_STATE, COMMAND),
    [MESSAGE_MOVE] = COMMAND_SCHEMA("move", EFFECT_GOAL, COMMAND,
        {"to", WIRE_PLACE, AT(command.to)},
        {"yaw", YAW, AT(command.yaw_mdeg), GIVEN_TRAILING(command.has_yaw)},
        {"via", WIRE_PLACES, AT(command.via), TRAILING},
        {"loop", WIRE_BOOL, AT(command.loop), TRAILING},
        COMMAND_STAMP),
    [MESSAGE_STEER] = COMMAND_SCHEMA("steer", EFFECT_GOAL, COMMAND,
        {"direction", WIRE_DIRECTION, AT(command.direction), .min = 1},
        COMMAND_STAMP),
    [MESSAGE_STOP] = COMMAND_SCHEMA("stop", EFFECT_GOAL, COMMAND, COMMAND_STAMP),
    [MESSAGE_SPEED] = COMMAND_SCHEMA("speed", EFFECT_TRANSIENT, COMMAND,
        {"speed", SPEED(1), AT(command.speed_mm_s)},
        COMMAND_STAMP),
    [MESSAGE_TELEPORT] = COMMAND_SCHEMA("teleport", EFFECT_POSITION, COMMAND,
        {"to", WIRE_PLACE, AT(command.to)}),
    [MESSAGE_FOLLOW] = COMMAND_SCHEMA("follow", EFFECT_GOAL, COMMAND,
        {"target", CHARACTER_ID, AT(command.target)},
        {"distance", DISTANCE, AT(command.distance_mm)}),
    [MESSAGE_COLLISION] = SCHEMA("collision", CLASS_REPORT, REPORT,
        {"object", NUMBER, AT(report.object)}),
    [MESSAGE_BUMP] = SCHEMA("bump", CLASS_REPORT, REPORT,
        {"at", WIRE_POINT, AT(report.at)}),
    [MESSAGE_PUT] = SCHEMA("put", CLASS_EDIT, REQUEST,
        {"name", WIRE_NAME, AT(put.name)},
        {"model", WIRE_NAME, AT(put.model), OPTIONAL},
        {"form", WIRE_SHAPE, AT(put.form), OPTIONAL},
        {"at", WIRE_PLACE, AT(put.at), GIVEN(put.has_at)},
        {"yaw", YAW, AT(put.yaw_mdeg), GIVEN(put.has_yaw)},
        {"patrol", WIRE_PLACES, AT(put.patrol), GIVEN(put.has_patrol)},
        {"speed", SPEED(0), AT(put.patrol_speed_mm_s), OPTIONAL},
        {"data", WIRE_DATA, AT(put.data), GIVEN_TRAILING(put.has_data)},
        {"sensor", WIRE_BOOL, AT(put.sensor), GIVEN_TRAILING(put.has_sensor)},
        {"lock", INT32(PROTO_NONE, KEY_COUNT - 1), AT(put.lock), GIVEN_TRAILING(put.has_lock)},
        {"layer", INT32(PROTO_NONE, LAYER_LIMIT), AT(put.layer), GIVEN_TRAILING(put.has_layer)}),
    [MESSAGE_REMOVE] = SCHEMA("remove", CLASS_EDIT, REQUEST,
        {"name", WIRE_NAME, AT(remove.name)}),
    [MESSAGE_SET_EDGE] = SCHEMA("set_edge", CLASS_EDIT, REQUEST, EDGE),
    [MESSAGE_PAINT] = SCHEMA("paint", CLASS_EDIT, REQUEST, CELLS),
    [MESSAGE_FIND_NEAREST] = SCHEMA("find_nearest", CLASS_QUERY, QUERY,
        {"range", DISTANCE, AT(query.range_mm)}),
    [MESSAGE_CAST] = SCHEMA("cast", CLASS_QUERY, QUERY,
        {"to", WIRE_PLACE, AT(query.to)}),
    [MESSAGE_FIND_RANDOM] = SCHEMA("find_random", CLASS_QUERY, QUERY,
        {"range", DISTANCE, AT(query.range_mm)},
        {"seed", NUMBER, AT(query.seed)}),
    [MESSAGE_FIND_ROUTE] = SCHEMA("find_route", CLASS_QUERY, QUERY,
        {"to", WIRE_PLACE, AT(query.to)},
        {"exact", WIRE_BOOL, AT(query.exact), OPTIONAL}),
    [MESSAGE_VIEW] = SCHEMA("view", CLASS_SESSION, REQUEST,
        {"range", DISTANCE, AT(view.range_mm), OPTIONAL},
        {"at", WIRE_PLACE, AT(view.at), GIVEN(view.has_at)},
        {"everything", WIRE_BOOL, AT(view.everything), TRAILING}),
    [MESSAGE_SET_DATA] = COMMAND_SCHEMA("set_data", EFFECT_STATE, COMMAND,
        {"data", WIRE_DATA, AT(command.data)}),
    [MESSAGE_SET] = COMMAND_SCHEMA("set", EFFECT_STATE, COMMAND,
        SETTINGS(command),
        {"data", WIRE_DATA, AT(command.data), GIVEN_TRAILING(command.has_data)}),
    [MESSAGE_FACE] = COMMAND_SCHEMA("face", EFFECT_TRANSIENT, COMMAND,
        {"yaw", YAW, AT(command.yaw_mdeg), GIVEN(command.has_yaw)},
        {"target", NUMBER, AT(command.target), TRAILING}),
    [MESSAGE_LIMIT] = COMMAND_SCHEMA("limit", EFFECT_TRANSIENT, COMMAND,
        {"speed", SPEED(0), AT(command.speed_mm_s)},
        {"duration", DURATION(0), AT(command.duration_ms)}),
    [MESSAGE_PUSH] = COMMAND_SCHEMA("push", EFFECT_TRANSIENT, COMMAND,
        {"by", WIRE_DIRECTION, AT(command.direction)},
        {"duration", DURATION(1), AT(command.duration_ms)}),
    [MESSAGE_SEND] = SCHEMA("send", CLASS_SESSION, REQUEST,
        {"data", WIRE_DATA, AT(payload.data)},
        {"character", NUMBER, AT(payload.character), TRAILING},
        {"near", WIRE_BOOL, AT(payload.near), TRAILING}),
    [MESSAGE_FIND_TILE] = SCHEMA("find_tile", CLASS_SESSION, TILE),
    [MESSAGE_PLAY] = SCHEMA("play", CLASS_PLAYBACK, REQUEST,
        {"rate", INT32(0, PROTO_RATE_LIMIT), AT(clock.rate)}),
    [MESSAGE_SEEK] = SCHEMA("seek", CLASS_PLAYBACK, REQUEST,
        {"time", TIME, AT(clock.time_ms)}),
    [MESSAGE_SKIP] = SCHEMA("skip", CLASS_PLAYBACK, REQUEST,
        {"back", WIRE_BOOL, AT(skip.back), OPTIONAL}),

    [MESSAGE_WELCOME] = SCHEMA("welcome", CLASS_FROM_SERVER,
        {"version", NUMBER, AT(welcome.version)},
        {"role", CODE, AT(welcome.role)},
        {"time", TIME, AT(welcome.time_ms)},
        {"headroom", DISTANCE, AT(welcome.headroom_mm)},
        {"ticket", WIRE_NAME, AT(welcome.ticket), OPTIONAL}),
    [MESSAGE_PONG] = SCHEMA("pong", CLASS_FROM_SERVER,
        {"stamp", STAMP, AT(ping.stamp)},
        {"time", TIME, AT(ping.time_ms)}),
    [MESSAGE_CLOCK] = SCHEMA("clock", CLASS_FROM_SERVER,
        {"time", TIME, AT(clock.time_ms)},
        {"rate", INT32(0, PROTO_RATE_LIMIT), AT(clock.rate)}),
    [MESSAGE_RESET] = {"reset", CLASS_FROM_SERVER, NULL, 0, EFFECT_NONE},
    [MESSAGE_READY] = {"ready", CLASS_FROM_SERVER, NULL, 0, EFFECT_NONE},
    [MESSAGE_CHARACTER] = SCHEMA("character", CLASS_FROM_SERVER,
        {"character", CHARACTER_ID, AT(character.id)},
        {"radius", RADIUS, AT(character.radius_mm)},
        {"data", WIRE_DATA, AT(character.data), TRAILING},
        {"solidity", UINT32(SOLIDITY_AS_WORLD, SOLIDITY_PASSABLE), AT(character.solidity), TRAILING},
        {"firm", WIRE_BOOL, AT(character.is_firm), TRAILING},
        {"trusted", WIRE_BOOL, AT(character.is_data_trusted), TRAILING},
        {"yaw", YAW, AT(character.facing.yaw_mdeg), GIVEN_TRAILING(character.facing.is_set)},
        {"target", NUMBER, AT(character.facing.target), TRAILING},
        {"limit", SPEED(0), AT(character.limit.speed_mm_s), TRAILING},
        {"limit_until", TIME, AT(character.limit.until_ms), TRAILING},
        {"keys", NUMBER, AT(character.filter.keys), TRAILING},
        {"layer", LAYER, AT(character.filter.layer), TRAILING},
        {"identity", WIRE_NAME, AT(character.identity), TRAILING}),
    [MESSAGE_CHARACTER_GONE] = SCHEMA("character_gone", CLASS_FROM_SERVER,
        {"character", CHARACTER_ID, AT(character.id)},
        {"out_of_view", WIRE_BOOL, AT(character.out_of_view), TRAILING},
        {"time", TIME, AT(character.time_ms), TRAILING}),
    [MESSAGE_PATH] = SCHEMA("path", CLASS_FROM_SERVER,
        {"character", CHARACTER_ID, AT(path.character)},
        {"seq", NUMBER, AT(path.seq)},
        {"reason", CODE, AT(path.reason)},
        {"flags", WIRE_PATH_FLAGS, AT(path), .max = UINT32_MAX},
        {"motion", WIRE_MOTION, AT(path.motion)},
        {"yaw", YAW, AT(path.yaw_mdeg), GIVEN_TRAILING(path.has_yaw)}),
    [MESSAGE_OBJECT] = SCHEMA("object", CLASS_FROM_SERVER,
        {"object", NUMBER, AT(object.id)},
        {"name", WIRE_NAME, AT(object.name)},
        {"dynamic", WIRE_BOOL, AT(object.dynamic)},
        {"form", WIRE_SHAPE, AT(object.form), OPTIONAL},
        {"at", WIRE_POINT, AT(object.at)},
        {"yaw", YAW, AT(object.yaw_mdeg)},
        {"patrol", WIRE_MOTION, AT(object.patrol), OPTIONAL},
        {"data", WIRE_DATA, AT(object.data), TRAILING},
        {"sensor", WIRE_SHAPE, AT(object.sensor_form), TRAILING},
        {"lock", UINT32(0, KEY_COUNT - 1), AT(object.filter.lock), GIVEN_TRAILING(object.filter.has_lock)},
        {"layer", LAYER, AT(object.filter.layer), GIVEN_TRAILING(object.filter.has_layer)}),
    [MESSAGE_OBJECT_GONE] = SCHEMA("object_gone", CLASS_FROM_SERVER,
        {"object", NUMBER, AT(object.id)},
        {"out_of_view", WIRE_BOOL, AT(object.out_of_view), TRAILING}),
    [MESSAGE_EDGE] = SCHEMA("edge", CLASS_FROM_SERVER, EDGE),
    [MESSAGE_CELLS] = SCHEMA("cells", CLASS_FROM_SERVER, CELLS),
    [MESSAGE_DONE] = SCHEMA("done", CLASS_FROM_SERVER, REQUEST),
    [MESSAGE_ERROR] = SCHEMA("error", CLASS_FROM_SERVER, REQUEST,
        {"code", CODE, AT(error.code)},
        {"text", WIRE_TEXT, AT(error.text)}),
    [MESSAGE_JOINED] = SCHEMA("joined", CLASS_FROM_SERVER, REQUEST,
        {"character", CHARACTER_ID, AT(character.id)}),
    [MESSAGE_POINT] = SCHEMA("point", CLASS_FROM_SERVER, REQUEST,
        {"at", WIRE_POINT, AT(point.at), GIVEN(point.found)}),
    [MESSAGE_HIT] = SCHEMA("hit", CLASS_FROM_SERVER, REQUEST,
        {"kind", CODE, AT(hit.kind)},
        {"at", WIRE_PLACE, AT(hit.at)},
        {"along", WIRE_DIRECTION, AT(hit.along)},
        {"object", NUMBER, AT(hit.object)}),
    [MESSAGE_ROUTE] = SCHEMA("route", CLASS_FROM_SERVER, REQUEST,
        {"status", CODE, AT(route.status)},
        {"waypoints", WIRE_WAYPOINTS, AT(route.points)}),
    [MESSAGE_HANDOFF] = SCHEMA("handoff", CLASS_FROM_SERVER, NODE,
        {"ticket", WIRE_NAME, AT(node.ticket)},
        {"character", NUMBER, AT(node.character), TRAILING}),
    [MESSAGE_NODE] = SCHEMA("node", CLASS_FROM_SERVER, NODE),
    [MESSAGE_ENTERED] = SCHEMA("entered", CLASS_FROM_SERVER, CROSSING),
    [MESSAGE_EXITED] = SCHEMA("exited", CLASS_FROM_SERVER, CROSSING),
    [MESSAGE_MESSAGE] = SCHEMA("message", CLASS_FROM_SERVER,
        {"data", WIRE_DATA, AT(payload.data)},
        {"character", NUMBER, AT(payload.character), TRAILING},
        {"identity", WIRE_NAME, AT(payload.identity), TRAILING}),
    [MESSAGE_TILE] = SCHEMA("tile", CLASS_FROM_SERVER, TILE,
        {"contents", WIRE_DATA, AT(tile.contents), .max = PROTO_TILE_LIMIT}),
    [MESSAGE_PREDICTION] = SCHEMA("prediction", CLASS_FROM_SERVER,
        {"character", CHARACTER_ID, AT(prediction.character)},
        {"speed", SPEED(0), AT(prediction.speed_mm_s)},
        {"range", INT32(0, INT32_MAX), AT(prediction.range_mm)},
        {"solid", WIRE_BOOL, AT(prediction.is_world_solid)},
        {"statics", WIRE_BOOL, AT(prediction.omits_statics)}),
    [MESSAGE_TIMELINE] = SCHEMA("timeline", CLASS_FROM_SERVER,
        {"start", TIME, AT(timeline.start_ms)},
        {"end", TIME, AT(timeline.end_ms)}),
    [MESSAGE_MARK] = SCHEMA("mark", CLASS_FROM_SERVER,
        {"time", TIME, AT(clock.time_ms)}),
};

#define NAMES(...) ((const char *const[]){__VA_ARGS__})
#define ENUM(...) {NAMES(__VA_ARGS__), COUNT_OF(NAMES(__VA_ARGS__))}

const struct schema_enum SCHEMA_ROLES = ENUM("player", "spectator", "host");
const struct schema_enum SCHEMA_REASONS = ENUM("spawn", "move", "steer", "collision", "blocked",
    "pushed", "resumed", "speed", "follow", "stop", "teleport");
const struct schema_enum SCHEMA_STATUSES = ENUM("reached", "partial", "no_start");
const struct schema_enum SCHEMA_LEG_KINDS = ENUM(LEG_KIND_NAMES);
const struct schema_enum SCHEMA_HIT_KINDS = ENUM("nothing", "wall", "object", "no_start");
const struct schema_enum SCHEMA_REFUSALS = ENUM("unknown", "invalid", "version", "forbidden",
    "not_found", "no_start", "limit", "unauthenticated", "not_stored", "unavailable");
// clang-format on

const struct schema *schema_of(uint64_t type)
{
    return type < COUNT_OF(SCHEMAS) && SCHEMAS[type].name ? &SCHEMAS[type] : NULL;
}
