// The public commands, which turn arguments in metres into messages. A request that the server
// could not decode is refused here, where the caller can still tell which call was wrong.
#include "client/src/arguments.h"
#include "client/src/handle.h"

enum {
    // A steering direction is sent at this length.
    DIRECTION_LENGTH = 1000 * 1000
};

// Converts to thousandths. A value that does not fit, or NaN, becomes one that no field accepts.
static int32_t milli(double value)
{
    double rounded = round(value * 1000);
    return fabs(rounded) < INT32_MAX ? (int32_t)rounded : INT32_MIN;
}

// Converts like `milli`, but rounds no other value to 0. It is for fields where 0 means the
// default, blocked or paused.
static int32_t milli_not_zeroed(double value)
{
    return value != 0 && milli(value) == 0 ? (int32_t)copysign(1, value) : milli(value);
}

static struct point3 place(struct wend_point point)
{
    int32_t y = point.y == WEND_TOPMOST ? POINT_TOPMOST : milli(point.y);
    return (struct point3){milli(point.x), y, milli(point.z)};
}

static int32_t yaw_of(const double *yaw)
{
    return yaw ? milli(fmod(*yaw, 360)) : 0;
}

// The caller frees the result. One place over the limit is enough to be refused.
static point3_array places_of(const struct wend_point *points, size_t count)
{
    point3_array places = {0};
    for (size_t i = 0; points && i < count && i <= PROTO_PATROL_LIMIT; i++) {
        ARRAY_PUSH(places, place(points[i]));
    }
    return places;
}

static struct bytes data_of(struct wend_data data)
{
    return (struct bytes){data.bytes, data.bytes ? data.size : 0};
}

static uint32_t submit(struct wend_client *client, struct message message)
{
    if (client->closed || !arguments_check(&message, &client->error)) {
        return 0;
    }
    client->error.text[0] = '\0';
    return replica_send(client->replica, message);
}

static uint32_t command(struct wend_client *client, enum message_type type,
                        struct message_command fields)
{
    return submit(client, (struct message){.type = type, .command = fields});
}

static struct message_settings settings_of(const struct wend_settings *settings)
{
    return (struct message_settings){
        .has_solid = settings->solid != NULL,
        .solid = settings->solid && *settings->solid,
        .has_yields = settings->yields != NULL,
        .yields = settings->yields && *settings->yields,
        .has_keys = settings->keys != NULL,
        .filter.keys = settings->keys ? *settings->keys : 0,
        .has_layer = settings->layer != NULL,
        .filter.layer = settings->layer ? *settings->layer : 0,
    };
}

uint32_t wend_client_join(struct wend_client *client, const struct wend_join_options *options)
{
    struct wend_join_options known = {0};
    struct wend_settings settings = {0};
    if (client->closed ||
        (options && !sized_struct_read(&known, sizeof known, options, &client->error)) ||
        (known.settings &&
         !sized_struct_read(&settings, sizeof settings, known.settings, &client->error))) {
        return 0;
    }
    struct message_join join = {
        .has_start = known.start != NULL,
        .start = known.start ? place(*known.start) : (struct point3){0, 0, 0},
        .radius_mm = milli_not_zeroed(known.radius),
        .speed_mm_s = milli_not_zeroed(known.speed),
        .data = data_of(settings.data ? *settings.data : known.data),
        .settings = settings_of(&settings),
    };
    return submit(client, (struct message){.type = MESSAGE_JOIN, .join = join});
}

uint32_t wend_client_leave(struct wend_client *client, uint32_t character)
{
    return command(client, MESSAGE_LEAVE, (struct message_command){.character = character});
}

uint32_t wend_client_set_data(struct wend_client *client, uint32_t character, struct wend_data data)
{
    return command(client, MESSAGE_SET_DATA,
                   (struct message_command){.character = character, .data = data_of(data)});
}

uint32_t wend_client_set(struct wend_client *client, uint32_t character,
                         const struct wend_settings *settings)
{
    struct wend_settings known;
    if (client->closed || !sized_struct_read(&known, sizeof known, settings, &client->error)) {
        return 0;
    }
    struct message_command fields = {
        .character = character,
        .has_data = known.data != NULL,
        .data = known.data ? data_of(*known.data) : (struct bytes){NULL, 0},
        .settings = settings_of(&known),
    };
    return command(client, MESSAGE_SET, fields);
}

uint32_t wend_client_view(struct wend_client *client, const struct wend_point *at, double range)
{
    struct message_view view = {
        .range_mm = milli_not_zeroed(range),
        .has_at = at != NULL,
        .at = at ? place(*at) : (struct point3){0, 0, 0},
    };
    return submit(client, (struct message){.type = MESSAGE_VIEW, .view = view});
}

uint32_t wend_client_view_everything(struct wend_client *client)
{
    return submit(client, (struct message){.type = MESSAGE_VIEW, .view.everything = true});
}

uint32_t wend_client_move(struct wend_client *client, uint32_t character, struct wend_point to)
{
    return wend_client_move_with(client, character, to, NULL);
}

uint32_t wend_client_move_with(struct wend_client *client, uint32_t character, struct wend_point to,
                               const struct wend_move_options *options)
{
    struct wend_move_options known = {0};
    if (client->closed ||
        (options && !sized_struct_read(&known, sizeof known, options, &client->error))) {
        return 0;
    }
    point3_array via = places_of(known.via, known.via_count);
    struct message_command move = {
        .character = character,
        .to = place(to),
        .via = {via.items, via.count},
        .loop = known.loop,
        .has_yaw = known.yaw != NULL,
        .yaw_mdeg = yaw_of(known.yaw),
    };
    uint32_t request = command(client, MESSAGE_MOVE, move);
    ARRAY_FREE(via);
    return request;
}

uint32_t wend_client_steer(struct wend_client *client, uint32_t character, double x, double z)
{
    double length = hypot(x, z);
    if (length == 0) {
        return wend_client_stop(client, character);
    }
    double scale = DIRECTION_LENGTH / 1000.0;
    struct point2 direction = {milli(x / length * scale), milli(z / length * scale)};
    return command(client, MESSAGE_STEER,
                   (struct message_command){.character = character, .direction = direction});
}

uint32_t wend_client_stop(struct wend_client *client, uint32_t character)
{
    return command(client, MESSAGE_STOP, (struct message_command){.character = character});
}

uint32_t wend_client_set_speed(struct wend_client *client, uint32_t character, double speed)
{
    return command(client, MESSAGE_SPEED,
                   (struct message_command){.character = character, .speed_mm_s = milli(speed)});
}

uint32_t wend_client_teleport(struct wend_client *client, uint32_t character, struct wend_point to)
{
    return command(client, MESSAGE_TELEPORT,
                   (struct message_command){.character = character, .to = place(to)});
}

uint32_t wend_client_follow(struct wend_client *client, uint32_t character, uint32_t target,
                            double distance)
{
    struct message_command follow = {
        .character = character,
        .target = target,
        .distance_mm = milli(distance),
    };
    return command(client, MESSAGE_FOLLOW, follow);
}

uint32_t wend_client_face(struct wend_client *client, uint32_t character, const double *yaw,
                          uint32_t target)
{
    struct message_command face = {
        .character = character,
        .has_yaw = yaw != NULL,
        .yaw_mdeg = yaw_of(yaw),
        .target = target,
    };
    return command(client, MESSAGE_FACE, face);
}

uint32_t wend_client_limit(struct wend_client *client, uint32_t character, double speed,
                           double seconds)
{
    struct message_command limit = {
        .character = character,
        .speed_mm_s = milli_not_zeroed(speed),
        .duration_ms = milli_not_zeroed(seconds),
    };
    return command(client, MESSAGE_LIMIT, limit);
}

uint32_t wend_client_push(struct wend_client *client, uint32_t character, double x, double z,
                          double seconds)
{
    struct message_command push = {
        .character = character,
        .direction = {milli(x), milli(z)},
        .duration_ms = milli_not_zeroed(seconds),
    };
    return command(client, MESSAGE_PUSH, push);
}

uint32_t wend_client_send(struct wend_client *client, struct wend_data data, uint32_t to)
{
    return submit(client,
                  (struct message){MESSAGE_SEND, .payload = {data_of(data), to, false, NULL}});
}

uint32_t wend_client_send_near(struct wend_client *client, struct wend_data data,
                               uint32_t character)
{
    return submit(
        client, (struct message){MESSAGE_SEND, .payload = {data_of(data), character, true, NULL}});
}

uint32_t wend_client_bump(struct wend_client *client, uint32_t character, struct wend_point at)
{
    // The game's physics met the character where it is drawn.
    int64_t now_ms = max_i64(replica_time_ms(client->replica),
                             replica_drawn_us(client->replica, character) / US_PER_MS);
    const struct replica_path *path = replica_path_at(client->replica, character, now_ms);
    struct message_report report = {
        .character = character,
        .seq = path ? path->seq : 0,
        .time_ms = now_ms,
        .at = place(at),
    };
    if (path && report.at.y == POINT_TOPMOST) {
        report.at.y = motion_position(&path->motion, now_ms).y;
    }
    return submit(client, (struct message){.type = MESSAGE_BUMP, .report = report});
}

// The result borrows `outline`, which the caller frees.
static struct shape_spec form_of(const struct wend_shape *shape, point2_array *outline)
{
    if (!shape) {
        return (struct shape_spec){.kind = SHAPE_SPEC_NONE};
    }
    if (shape->kind == WEND_SHAPE_OUTLINE && shape->outline) {
        for (size_t i = 0; i < shape->outline_count && i <= SHAPE_POINT_LIMIT; i++) {
            ARRAY_PUSH(*outline, xz_of(place(shape->outline[i])));
        }
    }
    return (struct shape_spec){
        .kind = (enum shape_spec_kind)shape->kind,
        .size_mm = {milli(shape->size.x), milli(shape->size.y), milli(shape->size.z)},
        .outline = outline->items,
        .outline_count = outline->count,
    };
}

uint32_t wend_client_put(struct wend_client *client, const struct wend_put *put)
{
    struct wend_put known;
    if (client->closed || !sized_struct_read(&known, sizeof known, put, &client->error)) {
        return 0;
    }
    point2_array outline = {0};
    point3_array patrol = places_of(known.patrol, known.patrol_count);
    struct message_put fields = {
        .name = known.name,
        .model = known.model,
        .form = form_of(known.shape, &outline),
        .has_at = known.at != NULL,
        .at = known.at ? place(*known.at) : (struct point3){0, 0, 0},
        .has_yaw = known.yaw != NULL,
        .yaw_mdeg = yaw_of(known.yaw),
        .has_patrol = known.patrol != NULL,
        .patrol = {patrol.items, patrol.count},
        .patrol_speed_mm_s = milli_not_zeroed(known.patrol_speed),
        .has_data = known.data != NULL,
        .data = known.data ? data_of(*known.data) : (struct bytes){NULL, 0},
        .has_sensor = known.sensor != NULL,
        .sensor = known.sensor && *known.sensor,
        .has_lock = known.lock != NULL,
        .lock = known.lock ? *known.lock : 0,
        .has_layer = known.layer != NULL,
        .layer = known.layer ? *known.layer : 0,
    };
    uint32_t request = submit(client, (struct message){.type = MESSAGE_PUT, .put = fields});
    ARRAY_FREE(outline);
    ARRAY_FREE(patrol);
    return request;
}

uint32_t wend_client_remove(struct wend_client *client, const char *name)
{
    return submit(client, (struct message){.type = MESSAGE_REMOVE, .remove = {name}});
}

uint32_t wend_client_set_edge(struct wend_client *client, const char *name, uint32_t index,
                              bool passable)
{
    return submit(client,
                  (struct message){.type = MESSAGE_SET_EDGE, .edge = {name, index, passable}});
}

uint32_t wend_client_paint(struct wend_client *client, struct wend_point min, struct wend_point max,
                           double cost)
{
    struct message_cells cells = {{xz_of(place(min)), xz_of(place(max))}, milli_not_zeroed(cost)};
    return submit(client, (struct message){.type = MESSAGE_PAINT, .cells = cells});
}

static uint32_t ask(struct wend_client *client, enum message_type type, struct wend_point from,
                    double radius, struct message_query query)
{
    query.from = place(from);
    query.radius_mm = milli_not_zeroed(radius);
    return submit(client, (struct message){.type = type, .query = query});
}

uint32_t wend_client_find_nearest(struct wend_client *client, struct wend_point from, double range,
                                  double radius)
{
    return ask(client, MESSAGE_FIND_NEAREST, from, radius,
               (struct message_query){.range_mm = milli(range)});
}

uint32_t wend_client_find_random(struct wend_client *client, struct wend_point from, double range,
                                 uint32_t seed, double radius)
{
    return ask(client, MESSAGE_FIND_RANDOM, from, radius,
               (struct message_query){.range_mm = milli(range), .seed = seed});
}

uint32_t wend_client_cast(struct wend_client *client, struct wend_point from, struct wend_point to,
                          double radius)
{
    return ask(client, MESSAGE_CAST, from, radius, (struct message_query){.to = place(to)});
}

uint32_t wend_client_find_route(struct wend_client *client, struct wend_point from,
                                struct wend_point to, double radius, bool exact)
{
    return ask(client, MESSAGE_FIND_ROUTE, from, radius,
               (struct message_query){.to = place(to), .exact = exact});
}

uint32_t wend_client_play(struct wend_client *client, double rate)
{
    return submit(client, (struct message){MESSAGE_PLAY, .clock.rate = milli_not_zeroed(rate)});
}

uint32_t wend_client_seek(struct wend_client *client, int64_t time_ms)
{
    return submit(client, (struct message){MESSAGE_SEEK, .clock.time_ms = time_ms});
}

uint32_t wend_client_skip(struct wend_client *client, bool back)
{
    return submit(client, (struct message){MESSAGE_SKIP, .skip.back = back});
}
