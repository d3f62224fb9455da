#include "tests/client/replica_fixture.h"

static void spawn(struct replica_fixture *fixture, uint32_t id)
{
    static const struct point3 origin[2];
    fixture_queue(fixture,
                  (struct message){MESSAGE_CHARACTER, .character = {id, .radius_mm = 400}});
    fixture_queue(fixture, fixture_path(id, 0, REASON_SPAWN, 0, origin));
}

int fixture_set_up(void **state)
{
    struct replica_fixture *fixture = memory_alloc(1, sizeof *fixture);
    fixture->replica = replica_create((struct replica_options){.delay_ms = DELAY_MS});
    fixture->now_ms = START_MS;
    fixture_queue(fixture, (struct message){MESSAGE_WELCOME,
                                            .welcome = {1, 0, START_MS, .headroom_mm = 1800}});
    spawn(fixture, THEIRS);
    fixture_queue(fixture, (struct message){.type = MESSAGE_READY});
    spawn(fixture, MINE);
    fixture_queue(fixture, (struct message){MESSAGE_JOINED, 1, .character = {.id = MINE}});
    fixture_run(fixture, 0);
    fixture->paths = 0;
    *state = fixture;
    return 0;
}

int fixture_tear_down(void **state)
{
    struct replica_fixture *fixture = *state;
    replica_destroy(fixture->replica);
    batch_finish(&fixture->batch);
    free(fixture);
    return 0;
}

void fixture_queue(struct replica_fixture *fixture, struct message message)
{
    batch_add(&fixture->batch, &message);
}

struct message fixture_path(uint32_t character, uint32_t seq, enum path_reason reason,
                            int64_t start_ms, const struct point3 ends[2])
{
    struct motion_spec plan = {start_ms, 4000, ends, point3_equal(ends[0], ends[1]) ? 1 : 2};
    return (struct message){
        MESSAGE_PATH,
        .path = {character, seq, reason, .teleport = reason == REASON_TELEPORT, .motion = plan},
    };
}

struct message fixture_crate(struct point3 at)
{
    struct shape_spec box = {SHAPE_SPEC_BOX, .size_mm = {2000, 2000, 2000}};
    return (struct message){MESSAGE_OBJECT, .object = {5, "crate", true, box, .at = at}};
}

static void count_reports(struct replica_fixture *fixture, struct bytes packet)
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    struct message message;
    assert_true(batch_reader_open(reader, packet, &error));
    while (batch_reader_next(reader, &message, &error) == BATCH_MESSAGE) {
        if (message.type == MESSAGE_COLLISION) {
            fixture->reports++;
            fixture->report = message.report;
        }
    }
    batch_reader_destroy(reader);
}

static void run_frame(struct replica_fixture *fixture)
{
    replica_update(fixture->replica, fixture->now_ms * US_PER_MS);
    struct bytes packet;
    while (replica_next_packet(fixture->replica, &packet)) {
        count_reports(fixture, packet);
    }
    struct replica_event event;
    while (replica_next_event(fixture->replica, &event)) {
        if (event.kind == REPLICA_ARRIVED) {
            fixture->arrivals++;
            fixture->arrived_ms = fixture->now_ms;
        }
        fixture->paths += event.kind == REPLICA_RECEIVED && event.message->type == MESSAGE_PATH;
    }
}

void fixture_run(struct replica_fixture *fixture, int64_t span_ms)
{
    struct error error;
    if (fixture->batch.count > 0 && !replica_receive(fixture->replica, batch_bytes(&fixture->batch),
                                                     fixture->now_ms * US_PER_MS, &error)) {
        fail_msg("%s", error.text);
    }
    batch_clear(&fixture->batch);
    run_frame(fixture);
    for (int64_t elapsed_ms = 0; elapsed_ms < span_ms; elapsed_ms += FRAME_MS) {
        fixture->now_ms += FRAME_MS;
        run_frame(fixture);
    }
}
