// Prints test vectors for the TypeScript client: packets from the C encoder, with what the C code
// makes of them. Each line is a seeded scene of one walker and one object, in millimetres.
#include "proto/batch.h"
#include "proto/shape_spec.h"
#include "shared/base/random.h"
#include "shared/motion/contact.h"
#include "shared/motion/facing.h"
#include "tests/support/seeds.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SCENE_COUNT = 2000,
    POINT_LIMIT = 6,
    SAMPLE_COUNT = 8,
    HEADROOM_MM = 1800,
    HORIZON_MS = 20 * 1000,
};

// An L with one sharp corner.
static const struct point2 OUTLINE[] = {{0, 0}, {0, 4000}, {1000, 3000}, {1000, 1000}, {5000, 0}};

static int32_t draw(uint64_t *random, int64_t low, int64_t high)
{
    return (int32_t)random_between(random, low, high);
}

static struct motion_spec draw_plan(uint64_t *random, int32_t reach_mm, struct point3 *points)
{
    size_t count = (size_t)draw(random, 1, POINT_LIMIT);
    bool level = draw(random, 0, 1);
    for (size_t i = 0; i < count; i++) {
        points[i].x = draw(random, -reach_mm, reach_mm);
        points[i].y = level ? 0 : draw(random, -reach_mm / 3, reach_mm / 3);
        points[i].z = draw(random, -reach_mm, reach_mm);
        points[i] = i > 0 && draw(random, 0, 9) == 0 ? points[i - 1] : points[i];
        if (i > 0 && !level && draw(random, 0, 9) == 0) {
            points[i] = at_height(xz_of(points[i - 1]), points[i].y);
        }
    }
    int64_t start_ms = random_between(random, 1000, (int64_t)1 << draw(random, 11, 40));
    int32_t speed_mm_s = draw(random, 500, reach_mm > 100000 ? MOTION_SPEED_LIMIT_MM_S : 8000);
    return (struct motion_spec){start_ms, speed_mm_s, points, count};
}

static struct shape *draw_shape(uint64_t *random)
{
    struct error error;
    struct point3 size;
    size.x = draw(random, 100, 4000);
    size.y = draw(random, 100, 3000);
    size.z = draw(random, 100, 4000);
    switch (draw(random, 0, 2)) {
    case 0:
        return shape_create_box(size, &error);
    case 1:
        return shape_create_cylinder(size.x, size.y, &error);
    default:
        return shape_create_outline(OUTLINE, COUNT_OF(OUTLINE), size.y, &error);
    }
}

static void print_packet(const struct contact_agent *walker, const struct message_path *path,
                         const struct mover *mover)
{
    const struct obstacle *obstacle = &mover->obstacle;
    const struct message messages[] = {
        {MESSAGE_CHARACTER, .character = {.id = 1, .radius_mm = walker->radius_mm}},
        {MESSAGE_PATH, .path = *path},
        {MESSAGE_OBJECT, .object = {.id = 1,
                                    .name = "thing",
                                    .dynamic = true,
                                    .form = shape_spec_of(obstacle->shape),
                                    .at = obstacle->at,
                                    .yaw_mdeg = obstacle->yaw_mdeg,
                                    .patrol = motion_spec_of(mover->motion)}},
    };
    struct batch batch = {0};
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        batch_add(&batch, &messages[i]);
    }
    struct bytes bytes = batch_bytes(&batch);
    printf("\"packet\": \"");
    for (size_t i = 0; i < bytes.size; i++) {
        printf("%02x", bytes.data[i]);
    }
    printf("\"");
    batch_finish(&batch);
}

static void print_point(struct point3 point, const char *after)
{
    printf("[%d, %d, %d]%s", point.x, point.y, point.z, after);
}

static void print_samples(uint64_t *random, const struct motion *path,
                          const struct message_path *sent, const struct mover *mover)
{
    printf(", \"samples\": [");
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        int64_t time_ms = random_between(random, path->start_ms - 500, motion_end_ms(path) + 500);
        printf("%s[%" PRId64 ", ", i > 0 ? ", " : "", time_ms);
        print_point(motion_position(path, time_ms), ", ");
        print_point(mover_obstacle_at(mover, time_ms).at, ", ");
        int32_t yaw_mdeg =
            facing_on_path(path, sent->has_yaw, sent->keeps_yaw, sent->yaw_mdeg, time_ms, 0);
        printf("%d]", (yaw_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG);
    }
    printf("]");
}

static void print_scene(uint64_t seed, struct outline *scratch)
{
    uint64_t random = seed;
    struct point3 points[POINT_LIMIT];
    struct motion path = {0};
    struct motion patrol = {0};
    // One scene in four is as large as the protocol allows, where doubles alone would not do.
    int32_t reach_mm = seed % 4 == 0 ? COORDINATE_LIMIT_MM : 9000;
    motion_set_path(&path, draw_plan(&random, reach_mm, points));
    struct motion_spec loop = draw_plan(&random, reach_mm, points);
    loop.count = loop.count > 2 ? loop.count : 0;
    motion_set_patrol(&patrol, loop);
    struct contact_agent walker = {&path, draw(&random, 100, 1000), HEADROOM_MM};
    struct mover mover = {{draw_shape(&random), .at = points[0]}, &patrol};
    mover.obstacle.yaw_mdeg = draw(&random, 0, FULL_TURN_MDEG - 1);
    int64_t until_ms = path.start_ms + HORIZON_MS;
    int64_t contact_ms = contact_first_ms(scratch, &walker, &mover, path.start_ms, until_ms);
    struct message_path sent = {1, 1, REASON_MOVE, .motion = motion_spec_of(&path)};
    sent.has_yaw = seed % 3 == 0;
    sent.keeps_yaw = seed % 9 == 0;
    sent.yaw_mdeg = draw(&random, 0, FULL_TURN_MDEG - 1);

    printf("{\"seed\": %" PRIu64 ", ", seed);
    print_packet(&walker, &sent, &mover);
    print_samples(&random, &path, &sent, &mover);
    printf(", \"endMs\": %" PRId64 ", \"untilMs\": %" PRId64 ", \"contactMs\": %" PRId64 "}\n",
           motion_end_ms(&path), until_ms, contact_ms == CONTACT_NEVER ? -1 : contact_ms);
    shape_release(mover.obstacle.shape);
    motion_finish(&path);
    motion_finish(&patrol);
}

int main(void)
{
    struct outline scratch = {0};
    for (uint64_t seed = seeds_first(); seed < seeds_end(SCENE_COUNT); seed++) {
        print_scene(seed, &scratch);
    }
    outline_finish(&scratch);
    return 0;
}
