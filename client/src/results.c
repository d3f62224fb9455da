// Converts events, paths, objects and poses from the replica's millimetres to the public structs in
// metres. The public enums have the numbers of the wire, so a cast converts them.
#include "client/src/handle.h"
#include "proto/schema.h"

#include <assert.h>

#define SAME(name) ((int)WEND_##name == (int)(name))
static_assert(SAME(ROLE_PLAYER) && SAME(ROLE_SPECTATOR) && SAME(ROLE_HOST),
              "the role numbers are the wire's");
static_assert(SAME(STATUS_REACHED) && SAME(STATUS_PARTIAL) && SAME(STATUS_NO_START),
              "the status numbers are the wire's");
static_assert(SAME(REASON_SPAWN) && SAME(REASON_MOVE) && SAME(REASON_STEER) &&
                  SAME(REASON_COLLISION) && SAME(REASON_BLOCKED) && SAME(REASON_PUSHED) &&
                  SAME(REASON_RESUMED) && SAME(REASON_SPEED) && SAME(REASON_FOLLOW) &&
                  SAME(REASON_STOP) && SAME(REASON_TELEPORT),
              "the reason numbers are the wire's");
static_assert(SAME(REFUSAL_INVALID) && SAME(REFUSAL_VERSION) && SAME(REFUSAL_FORBIDDEN) &&
                  SAME(REFUSAL_NOT_FOUND) && SAME(REFUSAL_NO_START) && SAME(REFUSAL_LIMIT) &&
                  SAME(REFUSAL_UNAUTHENTICATED) && SAME(REFUSAL_NOT_STORED) &&
                  SAME(REFUSAL_UNAVAILABLE),
              "the refusal numbers are the wire's");
static_assert(SAME(HIT_NOTHING) && SAME(HIT_WALL) && SAME(HIT_OBJECT) && SAME(HIT_NO_START),
              "the hit numbers are the wire's");
static_assert(SAME(LEG_WALK) && SAME(LEG_JUMP) && SAME(LEG_DROP) && SAME(LEG_CLIMB),
              "the numbers of the kinds of leg are the wire's");
static_assert(WEND_NONE == PROTO_NONE, "a missing lock or layer is the wire's");

static double from_milli(int64_t milli)
{
    return (double)milli / 1000;
}

static struct wend_point metres(struct point3 point)
{
    double y = point.y == POINT_TOPMOST ? WEND_TOPMOST : from_milli(point.y);
    return (struct wend_point){from_milli(point.x), y, from_milli(point.z)};
}

static struct wend_data data_of(struct bytes bytes)
{
    return (struct wend_data){bytes.data, bytes.size};
}

static void store_points(struct result_storage *storage, struct motion_spec motion)
{
    storage->points.count = 0;
    for (size_t i = 0; i < motion.count; i++) {
        ARRAY_PUSH(storage->points, metres(motion.points[i]));
    }
}

static const struct wend_path *path_result(struct result_storage *storage,
                                           const struct message_path *path)
{
    store_points(storage, path->motion);
    storage->path = (struct wend_path){
        .size = sizeof storage->path,
        .character = path->character,
        .seq = path->seq,
        .reason = (enum wend_reason)path->reason,
        .status = (enum wend_status)path->status,
        .start_ms = path->motion.start_ms,
        .speed = from_milli(path->motion.speed_mm_s),
        .points = storage->points.items,
        .point_count = path->motion.count,
        .kind = (enum wend_leg_kind)path->kind,
        .has_yaw = path->has_yaw,
        .keeps_yaw = path->keeps_yaw,
        .yaw = from_milli(path->yaw_mdeg),
    };
    return &storage->path;
}

static const struct wend_object *object_result(struct result_storage *storage,
                                               const struct message_object *object)
{
    const struct shape_spec *form = message_object_form(object);
    struct object_filter filter = message_object_filter(object);
    store_points(storage, object->patrol);
    for (size_t i = 0; i < form->outline_count; i++) {
        ARRAY_PUSH(storage->points, metres(at_height(form->outline[i], 0)));
    }
    struct wend_shape shape = {
        .kind = (enum wend_shape_kind)form->kind,
        .size = metres(form->size_mm),
        .outline = form->outline_count ? storage->points.items + object->patrol.count : NULL,
        .outline_count = form->outline_count,
    };
    struct wend_shape no_shape = {.kind = WEND_SHAPE_NONE};
    storage->object = (struct wend_object){
        .size = sizeof storage->object,
        .id = object->id,
        .name = object->name,
        .dynamic = message_object_is_dynamic(object),
        .shape = filter.is_sensor ? no_shape : shape,
        .at = metres(object->at),
        .yaw = from_milli(object->yaw_mdeg),
        .patrol = object->patrol.count ? storage->points.items : NULL,
        .patrol_count = object->patrol.count,
        .patrol_speed = from_milli(object->patrol.speed_mm_s),
        .data = data_of(object->data),
        .sensor = filter.is_sensor,
        .sensor_shape = filter.is_sensor ? shape : no_shape,
        .lock = filter.has_lock ? (int32_t)filter.lock : WEND_NONE,
        .layer = filter.has_layer ? (int32_t)filter.layer : WEND_NONE,
    };
    return &storage->object;
}

static struct wend_event hit_event(const struct message_hit *hit)
{
    // Free ground is on the edge's left: heading +X, that is -Z.
    double length = fmax(hypot(hit->along.x, hit->along.z), 1);
    return (struct wend_event){
        .type = WEND_EVENT_HIT,
        .hit = (enum wend_hit)hit->kind,
        .at = metres(hit->at),
        .normal = {hit->along.z / length, 0, -hit->along.x / length},
        .object_id = hit->object,
    };
}

static struct wend_event path_event(enum wend_event_type type, struct result_storage *storage,
                                    const struct message_path *path)
{
    return (struct wend_event){
        .type = type,
        .character = path->character,
        .seq = path->seq,
        .status = (enum wend_status)path->status,
        .path = path_result(storage, path),
    };
}

static struct wend_event character_event(const struct message_character *character)
{
    return (struct wend_event){
        .type = WEND_EVENT_CHARACTER,
        .character = character->id,
        .radius = from_milli(character->radius_mm),
        .data = data_of(character->data),
        .trusted = character->is_data_trusted,
        .keys = character->filter.keys,
        .layer = character->filter.layer,
        .identity = character->identity,
    };
}

static struct wend_event crossing_event(enum wend_event_type type,
                                        const struct message_crossing *crossing)
{
    return (struct wend_event){
        .type = type,
        .character = crossing->character,
        .object_id = crossing->object,
        .name = crossing->name,
        .time_ms = crossing->time_ms,
    };
}

static struct wend_event answer_event(struct result_storage *storage, const struct message *message)
{
    switch (message->type) {
    case MESSAGE_ERROR:
        return (struct wend_event){.type = WEND_EVENT_REFUSED,
                                   .text = message->error.text,
                                   .refusal = (enum wend_refusal)message->error.code};
    case MESSAGE_JOINED:
        return (struct wend_event){.type = WEND_EVENT_JOINED, .character = message->character.id};
    case MESSAGE_POINT:
        return (struct wend_event){.type = WEND_EVENT_POINT,
                                   .found = message->point.found,
                                   .at = metres(message->point.at)};
    case MESSAGE_HIT:
        return hit_event(&message->hit);
    case MESSAGE_ROUTE: {
        const struct point_list *points = &message->route.points;
        struct message_path route = {
            .status = message->route.status,
            .motion = {.points = points->items, .count = points->count},
        };
        return path_event(WEND_EVENT_ROUTE, storage, &route);
    }
    default:
        return (struct wend_event){.type = WEND_EVENT_DONE};
    }
}

static struct wend_event session_event(struct result_storage *storage,
                                       const struct message *message)
{
    switch (message->type) {
    case MESSAGE_WELCOME:
        return (struct wend_event){.type = WEND_EVENT_CONNECTED,
                                   .role = (enum wend_role)message->welcome.role};
    case MESSAGE_READY:
        return (struct wend_event){.type = WEND_EVENT_READY};
    case MESSAGE_RESET:
        return (struct wend_event){.type = WEND_EVENT_RESET};
    case MESSAGE_CLOCK:
        return (struct wend_event){.type = WEND_EVENT_CLOCK,
                                   .time_ms = message->clock.time_ms,
                                   .rate = (double)message->clock.rate / PROTO_RATE_ONE};
    case MESSAGE_HANDOFF:
        return (struct wend_event){.type = WEND_EVENT_HANDOFF,
                                   .character = message->node.character,
                                   .host = message->node.host,
                                   .port = (uint16_t)message->node.port};
    case MESSAGE_TIMELINE:
        return (struct wend_event){.type = WEND_EVENT_TIMELINE,
                                   .time_ms = message->timeline.start_ms,
                                   .end_ms = message->timeline.end_ms};
    case MESSAGE_MARK:
        return (struct wend_event){.type = WEND_EVENT_MARK, .time_ms = message->clock.time_ms};
    default:
        return answer_event(storage, message);
    }
}

static struct wend_event message_event(struct result_storage *storage,
                                       const struct message *message)
{
    switch (message->type) {
    case MESSAGE_CHARACTER:
        return character_event(&message->character);
    case MESSAGE_CHARACTER_GONE:
        return (struct wend_event){.type = WEND_EVENT_CHARACTER_GONE,
                                   .character = message->character.id,
                                   .out_of_view = message->character.out_of_view,
                                   .time_ms = message->character.time_ms};
    case MESSAGE_PATH:
        return path_event(WEND_EVENT_PATH, storage, &message->path);
    case MESSAGE_COLLISION:
        return (struct wend_event){.type = WEND_EVENT_COLLISION,
                                   .character = message->report.character,
                                   .seq = message->report.seq,
                                   .object_id = message->report.object,
                                   .time_ms = message->report.time_ms};
    case MESSAGE_OBJECT:
        return (struct wend_event){.type = WEND_EVENT_OBJECT,
                                   .object_id = message->object.id,
                                   .object = object_result(storage, &message->object)};
    case MESSAGE_OBJECT_GONE:
        return (struct wend_event){.type = WEND_EVENT_OBJECT_GONE,
                                   .object_id = message->object.id,
                                   .out_of_view = message->object.out_of_view};
    case MESSAGE_EDGE:
        return (struct wend_event){.type = WEND_EVENT_EDGE,
                                   .name = message->edge.name,
                                   .index = message->edge.index,
                                   .passable = message->edge.passable};
    case MESSAGE_CELLS:
        return (struct wend_event){.type = WEND_EVENT_CELLS,
                                   .min = metres(at_height(message->cells.area.min, 0)),
                                   .max = metres(at_height(message->cells.area.max, 0)),
                                   .cost = from_milli(message->cells.cost)};
    case MESSAGE_ENTERED:
        return crossing_event(WEND_EVENT_ENTERED, &message->crossing);
    case MESSAGE_EXITED:
        return crossing_event(WEND_EVENT_EXITED, &message->crossing);
    case MESSAGE_MESSAGE:
        return (struct wend_event){.type = WEND_EVENT_MESSAGE,
                                   .data = data_of(message->payload.data),
                                   .character = message->payload.character,
                                   .identity = message->payload.identity};
    default:
        return session_event(storage, message);
    }
}

static struct wend_event arrival_event(const struct message_path *path)
{
    return (struct wend_event){
        .type = WEND_EVENT_ARRIVED,
        .character = path->character,
        .seq = path->seq,
        .status = (enum wend_status)path->status,
        .at = metres(path->motion.points[0]),
        .time_ms = path->motion.start_ms,
    };
}

static struct wend_event event_of(struct result_storage *storage, struct replica_event event)
{
    switch (event.kind) {
    case REPLICA_ARRIVED:
        return arrival_event(&event.message->path);
    case REPLICA_DROPPED:
        return (struct wend_event){.type = WEND_EVENT_RECONNECTING,
                                   .text = "the connection dropped"};
    default:
        return message_event(storage, event.message);
    }
}

const struct wend_event *wend_client_next_event(struct wend_client *client)
{
    struct replica_event event;
    if (replica_next_event(client->replica, &event)) {
        client->event = event_of(&client->event_storage, event);
        client->event.request = event.message->request;
    } else if (client->closed && !client->close_announced) {
        client->close_announced = true;
        client->event = (struct wend_event){.type = WEND_EVENT_CLOSED, .text = client->error.text};
    } else {
        return NULL;
    }
    client->event.size = sizeof client->event;
    return &client->event;
}

const struct wend_character *wend_client_character(struct wend_client *client, uint32_t character)
{
    const struct message_character *found = replica_character(client->replica, character);
    if (!found) {
        return NULL;
    }
    client->query_storage.character = (struct wend_character){
        .size = sizeof client->query_storage.character,
        .id = found->id,
        .keys = found->filter.keys,
        .layer = found->filter.layer,
        .trusted = found->is_data_trusted,
        .radius = from_milli(found->radius_mm),
        .data = data_of(found->data),
        .identity = found->identity,
    };
    return &client->query_storage.character;
}

const struct wend_path *wend_client_path(struct wend_client *client, uint32_t character)
{
    const struct replica_path *newest = replica_newest_path(client->replica, character);
    if (!newest) {
        return NULL;
    }
    struct message_path path = {character,
                                newest->seq,
                                newest->reason,
                                newest->status,
                                .motion = motion_spec_of(&newest->motion),
                                .kind = newest->kind,
                                .has_yaw = newest->has_yaw,
                                .keeps_yaw = newest->keeps_yaw,
                                .yaw_mdeg = newest->yaw_mdeg};
    return path_result(&client->query_storage, &path);
}

// The caller's array of waypoints, which may be too short for all that are counted.
struct way_writer {
    struct wend_waypoint *waypoints;
    size_t capacity;
    size_t count;
    struct point3 last_at;
    int64_t last_ms;
};

static void add_waypoint(struct way_writer *way, struct point3 at, int64_t time_ms)
{
    if (way->count > 0 && time_ms == way->last_ms && point3_equal(at, way->last_at)) {
        return;
    }
    if (way->count < way->capacity) {
        way->waypoints[way->count] = (struct wend_waypoint){metres(at), time_ms};
    }
    way->count++;
    way->last_at = at;
    way->last_ms = time_ms;
}

static void add_waypoints(struct way_writer *way, const struct motion *path, int64_t from_ms,
                          int64_t until_ms)
{
    add_waypoint(way, motion_position(path, from_ms), from_ms);
    for (size_t i = 1; i < path->points.count; i++) {
        int64_t time_ms = path->start_ms + (path->offsets_us.items[i] + US_PER_MS - 1) / US_PER_MS;
        if (time_ms > until_ms) {
            add_waypoint(way, motion_position(path, until_ms), until_ms);
            return;
        }
        if (time_ms > from_ms) {
            add_waypoint(way, path->points.items[i], time_ms);
        }
    }
}

size_t wend_client_way_ahead(const struct wend_client *client, uint32_t character,
                             struct wend_waypoint *waypoints, size_t capacity)
{
    const struct replica_path_queue *paths = replica_paths(client->replica, character);
    if (!paths) {
        return 0;
    }
    struct way_writer way = {waypoints, .capacity = capacity};
    int64_t now_ms = wend_client_time_ms(client);
    size_t first = PATH_QUEUE_INDEX_AT(*paths, now_ms);
    add_waypoint(&way, motion_position(&paths->items[first].motion, now_ms), now_ms);
    for (size_t i = first; i < paths->count; i++) {
        const struct motion *path = &paths->items[i].motion;
        add_waypoints(&way, path, max_i64(path->start_ms, now_ms), PATH_QUEUE_UNTIL_MS(*paths, i));
    }
    return way.count;
}

const struct wend_object *wend_client_object(struct wend_client *client, uint32_t object)
{
    const struct message_object *found = replica_object(client->replica, object);
    return found ? object_result(&client->query_storage, found) : NULL;
}

struct wend_data wend_client_data(const struct wend_client *client, uint32_t character)
{
    return data_of(replica_character_data(client->replica, character));
}

static bool pose_result(const struct smoothed_pose *from, struct wend_pose *to)
{
    *to = (struct wend_pose){
        .position = {from->position[0], from->position[1], from->position[2]},
        .velocity = {from->velocity[0], from->velocity[1], from->velocity[2]},
        .yaw = from->yaw_degrees,
    };
    return true;
}

bool wend_client_sample(struct wend_client *client, uint32_t character, struct wend_pose *pose)
{
    struct smoothed_pose drawn;
    return replica_character_pose(client->replica, character, &drawn) && pose_result(&drawn, pose);
}

enum wend_leg_kind wend_client_sample_kind(const struct wend_client *client, uint32_t character)
{
    return (enum wend_leg_kind)replica_drawn_kind(client->replica, character);
}

size_t wend_client_sample_all(struct wend_client *client, struct wend_sample *samples,
                              size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < replica_character_count(client->replica); i++) {
        struct wend_sample sample = {.character = replica_character_id(client->replica, i)};
        if (wend_client_sample(client, sample.character, &sample.pose) && count++ < capacity) {
            sample.kind = wend_client_sample_kind(client, sample.character);
            samples[count - 1] = sample;
        }
    }
    return count;
}

bool wend_client_where(const struct wend_client *client, uint32_t character, struct wend_point *at,
                       double *yaw)
{
    int64_t now_ms = replica_time_ms(client->replica);
    const struct replica_path *path = replica_path_at(client->replica, character, now_ms);
    if (path) {
        *at = metres(motion_position(&path->motion, now_ms));
        *yaw = from_milli(replica_yaw_at(client->replica, character, now_ms));
    }
    return path != NULL;
}

bool wend_client_sample_object(struct wend_client *client, uint32_t object, struct wend_pose *pose)
{
    struct smoothed_pose drawn;
    return replica_object_pose(client->replica, object, &drawn) && pose_result(&drawn, pose);
}

size_t wend_client_characters(const struct wend_client *client, uint32_t *ids, size_t capacity)
{
    size_t count = replica_character_count(client->replica);
    for (size_t i = 0; i < count && i < capacity; i++) {
        ids[i] = replica_character_id(client->replica, i);
    }
    return count;
}

size_t wend_client_objects(const struct wend_client *client, uint32_t *ids, size_t capacity)
{
    size_t count = replica_object_count(client->replica);
    for (size_t i = 0; i < count && i < capacity; i++) {
        ids[i] = replica_object_id(client->replica, i);
    }
    return count;
}

bool wend_client_owns(const struct wend_client *client, uint32_t character)
{
    return replica_owns(client->replica, character);
}

const char *wend_reason_name(enum wend_reason reason)
{
    return path_reason_name((enum path_reason)reason);
}

const char *wend_leg_kind_name(enum wend_leg_kind kind)
{
    return leg_kind_name((enum leg_kind)kind);
}

const char *wend_refusal_name(enum wend_refusal refusal)
{
    if (refusal == WEND_REFUSAL_LOST) {
        return "lost";
    }
    return (size_t)refusal < SCHEMA_REFUSALS.count ? SCHEMA_REFUSALS.names[refusal] : "unknown";
}

const char *wend_status_name(enum wend_status status)
{
    return path_status_name((enum path_status)status);
}
