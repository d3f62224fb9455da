#include "tests/sim/witness.h"

#include "proto/batch.h"
#include "proto/shape_spec.h"
#include "shared/motion/contact.h"
#include "tests/sim/heights.h"
#include "tests/support/test.h"

#include <inttypes.h>

// The contact test's slack, and the rounding of an outline and of two positions.
static const double FORGIVEN_MM = CONTACT_SLACK_MM + 3;

enum {
    RATE_WINDOW_MS = 1000,
    RATE_LIMIT = 7,
    // Legs and jumps are sampled this often, but at no more points than the limit.
    SAMPLE_MM = 50,
    SAMPLE_LIMIT = 400,
    // One who is no deeper than this in an object's margin only touches it.
    TOUCH_MM = 10,
};

double plan_distance(struct point3 a, struct point3 b)
{
    return vec_distance(vec_of(a), vec_of(b));
}

static void see_object(struct witness *witness, const struct message *message)
{
    const struct message_object *shown = &message->object;
    while (witness->objects.count <= shown->id) {
        ARRAY_PUSH(witness->objects, (struct witnessed_object){0});
    }
    struct witnessed_object *object = &witness->objects.items[shown->id];
    shape_release(object->obstacle.shape);
    object->obstacle.shape = NULL;
    if (message->type == MESSAGE_OBJECT && message_object_is_dynamic(shown)) {
        struct error error;
        object->obstacle = (struct obstacle){
            shape_spec_create_shape(message_object_form(shown), &error), shown->at,
            .yaw_mdeg = shown->yaw_mdeg, .filter = message_object_filter(shown)};
        assert_non_null(object->obstacle.shape);
        motion_set_patrol(&object->patrol, shown->patrol);
    }
}

static bool is_in_layer(const struct witnessed_object *object,
                        const struct witnessed_character *character)
{
    struct object_filter filter = object->obstacle.filter;
    return object->obstacle.shape &&
           (!filter.has_layer || filter.layer == character->state->filter.layer);
}

static bool is_in_way(const struct witnessed_object *object,
                      const struct witnessed_character *character)
{
    struct object_filter filter = object->obstacle.filter;
    bool has_key = filter.has_lock && (character->state->filter.keys & 1U << filter.lock) != 0;
    return is_in_layer(object, character) && !filter.is_sensor && !has_key;
}

static const storey_array *storeys_for(struct witness *witness, int32_t radius_mm)
{
    for (size_t i = 0; i < witness->walls.count; i++) {
        if (witness->walls.items[i].radius_mm == radius_mm) {
            return &witness->walls.items[i].storeys;
        }
    }
    storey_array storeys = storeys_create(witness->world, &(obstacle_array){0}, radius_mm);
    ARRAY_PUSH(witness->walls, (struct witnessed_walls){radius_mm, storeys});
    return &ARRAY_LAST(witness->walls).storeys;
}

// Is a leg along an authored edge at its height, or on the step to it across the ground's margin?
static bool keeps_to_an_edge(const struct world *world, struct line leg, int32_t y,
                             int32_t radius_mm)
{
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        for (size_t j = 0; j < model->edges.count; j++) {
            struct point3 from = world_node(world, object, model->edges.items[j].from);
            struct point3 to = world_node(world, object, model->edges.items[j].to);
            struct line edge = {vec_of(from), vec_of(to)};
            if ((from.y == y || to.y == y) &&
                fmax(line_distance(edge, leg.from), line_distance(edge, leg.to)) <=
                    radius_mm + FORGIVEN_MM) {
                return true;
            }
        }
    }
    return false;
}

static void check_walls(struct witness *witness, const struct message_path *path, int32_t radius_mm)
{
    if (witness->world->ground.items[0].kind == GROUND_MESH) {
        return;
    }
    const struct storey *storey = &storeys_for(witness, radius_mm)->items[0];
    for (size_t i = 0; i < path->motion.count; i++) {
        struct point3 from = path->motion.points[i > 0 ? i - 1 : 0];
        struct point3 to = path->motion.points[i];
        struct line leg = {vec_of(from), vec_of(to)};
        if (from.y == storey->y && to.y == storey->y && !storey_is_legal(storey, leg) &&
            !keeps_to_an_edge(witness->world, leg, storey->y, radius_mm)) {
            fail_msg("path %u of character %u (%s) cuts a wall from %d,%d to %d,%d", path->seq,
                     path->character, path_reason_name(path->reason), from.x, from.z, to.x, to.z);
        }
    }
}

static int64_t sample_count(struct point3 from, struct point3 to)
{
    return min_i64(lround(plan_distance(from, to)) / SAMPLE_MM + 1, SAMPLE_LIMIT);
}

static void check_heights(const struct witness *witness, const struct message_path *path,
                          int32_t radius_mm)
{
    for (size_t i = 0; i < path->motion.count; i++) {
        struct point3 from = path->motion.points[i > 0 ? i - 1 : 0];
        struct point3 to = path->motion.points[i];
        int64_t count = sample_count(from, to) / 4 + 1;
        for (int64_t j = 1; j <= count; j++) {
            struct point3 point = point3_between(from, to, j, count);
            double error_mm = height_error_mm(witness->world, point, radius_mm);
            if (error_mm > 0) {
                print_message("the leg is from %d,%d,%d to %d,%d,%d\n", from.x, from.y, from.z,
                              to.x, to.y, to.z);
                fail_msg("path %u of character %u (%s) is %.0f mm off the ground at %d,%d,%d",
                         path->seq, path->character, path_reason_name(path->reason), error_mm,
                         point.x, point.y, point.z);
            }
        }
    }
}

// How far a point is from an object's own outline: negative inside, and infinite if far off.
static double clearance_mm(const struct witness *witness, const struct witnessed_object *object,
                           struct sim_pose sighting, int64_t now_ms)
{
    struct obstacle obstacle = object->obstacle;
    if (object->patrol.points.count > 0) {
        obstacle.at = motion_position(&object->patrol, now_ms);
    }
    if (plan_distance(obstacle.at, sighting.at) > obstacle.shape->reach_mm + sighting.radius_mm ||
        !obstacle_reaches(&obstacle, witness->world, sighting.at.y, sighting.at.y)) {
        return INFINITY;
    }
    struct barrier barrier = barrier_of_obstacle(&obstacle, sighting.radius_mm);
    double clearance = barrier_clearance(&barrier, vec_of(sighting.at));
    barrier_finish(&barrier);
    return clearance;
}

// A push may leave an object by any side if the character's centre is inside it. It must keep the
// centre out of every other.
static void check_push(struct witness *witness, const struct message_path *path,
                       struct sim_pose was, int64_t now_ms)
{
    struct point3 to = path->motion.points[0];
    int64_t count = sample_count(was.at, to) * 4;
    for (size_t i = 0; i < witness->objects.count; i++) {
        const struct witnessed_object *object = &witness->objects.items[i];
        if (!is_in_way(object, &witness->characters.items[path->character]) ||
            clearance_mm(witness, object, was, now_ms) < TOUCH_MM) {
            continue;
        }
        for (int64_t j = 1; j <= count; j++) {
            struct sim_pose on_the_way = {point3_between(was.at, to, j, count), was.radius_mm,
                                          .pinned = false};
            if (clearance_mm(witness, object, on_the_way, now_ms) < -TOUCH_MM) {
                fail_msg("character %u is pushed through object %zu, from %d,%d to %d,%d",
                         path->character, i, was.at.x, was.at.z, to.x, to.z);
            }
        }
    }
    struct point3 jump[] = {was.at, to};
    struct message_path as_path = *path;
    as_path.motion = (struct motion_spec){.points = jump, .count = 2};
    check_walls(witness, &as_path, was.radius_mm);
}

// Unless the world changes or someone asks, a character plans only a few times a second.
static void check_rate(const struct witness *witness, uint32_t character, int64_t now_ms)
{
    int count = 0;
    int64_t counted_ms = -1;
    for (size_t i = witness->events.count; i-- > 0;) {
        const struct witnessed *event = &witness->events.items[i];
        const struct message *message = event->message;
        if (event->time_ms <= now_ms - RATE_WINDOW_MS || message->type != MESSAGE_PATH) {
            break;
        }
        if (message->path.character != character || event->time_ms == counted_ms) {
            continue;
        }
        counted_ms = event->time_ms;
        if (++count > RATE_LIMIT) {
            witness_print_paths(witness, character);
            fail_msg("character %u has planned over %d times in a second", character, RATE_LIMIT);
        }
    }
}

static bool is_airborne(const struct witness *witness, uint32_t character, int64_t time_ms)
{
    const struct message_path *path = witness_path_at(witness, character, time_ms);
    struct point3 at = witness_position(witness, character, time_ms);
    return leg_kind_is_airborne(path->kind) && time_ms > path->motion.start_ms &&
           !point3_equal(at, path->motion.points[path->motion.count - 1]);
}

static void check_rules(const struct witness *witness, const struct message_path *path)
{
    const struct witnessed_character *character = &witness->characters.items[path->character];
    struct speed_limit limit = character->state->limit;
    if (character->paths.count > 0 && !path->teleport &&
        is_airborne(witness, path->character, path->motion.start_ms)) {
        witness_print_paths(witness, path->character);
        fail_msg("path %u of character %u starts in the air", path->seq, path->character);
    }
    bool is_forced = path->keeps_yaw || (leg_kind_is_airborne(path->kind) && limit.speed_mm_s > 0);
    if (limit.until_ms != 0 && path->motion.count > 1 && !is_forced &&
        path->motion.speed_mm_s > limit.speed_mm_s) {
        fail_msg("path %u of character %u exceeds its limit", path->seq, path->character);
    }
}

static void see_crossing(struct witness *witness, const struct sim_event *event)
{
    const struct message_crossing *crossing = &event->message->crossing;
    index_array *inside = &witness->characters.items[crossing->character].inside;
    bool enters = event->message->type == MESSAGE_ENTERED;
    assert_true(crossing->time_ms <= event->time_ms);
    assert_int_equal(index_array_contains(inside, crossing->object), !enters);
    (enters ? index_array_insert : index_array_remove)(inside, crossing->object);
}

// Only a centre that is clearly on one side of a sensor's outline is held to that side.
static void check_sensors(const struct witness *witness, uint32_t id, struct sim_pose sighting,
                          int64_t now_ms)
{
    const struct witnessed_character *character = &witness->characters.items[id];
    for (uint32_t i = 0; i < witness->objects.count; i++) {
        const struct witnessed_object *object = &witness->objects.items[i];
        bool senses = object->obstacle.filter.is_sensor && is_in_layer(object, character);
        double clearance = senses ? clearance_mm(witness, object, sighting, now_ms) : INFINITY;
        if (fabs(clearance) > FORGIVEN_MM &&
            index_array_contains(&character->inside, i) != (clearance < 0)) {
            fail_msg("at %" PRId64 " ms, sensor %u is wrong about character %u at %d,%d", now_ms, i,
                     id, sighting.at.x, sighting.at.z);
        }
    }
}

static void see_path(struct witness *witness, const struct message_path *path, int64_t now_ms)
{
    struct witnessed_character *character = &witness->characters.items[path->character];
    assert_int_equal(path->seq, character->paths.count + 1);
    assert_true(path->motion.start_ms >= now_ms);
    assert_int_equal(path->teleport, path->reason == REASON_TELEPORT);
    assert_true(path->reason != REASON_STOP || path->motion.count == 1);
    check_rules(witness, path);
    bool may_jump = path->reason == REASON_SPAWN || path->reason == REASON_PUSHED ||
                    path->teleport || witness->allows_going_back;
    if (!may_jump) {
        struct point3 was = witness_position(witness, path->character, path->motion.start_ms);
        if (plan_distance(was, path->motion.points[0]) > TOUCH_MM) {
            witness_print_paths(witness, path->character);
            fail_msg("path %u of character %u (%s) starts %.0f mm from where it is", path->seq,
                     path->character, path_reason_name(path->reason),
                     plan_distance(was, path->motion.points[0]));
        }
    }
    if (path->reason == REASON_PUSHED && !character->is_unplaced) {
        struct sim_pose was = {witness_position(witness, path->character, path->motion.start_ms),
                               .radius_mm = character->radius_mm};
        check_push(witness, path, was, path->motion.start_ms);
    }
    character->is_unplaced =
        character->is_unplaced || path->reason == REASON_SPAWN || path->teleport;
    check_walls(witness, path, character->radius_mm);
    check_heights(witness, path, character->radius_mm);
    ARRAY_PUSH(character->paths, path);
    if (!witness->allows_any_rate) {
        check_rate(witness, path->character, now_ms);
    }
}

void witness_see(void *context, const struct sim_event *event)
{
    struct witness *witness = context;
    struct error error;
    if (!message_check(event->message, &error)) {
        fail_msg("no client would accept this: %s", error.text);
    }
    struct message *message = message_copy(event->message);
    ARRAY_PUSH(witness->events, (struct witnessed){event->time_ms, event->peer, message});
    if (message->type == MESSAGE_OBJECT || message->type == MESSAGE_OBJECT_GONE) {
        see_object(witness, message);
    } else if (event->peer != SIM_EVERYONE) {
        return;
    } else if (message->type == MESSAGE_PATH) {
        see_path(witness, &message->path, event->time_ms);
    } else if (message->type == MESSAGE_ENTERED || message->type == MESSAGE_EXITED) {
        see_crossing(witness, event);
    } else if (message->type == MESSAGE_CHARACTER || message->type == MESSAGE_CHARACTER_GONE) {
        while (witness->characters.count <= message->character.id) {
            ARRAY_PUSH(witness->characters, (struct witnessed_character){0});
        }
        witness->characters.items[message->character.id].radius_mm = message->character.radius_mm;
        witness->characters.items[message->character.id].state = &message->character;
    }
}

void witness_finish(struct witness *witness)
{
    for (size_t i = 0; i < witness->events.count; i++) {
        free(witness->events.items[i].message);
    }
    for (size_t i = 0; i < witness->objects.count; i++) {
        shape_release(witness->objects.items[i].obstacle.shape);
        motion_finish(&witness->objects.items[i].patrol);
    }
    for (size_t i = 0; i < witness->characters.count; i++) {
        ARRAY_FREE(witness->characters.items[i].paths);
        ARRAY_FREE(witness->characters.items[i].inside);
    }
    for (size_t i = 0; i < witness->walls.count; i++) {
        storeys_finish(&witness->walls.items[i].storeys);
    }
    ARRAY_FREE(witness->events);
    ARRAY_FREE(witness->objects);
    ARRAY_FREE(witness->characters);
    ARRAY_FREE(witness->walls);
}

void witness_check(struct witness *witness, const struct sim *sim, int64_t now_ms)
{
    for (uint32_t id = 1; id < witness->characters.count; id++) {
        struct sim_pose sighting;
        bool present = sim_pose_of(sim, id, &sighting);
        assert_int_equal(present, witness->characters.items[id].radius_mm > 0);
        if (!present) {
            continue;
        }
        assert_true(point3_equal(sighting.at, witness_position(witness, id, now_ms)));
        check_sensors(witness, id, sighting, now_ms);
        witness->pinned_checks += sighting.pinned;
        witness->characters.items[id].is_unplaced &= sighting.pinned;
        for (size_t i = 0; i < witness->objects.count && !sighting.pinned; i++) {
            const struct witnessed_object *object = &witness->objects.items[i];
            if (is_in_way(object, &witness->characters.items[id]) &&
                !is_airborne(witness, id, now_ms) &&
                clearance_mm(witness, object, sighting, now_ms) <
                    sighting.radius_mm - FORGIVEN_MM) {
                witness_print_paths(witness, id);
                fail_msg("at %" PRId64 " ms, character %u at %d,%d is inside object %zu", now_ms,
                         id, sighting.at.x, sighting.at.z, i);
            }
        }
    }
}

const struct message_path *witness_path_at(const struct witness *witness, uint32_t character,
                                           int64_t time_ms)
{
    const struct witnessed_character *seen = &witness->characters.items[character];
    size_t index = seen->paths.count - 1;
    while (index > 0 && seen->paths.items[index]->motion.start_ms > time_ms) {
        index--;
    }
    return seen->paths.items[index];
}

struct point3 witness_position(const struct witness *witness, uint32_t character, int64_t time_ms)
{
    struct motion motion = {0};
    motion_set_path(&motion, witness_path_at(witness, character, time_ms)->motion);
    struct point3 position = motion_position(&motion, time_ms);
    motion_finish(&motion);
    return position;
}

const struct message_path *witness_newest(const struct witness *witness, uint32_t character)
{
    return ARRAY_LAST(witness->characters.items[character].paths);
}

size_t witness_path_count(const struct witness *witness, uint32_t character)
{
    return witness->characters.items[character].paths.count;
}

size_t witness_reason_count(const struct witness *witness, uint32_t character,
                            enum path_reason reason)
{
    size_t count = 0;
    for (size_t i = 0; i < witness_path_count(witness, character); i++) {
        count += witness->characters.items[character].paths.items[i]->reason == reason;
    }
    return count;
}

void witness_print_paths(const struct witness *witness, uint32_t character)
{
    for (size_t i = 0; i < witness_path_count(witness, character); i++) {
        const struct message_path *path = witness->characters.items[character].paths.items[i];
        print_message("%u %s %s%s %s at %d mm/s from %" PRId64 " ms:", path->seq,
                      path_reason_name(path->reason), path_status_name(path->status),
                      path->interim ? " interim" : "", leg_kind_name(path->kind),
                      path->motion.speed_mm_s, path->motion.start_ms);
        for (size_t j = 0; j < path->motion.count; j++) {
            print_message(" %d,%d", path->motion.points[j].x, path->motion.points[j].z);
        }
        print_message("\n");
    }
}
