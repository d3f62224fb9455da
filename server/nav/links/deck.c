#include "nav/links/deck.h"

#include "nav/sort.h"

enum {
    // How far apart rounding can put a point of a line and its own foot, squared.
    ROUNDED_SQUARED_MM2 = 2
};

// One link, while its legs are being laid.
struct laying {
    struct deck *deck;
    const struct deck_request *request;
    uint32_t index;
    const struct link *link;
};

static struct point3 vertex_at(const struct deck *deck, uint32_t vertex)
{
    return deck->vertices.items[vertex].node.at;
}

static uint32_t add_vertex(struct deck *deck, struct place place)
{
    ARRAY_PUSH(deck->vertices, (struct deck_vertex){{place.at, place}, NO_DECK_EDGE});
    return (uint32_t)deck->vertices.count - 1;
}

static void add_edge(struct deck *deck, uint32_t from, struct deck_edge edge)
{
    edge.next = deck->vertices.items[from].first_edge;
    deck->vertices.items[from].first_edge = (uint32_t)deck->edges.count;
    ARRAY_PUSH(deck->edges, edge);
}

static uint32_t add_member(struct deck *deck, struct point3 at, enum deck_role role)
{
    uint32_t vertex = add_vertex(deck, (struct place){at, NO_CELL});
    ARRAY_PUSH(deck->members, (struct deck_member){vertex, role});
    return vertex;
}

// A joint at an entrance is one too, if it stands on the same ground.
static void add_joint(struct laying *laying, struct point3 at, uint32_t node)
{
    struct deck *deck = laying->deck;
    struct view *view = laying->request->view;
    bool is_first = node == laying->link->from;
    uint32_t vertex = add_member(deck, at, is_first ? DECK_FIRST_JOINT : DECK_LAST_JOINT);
    ARRAY_PUSH(deck->joints, (struct deck_joint){vertex, laying->index, node});
    if (deck->vertices.items[node].node.place.cell == NO_CELL) {
        return;
    }
    view->places.count = 0;
    view->terrain->locate(view->terrain, plan_of(at), &view->places);
    for (size_t i = 0; i < view->places.count; i++) {
        if (llabs((int64_t)view->places.items[i].at.y - at.y) <= ENTRANCE_HEIGHT_MM) {
            deck->vertices.items[vertex].node.place = view->places.items[i];
        }
    }
}

// Adds the points where a line straight out from a covered node leaves the objects.
static void add_joints_abeam(struct laying *laying, uint32_t node, enum side side)
{
    struct standing *standing = &laying->deck->standing;
    struct leg line = link_leg(laying->request->links, laying->link);
    struct point2 heading = point2_sub(plan_of(line.to), plan_of(line.from));
    struct point2 left = {heading.z, -heading.x};
    struct point2 abeam =
        point2_between((struct point2){0, 0}, left, (int64_t)side * laying->link->bypass_width_mm,
                       max_i64(1, fixed_sqrt(dot(heading, heading))));
    struct point3 at = vertex_at(laying->deck, node);
    struct leg leg = {at, at_height(point2_add(plan_of(at), abeam), at.y), FRACTION_ZERO, NO_CELL};
    standing->stops.count = 0;
    standing_stops(laying->request->view, &leg, &standing->pieces, &standing->stops);
    for (size_t i = 0; i < standing->stops.count; i++) {
        add_joint(laying, standing->stops.items[i], node);
    }
}

// A corner past the link's end is of use only if that end is covered.
static void add_corner(struct laying *laying, const struct piece *piece, struct point2 point)
{
    const struct links *links = laying->request->links;
    struct view *view = laying->request->view;
    struct leg line = link_leg(links, laying->link);
    struct point3 foot = link_foot(links, laying->link, at_height(point, line.from.y));
    struct point3 at = at_height(point, foot.y);
    if (!link_strip_holds(links, laying->link, at) ||
        !view_reaches(view, piece, (int32_t)min_i64(line.from.y, line.to.y),
                      (int32_t)max_i64(line.from.y, line.to.y)) ||
        view_cover(view, at)) {
        return;
    }
    bool is_before = !link_runs_with(links, laying->link, line.from, at);
    bool is_after = !link_runs_with(links, laying->link, at, line.to);
    if (!is_before && !is_after) {
        add_member(laying->deck, at, DECK_CORNER);
    } else if (view_cover(view, foot)) {
        add_joint(laying, at, is_before ? laying->link->from : laying->link->to);
    }
}

static void add_bypass(struct laying *laying)
{
    const struct link *link = laying->link;
    struct view *view = laying->request->view;
    uint32_t ends[2] = {link->from, link->to};
    struct bounds bounds = bounds_around(plan_of(vertex_at(laying->deck, link->from)), 0);
    for (int i = 0; i < 2; i++) {
        struct point3 at = vertex_at(laying->deck, ends[i]);
        struct bounds around = bounds_around(plan_of(at), link->bypass_width_mm);
        bounds = bounds_include(bounds_include(bounds, around.min), around.max);
        if ((link->bypass & BYPASS_LEFT) && view_cover(view, at)) {
            add_joints_abeam(laying, ends[i], SIDE_LEFT);
        }
        if ((link->bypass & BYPASS_RIGHT) && view_cover(view, at)) {
            add_joints_abeam(laying, ends[i], SIDE_RIGHT);
        }
    }
    piece_list *pieces = &laying->deck->standing.pieces;
    view_gather_bounds(view, bounds, pieces);
    pieces_sort(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        for (uint32_t j = 0; j < pieces->items[i]->count; j++) {
            add_corner(laying, pieces->items[i], pieces->items[i]->points[j]);
        }
    }
}

static void add_own_end(struct laying *laying, const struct waypoint *spot, uint32_t vertex)
{
    if (spot->place.cell != NO_CELL || spot->link != laying->index) {
        return;
    }
    struct point3 foot = link_foot(laying->request->links, laying->link, spot->place.at);
    bool is_astray = distance_squared(plan_of(foot), waypoint_plan(spot)) >
                     (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM;
    ARRAY_PUSH(laying->deck->members,
               (struct deck_member){vertex, is_astray ? DECK_ASTRAY : DECK_ON_LINE});
}

static bool is_clear(const struct laying *laying, const struct nav_segment *segment, bool on_line)
{
    struct leg leg = {segment->from, segment->to, FRACTION_ZERO, NO_CELL};
    struct passage passage;
    return !view_first_passage(laying->request->view, &leg, &passage) &&
           (on_line ||
            standing_strip_is_clear(laying->request->statics, laying->link, leg.from, leg.to));
}

static bool is_off_line(const struct laying *laying, struct point3 point)
{
    struct point3 foot = link_foot(laying->request->links, laying->link, point);
    return distance_squared(plan_of(foot), plan_of(point)) > ROUNDED_SQUARED_MM2;
}

static bool is_corner(enum deck_role role)
{
    return role == DECK_CORNER || role == DECK_FIRST_JOINT || role == DECK_LAST_JOINT;
}

// The line is left and rejoined only at a stop. Getting round an object may take a step back even
// on a one-way link, but never in by its last joints or out by its first.
static bool may_go_round(const struct laying *laying, enum deck_role from, enum deck_role to)
{
    bool is_backwards = from != to && (from == DECK_LAST_JOINT || to == DECK_FIRST_JOINT);
    return (from == DECK_STOP || is_corner(from)) && (to == DECK_STOP || is_corner(to)) &&
           !(laying->link->one_way && is_backwards);
}

static void join_members(struct laying *laying, struct deck_member a, struct deck_member b)
{
    const struct deck_request *request = laying->request;
    struct deck *deck = laying->deck;
    struct nav_segment leg = {vertex_at(deck, a.vertex), vertex_at(deck, b.vertex)};
    bool on_line = a.role <= DECK_STOP && b.role <= DECK_STOP;
    bool is_first = a.vertex == deck->start;
    bool allowed = gates_allow_leg(request->gates, request->links, laying->link, &leg, is_first);
    if (b.vertex == deck->start || a.vertex == b.vertex) {
        return;
    }
    if (is_first && is_corner(b.role) && is_off_line(laying, leg.from)) {
        // Someone who is on the way round already carries on, however near the line they still are.
        allowed = may_go_round(laying, DECK_CORNER, b.role);
    } else if (a.role != DECK_ASTRAY && !on_line) {
        allowed = may_go_round(laying, a.role, b.role);
    }
    if (allowed && is_clear(laying, &leg, on_line)) {
        add_edge(deck, a.vertex, (struct deck_edge){b.vertex, laying->index, 0, on_line});
    }
}

// An entrance may lie lower on the ground than on its link, and be covered only there.
static bool is_entrance_covered(const struct laying *laying, uint32_t index)
{
    const struct link_node *node = &laying->request->links->nodes.items[index];
    return !point3_equal(node->at, node->place.at) &&
           view_cover(laying->request->view, node->place.at);
}

static void lay_link(struct laying *laying)
{
    const struct deck_request *request = laying->request;
    struct deck *deck = laying->deck;
    struct standing *standing = &deck->standing;
    deck->members.count = 0;
    ARRAY_PUSH(deck->members, (struct deck_member){laying->link->from, DECK_ON_LINE});
    ARRAY_PUSH(deck->members, (struct deck_member){laying->link->to, DECK_ON_LINE});
    add_own_end(laying, request->start, deck->start);
    bool has_astray = ARRAY_LAST(deck->members).role == DECK_ASTRAY;
    add_own_end(laying, request->goal, deck->goal);

    struct leg line = link_leg(request->links, laying->link);
    standing->stops.count = 0;
    bool obstructed = standing_stops(request->view, &line, &standing->pieces, &standing->stops);
    for (size_t i = 0; i < standing->stops.count; i++) {
        add_member(deck, standing->stops.items[i], DECK_STOP);
    }
    if (obstructed || has_astray || is_entrance_covered(laying, laying->link->from) ||
        is_entrance_covered(laying, laying->link->to)) {
        struct bounds strip = bounds_grown(bounds_of(plan_of(line.from), plan_of(line.to)),
                                           laying->link->bypass_width_mm + LINK_EPSILON_MM);
        deck->blockers = bounds_union(deck->blockers, strip);
    }
    if ((obstructed || has_astray) && laying->link->bypass != BYPASS_NONE &&
        gates_admit(request->gates, laying->link)) {
        add_bypass(laying);
    }
    for (size_t i = 0; i < deck->members.count; i++) {
        for (size_t j = 0; j < deck->members.count; j++) {
            join_members(laying, deck->members.items[i], deck->members.items[j]);
            budget_spend_overhead(request->view->budget, 1);
        }
    }
}

static void join_joints(struct deck *deck, const struct deck_request *request, struct deck_joint a,
                        struct deck_joint b)
{
    const struct links *links = request->links;
    struct laying laying = {deck, request, b.link, &links->items.items[b.link]};
    struct nav_segment leg = {vertex_at(deck, a.vertex), vertex_at(deck, b.vertex)};
    if (a.link != b.link && link_strip_holds(links, laying.link, leg.from) &&
        link_strip_holds(links, &links->items.items[a.link], leg.to) &&
        is_clear(&laying, &leg, false)) {
        add_edge(deck, a.vertex, (struct deck_edge){b.vertex, b.link, 0, false});
    }
}

// Brings the joints of a node together, in the order in which they were made.
static uint64_t joint_key(struct deck_joint joint)
{
    return (uint64_t)joint.node << 32 | joint.vertex;
}

void deck_build(struct deck *deck, const struct deck_request *request)
{
    const struct links *links = request->links;
    deck->vertices.count = 0;
    deck->edges.count = 0;
    deck->joints.count = 0;
    deck->blockers = BOUNDS_EMPTY;
    for (size_t i = 0; i < links->nodes.count; i++) {
        ARRAY_PUSH(deck->vertices, (struct deck_vertex){links->nodes.items[i], NO_DECK_EDGE});
    }
    deck->start = add_vertex(deck, request->start->place);
    deck->goal = add_vertex(deck, request->goal->place);
    for (uint32_t i = 0; i < links->items.count; i++) {
        lay_link(&(struct laying){deck, request, i, &links->items.items[i]});
    }
    ARRAY_SHELL_SORT(deck->joints, struct deck_joint, joint_key);
    const struct deck_joint *joints = deck->joints.items;
    for (size_t i = 0, first = 0; i < deck->joints.count; i++) {
        first = joints[i].node == joints[first].node ? first : i;
        for (size_t j = first; j < deck->joints.count && joints[j].node == joints[i].node; j++) {
            join_joints(deck, request, joints[i], joints[j]);
            budget_spend_overhead(request->view->budget, 1);
        }
    }
}

void deck_finish(struct deck *deck)
{
    ARRAY_FREE(deck->vertices);
    ARRAY_FREE(deck->edges);
    ARRAY_FREE(deck->members);
    ARRAY_FREE(deck->joints);
    standing_finish(&deck->standing);
}

void deck_nearest(const struct deck *deck, uint32_t vertex, struct point3 point,
                  int64_t *best_squared, struct waypoint *best)
{
    for (uint32_t i = deck->vertices.items[vertex].first_edge; i != NO_DECK_EDGE;
         i = deck->edges.items[i].next) {
        const struct deck_edge *edge = &deck->edges.items[i];
        struct point3 end = vertex_at(deck, edge->to);
        struct point3 foot = segment3_nearest(vertex_at(deck, vertex), end, point);
        if (edge->on_line && distance3_squared(foot, point) < *best_squared) {
            *best_squared = distance3_squared(foot, point);
            *best = waypoint_on_link(foot, edge->link);
        }
    }
}
