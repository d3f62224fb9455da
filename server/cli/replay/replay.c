#include "cli/replay/replay.h"

#include <assert.h>

enum {
    // Text output leaves out the middle of a longer path.
    SHOWN_POINT_LIMIT = 12,
};

int replay_fail(const struct replay *replay, struct error *error)
{
    error_prefix(error, "%s", replay->path);
    return output_failure(REPLAY_COMMAND, error);
}

json_t *replay_path_json(const struct message_path *path)
{
    const struct motion_spec *motion = &path->motion;
    return output_path_event((struct output_path){
        .character = path->character,
        .seq = path->seq,
        .reason = path_reason_name(path->reason),
        .start_ms = motion->start_ms,
        .speed = milli_to_number(motion->speed_mm_s),
        .status = path_status_name(path->status),
        .kind = leg_kind_name(path->kind),
        .has_yaw = path->has_yaw,
        .yaw = milli_to_number(path->yaw_mdeg),
        .points = output_points(motion->points, motion->count),
    });
}

void replay_print_points(const char *prefix, const struct point3 *points, size_t count)
{
    assert(count > 0);
    size_t shown = count > SHOWN_POINT_LIMIT ? SHOWN_POINT_LIMIT - 2 : count - 1;
    fputs(prefix, stdout);
    for (size_t i = 0; i < shown; i++) {
        printf(" %s ->", point_text(points[i]).text);
    }
    if (shown < count - 1) {
        printf(" (%zu more) ->", count - 1 - shown);
    }
    printf(" %s\n", point_text(points[count - 1]).text);
}

void replay_print_path(const char *prefix, const struct message_path *path)
{
    printf("%scharacter %u, path %u (%s", prefix, path->character, path->seq,
           path_reason_name(path->reason));
    if (path->status != STATUS_REACHED) {
        printf(", %s", path_status_name(path->status));
    }
    printf(") at %.3f s, %.15g m/s", milli_to_number(path->motion.start_ms),
           milli_to_number(path->motion.speed_mm_s));
    replay_print_points(":", path->motion.points, path->motion.count);
}
