// A simulation with a witness, a fake clock and one host, for tests to drive.
#pragma once

#include "tests/sim/tracks.h"
#include "tests/sim/witness.h"
#include "tests/support/test.h"

enum {
    // The peer that every rig starts with. It may do everything.
    HOST = 0,
};

struct rig {
    struct world *world;
    struct nav *nav;
    struct sim *sim;
    struct witness witness;
    // No two solid characters may have overlapped by the time the rig is destroyed.
    struct tracks tracks;
    int64_t now_ms;
    uint32_t last_request;
    // The steps that each plan may take at once: unlimited at first.
    int64_t budget_steps;
    // While set, no search makes progress.
    bool searches_held;
    // If not NULL, this is given each broadcast.
    struct interest *interest;
};

// The world is JSON, with ' for each double quote.
struct world *world_of(const char *json);

struct rig *rig_create(const char *json);
// The rig destroys the world.
struct rig *rig_adopt(struct world *world);
void rig_destroy(struct rig *rig);

// Lets time pass, with the witness checking every few milliseconds.
void rig_run(struct rig *rig, int64_t duration_ms);

void rig_enter(struct rig *rig, uint32_t peer, struct sim_rights rights);

// Sends a request and returns its answer, or NULL if none has come yet.
const struct message *rig_ask(struct rig *rig, uint32_t peer, struct message request);
const struct message *rig_answer(const struct rig *rig, uint32_t request);

// The rest are the host's, and must succeed.
void rig_do(struct rig *rig, struct message request);
uint32_t rig_join(struct rig *rig, struct point3 at);
void rig_move(struct rig *rig, uint32_t character, struct point3 to);
void rig_steer(struct rig *rig, uint32_t character, int32_t x, int32_t z);
void rig_follow(struct rig *rig, uint32_t character, uint32_t target, int32_t distance_mm);
void rig_limit(struct rig *rig, uint32_t character, int32_t speed_mm_s, int32_t duration_ms);
void rig_push(struct rig *rig, uint32_t character, struct point3 by, int32_t duration_ms);
void rig_set(struct rig *rig, uint32_t character, struct message_settings settings);
// Puts a box 2 m high, and returns its id.
uint32_t rig_box(struct rig *rig, const char *name, struct point3 centre, double width,
                 double depth);
// The same for a box that patrols between two points.
uint32_t rig_patrol(struct rig *rig, const char *name, struct point3 from, struct point3 to,
                    int32_t speed_mm_s, double width, double depth);
void rig_remove(struct rig *rig, const char *name);

// When the newest path first meets an object, as a client would find it.
int64_t rig_contact_ms(const struct rig *rig, uint32_t character, uint32_t object);
void rig_report(struct rig *rig, uint32_t character, uint32_t seq, uint32_t object,
                int64_t time_ms);

struct point3 rig_where(const struct rig *rig, uint32_t character);
// The yaw that a peer would show now, from the path in force and the character's state alone.
int32_t rig_yaw_mdeg(const struct rig *rig, uint32_t character);
const struct message_path *rig_path(const struct rig *rig, uint32_t character);

// A point at height 0, from metres.
static inline struct point3 at(double x, double z)
{
    return (struct point3){(int32_t)lround(x * 1000), 0, (int32_t)lround(z * 1000)};
}

#define ASSERT_NEAR(actual, expected, within_mm) \
    assert_in_range(lround(plan_distance(actual, expected)), 0, within_mm)

void assert_refused(const struct message *answer, enum refusal code);
void assert_apart(struct closest_pair closest);
