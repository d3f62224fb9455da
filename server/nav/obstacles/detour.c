#include "nav/obstacles/detour.h"

#include "world/box_tree.h"

enum {
    // Once one tracer has rejoined the route, the other may walk this many times as far.
    OTHER_SIDE_FACTOR = 2,
    STRETCH_LIMIT = 1 << 20,
    // Tracing stops after this many stretches on ground where a closed boundary may prove nothing.
    UNSURE_STRETCH_LIMIT = 1024,
    LEGS_PER_BLOCK = 16,
};

// A point of the route: part of the way along the leg that leaves waypoint `leg`.
struct position {
    size_t leg;
    struct fraction at;
    uint32_t cell;
};

enum progress {
    PROGRESS_WALKING,
    PROGRESS_THROUGH,
    // The tracer is back where it started.
    PROGRESS_ROUND,
    PROGRESS_STUCK,
};

struct tracing {
    struct tracer *tracer;
    enum progress progress;
    struct position exit;
};

struct detour_state {
    struct detour *detour;
    struct world_view *view;
    const struct waypoint *route;
    size_t count;
    waypoint_array *walk;
    struct position position;
    // The leg whose pieces the detour has, or SIZE_MAX.
    size_t gathered_leg;
};

static struct point2 route_point(const struct detour_state *run, size_t index)
{
    return waypoint_xz(&run->route[index]);
}

static struct place place_at(const struct detour_state *run, struct position position)
{
    struct terrain *terrain = run->view->terrain;
    struct point2 point = fraction_point(route_point(run, position.leg),
                                         route_point(run, position.leg + 1), position.at);
    return (struct place){at_height(point, terrain->height(terrain, position.cell, point)),
                          position.cell};
}

static void bound_blocks(struct detour_state *run)
{
    for (size_t first = 0; first + 1 < run->count; first += LEGS_PER_BLOCK) {
        struct bounds bounds = bounds_of(route_point(run, first), route_point(run, first));
        for (size_t i = first + 1; i <= first + LEGS_PER_BLOCK && i < run->count; i++) {
            bounds = bounds_include(bounds, route_point(run, i));
        }
        ARRAY_PUSH(run->detour->blocks, bounds);
    }
}

// Does a stretch cross a leg of the route? If so, `at` is where on the leg.
static bool crosses(const struct stretch *stretch, struct point2 a, struct point2 b,
                    struct fraction *at)
{
    if (sign_of(turn(stretch->from, stretch->to, a)) ==
        sign_of(turn(stretch->from, stretch->to, b))) {
        return false;
    }
    struct fraction along = fraction_at_crossing(stretch->from, stretch->to, a, b);
    *at = fraction_at_crossing(a, b, stretch->from, stretch->to);
    return !fraction_less(along, stretch->start) && !fraction_less(stretch->end, along);
}

// Finds the cell of a crossing, and whether the tracer is on that floor and not above or below it.
static bool meets_route(const struct detour_state *run, const struct tracer *tracer,
                        uint32_t stretch_cell, struct position *position)
{
    struct terrain *terrain = run->view->terrain;
    struct point2 a = route_point(run, position->leg);
    struct point2 b = route_point(run, position->leg + 1);
    const struct stretch *stretch = &tracer->stretch;
    struct fraction along = fraction_at_crossing(stretch->from, stretch->to, a, b);
    position->cell = terrain->walk(terrain, stretch_cell, stretch->from, stretch->to, along).cell;
    if (terrain->is_flat) {
        return true;
    }
    struct position on_route = *position;
    on_route.cell =
        terrain->walk(terrain, run->route[position->leg].place.cell, a, b, position->at).cell;
    return terrain_same_floor(terrain, place_at(run, on_route).at.y, place_at(run, *position).at.y);
}

// Looks for the farthest point of the route that the latest stretch touches.
static void check_stretch(struct detour_state *run, struct tracing *tracing, uint32_t stretch_cell,
                          bool has_left)
{
    struct tracer *tracer = tracing->tracer;
    const struct stretch *stretch = &tracer->stretch;
    struct position entry = run->position;
    struct bounds bounds = bounds_of(stretch->from, stretch->to);
    for (size_t leg = run->count - 1; leg-- > entry.leg;) {
        if (!box_meets(bounds, NULL, run->detour->blocks.items[leg / LEGS_PER_BLOCK])) {
            leg -= leg % LEGS_PER_BLOCK;
            continue;
        }
        struct point2 a = route_point(run, leg);
        struct point2 b = route_point(run, leg + 1);
        struct position touch = {.leg = leg};
        if (!box_meets(bounds, NULL, bounds_of(a, b)) || !crosses(stretch, a, b, &touch.at)) {
            continue;
        }
        if (leg == entry.leg && !fraction_less(entry.at, touch.at)) {
            bool faces_route =
                tracer->solid * cross(point2_sub(stretch->to, stretch->from), point2_sub(b, a)) > 0;
            if (has_left && faces_route && !fraction_less(touch.at, entry.at)) {
                tracing->progress = PROGRESS_ROUND;
            }
        } else if (meets_route(run, tracer, stretch_cell, &touch)) {
            tracing->progress = PROGRESS_THROUGH;
            tracing->exit = touch;
            ARRAY_LAST(tracer->trail) = waypoint_on_ground(place_at(run, touch));
            ARRAY_LAST(tracer->trail).rounded = true;
            return;
        }
    }
}

static void explain_stretch(struct nav_explanation *explanation, const struct tracer *tracer)
{
    const struct stretch *stretch = &tracer->stretch;
    const struct waypoint *end = &ARRAY_LAST(tracer->trail);
    ARRAY_PUSH(explanation->merged, (struct nav_segment){end[-1].place.at, end->place.at});
    if (stretch->hits_wall) {
        int32_t y = end->place.at.y;
        struct nav_segment edge = {at_height(stretch->from, y), at_height(stretch->to, y)};
        ARRAY_PUSH(explanation->impassable, edge);
    }
}

static void advance(struct detour_state *run, struct tracing *tracing)
{
    struct tracer *tracer = tracing->tracer;
    uint32_t cell = tracer->leg.cell;
    bool has_left = tracer->length > 0;
    size_t turns = tracer->trail.count;
    tracer_step(tracer, run->view);
    tracing->progress = tracer->stuck ? PROGRESS_STUCK : PROGRESS_WALKING;
    // The route stays on the ground, so it can only come out of the solid across an object's edge.
    if (tracer->trail.count > turns && tracer->stretch.on_piece) {
        check_stretch(run, tracing, cell, has_left);
        if (run->detour->explanation) {
            explain_stretch(run->detour->explanation, tracer);
        }
    }
}

// Is a fraction of an edge the same point as another of that edge reversed?
static bool mirrors(struct fraction a, struct fraction b)
{
    return (int128)a.over * b.under == (int128)(b.under - b.over) * a.under;
}

// Says whether both tracers have just walked the same stretch.
static bool have_met(const struct tracer *a, const struct tracer *b)
{
    const struct stretch *ours = &a->stretch;
    const struct stretch *theirs = &b->stretch;
    return point2_equal(ours->from, theirs->to) && point2_equal(ours->to, theirs->from) &&
           fraction_less(ours->start, ours->end) && mirrors(ours->start, theirs->end) &&
           mirrors(ours->end, theirs->start);
}

// Returns the side whose tracer should take the next step, or NULL if neither should.
static struct tracing *next_tracing(struct tracing tracings[2])
{
    struct tracing *next = NULL;
    for (int i = 0; i < 2; i++) {
        const struct tracing *other = &tracings[1 - i];
        int64_t length = tracings[i].tracer->length;
        bool outdone = other->progress == PROGRESS_ROUND ||
                       (other->progress == PROGRESS_THROUGH &&
                        length > OTHER_SIDE_FACTOR * other->tracer->length);
        if (tracings[i].progress == PROGRESS_WALKING && !outdone &&
            (!next || length < next->tracer->length)) {
            next = &tracings[i];
        }
    }
    return next;
}

// Runs both tracers. Returns true if together they walked a closed boundary.
static bool trace(struct detour_state *run, struct tracing tracings[2])
{
    const struct terrain *terrain = run->view->terrain;
    int limit = terrain->is_flat && terrain->wall_beside ? STRETCH_LIMIT : UNSURE_STRETCH_LIMIT;
    struct tracing *tracing = next_tracing(tracings);
    for (int stretches = 0; tracing && stretches < limit; stretches++) {
        const struct tracing *other = tracing == &tracings[0] ? &tracings[1] : &tracings[0];
        if (!tracer_skip(tracing->tracer, run->view, other->tracer)) {
            advance(run, tracing);
        }
        run->detour->have_met = have_met(tracings[0].tracer, tracings[1].tracer);
        if (tracing->progress == PROGRESS_ROUND || run->detour->have_met) {
            return true;
        }
        tracing = next_tracing(tracings);
    }
    return false;
}

// Estimates the cost to the end of a leg on this side, from the hull of the tracer's trail and the
// rest of the route.
static int64_t estimate(struct detour_state *run, const struct tracing *tracing, size_t last_leg)
{
    waypoint_array *hull = &run->detour->hull;
    const waypoint_array *trail = &tracing->tracer->trail;
    hull->count = 0;
    ARRAY_PUSH(*hull, ARRAY_LAST(*run->walk));
    for (size_t i = 0; i <= trail->count; i++) {
        const struct waypoint *next =
            i < trail->count ? &trail->items[i] : &run->route[tracing->exit.leg + 1];
        while (hull->count > 1 &&
               tracing->tracer->solid * turn(waypoint_xz(&hull->items[hull->count - 2]),
                                             waypoint_xz(&ARRAY_LAST(*hull)), waypoint_xz(next)) <=
                   0) {
            hull->count--;
        }
        ARRAY_PUSH(*hull, *next);
    }
    int64_t cost = waypoints_cost(hull);
    for (size_t i = tracing->exit.leg + 2; i <= last_leg + 1; i++) {
        cost += cost_between(route_point(run, i - 1), route_point(run, i));
    }
    return cost;
}

static const struct tracing *better_tracing(struct detour_state *run,
                                            const struct tracing tracings[2])
{
    if (tracings[0].progress != PROGRESS_THROUGH) {
        return tracings[1].progress == PROGRESS_THROUGH ? &tracings[1] : NULL;
    }
    if (tracings[1].progress != PROGRESS_THROUGH) {
        return &tracings[0];
    }
    size_t leg =
        tracings[0].exit.leg > tracings[1].exit.leg ? tracings[0].exit.leg : tracings[1].exit.leg;
    return estimate(run, &tracings[1], leg) < estimate(run, &tracings[0], leg) ? &tracings[1]
                                                                               : &tracings[0];
}

static enum detour_result go_round(struct detour_state *run, const struct leg *leg,
                                   const struct passage *entry)
{
    struct terrain *terrain = run->view->terrain;
    struct nav_explanation *explanation = run->detour->explanation;
    if (run->detour->blocks.count == 0) {
        bound_blocks(run);
    }
    run->position.at = entry->in;
    run->position.cell =
        terrain->walk(terrain, leg->cell, xz_of(leg->from), xz_of(leg->to), entry->in).cell;
    struct tracing tracings[2];
    for (int i = 0; i < 2; i++) {
        tracings[i] = (struct tracing){.tracer = &run->detour->tracers[i]};
        tracings[i].tracer->solid = i == 0 ? SIDE_RIGHT : SIDE_LEFT;
        tracer_start(tracings[i].tracer, run->view, leg, entry, run->position.cell);
    }
    bool went_all_round = trace(run, tracings);
    if (explanation) {
        ARRAY_PUSH(explanation->crossings, place_at(run, run->position).at);
    }
    const struct tracing *tracing = better_tracing(run, tracings);
    if (!tracing) {
        return went_all_round && terrain->is_flat ? DETOUR_CUT_OFF : DETOUR_UNSURE;
    }
    run->detour->have_met = false;
    tracer_unfold(tracing->tracer, terrain, run->walk);
    run->position = tracing->exit;
    if (explanation) {
        ARRAY_PUSH(explanation->crossings, place_at(run, run->position).at);
    }
    return DETOUR_FOUND;
}

// A leg through clutter is taken up again after each group of objects, so its pieces are gathered
// only once.
static bool find_entry(struct detour_state *run, const struct leg *leg, struct passage *entry)
{
    piece_list *ahead = &run->detour->ahead;
    if (run->gathered_leg != run->position.leg) {
        run->gathered_leg = run->position.leg;
        view_gather(run->view, (struct point2[2]){xz_of(leg->from), xz_of(leg->to)}, 2, ahead);
    } else {
        budget_spend_overhead(run->view->budget, (int64_t)ahead->count / 2);
    }
    return view_first_of(run->view, leg, ahead, entry);
}

enum detour_result detour_run(struct detour *detour, struct world_view *view,
                              const struct waypoint *route, size_t count, waypoint_array *walk)
{
    struct detour_state run = {
        detour, view, route, count, walk, {0, FRACTION_ZERO, route->place.cell}, SIZE_MAX};
    enum detour_result result = DETOUR_CLEAR;
    detour->blocks.count = 0;
    detour->have_met = false;
    while (run.position.leg + 1 < count && result <= DETOUR_FOUND) {
        const struct waypoint *next = &route[run.position.leg + 1];
        struct leg leg = {next[-1].place.at, next->place.at, run.position.at, run.position.cell};
        struct passage entry;
        if (!find_entry(&run, &leg, &entry)) {
            bool is_whole_leg = !ARRAY_LAST(*walk).rounded;
            ARRAY_PUSH(*walk, *next);
            ARRAY_LAST(*walk).is_checked = is_whole_leg;
            run.position = (struct position){run.position.leg + 1, FRACTION_ZERO, next->place.cell};
        } else if (fraction_less(entry.in, leg.start)) {
            result = DETOUR_UNSURE;
        } else {
            result = go_round(&run, &leg, &entry);
        }
    }
    return result;
}

void detour_finish(struct detour *detour)
{
    tracer_finish(&detour->tracers[0]);
    tracer_finish(&detour->tracers[1]);
    ARRAY_FREE(detour->hull);
    ARRAY_FREE(detour->ahead);
    ARRAY_FREE(detour->blocks);
}
