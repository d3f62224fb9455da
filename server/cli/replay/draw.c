#include "cli/replay/draw.h"

#include "cli/common/bake.h"
#include "cli/svg/diagram.h"
#include "proto/shape_spec.h"
#include "sim/state/replayed_state.h"

struct replay_scene {
    struct scene *scene;
    int64_t time_ms;
};

static void describe_object(const struct message_object *object, int64_t time_ms,
                            struct edit_line *edit)
{
    struct error error;
    *edit = (struct edit_line){
        .kind = EDIT_LINE_PUT,
        .id = object->name,
        .shape = shape_spec_create_shape(&object->form, &error),
        .has_at = true,
        .at = object->at,
        .has_yaw = true,
        .yaw_mdeg = object->yaw_mdeg,
        .has_patrol = true,
        .patrol_speed_mm_s = object->patrol.speed_mm_s,
    };
    if (object->patrol.count > 0) {
        struct motion patrol = {0};
        motion_set_patrol(&patrol, object->patrol);
        edit->at = motion_position(&patrol, time_ms);
        motion_finish(&patrol);
    }
    ARRAY_APPEND(edit->patrol, object->patrol.points, object->patrol.count);
}

static void apply_event(void *context, const struct sim_event *event)
{
    const struct replay_scene *target = context;
    const struct message *message = event->message;
    struct edit_line edit;
    // A sensor is not `dynamic`, and is left out since it is in nobody's way.
    if (message->type == MESSAGE_OBJECT && message->object.dynamic) {
        describe_object(&message->object, target->time_ms, &edit);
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

static void apply_replayed_state(struct scene *scene, const struct replay_drawing *drawing)
{
    for (size_t i = 0; i < scene->world->objects.count; i++) {
        const struct world_object *object = &scene->world->objects.items[i];
        struct error ignored;
        if (object->dynamic) {
            scene_edit(scene, &(struct edit_line){EDIT_LINE_REMOVE, .id = object->id}, &ignored);
        }
    }
    replayed_state_show(drawing->playback->replayed_state, apply_event,
                        &(struct replay_scene){scene, drawing->time_ms});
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
