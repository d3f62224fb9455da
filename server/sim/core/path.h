// A walk is one path of a character. An itinerary is the walk in force and those yet to start.
#pragma once

#include "nav/nav.h"
#include "proto/message.h"
#include "shared/base/indices.h"

// All zeros is an empty walk.
struct walk {
    uint32_t seq;
    enum path_reason reason;
    enum path_status status;
    bool teleport;
    // A wait or a retreat, after which the character goes on by itself.
    bool interim;
    struct motion motion;
    // For each point, the link on which one arrives there, or NAV_NO_LINK.
    index_array links;
};

// Sets the motion. `links` is NULL for a walk that keeps to the ground.
void walk_set(struct walk *walk, struct motion_plan plan, const uint32_t *links);
void walk_copy(struct walk *walk, const struct walk *other);
void walk_finish(struct walk *walk);

// Puts another walk, which ends where this one begins, in front of it.
void walk_prepend(struct walk *walk, const struct walk *first);

// Sets the motion to the part of another walk between two times. `until_ms` may be INT64_MAX.
void walk_slice(struct walk *walk, const struct walk *whole, int64_t from_ms, int64_t until_ms);

void walk_set_speed(struct walk *walk, int32_t speed_mm_s);

// Takes that much off the walk's end, down to its first point.
void walk_shorten(struct walk *walk, int64_t cut_mm);

int64_t walk_length_mm(const struct walk *walk);

static inline struct point3 walk_end(const struct walk *walk)
{
    return ARRAY_LAST(walk->motion.points);
}

static inline bool walk_stands(const struct walk *walk)
{
    return walk->motion.points.count == 1;
}

// The index of the next point that the walk comes to after a time: the count, once it is over.
size_t walk_next_point(const struct walk *walk, int64_t time_ms);

// Ordered by start. Each walk holds until the next one starts.
typedef ARRAY(struct walk) itinerary;

// Adds a copy of the walk, in place of those that start no earlier.
void itinerary_add(itinerary *walks, const struct walk *walk);
// Drops the walks that have been replaced by `time_ms`.
void itinerary_forget(itinerary *walks, int64_t time_ms);
void itinerary_finish(itinerary *walks);

// The rest need an itinerary that is not empty.

const struct walk *itinerary_at(const itinerary *walks, int64_t time_ms);
struct point3 itinerary_position(const itinerary *walks, int64_t time_ms);
// When the walk at `index` is replaced, or INT64_MAX.
int64_t itinerary_until_ms(const itinerary *walks, size_t index);
// When the last walk comes to its end.
int64_t itinerary_end_ms(const itinerary *walks);
bool itinerary_uses_link(const itinerary *walks, uint32_t link, int64_t from_ms);
