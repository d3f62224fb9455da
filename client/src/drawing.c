#include "client/src/drawing.h"

#include <cglm/util.h>
#include <cglm/vec3.h>

static const double MM_PER_METRE = 1e3;
// In this long, an offset or a turn shrinks to 1/e of itself.
static const float FADE_SECONDS = 0.06F;
// Less than this, in metres or radians, is gone.
static const float NEGLIGIBLE = 1e-4F;
// An offset is a jump if it exceeds both this and a second's walk.
static const float LONGEST_BLEND_METRES = 3;
// One who is drawn too far ahead gives up this share of its speed, and so never walks backwards.
static const float BRAKING = 0.75F;

static void metres_between(struct point3 from, struct point3 to, vec3 metres)
{
    metres[0] = (float)((to.x - from.x) / MM_PER_METRE);
    metres[1] = (float)((to.y - from.y) / MM_PER_METRE);
    metres[2] = (float)((to.z - from.z) / MM_PER_METRE);
}

static struct pose true_pose(const struct motion *motion, int64_t time_us)
{
    struct motion_leg leg = motion_leg_at(motion, time_us);
    // Interpolating from the last whole millimetre and millisecond keeps floats exact enough.
    int64_t time_ms = time_us / US_PER_MS;
    struct point3 at = motion_position(motion, time_ms);
    vec3 step;
    metres_between(at, motion_position(motion, time_ms + 1), step);
    glm_vec3_lerp(GLM_VEC3_ZERO, step, (float)(time_us % US_PER_MS) / US_PER_MS, step);
    vec3 velocity = GLM_VEC3_ZERO_INIT;
    if (!point3_equal(leg.from, leg.to)) {
        metres_between(leg.from, leg.to, velocity);
        glm_vec3_divs(velocity, (float)((double)(leg.end_us - leg.start_us) / US_PER_S), velocity);
    }
    return (struct pose){
        .position = {at.x / MM_PER_METRE + step[0], at.y / MM_PER_METRE + step[1],
                     at.z / MM_PER_METRE + step[2]},
        .velocity = {velocity[0], velocity[1], velocity[2]},
    };
}

static void velocity_of(const struct pose *pose, vec3 velocity)
{
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = (float)pose->velocity[axis];
    }
}

void drawing_snap(struct drawing *drawing)
{
    glm_vec3_zero(drawing->offset);
}

void drawing_absorb(struct drawing *drawing, const struct pose *before, const struct pose *after)
{
    for (int axis = 0; axis < 3; axis++) {
        drawing->offset[axis] += (float)(before->position[axis] - after->position[axis]);
    }
    vec3 old_velocity;
    vec3 new_velocity;
    velocity_of(before, old_velocity);
    velocity_of(after, new_velocity);
    float speed = glm_max(glm_vec3_norm(old_velocity), glm_vec3_norm(new_velocity));
    if (glm_vec3_norm(drawing->offset) > glm_max(speed, LONGEST_BLEND_METRES)) {
        drawing_snap(drawing);
    }
}

static float seconds_between(int64_t from_us, int64_t to_us)
{
    return (float)((double)max_i64(to_us - from_us, 0) / US_PER_S);
}

static void fade_offset(struct drawing *drawing, const struct pose *pose, float share,
                        float walked_seconds)
{
    vec3 step;
    glm_vec3_scale(drawing->offset, share, step);
    vec3 heading;
    velocity_of(pose, heading);
    float allowed = BRAKING * glm_vec3_norm(heading) * walked_seconds;
    glm_vec3_normalize(heading);
    float excess = glm_vec3_dot(step, heading) - allowed;
    if (excess > 0) {
        glm_vec3_muladds(heading, -excess, step);
    }
    glm_vec3_sub(drawing->offset, step, drawing->offset);
    if (glm_vec3_norm(drawing->offset) < NEGLIGIBLE) {
        drawing_snap(drawing);
    }
}

// Fades the offset and the turn, and adds what is left of them to a true pose.
static struct pose blend(struct drawing *drawing, struct pose pose, struct frame frame)
{
    float seconds = seconds_between(drawing->frame.local_us, frame.local_us);
    float share = drawing->started ? 1 - expf(-seconds / FADE_SECONDS) : 1;
    fade_offset(drawing, &pose, share, seconds_between(drawing->frame.server_us, frame.server_us));
    float turn = remainderf(drawing->wanted_yaw - drawing->yaw, 2 * GLM_PIf);
    turn = glm_lerp(turn, 0, share);
    drawing->yaw = drawing->wanted_yaw - (fabsf(turn) < NEGLIGIBLE ? 0 : turn);
    drawing->started = true;
    drawing->frame = frame;
    for (int axis = 0; axis < 3; axis++) {
        pose.position[axis] += drawing->offset[axis];
    }
    pose.yaw_degrees = fmod(glm_deg(drawing->yaw) + 2 * 360.0, 360);
    return pose;
}

// Faces along the latest leg that has led anywhere in plan, if there is one.
static void face_along(struct drawing *drawing, const struct motion *path, int64_t time_us)
{
    size_t next = motion_leg_at(path, time_us).next;
    for (size_t i = next < path->points.count ? next : next - 1; i > 0; i--) {
        struct point2 leg =
            point2_sub(plan_of(path->points.items[i]), plan_of(path->points.items[i - 1]));
        if (leg.x != 0 || leg.z != 0) {
            drawing->wanted_yaw = atan2f((float)leg.x, (float)leg.z);
            return;
        }
    }
}

// A path need not start where the one before it had got to: a push, for one, does not.
static void hand_over(struct drawing *drawing, const struct replica_path *from,
                      const struct replica_path *to, int64_t now_us)
{
    int64_t time_us = to->motion.start_ms * US_PER_MS;
    face_along(drawing, &from->motion, time_us);
    if (to->jumps || seconds_between(time_us, now_us) > 1) {
        drawing_snap(drawing);
        return;
    }
    struct pose before = true_pose(&from->motion, time_us);
    struct pose after = true_pose(&to->motion, time_us);
    drawing_absorb(drawing, &before, &after);
}

struct pose drawing_of_character(struct drawing *drawing, const timeline *paths, struct frame frame)
{
    size_t current = PATH_QUEUE_INDEX_AT(*paths, frame.server_us / US_PER_MS);
    size_t drawn = PATH_QUEUE_INDEX_AT(*paths, drawing->frame.server_us / US_PER_MS);
    for (size_t i = drawn; i < current; i++) {
        hand_over(drawing, &paths->items[i], &paths->items[i + 1], frame.server_us);
    }
    if (!drawing->started) {
        drawing_snap(drawing);
    }
    const struct motion *path = &paths->items[current].motion;
    face_along(drawing, path, frame.server_us);
    return blend(drawing, true_pose(path, frame.server_us), frame);
}

struct pose drawing_of_object(struct drawing *drawing, const struct motion *track, int32_t yaw_mdeg,
                              struct frame frame)
{
    drawing->wanted_yaw = glm_rad((float)yaw_mdeg / 1000);
    return blend(drawing, true_pose(track, frame.server_us), frame);
}
