// `wend replay --svg`: recorded paths, on the world as it stood.
#include "cli/svg/picture.h"
#include "cli/bake.h"
#include "cli/replay/replay.h"
#include "proto/form.h"
#include "sim/state/replayed_state.h"

struct staging {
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
        .shape = form_create_shape(&object->form, &error),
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

static void stage_event(void *context, const struct sim_event *event)
{
    const struct staging *staging = context;
    const struct message *message = event->message;
    struct edit_line edit;
    if (message->type == MESSAGE_OBJECT && message->object.dynamic) {
        describe_object(&message->object, staging->time_ms, &edit);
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
    // The server took the same edit on the same level.
    struct error ignored;
    scene_edit(staging->scene, &edit, &ignored);
    edit_line_finish(&edit);
}

static void stage(struct scene *scene, const struct replay_picture *picture)
{
    for (size_t i = 0; i < scene->world->objects.count; i++) {
        const struct world_object *object = &scene->world->objects.items[i];
        struct error ignored;
        if (object->dynamic) {
            scene_edit(scene, &(struct edit_line){EDIT_LINE_REMOVE, .id = object->id}, &ignored);
        }
    }
    replayed_state_show(picture->playback->replayed_state, stage_event,
                        &(struct staging){scene, picture->time_ms});
}

static int32_t radius_of(const struct replay_picture *picture)
{
    struct sim_pose sighting;
    if (picture->collision && sim_pose_of(picture->playback->replayed_state,
                                          picture->collision->meeting.character, &sighting)) {
        return sighting.radius_mm;
    }
    return sim_usable_radius_mm(picture->playback->level.world->default_radius_mm);
}

bool replay_draw(const struct replay_picture *picture, const char *svg_path, struct error *error)
{
    const struct playback *playback = picture->playback;
    struct nav_choice choice;
    if (!nav_choose(playback->level.world, playback->heading.planner, &choice, error)) {
        return false;
    }
    struct picture_path *paths = memory_alloc(picture->path_count, sizeof *paths);
    for (size_t i = 0; i < picture->path_count; i++) {
        const struct motion_plan *motion = &picture->paths[i].motion;
        paths[i] = (struct picture_path){motion->points[0],
                                         motion->points[motion->count - 1],
                                         {(struct point3 *)motion->points, .count = motion->count}};
    }
    struct scene *scene = bake_create_scene(playback->level.world, choice, false);
    struct picture sheet = {scene,
                            radius_of(picture),
                            playback->level.name,
                            picture->caption,
                            paths,
                            .path_count = picture->path_count};
    if (picture->collision) {
        sheet.old_path = picture->collision->old_path.points;
        sheet.contact = &picture->collision->meeting.at;
    }
    stage(scene, picture);
    bool drawn =
        scene_prepare(scene, sheet.radius_mm, error) && picture_write(&sheet, svg_path, error);
    // The recording owns it.
    scene->world = NULL;
    scene_destroy(scene);
    free(paths);
    return drawn;
}
