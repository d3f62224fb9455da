// Routes: the way that a character's intent gives, among objects that are taken to stand still.
#pragma once

#include "sim/core/context.h"

// Where and when a character sets out.
struct start {
    struct point3 at;
    int64_t time_ms;
};

// Sets the extra obstacles and closed links to the character's marks, or with NULL to none.
void route_reset(struct sim *sim, const struct character *character);

// Adds to the extra obstacles all that a patrol covers from one time to another.
void route_add_sweep(struct sim *sim, uint32_t object, int64_t from_ms, int64_t until_ms);

// The same for its whole loop.
void route_add_loop(struct sim *sim, uint32_t object);

// The same as route_add_sweep for each patrol that may come within `bounds`. `ids`, if not NULL, is
// given the object behind each obstacle that is added.
void route_add_sweeps(struct sim *sim, struct bounds bounds, int64_t from_ms, int64_t until_ms,
                      index_array *ids);

// It borrows the extra obstacles and closed links, until they next change.
struct nav_agent route_agent(const struct sim *sim, int32_t radius_mm);

// Plans into `sim->scratch.path` under the next plan number. Returns false if that overran.
bool route_plan(struct sim *sim, const struct nav_request *request);

// The request for the character's goal.
struct nav_request route_request(const struct sim *sim, const struct character *character,
                                 struct point3 from);

// Makes a walk of the planner's answer in `sim->scratch.path`, and sets `sim->scratch.blockers`.
void route_adopt(struct sim *sim, const struct character *character, struct start start,
                 struct walk *walk);

// Finds the route for a character that goes, steers or follows. With `keep_side`, it passes things
// on the side that the character's present walk does, unless the other is clearly shorter. Returns
// false if the plan overran.
bool route_find(struct sim *sim, const struct character *character, struct start start,
                bool keep_side, struct walk *walk);
