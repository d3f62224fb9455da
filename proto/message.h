// Every message of the protocol, as plain data. docs/protocol.md gives their bytes.
//
// Lengths are millimetres and times are milliseconds of the server's clock. A message borrows its
// texts and points. Texts are UTF-8 and end with a zero.
//
// A session: the client sends `hello`. The server answers `welcome`, then the view (each object,
// each edge that differs from the world file, and each character with its paths), then `ready`.
// After that it sends each change as it happens. A client need not wait for any of this.
//
// Every request gets one answer that carries its number: `error` if it is refused, and otherwise
// `joined`, `point`, `hit` or `route` where those apply, or else `done`. The answer follows the
// messages that show the request's effect. `done` is left out when the number is 0.
#pragma once

#include "shared/base/bytes.h"
#include "shared/base/text_limits.h"
#include "shared/geometry/collision_filter.h"
#include "shared/geometry/shape.h"
#include "shared/motion/leg_kind.h"
#include "shared/motion/motion.h"

enum {
    PROTO_VERSION = 1,
    PROTO_DEFAULT_PORT = 7450,
    // Each batch is one reliable ENet packet on channel 0.
    PROTO_CHANNEL_COUNT = 1,
    // The largest batch that each side accepts, in bytes.
    PROTO_CLIENT_BATCH_LIMIT = 64 * 1024,
    PROTO_SERVER_BATCH_LIMIT = 32 * 1024 * 1024,
    // A packet from the server is no larger, even encrypted, unless it holds a single message.
    PROTO_SERVER_PACKET_BYTES = 60 * 1024,
    // The longest name of an object or a model, in bytes.
    PROTO_NAME_LIMIT = NAME_LIMIT_BYTES,
    // The most bytes of a game's own on a character or an object.
    PROTO_DATA_LIMIT = DATA_LIMIT_BYTES,
    // The most points of a patrol in a `put`, and of `via` in a `move`.
    PROTO_PATROL_LIMIT = 2048,
    // The longest that a `limit` or a `push` may last: 24 days.
    PROTO_DURATION_LIMIT_MS = 24 * 24 * 3600 * 1000,
    // A `put` with this for a lock or a layer takes the object's away.
    PROTO_NONE = -1,
    // A command is held for at most this long before the time of its stamp.
    PROTO_STAMP_LEAD_LIMIT_MS = 250,
    // The most bytes of a tile's contents.
    PROTO_TILE_LIMIT = 56 * 1024,
    // The `rate` of a clock that keeps real time, and the highest.
    PROTO_RATE_ONE = 1000,
    PROTO_RATE_LIMIT = 1000 * PROTO_RATE_ONE,
};

// The data of ENet's disconnect, for a client that reads too slowly to be told in a message.
#define PROTO_DISCONNECT_BEHIND 1
// The data of ENet's disconnect, and a WebSocket's close code, from a client that follows
// `handoff`.
#define PROTO_DISCONNECT_MOVING 2
#define PROTO_CLOSE_MOVING 4002

// The numbers of every enum here are those on the wire.
enum message_type {
    // From a client.
    MESSAGE_HELLO = 1,
    MESSAGE_PING = 2,
    MESSAGE_JOIN = 3,
    MESSAGE_LEAVE = 4,
    MESSAGE_MOVE = 5,
    MESSAGE_STEER = 6,
    MESSAGE_STOP = 7,
    MESSAGE_SPEED = 8,
    MESSAGE_TELEPORT = 9,
    MESSAGE_FOLLOW = 10,
    MESSAGE_COLLISION = 11,
    MESSAGE_BUMP = 12,
    MESSAGE_PUT = 13,
    MESSAGE_REMOVE = 14,
    MESSAGE_SET_EDGE = 15,
    MESSAGE_FIND_NEAREST = 16,
    MESSAGE_CAST = 17,
    MESSAGE_FIND_RANDOM = 18,
    MESSAGE_FIND_ROUTE = 19,
    MESSAGE_PAINT = 20,
    MESSAGE_VIEW = 21,
    MESSAGE_SET_DATA = 22,
    MESSAGE_SET = 23,
    MESSAGE_FACE = 24,
    MESSAGE_LIMIT = 25,
    MESSAGE_PUSH = 26,
    MESSAGE_SEND = 27,
    MESSAGE_FIND_TILE = 28,
    // These three control a recording that is being played.
    MESSAGE_PLAY = 32,
    MESSAGE_SEEK = 33,
    MESSAGE_SKIP = 34,

    // From the server.
    MESSAGE_WELCOME = 64,
    MESSAGE_PONG = 65,
    MESSAGE_CLOCK = 66,
    // Forget the view: a fresh one follows, and then `ready`. Ownership stays. It has no fields.
    MESSAGE_RESET = 67,
    // The view is complete. It has no fields.
    MESSAGE_READY = 68,
    MESSAGE_CHARACTER = 69,
    MESSAGE_CHARACTER_GONE = 70,
    MESSAGE_PATH = 71,
    MESSAGE_OBJECT = 72,
    MESSAGE_OBJECT_GONE = 73,
    MESSAGE_EDGE = 74,
    // A request was carried out. It has only `request`.
    MESSAGE_DONE = 75,
    MESSAGE_ERROR = 76,
    MESSAGE_JOINED = 77,
    MESSAGE_POINT = 78,
    MESSAGE_HIT = 79,
    MESSAGE_ROUTE = 80,
    MESSAGE_CELLS = 81,
    MESSAGE_HANDOFF = 82,
    MESSAGE_NODE = 83,
    MESSAGE_ENTERED = 84,
    MESSAGE_EXITED = 85,
    MESSAGE_MESSAGE = 86,
    MESSAGE_TILE = 87,
    MESSAGE_PREDICTION = 88,
    MESSAGE_TIMELINE = 92,
    MESSAGE_MARK = 93,
};

// The schema gives each type a class. Code that treats all of a class alike asks for that, and
// switches over it with no `default`, so that the compiler finds each place that a new class needs.
enum message_class {
    // The server sends it, or its type is unknown.
    CLASS_FROM_SERVER,
    // The session handles it, and the simulation never sees it.
    CLASS_SESSION,
    CLASS_JOIN,
    // It is for one character, and has its fields in `command`.
    CLASS_COMMAND,
    // It is about one character's collision, and has its fields in `report`.
    CLASS_REPORT,
    // It changes the world.
    CLASS_EDIT,
    // It asks about the world, and has its fields in `query`.
    CLASS_QUERY,
    // It controls a recording that is being played.
    CLASS_PLAYBACK,
};

enum message_class message_class_of(enum message_type type);

// What a command changes. The journal and the cluster learn from this how to treat it.
enum command_effect {
    // The message is not a command.
    EFFECT_NONE,
    // It replaces the character's goal, and so supersedes any earlier command with this effect.
    EFFECT_GOAL,
    // It changes something else that is not kept while a player is offline.
    EFFECT_TRANSIENT,
    // The last two change what is kept, so they are answered only once they are stored.
    EFFECT_POSITION,
    EFFECT_STATE,
};

enum command_effect message_effect_of(enum message_type type);

enum role {
    // Owns one character.
    ROLE_PLAYER = 0,
    // Only watches and asks.
    ROLE_SPECTATOR = 1,
    // Owns many characters and edits the world.
    ROLE_HOST = 2,
};

// A newer server may send values beyond those of the next four enums.
enum path_reason {
    REASON_SPAWN = 0,
    REASON_MOVE = 1,
    REASON_STEER = 2,
    REASON_COLLISION = 3,
    REASON_BLOCKED = 4,
    REASON_PUSHED = 5,
    REASON_RESUMED = 6,
    REASON_SPEED = 7,
    REASON_FOLLOW = 8,
    REASON_STOP = 9,
    REASON_TELEPORT = 10,
};

enum path_status {
    STATUS_REACHED = 0,
    STATUS_PARTIAL = 1,
    STATUS_NO_START = 2,
};

enum hit_kind {
    HIT_NOTHING = 0,
    HIT_WALL = 1,
    HIT_OBJECT = 2,
    HIT_NO_START = 3,
};

enum refusal {
    // The message is malformed or out of turn, or a value in it makes no sense.
    REFUSAL_INVALID = 1,
    REFUSAL_VERSION = 2,
    // The role does not allow it, or the character is someone else's.
    REFUSAL_FORBIDDEN = 3,
    // There is no such character, object, model or edge.
    REFUSAL_NOT_FOUND = 4,
    // There is nowhere to stand near the point.
    REFUSAL_NO_START = 5,
    // The server is full, or the request exceeds one of its limits.
    REFUSAL_LIMIT = 6,
    // The token is missing, forged or expired, or the connection's encryption is missing or broken.
    REFUSAL_UNAUTHENTICATED = 7,
    // The server could not write an edit to its disk.
    REFUSAL_NOT_STORED = 8,
    // A node of a cluster cannot do it safely just now. It may work later, or on another node.
    REFUSAL_UNAVAILABLE = 9,
};

// Whether a character keeps others out of its body.
enum solidity {
    // As the world file's `solid` says.
    SOLIDITY_AS_WORLD = 0,
    SOLIDITY_SOLID = 1,
    SOLIDITY_PASSABLE = 2,
};

enum shape_spec_kind {
    SHAPE_SPEC_NONE = 0,
    SHAPE_SPEC_BOX = 1,
    SHAPE_SPEC_CYLINDER = 2,
    SHAPE_SPEC_OUTLINE = 3,
};

// A shape as it is sent. shape_spec.h converts to and from struct shape.
struct shape_spec {
    enum shape_spec_kind kind;
    // As in a shape: a box's sizes, or a cylinder's radius in x and z, and always the height in y.
    struct point3 size_mm;
    const struct point2 *outline;
    size_t outline_count;
};

struct point_list {
    const struct point3 *items;
    size_t count;
};

struct message_hello {
    // The newest that the client speaks. The server answers with the one to use, or refuses.
    uint32_t version;
    enum role role;
    // Each may be NULL. The ticket is that of an earlier `welcome`, whose session is to go on.
    const char *token;
    const char *ticket;
};

// `ping` uses only the stamp.
struct message_ping {
    // Whatever the client likes, from 0 up. `pong` returns it.
    int64_t stamp;
    // The server's time as it answers. Send the answer without delay.
    int64_t time_ms;
};

// What only a host may decide of a character. What is left out keeps its value.
struct message_settings {
    bool has_solid;
    bool solid;
    bool has_yields;
    bool yields;
    bool has_keys;
    bool has_layer;
    struct character_filter filter;
};

// Creates a character that the sender owns. The answer is `joined`.
struct message_join {
    // Without a start, the server picks a spawn.
    bool has_start;
    struct point3 start;
    // For the radius and the speed, 0 is the server's default.
    int32_t radius_mm;
    int32_t speed_mm_s;
    struct bytes data;
    struct message_settings settings;
};

// Every command for a character. `leave` and `stop` use only `character`.
struct message_command {
    uint32_t character;
    // `move` and `teleport`.
    struct point3 to;
    // `move`: the places to walk through first, and whether to start again after `to`, for ever.
    struct point_list via;
    bool loop;
    // `move`: how to face at the end. `face`: how to face from now on.
    bool has_yaw;
    int32_t yaw_mdeg;
    // `steer`: the direction in the X-Z plane, at any length but 0. `push`: how far, and which way.
    struct point2 direction;
    // `speed`: at least 1. `limit`: the cap, where 0 roots the character.
    int32_t speed_mm_s;
    // `limit` and `push`.
    int32_t duration_ms;
    // `follow`: whom, and how far to keep from its centre. `face`: whom, or 0.
    uint32_t target;
    int32_t distance_mm;
    // `set_data`, and `set` if it has any.
    bool has_data;
    struct bytes data;
    // `set`.
    struct message_settings settings;
    // `move`, `steer`, `stop` and `speed`: the time at which to start, or 0 for at once.
    int64_t stamp_ms;
};

// `send` asks the server to pass on a game's own bytes, and `message` delivers them.
struct message_payload {
    struct bytes data;
    // In a host's `send`: the character whose owner gets it, or with `near`, whose watchers do. In
    // a `message` for a host: the sender's character, or 0.
    uint32_t character;
    bool near;
    // In a `message` for a host: who sent it, or NULL.
    const char *identity;
};

// `collision` and `bump`. A stale report is no error: it changes nothing.
struct message_report {
    uint32_t character;
    // The path on which the contact lies.
    uint32_t seq;
    int64_t time_ms;
    // `collision`: the id of the object that the path will meet at that time.
    uint32_t object;
    // `bump`: the spot where the character touched something that only its client knows.
    struct point3 at;
};

// Creates or changes a dynamic object. What is left out keeps its value.
struct message_put {
    const char *name;
    // A model's name or NULL, and a shape in place or SHAPE_SPEC_NONE. The server refuses both at
    // once.
    const char *model;
    struct shape_spec form;
    bool has_at;
    struct point3 at;
    bool has_yaw;
    int32_t yaw_mdeg;
    // A patrol with no points ends the object's patrol.
    bool has_patrol;
    struct point_list patrol;
    // This is 0 if left out.
    int32_t patrol_speed_mm_s;
    bool has_data;
    struct bytes data;
    bool has_sensor;
    bool sensor;
    // Either of these may be PROTO_NONE.
    bool has_lock;
    int32_t lock;
    bool has_layer;
    int32_t layer;
};

struct message_remove {
    const char *name;
};

// `set_edge` asks for it and `edge` announces it.
struct message_edge {
    // The static object whose graph has the edge.
    const char *name;
    uint32_t index;
    bool passable;
};

// `paint` asks for it, and `cells` announces it with the area widened to whole cells of the grid.
struct message_cells {
    struct bounds area;
    // The cost in thousandths, where 0 blocks.
    int32_t cost;
};

// Every query. All see the dynamic objects where they stand when the server gets to the query.
struct message_query {
    // A radius of 0 is the server's default. Any other is rounded up, as for a character.
    int32_t radius_mm;
    struct point3 from;
    // `cast`, which ignores its y, and `find_route`.
    struct point3 to;
    // `find_nearest` and `find_random`: how far from `from` the point may lie, in the X-Z plane.
    int32_t range_mm;
    // `find_random`.
    uint32_t seed;
    // `find_route`: the true optimum, whatever it costs.
    bool exact;
};

// `find_tile` asks for the ground near one of the sender's characters, and `tile` brings it.
struct message_tile {
    uint32_t character;
    int32_t column;
    int32_t row;
    // tiles.h unpacks these. They are empty if the tile is too intricate to send.
    struct bytes contents;
};

// What else a client needs to predict a character. It comes before the first `tile`, and again when
// it changes.
struct message_prediction {
    uint32_t character;
    // The character's own speed, or 0 while the server does not know it.
    int32_t speed_mm_s;
    // A tile must come this near to the character.
    int32_t range_mm;
    // The world file's `solid`.
    bool is_world_solid;
    // The tiles' walls leave out the static objects.
    bool omits_statics;
};

// Replaces what the sender looks at.
struct message_view {
    // 0 is the server's default.
    int32_t range_mm;
    // The sender sees round this point, as well as round its characters.
    bool has_at;
    struct point3 at;
    bool everything;
};

struct message_welcome {
    uint32_t version;
    // The role that the server grants.
    enum role role;
    int64_t time_ms;
    // The height that every character needs.
    int32_t headroom_mm;
    // The ticket that resumes this session after a drop, or NULL. It equals the ticket in `hello`
    // if that resumed a session.
    const char *ticket;
};

// Sets the client's clock at once, backwards too. `welcome` implies one at PROTO_RATE_ONE.
// `play` uses only the rate, and `seek` and `mark` only the time.
struct message_clock {
    int64_t time_ms;
    // Server milliseconds a real second. 0 is paused.
    int32_t rate;
};

// How a character has been told to `face`. All zeros leaves that to its paths.
struct fixed_facing {
    bool is_set;
    int32_t yaw_mdeg;
    // If not 0, the character faces this other one. The yaw then serves peers that do not see it.
    uint32_t target;
};

// A host's `limit`, which holds before `until_ms`.
struct speed_limit {
    int32_t speed_mm_s;
    int64_t until_ms;
};

// `character` comes before the character's first path, and again when any of it changes. `joined`
// uses only `id`.
struct message_character {
    // An id is never 0.
    uint32_t id;
    // The prepared radius that the server plans and tests contacts with.
    int32_t radius_mm;
    struct bytes data;
    // For `character_gone`: the character is still in the world, and left the view at this time.
    bool out_of_view;
    int64_t time_ms;
    // What a host has `set`. A firm character does not yield.
    enum solidity solidity;
    bool is_firm;
    // A host wrote the data, so no player may change it.
    bool is_data_trusted;
    struct fixed_facing facing;
    struct speed_limit limit;
    struct character_filter filter;
    // The identity of the character's owner, or NULL. Only hosts are told it.
    const char *identity;
};

// From its start time on, a path replaces all of the character's paths with a lower `seq`. So a
// late joiner gets the path in force and then any that are yet to start.
struct message_path {
    uint32_t character;
    uint32_t seq;
    enum path_reason reason;
    enum path_status status;
    // The character jumps to the first point, and must not be drawn sliding there.
    bool teleport;
    // At least one point. A path of one point still tells the character's speed.
    struct motion_spec motion;
    // The path is a wait or a retreat. The character will go on by itself, so the path's end is no
    // arrival.
    bool interim;
    // All of a path's legs are of one kind.
    enum leg_kind kind;
    // The character faces this yaw once the path is over, and with `keeps_yaw` all along it.
    // Otherwise it faces the way that it is going, or last went.
    bool has_yaw;
    bool keeps_yaw;
    int32_t yaw_mdeg;
};

// The whole state of a new or changed object, in force on arrival.
struct message_object {
    // Any number that no other object has at the time, static ones included.
    uint32_t id;
    const char *name;
    // A client tests for contacts with dynamic objects only.
    bool dynamic;
    // SHAPE_SPEC_NONE for a static object that is only a graph.
    struct shape_spec form;
    struct point3 at;
    int32_t yaw_mdeg;
    // If the patrol has points, it gives the object's position in place of `at`.
    struct motion_spec patrol;
    struct bytes data;
    // For `object_gone`, which uses only this and `id`: the object is still in the world.
    bool out_of_view;
    // A sensor has its shape here, no `form`, and is not `dynamic`. So a client that knows nothing
    // of sensors takes it for an object with no shape.
    struct shape_spec sensor_form;
    // `is_sensor` is not sent, so read this through message_object_filter.
    struct object_filter filter;
};

static inline struct object_filter message_object_filter(const struct message_object *object)
{
    struct object_filter filter = object->filter;
    filter.is_sensor = object->sensor_form.kind != SHAPE_SPEC_NONE;
    return filter;
}

// The shape of a sensor, or of any other object.
static inline const struct shape_spec *message_object_form(const struct message_object *object)
{
    return object->sensor_form.kind != SHAPE_SPEC_NONE ? &object->sensor_form : &object->form;
}

// Can edits change the object? That holds for every sensor.
static inline bool message_object_is_dynamic(const struct message_object *object)
{
    return object->dynamic || object->sensor_form.kind != SHAPE_SPEC_NONE;
}

// `entered` and `exited`: a character's centre has crossed a sensor's outline.
struct message_crossing {
    uint32_t character;
    uint32_t object;
    // The sensor's name, since it may be out of view or gone.
    const char *name;
    int64_t time_ms;
};

// An error with request 0 before `welcome` refuses the connection, which the server then closes.
struct message_error {
    enum refusal code;
    // The cause, for people.
    const char *text;
};

// Answers `find_nearest` and `find_random`.
struct message_point {
    bool found;
    struct point3 at;
};

// Answers `cast`.
struct message_hit {
    enum hit_kind kind;
    // The last point that the walker gets to.
    struct point3 at;
    // The direction of the edge that was hit, at any length, with free ground on its left.
    struct point2 along;
    // For HIT_OBJECT, the object's id.
    uint32_t object;
};

// Answers `find_route`.
struct message_route {
    enum path_status status;
    // Empty for STATUS_NO_START.
    struct point_list points;
};

// `handoff` sends a client to another node of a cluster. `node` names one to turn to if this one
// fails, and uses only the address.
struct message_node {
    const char *host;
    int32_t port;
    // The node's address for a WebSocket client.
    const char *url;
    // The ticket resumes the session on that node, once.
    const char *ticket;
    // The character that has crossed to that node, or 0 if the client is only being redirected.
    uint32_t character;
};

// `timeline` gives the span of a recording that is being played.
struct message_timeline {
    int64_t start_ms;
    int64_t end_ms;
};

// `skip` goes to just before the next collision, or the last one.
struct message_skip {
    bool back;
};

struct message {
    enum message_type type;
    // The client's number for a request, and the same number on its answer. Every message from a
    // client but `hello`, `ping` and `find_tile` is a request.
    uint32_t request;
    union {
        struct message_hello hello;
        struct message_ping ping;
        struct message_join join;
        struct message_command command;
        struct message_payload payload;
        struct message_report report;
        struct message_put put;
        struct message_remove remove;
        struct message_edge edge;
        struct message_cells cells;
        struct message_query query;
        struct message_tile tile;
        struct message_prediction prediction;
        struct message_view view;
        struct message_welcome welcome;
        struct message_clock clock;
        struct message_character character;
        struct message_path path;
        struct message_object object;
        struct message_crossing crossing;
        struct message_error error;
        struct message_point point;
        struct message_hit hit;
        struct message_route route;
        struct message_node node;
        struct message_timeline timeline;
        struct message_skip skip;
    };
};

static inline bool message_is_from_client(enum message_type type)
{
    return message_class_of(type) != CLASS_FROM_SERVER;
}

// The character that a command or a report is for, or 0 if the message is neither.
uint32_t message_commanded_character(const struct message *message);

// A copy that owns its texts and points, all in one block. Release it with free().
struct message *message_copy(const struct message *message);
size_t message_copy_size(const struct message *message);

// Copies, which the list owns. All zeros is an empty one, and so is one that has been finished.
typedef ARRAY(struct message *) message_list;
void message_list_finish(message_list *list);

// The names that the protocol's document and JSON output use. A value with none gives "unknown".
const char *message_type_name(enum message_type type);
const char *path_reason_name(enum path_reason reason);
const char *path_status_name(enum path_status status);
const char *leg_kind_name(enum leg_kind kind);
