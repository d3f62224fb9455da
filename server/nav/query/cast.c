#include "nav/query/cast.h"

static bool is_way_clear(struct world_view *view, struct place from, struct point3 *to)
{
    struct terrain *terrain = view->terrain;
    if (from.cell != NO_CELL) {
        struct point2 point = xz_of(*to);
        struct walk_end end =
            terrain->walk(terrain, from.cell, xz_of(from.at), point, FRACTION_ONE);
        if (end.blocked) {
            return false;
        }
        to->y = terrain->height(terrain, end.cell, point);
    }
    struct leg leg = leg_between(from, *to);
    struct passage passage;
    return !view_first_passage(view, &leg, &passage);
}

// The exact point of a hit is rounded, and backed off until the way to it is clear. A line that
// grazed a corner earlier may clip it once rounded, so the millimetres on either side are tried
// too.
static struct point3 last_free_point(struct world_view *view, struct place from, struct point3 hit)
{
    int64_t rise_mm = from.cell == NO_CELL ? llabs((int64_t)hit.y - from.at.y) : 0;
    int64_t length_mm = max_i64(xz_distance_mm(from.at, hit), rise_mm);
    for (int64_t back_mm = 0; back_mm < length_mm; back_mm += 1 + back_mm / 2) {
        struct point3 centre = point3_between(hit, from.at, back_mm, length_mm);
        for (int i = 0; i < NUDGE_COUNT; i++) {
            struct point3 point = point_nudged(centre, i);
            if (is_way_clear(view, from, &point)) {
                return point;
            }
        }
    }
    return from.at;
}

// Cuts the hit short at the first object on the way to `limit`.
static void cut_at_object(struct world_view *view, struct place from, struct point3 to,
                          struct fraction limit, struct nav_hit *hit)
{
    struct leg leg = leg_between(from, to);
    struct passage passage;
    if (view_first_passage(view, &leg, &passage) && fraction_less(passage.in, limit)) {
        const struct obstacle_piece *piece = passage.piece;
        limit = passage.in.over < 0 ? FRACTION_ZERO : passage.in;
        hit->kind = NAV_HIT_OBJECT;
        hit->object = piece->object;
        hit->along = point2_sub(piece->points[passage.edge], piece_point(piece, passage.edge + 1));
    }
    hit->at = last_free_point(view, from, point3_between(from.at, to, limit.over, limit.under));
}

static struct nav_hit cast_on_ground(struct world_view *view, struct place from, struct point2 to)
{
    struct terrain *terrain = view->terrain;
    struct nav_hit hit = {.kind = NAV_HIT_NOTHING};
    struct walk_end end = terrain->walk(terrain, from.cell, xz_of(from.at), to, FRACTION_ONE);
    if (end.blocked) {
        // At a vertex, the wall that one would slide along.
        struct point2 left = point2_sub(end.left.to, end.left.from);
        bool goes_left = dot(left, point2_sub(to, xz_of(from.at))) > 0;
        hit.kind = NAV_HIT_WALL;
        hit.along = goes_left ? left : point2_sub(end.right.to, end.right.from);
    }
    cut_at_object(view, from, at_height(to, from.at.y), end.blocked ? end.at : FRACTION_ONE, &hit);
    return hit;
}

// An agent must keep to a link's line, so any other heading hits the link's side at once.
static struct nav_hit cast_on_link(struct query_context *context, const struct waypoint *spot,
                                   struct point2 to)
{
    const struct links *links = context->level->links;
    const struct baked_link *link = &links->items.items[spot->link];
    struct leg line = link_leg(links, link);
    struct point2 heading = point2_sub(xz_of(line.to), xz_of(line.from));
    struct nav_segment leg = {spot->place.at, link_foot(links, link, at_height(to, line.to.y))};
    struct nav_hit hit = {.kind = NAV_HIT_WALL, .at = leg.from, .along = heading};
    int64_t aside = turn(xz_of(line.from), xz_of(line.to), to);
    if (llabs(aside) > LINK_EPSILON_MM * fixed_sqrt(dot(heading, heading))) {
        hit.along = aside < 0 ? heading : (struct point2){-heading.x, -heading.z};
        return hit;
    }
    int sign = link_runs_with(links, link, leg.from, at_height(to, leg.from.y)) ? 1 : -1;
    hit.along = (struct point2){sign * heading.z, -sign * heading.x};
    if (!filter_allows_leg(&context->filter, links, link, &leg, true) ||
        (link_is_airborne(link) && link_ends_at(links, link, leg.from))) {
        return hit;
    }
    if (distance_squared(xz_of(leg.to), to) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        hit.kind = NAV_HIT_NOTHING;
        leg.to = at_height(to, leg.to.y);
    }
    cut_at_object(&context->view, spot->place, leg.to, FRACTION_ONE, &hit);
    return hit;
}

void cast_pick_link(struct query_context *context, struct point2 to, struct waypoint *spot)
{
    struct point2 from = waypoint_xz(spot);
    int64_t length_mm = fixed_sqrt(distance_squared(from, to));
    if (length_mm <= LINK_EPSILON_MM) {
        return;
    }
    const struct links *links = context->level->links;
    struct point2 ahead = point2_between(from, to, 2 * (int64_t)LINK_EPSILON_MM, length_mm);
    struct waypoint next;
    if (link_locate(&context->link_scratch, links, &context->filter,
                    at_height(ahead, spot->place.at.y), LINK_CONTACT_LINE, &next) &&
        distance3_squared(link_foot(links, &links->items.items[next.link], spot->place.at),
                          spot->place.at) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        spot->link = next.link;
    }
}

bool cast_find_start(struct query_context *context, struct point3 from, struct waypoint *spot)
{
    struct snap snap = snap_find(context, from, LINK_CONTACT_FLIGHT);
    int64_t range_mm = snap.is_beside_link ? BESIDE_LINK_MM : TOUCHING_MM;
    if (!snap_nearest(context, &snap, range_mm, spot)) {
        spot->place.at = snap.point;
        return false;
    }
    return true;
}

bool cast_is_clear_on_ground(struct query_context *context, struct point3 from, struct point3 *to)
{
    struct waypoint spot;
    return cast_find_start(context, from, &spot) && spot.place.cell != NO_CELL &&
           (!context->terrain->is_flat || points_touch(spot.place.at, from)) &&
           is_way_clear(&context->view, spot.place, to);
}

struct nav_hit cast_through_air(struct world_view *view, struct point3 from, struct point3 to)
{
    struct nav_hit hit = {.kind = NAV_HIT_NOTHING};
    cut_at_object(view, (struct place){from, NO_CELL}, to, FRACTION_ONE, &hit);
    return hit;
}

static struct nav_hit cast_from(struct query_context *context, struct waypoint spot,
                                struct point2 to)
{
    if (spot.place.cell == NO_CELL) {
        cast_pick_link(context, to, &spot);
        return cast_on_link(context, &spot, to);
    }
    return cast_on_ground(&context->view, spot.place, to);
}

struct nav_hit cast_leg(struct query_context *context, struct point3 from, struct point2 to)
{
    struct waypoint spot;
    if (!cast_find_start(context, from, &spot)) {
        return (struct nav_hit){.kind = NAV_HIT_NO_START, .at = spot.place.at};
    }
    return cast_from(context, spot, to);
}

// A line may be walkable in several ways at once, as over stairs and under them. So each node on
// it that can be got to is tried, once, and the way that gets farthest is the answer.
struct line_cast {
    struct query_context *context;
    struct point2 from;
    struct point2 to;
    int64_t length_mm;
    struct nav_hit best;
};

static int64_t along_mm(const struct line_cast *line, struct point3 point)
{
    struct point2 heading = point2_sub(line->to, line->from);
    return fixed_divide(dot(heading, point2_sub(xz_of(point), line->from)), line->length_mm);
}

static bool is_on_line(const struct line_cast *line, struct point3 point)
{
    return llabs(turn(line->from, line->to, xz_of(point))) <= LINK_EPSILON_MM * line->length_mm;
}

static void offer(struct line_cast *line, struct nav_hit hit)
{
    if (line->best.kind != NAV_HIT_NOTHING &&
        (hit.kind == NAV_HIT_NOTHING || along_mm(line, hit.at) > along_mm(line, line->best.at))) {
        line->best = hit;
    }
}

static uint64_t *state_of(const struct line_cast *line, const struct link_node *node)
{
    return &line->context->cast_visits.items[node - line->context->level->links->nodes.items];
}

static bool is_reached(const struct line_cast *line, const struct link_node *node)
{
    return *state_of(line, node) == line->context->cast_number;
}

static void reach_node(struct line_cast *line, const struct link_node *node, bool by_ground)
{
    struct query_context *context = line->context;
    if (!is_reached(line, node)) {
        *state_of(line, node) = context->cast_number;
        ARRAY_PUSH(context->cast_nodes, (struct cast_node){node, by_ground});
    }
}

// Says whether an agent that has walked from `from` to `end` can reach a node in the margin beyond.
static bool crosses_margin(struct line_cast *line, struct place from, struct point3 end,
                           const struct link_way *step)
{
    struct world_view *view = &line->context->view;
    struct terrain *terrain = view->terrain;
    // The margin is up to twice as wide for a line that crosses it at a slant.
    int64_t margin_mm = fixed_sqrt(distance3_squared(step->from->at, step->to->at));
    if (fixed_sqrt(distance3_squared(end, step->to->at)) > 2 * margin_mm + LINK_EPSILON_MM) {
        return false;
    }
    struct walk_end walked =
        terrain->walk(terrain, from.cell, xz_of(from.at), xz_of(end), FRACTION_ONE);
    return view_sees(view, (struct place){end, walked.cell}, step->from->place) &&
           cast_through_air(view, end, step->to->at).kind == NAV_HIT_NOTHING;
}

// Goes along the ground, and notes the entrances that the line runs over.
static void go_on_ground(struct line_cast *line, struct place from)
{
    struct query_context *context = line->context;
    const struct links *links = context->level->links;
    struct nav_hit hit = cast_on_ground(&context->view, from, line->to);
    offer(line, hit);
    if (hit.kind == NAV_HIT_NOTHING) {
        return;
    }
    // A node in the margin lies up to two margins beyond the hit.
    int64_t reach_mm = 4 * (int64_t)context->view.set->radius_mm + ENTRANCE_HEIGHT_MM;
    index_array *near = &context->line_links;
    links_near(links, xz_of(from.at), xz_of(hit.at), reach_mm, near);
    for (size_t i = 0; i < 2 * near->count; i++) {
        struct link_way way = link_way_among(links, near, i);
        const struct link_node *node = way.to;
        if (is_reached(line, node) || !is_on_line(line, node->at)) {
            continue;
        }
        int64_t node_mm = along_mm(line, node->at);
        if (node_mm < along_mm(line, from.at) - LINK_EPSILON_MM) {
            continue;
        }
        if (node->place.cell != NO_CELL
                ? node_mm <= along_mm(line, hit.at) + LINK_EPSILON_MM &&
                      view_sees(&context->view, from, node->place)
                : way.link->number == NAV_NO_LINK && crosses_margin(line, from, hit.at, &way)) {
            reach_node(line, node, true);
        }
    }
}

// Goes on along the ground from where the line comes out of the margin that a node lies in.
static void leave_margin(struct line_cast *line, const struct link_way *step)
{
    struct world_view *view = &line->context->view;
    struct point3 node = step->from->at;
    struct place cell_point = step->to->place;
    int64_t squared = distance_squared(xz_of(node), xz_of(cell_point.at));
    int64_t gain_mm = along_mm(line, cell_point.at) - along_mm(line, node);
    if (gain_mm <= 0 || 4 * gain_mm * gain_mm < squared) {
        return;
    }
    int64_t out_mm = along_mm(line, node) + squared / gain_mm + LINK_EPSILON_MM;
    struct point2 out =
        point2_between(line->from, line->to, min_i64(out_mm, line->length_mm), line->length_mm);
    struct nav_hit hit = cast_on_ground(view, cell_point, out);
    if (hit.kind == NAV_HIT_NOTHING &&
        cast_through_air(view, node, hit.at).kind == NAV_HIT_NOTHING) {
        struct terrain *terrain = view->terrain;
        struct walk_end end =
            terrain->walk(terrain, cell_point.cell, xz_of(cell_point.at), out, FRACTION_ONE);
        go_on_ground(line, (struct place){hit.at, end.cell});
    }
}

// Goes along a link from a point of it, if it keeps to the line.
static void follow_way(struct line_cast *line, struct point3 from, const struct link_way *way)
{
    int64_t end_mm = along_mm(line, way->to->at);
    if (link_is_airborne(way->link) || end_mm <= along_mm(line, from) ||
        end_mm - along_mm(line, way->from->at) <= LINK_EPSILON_MM) {
        return;
    }
    const struct links *links = line->context->level->links;
    struct point3 goal = link_foot(links, way->link, at_height(line->to, from.y));
    bool is_last = link_points_meet(goal, at_height(line->to, goal.y));
    if (!is_last && (end_mm > line->length_mm || !is_on_line(line, way->to->at))) {
        return;
    }
    struct nav_hit hit = cast_through_air(&line->context->view, from,
                                          is_last ? at_height(line->to, goal.y) : way->to->at);
    if (hit.kind == NAV_HIT_NOTHING && !is_last) {
        struct point2 heading = point2_sub(line->to, line->from);
        hit.kind = NAV_HIT_WALL;
        hit.along = (struct point2){heading.z, -heading.x};
        reach_node(line, way->to, false);
    }
    offer(line, hit);
}

static void leave_node(struct line_cast *line, struct cast_node reached)
{
    const struct link_node *node = reached.node;
    const struct links *links = line->context->level->links;
    if (!reached.by_ground && node->place.cell != NO_CELL &&
        !view_cover(&line->context->view, node->place.at)) {
        go_on_ground(line, node->place);
    }
    struct way_range leaving = links_leaving(links, node);
    for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
        struct link_way way = link_way_of(links, *number);
        if (!filter_admits_way(&line->context->filter, &way)) {
            continue;
        }
        follow_way(line, node->at, &way);
        if (!reached.by_ground && way.link->number == NAV_NO_LINK && !way.is_backwards) {
            leave_margin(line, &way);
        }
    }
}

// The start may be at a node, or along a link, even one that lies on its floor.
static void leave_start(struct line_cast *line, const struct waypoint *spot)
{
    const struct links *links = line->context->level->links;
    struct point3 at = spot->place.at;
    if (spot->place.cell != NO_CELL) {
        go_on_ground(line, spot->place);
    }
    index_array *near = &line->context->point_links;
    links_near(links, xz_of(at), xz_of(at), 0, near);
    for (size_t i = 0; i < 2 * near->count; i++) {
        struct link_way way = link_way_among(links, near, i);
        bool is_own = spot->link == way.index && !(way.link->one_way && way.is_backwards);
        if (link_points_meet(way.from->at, at)) {
            reach_node(line, way.from, spot->place.cell != NO_CELL);
        } else if (link_points_meet(link_foot(links, way.link, at), at) &&
                   (is_own || filter_admits_way(&line->context->filter, &way))) {
            follow_way(line, at, &way);
        }
    }
}

struct nav_hit cast_line(struct query_context *context, struct point3 from, struct point2 to)
{
    struct waypoint spot;
    if (!cast_find_start(context, from, &spot)) {
        return (struct nav_hit){.kind = NAV_HIT_NO_START, .at = spot.place.at};
    }
    const struct links *links = context->level->links;
    struct point2 start = waypoint_xz(&spot);
    struct line_cast line = {context, start, to, fixed_sqrt(distance_squared(start, to)),
                             cast_from(context, spot, to)};
    if (line.best.kind == NAV_HIT_NOTHING || links->items.count == 0 || line.length_mm == 0) {
        return line.best;
    }
    cast_node_array *reached = &context->cast_nodes;
    reached->count = 0;
    context->cast_number++;
    while (context->cast_visits.count < links->nodes.count) {
        ARRAY_PUSH(context->cast_visits, 0);
    }
    leave_start(&line, &spot);
    for (size_t i = 0; i < reached->count && line.best.kind != NAV_HIT_NOTHING; i++) {
        leave_node(&line, reached->items[i]);
    }
    return line.best;
}
