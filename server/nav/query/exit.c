#include "nav/query/exit.h"

#include "nav/query/snap.h"

enum {
    // A line is followed over at most this many links that continue one another.
    LINK_CHAIN_LIMIT = 64,
};

static bool is_covering(const struct exit_search *search, uint32_t object)
{
    size_t index = 0;
    ARRAY_BISECT(search->covering, index, search->covering.items[index] < object);
    return index < search->covering.count && search->covering.items[index] == object;
}

// A point on the ring itself is outside.
static bool ring_contains(const struct point2 *ring, size_t count, struct point2 point)
{
    bool is_inside = false;
    struct point2 before = ring[count - 1];
    for (size_t i = 0; i < count; before = ring[i++]) {
        struct point2 after = ring[i];
        int64_t side = turn(before, after, point);
        if (side == 0 && bounds_hold(bounds_of(before, after), point)) {
            return false;
        }
        if ((before.z > point.z) != (after.z > point.z) && (side > 0) == (after.z > before.z)) {
            is_inside = !is_inside;
        }
    }
    return is_inside;
}

// The ring is anticlockwise, and `from` is outside it.
static bool line_enters_ring(const struct point2 *ring, size_t count, struct point2 from,
                             struct point2 to)
{
    struct point2 before = ring[count - 1];
    for (size_t i = 0; i < count; before = ring[i++]) {
        if (turn(before, ring[i], to) > 0 && segments_meet(from, to, before, ring[i])) {
            return true;
        }
    }
    return false;
}

// Keeps the real shape of a covering object, unless the character's centre is inside that.
static void note_shape(struct exit_search *search, const struct obstacle *obstacle)
{
    const point2_array *outline = &obstacle->shape->outline;
    point2_array *points = &search->shape_points;
    size_t first = points->count;
    for (size_t i = 0; i < outline->count; i++) {
        struct point2 offset = point2_rotate(outline->items[i], obstacle->yaw_mdeg);
        ARRAY_PUSH(*points, point2_add(xz_of(obstacle->at), offset));
    }
    if (ring_contains(points->items + first, outline->count, xz_of(search->from))) {
        points->count = first;
    } else {
        ARRAY_PUSH(search->shape_ends, (uint32_t)points->count);
    }
    budget_spend(search->context->view.budget, (int64_t)outline->count);
}

// Notes the objects that cover a point. The line may enter only those that cover the start.
static void note_covers(struct exit_search *search, struct point3 point, bool is_start)
{
    struct world_view *view = &search->context->view;
    view_gather_covers(view, point, &search->found);
    for (size_t i = 0; i < search->found.count; i++) {
        uint32_t object = search->found.items[i]->object;
        if (is_covering(search, object) ||
            (i > 0 && search->found.items[i - 1]->object == object)) {
            continue;
        }
        struct body body = view_body_of(view, search->found.items[i]);
        for (size_t j = 0; j < body.pieces.count; j++) {
            ARRAY_PUSH(search->pieces, &body.pieces.items[j]);
            search->blockers = bounds_union(search->blockers, body.pieces.items[j].bounds);
        }
        if (is_start) {
            ARRAY_PUSH(search->covering, object);
            note_shape(search, &body.obstacle);
        }
    }
}

static bool enters_a_real_shape(const struct exit_search *search, struct point2 to)
{
    uint32_t first = 0;
    budget_spend(search->context->view.budget, (int64_t)search->shape_points.count / 16);
    for (size_t i = 0; i < search->shape_ends.count; first = search->shape_ends.items[i++]) {
        if (line_enters_ring(search->shape_points.items + first,
                             search->shape_ends.items[i] - first, xz_of(search->from), to)) {
            return true;
        }
    }
    return false;
}

// Do the objects let the character go straight to a point? `cell` is the start's, or NO_CELL for a
// line through the air.
static bool objects_allow(struct exit_search *search, uint32_t cell, struct point3 to)
{
    struct world_view *view = &search->context->view;
    struct leg leg = {search->from, to, FRACTION_ZERO, cell};
    if (enters_a_real_shape(search, xz_of(to))) {
        return false;
    }
    view_gather(view, (struct point2[2]){xz_of(leg.from), xz_of(to)}, 2, &search->found);
    for (size_t i = 0; i < search->found.count; i++) {
        const struct obstacle_piece *piece = search->found.items[i];
        struct passage passage;
        if (!is_covering(search, piece->object) && view_passage(view, &leg, piece, &passage)) {
            return false;
        }
    }
    return true;
}

// Does the line from the start to `to` pass over a node, at about its height?
static bool passes_node(const struct exit_search *search, struct point3 node, struct point3 to)
{
    struct point2 sideways = segment_nearest(xz_of(search->from), xz_of(to), xz_of(node));
    return distance_squared(sideways, xz_of(node)) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM &&
           distance3_mm(segment3_nearest(search->from, to, node), node) <= ENTRANCE_HEIGHT_MM;
}

static bool is_way_out(void *user_data, struct place place)
{
    struct exit_search *search = user_data;
    struct place snap = search->ground_start;
    bool is_on_ground = point2_equal(xz_of(snap.at), xz_of(search->from));
    return (!search->entrance || passes_node(search, *search->entrance, place.at)) &&
           terrain_sees(search->context->view.terrain, snap, place) &&
           objects_allow(search, is_on_ground ? snap.cell : NO_CELL, place.at);
}

// Keeps a corner if a line from the start can graze it.
static void add_silhouette(struct exit_search *search, struct corner corner)
{
    if (corner_side(&corner, point2_sub(corner.at, xz_of(search->from))) != SIDE_NONE) {
        ARRAY_PUSH(search->corners, corner.at);
    }
}

// Only the walls' corners that are in sight are kept, since there may be thousands in range.
static void add_wall_corner(struct exit_search *search, const struct wall *wall)
{
    struct world_view *view = &search->context->view;
    struct terrain *terrain = view->terrain;
    struct corner corner = {wall->to, wall->from, terrain->wall_beside(terrain, wall, false).to};
    struct place snap = search->ground_start;
    budget_spend_overhead(view->budget, 2);
    if (turn(corner.before, corner.at, corner.after) < 0 &&
        corner_side(&corner, point2_sub(corner.at, xz_of(search->from))) != SIDE_NONE &&
        !terrain->walk(terrain, snap.cell, xz_of(snap.at), corner.at, FRACTION_ONE).blocked) {
        ARRAY_PUSH(search->corners, corner.at);
    }
}

// Lists the corners within a range that can hide a part of an edge from the start.
static void list_corners(struct exit_search *search, int64_t range_mm)
{
    struct world_view *view = &search->context->view;
    struct bounds bounds =
        bounds_overlap(search->blockers, bounds_within(xz_of(search->from), range_mm));
    search->corners.count = 0;
    if (search->entrance) {
        ARRAY_PUSH(search->corners, xz_of(*search->entrance));
    }
    ARRAY_APPEND(search->corners, search->shape_points.items, search->shape_points.count);
    view_gather_walls(view, bounds, &search->walls);
    for (size_t i = 0; i < search->walls.count; i++) {
        add_wall_corner(search, &search->walls.items[i]);
    }
    view_gather_bounds(view, bounds, &search->found);
    for (size_t i = 0; i < search->found.count; i++) {
        const struct obstacle_piece *piece = search->found.items[i];
        for (uint32_t j = 0; !is_covering(search, piece->object) && j < piece->count; j++) {
            add_silhouette(search, piece_corner(piece, j));
        }
        budget_spend(view->budget, piece_ticks(piece));
    }
}

// Replaces `spot` if the ground has an exit nearer than `*best_squared`, which is then lowered. If
// something hides the nearest free place, the exit may lie at the end of a shadow.
static void search_ground(struct exit_search *search, int64_t *best_squared, struct waypoint *spot)
{
    struct query_context *context = search->context;
    struct nearest *nearest = &context->nearest;
    struct nearest_request request = {
        .point = search->from,
        .range_mm = search->range_mm,
        .accepts = is_way_out,
        .user_data = search,
        .pieces = search->pieces.count > 0 ? &search->pieces : NULL,
    };
    struct place place;
    bool found = nearest_find(nearest, &context->view, &request, &place);
    if (nearest->refused_squared < nearest->best_squared) {
        list_corners(search, found ? fixed_sqrt(nearest->best_squared) + 1 : search->range_mm);
        request.shadow_corners = &search->corners;
        found = nearest_find(nearest, &context->view, &request, &place);
    }
    if (found && nearest->best_squared < *best_squared) {
        *best_squared = nearest->best_squared;
        *spot = waypoint_on_ground(place);
    }
}

// Does the same for the stops on one link, in one direction from `start`.
static void search_link(struct exit_search *search, const struct link_way *way, struct point3 start,
                        int64_t *best_squared, struct waypoint *spot)
{
    struct query_context *context = search->context;
    struct link_scratch *link_scratch = &context->link_scratch;
    struct leg leg = {start, way->to->at, FRACTION_ZERO, NO_CELL};
    link_scratch->stops.count = 0;
    if (link_is_airborne(way->link)) {
        start = way->to->at;
    } else {
        link_find_stops(&context->view, &leg, &link_scratch->pieces, &link_scratch->stops);
    }
    if (!view_cover(&context->view, start)) {
        ARRAY_PUSH(link_scratch->stops, start);
    }
    for (size_t i = 0; i < link_scratch->stops.count; i++) {
        struct point3 stop = link_scratch->stops.items[i];
        int64_t squared = distance3_squared(stop, search->from);
        if (squared < *best_squared && xz_distance_mm(stop, search->from) <= search->range_mm &&
            objects_allow(search, NO_CELL, stop) &&
            (link_points_meet(leg.from, way->from->at) ||
             link_points_meet(leg.from, search->from) ||
             link_strip_is_clear(&context->statics, way->link, search->from, stop))) {
            *best_squared = squared;
            *spot = waypoint_on_link(stop, way->index);
        }
    }
}

// Goes on from a node that the line has come to: onto the ground, and along each open link that
// keeps to the line.
static void search_beyond(struct exit_search *search, const struct link_node *node, int *links_left,
                          int64_t *best_squared, struct waypoint *spot)
{
    struct query_context *context = search->context;
    const struct links *links = context->level->links;
    if (distance3_squared(node->at, search->from) >= *best_squared ||
        !bounds_hold(search->blockers, xz_of(node->at))) {
        return;
    }
    if (node->place.cell != NO_CELL) {
        search->ground_start = node->place;
        search->entrance = &node->at;
        search_ground(search, best_squared, spot);
    }
    struct way_range leaving = links_leaving(links, node);
    for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
        struct link_way way = link_way_of(links, *number);
        if (*links_left > 0 && !link_is_airborne(way.link) &&
            filter_admits_way(&context->filter, &way) &&
            distance3_squared(way.to->at, search->from) >
                distance3_squared(node->at, search->from) &&
            passes_node(search, node->at, way.to->at)) {
            --*links_left;
            search_link(search, &way, node->at, best_squared, spot);
            search_beyond(search, way.to, links_left, best_squared, spot);
        }
    }
}

// Someone in the middle of a closed link may still leave it, but a one-way link only forwards.
// Nobody is pushed on to a jump or a drop.
static void search_links(struct exit_search *search, int64_t *best_squared, struct waypoint *spot)
{
    struct query_context *context = search->context;
    const struct links *links = context->level->links;
    uint32_t own = spot->link;
    struct point3 foot = link_foot(links, &links->items.items[own], spot->place.at);
    for (size_t direction = 0; direction < 2; direction++) {
        struct link_way way = link_way_of(links, 2 * (size_t)own + direction);
        struct nav_segment leg = {foot, way.to->at};
        int links_left = LINK_CHAIN_LIMIT;
        bool takes_off = link_is_airborne(way.link) && link_points_meet(foot, way.from->at);
        if (!takes_off && filter_allows_leg(&context->filter, links, way.link, &leg, true)) {
            search_link(search, &way, foot, best_squared, spot);
            search_beyond(search, way.to, &links_left, best_squared, spot);
        }
    }
}

bool exit_find(struct query_context *context, struct point3 from, int64_t range_mm,
               struct waypoint *spot)
{
    struct exit_search *search = &context->exit_search;
    search->context = context;
    search->from = from;
    search->ground_start = spot->place;
    search->range_mm = range_mm;
    search->entrance = NULL;
    search->covering.count = 0;
    search->shape_points.count = 0;
    search->shape_ends.count = 0;
    search->pieces.count = 0;
    search->blockers = bounds_of(xz_of(from), waypoint_xz(spot));
    note_covers(search, from, true);
    if (!point3_equal(from, spot->place.at)) {
        if (!view_cover(&context->view, spot->place.at) &&
            objects_allow(search, NO_CELL, spot->place.at)) {
            return true;
        }
        note_covers(search, spot->place.at, false);
    }
    if (!points_touch(from, spot->place.at)) {
        // From off the ground, the exit may also be the first ground that the line comes to.
        search->pieces.count = 0;
        search->blockers = bounds_within(xz_of(from), range_mm);
    }
    int64_t squared = INT64_MAX;
    if (spot->place.cell == NO_CELL) {
        search_links(search, &squared, spot);
    } else {
        search_ground(search, &squared, spot);
    }
    return squared < INT64_MAX;
}

void exit_search_finish(struct exit_search *search)
{
    ARRAY_FREE(search->covering);
    ARRAY_FREE(search->shape_points);
    ARRAY_FREE(search->shape_ends);
    ARRAY_FREE(search->pieces);
    ARRAY_FREE(search->corners);
    ARRAY_FREE(search->walls);
    ARRAY_FREE(search->found);
}
