#include "client/src/replica/prediction.h"

enum {
    // A server that has not answered in this long is taken for one that cannot. It is then asked
    // for only one tile now and then.
    PATIENCE_US = 1500 * US_PER_MS,
    // Guesses cover this long from the drawn time.
    GUESS_MS = 400,
    // Tiles are asked for a little short of the range, since the server's position is older.
    RANGE_SLACK_MM = 1000,
    // Objects are left out once they have given this many walls.
    BODY_WALL_LIMIT = 8192,
    // Among more objects than this, only those within half the reach are heeded.
    DENSE_OBJECT_COUNT = 48,
    // Only a character that stands this near can be met before the server has answered.
    NEIGHBOUR_RANGE_MM = 4000,
};

// Returns NULL unless the character is in view and has a path.
static struct view_character *find_own(const struct prediction *prediction)
{
    struct view_character *own =
        id_table_find(&prediction->view->characters, prediction->character);
    return own && own->paths.count > 0 ? own : NULL;
}

static int64_t drawn_ms(const struct prediction *prediction)
{
    return prediction->clock.server_us / US_PER_MS;
}

static struct point3 known_position(const struct view_character *character, int64_t time_ms)
{
    return motion_position(&replica_path_queue_at(&character->paths, time_ms)->motion, time_ms);
}

// Takes over the drawing from the character's own smoothing.
static void activate(struct prediction *prediction, struct view_character *own,
                     struct render_time now)
{
    struct correction *correction = &prediction->correction;
    if (own->smoothing.started) {
        struct smoothed_pose pose = view_character_pose(prediction->view, own, own->smoothing.time);
        memcpy(correction->position, pose.position, sizeof pose.position);
        own->smoothing.time.server_us += prediction->clock.server_us - now.server_us;
    }
    correction->smoothing = own->smoothing;
    correction->lag_us = 0;
    correction->passed_us = 0;
    own->smoothing = (struct pose_smoothing){0};
    prediction->drawn_stepped_us = prediction->clock.stepped_us;
    prediction->teleport_seq = replica_path_queue_at(&own->paths, now.server_us / US_PER_MS)->seq;
    prediction->is_active = true;
}

// Hands the drawing back, if the character is still there.
static void deactivate(struct prediction *prediction, struct render_time now)
{
    struct view_character *own = find_own(prediction);
    if (own && prediction->correction.smoothing.started) {
        own->smoothing = prediction->correction.smoothing;
        own->smoothing.time = now;
        smoothing_snap(&own->smoothing);
        struct smoothed_pose after = view_character_pose(prediction->view, own, now);
        struct smoothed_pose before = after;
        memcpy(before.position, prediction->correction.position, sizeof before.position);
        smoothing_absorb(&own->smoothing, &before, &after);
    }
    pending_commands_finish(&prediction->pending);
    prediction->is_active = false;
}

void prediction_update(struct prediction *prediction, uint32_t character, struct render_time now)
{
    drawing_clock_advance(&prediction->clock, now.local_us);
    prediction->has_ground = false;
    bool goes_on = character == prediction->character && prediction->terms.speed_mm_s > 0 &&
                   prediction->clock.is_running;
    if (prediction->is_active && !goes_on) {
        deactivate(prediction, now);
    }
    if (character != prediction->character) {
        tile_cache_finish(&prediction->tiles);
        prediction->terms = (struct message_prediction){0};
        prediction->top_speed_mm_s = 0;
        prediction->character = character;
        prediction->began_us = now.local_us;
    }
    struct view_character *own = find_own(prediction);
    if (own && goes_on && !prediction->is_active) {
        activate(prediction, own, now);
    }
    if (own &&
        pending_commands_pass_limit(&prediction->pending, own->about.limit, drawn_ms(prediction))) {
        prediction->guessed_until_ms = 0;
    }
}

static int64_t tile_reach_mm(const struct prediction *prediction, int64_t local_us)
{
    const struct message_prediction *terms = &prediction->terms;
    if (terms->character == 0) {
        bool has_waited = local_us - prediction->began_us > PATIENCE_US;
        return has_waited ? 0 : guess_reach_mm(MOTION_DEFAULT_SPEED_MM_S);
    }
    return clamp_i64(terms->range_mm - RANGE_SLACK_MM, 0, guess_reach_mm(terms->speed_mm_s));
}

void prediction_order_tiles(struct prediction *prediction, int64_t local_us,
                            struct replica_outbox *outbox)
{
    const struct view_character *own = find_own(prediction);
    if (!own) {
        return;
    }
    if (own->about.filter.keys != prediction->keys) {
        prediction->keys = own->about.filter.keys;
        tile_cache_refresh(&prediction->tiles, BOUNDS_EVERYWHERE, true);
    }
    struct point2 centre = xz_of(known_position(own, drawn_ms(prediction)));
    tile_cache_move(&prediction->tiles, centre, tile_reach_mm(prediction, local_us));
    struct message order = {MESSAGE_FIND_TILE, .tile.character = prediction->character};
    while (tile_cache_take_order(&prediction->tiles, centre, local_us, &order.tile)) {
        outbox_add(outbox, &order);
    }
}

// A node that does not hold the character gives no speed.
static void take_terms(struct prediction *prediction, struct message_prediction terms)
{
    if (terms.character == prediction->character) {
        terms.speed_mm_s = terms.speed_mm_s > 0 ? terms.speed_mm_s : prediction->terms.speed_mm_s;
        prediction->terms = terms;
        prediction->top_speed_mm_s = (int32_t)max_i64(prediction->top_speed_mm_s, terms.speed_mm_s);
    }
}

bool prediction_receive(struct prediction *prediction, const struct message *message,
                        struct error *error)
{
    prediction->guessed_until_ms = 0;
    prediction->has_ground = false;
    switch (message->type) {
    case MESSAGE_WELCOME:
        prediction->headroom_mm = message->welcome.headroom_mm;
        tile_cache_ask_anew(&prediction->tiles);
        break;
    case MESSAGE_PREDICTION:
        take_terms(prediction, message->prediction);
        break;
    case MESSAGE_TILE:
        return message->tile.character != prediction->character ||
               tile_cache_receive(&prediction->tiles, &message->tile, error);
    case MESSAGE_CELLS: {
        // The walls lie a radius from the cells, and a tile reaches a little beyond its square.
        const struct view_character *own = find_own(prediction);
        int32_t margin_mm = (own ? own->about.radius_mm : 0) + GROUND_TILE_MM / 8;
        tile_cache_refresh(&prediction->tiles, bounds_grown(message->cells.area, margin_mm), false);
        break;
    }
    case MESSAGE_EDGE:
        tile_cache_refresh(&prediction->tiles, BOUNDS_EVERYWHERE, true);
        break;
    case MESSAGE_DONE:
    case MESSAGE_ERROR:
        if (message->request != 0) {
            pending_commands_answer(&prediction->pending, message->request,
                                    message->type == MESSAGE_ERROR);
        }
        break;
    default:
        break;
    }
    return true;
}

// A player acts on the frame that was last drawn, so that gives the stamp unless it is old.
static int64_t next_stamp_ms(const struct prediction *prediction)
{
    const struct drawing_clock *clock = &prediction->clock;
    const struct pose_smoothing *last = &prediction->correction.smoothing;
    bool is_recent = last->started && prediction->drawn_stepped_us == clock->stepped_us &&
                     clock->local_us - last->time.local_us <= clock->frame_us;
    int64_t time_us = is_recent ? last->time.server_us : clock->server_us;
    int64_t time_ms = (time_us + US_PER_MS - 1) / US_PER_MS;
    // A stamp never goes back, unless the clock has stepped back far.
    bool is_behind = time_ms < prediction->last_stamp_ms &&
                     prediction->last_stamp_ms <= drawn_ms(prediction) + 1;
    return is_behind ? prediction->last_stamp_ms : time_ms;
}

void prediction_stamp(struct prediction *prediction, struct message *request)
{
    if (message_class_of(request->type) != CLASS_COMMAND ||
        !prediction_draws(prediction, request->command.character)) {
        return;
    }
    prediction->last_stamp_ms = next_stamp_ms(prediction);
    prediction->guessed_until_ms = 0;
    request->command.stamp_ms = prediction->last_stamp_ms;
    pending_commands_add(&prediction->pending, request, prediction->last_stamp_ms);
}

void prediction_disconnect(struct prediction *prediction)
{
    pending_commands_clear(&prediction->pending);
}

// The area in which objects are heeded. Each costs time in the frame of a command.
static struct bounds area_for_objects(const struct prediction *prediction, struct point2 centre)
{
    const id_table *objects = &prediction->view->objects;
    int32_t reach_mm = guess_reach_mm(prediction->terms.speed_mm_s);
    struct bounds area = bounds_around(centre, reach_mm);
    size_t count = 0;
    for (size_t i = 0; i < objects->count && count <= DENSE_OBJECT_COUNT; i++) {
        const struct view_object *object = objects->items[i].item;
        count += object->shape &&
                 bounds_meet(area, bounds_around(xz_of(object->track.points.items[0]), 0));
    }
    return count > DENSE_OBJECT_COUNT ? bounds_around(centre, reach_mm / 2) : area;
}

// Adds the objects that the server steers round: those that are still and in the character's way.
static void add_objects(struct prediction *prediction, const struct view_character *own,
                        struct bounds area)
{
    struct near_ground *ground = &prediction->ground;
    const id_table *objects = &prediction->view->objects;
    struct bounds grown = bounds_grown(area, 2 * ground->radius_mm);
    prediction->ground_revision = 1 + prediction->tiles.revision;
    for (size_t i = 0; i < objects->count && ground->body_walls.count < BODY_WALL_LIMIT; i++) {
        const struct view_object *object = objects->items[i].item;
        const struct message_object *about = &object->message->object;
        if (object->shape && bounds_meet(grown, object->swept_bounds) && !object->track.loops &&
            (about->dynamic || prediction->terms.omits_statics) &&
            filter_blocks(about->filter, own->about.filter)) {
            struct mover mover = view_mover(object);
            near_ground_add_obstacle(ground, &mover.obstacle, area);
            prediction->ground_revision += object->revision << 20;
        }
    }
}

static bool is_solid(const struct prediction *prediction, const struct view_character *character)
{
    enum solidity solidity = character->about.solidity;
    return solidity == SOLIDITY_AS_WORLD ? prediction->terms.is_world_solid
                                         : solidity == SOLIDITY_SOLID;
}

// How the server passes those who move cannot be guessed, so only those who stand are added.
static void add_neighbours(struct prediction *prediction, const struct view_character *own,
                           struct point3 centre)
{
    const id_table *characters = &prediction->view->characters;
    for (size_t i = 0; i < characters->count && is_solid(prediction, own); i++) {
        const struct view_character *other = characters->items[i].item;
        if (other == own || other->paths.count == 0 || other->end_ms > drawn_ms(prediction) ||
            other->about.filter.layer != own->about.filter.layer || !is_solid(prediction, other)) {
            continue;
        }
        struct point3 at = ARRAY_LAST(ARRAY_LAST(other->paths).motion.points);
        if (xz_distance_mm(at, centre) <= NEIGHBOUR_RANGE_MM + (int64_t)other->about.radius_mm) {
            near_ground_add_character(&prediction->ground, at, other->about.radius_mm);
        }
    }
}

static void make_ground(struct prediction *prediction)
{
    if (prediction->has_ground) {
        return;
    }
    const struct view_character *own = find_own(prediction);
    struct near_ground *ground = &prediction->ground;
    struct point3 centre = known_position(own, drawn_ms(prediction));
    struct bounds area = bounds_around(xz_of(centre), guess_reach_mm(prediction->terms.speed_mm_s));
    ground->tiles = &prediction->tiles;
    ground->radius_mm = own->about.radius_mm;
    ground->headroom_mm = prediction->headroom_mm;
    near_ground_begin(ground, area);
    add_objects(prediction, own, area_for_objects(prediction, xz_of(centre)));
    prediction->object_body_count = ground->bodies.count;
    add_neighbours(prediction, own, centre);
    prediction->has_ground = true;
}

// Others are drawn in the past, so a correction pays them no heed.
static struct near_ground *ground_for_correction(void *context)
{
    struct prediction *prediction = context;
    make_ground(prediction);
    prediction->ground.heeded_count = prediction->object_body_count;
    return &prediction->ground;
}

// The time of the last frame, as the clock counts it after any steps since.
static int64_t last_frame_us(const struct prediction *prediction)
{
    int64_t stepped_us = prediction->clock.stepped_us - prediction->drawn_stepped_us;
    return max_i64(prediction->correction.smoothing.time.server_us + stepped_us, 0);
}

static const struct replica_path_queue *prediction_paths(struct prediction *prediction)
{
    const struct view_character *own = find_own(prediction);
    if (prediction->pending.commands.count == 0) {
        return &own->paths;
    }
    if (drawn_ms(prediction) >= prediction->guessed_until_ms) {
        make_ground(prediction);
        prediction->ground.heeded_count = prediction->ground.bodies.count;
        prediction->guessed_until_ms = drawn_ms(prediction) + GUESS_MS;
        struct pending_context context = {
            .character = own,
            .speed_mm_s = prediction->terms.speed_mm_s,
            .top_speed_mm_s = prediction->top_speed_mm_s,
            .ground = &prediction->ground,
            .ground_revision = prediction->ground_revision,
            .from_ms = last_frame_us(prediction) / US_PER_MS - CORRECTION_LAG_LIMIT_MS,
            .until_ms = prediction->guessed_until_ms,
        };
        pending_commands_guess(&prediction->pending, &context);
    }
    return &prediction->pending.paths;
}

// Returns true once for each teleport that has begun by the drawn time.
static bool take_teleport(struct prediction *prediction, const struct view_character *own)
{
    bool jumps = false;
    for (size_t i = 0; i < own->paths.count; i++) {
        const struct replica_path *path = &own->paths.items[i];
        if (path->jumps && path->seq > prediction->teleport_seq &&
            path->motion.start_ms <= drawn_ms(prediction)) {
            prediction->teleport_seq = path->seq;
            jumps = true;
        }
    }
    return jumps;
}

struct smoothed_pose prediction_pose(struct prediction *prediction)
{
    const struct view_character *own = find_own(prediction);
    const struct replica_path_queue *paths = prediction_paths(prediction);
    struct fixed_facing facing = pending_commands_facing(&prediction->pending, own->about.facing);
    struct correction_frame frame = {
        .paths = paths,
        .time = {prediction->clock.server_us, prediction->clock.local_us},
        .yaw_mdeg = view_yaw_on(prediction->view, paths, facing, drawn_ms(prediction)),
        .speed_mm_s = prediction->terms.speed_mm_s,
        .jumps = take_teleport(prediction, own),
        .ground = ground_for_correction,
        .context = prediction,
    };
    prediction->correction.smoothing.time.server_us = last_frame_us(prediction);
    prediction->drawn_stepped_us = prediction->clock.stepped_us;
    return correction_draw(&prediction->correction, &frame);
}

enum leg_kind prediction_kind(struct prediction *prediction)
{
    // The lag is found as the frame is drawn.
    if (prediction->correction.smoothing.time.local_us != prediction->clock.local_us) {
        prediction_pose(prediction);
    }
    int64_t time_ms = (prediction->clock.server_us - prediction->correction.lag_us) / US_PER_MS;
    return replica_path_kind(replica_path_queue_at(prediction_paths(prediction), time_ms), time_ms);
}

void prediction_finish(struct prediction *prediction)
{
    tile_cache_finish(&prediction->tiles);
    pending_commands_finish(&prediction->pending);
    near_ground_finish(&prediction->ground);
    ARRAY_FREE(prediction->correction.bends);
}
