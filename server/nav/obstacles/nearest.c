#include "nav/obstacles/nearest.h"

#include "shared/geometry/polygon.h"

enum {
    FIRST_REACH_MM = 1024,
    // view_settle can move a candidate this much nearer.
    SETTLE_GAIN_MM = 2,
    // A circle of this radius covers the whole world from any point in it.
    FULL_REACH_MM = 3 * COORDINATE_LIMIT_MM,
};

// The kind of an item on the heap, which is stored in its `data`.
enum item_kind {
    ITEM_PIECE,
    ITEM_CANDIDATE,
    // This is a candidate that has no height yet, and whose key is its distance in plan.
    ITEM_FOOT,
};

// An edge of a piece, and the heights of the floors on which it may bound the free ground.
struct piece_edge {
    struct point2 from;
    struct point2 to;
    int32_t low_y;
    int32_t high_y;
};

static int64_t squared_distance_to(const struct nearest *nearest, struct point3 point)
{
    const struct nearest_request *request = &nearest->request;
    return request->any_height ? distance_squared(xz_of(point), xz_of(request->point))
                               : distance3_squared(point, request->point);
}

static bool is_in_range(const struct nearest *nearest, struct point2 point, int64_t range_mm)
{
    return distance_squared(point, xz_of(nearest->request.point)) <= range_mm * range_mm;
}

static bool may_hold(const struct nearest *nearest, uint32_t cell)
{
    const struct nearest_request *request = &nearest->request;
    return !request->may_hold || request->may_hold(request->user_data, cell);
}

static void offer(struct nearest *nearest, struct place place, struct point2 along)
{
    if (may_hold(nearest, place.cell)) {
        heap_push(&nearest->heap,
                  (struct heap_item){squared_distance_to(nearest, place.at),
                                     (uint32_t)nearest->candidates.count, ITEM_CANDIDATE});
        ARRAY_PUSH(nearest->candidates, (struct nearest_candidate){place, along});
    }
}

static void locate(struct nearest *nearest, struct world_view *view, struct point2 point)
{
    nearest->places.count = 0;
    view->terrain->locate(view->terrain, point, &nearest->places);
    budget_spend_overhead(view->budget, 1);
}

static void offer_on_each_floor(struct nearest *nearest, struct world_view *view,
                                struct point2 point, struct point2 along)
{
    if (!is_in_range(nearest, point, nearest->request.range_mm + SETTLE_GAIN_MM)) {
        return;
    }
    locate(nearest, view, point);
    for (size_t i = 0; i < nearest->places.count; i++) {
        offer(nearest, nearest->places.items[i], along);
    }
}

static void offer_on_wall(struct nearest *nearest, struct world_view *view, const struct wall *wall,
                          struct point2 point, struct point2 along)
{
    int32_t y = view->terrain->height(view->terrain, wall->cell, point);
    offer(nearest, (struct place){at_height(point, y), wall->cell}, along);
}

// Most feet are never the nearest, so a height on a slope is found only when it is needed.
static void offer_foot(struct nearest *nearest, struct world_view *view, const struct wall *wall,
                       struct point2 foot, struct point2 along)
{
    if (view->terrain->is_flat) {
        offer_on_wall(nearest, view, wall, foot, along);
        return;
    }
    heap_push(&nearest->heap,
              (struct heap_item){distance_squared(foot, xz_of(nearest->request.point)),
                                 (uint32_t)nearest->candidates.count, ITEM_FOOT});
    ARRAY_PUSH(nearest->candidates,
               (struct nearest_candidate){{at_height(foot, 0), wall->cell}, along});
}

static void raise_foot(struct nearest *nearest, struct world_view *view, uint32_t candidate)
{
    struct place *place = &nearest->candidates.items[candidate].place;
    place->at.y = view->terrain->height(view->terrain, place->cell, xz_of(place->at));
    heap_push(&nearest->heap, (struct heap_item){squared_distance_to(nearest, place->at), candidate,
                                                 ITEM_CANDIDATE});
}

static struct point2 farther_end(struct point2 a, struct point2 b, struct point2 point)
{
    return distance_squared(point, a) > distance_squared(point, b) ? a : b;
}

// Is a position along the edge in one of its uncovered parts?
static bool is_uncovered(const struct nearest *nearest, struct fraction at)
{
    for (size_t i = 0; i < nearest->parts.count; i++) {
        struct edge_part part = nearest->parts.items[i];
        if (!fraction_less(at, part.from) && !fraction_less(part.to, at)) {
            return true;
        }
    }
    return false;
}

// Finds where a segment crosses an uncovered part of the edge.
static bool find_crossing(const struct nearest *nearest, const struct piece_edge *edge,
                          struct point2 c, struct point2 d, struct point2 *crossing)
{
    if (cross(point2_sub(edge->to, edge->from), point2_sub(d, c)) == 0 ||
        !segments_meet(edge->from, edge->to, c, d)) {
        return false;
    }
    struct fraction at = fraction_at_crossing(edge->from, edge->to, c, d);
    *crossing = fraction_point(edge->from, edge->to, at);
    return is_uncovered(nearest, at);
}

// Takes the heights from the floors at the edge's ends. With none there, they are all that the
// piece reaches.
static struct piece_edge edge_of(struct nearest *nearest, struct world_view *view,
                                 const struct obstacle_piece *piece, uint32_t index)
{
    struct piece_edge edge = {piece->points[index], piece_point(piece, index + 1), INT32_MAX,
                              INT32_MIN};
    for (int i = 0; i < 2; i++) {
        locate(nearest, view, i == 0 ? edge.from : edge.to);
        for (size_t j = 0; j < nearest->places.count; j++) {
            int32_t y = nearest->places.items[j].at.y;
            if (view_reaches(view, piece, y, y)) {
                edge.low_y = (int32_t)min_i64(edge.low_y, y);
                edge.high_y = (int32_t)max_i64(edge.high_y, y);
            }
        }
    }
    if (edge.low_y > edge.high_y) {
        edge.low_y = piece->base_y - view->headroom_mm + 1;
        edge.high_y = piece->top_y - 1;
    }
    return edge;
}

static bool reaches_every_floor(const struct world_view *view, const struct obstacle_piece *piece,
                                const struct piece_edge *edge)
{
    return view_reaches(view, piece, edge->low_y, edge->low_y) &&
           view_reaches(view, piece, edge->high_y, edge->high_y);
}

// Takes what lies strictly inside a passage out of the edge's parts.
static void subtract_passage(struct nearest *nearest, const struct passage *passage,
                             bool ends_inside)
{
    for (size_t i = nearest->parts.count; i-- > 0;) {
        struct edge_part part = nearest->parts.items[i];
        if (!fraction_less(passage->in, part.to) ||
            (!ends_inside && !fraction_less(part.from, passage->out))) {
            continue;
        }
        nearest->parts.items[i] = nearest->parts.items[--nearest->parts.count];
        if (!fraction_less(passage->in, part.from)) {
            ARRAY_PUSH(nearest->parts, (struct edge_part){part.from, passage->in});
        }
        if (!ends_inside && !fraction_less(part.to, passage->out)) {
            ARRAY_PUSH(nearest->parts, (struct edge_part){passage->out, part.to});
        }
    }
}

// Leaves the parts of the edge that no neighbour covers. The neighbour that covers the last of them
// moves to the front, since it is likely to cover the next edge too.
static void find_uncovered_parts(struct nearest *nearest, struct world_view *view,
                                 const struct piece_edge *edge)
{
    const struct obstacle_piece **neighbours = nearest->neighbours.items;
    struct bounds bounds = bounds_of(edge->from, edge->to);
    nearest->parts.count = 0;
    ARRAY_PUSH(nearest->parts, (struct edge_part){FRACTION_ZERO, FRACTION_ONE});
    size_t tried = 0;
    for (; tried < nearest->neighbours.count && nearest->parts.count > 0; tried++) {
        const struct obstacle_piece *other = neighbours[tried];
        struct passage passage;
        if (!bounds_meet(bounds, other->bounds) || !reaches_every_floor(view, other, edge)) {
            continue;
        }
        budget_spend_overhead(view->budget, piece_ticks(other));
        if (piece_clip(other, edge->from, edge->to, &passage)) {
            bool ends_inside = !fraction_less(passage.out, FRACTION_ONE) &&
                               convex_contains(other->points, other->count, edge->to);
            subtract_passage(nearest, &passage, ends_inside);
        }
    }
    if (nearest->parts.count == 0) {
        const struct obstacle_piece *last = neighbours[tried - 1];
        memmove(neighbours + 1, neighbours, (tried - 1) * sizeof(const struct obstacle_piece *));
        neighbours[0] = last;
    }
    budget_spend_overhead(view->budget, 1 + (int64_t)tried / 16);
}

// Offers the point of each uncovered part that is nearest to the request, and the part's two ends.
static void offer_parts(struct nearest *nearest, struct world_view *view,
                        const struct piece_edge *edge)
{
    struct point2 centre = xz_of(nearest->request.point);
    struct point2 heading = point2_sub(edge->to, edge->from);
    struct fraction at = {dot(heading, point2_sub(centre, edge->from)), dot(heading, heading)};
    at.over = max_i64(0, min_i64(at.over, at.under));
    if (is_uncovered(nearest, at)) {
        struct point2 foot = fraction_point(edge->from, edge->to, at);
        offer_on_each_floor(nearest, view, foot, farther_end(edge->from, edge->to, foot));
    }
    for (size_t i = 0; i < nearest->parts.count; i++) {
        struct edge_part part = nearest->parts.items[i];
        offer_on_each_floor(nearest, view, fraction_point(edge->from, edge->to, part.from),
                            edge->to);
        offer_on_each_floor(nearest, view, fraction_point(edge->from, edge->to, part.to),
                            edge->from);
    }
}

// A neighbour that reaches only some of the edge's floors covers nothing, but its crossings count.
// A crossing settles along the edge, towards the end that is out of the other solid.
static void offer_piece_crossings(struct nearest *nearest, struct world_view *view,
                                  const struct piece_edge *edge)
{
    for (size_t i = 0; i < nearest->neighbours.count; i++) {
        const struct obstacle_piece *other = nearest->neighbours.items[i];
        if (reaches_every_floor(view, other, edge) ||
            !view_reaches(view, other, edge->low_y, edge->high_y)) {
            continue;
        }
        budget_spend_overhead(view->budget, piece_ticks(other));
        for (uint32_t j = 0; j < other->count; j++) {
            struct point2 c = other->points[j];
            struct point2 d = piece_point(other, j + 1);
            struct point2 crossing;
            if (find_crossing(nearest, edge, c, d, &crossing)) {
                bool is_from_out = turn(c, d, edge->from) < turn(c, d, edge->to);
                offer_on_each_floor(nearest, view, crossing, is_from_out ? edge->from : edge->to);
            }
        }
    }
}

static void offer_wall_crossings(struct nearest *nearest, struct world_view *view,
                                 const struct piece_edge *edge)
{
    view_gather_walls_along(view, edge->from, edge->to, &nearest->walls);
    for (size_t i = 0; i < nearest->walls.count; i++) {
        const struct wall *wall = &nearest->walls.items[i];
        struct point2 crossing;
        budget_spend_overhead(view->budget, i % 4 == 0);
        if (find_crossing(nearest, edge, wall->from, wall->to, &crossing)) {
            bool is_from_inland =
                turn(wall->from, wall->to, edge->from) > turn(wall->from, wall->to, edge->to);
            offer_on_wall(nearest, view, wall, crossing, is_from_inland ? edge->from : edge->to);
        }
    }
}

// Rounding may leave the end of a shadow on its dark side, so points beside it are offered too.
// An edge that runs nearly along the line of sight needs the farther ones.
static void offer_shadows(struct nearest *nearest, struct world_view *view,
                          const struct piece_edge *edge)
{
    static const int64_t asides_mm[] = {0, -2, 2, -8, 8, -32, 32};
    const point2_array *corners = nearest->request.shadow_corners;
    struct point2 centre = xz_of(nearest->request.point);
    int64_t length_mm = max_i64(1, fixed_sqrt(distance_squared(edge->from, edge->to)));
    for (size_t i = 0; corners && i < corners->count; i++) {
        struct point2 corner = corners->items[i];
        budget_spend_overhead(view->budget, i % 4 == 0);
        if (sign_of(turn(centre, corner, edge->from)) == sign_of(turn(centre, corner, edge->to))) {
            continue;
        }
        struct fraction at = fraction_at_crossing(edge->from, edge->to, centre, corner);
        if (fraction_less(fraction_at_crossing(centre, corner, edge->from, edge->to),
                          FRACTION_ONE) ||
            !is_uncovered(nearest, at)) {
            continue;
        }
        int64_t along_mm = fixed_divide((int128)at.over * length_mm, at.under);
        for (size_t j = 0; j < COUNT_OF(asides_mm); j++) {
            struct point2 point =
                point2_between(edge->from, edge->to, along_mm + asides_mm[j], length_mm);
            offer_on_each_floor(nearest, view, point, point);
        }
    }
}

static void offer_edges(struct nearest *nearest, struct world_view *view,
                        const struct obstacle_piece *piece)
{
    piece_list *neighbours = &nearest->neighbours;
    view_gather_bounds(view, piece->bounds, neighbours);
    size_t kept = 0;
    for (size_t i = 0; i < neighbours->count; i++) {
        neighbours->items[kept] = neighbours->items[i];
        kept += neighbours->items[i] != piece;
    }
    neighbours->count = kept;
    for (uint32_t i = 0; i < piece->count; i++) {
        struct piece_edge edge = edge_of(nearest, view, piece, i);
        find_uncovered_parts(nearest, view, &edge);
        if (nearest->parts.count > 0) {
            offer_parts(nearest, view, &edge);
            offer_piece_crossings(nearest, view, &edge);
            offer_wall_crossings(nearest, view, &edge);
            offer_shadows(nearest, view, &edge);
        }
    }
}

// Queues the pieces that come within the circle, and not within `inner_squared`.
static void queue_pieces(struct nearest *nearest, struct world_view *view, const piece_list *pieces,
                         int64_t inner_squared)
{
    struct point2 centre = xz_of(nearest->request.point);
    for (size_t i = 0; i < pieces->count; i++) {
        int64_t squared = bounds_distance_squared(pieces->items[i]->bounds, centre);
        if (squared > inner_squared && squared <= nearest->reach_mm * nearest->reach_mm) {
            heap_push(&nearest->heap,
                      (struct heap_item){squared, (uint32_t)nearest->pieces.count, ITEM_PIECE});
            ARRAY_PUSH(nearest->pieces, pieces->items[i]);
        }
        budget_spend_overhead(view->budget, i % 2 == 0);
    }
}

static void offer_walls(struct nearest *nearest, struct world_view *view, struct bounds bounds,
                        int64_t inner_squared)
{
    struct point2 centre = xz_of(nearest->request.point);
    view_gather_walls(view, bounds, &nearest->walls);
    for (size_t i = 0; i < nearest->walls.count; i++) {
        const struct wall *wall = &nearest->walls.items[i];
        budget_spend_overhead(view->budget, 2);
        if (!may_hold(nearest, wall->cell)) {
            continue;
        }
        struct point2 foot = segment_nearest(wall->from, wall->to, centre);
        if (distance_squared(foot, centre) > inner_squared &&
            is_in_range(nearest, foot, nearest->reach_mm)) {
            offer_foot(nearest, view, wall, foot, farther_end(wall->from, wall->to, foot));
        }
    }
}

// The last circle is a little wider than the range, for the candidates that settle into that.
static int64_t last_reach_mm(const struct nearest *nearest)
{
    return nearest->request.range_mm + SETTLE_GAIN_MM;
}

static void widen(struct nearest *nearest, struct world_view *view)
{
    int64_t inner_squared = nearest->reach_mm > 0 ? nearest->reach_mm * nearest->reach_mm : -1;
    int64_t reach_mm =
        min_i64(max_i64(FIRST_REACH_MM, 2 * nearest->reach_mm), last_reach_mm(nearest));
    nearest->reach_mm = reach_mm;
    struct bounds bounds = bounds_within(xz_of(nearest->request.point), reach_mm);
    if (nearest->request.within) {
        struct bounds within = bounds_grown(*nearest->request.within, SETTLE_LIMIT_MM);
        if (!bounds_meet(bounds, within)) {
            return;
        }
        bounds = bounds_overlap(bounds, within);
    }
    if (bounds_meet(bounds, view->terrain->bounds)) {
        offer_walls(nearest, view, bounds_overlap(bounds, view->terrain->bounds), inner_squared);
    }
    view_gather_bounds(view, bounds, &nearest->neighbours);
    queue_pieces(nearest, view, &nearest->neighbours, inner_squared);
}

// Equal distances go by position, so that the order of the candidates does not matter.
static bool beats_best(const struct nearest *nearest, struct point3 point, int64_t squared)
{
    struct point3 best = nearest->best.at;
    if (squared != nearest->best_squared) {
        return squared < nearest->best_squared;
    }
    if (point.y != best.y) {
        return point.y > best.y;
    }
    return point.x != best.x ? point.x < best.x : point.z < best.z;
}

static void try_candidate(struct nearest *nearest, struct world_view *view,
                          struct nearest_candidate candidate)
{
    const struct nearest_request *request = &nearest->request;
    struct place place;
    if (!view_settle(view, candidate.place.at, candidate.along, &place)) {
        return;
    }
    int64_t squared = squared_distance_to(nearest, place.at);
    if (!beats_best(nearest, place.at, squared) ||
        !is_in_range(nearest, xz_of(place.at), request->range_mm) ||
        !may_hold(nearest, place.cell)) {
        return;
    }
    if (request->accepts && !request->accepts(request->user_data, place)) {
        nearest->refused_squared = min_i64(nearest->refused_squared, squared);
        return;
    }
    nearest->best = place;
    nearest->best_squared = squared;
}

// Takes all the items of one key, so that their order on the heap does not matter.
static void take_nearest_items(struct nearest *nearest, struct world_view *view)
{
    int64_t key = nearest->heap.items[0].key;
    while (nearest->heap.count > 0 && nearest->heap.items[0].key <= key) {
        struct heap_item item = heap_pop(&nearest->heap);
        if (item.data == ITEM_PIECE) {
            offer_edges(nearest, view, nearest->pieces.items[item.id]);
        } else if (item.data == ITEM_FOOT) {
            raise_foot(nearest, view, item.id);
        } else {
            try_candidate(nearest, view, nearest->candidates.items[item.id]);
        }
    }
}

static void begin(struct nearest *nearest, struct world_view *view,
                  const struct nearest_request *request)
{
    nearest->request = *request;
    nearest->request.range_mm = min_i64(request->range_mm, FULL_REACH_MM);
    nearest->reach_mm = 0;
    nearest->candidates.count = 0;
    nearest->pieces.count = 0;
    nearest->heap.count = 0;
    nearest->best_squared = INT64_MAX;
    nearest->refused_squared = INT64_MAX;
    if (request->pieces) {
        nearest->reach_mm = last_reach_mm(nearest);
        queue_pieces(nearest, view, request->pieces, -1);
    } else {
        offer_on_each_floor(nearest, view, xz_of(request->point), xz_of(request->point));
    }
}

bool nearest_find(struct nearest *nearest, struct world_view *view,
                  const struct nearest_request *request, struct place *place)
{
    begin(nearest, view, request);
    for (;;) {
        bool is_widest = nearest->reach_mm == last_reach_mm(nearest);
        int64_t outer_squared = is_widest ? INT64_MAX : nearest->reach_mm * nearest->reach_mm;
        int64_t top_squared = nearest->heap.count > 0 ? nearest->heap.items[0].key : INT64_MAX;
        int64_t next_squared = min_i64(top_squared, outer_squared);
        if (next_squared == INT64_MAX ||
            (nearest->best_squared < INT64_MAX &&
             fixed_sqrt(next_squared) > fixed_sqrt(nearest->best_squared) + SETTLE_GAIN_MM)) {
            *place = nearest->best;
            return nearest->best_squared < INT64_MAX;
        }
        if (top_squared <= outer_squared) {
            take_nearest_items(nearest, view);
        } else {
            widen(nearest, view);
        }
    }
}

void nearest_finish(struct nearest *nearest)
{
    ARRAY_FREE(nearest->candidates);
    ARRAY_FREE(nearest->heap);
    ARRAY_FREE(nearest->walls);
    ARRAY_FREE(nearest->pieces);
    ARRAY_FREE(nearest->neighbours);
    ARRAY_FREE(nearest->parts);
    ARRAY_FREE(nearest->places);
}
