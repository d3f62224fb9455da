#include "tests/sim/rig.h"

#include "load/load.h"
#include "proto/batch.h"
#include "shared/motion/contact.h"
#include "shared/motion/facing.h"
#include "sim/interest/interest.h"

#include <string.h>

enum {
    STEP_MS = 5,
    WORK_STEPS = 1000,
    CONTACT_HORIZON_MS = 60 * 1000,
};

struct world *world_of(const char *json)
{
    char *text = memory_copy_text(json);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    struct error error;
    struct world *world = load_world_text(text, strlen(text), "test.json", &error);
    free(text);
    if (!world) {
        fail_msg("%s", error.text);
    }
    return world;
}

static void emit(void *context, const struct sim_event *event)
{
    struct rig *rig = context;
    witness_see(&rig->witness, event);
    tracks_see(&rig->tracks, event);
    if (rig->interest && event->peer == SIM_EVERYONE) {
        interest_route(rig->interest, event->message);
    }
}

static int64_t budget(void *context, uint64_t plan)
{
    (void)plan;
    return ((struct rig *)context)->budget_steps;
}

struct rig *rig_create(const char *json)
{
    return rig_adopt(world_of(json));
}

struct rig *rig_adopt(struct world *world)
{
    struct rig *rig = memory_alloc(1, sizeof *rig);
    struct error error;
    rig->world = world;
    rig->witness.world = rig->world;
    rig->tracks.world = rig->world;
    rig->budget_steps = NAV_UNLIMITED;
    rig->nav = nav_create(rig->world, NULL);
    struct sim_options options = {.emit = emit, .budget = budget, .context = rig};
    rig->sim = sim_create(rig->world, rig->nav, options, &error);
    assert_non_null(rig->sim);
    rig_enter(rig, HOST,
              (struct sim_rights){1000, MOTION_SPEED_LIMIT_MM_S, .place = true, .edit = true});
    sim_show(rig->sim, HOST);
    return rig;
}

void rig_destroy(struct rig *rig)
{
    struct closest_pair closest = tracks_closest(&rig->tracks, 0, (double)rig->now_ms + 1);
    if (closest.gap_mm < 0) {
        witness_print_paths(&rig->witness, closest.first);
        witness_print_paths(&rig->witness, closest.second);
    }
    assert_apart(closest);
    tracks_finish(&rig->tracks);
    sim_destroy(rig->sim);
    nav_destroy(rig->nav);
    witness_finish(&rig->witness);
    world_destroy(rig->world);
    free(rig);
}

static void check(struct rig *rig)
{
    witness_check(&rig->witness, rig->sim, rig->now_ms);
    tracks_note_pins(&rig->tracks, rig->sim, rig->now_ms);
}

void rig_run(struct rig *rig, int64_t duration_ms)
{
    int64_t end_ms = rig->now_ms + duration_ms;
    while (rig->now_ms < end_ms) {
        rig->now_ms = min_i64(rig->now_ms + STEP_MS, end_ms);
        sim_apply(rig->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = rig->now_ms});
        uint64_t plan = rig->searches_held ? 0 : sim_work(rig->sim, WORK_STEPS);
        if (plan != 0) {
            sim_apply(rig->sim, &(struct sim_input){SIM_INPUT_SEARCHED, rig->now_ms, .plan = plan});
        }
        check(rig);
    }
}

void rig_enter(struct rig *rig, uint32_t peer, struct sim_rights rights)
{
    sim_apply(rig->sim, &(struct sim_input){SIM_INPUT_ENTER, rig->now_ms, peer, .rights = rights});
}

const struct message *rig_answer(const struct rig *rig, uint32_t request)
{
    const struct message *answer = NULL;
    for (size_t i = 0; i < rig->witness.events.count; i++) {
        if (rig->witness.events.items[i].message->request == request) {
            assert_null(answer);
            answer = rig->witness.events.items[i].message;
        }
    }
    return answer;
}

const struct message *rig_ask(struct rig *rig, uint32_t peer, struct message request)
{
    struct error error;
    request.request = ++rig->last_request;
    if (!message_check(&request, &error)) {
        fail_msg("%s", error.text);
    }
    sim_apply(rig->sim,
              &(struct sim_input){SIM_INPUT_REQUEST, rig->now_ms, peer, .message = &request});
    check(rig);
    return rig_answer(rig, request.request);
}

void rig_do(struct rig *rig, struct message request)
{
    const struct message *answer = rig_ask(rig, HOST, request);
    if (answer && answer->type == MESSAGE_ERROR) {
        fail_msg("%s", answer->error.text);
    }
    assert_true(answer || rig->budget_steps != NAV_UNLIMITED);
}

uint32_t rig_join(struct rig *rig, struct point3 at)
{
    rig_do(rig, (struct message){MESSAGE_JOIN, .join = {true, .start = at}});
    return rig_answer(rig, rig->last_request)->character.id;
}

void rig_move(struct rig *rig, uint32_t character, struct point3 to)
{
    rig_do(rig, (struct message){MESSAGE_MOVE, .command = {character, .to = to}});
}

void rig_steer(struct rig *rig, uint32_t character, int32_t x, int32_t z)
{
    rig_do(rig, (struct message){MESSAGE_STEER, .command = {character, .direction = {x, z}}});
}

void rig_follow(struct rig *rig, uint32_t character, uint32_t target, int32_t distance_mm)
{
    rig_do(rig, (struct message){MESSAGE_FOLLOW, .command = {character, .target = target,
                                                             .distance_mm = distance_mm}});
}

void rig_limit(struct rig *rig, uint32_t character, int32_t speed_mm_s, int32_t duration_ms)
{
    rig_do(rig, (struct message){MESSAGE_LIMIT, .command = {character, .speed_mm_s = speed_mm_s,
                                                            .duration_ms = duration_ms}});
}

void rig_push(struct rig *rig, uint32_t character, struct point3 by, int32_t duration_ms)
{
    rig_do(rig, (struct message){MESSAGE_PUSH, .command = {character, .direction = xz_of(by),
                                                           .duration_ms = duration_ms}});
}

void rig_set(struct rig *rig, uint32_t character, struct message_settings settings)
{
    rig_do(rig, (struct message){MESSAGE_SET, .command = {character, .settings = settings}});
}

static uint32_t put_box(struct rig *rig, struct message_put put, double width, double depth)
{
    put.form =
        (struct shape_spec){SHAPE_SPEC_BOX, .size_mm = at_height(xz_of(at(width, depth)), 2000)};
    put.has_patrol = true;
    size_t first = rig->witness.events.count;
    rig_do(rig, (struct message){MESSAGE_PUT, .put = put});
    return rig->witness.events.items[first].message->object.id;
}

uint32_t rig_box(struct rig *rig, const char *name, struct point3 centre, double width,
                 double depth)
{
    return put_box(rig, (struct message_put){name, .has_at = true, .at = centre}, width, depth);
}

uint32_t rig_patrol(struct rig *rig, const char *name, struct point3 from, struct point3 to,
                    int32_t speed_mm_s, double width, double depth)
{
    struct point3 points[] = {from, to};
    struct message_put put = {name, .patrol = {points, 2}, .patrol_speed_mm_s = speed_mm_s};
    return put_box(rig, put, width, depth);
}

void rig_remove(struct rig *rig, const char *name)
{
    rig_do(rig, (struct message){MESSAGE_REMOVE, .remove = {name}});
}

int64_t rig_contact_ms(const struct rig *rig, uint32_t character, uint32_t object)
{
    struct motion path = {0};
    struct outline scratch = {0};
    motion_set_path(&path, rig_path(rig, character)->motion);
    const struct witnessed_object *seen = &rig->witness.objects.items[object];
    struct mover mover = {seen->obstacle, &seen->patrol};
    struct contact_agent walker = {
        .path = &path,
        .radius_mm = rig->witness.characters.items[character].radius_mm,
        .headroom_mm = rig->world->height_mm,
    };
    int64_t from_ms = max_i64(rig->now_ms, path.start_ms);
    int64_t time_ms =
        contact_first_ms(&scratch, &walker, &mover, from_ms, from_ms + CONTACT_HORIZON_MS);
    motion_finish(&path);
    outline_finish(&scratch);
    return time_ms;
}

void rig_report(struct rig *rig, uint32_t character, uint32_t seq, uint32_t object, int64_t time_ms)
{
    rig_do(rig, (struct message){MESSAGE_COLLISION,
                                 .report = {character, seq, time_ms, .object = object}});
}

struct point3 rig_where(const struct rig *rig, uint32_t character)
{
    return witness_position(&rig->witness, character, rig->now_ms);
}

int32_t rig_yaw_mdeg(const struct rig *rig, uint32_t character)
{
    struct fixed_facing facing = rig->witness.characters.items[character].state->facing;
    if (facing.is_set) {
        return facing.yaw_mdeg;
    }
    const struct message_path *path = witness_path_at(&rig->witness, character, rig->now_ms);
    struct motion motion = {0};
    motion_set_path(&motion, path->motion);
    int32_t yaw_mdeg =
        facing_on_path(&motion, path->has_yaw, path->keeps_yaw, path->yaw_mdeg, rig->now_ms, 0);
    motion_finish(&motion);
    return yaw_mdeg;
}

const struct message_path *rig_path(const struct rig *rig, uint32_t character)
{
    return witness_newest(&rig->witness, character);
}

void assert_refused(const struct message *answer, enum refusal code)
{
    assert_non_null(answer);
    assert_int_equal(answer->type, MESSAGE_ERROR);
    assert_int_equal(answer->error.code, code);
}

void assert_apart(struct closest_pair closest)
{
    if (closest.gap_mm < 0) {
        fail_msg("characters %u and %u overlap by %.1f mm at %.0f ms", closest.first,
                 closest.second, -closest.gap_mm, closest.time_ms);
    }
}
