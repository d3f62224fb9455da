// This is A* over the corners that can see each other. A line between two is only cast once it
// would be the best way to its end, so open ground costs one cast.
#include "client/src/prediction/near_route.h"

#include "shared/geometry/heading.h"

enum {
    // A node is the start, a corner or the goal. `tried` has a bit for each.
    NODE_LIMIT = 32,
    START = 0,
    GOAL = 1,
    // A way keeps this far from a corner, so that rounding does not cut it.
    CORNER_GAP_MM = 2,
    UNIT_MM = 1 << 14,
    // A way that ends short of the goal counts what is left this many times.
    SHORTFALL_WEIGHT = 3,
};

struct route_node {
    struct point3 at;
    // The corner's wall. A corner of a body is at any height.
    struct ground_candidate corner;
    // The lengths from the start, by way of `parent`, and straight on to the goal.
    int64_t from_start_mm;
    int64_t to_goal_mm;
    size_t parent;
    // The nodes from which this one has proved to be out of sight.
    uint32_t tried;
    bool is_reached;
};

struct route_search {
    struct near_ground *ground;
    struct route_node nodes[NODE_LIMIT];
    size_t count;
    // The best way so far that falls short: its last corner, its end and its score.
    size_t short_parent;
    struct point3 short_end;
    int64_t short_mm;
};

static int64_t detour_mm(const struct route_search *search, const struct route_node *node)
{
    return xz_distance_mm(search->nodes[START].at, node->at) + node->to_goal_mm;
}

// Keeps the corners that lie least out of the way.
static void offer_corner(struct route_search *search, struct ground_candidate corner)
{
    const struct ground_wall *wall = corner.wall;
    struct point2 run = point2_sub(xz_of(wall->to), xz_of(wall->from));
    if (cross(run, wall->onward) >= 0) {
        return;
    }
    struct point2 outward =
        point2_sub(heading_scale(run, UNIT_MM), heading_scale(wall->onward, UNIT_MM));
    struct route_node node = {
        at_height(heading_step(xz_of(wall->to), outward, CORNER_GAP_MM), wall->to.y), corner,
        .from_start_mm = INT64_MAX};
    node.to_goal_mm = xz_distance_mm(node.at, search->nodes[GOAL].at);
    size_t worst = GOAL + 1;
    for (size_t i = GOAL + 1; i < search->count; i++) {
        if (point3_equal(search->nodes[i].at, node.at)) {
            return;
        }
        bool is_worse =
            detour_mm(search, &search->nodes[i]) > detour_mm(search, &search->nodes[worst]);
        worst = is_worse ? i : worst;
    }
    if (search->count < NODE_LIMIT) {
        search->nodes[search->count++] = node;
    } else if (detour_mm(search, &node) < detour_mm(search, &search->nodes[worst])) {
        search->nodes[worst] = node;
    }
}

// A corner counts if no stairs would have to be steeper than 45 degrees to get there.
static void gather_corners(struct route_search *search, int32_t reach_mm)
{
    struct near_ground *ground = search->ground;
    struct point3 from = search->nodes[START].at;
    near_ground_gather_walls(ground, bounds_around(xz_of(from), reach_mm));
    for (size_t i = 0; i < ground->candidates.count; i++) {
        struct ground_candidate corner = ground->candidates.items[i];
        int64_t away_mm = xz_distance_mm(from, corner.wall->to);
        int64_t rise_mm = llabs((int64_t)corner.wall->to.y - from.y);
        if (away_mm <= reach_mm && (corner.body || rise_mm <= away_mm + ground->headroom_mm / 2)) {
            offer_corner(search, corner);
        }
    }
}

// A shortest way only bends round a corner that it grazes.
static bool grazes(const struct route_node *node, struct point3 from)
{
    const struct ground_wall *wall = node->corner.wall;
    if (!wall) {
        return true;
    }
    struct point2 heading = point2_sub(xz_of(node->at), xz_of(from));
    struct point2 run = point2_sub(xz_of(wall->to), xz_of(wall->from));
    return cross(run, heading) >= 0 || cross(wall->onward, heading) >= 0;
}

static void offer_parent(struct route_search *search, size_t index, size_t parent)
{
    struct route_node *node = &search->nodes[index];
    const struct route_node *from = &search->nodes[parent];
    if (node->is_reached || !from->is_reached || (node->tried >> parent & 1) ||
        !grazes(node, from->at)) {
        return;
    }
    int64_t length_mm = from->from_start_mm + xz_distance_mm(from->at, node->at);
    if (length_mm < node->from_start_mm) {
        node->from_start_mm = length_mm;
        node->parent = parent;
    }
}

// Returns START if no node is left to try.
static size_t most_promising(const struct route_search *search)
{
    size_t best = START;
    int64_t best_mm = INT64_MAX;
    for (size_t i = GOAL; i < search->count; i++) {
        const struct route_node *node = &search->nodes[i];
        if (!node->is_reached && node->from_start_mm < best_mm - node->to_goal_mm) {
            best = i;
            best_mm = node->from_start_mm + node->to_goal_mm;
        }
    }
    return best;
}

static void note_shortfall(struct route_search *search, size_t parent, struct point3 end)
{
    const struct route_node *from = &search->nodes[parent];
    struct point3 goal = search->nodes[GOAL].at;
    goal.y = goal.y == POINT_TOPMOST ? end.y : goal.y;
    int64_t score_mm = from->from_start_mm + xz_distance_mm(from->at, end) +
                       SHORTFALL_WEIGHT * distance3_mm(end, goal);
    if (score_mm < search->short_mm) {
        search->short_mm = score_mm;
        search->short_parent = parent;
        search->short_end = end;
    }
}

// Casts the line to a node from its parent.
static void try_node(struct route_search *search, size_t index)
{
    struct route_node *node = &search->nodes[index];
    struct steering_hit hit =
        near_ground_cast(search->ground, search->nodes[node->parent].at, xz_of(node->at));
    bool is_level = node->corner.body || node->at.y == POINT_TOPMOST ||
                    2 * llabs((int64_t)hit.at.y - node->at.y) <= search->ground->headroom_mm;
    if (hit.kind == STEERING_HIT_NOTHING && is_level) {
        node->is_reached = true;
        node->at = hit.at;
        for (size_t i = GOAL; i < search->count; i++) {
            offer_parent(search, i, index);
        }
        return;
    }
    if (index == GOAL) {
        note_shortfall(search, node->parent, hit.at);
    }
    node->tried |= UINT32_C(1) << node->parent;
    node->from_start_mm = INT64_MAX;
    for (size_t parent = 0; parent < search->count; parent++) {
        offer_parent(search, index, parent);
    }
}

// A distant goal is replaced by a point on the way there, and any other gets its floor's height.
static struct point3 near_goal(const struct near_ground *ground, struct near_route_request request)
{
    int64_t away_mm = xz_distance_mm(request.from, request.to);
    int64_t limit_mm = 2 * (int64_t)request.reach_mm;
    if (away_mm > limit_mm) {
        return at_height(point2_between(xz_of(request.from), xz_of(request.to), limit_mm, away_mm),
                         POINT_TOPMOST);
    }
    int32_t y = POINT_TOPMOST;
    near_ground_find_floor(ground, request.to, &y);
    return at_height(xz_of(request.to), y);
}

bool near_route_find(struct near_ground *ground, struct near_route_request request,
                     point3_array *bends)
{
    struct route_search search = {ground, .count = GOAL + 1, .short_mm = INT64_MAX};
    struct route_node *goal = &search.nodes[GOAL];
    search.nodes[START] = (struct route_node){request.from, .is_reached = true};
    *goal = (struct route_node){near_goal(ground, request), .parent = START};
    try_node(&search, GOAL);
    if (!goal->is_reached) {
        gather_corners(&search, request.reach_mm);
        for (size_t i = GOAL + 1; i < search.count; i++) {
            offer_parent(&search, i, START);
        }
    }
    for (int32_t casts = 1; casts < request.cast_limit && !goal->is_reached; casts++) {
        size_t next = most_promising(&search);
        if (next == START) {
            break;
        }
        try_node(&search, next);
    }
    bends->count = 0;
    ARRAY_PUSH(*bends, goal->is_reached ? goal->at : search.short_end);
    size_t index = goal->is_reached ? goal->parent : search.short_parent;
    for (; index != START; index = search.nodes[index].parent) {
        ARRAY_INSERT(*bends, 0, search.nodes[index].at);
    }
    return goal->is_reached;
}
