// Each bend of a taut path goes round something, so a point just inside the bend, the pivot, stands
// for that obstacle. Two paths with the same ends pass it on different sides exactly when the loop
// that they make winds round it. A fence from the pivot across the new path then forces the planner
// to the old side, and the two lengths can be compared.
//
//            old
//          .--o--.
//     start   p   goal
//          '--|--'
//         new |fence
#include "sim/movement/side.h"

#include "sim/movement/heading.h"

enum {
    // Bends farther on do not yet show which way the character is going.
    BENDS_EXAMINED = 4,
    PIVOT_DEPTH_MM = 50,
    UNIT_MM = 1 << 16,
    // The other side is clearly shorter if it saves a tenth of the way, within these bounds.
    LEAST_SAVING_MM = 500,
    MOST_SAVING_MM = 3000,
    FENCE_LIMIT_MM = 50 * 1000,
};

// What an edge adds to the number of times that a loop winds round `pivot`.
static int winding(struct point2 from, struct point2 to, struct point2 pivot)
{
    if ((from.z <= pivot.z) == (to.z <= pivot.z)) {
        return 0;
    }
    int direction = to.z > from.z ? 1 : -1;
    return sign_of(turn(from, to, pivot)) == direction ? direction : 0;
}

// The same for the way from `from` through a walk's points, from `first` on, to `to`.
static int walk_winding(struct point2 from, const struct walk *walk, size_t first, struct point2 to,
                        struct point2 pivot)
{
    int sum = 0;
    for (size_t i = first; i < walk->motion.points.count; i++) {
        struct point2 next = plan_of(walk->motion.points.items[i]);
        sum += winding(from, next, pivot);
        from = next;
    }
    return sum + winding(from, to, pivot);
}

// 0 if both pass the pivot on one side, and positive if the fresh walk has changed to the left.
static int side_change(const struct walk *old, const struct walk *fresh, struct start start,
                       struct point2 pivot)
{
    struct point2 from = plan_of(start.at);
    struct point2 to = plan_of(walk_end(fresh));
    return walk_winding(from, old, walk_next_point(old, start.time_ms), to, pivot) -
           walk_winding(from, fresh, 0, to, pivot);
}

static bool is_free(struct sim *sim, const struct character *character, struct point3 point)
{
    struct nav_agent agent = route_agent(sim, character->radius_mm);
    struct point3 nearest;
    return nav_nearest(sim->nav, &agent, point, 0, &nearest);
}

// Finds the first obstacle that is still there and that the two walks pass on different sides.
static bool find_pivot(struct sim *sim, const struct character *character, struct start start,
                       const struct walk *fresh, struct point3 *pivot)
{
    const struct walk *old = itinerary_at(&character->walks, start.time_ms);
    const struct point3 *points = old->motion.points.items;
    size_t first = walk_next_point(old, start.time_ms);
    for (size_t i = first; i < first + BENDS_EXAMINED && i + 1 < old->motion.points.count; i++) {
        struct point2 bend = plan_of(points[i]);
        struct point2 back = heading_scale(point2_sub(plan_of(points[i - 1]), bend), UNIT_MM);
        struct point2 on = heading_scale(point2_sub(plan_of(points[i + 1]), bend), UNIT_MM);
        struct point2 inward = heading_scale(point2_add(back, on), PIVOT_DEPTH_MM);
        *pivot = at_height(point2_add(bend, inward), points[i].y);
        if (side_change(old, fresh, start, plan_of(*pivot)) != 0 &&
            !is_free(sim, character, *pivot)) {
            return true;
        }
    }
    return false;
}

// The fence crosses the walk square to the line between its ends, and so meets neither.
static struct obstacle fence_across(const struct sim *sim, const struct walk *walk,
                                    struct point3 pivot, bool to_the_left)
{
    const point3_array *points = &walk->motion.points;
    struct point2 chord = point2_sub(plan_of(walk_end(walk)), plan_of(points->items[0]));
    int64_t length_mm = min_i64(walk_length_mm(walk), FENCE_LIMIT_MM);
    return (struct obstacle){
        .shape = sim->fence_shape,
        .at = pivot,
        .sweep = heading_scale(heading_left(chord), to_the_left ? length_mm : -length_mm),
    };
}

void side_keep(struct sim *sim, const struct character *character, struct start start,
               struct walk *walk)
{
    struct point3 pivot;
    if (walk->status != STATUS_REACHED || !find_pivot(sim, character, start, walk, &pivot)) {
        return;
    }
    const struct walk *old = itinerary_at(&character->walks, start.time_ms);
    struct obstacle fence =
        fence_across(sim, walk, pivot, side_change(old, walk, start, plan_of(pivot)) > 0);
    ARRAY_PUSH(sim->scratch.extras, fence);
    struct nav_request request = route_request(sim, character, start.at);
    bool planned = route_plan(sim, &request);
    sim->scratch.extras.count--;
    if (!planned) {
        return;
    }
    struct walk *kept = &sim->scratch.same_side;
    route_adopt(sim, character, start, kept);
    int64_t length_mm = walk_length_mm(walk);
    int64_t allowance_mm = clamp_i64(length_mm / 10, LEAST_SAVING_MM, MOST_SAVING_MM);
    if (kept->status == STATUS_REACHED && walk_length_mm(kept) <= length_mm + allowance_mm &&
        side_change(old, kept, start, plan_of(pivot)) == 0) {
        walk_copy(walk, kept);
    }
}
