#include "nav/query/snap.h"

#include "world/topmost.h"

enum {
    // However small the object that covers it, a character looks this far for a way out.
    STEP_OUT_RANGE_MM = 16 * 1000
};

// Which links and cells a search for the nearest spot may take.
struct snap_filter {
    struct query_context *context;
    uint32_t island;
    // Unless this is ANY, only this object's links count, with the steps from them to the ground.
    uint32_t object;
    struct place origin;
};

#define ANY UINT32_MAX

static int64_t rise_between(int32_t a_y, int32_t b_y)
{
    return llabs((int64_t)a_y - b_y);
}

static bool is_on_island(void *user_data, uint32_t cell)
{
    const struct snap_filter *filter = user_data;
    const struct query_context *context = filter->context;
    return context->level->planner->island_of(context->planner_state, cell) == filter->island;
}

static bool is_in_sight(void *user_data, struct place place)
{
    const struct snap_filter *filter = user_data;
    struct query_context *context = filter->context;
    // Static objects that are not baked into the ground are walls all the same.
    if (!context->level->planner->bakes_static_objects &&
        !view_cover(&context->statics, filter->origin.at)) {
        return view_sees(&context->statics, filter->origin, place);
    }
    return terrain_sees(context->bare.terrain, filter->origin, place);
}

static bool is_on_own_floor(void *user_data, struct place place)
{
    const struct snap_filter *filter = user_data;
    int64_t run_mm = fixed_sqrt(distance_squared(xz_of(place.at), xz_of(filter->origin.at)));
    return rise_between(place.at.y, filter->origin.at.y) <=
           (filter->context->bare.terrain->is_flat ? 0 : ENTRANCE_HEIGHT_MM + run_mm);
}

// An agent whose own floor has no room nearby may take another floor, but not one a whole storey
// away.
static bool is_within_a_jump(void *user_data, struct place place)
{
    const struct snap_filter *filter = user_data;
    return rise_between(place.at.y, filter->origin.at.y) <= NAV_START_RANGE_MM;
}

// Returns the part of a link on which the spot nearest to a point may lie. Of a jump or a drop that
// is only the nearer end.
static struct leg standing_room(const struct links *links, const struct baked_link *link,
                                struct point3 point)
{
    struct leg leg = link_leg(links, link);
    if (link_is_airborne(link)) {
        bool is_first = distance3_squared(leg.from, point) <= distance3_squared(leg.to, point);
        leg.from = leg.to = is_first ? leg.from : leg.to;
    }
    return leg;
}

// Replaces `spot` with a free one on an open link, if one is nearer than `*best_squared`.
static void try_links(const struct snap_filter *filter, struct world_view *view,
                      const struct nearest_request *request, int64_t *best_squared,
                      struct waypoint *spot)
{
    struct query_context *context = filter->context;
    const struct links *links = context->level->links;
    struct point2 centre = xz_of(request->point);
    index_array *near = &context->link_scratch.links;
    links_near(links, centre, centre, min_i64(request->range_mm, fixed_sqrt(*best_squared) + 1),
               near);
    for (size_t n = 0; n < near->count; n++) {
        uint32_t i = near->items[n];
        budget_spend_overhead(view->budget, 2);
        const struct baked_link *link = &links->items.items[i];
        bool is_own = link->object == filter->object;
        if ((filter->island != ANY &&
             context->level->link_node_islands[link->from] != filter->island) ||
            (filter->object != ANY && !is_own && link->number != NAV_NO_LINK) ||
            (!is_own && !filter_admits(&context->filter, link))) {
            continue;
        }
        struct point3 point = request->point;
        point.y = request->any_height ? link_foot(links, link, point).y : point.y;
        struct leg leg = standing_room(links, link, point);
        int64_t squared = *best_squared;
        struct point3 at;
        if (link_nearest_free(&context->link_scratch, view, &leg, point, &squared, &at) &&
            distance_squared(xz_of(at), xz_of(point)) <= request->range_mm * request->range_mm) {
            *best_squared = squared;
            *spot = waypoint_on_link(at, i);
        }
    }
}

// Returns the squared distance to the spot found, or INT64_MAX.
static int64_t try_ground(struct query_context *context, struct world_view *view,
                          const struct nearest_request *request, struct waypoint *spot)
{
    struct place place;
    if (nearest_find(&context->nearest, view, request, &place)) {
        *spot = waypoint_on_ground(place);
    }
    return context->nearest.best_squared;
}

// Someone who is passing an object on a link may have been rounded to just inside it.
static bool nudge_out(struct world_view *view, struct waypoint *spot)
{
    for (int i = 1; i < NUDGE_COUNT; i++) {
        struct point3 at = point_nudged(spot->place.at, i);
        if (!view_cover(view, at)) {
            spot->place.at = at;
            return true;
        }
    }
    return false;
}

// Ranks the floors and links that a point might stand on, each of which makes a claim. The claim
// that is nearest in height wins. The earlier of two equal claims wins, so walkable ground wins a
// tie.
struct ranking {
    struct point3 point;
    struct snap best;
    // The height difference of the best claim, or INT64_MAX until there is one.
    int64_t away_mm;
};

static inline void claim(struct ranking *ranking, struct snap snap, int64_t advantage_mm)
{
    int64_t away_mm = rise_between(snap.point.y, ranking->point.y) - advantage_mm;
    if (away_mm < ranking->away_mm) {
        ranking->best = snap;
        ranking->away_mm = away_mm;
    }
}

static struct snap snap_at(struct waypoint spot)
{
    return (struct snap){
        .point = spot.place.at, .has_floor = true, .is_placed = true, .spot = spot};
}

static bool is_on_link(const struct snap *snap)
{
    return snap->is_placed && snap->spot.place.cell == NO_CELL;
}

static void claim_for_floor(struct ranking *ranking, int32_t y)
{
    claim(ranking, (struct snap){.point = at_height(xz_of(ranking->point), y), .has_floor = true},
          0);
}

// A floor also claims the points in its margins and its static objects, but not from its own
// ground.
static void claim_for_margin(struct query_context *context, struct ranking *ranking)
{
    const struct terrain *terrain = context->bare.terrain;
    const struct snap *best = &ranking->best;
    if (best->is_placed && (context->level->single_floor ||
                            terrain_same_floor(terrain, best->point.y, ranking->point.y))) {
        return;
    }
    int32_t y = 0;
    if (world_floor_near(context->level->world, ranking->point, &y) &&
        !(best->is_placed && terrain_same_floor(terrain, y, best->point.y))) {
        claim_for_floor(ranking, y);
    }
}

// Rounding can put someone who walks along a floor's rim just off it, over another floor.
static void claim_for_rim(struct query_context *context, struct ranking *ranking)
{
    struct nearest_request touching = {.point = ranking->point, .range_mm = TOUCHING_MM};
    struct waypoint navmesh = {0};
    if (ranking->point.y != POINT_TOPMOST && ranking->away_mm > ENTRANCE_HEIGHT_MM &&
        try_ground(context, &context->bare, &touching, &navmesh) <=
            (int64_t)ENTRANCE_HEIGHT_MM * ENTRANCE_HEIGHT_MM) {
        claim_for_floor(ranking, navmesh.place.at.y);
    }
}

// How much nearer in height a floor must be than a link, to keep a point that both claim. A floor
// that is blocked gives way to a link's own line, as water does to a bridge, but not to its strip:
// someone who is passing an object is at the link's height already, so the strip only wins a tie.
static int64_t floor_handicap(struct query_context *context, const struct snap *snap,
                              const struct waypoint *on_link)
{
    const struct links *links = context->level->links;
    struct nearest_request touching = {.point = snap->point, .range_mm = TOUCHING_MM};
    struct waypoint navmesh = {0};
    if (snap->is_placed ||
        try_ground(context, &context->bare, &touching, &navmesh) <= TOUCHING_MM * TOUCHING_MM) {
        return 0;
    }
    const struct baked_link *link = &links->items.items[on_link->link];
    if (!link_is_off_line(links, link, on_link->place.at)) {
        return context->view.headroom_mm;
    }
    // No way round an object goes through a static one, unless that is the link's own.
    const struct obstacle_piece *wall = view_cover(&context->statics, on_link->place.at);
    if (wall && wall->object != link->object) {
        return 0;
    }
    struct waypoint nudged = *on_link;
    bool is_free =
        !view_cover(&context->view, nudged.place.at) || nudge_out(&context->view, &nudged);
    return is_free && filter_admits(&context->filter, link) ? 1 : 0;
}

// Ranks all that a point might stand on, given the places of the ground at it.
static struct snap rank_claims(struct query_context *context, struct point3 point,
                               enum link_contact contact)
{
    const struct links *links = context->level->links;
    const place_array *places = &context->bare.places;
    struct ranking ranking = {point, {.point = point}, INT64_MAX};
    const struct snap *best = &ranking.best;
    for (size_t i = 0; i < places->count; i++) {
        claim(&ranking, snap_at(waypoint_on_ground(places->items[i])), 0);
    }
    claim_for_margin(context, &ranking);
    claim_for_rim(context, &ranking);
    if (best->is_placed && point.y == POINT_TOPMOST) {
        return *best;
    }
    struct waypoint spot;
    if (link_locate(&context->link_scratch, links, &context->filter, point, contact, &spot)) {
        claim(&ranking, snap_at(spot), best->has_floor ? floor_handicap(context, best, &spot) : 0);
    }
    if (best->has_floor && !is_on_link(best) && point.y != POINT_TOPMOST &&
        ranking.away_mm > ENTRANCE_HEIGHT_MM &&
        link_is_beside(&context->link_scratch, links, point, BESIDE_LINK_MM, ranking.away_mm)) {
        return (struct snap){.point = point, .is_beside_link = true};
    }
    return *best;
}

// Most points lie right on the ground, and then nothing else has a chance. Where there is no link,
// the same holds for a point that is only a little off it.
struct snap snap_find(struct query_context *context, struct point3 point, enum link_contact contact)
{
    struct terrain *terrain = context->bare.terrain;
    place_array *places = &context->bare.places;
    places->count = 0;
    terrain->locate(terrain, xz_of(point), places);
    const struct place *nearest = NULL;
    int64_t limit_mm = context->level->links->items.count > 0
                           ? 0
                           : min_i64(terrain->same_floor_mm, ENTRANCE_HEIGHT_MM);
    for (size_t i = 0; i < places->count; i++) {
        int64_t away_mm = rise_between(places->items[i].at.y, point.y);
        if (away_mm <= limit_mm) {
            nearest = &places->items[i];
            limit_mm = away_mm - 1;
        }
    }
    return nearest ? snap_at(waypoint_on_ground(*nearest)) : rank_claims(context, point, contact);
}

// Says whether a point is in the outline of any object of a view, at whatever height.
static bool is_in_outline(struct world_view *view, struct point2 point)
{
    struct passage passage;
    view_gather_bounds(view, bounds_around(point, 0), &view->found);
    for (size_t i = 0; i < view->found.count; i++) {
        if (piece_clip(view->found.items[i], point, point, &passage)) {
            return true;
        }
    }
    return false;
}

// Says whether a strip could have a better claim to a goal than `plain`, which ignores strips.
static bool may_be_in_strip(struct query_context *context, struct point3 point,
                            const struct snap *plain)
{
    if (context->level->links->items.count == 0) {
        return false;
    }
    if (point.y == POINT_TOPMOST) {
        return !plain->has_floor && !is_in_outline(&context->statics, xz_of(point));
    }
    return !plain->is_placed ||
           rise_between(plain->point.y, point.y) > (is_on_link(plain) ? ENTRANCE_HEIGHT_MM : 0);
}

// The strip round a link's ends takes no goal, since it may lie beside the next link, which may be
// closed.
struct snap snap_find_goal(struct query_context *context, struct point3 point)
{
    struct snap plain = snap_find(context, point, LINK_CONTACT_LINE);
    if (!may_be_in_strip(context, point, &plain)) {
        return plain;
    }
    struct snap beside = snap_find(context, point, LINK_CONTACT_SIDE);
    if (!is_on_link(&beside) ||
        (point.y != POINT_TOPMOST && rise_between(beside.point.y, point.y) > ENTRANCE_HEIGHT_MM)) {
        return plain;
    }
    const struct baked_link *link = &context->level->links->items.items[beside.spot.link];
    if (!link_strip_is_clear(&context->statics, link, beside.point, beside.point)) {
        return plain;
    }
    // Even an agent that is on a closed link may not step into its strip.
    beside.is_placed = filter_admits(&context->filter, link);
    return beside;
}

static int64_t range_round(const struct obstacle_piece *piece)
{
    int64_t across_mm = fixed_sqrt(distance_squared(piece->bounds.min, piece->bounds.max));
    return max_i64(STEP_OUT_RANGE_MM, 2 * across_mm);
}

static int64_t start_range(struct query_context *context, const struct snap *snap)
{
    int64_t radius_mm = context->view.set->radius_mm;
    if (!snap->has_floor) {
        return NAV_START_RANGE_MM + radius_mm;
    }
    const struct obstacle_piece *cover = view_cover(&context->statics, snap->point);
    // The range allows for a mitre, where a margin is widest.
    return cover ? range_round(cover) : NAV_START_RANGE_MM + radius_mm + radius_mm / 2;
}

// A ledge is too small to stand on, so a point on one has no floor of its own to keep to.
static bool keeps_to_floor(const struct query_context *context, const struct snap *snap)
{
    const struct mesh_ground *ground = context->level->world->mesh_ground;
    return snap->has_floor &&
           !(ground && mesh_is_ledge(ground, snap->point, context->view.set->radius_mm));
}

// Finds the nearest spot that is free in `view`, for a point that is on no ground.
static bool step_onto_ground(struct query_context *context, struct world_view *view,
                             const struct snap *snap, int64_t range_mm, struct waypoint *spot)
{
    struct snap_filter filter = {context, ANY, ANY, {snap->point, NO_CELL}};
    struct nearest_request request = {
        .point = snap->point,
        .any_height = snap->point.y == POINT_TOPMOST,
        .range_mm = range_mm < 0 ? start_range(context, snap) : range_mm,
        .accepts = keeps_to_floor(context, snap) ? is_on_own_floor : NULL,
        .user_data = &filter,
    };
    int64_t squared = try_ground(context, view, &request, spot);
    if (squared == INT64_MAX && request.accepts) {
        request.accepts = is_within_a_jump;
        squared = try_ground(context, view, &request, spot);
    }
    if (range_mm < 0 && !snap->has_floor) {
        request.range_mm = NAV_START_RANGE_MM;
    }
    try_links(&filter, view, &request, &squared, spot);
    return squared < INT64_MAX;
}

static bool step_from_under(struct query_context *context, int64_t range_mm, struct waypoint *spot)
{
    // What is in sight is on the same island. A grid's islands may be stale, and are not asked.
    uint32_t island =
        context->level->planner->bakes_static_objects ? context_island(context, spot) : ANY;
    struct snap_filter filter = {context, island, ANY, spot->place};
    struct nearest_request request = {
        .point = spot->place.at,
        .range_mm = range_mm,
        .may_hold = context->level->planner->bakes_static_objects ? is_on_island : NULL,
        .accepts = is_in_sight,
        .user_data = &filter,
    };
    if (spot->place.cell == NO_CELL) {
        if (nudge_out(&context->view, spot)) {
            return true;
        }
        int64_t squared = INT64_MAX;
        filter.object = context->level->links->items.items[spot->link].object;
        try_links(&filter, &context->view, &request, &squared, spot);
        if (squared < INT64_MAX) {
            return true;
        }
        request.accepts = NULL;
    }
    return try_ground(context, &context->view, &request, spot) < INT64_MAX;
}

bool snap_place(struct query_context *context, const struct snap *snap, struct waypoint *spot)
{
    *spot = snap->spot;
    return snap->is_placed || step_onto_ground(context, &context->bare, snap, -1, spot);
}

enum step_out snap_step_out(struct query_context *context, const struct snap *snap,
                            int64_t range_mm, struct waypoint *spot, struct bounds *blockers)
{
    if (!snap_place(context, snap, spot)) {
        return STEP_OUT_NO_GROUND;
    }
    struct point3 from = snap->point;
    from.y = snap->has_floor ? from.y : spot->place.at.y;
    bool is_there = points_touch(from, spot->place.at);
    if (range_mm >= 0 && xz_distance_mm(from, spot->place.at) > range_mm) {
        return STEP_OUT_NO_GROUND;
    }
    const struct obstacle_piece *cover = view_cover(&context->view, spot->place.at);
    if (!cover && (is_there || !context->view.has_pieces)) {
        return STEP_OUT_FREE;
    }
    if (range_mm < 0) {
        range_mm =
            xz_distance_mm(from, spot->place.at) + (cover ? range_round(cover) : STEP_OUT_RANGE_MM);
    }
    if (cover && is_there && spot->place.cell == NO_CELL && nudge_out(&context->view, spot)) {
        return STEP_OUT_FREE;
    }
    bool is_out = exit_find(context, from, range_mm, spot);
    *blockers = bounds_union(*blockers, context->exit_search.blockers);
    return is_out ? STEP_OUT_FREE : STEP_OUT_PINNED;
}

bool snap_nearest(struct query_context *context, const struct snap *snap, int64_t range_mm,
                  struct waypoint *spot)
{
    *spot = snap->spot;
    if (!snap->is_placed && !step_onto_ground(context, &context->bare, snap, range_mm, spot)) {
        return false;
    }
    if (!view_cover(&context->view, spot->place.at)) {
        return true;
    }
    // A point that is not on the ground has no side of a wall to keep to. A static object is no
    // ground, even where it is not baked.
    if (!points_touch(snap->point, spot->place.at) ||
        (!context->level->planner->bakes_static_objects &&
         view_cover(&context->statics, spot->place.at))) {
        return step_onto_ground(context, &context->view, snap, range_mm, spot);
    }
    return step_from_under(context, range_mm, spot);
}

struct waypoint snap_target(struct query_context *context, const struct snap *goal,
                            const struct waypoint *start)
{
    struct snap_filter filter = {context, context_island(context, start), ANY, start->place};
    if (goal->is_placed && context_island(context, &goal->spot) == filter.island &&
        !view_cover(&context->view, goal->point)) {
        return goal->spot;
    }
    int64_t start_squared = distance3_squared(start->place.at, goal->point);
    struct nearest_request request = {
        .point = goal->point,
        .range_mm = fixed_sqrt(start_squared) + 1,
        .may_hold = is_on_island,
        .user_data = &filter,
    };
    struct waypoint spot = *start;
    int64_t squared = try_ground(context, &context->view, &request, &spot);
    try_links(&filter, &context->view, &request, &squared, &spot);
    return squared < start_squared ? spot : *start;
}
