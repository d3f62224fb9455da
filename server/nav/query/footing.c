#include "nav/query/footing.h"

#include "world/topmost.h"

enum {
    // However small the object that covers it, a character looks this far for a way out.
    STEP_OUT_RANGE_MM = 16 * 1000
};

// Which links and cells a search for the nearest spot may take.
struct filter {
    struct setting *setting;
    uint32_t island;
    // Only links of this object, and the steps from them to the ground.
    uint32_t object;
    struct place origin;
};

#define ANY UINT32_MAX

static int64_t rise_between(int32_t a_y, int32_t b_y)
{
    return llabs((int64_t)a_y - b_y);
}

static bool is_on_island(void *context, uint32_t cell)
{
    const struct filter *filter = context;
    const struct land *land = &filter->setting->land;
    return land->island_of(land->context, cell) == filter->island;
}

static bool is_in_sight(void *context, struct place place)
{
    const struct filter *filter = context;
    struct setting *setting = filter->setting;
    // Static objects that are not baked into the ground are walls all the same.
    if (!setting->atlas && !view_cover(&setting->statics, filter->origin.at)) {
        return view_sees(&setting->statics, filter->origin, place);
    }
    return terrain_sees(setting->bare.terrain, filter->origin, place);
}

static bool is_on_own_floor(void *context, struct place place)
{
    const struct filter *filter = context;
    int64_t run_mm = fixed_sqrt(distance_squared(plan_of(place.at), plan_of(filter->origin.at)));
    return rise_between(place.at.y, filter->origin.at.y) <=
           (filter->setting->bare.terrain->level ? 0 : ENTRANCE_HEIGHT_MM + run_mm);
}

// Someone whose own floor has no room nearby may take another, but not a whole storey away.
static bool is_within_a_jump(void *context, struct place place)
{
    const struct filter *filter = context;
    return rise_between(place.at.y, filter->origin.at.y) <= NAV_START_RANGE_MM;
}

// Replaces `spot` with a free one on an open link, if one is nearer than `*best_squared`.
static void try_links(const struct filter *filter, struct view *view,
                      const struct nearest_request *request, int64_t *best_squared,
                      struct waypoint *spot)
{
    struct setting *setting = filter->setting;
    const struct links *links = setting->land.links;
    struct point2 centre = plan_of(request->point);
    index_array *near = &setting->standing.links;
    links_near(links, centre, centre, min_i64(request->range_mm, fixed_sqrt(*best_squared) + 1),
               near);
    for (size_t n = 0; n < near->count; n++) {
        uint32_t i = near->items[n];
        budget_spend_overhead(view->budget, 2);
        const struct link *link = &links->items.items[i];
        bool is_own = link->object == filter->object;
        if ((filter->island != ANY && atlas_link_island(setting->atlas, i) != filter->island) ||
            (filter->object != ANY && !is_own && link->number != NAV_NO_LINK) ||
            (!is_own && !gates_admit(&setting->gates, link))) {
            continue;
        }
        struct leg leg = link_leg(links, link);
        struct point3 point = request->point;
        point.y = request->any_height ? link_foot(links, link, point).y : point.y;
        int64_t squared = *best_squared;
        struct point3 at;
        if (standing_nearest(&setting->standing, view, &leg, point, &squared, &at) &&
            distance_squared(plan_of(at), plan_of(point)) <=
                request->range_mm * request->range_mm) {
            *best_squared = squared;
            *spot = waypoint_on_link(at, i);
        }
    }
}

// Returns the squared distance to the spot found, or INT64_MAX.
static int64_t try_ground(struct setting *setting, struct view *view,
                          const struct nearest_request *request, struct waypoint *spot)
{
    struct place place;
    if (nearest_find(&setting->nearest, view, request, &place)) {
        *spot = waypoint_on_ground(place);
    }
    return setting->nearest.best_squared;
}

// Someone who is passing an object on a link may have been rounded to just inside it.
static bool nudge_out(struct view *view, struct waypoint *spot)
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

// Whatever a point might stand on claims it, and the claim that is nearest in height wins. Of equal
// ones the earlier does, so walkable ground wins a tie.
struct ranking {
    struct point3 point;
    struct footing best;
    // INT64_MAX until there is a claim.
    int64_t away_mm;
};

static inline void claim(struct ranking *ranking, struct footing footing, int64_t advantage_mm)
{
    int64_t away_mm = rise_between(footing.point.y, ranking->point.y) - advantage_mm;
    if (away_mm < ranking->away_mm) {
        ranking->best = footing;
        ranking->away_mm = away_mm;
    }
}

static struct footing footing_at(struct waypoint spot)
{
    return (struct footing){
        .point = spot.place.at, .has_floor = true, .is_placed = true, .spot = spot};
}

static void claim_for_floor(struct ranking *ranking, int32_t y)
{
    claim(ranking,
          (struct footing){.point = at_height(plan_of(ranking->point), y), .has_floor = true}, 0);
}

// A floor also claims the points in its margins and its static objects, but not from its own
// ground.
static void claim_for_margin(struct setting *setting, struct ranking *ranking)
{
    const struct terrain *terrain = setting->bare.terrain;
    const struct footing *best = &ranking->best;
    if (best->is_placed && (setting->land.single_floor ||
                            terrain_same_floor(terrain, best->point.y, ranking->point.y))) {
        return;
    }
    int32_t y = 0;
    if (world_floor_near(setting->land.world, ranking->point, &y) &&
        !(best->is_placed && terrain_same_floor(terrain, y, best->point.y))) {
        claim_for_floor(ranking, y);
    }
}

// Rounding can put someone who walks along a floor's rim just off it, over another floor.
static void claim_for_rim(struct setting *setting, struct ranking *ranking)
{
    struct nearest_request touching = {.point = ranking->point, .range_mm = TOUCHING_MM};
    struct waypoint ground = {0};
    if (ranking->point.y != POINT_TOPMOST && ranking->away_mm > ENTRANCE_HEIGHT_MM &&
        try_ground(setting, &setting->bare, &touching, &ground) <=
            (int64_t)ENTRANCE_HEIGHT_MM * ENTRANCE_HEIGHT_MM) {
        claim_for_floor(ranking, ground.place.at.y);
    }
}

// How much nearer in height a floor must be than a link, to keep a point that both claim. A floor
// that is blocked gives way to a link's own line, as water does to a bridge, but not to its strip:
// someone who is passing an object is at the link's height already, so the strip only wins a tie.
static int64_t floor_handicap(struct setting *setting, const struct footing *footing,
                              const struct waypoint *on_link)
{
    const struct links *links = setting->land.links;
    struct nearest_request touching = {.point = footing->point, .range_mm = TOUCHING_MM};
    struct waypoint ground = {0};
    if (footing->is_placed ||
        try_ground(setting, &setting->bare, &touching, &ground) <= TOUCHING_MM * TOUCHING_MM) {
        return 0;
    }
    const struct link *link = &links->items.items[on_link->link];
    struct point3 foot = link_foot(links, link, on_link->place.at);
    bool on_line = distance_squared(plan_of(foot), waypoint_plan(on_link)) <=
                   (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM;
    if (on_line) {
        return setting->view.headroom_mm;
    }
    // No way round an object goes through a static one, unless that is the link's own.
    const struct piece *wall = view_cover(&setting->statics, on_link->place.at);
    if (wall && wall->object != link->object) {
        return 0;
    }
    struct waypoint nudged = *on_link;
    bool is_free =
        !view_cover(&setting->view, nudged.place.at) || nudge_out(&setting->view, &nudged);
    return is_free && gates_admit(&setting->gates, link) ? 1 : 0;
}

struct footing footing_find(struct setting *setting, struct point3 point, bool in_strips)
{
    const struct links *links = setting->land.links;
    place_array *places = &setting->bare.places;
    places->count = 0;
    setting->bare.terrain->locate(setting->bare.terrain, plan_of(point), places);
    // Most points lie right on the ground, and then nothing else has a chance.
    for (size_t i = 0; i < places->count; i++) {
        if (places->items[i].at.y == point.y) {
            return footing_at(waypoint_on_ground(places->items[i]));
        }
    }
    struct ranking ranking = {point, {.point = point}, INT64_MAX};
    const struct footing *best = &ranking.best;
    for (size_t i = 0; i < places->count; i++) {
        claim(&ranking, footing_at(waypoint_on_ground(places->items[i])), 0);
    }
    claim_for_margin(setting, &ranking);
    claim_for_rim(setting, &ranking);
    if (best->is_placed && point.y == POINT_TOPMOST) {
        return *best;
    }
    struct waypoint spot;
    if (standing_claim(&setting->standing, links, &setting->gates, point, in_strips, &spot)) {
        claim(&ranking, footing_at(spot),
              best->has_floor ? floor_handicap(setting, best, &spot) : 0);
    }
    bool is_on_link = best->is_placed && best->spot.place.cell == NO_CELL;
    if (best->has_floor && !is_on_link && point.y != POINT_TOPMOST &&
        ranking.away_mm > ENTRANCE_HEIGHT_MM &&
        standing_is_beside(&setting->standing, links, point, BESIDE_LINK_MM, ranking.away_mm)) {
        return (struct footing){.point = point, .is_beside_link = true};
    }
    return *best;
}

static int64_t range_round(const struct piece *piece)
{
    int64_t across_mm = fixed_sqrt(distance_squared(piece->bounds.min, piece->bounds.max));
    return max_i64(STEP_OUT_RANGE_MM, 2 * across_mm);
}

static int64_t start_range(struct setting *setting, const struct footing *footing)
{
    int64_t radius_mm = setting->view.hash->radius_mm;
    if (!footing->has_floor) {
        return NAV_START_RANGE_MM + radius_mm;
    }
    const struct piece *cover = view_cover(&setting->statics, footing->point);
    // A margin is widest at a mitre.
    return cover ? range_round(cover) : NAV_START_RANGE_MM + radius_mm + radius_mm / 2;
}

// Finds the nearest spot that is free in `view`, for a point that is on no ground.
static bool step_onto_ground(struct setting *setting, struct view *view,
                             const struct footing *footing, int64_t range_mm, struct waypoint *spot)
{
    struct filter filter = {setting, ANY, ANY, {footing->point, NO_CELL}};
    struct nearest_request request = {
        .point = footing->point,
        .any_height = footing->point.y == POINT_TOPMOST,
        .range_mm = range_mm < 0 ? start_range(setting, footing) : range_mm,
        .accepts = footing->has_floor ? is_on_own_floor : NULL,
        .context = &filter,
    };
    int64_t squared = try_ground(setting, view, &request, spot);
    if (squared == INT64_MAX && footing->has_floor) {
        request.accepts = is_within_a_jump;
        squared = try_ground(setting, view, &request, spot);
    }
    if (range_mm < 0 && !footing->has_floor) {
        request.range_mm = NAV_START_RANGE_MM;
    }
    try_links(&filter, view, &request, &squared, spot);
    return squared < INT64_MAX;
}

static bool step_from_under(struct setting *setting, int64_t range_mm, struct waypoint *spot)
{
    // What is in sight is on the same island. A grid's islands may be stale, and are not asked.
    uint32_t island = setting->atlas ? setting_island(setting, spot) : ANY;
    struct filter filter = {setting, island, ANY, spot->place};
    struct nearest_request request = {
        .point = spot->place.at,
        .range_mm = range_mm,
        .may_hold = setting->atlas ? is_on_island : NULL,
        .accepts = is_in_sight,
        .context = &filter,
    };
    if (spot->place.cell == NO_CELL) {
        if (nudge_out(&setting->view, spot)) {
            return true;
        }
        int64_t squared = INT64_MAX;
        filter.object = setting->land.links->items.items[spot->link].object;
        try_links(&filter, &setting->view, &request, &squared, spot);
        if (squared < INT64_MAX) {
            return true;
        }
        request.accepts = NULL;
    }
    return try_ground(setting, &setting->view, &request, spot) < INT64_MAX;
}

bool footing_place(struct setting *setting, const struct footing *footing, struct waypoint *spot)
{
    *spot = footing->spot;
    return footing->is_placed || step_onto_ground(setting, &setting->bare, footing, -1, spot);
}

enum step_out footing_step_out(struct setting *setting, const struct footing *footing,
                               int64_t range_mm, struct waypoint *spot, struct bounds *blockers)
{
    if (!footing_place(setting, footing, spot)) {
        return STEP_OUT_NO_GROUND;
    }
    struct point3 from = footing->point;
    from.y = footing->has_floor ? from.y : spot->place.at.y;
    bool is_there = points_touch(from, spot->place.at);
    if (range_mm >= 0 && plan_distance_mm(from, spot->place.at) > range_mm) {
        return STEP_OUT_NO_GROUND;
    }
    const struct piece *cover = view_cover(&setting->view, spot->place.at);
    if (!cover && (is_there || !setting->view.has_pieces)) {
        return STEP_OUT_FREE;
    }
    if (range_mm < 0) {
        range_mm = plan_distance_mm(from, spot->place.at) +
                   (cover ? range_round(cover) : STEP_OUT_RANGE_MM);
    }
    if (cover && is_there && spot->place.cell == NO_CELL && nudge_out(&setting->view, spot)) {
        return STEP_OUT_FREE;
    }
    bool is_out = exit_find(setting, from, range_mm, spot);
    *blockers = bounds_union(*blockers, setting->exit_search.blockers);
    return is_out ? STEP_OUT_FREE : STEP_OUT_PINNED;
}

bool footing_nearest(struct setting *setting, const struct footing *footing, int64_t range_mm,
                     struct waypoint *spot)
{
    *spot = footing->spot;
    if (!footing->is_placed &&
        !step_onto_ground(setting, &setting->bare, footing, range_mm, spot)) {
        return false;
    }
    if (!view_cover(&setting->view, spot->place.at)) {
        return true;
    }
    // A point that is not on the ground has no side of a wall to keep to. A static object is no
    // ground, even where it is not baked.
    if (!points_touch(footing->point, spot->place.at) ||
        (!setting->atlas && view_cover(&setting->statics, spot->place.at))) {
        return step_onto_ground(setting, &setting->view, footing, range_mm, spot);
    }
    return step_from_under(setting, range_mm, spot);
}

struct waypoint footing_target(struct setting *setting, const struct footing *goal,
                               const struct waypoint *start)
{
    struct filter filter = {setting, setting_island(setting, start), ANY, start->place};
    if (goal->is_placed && setting_island(setting, &goal->spot) == filter.island &&
        !view_cover(&setting->view, goal->point)) {
        return goal->spot;
    }
    int64_t start_squared = distance3_squared(start->place.at, goal->point);
    struct nearest_request request = {
        .point = goal->point,
        .range_mm = fixed_sqrt(start_squared) + 1,
        .may_hold = is_on_island,
        .context = &filter,
    };
    struct waypoint spot = *start;
    int64_t squared = try_ground(setting, &setting->view, &request, &spot);
    try_links(&filter, &setting->view, &request, &squared, &spot);
    return squared < start_squared ? spot : *start;
}
