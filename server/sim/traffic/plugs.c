#include "sim/traffic/plugs.h"

#include "sim/traffic/spots.h"

enum {
    // A narrow place is sampled this often along the route and across it, and is at most this wide.
    PLUG_SAMPLE_MM = 200,
    PLUG_CROSS_SAMPLE_MM = 50,
    PLUG_WIDTH_MM = 6000,
};

static bool is_fixture(const struct character *holder)
{
    return spots_is_firm(holder) || (holder->is_ghost && spots_is_staying(holder));
}

// Is the ground filled from a point to the first wall in a direction?
static bool is_filled_to_wall(struct traveller *traveller, struct point3 from,
                              struct point2 heading, index_array *plugs)
{
    int64_t step_mm = traveller_scaled_mm(traveller, PLUG_CROSS_SAMPLE_MM);
    for (int64_t away_mm = 0; away_mm < traveller_scaled_mm(traveller, PLUG_WIDTH_MM);
         away_mm += step_mm) {
        struct point2 at = heading_step(xz_of(from), heading, away_mm);
        if (away_mm > 0 && !traveller_sees(traveller, from, at)) {
            return true;
        }
        const struct character *plug =
            spots_find_standing(traveller, at_height(at, from.y), 0, is_fixture);
        if (!plug) {
            return false;
        }
        if (!index_array_contains(plugs, plug->id)) {
            ARRAY_PUSH(*plugs, plug->id);
        }
    }
    return false;
}

bool plugs_find(struct traveller *traveller, const trajectory *route, struct horizon horizon,
                index_array *plugs)
{
    int64_t step_us = max_i64(traveller_scaled_us(traveller, PLUG_SAMPLE_MM), 1);
    for (int64_t time_us = horizon.narrow_us; time_us < horizon.time_us; time_us += step_us) {
        size_t next = trajectory_next(route, time_us);
        struct point3 at = trajectory_at(route, time_us).at;
        struct point2 left = heading_left(
            point2_sub(xz_of(route->items[next].at), xz_of(route->items[next - 1].at)));
        plugs->count = 0;
        if (spots_find_standing(traveller, at, 0, is_fixture) &&
            is_filled_to_wall(traveller, at, left, plugs) &&
            is_filled_to_wall(traveller, at, (struct point2){-left.x, -left.z}, plugs)) {
            return true;
        }
    }
    return false;
}
