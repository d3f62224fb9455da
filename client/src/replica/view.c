#include "client/src/replica/view.h"

#include "proto/shape_spec.h"
#include "shared/motion/facing.h"

enum {
    // Replaced paths are kept this long after they were last drawn.
    HISTORY_MS = 1000
};

void view_put_character(struct replica_view *view, struct message_character character,
                        uint64_t packet)
{
    struct view_character *known = id_table_find(&view->characters, character.id);
    if (!known) {
        struct view_character fresh = {.id = character.id, .first_packet = packet};
        known = memory_copy(&fresh, 1, sizeof fresh);
        id_table_add(&view->characters, character.id, known);
    }
    byte_array_set(&known->data, character.data);
    free(known->identity);
    known->identity = character.identity ? memory_copy_text(character.identity) : NULL;
    known->about = character;
    known->about.data = bytes_of(&known->data);
    known->about.identity = known->identity;
    // Other keys or another layer put other objects in the way.
    known->contact_free = (struct contact_free_span){0};
}

void view_remove_character(struct replica_view *view, uint32_t id)
{
    struct view_character *character = id_table_remove(&view->characters, id);
    if (character) {
        replica_path_queue_finish(&character->paths);
        ARRAY_FREE(character->data);
        free(character->identity);
        free(character);
    }
}

static struct point2 spot_at(const struct replica_path_queue *paths, int64_t time_ms)
{
    return xz_of(motion_position(&replica_path_queue_at(paths, time_ms)->motion, time_ms));
}

static int32_t fixed_yaw(const struct replica_view *view, const struct replica_path_queue *paths,
                         struct fixed_facing facing, int64_t time_ms)
{
    const struct view_character *target = id_table_find(&view->characters, facing.target);
    if (!target || target->paths.count == 0) {
        return facing.yaw_mdeg;
    }
    struct point2 from = spot_at(paths, time_ms);
    struct point2 to = spot_at(&target->paths, time_ms);
    return point2_equal(from, to) ? facing.yaw_mdeg : facing_towards(point2_sub(to, from));
}

int32_t view_yaw_on(const struct replica_view *view, const struct replica_path_queue *paths,
                    struct fixed_facing facing, int64_t time_ms)
{
    int32_t yaw_mdeg = facing.is_set
                           ? fixed_yaw(view, paths, facing, time_ms)
                           : replica_path_yaw(replica_path_queue_at(paths, time_ms), time_ms);
    return (yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG;
}

int32_t view_character_yaw(const struct replica_view *view, const struct view_character *character,
                           int64_t time_ms)
{
    return view_yaw_on(view, &character->paths, character->about.facing, time_ms);
}

struct smoothed_pose view_character_pose(const struct replica_view *view,
                                         struct view_character *character, struct render_time time)
{
    int32_t yaw_mdeg = view_character_yaw(view, character, time.server_us / US_PER_MS);
    return smoothing_character_pose(&character->smoothing, &character->paths, yaw_mdeg, time);
}

void view_add_path(const struct replica_view *view, struct view_character *character,
                   const struct message_path *path, struct render_time time)
{
    struct pose_smoothing *smoothing = &character->smoothing;
    struct replica_path_queue *paths = &character->paths;
    int64_t drawn_ms = time.server_us / US_PER_MS;
    struct smoothed_pose before = {0};
    if (smoothing->started) {
        before = view_character_pose(view, character, time);
    }
    replica_path_queue_forget(paths, drawn_ms - HISTORY_MS);
    replica_path_queue_add(paths, path, drawn_ms);
    character->contact_free = (struct contact_free_span){0};
    character->end_ms = motion_end_ms(&ARRAY_LAST(*paths).motion);
    if (!smoothing->started) {
        return;
    }
    struct smoothed_pose after = view_character_pose(view, character, time);
    if (ARRAY_LAST(*paths).jumps && PATH_QUEUE_INDEX_AT(*paths, drawn_ms) == paths->count - 1) {
        smoothing_snap(smoothing);
    } else {
        smoothing_absorb(smoothing, &before, &after);
    }
}

// Reuses the known shape if it is the same. Objects mostly move and keep their shape, and cutting
// one into convex pieces is costly.
static bool find_shape(const struct view_object *known, const struct shape_spec *form,
                       struct shape **shape, struct error *error)
{
    if (known && shape_spec_equal(&known->message->object.form, form)) {
        *shape = shape_retain(known->shape);
    } else if (form->kind != SHAPE_SPEC_NONE) {
        *shape = shape_spec_create_shape(form, error);
        return *shape != NULL;
    }
    return true;
}

static void set_object(struct view_object *object, const struct message *message,
                       struct shape *shape)
{
    free(object->message);
    object->message = message_copy(message);
    shape_release(object->shape);
    object->shape = shape;
    if (message->object.patrol.count > 0) {
        motion_set_patrol(&object->track, message->object.patrol);
    } else {
        struct motion_spec still = {.points = &message->object.at, .count = 1};
        motion_set_path(&object->track, still);
    }
    struct bounds reach = bounds_around((struct point2){0, 0}, shape ? shape->reach_mm : 0);
    object->swept_bounds = bounds_swept(reach, object->track.bounds);
}

bool view_put_object(struct replica_view *view, const struct message *message,
                     struct render_time time, struct error *error)
{
    struct view_object *object = id_table_find(&view->objects, message->object.id);
    struct shape *shape = NULL;
    if (!find_shape(object, &message->object.form, &shape, error)) {
        return error_prefix(error, "object.form");
    }
    if (!object) {
        object = memory_alloc(1, sizeof *object);
        id_table_add(&view->objects, message->object.id, object);
    }
    object->revision = ++view->revisions;
    if (!object->smoothing.started) {
        set_object(object, message, shape);
        return true;
    }
    struct smoothed_pose before = view_object_pose(object, time);
    set_object(object, message, shape);
    struct smoothed_pose after = view_object_pose(object, time);
    smoothing_absorb(&object->smoothing, &before, &after);
    return true;
}

void view_remove_object(struct replica_view *view, uint32_t id)
{
    struct view_object *object = id_table_remove(&view->objects, id);
    if (object) {
        free(object->message);
        shape_release(object->shape);
        motion_finish(&object->track);
        free(object);
    }
}

struct mover view_mover(const struct view_object *object)
{
    const struct message_object *about = &object->message->object;
    return (struct mover){
        .obstacle = {.shape = object->shape, .at = about->at, .yaw_mdeg = about->yaw_mdeg},
        .motion = object->track.loops ? &object->track : NULL,
    };
}

struct smoothed_pose view_object_pose(struct view_object *object, struct render_time time)
{
    int32_t yaw_mdeg = object->message->object.yaw_mdeg;
    return smoothing_track_pose(&object->smoothing, &object->track, yaw_mdeg, time);
}

void view_reset_smoothing(struct replica_view *view)
{
    for (size_t i = 0; i < view->characters.count; i++) {
        struct view_character *character = view->characters.items[i].item;
        character->smoothing = (struct pose_smoothing){0};
    }
    for (size_t i = 0; i < view->objects.count; i++) {
        struct view_object *object = view->objects.items[i].item;
        object->smoothing = (struct pose_smoothing){0};
    }
}

void view_clear(struct replica_view *view)
{
    while (view->characters.count > 0) {
        view_remove_character(view, ARRAY_LAST(view->characters).id);
    }
    while (view->objects.count > 0) {
        view_remove_object(view, ARRAY_LAST(view->objects).id);
    }
    ARRAY_FREE(view->characters);
    ARRAY_FREE(view->objects);
}
