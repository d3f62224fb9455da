#include "nav/zones/gap_search.h"

#include "nav/zones/line_cost.h"

enum {
    START = 0,
    GOAL = 1,
    NODE_LIMIT = 512,
    STEP_LIMIT = 4000,
    // This bit of a heap item's `data` says that the leg is clear and that the key holds its true
    // cost. The lower bits are the parent.
    IS_CHECKED = 1 << 16,
};

static struct point2 point_of(const struct gap_search *search, uint32_t node)
{
    return search->nodes.items[node].corner.at;
}

static int64_t least_cost(const struct gap_search *search, struct point2 from, struct point2 to)
{
    return line_cost_at(from, to, search->lattice->prices->cheapest);
}

static bool may_improve(const struct gap_search *search, struct point2 point)
{
    return least_cost(search, point_of(search, START), point) +
               least_cost(search, point, point_of(search, GOAL)) <
           search->known_cost;
}

static bool is_tangent(const struct gap_node *node, struct point2 heading)
{
    return corner_side(&node->corner, heading) != SIDE_NONE;
}

static void offer(struct gap_search *search, uint32_t from, uint32_t to)
{
    const struct gap_node *parent = &search->nodes.items[from];
    const struct gap_node *node = &search->nodes.items[to];
    struct point2 heading = point2_sub(node->corner.at, parent->corner.at);
    if (node->is_closed || !is_tangent(parent, heading) || !is_tangent(node, heading)) {
        return;
    }
    int64_t key =
        parent->cost + least_cost(search, parent->corner.at, node->corner.at) + node->estimate;
    if (key < search->known_cost) {
        heap_push(&search->heap, (struct heap_item){key, to, from});
    }
}

// A covered corner is kept, since a leg to it leads the search to the object that covers it.
static void add_corner(struct gap_search *search, struct corner corner)
{
    if (!may_improve(search, corner.at)) {
        return;
    }
    if (search->nodes.count == NODE_LIMIT) {
        search->is_full = true;
        return;
    }
    uint32_t node = (uint32_t)search->nodes.count;
    int64_t estimate = least_cost(search, corner.at, point_of(search, GOAL));
    ARRAY_PUSH(search->nodes, (struct gap_node){.corner = corner, .estimate = estimate});
    for (uint32_t other = 0; other < node; other++) {
        if (search->nodes.items[other].is_closed) {
            offer(search, other, node);
        }
    }
    budget_spend(search->view->budget, 1 + node / 16);
}

static void add_point(struct gap_search *search, struct point2 point)
{
    for (size_t i = 0; i < search->nodes.count; i++) {
        const struct corner *corner = &search->nodes.items[i].corner;
        if (point2_equal(corner->at, point) && point2_equal(corner->after, point)) {
            return;
        }
    }
    add_corner(search, (struct corner){point, point, point});
}

// Follows a wall to the first corner that a way can bend round, unless it leads too far aside.
static void meet_wall(struct gap_search *search, struct wall wall, bool backwards)
{
    struct terrain *terrain = search->view->terrain;
    struct wall first = wall;
    do {
        struct wall next = terrain->wall_beside(terrain, &wall, backwards);
        struct point2 at = backwards ? wall.from : wall.to;
        int64_t bend = cross(point2_sub(wall.to, wall.from), point2_sub(next.to, next.from));
        budget_spend(search->view->budget, 1);
        if (!may_improve(search, at)) {
            return;
        }
        if (backwards ? bend > 0 : bend < 0) {
            add_point(search, at);
            return;
        }
        wall = next;
    } while (wall.cell != first.cell || wall.id != first.id);
}

static void meet_piece(struct gap_search *search, const struct obstacle_piece *piece)
{
    if (piece_set_add(&search->pieces, piece)) {
        for (uint32_t i = 0; i < piece->count; i++) {
            add_corner(search, piece_corner(piece, i));
        }
    }
}

// Returns true if the leg is clear. Otherwise it adds the corners of the first thing in its way.
static bool check_leg(struct gap_search *search, uint32_t from, uint32_t to)
{
    struct world_view *view = search->view;
    struct point2 start = point_of(search, from);
    struct point2 end = point_of(search, to);
    struct leg leg = {at_height(start, search->y), at_height(end, search->y), FRACTION_ZERO,
                      search->nodes.items[from].cell};
    struct passage passage;
    bool meets_piece = view_first_passage(view, &leg, &passage);
    struct walk_end walked = view->terrain->walk(view->terrain, leg.cell, start, end,
                                                 meets_piece ? passage.in : FRACTION_ONE);
    if (walked.blocked) {
        meet_wall(search, walked.left, false);
        meet_wall(search, walked.right, true);
        return false;
    }
    if (meets_piece) {
        meet_piece(search, passage.piece);
        return false;
    }
    // A pinch, where two parts of a floor only touch, has no place, so no path may bend there.
    view->places.count = 0;
    view->terrain->locate(view->terrain, end, &view->places);
    search->nodes.items[to].cell = walked.cell;
    return view->places.count > 0;
}

static void close_node(struct gap_search *search, uint32_t index, uint32_t parent, int64_t cost)
{
    struct gap_node *node = &search->nodes.items[index];
    node->is_closed = true;
    node->parent = parent;
    node->cost = cost;
    for (uint32_t other = 0; other < search->nodes.count; other++) {
        offer(search, index, other);
    }
    budget_spend(search->view->budget, 1 + (int64_t)search->nodes.count / 4);
}

static void take_leg(struct gap_search *search)
{
    struct heap_item item = heap_pop(&search->heap);
    uint32_t from = item.data % IS_CHECKED;
    int64_t estimate = search->nodes.items[item.id].estimate;
    budget_spend(search->view->budget, 1);
    if (search->nodes.items[item.id].is_closed) {
        return;
    }
    if (item.data >= IS_CHECKED) {
        close_node(search, item.id, from, item.key - estimate);
    } else if (check_leg(search, from, item.id)) {
        struct terrain *terrain = search->view->terrain;
        item.key = search->nodes.items[from].cost + estimate +
                   terrain->cost(terrain, point_of(search, from), point_of(search, item.id));
        item.data += IS_CHECKED;
        if (item.key < search->known_cost) {
            heap_push(&search->heap, item);
        }
    }
}

static void read_way(const struct gap_search *search, waypoint_array *way)
{
    way->count = 0;
    for (uint32_t index = GOAL;; index = search->nodes.items[index].parent) {
        const struct gap_node *node = &search->nodes.items[index];
        struct place place = {at_height(node->corner.at, search->y), node->cell};
        ARRAY_PUSH(*way, waypoint_on_ground(place));
        if (index == START) {
            waypoints_reverse(way, 0);
            return;
        }
    }
}

static void begin(struct gap_search *search, const waypoint_array *route)
{
    struct place start = route->items[0].place;
    struct point2 ends[] = {[START] = xz_of(start.at), [GOAL] = waypoint_xz(&ARRAY_LAST(*route))};
    search->y = start.at.y;
    search->is_full = false;
    search->nodes.count = 0;
    search->heap.count = 0;
    piece_set_clear(&search->pieces);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        ARRAY_PUSH(search->nodes,
                   (struct gap_node){.corner = {ends[i], ends[i], ends[i]}, .cell = start.cell});
    }
    close_node(search, START, START, 0);
    for (size_t i = 1; i + 1 < route->count && !search->is_full; i++) {
        add_point(search, waypoint_xz(&route->items[i]));
    }
}

enum gap_result gap_search_run(struct gap_search *search, struct world_view *view,
                               const struct lattice *lattice, const waypoint_array *route,
                               int64_t known_cost, waypoint_array *way)
{
    int64_t last_step = budget_repeatable_steps(view->budget) + STEP_LIMIT;
    search->view = view;
    search->lattice = lattice;
    search->known_cost = known_cost;
    begin(search, route);
    while (search->heap.count > 0 && !search->nodes.items[GOAL].is_closed) {
        if (search->is_full || budget_repeatable_steps(view->budget) > last_step) {
            return GAP_GAVE_UP;
        }
        take_leg(search);
    }
    if (!search->nodes.items[GOAL].is_closed) {
        return search->is_full ? GAP_GAVE_UP : GAP_NONE;
    }
    read_way(search, way);
    return GAP_FOUND;
}

void gap_search_finish(struct gap_search *search)
{
    ARRAY_FREE(search->nodes);
    ARRAY_FREE(search->heap);
    piece_set_finish(&search->pieces);
}
