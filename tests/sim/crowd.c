#include "tests/sim/crowd.h"

#include "load/load.h"
#include "shared/base/random.h"
#include "tests/support/test.h"
#include "worlds/bundled.h"

const char *const CROWD_NAMES[] = {"crate-1", "crate-2", "crate-3", "a", "b", "c", "d", "e"};

struct world *campus_load(void)
{
    struct error error;
    struct world *world =
        load_world_text((const char *)bundled_campus, bundled_campus_size, "campus.json", &error);
    assert_non_null(world);
    return world;
}

static int32_t draw(uint64_t *random, int32_t low, int32_t high)
{
    return (int32_t)random_between(random, low, high);
}

struct point3 crowd_point(uint64_t *random)
{
    int32_t x = draw(random, 0, 96000);
    return (struct point3){x, 0, draw(random, 0, 60000)};
}

static struct point3 point_near(uint64_t *random, struct point3 near, int32_t reach_mm)
{
    int32_t x = near.x + draw(random, -reach_mm, reach_mm);
    return (struct point3){x, 0, near.z + draw(random, -reach_mm, reach_mm)};
}

struct message crowd_command(uint64_t *random, uint32_t character, uint32_t last_character)
{
    static const enum message_type types[] = {
        MESSAGE_MOVE,  MESSAGE_MOVE,  MESSAGE_MOVE, MESSAGE_MOVE,   MESSAGE_MOVE,
        MESSAGE_STEER, MESSAGE_SPEED, MESSAGE_STOP, MESSAGE_FOLLOW, MESSAGE_TELEPORT,
    };
    struct message message = {.type = types[draw(random, 0, COUNT_OF(types) - 1)]};
    message.command.character = character;
    message.command.to = crowd_point(random);
    message.command.direction =
        point2_rotate((struct point2){1000, 0}, draw(random, 0, FULL_TURN_MDEG - 1));
    message.command.speed_mm_s = draw(random, 1000, 8000);
    message.command.target = (uint32_t)draw(random, 1, (int32_t)last_character);
    message.command.distance_mm = draw(random, 0, 4000);
    return message;
}

struct message crowd_edit(uint64_t *random, struct point3 near, struct point3 *points)
{
    static const char *const models[] = {"crate", "cart", "door", "tree", "fountain"};
    const char *name = CROWD_NAMES[draw(random, 0, CROWD_NAME_COUNT - 1)];
    int32_t kind = draw(random, 0, 9);
    if (kind == 0) {
        return (struct message){MESSAGE_REMOVE, .remove = {name}};
    }
    if (kind == 1) {
        return (struct message){MESSAGE_SET_EDGE, .edge = {"footbridge", 1, draw(random, 0, 1)}};
    }
    struct message_put put = {name, .has_at = true, .has_yaw = true, .has_patrol = true};
    put.model = models[draw(random, 0, COUNT_OF(models) - 1)];
    put.at = point_near(random, near, 4000);
    put.yaw_mdeg = draw(random, 0, FULL_TURN_MDEG - 1);
    if (kind <= 3) {
        points[0] = put.at;
        points[1] = point_near(random, near, 15000);
        put.patrol = (struct point_list){points, 2};
        put.patrol_speed_mm_s = draw(random, 200, 6000);
    }
    return (struct message){MESSAGE_PUT, .put = put};
}
