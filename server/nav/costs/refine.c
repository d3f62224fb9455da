#include "nav/costs/refine.h"

enum {
    // A bend this near to a straight line is on it.
    STRAIGHT_MM = 6,
    // A boundary this near to the end of a leg is at that end.
    END_MM = 20,
    // Where a wall meets a boundary, a leg leaves the boundary this far from the wall.
    INSET_MM = 40,
    // A leg gets a bend at no more than this many of the boundaries that it crosses.
    SPLIT_LIMIT = 4,
    // A crossing moves along at most this many boundaries in each of at most this many rounds.
    SLIDE_LIMIT = 4,
    ROUND_LIMIT = 3,
    // A slide that an object blocks is halved this many times, to find how far it can go.
    HALVING_LIMIT = 6,
    // A change must save this fraction of the path's cost.
    GAIN_DIVISOR = 1000,
    // Two legs whose prices differ by less than this fraction are on the same ground.
    PRICE_DIVISOR = 50,
};

static struct point2 point_of(const struct bend *bend)
{
    return waypoint_xz(&bend->waypoint);
}

// Both legs at such a bend are on the ground, so it may move. It is not the first or the last.
static bool is_loose(const struct bend *bend)
{
    return bend[0].waypoint.link == NAV_NO_LINK && bend[1].waypoint.link == NAV_NO_LINK;
}

// Measures the leg between two bends, and records it in the second. Returns false if it is blocked.
static bool measure(struct refiner *refiner, const struct bend *from, struct bend *to)
{
    struct leg_measure leg = measure_leg(refiner->view, from->waypoint.place, point_of(to),
                                         to->waypoint.place.cell, &refiner->exits);
    to->cost = leg.cost;
    to->price = leg.price;
    if (leg.cost < COST_INFINITE && to->waypoint.place.cell == NO_CELL) {
        struct terrain *terrain = refiner->view->terrain;
        to->waypoint.place.cell = leg.cell;
        to->waypoint.place.at.y = terrain->height(terrain, leg.cell, point_of(to));
    }
    return leg.cost < COST_INFINITE;
}

// Returns a bend just on the cheap side of a boundary. Measuring the leg to it finds its cell.
static struct bend bend_on_boundary(const struct refiner *refiner, uint32_t edge, struct point2 at)
{
    struct boundary boundary = boundary_of(refiner->navmesh, edge);
    struct point3 beside = at_height(point2_add(at, boundary_clearance(&boundary)), 0);
    return (struct bend){waypoint_on_ground((struct place){beside, NO_CELL}), .edge = edge};
}

static struct bend bend_at_waypoint(const struct navmesh *navmesh, const struct waypoint *waypoint)
{
    struct bend bend = {*waypoint, .edge = NO_EDGE};
    uint32_t cell = waypoint->place.cell;
    for (uint32_t i = 0; i < 3 && cell != NO_CELL; i++) {
        if (point2_equal(navmesh->edges[3 * cell + i].from, waypoint_xz(waypoint))) {
            bend.vertex = navmesh_origin(navmesh, 3 * cell + i);
            bend.edge = boundary_first(navmesh, bend.vertex);
        }
    }
    return bend;
}

// Says whether two points lie in nearly the same direction from an origin.
static bool is_in_line(struct point2 origin, struct point2 a, struct point2 b)
{
    struct point2 first = point2_sub(a, origin);
    struct point2 second = point2_sub(b, origin);
    int64_t longer_mm =
        max_i64(max_i64(abs(first.x), abs(first.z)), max_i64(abs(second.x), abs(second.z)));
    return dot(first, second) > 0 && llabs(cross(first, second)) <= STRAIGHT_MM * longer_mm;
}

// Returns the move that takes a leg from a bend's vertex off the boundary that it runs along. It is
// zero if there is no such boundary, or if the bend is clear of it already.
static struct point2 clearance_for(const struct refiner *refiner, const struct bend *bend,
                                   struct point2 towards)
{
    for (uint32_t edge = bend->vertex ? bend->edge : NO_EDGE; edge != NO_EDGE;
         edge = boundary_next(refiner->navmesh, edge)) {
        struct boundary boundary = boundary_of(refiner->navmesh, edge);
        if (is_in_line(boundary.from, boundary.to, towards)) {
            struct point2 clearance = boundary_clearance(&boundary);
            struct point2 offset = point2_sub(point_of(bend), boundary.from);
            if (2 * dot(offset, clearance) < dot(clearance, clearance)) {
                return clearance;
            }
        }
    }
    return (struct point2){0, 0};
}

// Measures a leg that is not yet part of the path. One that runs too near a boundary is refused.
static bool measure_new(struct refiner *refiner, const struct bend *from, struct bend *to)
{
    struct point2 first = clearance_for(refiner, from, point_of(to));
    struct point2 last = clearance_for(refiner, to, point_of(from));
    bool is_short = distance_squared(point_of(from), point_of(to)) <= (int64_t)END_MM * END_MM;
    return (is_short || dot(first, first) + dot(last, last) == 0) && measure(refiner, from, to);
}

// Moves a bend a little. Returns false, and leaves it, if a wall is in the way.
static bool shift(struct refiner *refiner, struct bend *bend, struct point2 move)
{
    struct terrain *terrain = refiner->view->terrain;
    struct place *place = &bend->waypoint.place;
    struct point2 moved = point2_add(point_of(bend), move);
    struct walk_end end = terrain->walk(terrain, place->cell, point_of(bend), moved, FRACTION_ONE);
    if (!end.blocked) {
        *place = (struct place){at_height(moved, place->at.y), end.cell};
    }
    return !end.blocked;
}

// Does the same for the end of one leg. Beside a wall, the bend may move some way along that leg.
static bool shift_end(struct refiner *refiner, struct bend *bend, struct point2 move,
                      struct point2 towards)
{
    if (dot(move, move) == 0) {
        return false;
    }
    int64_t length_mm =
        max_i64(fixed_sqrt(distance_squared(point_of(bend), towards)), 2 * (int64_t)INSET_MM);
    struct point2 inset = point2_between(point_of(bend), towards, INSET_MM, length_mm);
    return shift(refiner, bend, move) ||
           shift(refiner, bend, point2_add(move, point2_sub(inset, point_of(bend))));
}

// Lists the bends that stand for a waypoint between two legs on the ground, so that neither leg
// runs along a boundary. One will do unless the legs need opposite sides, or a wall is near.
static size_t clear_boundaries(struct refiner *refiner, const struct waypoint *at,
                               struct bend bends[3])
{
    const struct bend vertex = bends[0];
    struct point2 in = clearance_for(refiner, &vertex, waypoint_xz(at - 1));
    struct point2 out = clearance_for(refiner, &vertex, waypoint_xz(at + 1));
    struct point2 both = 2 * dot(in, out) > dot(in, in) ? in : point2_add(in, out);
    if (dot(in, in) + dot(out, out) == 0 ||
        (dot(in, out) >= 0 && shift(refiner, &bends[0], both))) {
        return 1;
    }
    size_t count = shift_end(refiner, &bends[0], in, waypoint_xz(at - 1));
    bends[count++] = vertex;
    bends[count] = vertex;
    return count + shift_end(refiner, &bends[count], out, waypoint_xz(at + 1));
}

// Finds the first boundary that the leg which was just measured crosses away from its ends.
static bool find_crossing(const struct refiner *refiner, struct point2 from, struct point2 to,
                          struct bend *crossing)
{
    const struct navmesh *navmesh = refiner->navmesh;
    const struct cell_exit *exits = refiner->exits.items;
    for (size_t i = 1; i < refiner->exits.count; i++) {
        uint32_t cell = exits[i - 1].cell;
        if (navmesh->prices[cell] == navmesh->prices[exits[i].cell]) {
            continue;
        }
        struct point2 at = fraction_point(from, to, exits[i - 1].at);
        bool is_inner = min_i64(distance_squared(at, from), distance_squared(at, to)) >
                        (int64_t)END_MM * END_MM;
        for (uint32_t edge = 3 * cell; edge < 3 * cell + 3 && is_inner; edge++) {
            if (is_boundary(navmesh, edge) && navmesh->edges[edge].twin / 3 == exits[i].cell) {
                *crossing = bend_on_boundary(refiner, edge, at);
                return true;
            }
        }
    }
    return false;
}

// A leg of the cost graph stays on one kind of ground. Between two bends that are on no boundary it
// is unchanged, and a corner at either end tells its price. Returns false for any other leg.
static bool append_known_leg(struct refiner *refiner, struct bend to)
{
    const struct bend *from = &ARRAY_LAST(refiner->bends);
    if (from->edge != NO_EDGE || to.edge != NO_EDGE || to.waypoint.link != NAV_NO_LINK ||
        !(from->vertex || to.vertex)) {
        return false;
    }
    to.price = refiner->navmesh->prices[(to.vertex ? &to : from)->waypoint.place.cell];
    to.cost = cost_at_price(cost_between(point_of(from), point_of(&to)), to.price);
    ARRAY_PUSH(refiner->bends, to);
    return true;
}

// Appends a bend, and others before it where its leg crosses a boundary. Returns false, and appends
// nothing, if the leg is blocked.
static bool append_leg(struct refiner *refiner, struct bend to)
{
    bend_array *bends = &refiner->bends;
    if (to.waypoint.link != NAV_NO_LINK) {
        to.price =
            measure_link_price(refiner->navmesh, &refiner->costs->bake->links, to.waypoint.link);
        to.cost =
            measure_on_link(ARRAY_LAST(*bends).waypoint.place.at, to.waypoint.place.at, to.price);
    } else if (!measure(refiner, &ARRAY_LAST(*bends), &to)) {
        return false;
    }
    struct bend crossing;
    for (int i = 0; i < SPLIT_LIMIT && to.waypoint.link == NAV_NO_LINK &&
                    find_crossing(refiner, point_of(&ARRAY_LAST(*bends)), point_of(&to), &crossing);
         i++) {
        struct bend rest = to;
        if (!measure(refiner, &ARRAY_LAST(*bends), &crossing) ||
            !measure(refiner, &crossing, &rest)) {
            break;
        }
        ARRAY_PUSH(*bends, crossing);
        to = rest;
    }
    ARRAY_PUSH(*bends, to);
    return true;
}

// Appends a waypoint as it was given. Its leg is known to be clear, whatever a measure says.
static void append_waypoint(struct refiner *refiner, const struct waypoint *waypoint)
{
    struct bend bend = bend_at_waypoint(refiner->navmesh, waypoint);
    if (!append_leg(refiner, bend)) {
        bend.price = refiner->navmesh->prices[waypoint->place.cell];
        bend.cost = cost_at_price(
            cost_between(point_of(&ARRAY_LAST(refiner->bends)), point_of(&bend)), bend.price);
        ARRAY_PUSH(refiner->bends, bend);
    }
}

// A leg from a bend that was moved off its vertex may be blocked. It then goes by that vertex.
static void load(struct refiner *refiner, const waypoint_array *path, bool is_from_graph)
{
    refiner->bends.count = 0;
    ARRAY_PUSH(refiner->bends, (struct bend){path->items[0], .edge = NO_EDGE});
    for (size_t i = 1; i < path->count; i++) {
        const struct waypoint *waypoint = &path->items[i];
        struct bend bends[3] = {bend_at_waypoint(refiner->navmesh, waypoint)};
        if (is_from_graph && append_known_leg(refiner, bends[0])) {
            continue;
        }
        bool is_inner =
            i + 1 < path->count && waypoint->link == NAV_NO_LINK && waypoint[1].link == NAV_NO_LINK;
        size_t count = is_inner ? clear_boundaries(refiner, waypoint, bends) : 1;
        bool is_reached = false;
        for (size_t j = 0; j < count; j++) {
            is_reached |= append_leg(refiner, bends[j]);
        }
        if (is_reached) {
            continue;
        }
        if (!point2_equal(point_of(&ARRAY_LAST(refiner->bends)), waypoint_xz(waypoint - 1))) {
            append_waypoint(refiner, waypoint - 1);
        }
        append_waypoint(refiner, waypoint);
    }
}

// Returns the side of the wall that a bend turns round, or SIDE_NONE if it does not.
static enum side wall_side(const struct navmesh *navmesh, struct point2 before,
                           const struct bend *bend, struct point2 after)
{
    if (!bend->vertex || bend->vertex->corner == NO_NODE) {
        return SIDE_NONE;
    }
    struct corner corner = navmesh_corner(navmesh, bend->vertex);
    enum side inside = (enum side)sign_of(turn(before, corner.at, after));
    bool is_taut = point2_equal(corner.at, point_of(bend)) &&
                   corner_side(&corner, point2_sub(corner.at, before)) == inside &&
                   corner_side(&corner, point2_sub(after, corner.at)) == inside;
    return is_taut ? inside : SIDE_NONE;
}

static bool changes_price(const struct bend *bend)
{
    return abs(bend[0].price - bend[1].price) > bend->price / PRICE_DIVISOR;
}

// Says whether a straight leg from `from` might do without a bend.
static bool may_skip(const struct refiner *refiner, const struct bend *from,
                     const struct bend *bend, bool keeps_crossings)
{
    return bend < &ARRAY_LAST(refiner->bends) && is_loose(bend) &&
           !(keeps_crossings && bend->edge != NO_EDGE && changes_price(bend)) &&
           wall_side(refiner->navmesh, point_of(from), bend, point_of(bend + 1)) == SIDE_NONE;
}

// Moves `*end` on from the bend `*next` for as far as one leg from `from` is no costlier. A run of
// bends on one line is tried all at once.
static void extend_leg(struct refiner *refiner, const struct bend *from, struct bend *end,
                       const struct bend **next, bool keeps_crossings)
{
    const struct bend *good = *next;
    while (may_skip(refiner, from, good, keeps_crossings)) {
        const struct bend *tried = good + 1;
        while (may_skip(refiner, from, tried, keeps_crossings) &&
               is_in_line(point_of(from), point_of(good), point_of(tried + 1))) {
            tried++;
        }
        for (; tried > good; tried = good + (tried - good) / 2) {
            struct bend straight = *tried;
            int64_t cost = end->cost + COST_PER_MM;
            for (const struct bend *bend = good + 1; bend <= tried; bend++) {
                cost += bend->cost + 1;
            }
            if (measure_new(refiner, from, &straight) && straight.cost <= cost) {
                *end = straight;
                break;
            }
        }
        if (tried == good) {
            break;
        }
        good = tried;
    }
    *next = good + 1;
}

static void skip_bends(struct refiner *refiner, bool keeps_crossings)
{
    struct bend *kept = refiner->bends.items;
    for (const struct bend *next = kept + 1; next <= &ARRAY_LAST(refiner->bends); kept++) {
        struct bend end = *next;
        extend_leg(refiner, kept, &end, &next, keeps_crossings);
        kept[1] = end;
    }
    refiner->bends.count = (size_t)(kept - refiner->bends.items) + 1;
}

// A point of a boundary.
struct crossing {
    uint32_t edge;
    struct point2 at;
};

// Finds a better place for a bend on the boundaries that it is on, if its legs kept their prices.
static bool find_slide(const struct refiner *refiner, const struct bend *bend,
                       struct crossing *target)
{
    const struct navmesh *navmesh = refiner->navmesh;
    const struct priced_end ends[] = {{point_of(bend - 1), bend->price},
                                      {point_of(bend + 1), bend[1].price}};
    int64_t best = bend[0].cost + bend[1].cost - refiner->least_gain;
    target->edge = NO_EDGE;
    for (uint32_t edge = bend->edge; edge != NO_EDGE;
         edge = bend->vertex ? boundary_next(navmesh, edge) : NO_EDGE) {
        struct boundary boundary = boundary_of(navmesh, edge);
        struct point2 at = boundary_best_crossing(&boundary, ends);
        if (bend->vertex && point2_equal(at, boundary.from)) {
            continue;
        }
        int64_t cost = cost_at_price(cost_between(ends[0].at, at), ends[0].price) +
                       cost_at_price(cost_between(at, ends[1].at), ends[1].price);
        if (cost < best) {
            best = cost;
            *target = (struct crossing){edge, at};
        }
    }
    budget_spend(refiner->view->budget, 3);
    return target->edge != NO_EDGE;
}

// Moves a bend to a point of a boundary, and returns true, if its legs are then clear and cheaper.
static bool move_bend(struct refiner *refiner, struct bend *bend, struct crossing target)
{
    const struct navmesh *navmesh = refiner->navmesh;
    struct wall side = navmesh_wall(navmesh, target.edge);
    struct bend moved = bend_on_boundary(refiner, target.edge, target.at);
    bool is_at_end = point2_equal(target.at, side.to);
    if (is_at_end || point2_equal(target.at, side.from)) {
        moved.vertex = navmesh_origin(navmesh, is_at_end ? edge_next(target.edge) : target.edge);
        moved.edge = boundary_first(navmesh, moved.vertex);
    }
    struct bend after = bend[1];
    if (!measure_new(refiner, bend - 1, &moved) || !measure_new(refiner, &moved, &after) ||
        moved.cost + after.cost >= bend[0].cost + bend[1].cost) {
        return false;
    }
    bend[0] = moved;
    bend[1] = after;
    return true;
}

// The navmesh has no vertex where an object's side meets a boundary, so that point is bisected.
// Returns true if the bend has moved.
static bool slide_up_to_object(struct refiner *refiner, struct bend *bend, struct crossing target)
{
    struct boundary boundary = boundary_of(refiner->navmesh, target.edge);
    struct point2 good =
        bend->vertex ? boundary.from : point2_sub(point_of(bend), boundary_clearance(&boundary));
    struct point2 bad = target.at;
    bool has_moved = false;
    for (int i = 0; i < HALVING_LIMIT && distance_squared(good, bad) > (int64_t)END_MM * END_MM;
         i++) {
        target.at = point2_between(good, bad, 1, 2);
        bool is_better = move_bend(refiner, bend, target);
        *(is_better ? &good : &bad) = target.at;
        has_moved |= is_better;
    }
    return has_moved;
}

// Returns true if the bend has moved.
static bool slide(struct refiner *refiner, struct bend *bend)
{
    for (int count = 0;; count++) {
        struct crossing target;
        if (count == SLIDE_LIMIT || !find_slide(refiner, bend, &target)) {
            return count > 0;
        }
        if (!move_bend(refiner, bend, target)) {
            return (refiner->view->has_pieces && slide_up_to_object(refiner, bend, target)) ||
                   count > 0;
        }
        if (!bend->vertex) {
            return true;
        }
    }
}

static bool slide_crossings(struct refiner *refiner)
{
    bool has_moved = false;
    for (size_t i = 1; i + 1 < refiner->bends.count; i++) {
        struct bend *bend = &refiner->bends.items[i];
        if (bend->edge != NO_EDGE && is_loose(bend) && changes_price(bend)) {
            has_moved |= slide(refiner, bend);
        }
    }
    return has_moved;
}

// Gives the leg from the last bend to `to` a bend of its own, if that lets it leave costly ground
// sooner. `end` is one of the leg's two bends, and `other` is the second.
static bool refract(struct refiner *refiner, const struct bend *end, const struct bend *other,
                    struct bend *to)
{
    int64_t length = cost_between(point_of(end), point_of(other));
    if (!end->vertex || end->edge == NO_EDGE ||
        !cost_graph_may_refract(refiner->costs, length, to->price)) {
        return false;
    }
    struct refraction way =
        boundary_refract(refiner->navmesh, end->vertex, point_of(other), to->price);
    if (way.edge == NO_EDGE || way.cost + refiner->least_gain >= to->cost) {
        return false;
    }
    struct boundary boundary = boundary_of(refiner->navmesh, way.edge);
    int64_t length_mm = fixed_sqrt(distance_squared(boundary.from, boundary.to));
    struct bend turn = bend_on_boundary(
        refiner, way.edge, point2_between(boundary.from, boundary.to, way.along_mm, length_mm));
    struct bend rest = *to;
    if (!measure(refiner, &ARRAY_LAST(refiner->bends), &turn) || !measure(refiner, &turn, &rest) ||
        turn.cost + rest.cost >= to->cost) {
        return false;
    }
    ARRAY_PUSH(refiner->bends, turn);
    *to = rest;
    return true;
}

static void refract_legs(struct refiner *refiner)
{
    bend_array old = refiner->bends;
    refiner->bends = refiner->spare;
    refiner->spare = old;
    refiner->bends.count = 0;
    ARRAY_PUSH(refiner->bends, old.items[0]);
    for (size_t i = 1; i < old.count; i++) {
        struct bend to = old.items[i];
        if (to.waypoint.link == NAV_NO_LINK &&
            !refract(refiner, &old.items[i], &old.items[i - 1], &to)) {
            refract(refiner, &old.items[i - 1], &old.items[i], &to);
        }
        ARRAY_PUSH(refiner->bends, to);
    }
}

static int64_t total_cost(const struct refiner *refiner)
{
    int64_t cost = 0;
    for (size_t i = 1; i < refiner->bends.count; i++) {
        cost += refiner->bends.items[i].cost;
    }
    return cost;
}

static void store(const struct refiner *refiner, waypoint_array *path)
{
    path->count = 0;
    for (size_t i = 0; i < refiner->bends.count; i++) {
        const struct bend *bend = &refiner->bends.items[i];
        struct waypoint waypoint = {bend->waypoint.place, bend->waypoint.link,
                                    .is_fixed = bend->edge != NO_EDGE};
        if (i > 0 && i + 1 < refiner->bends.count) {
            waypoint.solid =
                wall_side(refiner->navmesh, point_of(bend - 1), bend, point_of(bend + 1));
        }
        ARRAY_PUSH(*path, waypoint);
    }
}

static bool has_crossing(const struct refiner *refiner)
{
    for (size_t i = 1; i + 1 < refiner->bends.count; i++) {
        const struct bend *bend = &refiner->bends.items[i];
        if (bend->edge != NO_EDGE && changes_price(bend)) {
            return true;
        }
    }
    return false;
}

static int64_t refine_path(struct refiner *refiner, struct world_view *view, waypoint_array *path,
                           bool is_from_graph)
{
    refiner->view = view;
    refiner->navmesh = navmesh_of(view->terrain);
    load(refiner, path, is_from_graph);
    refiner->least_gain = total_cost(refiner) / GAIN_DIVISOR + 1;
    refract_legs(refiner);
    skip_bends(refiner, true);
    if (has_crossing(refiner)) {
        for (int round = 0; round < ROUND_LIMIT && slide_crossings(refiner); round++) {
        }
        skip_bends(refiner, false);
    }
    store(refiner, path);
    return total_cost(refiner);
}

int64_t refine(struct refiner *refiner, struct world_view *view, waypoint_array *path)
{
    return refine_path(refiner, view, path, false);
}

int64_t refine_route(struct refiner *refiner, struct world_view *bare, waypoint_array *route)
{
    return refine_path(refiner, bare, route, true);
}

void refiner_finish(struct refiner *refiner)
{
    ARRAY_FREE(refiner->bends);
    ARRAY_FREE(refiner->spare);
    ARRAY_FREE(refiner->exits);
}
