#include "nav/links/link_graph.h"

#include "nav/sort.h"

enum {
    // The square of the distance that rounding can put between a point on a link and its projection
    // onto that link.
    ROUNDED_SQUARED_MM2 = 2,
    // A leg that advances no more than this along a link goes straight across it.
    SIDEWAYS_MM = 3,
};

// The link whose legs are being added to the graph.
struct link_builder {
    struct link_graph *link_graph;
    const struct link_graph_request *request;
    uint32_t index;
    const struct baked_link *link;
    // True if the start or the goal lies in the link's strip.
    bool has_off_line;
    // False if stepping back round an object could lead the wrong way to a goal in the strip.
    bool may_step_back;
};

static struct point3 vertex_at(const struct link_graph *link_graph, uint32_t vertex)
{
    return link_graph->vertices.items[vertex].node.at;
}

static uint32_t add_vertex(struct link_graph *link_graph, struct place place)
{
    ARRAY_PUSH(link_graph->vertices,
               (struct link_graph_vertex){{place.at, place}, NO_LINK_GRAPH_EDGE});
    return (uint32_t)link_graph->vertices.count - 1;
}

static void add_edge(struct link_graph *link_graph, uint32_t from, struct link_graph_edge edge)
{
    edge.next = link_graph->vertices.items[from].first_edge;
    link_graph->vertices.items[from].first_edge = (uint32_t)link_graph->edges.count;
    ARRAY_PUSH(link_graph->edges, edge);
}

static uint32_t add_member(struct link_graph *link_graph, struct point3 at,
                           enum link_graph_role role)
{
    uint32_t vertex = add_vertex(link_graph, (struct place){at, NO_CELL});
    ARRAY_PUSH(link_graph->members, (struct link_graph_member){vertex, role});
    return vertex;
}

// Adds a joint at a node. If the node is an entrance, so is a joint that stands on the same ground.
static void add_joint(struct link_builder *builder, struct point3 at, uint32_t node)
{
    struct link_graph *link_graph = builder->link_graph;
    struct world_view *view = builder->request->view;
    bool is_first = node == builder->link->from;
    uint32_t vertex =
        add_member(link_graph, at, is_first ? LINK_GRAPH_FIRST_JOINT : LINK_GRAPH_LAST_JOINT);
    ARRAY_PUSH(link_graph->joints, (struct link_graph_joint){vertex, builder->index, node});
    if (link_graph->vertices.items[node].node.place.cell == NO_CELL) {
        return;
    }
    view->places.count = 0;
    view->terrain->locate(view->terrain, xz_of(at), &view->places);
    for (size_t i = 0; i < view->places.count; i++) {
        if (llabs((int64_t)view->places.items[i].at.y - at.y) <= ENTRANCE_HEIGHT_MM) {
            link_graph->vertices.items[vertex].node.place = view->places.items[i];
        }
    }
}

// Adds the points where a line straight out from a covered node leaves the objects.
static void add_joints_sideways(struct link_builder *builder, uint32_t node, enum side side)
{
    struct link_scratch *link_scratch = &builder->link_graph->link_scratch;
    struct leg line = link_leg(builder->request->links, builder->link);
    struct point2 heading = point2_sub(xz_of(line.to), xz_of(line.from));
    struct point2 left = {heading.z, -heading.x};
    struct point2 sideways =
        point2_between((struct point2){0, 0}, left, (int64_t)side * builder->link->bypass_width_mm,
                       max_i64(1, fixed_sqrt(dot(heading, heading))));
    struct point3 at = vertex_at(builder->link_graph, node);
    struct leg leg = {at, at_height(point2_add(xz_of(at), sideways), at.y), FRACTION_ZERO, NO_CELL};
    link_scratch->stops.count = 0;
    link_find_stops(builder->request->view, &leg, &link_scratch->pieces, &link_scratch->stops);
    for (size_t i = 0; i < link_scratch->stops.count; i++) {
        add_joint(builder, link_scratch->stops.items[i], node);
    }
}

// A corner past the link's end is of use only if that end is covered.
static void add_corner(struct link_builder *builder, const struct obstacle_piece *piece,
                       struct point2 point)
{
    const struct links *links = builder->request->links;
    struct world_view *view = builder->request->view;
    struct leg line = link_leg(links, builder->link);
    struct point3 foot = link_foot(links, builder->link, at_height(point, line.from.y));
    struct point3 at = at_height(point, foot.y);
    if (!link_strip_holds(links, builder->link, at) ||
        !view_reaches(view, piece, (int32_t)min_i64(line.from.y, line.to.y),
                      (int32_t)max_i64(line.from.y, line.to.y)) ||
        view_cover(view, at)) {
        return;
    }
    bool is_before = !link_runs_with(links, builder->link, line.from, at);
    bool is_after = !link_runs_with(links, builder->link, at, line.to);
    if (!is_before && !is_after) {
        add_member(builder->link_graph, at, LINK_GRAPH_CORNER);
    } else if (view_cover(view, foot)) {
        add_joint(builder, at, is_before ? builder->link->from : builder->link->to);
    }
}

static void add_bypass(struct link_builder *builder)
{
    const struct baked_link *link = builder->link;
    struct world_view *view = builder->request->view;
    uint32_t ends[2] = {link->from, link->to};
    struct bounds bounds = bounds_around(xz_of(vertex_at(builder->link_graph, link->from)), 0);
    for (int i = 0; i < 2; i++) {
        struct point3 at = vertex_at(builder->link_graph, ends[i]);
        struct bounds around = bounds_around(xz_of(at), link->bypass_width_mm);
        bounds = bounds_include(bounds_include(bounds, around.min), around.max);
        if ((link->bypass & BYPASS_LEFT) && view_cover(view, at)) {
            add_joints_sideways(builder, ends[i], SIDE_LEFT);
        }
        if ((link->bypass & BYPASS_RIGHT) && view_cover(view, at)) {
            add_joints_sideways(builder, ends[i], SIDE_RIGHT);
        }
    }
    piece_list *pieces = &builder->link_graph->link_scratch.pieces;
    view_gather_bounds(view, bounds, pieces);
    pieces_sort(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        for (uint32_t j = 0; j < pieces->items[i]->count; j++) {
            add_corner(builder, pieces->items[i], pieces->items[i]->points[j]);
        }
    }
}

static bool is_on_link(const struct link_builder *builder, const struct waypoint *spot)
{
    return spot->place.cell == NO_CELL && spot->link == builder->index;
}

static void add_own_end(struct link_builder *builder, const struct waypoint *spot, uint32_t vertex)
{
    if (!is_on_link(builder, spot)) {
        return;
    }
    const struct links *links = builder->request->links;
    bool is_off_line = link_is_off_line(links, builder->link, spot->place.at);
    ARRAY_PUSH(
        builder->link_graph->members,
        (struct link_graph_member){vertex, is_off_line ? LINK_GRAPH_OFF_LINE : LINK_GRAPH_ON_LINE});
    if (is_off_line) {
        builder->has_off_line = true;
        add_member(builder->link_graph, link_foot(links, builder->link, spot->place.at),
                   LINK_GRAPH_ON_LINE);
    }
}

static bool is_strip_goal_behind(const struct link_builder *builder)
{
    const struct link_graph_request *request = builder->request;
    struct point3 goal = request->goal->place.at;
    return is_on_link(builder, request->start) && is_on_link(builder, request->goal) &&
           link_is_off_line(request->links, builder->link, goal) &&
           !link_runs_with(request->links, builder->link, request->start->place.at, goal);
}

static bool is_clear(const struct link_builder *builder, const struct nav_segment *segment,
                     bool on_line)
{
    struct leg leg = {segment->from, segment->to, FRACTION_ZERO, NO_CELL};
    struct passage passage;
    return !view_first_passage(builder->request->view, &leg, &passage) &&
           (on_line ||
            link_strip_is_clear(builder->request->statics, builder->link, leg.from, leg.to));
}

static bool is_off_line(const struct link_builder *builder, struct point3 point)
{
    struct point3 foot = link_foot(builder->request->links, builder->link, point);
    return distance_squared(xz_of(foot), xz_of(point)) > ROUNDED_SQUARED_MM2;
}

static bool is_corner(enum link_graph_role role)
{
    return role == LINK_GRAPH_CORNER || role == LINK_GRAPH_FIRST_JOINT ||
           role == LINK_GRAPH_LAST_JOINT;
}

// Says whether a leg round an object may join two vertices. A path leaves and rejoins the link's
// line only at a stop. On a one-way link it may step back, but it may not enter by the last joints
// or leave by the first.
static bool may_go_round(const struct link_builder *builder, enum link_graph_role from,
                         enum link_graph_role to)
{
    bool is_backwards =
        from != to && (from == LINK_GRAPH_LAST_JOINT || to == LINK_GRAPH_FIRST_JOINT);
    return (from == LINK_GRAPH_STOP || is_corner(from)) &&
           (to == LINK_GRAPH_STOP || is_corner(to)) && !(builder->link->one_way && is_backwards);
}

// Rounding may tilt a leg across a one-way link a little backwards.
static bool is_sideways(const struct link_builder *builder, const struct nav_segment *leg)
{
    const struct links *links = builder->request->links;
    return link_spans(links, builder->link, leg->from) &&
           distance_squared(xz_of(link_foot(links, builder->link, leg->from)),
                            xz_of(link_foot(links, builder->link, leg->to))) <=
               (int64_t)SIDEWAYS_MM * SIDEWAYS_MM;
}

// Says whether a leg that leaves the link's line may join two members, if no object is on it.
static bool may_leave_line(const struct link_builder *builder, struct link_graph_member a,
                           struct link_graph_member b, const struct nav_segment *leg)
{
    const struct link_graph_request *request = builder->request;
    bool is_first = a.vertex == builder->link_graph->start;
    if (builder->has_off_line &&
        (filter_allows_leg(request->filter, request->links, builder->link, leg, is_first) ||
         (filter_admits(request->filter, builder->link) && is_sideways(builder, leg)))) {
        return true;
    }
    // An agent that is already passing the object carries on, however near the line it still is.
    bool is_passing = is_first && is_corner(b.role) && is_off_line(builder, leg->from);
    return may_go_round(builder, is_passing ? LINK_GRAPH_CORNER : a.role, b.role) &&
           (builder->may_step_back ||
            link_runs_with(request->links, builder->link, leg->from, leg->to));
}

static void join_members(struct link_builder *builder, struct link_graph_member a,
                         struct link_graph_member b)
{
    const struct link_graph_request *request = builder->request;
    struct link_graph *link_graph = builder->link_graph;
    struct nav_segment leg = {vertex_at(link_graph, a.vertex), vertex_at(link_graph, b.vertex)};
    bool on_line = a.role <= LINK_GRAPH_STOP && b.role <= LINK_GRAPH_STOP;
    bool is_first = a.vertex == link_graph->start;
    if (b.vertex == link_graph->start || a.vertex == b.vertex) {
        return;
    }
    bool allowed =
        on_line ? filter_allows_leg(request->filter, request->links, builder->link, &leg, is_first)
                : may_leave_line(builder, a, b, &leg);
    if (allowed && is_clear(builder, &leg, on_line)) {
        add_edge(link_graph, a.vertex,
                 (struct link_graph_edge){b.vertex, builder->index, 0, on_line,
                                          link_is_airborne(builder->link)});
    }
}

// An entrance may lie lower on the ground than on its link, and be covered only there.
static bool is_entrance_covered(const struct link_builder *builder, uint32_t index)
{
    const struct link_node *node = &builder->request->links->nodes.items[index];
    return !point3_equal(node->at, node->place.at) &&
           view_cover(builder->request->view, node->place.at);
}

static void add_link_legs(struct link_builder *builder)
{
    const struct link_graph_request *request = builder->request;
    struct link_graph *link_graph = builder->link_graph;
    struct link_scratch *link_scratch = &link_graph->link_scratch;
    link_graph->members.count = 0;
    ARRAY_PUSH(link_graph->members,
               (struct link_graph_member){builder->link->from, LINK_GRAPH_ON_LINE});
    ARRAY_PUSH(link_graph->members,
               (struct link_graph_member){builder->link->to, LINK_GRAPH_ON_LINE});
    add_own_end(builder, request->start, link_graph->start);
    add_own_end(builder, request->goal, link_graph->goal);
    builder->may_step_back = !builder->link->one_way || !is_strip_goal_behind(builder);

    struct leg line = link_leg(request->links, builder->link);
    link_scratch->stops.count = 0;
    bool obstructed =
        link_find_stops(request->view, &line, &link_scratch->pieces, &link_scratch->stops);
    for (size_t i = 0; i < link_scratch->stops.count && !link_is_airborne(builder->link); i++) {
        add_member(link_graph, link_scratch->stops.items[i], LINK_GRAPH_STOP);
    }
    if (obstructed || builder->has_off_line || is_entrance_covered(builder, builder->link->from) ||
        is_entrance_covered(builder, builder->link->to)) {
        struct bounds strip = bounds_grown(bounds_of(xz_of(line.from), xz_of(line.to)),
                                           builder->link->bypass_width_mm + LINK_EPSILON_MM);
        link_graph->blockers = bounds_union(link_graph->blockers, strip);
    }
    if ((obstructed || builder->has_off_line) && builder->link->bypass != BYPASS_NONE &&
        filter_admits(request->filter, builder->link)) {
        add_bypass(builder);
    }
    for (size_t i = 0; i < link_graph->members.count; i++) {
        for (size_t j = 0; j < link_graph->members.count; j++) {
            join_members(builder, link_graph->members.items[i], link_graph->members.items[j]);
            budget_spend_overhead(request->view->budget, 1);
        }
    }
}

static void join_joints(struct link_graph *link_graph, const struct link_graph_request *request,
                        struct link_graph_joint a, struct link_graph_joint b)
{
    const struct links *links = request->links;
    struct link_builder builder = {link_graph, request, b.link,
                                   .link = &links->items.items[b.link]};
    struct nav_segment leg = {vertex_at(link_graph, a.vertex), vertex_at(link_graph, b.vertex)};
    if (a.link != b.link && link_strip_holds(links, builder.link, leg.from) &&
        link_strip_holds(links, &links->items.items[a.link], leg.to) &&
        is_clear(&builder, &leg, false)) {
        add_edge(link_graph, a.vertex, (struct link_graph_edge){.to = b.vertex, .link = b.link});
    }
}

// Brings the joints of a node together, in the order in which they were made.
static uint64_t joint_key(struct link_graph_joint joint)
{
    return (uint64_t)joint.node << 32 | joint.vertex;
}

void link_graph_build(struct link_graph *link_graph, const struct link_graph_request *request)
{
    const struct links *links = request->links;
    link_graph->vertices.count = 0;
    link_graph->edges.count = 0;
    link_graph->joints.count = 0;
    link_graph->blockers = BOUNDS_EMPTY;
    for (size_t i = 0; i < links->nodes.count; i++) {
        ARRAY_PUSH(link_graph->vertices,
                   (struct link_graph_vertex){links->nodes.items[i], NO_LINK_GRAPH_EDGE});
    }
    link_graph->start = add_vertex(link_graph, request->start->place);
    link_graph->goal = add_vertex(link_graph, request->goal->place);
    for (uint32_t i = 0; i < links->items.count; i++) {
        add_link_legs(
            &(struct link_builder){link_graph, request, i, .link = &links->items.items[i]});
    }
    ARRAY_SHELL_SORT(link_graph->joints, struct link_graph_joint, joint_key);
    const struct link_graph_joint *joints = link_graph->joints.items;
    for (size_t i = 0, first = 0; i < link_graph->joints.count; i++) {
        first = joints[i].node == joints[first].node ? first : i;
        for (size_t j = first; j < link_graph->joints.count && joints[j].node == joints[i].node;
             j++) {
            join_joints(link_graph, request, joints[i], joints[j]);
            budget_spend_overhead(request->view->budget, 1);
        }
    }
}

void link_graph_finish(struct link_graph *link_graph)
{
    ARRAY_FREE(link_graph->vertices);
    ARRAY_FREE(link_graph->edges);
    ARRAY_FREE(link_graph->members);
    ARRAY_FREE(link_graph->joints);
    link_scratch_finish(&link_graph->link_scratch);
}

void link_graph_nearest(const struct link_graph *link_graph, uint32_t vertex, struct point3 point,
                        int64_t *best_squared, struct waypoint *best)
{
    for (uint32_t i = link_graph->vertices.items[vertex].first_edge; i != NO_LINK_GRAPH_EDGE;
         i = link_graph->edges.items[i].next) {
        const struct link_graph_edge *edge = &link_graph->edges.items[i];
        struct point3 end = vertex_at(link_graph, edge->to);
        struct point3 foot =
            edge->is_airborne ? end : segment3_nearest(vertex_at(link_graph, vertex), end, point);
        if (edge->on_line && distance3_squared(foot, point) < *best_squared) {
            *best_squared = distance3_squared(foot, point);
            *best = waypoint_on_link(foot, edge->link);
        }
    }
}
