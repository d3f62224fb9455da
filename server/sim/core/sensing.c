// The next crossing is found by conservative advancement: neither a character nor a sensor can get
// across the distance between them sooner than their speeds allow, so that much time is skipped.
#include "sim/core/sensing.h"

#include "sim/core/events.h"

enum {
    // A character that moves looks this far ahead at a time, in at most so many steps a sensor.
    WINDOW_MS = 10 * 1000,
    STEP_LIMIT = 64,
    // Positions and distances are rounded.
    ROUNDING_MM = 4,
    // When an edit concerns a great crowd, about so many characters look at it in each millisecond.
    REVIEWS_PER_MS = 100,
    SMALL_CROWD = 2000,
};

// Which side of a boundary a point is on, and a distance that it is at least from the boundary.
struct side {
    bool is_inside;
    int64_t margin_mm;
};

static struct side side_of_polygon(const point2_array *outline, struct point2 point)
{
    bool is_inside = false;
    int64_t nearest_squared = INT64_MAX;
    for (size_t i = 0; i < outline->count; i++) {
        struct point2 a = outline->items[i];
        struct point2 b = outline->items[(i + 1) % outline->count];
        if (turn(a, b, point) == 0 && bounds_hold(bounds_of(a, b), point)) {
            return (struct side){true, 0};
        }
        is_inside ^= (a.z <= point.z) != (b.z <= point.z) && (turn(a, b, point) > 0) == (b.z > a.z);
        nearest_squared =
            min_i64(nearest_squared, distance_squared(segment_nearest(a, b, point), point));
    }
    return (struct side){is_inside, fixed_sqrt(nearest_squared)};
}

// The work is counted unless `workload` is NULL.
static struct side side_in_plan(struct workload *workload, const struct obstacle *sensor,
                                struct point3 at)
{
    const struct shape *shape = sensor->shape;
    int64_t squared = distance_squared(xz_of(at), xz_of(sensor->at));
    int64_t away_mm = fixed_sqrt(squared);
    if (shape->kind == SHAPE_CYLINDER) {
        int64_t radius_mm = shape->size_mm.x;
        return (struct side){squared <= radius_mm * radius_mm, llabs(away_mm - radius_mm)};
    }
    if (away_mm > 2 * (int64_t)shape->reach_mm) {
        return (struct side){false, away_mm - shape->reach_mm};
    }
    if (workload) {
        workload_add(workload, WORK_STRIDE_TEST, (int64_t)shape->outline.count);
    }
    struct point2 offset = point2_sub(xz_of(at), xz_of(sensor->at));
    return side_of_polygon(&shape->outline, point2_rotate(offset, -sensor->yaw_mdeg));
}

// With `is_level`, neither changes its height, so the margin in height has no end.
static struct side side_of(const struct sim *sim, struct workload *workload,
                           const struct obstacle *sensor, struct point3 at, bool is_level)
{
    int64_t depth_mm = min_i64((int64_t)at.y + sim->world->height_mm - sensor->at.y,
                               (int64_t)sensor->at.y + sensor->shape->size_mm.y - at.y);
    struct side height = {depth_mm > 0, is_level ? COORDINATE_LIMIT_MM : llabs(depth_mm)};
    struct side plan = side_in_plan(workload, sensor, at);
    if (height.is_inside && plan.is_inside) {
        return (struct side){true, min_i64(height.margin_mm, plan.margin_mm)};
    }
    return (struct side){false, max_i64(height.is_inside ? 0 : height.margin_mm,
                                        plan.is_inside ? 0 : plan.margin_mm)};
}

bool sensing_holds(const struct sim *sim, const struct object *sensor, struct point3 at)
{
    struct mover mover = object_mover(sensor);
    struct obstacle obstacle = mover_obstacle_at(&mover, sim->now_ms);
    return side_of(sim, NULL, &obstacle, at, true).is_inside;
}

struct reading {
    bool is_inside;
    // The reading holds before this time, which may be NEVER_MS.
    int64_t until_ms;
};

static struct reading read_sensor(struct sim *sim, const struct object *sensor,
                                  const path_queue *paths, int64_t time_ms)
{
    struct queued_leg queued = path_queue_leg_at(paths, time_ms * US_PER_MS);
    struct mover mover = object_mover(sensor);
    struct obstacle obstacle = mover_obstacle_at(&mover, time_ms);
    struct side side =
        side_of(sim, &sim->workload, &obstacle, motion_leg_position(&queued.leg, time_ms),
                !mover.motion && queued.leg.from.y == queued.leg.to.y);
    int64_t speed_mm_s = mover.motion ? mover.motion->speed_mm_s : 0;
    if (!point3_equal(queued.leg.from, queued.leg.to)) {
        speed_mm_s += path_queue_at(paths, time_ms)->motion.speed_mm_s;
    }
    int64_t until_ms = queued.until_us / US_PER_MS;
    until_ms = until_ms > MOTION_TIME_LIMIT_MS ? NEVER_MS : until_ms;
    if (speed_mm_s > 0) {
        until_ms =
            min_i64(until_ms, time_ms + (side.margin_mm - ROUNDING_MM) * MS_PER_S / speed_mm_s);
    }
    workload_add(&sim->workload, WORK_STRIDE_TEST, 4);
    return (struct reading){side.is_inside, max_i64(until_ms, time_ms + 1)};
}

// Returns a time no later than the first at which the reading changes.
static int64_t next_change_ms(struct sim *sim, const struct object *sensor, const path_queue *paths,
                              struct reading reading, int64_t limit_ms)
{
    for (int step = 0; step < STEP_LIMIT && reading.until_ms < limit_ms; step++) {
        struct reading next = read_sensor(sim, sensor, paths, reading.until_ms);
        if (next.is_inside != reading.is_inside) {
            break;
        }
        reading = next;
    }
    return reading.until_ms;
}

// Returns the sensors that the paths may come to between two times.
static const index_array *find_sensors(struct sim *sim, const struct character *character,
                                       const path_queue *paths, int64_t from_ms, int64_t until_ms)
{
    struct scratch *scratch = &sim->scratch;
    struct bounds walked = BOUNDS_EMPTY;
    tile_set_clear(&scratch->tiles);
    for (size_t i = 0; i < paths->count; i++) {
        const struct path *path = &paths->items[i];
        if (i == 0 || path->motion.start_ms <= until_ms) {
            tile_set_add_path(&scratch->tiles, path, 0, from_ms, until_ms);
            walked = bounds_union(walked, path->motion.bounds);
        }
    }
    object_index_find_sensors(sim, &scratch->tiles, walked, character->replicated.filter,
                              &scratch->objects);
    return &scratch->objects;
}

// Replaces `inside` with the sensors that hold the character at a time. Returns when to look again.
static int64_t look(struct sim *sim, const struct character *character, const path_queue *paths,
                    int64_t time_ms, index_array *inside)
{
    inside->count = 0;
    if (sim->object_index.sensor_count == 0) {
        return NEVER_MS;
    }
    int64_t window_ms = time_ms + WINDOW_MS;
    int64_t due_ms = path_queue_end_ms(paths) > window_ms ? window_ms : NEVER_MS;
    const index_array *near = find_sensors(sim, character, paths, time_ms, window_ms);
    for (size_t i = 0; i < near->count; i++) {
        const struct object *sensor = objects_get(&sim->objects, near->items[i]);
        struct reading reading = read_sensor(sim, sensor, paths, time_ms);
        if (reading.is_inside) {
            ARRAY_PUSH(*inside, near->items[i]);
        }
        due_ms = min_i64(due_ms, next_change_ms(sim, sensor, paths, reading, due_ms));
    }
    return due_ms;
}

static void emit_crossing(const struct sim *sim, enum message_type type,
                          const struct character *character, uint32_t id, int64_t time_ms)
{
    // A sensor may be moved and then removed before all of a great crowd has looked at it.
    const struct object *sensor = objects_get(&sim->objects, id);
    if (sensor) {
        emit_message(
            sim, SIM_EVERYONE,
            (struct message){type, .crossing = {character->id, id, sensor->name, time_ms}});
    }
}

// Emits a message for each of `ids` that is not among `others`. Both are in ascending order.
static void emit_difference(const struct sim *sim, enum message_type type,
                            const struct character *character, const index_array *ids,
                            const index_array *others, int64_t time_ms)
{
    for (size_t i = 0, other = 0; i < ids->count; i++) {
        while (other < others->count && others->items[other] < ids->items[i]) {
            other++;
        }
        if (other == others->count || others->items[other] != ids->items[i]) {
            emit_crossing(sim, type, character, ids->items[i], time_ms);
        }
    }
}

static void review_at(struct sim *sim, struct character *character, const path_queue *paths,
                      int64_t time_ms)
{
    struct sensing *sensing = &character->sensing;
    index_array inside = {0};
    sensing->due_ms = look(sim, character, paths, time_ms, &inside);
    emit_difference(sim, MESSAGE_EXITED, character, &sensing->inside, &inside, time_ms);
    emit_difference(sim, MESSAGE_ENTERED, character, &inside, &sensing->inside, time_ms);
    ARRAY_FREE(sensing->inside);
    sensing->inside = inside;
}

void sensing_review(struct sim *sim, struct character *character)
{
    review_at(sim, character, &character->paths, sim->now_ms);
}

void sensing_adopt(struct sim *sim, struct character *character, const path_queue *paths,
                   int64_t reported_ms)
{
    struct sensing *sensing = &character->sensing;
    reported_ms = clamp_i64(reported_ms, max_i64(sim->now_ms - WINDOW_MS, 0), sim->now_ms);
    sensing->due_ms = look(sim, character, paths, reported_ms, &sensing->inside);
    while (sensing->due_ms <= sim->now_ms) {
        review_at(sim, character, paths, sensing->due_ms);
    }
}

void sensing_leave(struct sim *sim, struct character *character)
{
    emit_difference(sim, MESSAGE_EXITED, character, &character->sensing.inside, &(index_array){0},
                    sim->now_ms);
    character->sensing.inside.count = 0;
}

// Returns the characters that may be in or come to the object, and none unless it is a sensor.
static const character_list *find_characters(struct sim *sim, uint32_t id)
{
    struct scratch *scratch = &sim->scratch;
    const struct object *object = objects_get(&sim->objects, id);
    tile_set_clear(&scratch->tiles);
    if (object && object->obstacle.filter.is_sensor) {
        tile_set_add_object(&scratch->tiles, object);
    }
    characters_near(&sim->characters, &scratch->tiles, &scratch->characters);
    return &scratch->characters;
}

void sensing_note_object(struct sim *sim, uint32_t id)
{
    const character_list *near = find_characters(sim, id);
    int64_t spread_ms = near->count > SMALL_CROWD ? (int64_t)near->count / REVIEWS_PER_MS : 1;
    for (size_t i = 0; i < near->count; i++) {
        struct character *character = near->items[i];
        if (filter_is_in_layer(objects_get(&sim->objects, id)->obstacle.filter,
                               character->replicated.filter.layer)) {
            character->sensing.due_ms =
                min_i64(character->sensing.due_ms, sim->now_ms + character->id % spread_ms);
            characters_schedule(&sim->characters, character);
        }
    }
}

void sensing_remove_object(struct sim *sim, uint32_t id)
{
    const character_list *near = find_characters(sim, id);
    index_array leavers = {0};
    for (size_t i = 0; i < near->count; i++) {
        if (index_array_contains(&near->items[i]->sensing.inside, id)) {
            ARRAY_PUSH(leavers, near->items[i]->id);
        }
    }
    index_array_sort(&leavers);
    for (size_t i = 0; i < leavers.count; i++) {
        struct character *character = characters_find(&sim->characters, leavers.items[i]);
        index_array_remove(&character->sensing.inside, id);
        emit_crossing(sim, MESSAGE_EXITED, character, id, sim->now_ms);
    }
    ARRAY_FREE(leavers);
}
