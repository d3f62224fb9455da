// The Wend client library: a connection to a server, made to sit in a game loop.
//
//     wend_client_poll()          once a frame
//     wend_client_next_event()    until it returns NULL
//     wend_client_move() ...      commands, sent by the next poll
//     wend_client_sample()        where to draw each character
//
// Lengths are metres with Y up, speeds are metres a second, and angles are degrees about +Y. The
// library has no global state and starts no thread. Use each client from one thread at a time.
//
// A struct that begins with `size` may gain fields at its end, and the others never change.
//
//   - To pass one in, zero it, set `size` to its sizeof, and fill in what you need. Zero always
//     means the default. A library that is too old for a field refuses the struct if that is set.
//   - One that is handed out has the library's sizeof in `size`. A program that may meet an older
//     library must not read a field whose offsetof is not below that.
//
// Enums may gain values, so ignore the ones that you do not know.
#ifndef WEND_CLIENT_H
#define WEND_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wend/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// Up to 1,024 bytes of the game's own, such as a name, that reach whoever sees their bearer.
struct wend_data {
    const void *bytes;
    size_t size;
};

// The lock or the layer of an object that has none.
#define WEND_NONE (-1)

// Connecting

enum wend_role {
    // Owns one character.
    WEND_ROLE_PLAYER = 0,
    // Only watches and asks.
    WEND_ROLE_SPECTATOR = 1,
    // Owns many characters and edits the world.
    WEND_ROLE_HOST = 2,
};

enum wend_client_flag {
    // With no public key, send the token unencrypted even to a server on another machine. That
    // server must have --allow-cleartext.
    WEND_CLIENT_ALLOW_CLEARTEXT = 1,
    // Draw a player's own character as the server reports it, a round trip after each command. The
    // server then sends no ground, which suits a program that draws nothing.
    WEND_CLIENT_NO_PREDICTION = 2,
};

struct wend_client_options {
    size_t size;
    // "HOST:PORT", or "HOST" for port 7450. IPv4 only.
    const char *address;
    enum wend_role role;
    // How long the server may stay silent before the client closes. The default is 10,000 until
    // the server has let it in, and 30,000 after. It reconnects after half of this, or 5,000.
    int32_t timeout_ms;
    // This replaces `timeout_ms` once the client knows of other nodes, which may need ten seconds
    // to take over from one that has failed. By default `timeout_ms` still applies.
    int32_t cluster_timeout_ms;
    // How far in the past others' characters are drawn. The default is 100; below 0 is none.
    int32_t delay_ms;
    // Report no collisions. The server then acts by itself, a little later.
    bool silent;
    // For a server with a key: the join token, which fixes the role. If it holds the server's
    // public key, as those of `wend token` do, the connection is encrypted.
    const char *token;
    // The server's public key, as `wend key` prints it. With it, the connection is encrypted,
    // whatever the token holds.
    const char *server_key;
    // Any of enum wend_client_flag.
    uint64_t flags;
};

enum wend_state {
    // The view of the world is not complete, at first or after a drop. Commands are accepted all
    // the same.
    WEND_STATE_CONNECTING = 0,
    WEND_STATE_READY = 1,
    // The client stays closed. wend_client_error has the cause.
    WEND_STATE_CLOSED = 2,
};

struct wend_client;

// Starts to connect, and blocks only to look up a host's name. It never returns NULL: after a
// failure the client is closed.
struct wend_client *wend_client_create(const struct wend_client_options *options);

// Disconnects at once, so commands that have had no answer may be lost. Accepts NULL.
void wend_client_destroy(struct wend_client *client);

// Receives, advances the clock, reports coming collisions and sends. Call it at least ten times a
// second. It blocks only to look up a name that a node of a cluster goes by, once for each.
enum wend_state wend_client_poll(struct wend_client *client);

// For programs with no frame rate: sends, then sleeps until data comes, for at most `timeout_ms`
// and never over 250 ms. Arrivals and collisions are noticed only by a poll, so keep it short.
void wend_client_wait(struct wend_client *client, int32_t timeout_ms);

// For programs with an event loop: a descriptor that is readable when a poll has something to read,
// or -1 once closed. Any poll may change it. Only watch it, and still poll ten times a second.
int wend_client_socket(const struct wend_client *client);

// Returns true while the client is on its way to another node of a cluster. Nothing need wait for
// that, but a client that is destroyed meanwhile leaves its characters in the world for the
// server's grace period.
bool wend_client_in_handoff(const struct wend_client *client);

// Why the client is closed, or else why the last command returned 0. Empty if neither happened.
const char *wend_client_error(const struct wend_client *client);

// The estimate of the server's time at the last poll. Only WEND_EVENT_CLOCK sets it back.
int64_t wend_client_time_ms(const struct wend_client *client);
double wend_client_round_trip_ms(const struct wend_client *client);

// UDP payload, with ENet's headers.
uint64_t wend_client_bytes_received(const struct wend_client *client);

// The world

enum wend_reason {
    WEND_REASON_SPAWN = 0,
    WEND_REASON_MOVE = 1,
    WEND_REASON_STEER = 2,
    // The owner reported a coming collision.
    WEND_REASON_COLLISION = 3,
    // The server acted first.
    WEND_REASON_BLOCKED = 4,
    WEND_REASON_PUSHED = 5,
    WEND_REASON_RESUMED = 6,
    WEND_REASON_SPEED = 7,
    WEND_REASON_FOLLOW = 8,
    WEND_REASON_STOP = 9,
    WEND_REASON_TELEPORT = 10,
};

// How a character gets along a stretch of its way, for animation.
enum wend_leg_kind {
    WEND_LEG_WALK = 0,
    WEND_LEG_JUMP = 1,
    WEND_LEG_DROP = 2,
    WEND_LEG_CLIMB = 3,
};

// The lower-case names, as in JSON output, or "unknown".
const char *wend_reason_name(enum wend_reason reason);
const char *wend_status_name(enum wend_status status);
const char *wend_leg_kind_name(enum wend_leg_kind kind);

struct wend_path {
    size_t size;
    uint32_t character;
    // From its start time on, a path replaces those with a lower `seq`.
    uint32_t seq;
    enum wend_reason reason;
    enum wend_status status;
    int64_t start_ms;
    double speed;
    const struct wend_point *points;
    size_t point_count;
    // All of a path is of one kind, so a way with a jump in it comes as several paths.
    enum wend_leg_kind kind;
    // With `has_yaw`, the character faces `yaw` once the path is over, and with `keeps_yaw` all
    // along it.
    bool has_yaw;
    bool keeps_yaw;
    double yaw;
};

struct wend_character {
    size_t size;
    uint32_t id;
    // Bit N is set if it holds key N.
    uint32_t keys;
    uint32_t layer;
    // A host wrote the data, so no player can have made it up.
    bool trusted;
    double radius;
    struct wend_data data;
    // The `sub` of its owner's token, or NULL. Only hosts are told it.
    const char *identity;
};

struct wend_object {
    size_t size;
    uint32_t id;
    // Its "id" in the world file or the edit.
    const char *name;
    bool dynamic;
    // WEND_SHAPE_NONE for a sensor, and for an object that is only a graph.
    struct wend_shape shape;
    // Where it was put. For where a patrol has taken it, use wend_client_sample_object.
    struct wend_point at;
    double yaw;
    const struct wend_point *patrol;
    size_t patrol_count;
    double patrol_speed;
    struct wend_data data;
    // A sensor blocks nobody, so its shape is kept apart from those of obstacles.
    bool sensor;
    struct wend_shape sensor_shape;
    // Each may be WEND_NONE. Those who hold the key `lock` pass through the object, and it exists
    // only for those in its `layer`.
    int32_t lock;
    int32_t layer;
};

struct wend_pose {
    struct wend_point position;
    struct wend_point velocity;
    // From 0 up to 360. A character at 0 faces +Z, and at 90 faces +X.
    double yaw;
};

// Where to draw something as of the last poll, with corrections and turns smoothed. Both return
// false if it is not in view.
bool wend_client_sample(struct wend_client *client, uint32_t character, struct wend_pose *pose);
bool wend_client_sample_object(struct wend_client *client, uint32_t object, struct wend_pose *pose);

// The kind of the stretch on which a character is drawn, or WEND_LEG_WALK if it is not in view.
enum wend_leg_kind wend_client_sample_kind(const struct wend_client *client, uint32_t character);

struct wend_sample {
    uint32_t character;
    enum wend_leg_kind kind;
    struct wend_pose pose;
};

// Samples every character in view, and allocates nothing. It writes up to `capacity` of them in
// ascending order of id, and returns how many there are.
size_t wend_client_sample_all(struct wend_client *client, struct wend_sample *samples,
                              size_t capacity);

// For a game's rules: where the server has a character at wend_client_time_ms, and how it faces,
// with no delay and no smoothing. It returns false if the character is not in view.
bool wend_client_where(const struct wend_client *client, uint32_t character, struct wend_point *at,
                       double *yaw);

// Both write up to `capacity` ids in ascending order, and return how many are in view.
size_t wend_client_characters(const struct wend_client *client, uint32_t *ids, size_t capacity);
size_t wend_client_objects(const struct wend_client *client, uint32_t *ids, size_t capacity);

bool wend_client_owns(const struct wend_client *client, uint32_t character);

// A character, its newest path, and an object. Each is NULL if not in view, and is valid until the
// next poll or the next call of any of the three.
const struct wend_character *wend_client_character(struct wend_client *client, uint32_t character);
const struct wend_path *wend_client_path(struct wend_client *client, uint32_t character);
const struct wend_object *wend_client_object(struct wend_client *client, uint32_t object);

struct wend_waypoint {
    struct wend_point position;
    int64_t time_ms;
};

// All of a character's way ahead, which among others is often several paths: where it is now, and
// then each place at which it turns, stops or sets off. It writes up to `capacity` of them, and
// returns how many there are, which is 0 if the character is not in view.
size_t wend_client_way_ahead(const struct wend_client *client, uint32_t character,
                             struct wend_waypoint *waypoints, size_t capacity);

// A character's data, which is empty if it has none or is not in view. It is valid until the next
// poll.
struct wend_data wend_client_data(const struct wend_client *client, uint32_t character);

// Events

// The comment on each type names the fields of struct wend_event that it sets. The others are zero.
enum wend_event_type {
    // The server has let the client in: `role`. The view follows, and then WEND_EVENT_READY.
    WEND_EVENT_CONNECTED = 1,
    WEND_EVENT_READY = 2,
    // The last event: `text`.
    WEND_EVENT_CLOSED = 3,
    // The server set the clock: `time_ms`, and `rate`, where 1 is real time and 0 is paused.
    WEND_EVENT_CLOCK = 4,
    // Everything has left the view. A fresh one follows, and then WEND_EVENT_READY.
    WEND_EVENT_RESET = 5,
    // The connection dropped: `text`. The old view stays until WEND_EVENT_RESET and _CONNECTED.
    // Each character of the client's that the server did not keep raises WEND_EVENT_CHARACTER_GONE.
    WEND_EVENT_RECONNECTING = 6,

    // A character came into view, or has changed: `character`, `radius`, `data`, `trusted`, `keys`,
    // `layer`, `identity`. They mean what they do in struct wend_character.
    WEND_EVENT_CHARACTER = 7,
    // A character left the view: `character`. If it is still in the world, `out_of_view` and
    // `time_ms` are set too.
    WEND_EVENT_CHARACTER_GONE = 8,
    // A character has a new path: `character`, `seq`, `status`, `path`.
    WEND_EVENT_PATH = 9,
    // A character reached the end of its path: `character`, `seq`, `status`, `at`, `time_ms`.
    WEND_EVENT_ARRIVED = 10,
    // This client reported a coming collision: `character`, `seq`, `object_id`, `time_ms`.
    WEND_EVENT_COLLISION = 11,
    // An object is new or has changed: `object_id`, `object`.
    WEND_EVENT_OBJECT = 12,
    // An object left the view: `object_id`, and `out_of_view` if it is still in the world.
    WEND_EVENT_OBJECT_GONE = 13,
    // An edge opened or closed: its object's `name`, `index`, `passable`.
    WEND_EVENT_EDGE = 14,
    // The cells from `min` to `max`, in the X-Z plane, now have `cost`.
    WEND_EVENT_CELLS = 15,
    // The server plays a recording, from `time_ms` to `end_ms`.
    WEND_EVENT_TIMELINE = 16,
    // That recording has a collision at `time_ms`.
    WEND_EVENT_MARK = 17,
    // The client has followed its `character` to another node of a cluster: `host`, `port`.
    WEND_EVENT_HANDOFF = 18,
    // A character's centre has entered or exited a sensor: `character`, `object_id`, the sensor's
    // `name`, `time_ms`. Hosts and the character's owner get these.
    WEND_EVENT_ENTERED = 19,
    WEND_EVENT_EXITED = 20,
    // Someone called wend_client_send: `data`, and for hosts the sender's `character` and
    // `identity`, where it has them.
    WEND_EVENT_MESSAGE = 21,

    // These are answers, and set `request`.
    WEND_EVENT_DONE = 64,
    // `refusal`, `text`.
    WEND_EVENT_REFUSED = 65,
    // `character`.
    WEND_EVENT_JOINED = 66,
    // `found`, `at`.
    WEND_EVENT_POINT = 67,
    // `hit`, `at` (as far as one gets), `normal` (towards free ground), `object_id`.
    WEND_EVENT_HIT = 68,
    // `status`, and `path`, of which only the status and the points are set.
    WEND_EVENT_ROUTE = 69,
};

enum wend_refusal {
    WEND_REFUSAL_INVALID = 1,
    WEND_REFUSAL_VERSION = 2,
    WEND_REFUSAL_FORBIDDEN = 3,
    WEND_REFUSAL_NOT_FOUND = 4,
    WEND_REFUSAL_NO_START = 5,
    WEND_REFUSAL_LIMIT = 6,
    WEND_REFUSAL_UNAUTHENTICATED = 7,
    WEND_REFUSAL_NOT_STORED = 8,
    // A node of a cluster cannot do it safely just now. Try again a little later.
    WEND_REFUSAL_UNAVAILABLE = 9,
    // The connection dropped before the answer came. The request may have been carried out.
    WEND_REFUSAL_LOST = 1000,
};

// The lower-case name, as in JSON output, or "unknown".
const char *wend_refusal_name(enum wend_refusal refusal);

enum wend_hit {
    WEND_HIT_NOTHING = 0,
    WEND_HIT_WALL = 1,
    WEND_HIT_OBJECT = 2,
    WEND_HIT_NO_START = 3,
};

struct wend_event {
    size_t size;
    enum wend_event_type type;
    uint32_t request;
    uint32_t character;
    uint32_t seq;
    uint32_t object_id;
    uint32_t index;
    enum wend_role role;
    enum wend_status status;
    enum wend_refusal refusal;
    enum wend_hit hit;
    uint16_t port;
    bool found;
    bool passable;
    bool out_of_view;
    int64_t time_ms;
    int64_t end_ms;
    double rate;
    double radius;
    double cost;
    struct wend_point at;
    struct wend_point normal;
    struct wend_point min;
    struct wend_point max;
    const char *text;
    const char *name;
    const char *host;
    const struct wend_path *path;
    const struct wend_object *object;
    struct wend_data data;
    bool trusted;
    uint32_t keys;
    uint32_t layer;
    const char *identity;
};

// The oldest unread event, or NULL. It and all that it points to are valid until the next call of
// this function. Beyond 262,144 unread events, the oldest are dropped.
const struct wend_event *wend_client_next_event(struct wend_client *client);

// Commands
//
// Each returns the number that its one answer will carry in `request`, or 0 if an argument is out
// of range or the client is closed. The answer is WEND_EVENT_REFUSED, or the event named here, or
// else WEND_EVENT_DONE. It comes after the events that show the command's effect.

// What is left NULL keeps its value. All but `data` are for hosts.
struct wend_settings {
    size_t size;
    // Other solid characters never overlap a solid one.
    const bool *solid;
    // While it is idle, it steps aside for others and then goes back.
    const bool *yields;
    const struct wend_data *data;
    // Bit N is key N, which passes every lock N.
    const uint32_t *keys;
    // Characters in different layers neither see nor touch each other.
    const uint32_t *layer;
};

struct wend_join_options {
    size_t size;
    // NULL lets the server pick a spawn.
    const struct wend_point *start;
    // Rounded up to a size that the server has prepared.
    double radius;
    double speed;
    struct wend_data data;
    // The character has these from the start. It may be NULL, and its data replaces the above.
    const struct wend_settings *settings;
};

// Creates a character that this client owns: WEND_EVENT_JOINED. `options` may be NULL.
uint32_t wend_client_join(struct wend_client *client, const struct wend_join_options *options);
uint32_t wend_client_leave(struct wend_client *client, uint32_t character);
uint32_t wend_client_set_data(struct wend_client *client, uint32_t character,
                              struct wend_data data);

// Changes what is given. A host may set any character, and a player only the data of its own.
uint32_t wend_client_set(struct wend_client *client, uint32_t character,
                         const struct wend_settings *settings);

// Sets the view to `range` (0 is the server's default) round the client's characters, and round
// `at` unless that is NULL. A player may only shorten its range. Call it before the first poll to
// shape the first view.
uint32_t wend_client_view(struct wend_client *client, const struct wend_point *at, double range);
// Sets the view to the whole world, which is a host's first view.
uint32_t wend_client_view_everything(struct wend_client *client);

uint32_t wend_client_move(struct wend_client *client, uint32_t character, struct wend_point to);

struct wend_move_options {
    size_t size;
    // After `to`, start again from the first of `via`, for ever.
    bool loop;
    // Up to 2,048 places to walk through first.
    const struct wend_point *via;
    size_t via_count;
    // How to face at the end, or NULL.
    const double *yaw;
};

// Is wend_client_move with options, which may be NULL.
uint32_t wend_client_move_with(struct wend_client *client, uint32_t character, struct wend_point to,
                               const struct wend_move_options *options);
// Walks in a direction until the next command, sliding along what it meets and taking the bridges,
// stairs and passages that lead that way. (0, 0) stops.
uint32_t wend_client_steer(struct wend_client *client, uint32_t character, double x, double z);
uint32_t wend_client_stop(struct wend_client *client, uint32_t character);
uint32_t wend_client_set_speed(struct wend_client *client, uint32_t character, double speed);
uint32_t wend_client_teleport(struct wend_client *client, uint32_t character, struct wend_point to);
// Closes to `distance` from another character's centre and keeps pace, until the next command.
uint32_t wend_client_follow(struct wend_client *client, uint32_t character, uint32_t target,
                            double distance);
// Faces `yaw`, or keeps facing the character `target`, until the next move, steer or follow. Leave
// the other NULL or 0.
uint32_t wend_client_face(struct wend_client *client, uint32_t character, const double *yaw,
                          uint32_t target);
// For hosts: caps the character's speed for a time, where 0 roots it. It keeps its goal.
uint32_t wend_client_limit(struct wend_client *client, uint32_t character, double speed,
                           double seconds);
// For hosts: knocks the character back by (x, z) over a time. It keeps its facing, stops at
// anything solid, and then goes on to its goal.
uint32_t wend_client_push(struct wend_client *client, uint32_t character, double x, double z,
                          double seconds);
// Reports that the character has just touched something that only this client knows of, at `at`.
uint32_t wend_client_bump(struct wend_client *client, uint32_t character, struct wend_point at);

// Sends a game's own message, which raises WEND_EVENT_MESSAGE. A player's goes to the hosts, and
// has 0 for `to`. A host's goes to the owner of the character `to`.
uint32_t wend_client_send(struct wend_client *client, struct wend_data data, uint32_t to);
// For hosts: sends it to all who see the character.
uint32_t wend_client_send_near(struct wend_client *client, struct wend_data data,
                               uint32_t character);

// What is left NULL keeps its value. A new object needs `at`, and a model or a shape.
struct wend_put {
    size_t size;
    const char *name;
    const char *model;
    const struct wend_shape *shape;
    const struct wend_point *at;
    const double *yaw;
    // With a count of 0, it ends the object's patrol.
    const struct wend_point *patrol;
    size_t patrol_count;
    double patrol_speed;
    const struct wend_data *data;
    // A sensor blocks nobody, and reports who enters and exits it.
    const bool *sensor;
    // A lock is from 0 to 31. WEND_NONE takes the object's lock or layer away.
    const int32_t *lock;
    const int32_t *layer;
};

// Creates or changes a dynamic object.
uint32_t wend_client_put(struct wend_client *client, const struct wend_put *put);
uint32_t wend_client_remove(struct wend_client *client, const char *name);
// Opens or closes an edge of a static object's graph.
uint32_t wend_client_set_edge(struct wend_client *client, const char *name, uint32_t index,
                              bool passable);
// Gives a cost, from 0 (blocked) to 1000, to each cell that the rectangle in the X-Z plane
// overlaps. The zone planner must serve the world.
uint32_t wend_client_paint(struct wend_client *client, struct wend_point min, struct wend_point max,
                           double cost);

// Queries. Each asks on behalf of a character of `radius`, where 0 is the server's default.

// The nearest walkable point within `range`, measured in the X-Z plane: WEND_EVENT_POINT.
uint32_t wend_client_find_nearest(struct wend_client *client, struct wend_point from, double range,
                                  double radius);
// A random reachable point on the ground or on an edge, within `range` in the X-Z plane. It is the
// same for the same seed and world: WEND_EVENT_POINT.
uint32_t wend_client_find_random(struct wend_client *client, struct wend_point from, double range,
                                 uint32_t seed, double radius);
// Whether a character can walk in a straight line, and what it hits first: WEND_EVENT_HIT. The line
// is straight as seen from above, and may run along open edges. The height of `to` is ignored.
uint32_t wend_client_cast(struct wend_client *client, struct wend_point from, struct wend_point to,
                          double radius);
// A path that nobody walks: WEND_EVENT_ROUTE. `exact` asks for the optimum, whatever it costs.
uint32_t wend_client_find_route(struct wend_client *client, struct wend_point from,
                                struct wend_point to, double radius, bool exact);

// Controls for a server that plays a recording. They act for all of its clients.

// Plays at a rate of up to 1,000, where 1 is real time and 0 is paused.
uint32_t wend_client_play(struct wend_client *client, double rate);
uint32_t wend_client_seek(struct wend_client *client, int64_t time_ms);
// Goes to just before the next collision, or the one before.
uint32_t wend_client_skip(struct wend_client *client, bool back);

#ifdef __cplusplus
}
#endif

#endif
