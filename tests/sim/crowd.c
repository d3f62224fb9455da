#include "tests/sim/crowd.h"

#include "load/load.h"
#include "shared/base/random.h"
#include "tests/support/test.h"

const char *const CROWD_NAMES[] = {"crate-1", "crate-2", "crate-3", "a", "b", "c", "d", "e"};

struct world *campus_load(void)
{
    struct error error;
    struct world *world = load_world(CAMPUS, &error);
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

static struct point3 point_on(uint64_t *random, struct bounds ground)
{
    int32_t x = draw(random, ground.min.x, ground.max.x);
    return (struct point3){x, POINT_TOPMOST, draw(random, ground.min.z, ground.max.z)};
}

static struct message game_edit(uint64_t *random, struct point3 *points)
{
    const char *name = CROWD_NAMES[draw(random, 0, CROWD_NAME_COUNT - 1)];
    if (draw(random, 0, 5) == 0) {
        return (struct message){MESSAGE_REMOVE, .remove = {name}};
    }
    struct message_put put = {name,
                              .has_at = true,
                              .at = points[0],
                              .has_yaw = true,
                              .has_patrol = true,
                              .has_sensor = true,
                              .has_lock = true,
                              .has_layer = true};
    put.sensor = draw(random, 0, 1);
    put.form = (struct shape_spec){SHAPE_SPEC_BOX, .size_mm = {1000, 2000, 1000}};
    put.form.size_mm.x = draw(random, 200, put.sensor ? 8000 : 2000);
    put.yaw_mdeg = draw(random, 0, FULL_TURN_MDEG - 1);
    put.lock = draw(random, PROTO_NONE, 2);
    put.layer = draw(random, PROTO_NONE, 1);
    put.patrol = (struct point_list){points, draw(random, 0, 4) == 0 ? 2 : 0};
    put.patrol_speed_mm_s = draw(random, 500, 3000);
    return (struct message){MESSAGE_PUT, .put = put};
}

static struct message_settings game_settings(uint64_t *random)
{
    struct message_settings settings = {.has_keys = true};
    settings.filter.keys = (uint32_t)draw(random, 0, 7);
    settings.has_layer = draw(random, 0, 1);
    settings.filter.layer = draw(random, 0, 3) == 0;
    settings.has_yields = draw(random, 0, 3) == 0;
    settings.yields = true;
    return settings;
}

struct message crowd_game_request(uint64_t *random, struct bounds ground, uint32_t character,
                                  uint32_t last_character, struct point3 *points)
{
    static const enum message_type types[] = {
        MESSAGE_MOVE,   MESSAGE_MOVE,   MESSAGE_MOVE,  MESSAGE_STEER,    MESSAGE_STOP,
        MESSAGE_FOLLOW, MESSAGE_FOLLOW, MESSAGE_FACE,  MESSAGE_LIMIT,    MESSAGE_PUSH,
        MESSAGE_SET,    MESSAGE_PUT,    MESSAGE_SPEED, MESSAGE_TELEPORT,
    };
    struct message message = crowd_command(random, character, last_character);
    struct message_command *command = &message.command;
    message.type = types[draw(random, 0, COUNT_OF(types) - 1)];
    for (size_t i = 0; i < CROWD_POINT_COUNT; i++) {
        points[i] = point_on(random, ground);
    }
    if (message.type == MESSAGE_PUT) {
        return game_edit(random, points);
    }
    command->to = points[CROWD_POINT_COUNT - 1];
    command->via = (struct point_list){points, (size_t)draw(random, 0, CROWD_POINT_COUNT - 1)};
    command->loop = draw(random, 0, 2) == 0;
    command->has_yaw = draw(random, 0, 1);
    command->yaw_mdeg = draw(random, -FULL_TURN_MDEG, FULL_TURN_MDEG);
    command->target = message.type == MESSAGE_FACE && command->has_yaw ? 0 : command->target;
    command->duration_ms = draw(random, 1, message.type == MESSAGE_PUSH ? 600 : 3000);
    command->speed_mm_s *= message.type == MESSAGE_LIMIT ? draw(random, 0, 1) : 1;
    command->direction =
        point2_rotate((struct point2){draw(random, 1, 6000), 0}, command->yaw_mdeg);
    command->settings = game_settings(random);
    return message;
}
