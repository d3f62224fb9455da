#include "sim/traffic/lattice.h"

enum {
    UNIT = 1 << 14,
    // A place that is off the route looks past the corners that are this near, but only a few.
    CORNER_RANGE_MM = 4000,
    CORNER_SKIP_LIMIT = 6,
    // A step goes right up to a corner that is at most this many hundredths of a step away.
    CORNER_SNAP_PERCENT = 122,
    // A character that steps aside leaves this much more room than it must.
    LANE_SPARE_MM = 20,
    // With no route, steps double whenever the start is this many of them away, so that a long lane
    // is soon left.
    GROWTH_STEPS = 5,
    FLOOR_CELL_MM = 1024,
    // Walking counts for this share of the route that is left, in the choice of a place to wait.
    WALKING_DIVISOR = 5,
    // A client draws others this late at most, and loses an arrival whose path is replaced sooner.
    // A player who stops should also be seen to stand.
    ARRIVAL_SHOWN_MS = 250,
};

// The cosine and sine of each move's turn: 0, 25, 55, 90, 135 and 180 degrees.
static const struct point2 TURNS[MOVE_COUNT] = {
    {UNIT, 0}, {14849, 6924}, {14849, -6924},  {9397, 13421},    {9397, -13421},
    {0, UNIT}, {0, -UNIT},    {-11585, 11585}, {-11585, -11585}, {-UNIT, 0},
};

void finding_finish(struct finding *finding)
{
    ARRAY_FREE(finding->way);
    ARRAY_FREE(finding->blockers);
    *finding = (struct finding){0};
}

void lattice_finish(struct lattice *lattice)
{
    ARRAY_FREE(lattice->nodes);
    ARRAY_FREE(lattice->offers);
    ARRAY_FREE(lattice->queue);
    ARRAY_FREE(lattice->pool);
    ARRAY_FREE(lattice->step);
    hash_map_finish(&lattice->seen, NULL);
}

// Moves an end of a sloping lane towards the other, until it is within a body's height of `y`.
static struct point2 level_end(struct point3 end, struct point3 other, int32_t y, int32_t height_mm)
{
    int64_t excess_mm = abs(end.y - y) - height_mm;
    return excess_mm <= 0
               ? xz_of(end)
               : point2_between(xz_of(end), xz_of(other), excess_mm, abs(end.y - other.y));
}

// How deep a point lies in the lanes. `outward` becomes the way out of the deepest.
static int64_t lane_depth_mm(const struct lattice *lattice, struct point3 at,
                             struct point2 *outward)
{
    const lane_list *lanes = lattice->task->lanes;
    const struct traveller *traveller = lattice->traveller;
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    int64_t deepest_mm = 0;
    workload_add(&traveller->sim->workload, WORK_STRIDE_TEST, (int64_t)lanes->count);
    for (size_t i = 0; i < lanes->count; i++) {
        const struct lane *lane = &lanes->items[i];
        if (min_i64(lane->from.y, lane->to.y) >= at.y + clearance.height_mm ||
            max_i64(lane->from.y, lane->to.y) <= at.y - clearance.height_mm) {
            continue;
        }
        struct point2 from = level_end(lane->from, lane->to, at.y, clearance.height_mm);
        struct point2 to = level_end(lane->to, lane->from, at.y, clearance.height_mm);
        struct point3 nearest = at_height(segment_nearest(from, to, xz_of(at)), at.y);
        int64_t away_mm = xz_distance_mm(nearest, at);
        int64_t depth_mm = lane->radius_mm + traveller->agent.radius_mm + clearance.gap_mm +
                           LANE_SPARE_MM - away_mm;
        if (depth_mm > deepest_mm) {
            deepest_mm = depth_mm;
            *outward = away_mm > LANE_SPARE_MM
                           ? point2_sub(xz_of(at), xz_of(nearest))
                           : heading_left(point2_sub(xz_of(lane->from), xz_of(lane->to)));
        }
    }
    return deepest_mm;
}

// The speed on the route's leg to a corner. One who steers slides along walls at less than its
// pace.
static int32_t route_speed_mm_s(const struct traveller *traveller, const trajectory *route,
                                size_t corner)
{
    int32_t top_mm_s = pace_on_link(&traveller->pace, route->items[corner].link);
    if (traveller->character->intent != INTENT_STEER || corner == 0) {
        return top_mm_s;
    }
    return (int32_t)max_i64(trajectory_leg_speed_mm_s(&route->items[corner - 1], top_mm_s), 1);
}

static int64_t route_left_us(const struct lattice *lattice, struct point3 at, uint32_t corner)
{
    const trajectory *route = lattice->task->route;
    return motion_leg_duration_us(at, route->items[corner].at,
                                  route_speed_mm_s(lattice->traveller, route, corner)) +
           trajectory_end_us(route) - route->items[corner].time_us;
}

static bool is_near_corner(const struct lattice *lattice, const struct node *node, uint32_t corner)
{
    int64_t range_mm = traveller_scaled_mm(lattice->traveller, CORNER_RANGE_MM);
    return distance3_squared(node->point.at, lattice->task->route->items[corner].at) <
           range_mm * range_mm;
}

static bool sees_corner(const struct lattice *lattice, const struct node *node, uint32_t corner)
{
    const struct timed_point *point = &lattice->task->route->items[corner];
    return point->link == NAV_NO_LINK &&
           traveller_sees(lattice->traveller, node->point.at, xz_of(point->at));
}

static bool may_skip_corner(const struct lattice *lattice, const struct node *node)
{
    const struct timed_point *corner = &lattice->task->route->items[node->corner];
    const struct timed_point way[] = {node->point, {corner->at, .link = NAV_NO_LINK}, corner[1]};
    return sees_corner(lattice, node, node->corner + 1) &&
           traveller_may_cut_across(lattice->traveller, way, COUNT_OF(way));
}

// Picks the corner that a node off the route heads for: the last one nearby that it can see.
static void choose_corner(const struct lattice *lattice, struct node *node)
{
    uint32_t last = (uint32_t)lattice->task->route->count - 1;
    uint32_t first = node->corner;
    while (node->corner > 1 && node->corner + CORNER_SKIP_LIMIT > first &&
           is_near_corner(lattice, node, node->corner - 1) &&
           !sees_corner(lattice, node, node->corner)) {
        node->corner--;
    }
    while (node->corner >= first && node->corner < last &&
           node->corner < first + CORNER_SKIP_LIMIT &&
           is_near_corner(lattice, node, node->corner) && may_skip_corner(lattice, node)) {
        node->corner++;
    }
}

static void aim(const struct lattice *lattice, struct node *node)
{
    const trajectory *route = lattice->task->route;
    struct point2 heading = lattice->task->bearing;
    if (route) {
        while (node->corner + 1 < route->count &&
               point3_equal(node->point.at, route->items[node->corner].at)) {
            node->corner++;
        }
        if (!node->is_on_route) {
            choose_corner(lattice, node);
        }
        heading = point2_sub(xz_of(route->items[node->corner].at), xz_of(node->point.at));
        node->left_us = route_left_us(lattice, node->point.at, node->corner);
    } else {
        int64_t depth_mm = lane_depth_mm(lattice, node->point.at, &heading);
        node->left_us = depth_mm > 0 ? traveller_time_us(lattice->traveller, depth_mm) + 1 : 0;
    }
    int64_t length_mm = fixed_sqrt(dot(heading, heading));
    node->heading = length_mm == 0
                        ? (struct point2){UNIT, 0}
                        : (struct point2){(int32_t)((int64_t)heading.x * UNIT / length_mm),
                                          (int32_t)((int64_t)heading.z * UNIT / length_mm)};
}

struct node lattice_root(struct lattice *lattice, struct timed_point from)
{
    const trajectory *route = lattice->task->route;
    struct node root = {from, NO_NODE, .corner = route && route->count > 1,
                        .is_on_route = route && point3_equal(from.at, route->items[0].at),
                        .depart_us = from.time_us};
    aim(lattice, &root);
    return root;
}

static int64_t step_length_mm(const struct lattice *lattice, struct point3 at)
{
    int64_t step_mm = lattice->task->step_mm;
    if (lattice->task->route) {
        return step_mm;
    }
    int64_t away_squared = distance_squared(xz_of(lattice->nodes.items[0].point.at), xz_of(at));
    while (away_squared > GROWTH_STEPS * step_mm * GROWTH_STEPS * step_mm) {
        step_mm *= 2;
    }
    return step_mm;
}

static bool reaches_corner(const struct lattice *lattice, const struct node *node)
{
    int64_t snap_mm = (int64_t)lattice->task->step_mm * CORNER_SNAP_PERCENT / 100;
    return distance3_squared(node->point.at, lattice->task->route->items[node->corner].at) <=
           snap_mm * snap_mm;
}

struct point2 lattice_target(const struct lattice *lattice, const struct node *node, int move)
{
    const trajectory *route = lattice->task->route;
    int64_t length_mm = step_length_mm(lattice, node->point.at);
    if (move == 0 && route && reaches_corner(lattice, node)) {
        return xz_of(route->items[node->corner].at);
    }
    if (move == 0 && !route && node->left_us > 0) {
        int64_t depth_mm = node->left_us * lattice->traveller->pace.speed_mm_s / US_PER_S;
        length_mm = clamp_i64(depth_mm + LANE_SPARE_MM, length_mm / 4, length_mm);
    }
    struct point2 turn = TURNS[move];
    int64_t x = (int64_t)node->heading.x * turn.x - (int64_t)node->heading.z * turn.z;
    int64_t z = (int64_t)node->heading.x * turn.z + (int64_t)node->heading.z * turn.x;
    int64_t one = (int64_t)UNIT * UNIT;
    return (struct point2){node->point.at.x + (int32_t)(x * length_mm / one),
                           node->point.at.z + (int32_t)(z * length_mm / one)};
}

int64_t lattice_estimate_us(const struct lattice *lattice, const struct node *node,
                            struct point2 target)
{
    struct point3 at = at_height(target, node->point.at.y);
    struct point2 outward;
    return lattice->task->route
               ? route_left_us(lattice, at, node->corner)
               : traveller_time_us(lattice->traveller, lane_depth_mm(lattice, at, &outward));
}

// Nobody can wait in the air, so a flight is one step, however many legs it has.
static void fly_along_route(struct lattice *lattice, const struct node *node)
{
    const trajectory *route = lattice->task->route;
    size_t end = node->corner;
    while (end < route->count &&
           pace_is_airborne(&lattice->traveller->pace, route->items[end].link)) {
        end++;
    }
    trajectory_join(&lattice->step, &route->items[node->corner - 1], end - node->corner + 1);
}

static bool takes_off(const struct lattice *lattice, const struct node *node)
{
    return node->is_on_route && node->corner > 0 && node->left_us > 0 &&
           pace_is_airborne(&lattice->traveller->pace,
                            lattice->task->route->items[node->corner].link);
}

// The route needs no test, and may run where no step on the ground could.
static void step_along_route(struct lattice *lattice, const struct node *node)
{
    const struct timed_point *corner = &lattice->task->route->items[node->corner];
    struct point3 to = corner->at;
    if (!reaches_corner(lattice, node)) {
        // Measuring from the leg's own start keeps rounding from adding up.
        int64_t left_mm = distance3_mm(node->point.at, to) - lattice->task->step_mm;
        to = point3_between(to, corner[-1].at, left_mm, distance3_mm(to, corner[-1].at));
    }
    int32_t speed_mm_s = route_speed_mm_s(lattice->traveller, lattice->task->route, node->corner);
    int64_t duration_us = motion_leg_duration_us(node->point.at, corner->at, speed_mm_s) -
                          motion_leg_duration_us(to, corner->at, speed_mm_s);
    if (duration_us > 0) {
        ARRAY_PUSH(lattice->step, (struct timed_point){to, corner->link, duration_us});
    }
}

bool lattice_step(struct lattice *lattice, const struct node *node, int move)
{
    const trajectory *route = lattice->task->route;
    trajectory *step = &lattice->step;
    step->count = 0;
    ARRAY_PUSH(*step, (struct timed_point){node->point.at, NAV_NO_LINK, 0});
    workload_add(&lattice->traveller->sim->workload, WORK_SEARCH_STEP, 1);
    if (!route) {
        traveller_advance(lattice->traveller, step, lattice_target(lattice, node, move));
    } else if (move == 0 && takes_off(lattice, node)) {
        fly_along_route(lattice, node);
    } else if (move == 0 && node->is_on_route) {
        step_along_route(lattice, node);
    } else if (move == 0 && reaches_corner(lattice, node)) {
        traveller_walk_to(lattice->traveller, step, route->items[node->corner].at);
    } else {
        traveller_walk(lattice->traveller, step, lattice_target(lattice, node, move));
    }
    return step->count > 1;
}

// Returns the point of the route's leg to a corner that is nearest to a point off the route.
static struct timed_point foot_on_route(const struct timed_point *corner, struct point3 at)
{
    return (struct timed_point){segment3_nearest(corner[-1].at, corner->at, at),
                                .link = NAV_NO_LINK};
}

// Returns how much more the step in hand costs than one as long on the route beside it, as a time.
static int64_t step_surcharge_us(struct lattice *lattice, const struct node *from)
{
    struct traveller *traveller = lattice->traveller;
    if (!traveller->has_costs || !lattice->task->route || from->corner == 0) {
        return 0;
    }
    const struct timed_point *corner = &lattice->task->route->items[from->corner];
    const struct timed_point beside[] = {foot_on_route(corner, from->point.at),
                                         foot_on_route(corner, ARRAY_LAST(lattice->step).at)};
    int64_t beside_mm = distance3_mm(beside[0].at, beside[1].at);
    int64_t step_mm = distance3_mm(from->point.at, ARRAY_LAST(lattice->step).at);
    int64_t usual_mm =
        traveller_extra_mm(traveller, beside, COUNT_OF(beside)) * step_mm / max_i64(beside_mm, 1);
    int64_t extra_mm = traveller_extra_mm(traveller, lattice->step.items, lattice->step.count);
    return traveller_time_us(traveller, max_i64(extra_mm - usual_mm, 0));
}

struct node lattice_follow(struct lattice *lattice, uint32_t parent, int move)
{
    const trajectory *route = lattice->task->route;
    const struct node *from = &lattice->nodes.items[parent];
    struct node node = {ARRAY_LAST(lattice->step), parent, .corner = from->corner};
    node.cost_us = from->cost_us + node.point.time_us;
    node.cost_us += move == 0 && from->is_on_route ? 0 : step_surcharge_us(lattice, from);
    if (route && move == 0 && takes_off(lattice, from)) {
        node.corner += (uint32_t)lattice->step.count - 2;
    }
    if (route && move == 0) {
        node.is_on_route =
            from->is_on_route || point3_equal(node.point.at, route->items[from->corner].at);
        node.goes_straight = from->is_on_route && from->parent != NO_NODE &&
                             lattice->nodes.items[from->parent].corner == from->corner &&
                             lattice->nodes.items[from->parent].is_on_route;
    }
    aim(lattice, &node);
    return node;
}

uint32_t lattice_add(struct lattice *lattice, struct node node)
{
    if (node.parent != NO_NODE) {
        node.first_point = (uint32_t)lattice->pool.count;
        node.point_count = (uint32_t)lattice->step.count;
        ARRAY_APPEND(lattice->pool, lattice->step.items, lattice->step.count);
    }
    ARRAY_PUSH(lattice->nodes, node);
    return (uint32_t)lattice->nodes.count - 1;
}

void lattice_offer(struct lattice *lattice, struct offer offer, int64_t key)
{
    heap_push(&lattice->queue, (struct heap_item){key, .id = (uint32_t)lattice->offers.count});
    ARRAY_PUSH(lattice->offers, offer);
    workload_add(&lattice->traveller->sim->workload, WORK_STRIDE_TEST, 2);
}

struct hash_key lattice_key(const struct lattice *lattice, struct point3 at, uint32_t corner,
                            uint64_t visit)
{
    uint32_t cell_mm = (uint32_t)step_length_mm(lattice, at) / 2;
    uint64_t parts[] = {((uint32_t)at.x ^ 1U << 31) / cell_mm,
                        ((uint32_t)at.z ^ 1U << 31) / cell_mm,
                        ((uint32_t)at.y ^ 1U << 31) / FLOOR_CELL_MM, corner ^ cell_mm << 16, visit};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        key = (key + parts[i]) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return number_key(key);
}

int64_t lattice_shortfall_us(const struct lattice *lattice, const struct node *node)
{
    return llabs(node->left_us - lattice->task->hold_us) + node->crush_us +
           node->cost_us / WALKING_DIVISOR;
}

static void trace_step(const struct lattice *lattice, const struct node *node, trajectory *way)
{
    const struct node *parent = &lattice->nodes.items[node->parent];
    bool waits = node->depart_us > parent->point.time_us;
    if (waits) {
        ARRAY_PUSH(*way, (struct timed_point){parent->point.at, NAV_NO_LINK, node->depart_us});
    }
    trajectory_join(way, &lattice->pool.items[node->first_point], node->point_count);
    if (node->goes_straight && !waits) {
        way->count--;
        ARRAY_LAST(*way) = way->items[way->count];
    }
}

void lattice_trace(const struct lattice *lattice, uint32_t last, struct finding *finding)
{
    const struct node *nodes = lattice->nodes.items;
    index_array chain = {0};
    for (uint32_t i = last; nodes[i].parent != NO_NODE; i = nodes[i].parent) {
        ARRAY_PUSH(chain, i);
    }
    finding->way.count = 0;
    ARRAY_PUSH(finding->way, nodes[0].point);
    for (size_t i = chain.count; i-- > 0;) {
        trace_step(lattice, &nodes[chain.items[i]], &finding->way);
    }
    finding->left_us = nodes[last].left_us;
    finding->corner = nodes[last].corner;
    finding->is_on_route = nodes[last].is_on_route;
    ARRAY_FREE(chain);
}

// Is a moving character sure to reach its stand, and is that short of its last goal?
static bool will_go_on_from_stand(const struct character *character)
{
    return character->intent == INTENT_GO && character->crowding.conflict_ms == NEVER_MS &&
           (ARRAY_LAST(character->paths).interim ||
            character->crowding.reserved_ms < path_queue_end_ms(&character->paths));
}

bool asking_allows_character(const struct sim *sim, const struct character *asker,
                             struct asking asking, const struct character *other)
{
    const struct path *last = &ARRAY_LAST(other->paths);
    bool has_just_arrived = !last->interim && last->reason != REASON_SPAWN && !last->teleport &&
                            motion_end_ms(&last->motion) + ARRIVAL_SHOWN_MS > sim->now_ms;
    if (other->is_ghost || other->crowding.is_asking || other->search != 0 || other->is_evicted ||
        character_is_rooted(other) ||
        (asker->intent == INTENT_FOLLOW && asker->target == other->id)) {
        return false;
    }
    if (motion_end_ms(&last->motion) > sim->now_ms) {
        return asking.asks_coming && will_go_on_from_stand(other);
    }
    if (has_just_arrived) {
        return false;
    }
    if (other->intent == INTENT_STAND || !last->interim) {
        return asking.asks_idle && !other->replicated.is_firm;
    }
    return asking.asks_waiting;
}

bool asking_allows(const struct traveller *traveller, struct asking asking,
                   const struct reservation *reservation)
{
    return asking.asks_idle && reservation_is_stand(reservation) &&
           (asking.asks_coming ||
            reservation->stride.start_us <= traveller->sim->now_ms * US_PER_MS) &&
           distance_squared(xz_of(reservation->stride.from), asking.spared) >=
               asking.spared_mm * asking.spared_mm &&
           asking_allows_character(traveller->sim, traveller->character, asking,
                                   reservation->holder);
}

static void list_blockers_on(struct finding *finding, struct traveller *traveller,
                             struct asking asking, struct timed_point from, struct timed_point to)
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    struct stride stride =
        stride_of_leg(from, to, from.time_us, to.time_us, traveller->agent.radius_mm);
    traveller_gather(traveller, bounds_of(xz_of(from.at), xz_of(to.at)), FOREVER_US, FOREVER_US);
    reservation_list *near = &traveller->near;
    for (struct encounter met = traveller_meet_near(traveller, &stride, clearance); met.with;
         met = traveller_meet_near(traveller, &stride, clearance)) {
        uint32_t id = met.with->holder->id;
        if (asking_allows(traveller, asking, met.with) &&
            !index_array_contains(&finding->blockers, id)) {
            ARRAY_PUSH(finding->blockers, id);
        }
        size_t index = 0;
        while (near->items[index] != met.with) {
            index++;
        }
        near->items[index] = near->items[--near->count];
    }
}

void finding_list_blockers(struct finding *finding, struct traveller *traveller,
                           struct asking asking)
{
    const trajectory *way = &finding->way;
    int64_t longest_mm = reservations_stride_mm(&traveller->sim->characters.reservations);
    finding->blockers.count = 0;
    for (size_t i = 1; i < way->count && asking.asks_idle; i++) {
        struct timed_point from = way->items[i - 1];
        int64_t each_us = stride_duration_us(from, way->items[i], longest_mm);
        while (from.time_us < way->items[i].time_us) {
            struct timed_point to =
                trajectory_at(way, min_i64(from.time_us + each_us, way->items[i].time_us));
            list_blockers_on(finding, traveller, asking, from, to);
            from = to;
        }
    }
}

// A way that has been forced onto costly ground goes back to the route at once, and not by a long
// slant across that ground.
static void regain_route(struct traveller *traveller, trajectory *way,
                         const struct timed_point *corner)
{
    const struct timed_point back[] = {ARRAY_LAST(*way), foot_on_route(corner, ARRAY_LAST(*way).at),
                                       *corner};
    if (corner->link == NAV_NO_LINK && !traveller_may_cut_across(traveller, back, COUNT_OF(back)) &&
        traveller_sees(traveller, back[1].at, xz_of(corner->at))) {
        traveller_walk_to(traveller, way, back[1].at);
    }
}

bool finding_rejoin(struct finding *finding, struct traveller *traveller, const trajectory *route)
{
    const struct timed_point *corner = &route->items[finding->corner];
    if (!finding->is_on_route && finding->corner > 0) {
        regain_route(traveller, &finding->way, corner);
    }
    if (finding->is_on_route) {
        trajectory_add(&finding->way, corner->at, corner->link,
                       route_speed_mm_s(traveller, route, finding->corner));
    } else if (!traveller_walk_to(traveller, &finding->way, corner->at)) {
        return false;
    }
    trajectory_join(&finding->way, corner, route->count - finding->corner);
    return true;
}
