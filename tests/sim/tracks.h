// Where every character has been, as a client that knows only the protocol's document would draw
// it, and how near any two solid ones have come.
//
// The check is continuous: between two waypoints of either character, it finds their least distance
// exactly. It shares no code with the simulation.
#pragma once

#include "sim/sim.h"

struct track_point {
    double time_ms;
    double x;
    double y;
    double z;
};

struct time_span {
    double from_ms;
    double until_ms;
};

struct layer_change {
    double time_ms;
    uint32_t layer;
};

struct track {
    // It is 0 for an id that no character has had.
    int32_t radius_mm;
    // The character stays at the last point. Two points of one time are a jump.
    ARRAY(struct track_point) points;
    // While it is pinned, not solid or gone, it may overlap.
    ARRAY(struct time_span) exemptions;
    ARRAY(struct layer_change) layers;
    bool is_exempt;
    bool is_passable;
};

// All zeros but for `world` is one that has seen nothing.
struct tracks {
    const struct world *world;
    ARRAY(struct track) by_id;
};

void tracks_see(struct tracks *tracks, const struct sim_event *event);
// Call this after each input, unless nobody can be pinned.
void tracks_note_pins(struct tracks *tracks, const struct sim *sim, int64_t now_ms);
void tracks_finish(struct tracks *tracks);

struct track_point track_at(const struct track *track, double time_ms);

struct closest_pair {
    // The room between two bodies, which is negative if they overlap. Gaps of over a metre are not
    // looked for.
    double gap_mm;
    double time_ms;
    uint32_t first;
    uint32_t second;
};

struct closest_pair tracks_closest(const struct tracks *tracks, double from_ms, double until_ms);
