#include "cli/replay/draw.h"

#include "cli/common/bake.h"
#include "cli/svg/diagram.h"
#include "proto/shape_spec.h"
#include "sim/state/replayed_state.h"

struct replay_scene {
    struct scene *scene;
    int64_t time_ms;
    // The character whose collision is drawn, or 0. Only the objects of its layer are shown.
    uint32_t character;
    uint32_t layer;
};

static void describe_object(const struct message_object *object, const struct replay_scene *target,
                            struct edit_line *edit)
{
    struct object_filter filter = message_object_filter(object);
    struct error error;
    *edit = (struct edit_line){
        .kind = EDIT_LINE_PUT,
        .id = object->name,
        .shape = shape_spec_create_shape(message_object_form(object), &error),
        .has_at = true,
        .at = object->at,
        .has_yaw = true,
        .yaw_mdeg = object->yaw_mdeg,
        .has_patrol = true,
        .patrol_speed_mm_s = object->patrol.speed_mm_s,
        .has_sensor = true,
        .sensor = filter.is_sensor,
        .has_lock = filter.has_lock,
        .lock = (int32_t)filter.lock,
        .has_layer = filter.has_layer && target->character == 0,
        .layer = (int32_t)filter.layer,
    };
    if (object->patrol.count > 0) {
        struct motion patrol = {0};
        motion_set_patrol(&patrol, object->patrol);
        edit->at = motion_position(&patrol, target->time_ms);
        motion_finish(&patrol);
    }
    ARRAY_APPEND(edit->patrol, object->patrol.points, object->patrol.count);
}

static void apply_event(void *context, const struct sim_event *event)
{
    const struct replay_scene *target = context;
    const struct message *message = event->message;
    struct edit_line edit;
    if (message->type == MESSAGE_OBJECT && message_object_is_dynamic(&message->object) &&
        (target->character == 0 || filter_is_in_layer(message->object.filter, target->layer))) {
        describe_object(&message->object, target, &edit);
    } else if (message->type == MESSAGE_EDGE) {
        edit = (struct edit_line){EDIT_LINE_EDGE, message->edge.name,
                                  .edge_index = (int32_t)message->edge.index,
                                  .passable = message->edge.passable};
    } else if (message->type == MESSAGE_CELLS) {
        edit = (struct edit_line){EDIT_LINE_CELLS, .area = message->cells.area,
                                  .cost = message->cells.cost};
    } else {
        return;
    }
    // The edit cannot fail, since the server accepted it on the same level.
    struct error ignored;
    scene_edit(target->scene, &edit, &ignored);
    edit_line_finish(&edit);
}

static void note_layer(void *context, const struct sim_event *event)
{
    struct replay_scene *target = context;
    const struct message *message = event->message;
    if (message->type == MESSAGE_CHARACTER && message->character.id == target->character) {
        target->layer = message->character.filter.layer;
    }
}

static void apply_replayed_state(struct scene *scene, const struct replay_drawing *drawing)
{
    for (size_t i = 0; i < scene->world->objects.count; i++) {
        const struct world_object *object = &scene->world->objects.items[i];
        struct error ignored;
        if (object->dynamic) {
            scene_edit(scene, &(struct edit_line){EDIT_LINE_REMOVE, .id = object->id}, &ignored);
        }
    }
    struct replay_scene target = {
        scene, drawing->time_ms,
        .character = drawing->collision ? drawing->collision->contact.character : 0};
    replayed_state_show(drawing->playback->replayed_state, note_layer, &target);
    replayed_state_show(drawing->playback->replayed_state, apply_event, &target);
}

static int32_t radius_of(const struct replay_drawing *drawing)
{
    struct sim_pose pose;
    if (drawing->collision && sim_pose_of(drawing->playback->replayed_state,
                                          drawing->collision->contact.character, &pose)) {
        return pose.radius_mm;
    }
    return sim_usable_radius_mm(drawing->playback->level.world->default_radius_mm);
}

bool replay_draw(const struct replay_drawing *drawing, const char *svg_path,
                 struct diagram_storey storey, struct error *error)
{
    const struct playback *playback = drawing->playback;
    struct nav_choice choice;
    if (!bake_import_ground(playback->level.world, error) ||
        !nav_choose(playback->level.world, playback->header.planner, &choice, error)) {
        return false;
    }
    struct diagram_path *paths = memory_alloc(drawing->path_count, sizeof *paths);
    for (size_t i = 0; i < drawing->path_count; i++) {
        const struct motion_spec *motion = &drawing->paths[i].motion;
        paths[i] = (struct diagram_path){motion->points[0],
                                         motion->points[motion->count - 1],
                                         {(struct point3 *)motion->points, .count = motion->count}};
    }
    struct scene *scene = bake_create_scene(playback->level.world, choice, false);
    struct diagram diagram = {scene,
                              radius_of(drawing),
                              playback->level.name,
                              drawing->caption,
                              paths,
                              .path_count = drawing->path_count,
                              .storey = storey};
    if (drawing->collision) {
        diagram.old_path = drawing->collision->old_path.points;
        diagram.contact = &drawing->collision->contact.at;
    }
    apply_replayed_state(scene, drawing);
    bool drawn =
        scene_prepare(scene, diagram.radius_mm, error) && diagram_write(&diagram, svg_path, error);
    // The recording owns the world, so the scene must not destroy it.
    scene->world = NULL;
    scene_destroy(scene);
    free(paths);
    return drawn;
}
