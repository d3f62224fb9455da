#include "client/src/replica/smoothing.h"

#include <assert.h>
#include <cglm/util.h>
#include <cglm/vec3.h>

static const double MM_PER_METRE = 1e3;
// In this long, an offset or a turn shrinks to 1/e of itself.
static const float FADE_SECONDS = 0.06F;
// An offset or a turn below this, in metres or radians, is set to zero.
static const float NEGLIGIBLE = 1e-4F;
// This many radians decide which way an about-turn goes, so that rounding does not.
static const float TURN_BIAS = 0.01F;
// An offset is not blended if it exceeds both this and a second's walk.
static const float LONGEST_BLEND_METRES = 3;
// A character that is drawn too far ahead loses at most this share of its speed, so it never walks
// backwards.
static const float BRAKING = 0.75F;

static void metres_between(struct point3 from, struct point3 to, vec3 metres)
{
    metres[0] = (float)((to.x - from.x) / MM_PER_METRE);
    metres[1] = (float)((to.y - from.y) / MM_PER_METRE);
    metres[2] = (float)((to.z - from.z) / MM_PER_METRE);
}

struct smoothed_pose smoothing_true_pose(const struct motion *motion, int64_t time_us)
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
    return (struct smoothed_pose){
        .position = {at.x / MM_PER_METRE + step[0], at.y / MM_PER_METRE + step[1],
                     at.z / MM_PER_METRE + step[2]},
        .velocity = {velocity[0], velocity[1], velocity[2]},
    };
}

static void velocity_of(const struct smoothed_pose *pose, vec3 velocity)
{
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = (float)pose->velocity[axis];
    }
}

void smoothing_snap(struct pose_smoothing *smoothing)
{
    glm_vec3_zero(smoothing->offset);
}

void smoothing_absorb(struct pose_smoothing *smoothing, const struct smoothed_pose *before,
                      const struct smoothed_pose *after)
{
    for (int axis = 0; axis < 3; axis++) {
        smoothing->offset[axis] += (float)(before->position[axis] - after->position[axis]);
    }
    vec3 old_velocity;
    vec3 new_velocity;
    velocity_of(before, old_velocity);
    velocity_of(after, new_velocity);
    float speed = glm_max(glm_vec3_norm(old_velocity), glm_vec3_norm(new_velocity));
    if (glm_vec3_norm(smoothing->offset) > glm_max(speed, LONGEST_BLEND_METRES)) {
        smoothing_snap(smoothing);
    }
}

static float seconds_between(int64_t from_us, int64_t to_us)
{
    return (float)((double)max_i64(to_us - from_us, 0) / US_PER_S);
}

static void fade_offset(struct pose_smoothing *smoothing, const struct smoothed_pose *pose,
                        float share, float walked_seconds)
{
    vec3 step;
    glm_vec3_scale(smoothing->offset, share, step);
    vec3 heading;
    velocity_of(pose, heading);
    float allowed = BRAKING * glm_vec3_norm(heading) * walked_seconds;
    glm_vec3_normalize(heading);
    float excess = glm_vec3_dot(step, heading) - allowed;
    if (excess > 0) {
        glm_vec3_muladds(heading, -excess, step);
    }
    glm_vec3_sub(smoothing->offset, step, smoothing->offset);
    if (glm_vec3_norm(smoothing->offset) < NEGLIGIBLE) {
        smoothing_snap(smoothing);
    }
}

// Fades the offset and the turn, and adds what is left of them to a true pose.
static struct smoothed_pose blend(struct pose_smoothing *smoothing, struct smoothed_pose pose,
                                  int32_t yaw_mdeg, struct render_time time)
{
    float seconds = seconds_between(smoothing->time.local_us, time.local_us);
    float share = smoothing->started ? 1 - expf(-seconds / FADE_SECONDS) : 1;
    fade_offset(smoothing, &pose, share,
                seconds_between(smoothing->time.server_us, time.server_us));
    float target_yaw = glm_rad((float)yaw_mdeg / 1000);
    float turn = remainderf(target_yaw - smoothing->yaw - TURN_BIAS, 2 * GLM_PIf) + TURN_BIAS;
    turn = glm_lerp(turn, 0, share);
    smoothing->yaw = target_yaw - (fabsf(turn) < NEGLIGIBLE ? 0 : turn);
    smoothing->started = true;
    smoothing->time = time;
    for (int axis = 0; axis < 3; axis++) {
        pose.position[axis] += smoothing->offset[axis];
    }
    pose.yaw_degrees = fmod(glm_deg(smoothing->yaw) + 2 * 360.0, 360);
    return pose;
}

// Blends from one path to the next. A path need not start where the previous one had got to: a push
// does not.
static void blend_paths(struct pose_smoothing *smoothing, const struct replica_path *from,
                        const struct replica_path *to, int64_t now_us)
{
    int64_t time_us = to->motion.start_ms * US_PER_MS;
    if (to->jumps || seconds_between(time_us, now_us) > 1) {
        smoothing_snap(smoothing);
        return;
    }
    struct smoothed_pose before = smoothing_true_pose(&from->motion, time_us);
    struct smoothed_pose after = smoothing_true_pose(&to->motion, time_us);
    smoothing_absorb(smoothing, &before, &after);
}

struct smoothed_pose smoothing_character_pose(struct pose_smoothing *smoothing,
                                              const struct replica_path_queue *paths,
                                              int32_t yaw_mdeg, struct render_time time)
{
    assert(paths->count > 0);
    size_t current = PATH_QUEUE_INDEX_AT(*paths, time.server_us / US_PER_MS);
    size_t drawn = PATH_QUEUE_INDEX_AT(*paths, smoothing->time.server_us / US_PER_MS);
    for (size_t i = drawn; i < current; i++) {
        blend_paths(smoothing, &paths->items[i], &paths->items[i + 1], time.server_us);
    }
    if (!smoothing->started) {
        smoothing_snap(smoothing);
    }
    return blend(smoothing, smoothing_true_pose(&paths->items[current].motion, time.server_us),
                 yaw_mdeg, time);
}

struct smoothed_pose smoothing_track_pose(struct pose_smoothing *smoothing,
                                          const struct motion *track, int32_t yaw_mdeg,
                                          struct render_time time)
{
    return blend(smoothing, smoothing_true_pose(track, time.server_us), yaw_mdeg, time);
}
