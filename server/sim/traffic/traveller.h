// A traveller is a character for which a way among others is being planned. This module answers
// what every such plan asks: where the ground lets it walk, and whom it would meet on the way.
//
// All of the work is counted against the piece in hand. Nothing in this folder changes a character.
#pragma once

#include "shared/geometry/heading.h"
#include "sim/core/context.h"
#include "sim/traffic/trajectory.h"

// Turning a trajectory into paths, and cutting a path short, both round positions. So each later
// test of a way asks for a smaller gap between bodies than the one before.
enum gap {
    GAP_PLANNED = 50,
    GAP_KEPT = 30,
    GAP_LEAST = 10,
    GAP_NONE = 0,
};

struct nearby_patrol {
    uint32_t id;
    // All the ground from which the traveller could touch it.
    struct bounds reach;
};

struct traveller {
    struct sim *sim;
    const struct character *character;
    struct nav_agent agent;
    struct pace pace;
    // While this is set, the traveller ignores what precedence_outranks says that it may.
    bool takes_precedence;
    // It has just been given a new goal or speed.
    bool is_redirected;
    // Its route ends at one of the places of a `move`, from which it will go on.
    bool passes_through;
    // A traveller that is not solid meets only patrols.
    bool is_solid;
    bool is_on_flat_ground;
    bool has_costs;
    ARRAY(struct nearby_patrol) patrols;
    // What the last traveller_gather found.
    reservation_list near;
    point3_array draped;
    struct motion probe;
};

// The traveller borrows what the agent does, and knows of no patrol yet.
struct traveller traveller_of(struct sim *sim, const struct character *character,
                              struct nav_agent agent);
void traveller_finish(struct traveller *traveller);

// Has the traveller heed the patrols that ever come near that ground.
void traveller_watch_patrols(struct traveller *traveller, struct bounds ground);

// Lengths in this folder suit a character of the default radius. This scales one to the traveller.
static inline int32_t traveller_scaled_mm(const struct traveller *traveller, int64_t length_mm)
{
    int64_t radius_mm = max_i64(traveller->agent.radius_mm, WORLD_DEFAULT_RADIUS_MM / 2);
    return (int32_t)(length_mm * radius_mm / WORLD_DEFAULT_RADIUS_MM);
}

static inline int64_t traveller_time_us(const struct traveller *traveller, int64_t length_mm)
{
    return length_mm * US_PER_S / traveller->pace.speed_mm_s;
}

// How long the traveller takes to walk a length that is scaled to it.
static inline int64_t traveller_scaled_us(const struct traveller *traveller, int64_t length_mm)
{
    return traveller_time_us(traveller, traveller_scaled_mm(traveller, length_mm));
}

// The ground.

// Is the straight way on the ground clear of walls and of objects that are still?
bool traveller_sees(struct traveller *traveller, struct point3 from, struct point2 to);

// If that way is clear from the trajectory's end, both append it at full speed. The second also
// needs it to end on the floor of `to`.
bool traveller_walk(struct traveller *traveller, trajectory *way, struct point2 to);
bool traveller_walk_to(struct traveller *traveller, trajectory *way, struct point3 to);

// Returns by how much the way through some points costs more than its length.
int64_t traveller_extra_mm(struct traveller *traveller, const struct timed_point *points,
                           size_t count);

// Returns by how much the ground makes one way costlier than another, beyond a small slack. The two
// have the same ends, and their lengths play no part.
int64_t traveller_surcharge_mm(struct traveller *traveller, const struct timed_point *way,
                               size_t count, const struct timed_point *other, size_t other_count);

// Says whether the ground costs no more straight from the first of some points to the last than by
// way of the others.
bool traveller_may_cut_across(struct traveller *traveller, const struct timed_point *points,
                              size_t count);

// Appends the straight way from the first of some points to the last, if that is clear and the
// ground costs no more than by way of the others.
bool traveller_cut_across(struct traveller *traveller, trajectory *way,
                          const struct timed_point *points, size_t count);

// Appends as much of the way towards a point as the ground or the link at the trajectory's end
// allows. Returns false if that is next to nothing.
bool traveller_advance(struct traveller *traveller, trajectory *way, struct point2 to);

// Returns the time at which a way takes off, if it is in the air at `time_us`, and else that time.
int64_t traveller_takeoff_us(const struct traveller *traveller, const trajectory *way,
                             int64_t time_us);

// Other characters.

static inline struct clearance traveller_clearance(const struct traveller *traveller, enum gap gap)
{
    // A path starts on a whole millisecond, so it may lag two behind its trajectory.
    int32_t lag_mm = gap > GAP_LEAST ? traveller->pace.speed_mm_s / (MS_PER_S / 2) : 0;
    // Floors may be just a character's height apart, so the gap comes out of that height.
    int32_t height_mm = (int32_t)max_i64(traveller->sim->world->height_mm - GAP_PLANNED, 1);
    return (struct clearance){(int32_t)gap + lag_mm, .height_mm = height_mm + (int32_t)gap};
}

// Sets `near` to the reservations that the traveller could touch while its centre is on that
// ground. A start of FOREVER_US asks for the stands alone.
void traveller_gather(struct traveller *traveller, struct bounds ground, int64_t start_us,
                      int64_t end_us);

// Adds the strides from a time on to the stands that were gathered for the same ground.
void traveller_gather_strides(struct traveller *traveller, struct bounds ground, int64_t start_us);

struct encounter {
    // It is FOREVER_US if the traveller meets nobody.
    int64_t time_us;
    const struct reservation *with;
};

// The first encounter of a stride with those that were last gathered.
struct encounter traveller_meet_near(struct traveller *traveller, const struct stride *stride,
                                     struct clearance clearance);

// For a leg that is a jump or a drop, returns one of those last gathered who would be on its line
// at any time of the flight, or NULL. `body` is set to where. Those who stand for good are left to
// the usual test.
const struct reservation *traveller_meet_in_flight(struct traveller *traveller,
                                                   struct timed_point from, struct timed_point to,
                                                   struct clearance clearance, struct stride *body);

// The first encounter on a trajectory between two times, and of one who stays at a point for good.
struct encounter traveller_meet(struct traveller *traveller, const trajectory *way,
                                int64_t start_us, int64_t end_us, enum gap gap);
struct encounter traveller_meet_standing(struct traveller *traveller, struct timed_point stand,
                                         enum gap gap);

// Would the traveller be within the gap of anyone, if it stood at a point for that long?
bool traveller_is_crowded(struct traveller *traveller, struct timed_point stand,
                          int64_t duration_us, enum gap gap);

// Patrols.

// How many of the watched patrols ever come near that ground.
size_t traveller_count_patrols(const struct traveller *traveller, struct bounds ground);

// When a patrol first touches the traveller on a leg, which may be a wait, or FOREVER_US.
int64_t traveller_patrol_us(struct traveller *traveller, struct timed_point from,
                            struct timed_point to);
// The same on a trajectory between two times, and for one who stays at a point for good.
int64_t traveller_patrol_on_us(struct traveller *traveller, const trajectory *way, int64_t start_us,
                               int64_t end_us);
int64_t traveller_patrol_standing_us(struct traveller *traveller, struct timed_point stand);
