#include "nav/planners/enclosure.h"

#include "nav/obstacles/boundary.h"
#include "nav/planners/corner_query.h"

enum {
    // The proof samples the solid beside a walk at this spacing, and at this depth.
    SAMPLE_SPACING_MM = 250,
    SAMPLE_DEPTH_MM = 3,
    // A shorter stretch lies within the rounding of its neighbours.
    LEAST_STRETCH_MM = 20,
    // From one sample to the next, a floor rises or falls by less than this.
    SAMPLE_RISE_MM = 1000,
    // The proof gives up after this many steps, since the search would then be quicker.
    STEP_LIMIT = 600,
};

// Is the floor at about `*y` missing at a point, or covered? If it is there, `*y` follows it.
static bool is_solid_at(struct world_view *view, struct point2 point, int32_t *y)
{
    int64_t least_mm = SAMPLE_RISE_MM;
    int32_t before = *y;
    view->places.count = 0;
    view->terrain->locate(view->terrain, point, &view->places);
    budget_spend(view->budget, 1);
    for (size_t i = 0; i < view->places.count; i++) {
        int64_t rise_mm = llabs((int64_t)view->places.items[i].at.y - before);
        if (rise_mm < least_mm) {
            least_mm = rise_mm;
            *y = view->places.items[i].at.y;
        }
    }
    return least_mm == SAMPLE_RISE_MM || view_cover(view, at_height(point, *y));
}

static bool is_solid_beside(struct world_view *view, struct point3 from, struct point3 to,
                            enum side solid)
{
    int64_t length_mm = xz_distance_mm(from, to);
    if (length_mm < LEAST_STRETCH_MM) {
        return true;
    }
    struct point2 heading = point2_sub(xz_of(to), xz_of(from));
    struct point2 aside =
        point2_between((struct point2){0, 0}, (struct point2){heading.z, -heading.x},
                       (int64_t)solid * SAMPLE_DEPTH_MM, length_mm);
    int64_t count = 1 + length_mm / SAMPLE_SPACING_MM;
    int32_t y = from.y;
    for (int64_t i = 0; i < count; i++) {
        struct point2 point = point2_between(xz_of(from), xz_of(to), 2 * i + 1, 2 * count);
        if (!is_solid_at(view, point2_add(point, aside), &y)) {
            return false;
        }
    }
    return true;
}

static bool is_solid_along(struct world_view *view, const struct tracer *tracer)
{
    const struct waypoint *trail = tracer->trail.items;
    size_t skip = 0;
    for (size_t i = 1; i < tracer->trail.count; i++) {
        if (skip < tracer->skips.count && tracer->skips.items[skip].next_turn == i) {
            skip++;
        } else if (!is_solid_beside(view, trail[i - 1].place.at, trail[i].place.at,
                                    tracer->solid)) {
            return false;
        }
    }
    return true;
}

// Has the latest detour walked a closed curve that nobody can cross?
static bool is_closed(struct query_context *context)
{
    const struct tracer *tracers = context->detour.tracers;
    if (!context->detour.have_met) {
        return false;
    }
    // The tracers have just walked the same stretch as seen from above, each from its own end.
    int32_t first_y = ARRAY_LAST(tracers[0].trail).place.at.y;
    int32_t second_y = tracers[1].trail.items[tracers[1].trail.count - 2].place.at.y;
    return terrain_same_floor(context->view.terrain, first_y, second_y) &&
           is_solid_along(&context->view, &tracers[0]) &&
           is_solid_along(&context->view, &tracers[1]);
}

struct proof {
    struct query_context *context;
    // A place on the start's side of the first closed walk.
    struct place from;
    struct bounds blockers;
    int64_t last_step;
    bool has_failed;
};

static bool is_in_part(void *user_data, uint32_t cell)
{
    const struct proof *proof = user_data;
    const uint32_t *parts = corners_of(proof->context)->bake->navmesh.parts;
    return parts[cell] == parts[proof->from.cell];
}

// Once the proof has failed, this accepts anything, which ends the search for the nearest place.
static bool is_reachable(void *user_data, struct place place)
{
    struct proof *proof = user_data;
    struct query_context *context = proof->context;
    if (proof->has_failed || context_steps(context) > proof->last_step ||
        !router_find_on_ground(&corners_of(context)->router, proof->from, place, &context->route)) {
        proof->has_failed = true;
        return true;
    }
    if (context_detour(context) <= DETOUR_FOUND) {
        return true;
    }
    proof->has_failed = !is_closed(context);
    if (!proof->has_failed) {
        proof->blockers =
            bounds_union(proof->blockers,
                         boundary_blockers(&context->detour, &context->view, xz_of(proof->from.at),
                                           bounds_around(xz_of(place.at), 0)));
    }
    return proof->has_failed;
}

bool enclosure_prove(struct query_context *context, struct point3 goal, struct enclosure *enclosure)
{
    const struct navmesh *navmesh = &corners_of(context)->bake->navmesh;
    struct place start = context->route.items[0].place;
    if (!navmesh->is_planar[navmesh->parts[start.cell]] || !is_closed(context)) {
        return false;
    }
    // Detours from the walk's own start are short, and meet no object by the way.
    struct proof proof = {context, .blockers = BOUNDS_EMPTY,
                          .last_step = context_steps(context) + STEP_LIMIT};
    const struct waypoint *trail = context->detour.tracers[0].trail.items;
    if (!view_settle(&context->view, trail[0].place.at, waypoint_xz(&trail[1]), &proof.from)) {
        return false;
    }
    struct nearest_request request = {
        .point = goal,
        .range_mm = distance3_mm(proof.from.at, goal) + 2 * (int64_t)SAMPLE_DEPTH_MM,
        .may_hold = is_in_part,
        .accepts = is_reachable,
        .user_data = &proof,
    };
    if (!nearest_find(&context->nearest, &context->view, &request, &enclosure->nearest) ||
        proof.has_failed) {
        return false;
    }
    enclosure->blockers = bounds_union(proof.blockers, bounds_nearer(goal, enclosure->nearest.at));
    return true;
}
