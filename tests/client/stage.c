#include "tests/client/stage.h"

static void spawn(struct stage *stage, uint32_t id)
{
    static const struct point3 origin[2];
    stage_tell(stage, (struct message){MESSAGE_CHARACTER, .character = {id, .radius_mm = 400}});
    stage_tell(stage, stage_path(id, 0, REASON_SPAWN, 0, origin));
}

int stage_set_up(void **state)
{
    struct stage *stage = memory_alloc(1, sizeof *stage);
    stage->replica = replica_create((struct replica_options){.delay_ms = DELAY_MS});
    stage->now_ms = START_MS;
    stage_tell(stage,
               (struct message){MESSAGE_WELCOME, .welcome = {1, 0, START_MS, .headroom_mm = 1800}});
    spawn(stage, THEIRS);
    stage_tell(stage, (struct message){.type = MESSAGE_READY});
    spawn(stage, MINE);
    stage_tell(stage, (struct message){MESSAGE_JOINED, 1, .character = {.id = MINE}});
    stage_run(stage, 0);
    stage->paths = 0;
    *state = stage;
    return 0;
}

int stage_tear_down(void **state)
{
    struct stage *stage = *state;
    replica_destroy(stage->replica);
    batch_finish(&stage->news);
    free(stage);
    return 0;
}

void stage_tell(struct stage *stage, struct message message)
{
    batch_add(&stage->news, &message);
}

struct message stage_path(uint32_t character, uint32_t seq, enum path_reason reason,
                          int64_t start_ms, const struct point3 ends[2])
{
    struct motion_plan plan = {start_ms, 4000, ends, point3_equal(ends[0], ends[1]) ? 1 : 2};
    return (struct message){
        MESSAGE_PATH,
        .path = {character, seq, reason, .teleport = reason == REASON_TELEPORT, .motion = plan},
    };
}

struct message stage_crate(struct point3 at)
{
    struct form box = {FORM_BOX, .size_mm = {2000, 2000, 2000}};
    return (struct message){MESSAGE_OBJECT, .object = {5, "crate", true, box, .at = at}};
}

static void count_reports(struct stage *stage, struct bytes packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message message;
    assert_true(batch_reader_open(reader, packet, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        if (message.type == MESSAGE_COLLISION) {
            stage->reports++;
            stage->report = message.report;
        }
    }
    batch_reader_destroy(reader);
}

static void run_frame(struct stage *stage)
{
    replica_update(stage->replica, stage->now_ms * US_PER_MS);
    struct bytes packet;
    while (replica_next_packet(stage->replica, &packet)) {
        count_reports(stage, packet);
    }
    struct replica_event event;
    while (replica_next_event(stage->replica, &event)) {
        if (event.kind == REPLICA_ARRIVED) {
            stage->arrivals++;
            stage->arrived_ms = stage->now_ms;
        }
        stage->paths += event.kind == REPLICA_RECEIVED && event.message->type == MESSAGE_PATH;
    }
}

void stage_run(struct stage *stage, int64_t span_ms)
{
    struct error error;
    if (stage->news.count > 0 && !replica_receive(stage->replica, batch_bytes(&stage->news),
                                                  stage->now_ms * US_PER_MS, &error)) {
        fail_msg("%s", error.text);
    }
    batch_clear(&stage->news);
    run_frame(stage);
    for (int64_t elapsed_ms = 0; elapsed_ms < span_ms; elapsed_ms += FRAME_MS) {
        stage->now_ms += FRAME_MS;
        run_frame(stage);
    }
}
