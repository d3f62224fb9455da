#include "nav/obstacles/tracer.h"

static void set_edge(struct tracer *tracer, struct point2 from, struct point2 to)
{
    tracer->leg.from = at_height(from, tracer->leg.from.y);
    tracer->leg.to = at_height(to, tracer->leg.from.y);
    tracer->leg.start = FRACTION_ZERO;
}

static void take_piece_edge(struct tracer *tracer, const struct obstacle_piece *piece,
                            uint32_t edge)
{
    tracer->piece = piece;
    tracer->edge = edge;
    if (tracer->solid == SIDE_LEFT) {
        set_edge(tracer, piece->points[edge], piece_point(piece, edge + 1));
    } else {
        set_edge(tracer, piece_point(piece, edge + 1), piece->points[edge]);
    }
}

static void take_wall(struct tracer *tracer, struct wall wall)
{
    tracer->piece = NULL;
    tracer->wall = wall;
    tracer->leg.cell = wall.cell;
    if (tracer->solid == SIDE_RIGHT) {
        set_edge(tracer, wall.from, wall.to);
    } else {
        set_edge(tracer, wall.to, wall.from);
    }
}

// The new edge is joined where a line crosses it.
static void join_at_line(struct tracer *tracer, struct point2 from, struct point2 to)
{
    struct leg *leg = &tracer->leg;
    leg->start = fraction_at_crossing(xz_of(leg->from), xz_of(leg->to), from, to);
}

// Adds the tracer's position to its trail.
static void add_turn(struct tracer *tracer, struct world_view *view, bool is_crossing)
{
    const struct leg *leg = &tracer->leg;
    struct point2 from = xz_of(leg->from);
    struct point2 point = is_crossing ? fraction_point(from, xz_of(leg->to), leg->start) : from;
    struct terrain *terrain = view->terrain;
    int32_t y = terrain->is_flat ? leg->from.y : terrain->height(terrain, leg->cell, point);
    bool bends =
        !is_crossing && tracer->solid * turn(tracer->stretch.from, from, xz_of(leg->to)) > 0;
    if (tracer->trail.count > 0) {
        tracer->length += cost_between(waypoint_xz(&ARRAY_LAST(tracer->trail)), point);
    }
    ARRAY_PUSH(tracer->trail, (struct waypoint){.place = {{point.x, y, point.z}, leg->cell},
                                                .link = NAV_NO_LINK,
                                                .solid = bends ? tracer->solid : SIDE_NONE,
                                                .rounded = is_crossing});
}

static void begin_arc(struct tracer *tracer, struct wall left)
{
    struct point2 at = waypoint_xz(&ARRAY_LAST(tracer->trail));
    ARRAY_PUSH(tracer->arcs,
               (struct object_arc){bounds_of(at, at), left, {.cell = NO_CELL}, at, at});
}

static void extend_arc(struct tracer *tracer)
{
    struct object_arc *arc = &ARRAY_LAST(tracer->arcs);
    arc->to = waypoint_xz(&ARRAY_LAST(tracer->trail));
    arc->bounds = bounds_include(arc->bounds, arc->to);
    if (!tracer->piece) {
        arc->reached = tracer->wall;
    }
}

void tracer_start(struct tracer *tracer, struct world_view *view, const struct leg *leg,
                  const struct passage *entry, uint32_t cell)
{
    tracer->leg = *leg;
    tracer->leg.cell = cell;
    tracer->stuck = false;
    tracer->stretch = (struct stretch){.start = FRACTION_ZERO, .end = FRACTION_ZERO};
    tracer->trail.count = 0;
    tracer->skips.count = 0;
    tracer->length = 0;
    tracer->arcs.count = 0;
    take_piece_edge(tracer, entry->piece, entry->edge);
    join_at_line(tracer, xz_of(leg->from), xz_of(leg->to));
    add_turn(tracer, view, true);
    begin_arc(tracer, (struct wall){.cell = NO_CELL});
}

static void turn_onto_wall(struct tracer *tracer, const struct walk_end *end)
{
    take_wall(tracer, tracer->solid == SIDE_RIGHT ? end->left : end->right);
    bool at_vertex = !point2_equal(end->left.from, end->right.from);
    if (!at_vertex) {
        join_at_line(tracer, tracer->stretch.from, tracer->stretch.to);
    }
}

static void turn_corner(struct tracer *tracer, struct terrain *terrain)
{
    const struct obstacle_piece *piece = tracer->piece;
    if (!piece) {
        take_wall(tracer, terrain->wall_beside(terrain, &tracer->wall, tracer->solid == SIDE_LEFT));
        return;
    }
    uint32_t next = tracer->edge + (tracer->solid == SIDE_LEFT ? 1 : piece->count - 1);
    take_piece_edge(tracer, piece, next % piece->count);
}

// The piece whose edge the tracer follows is always near, and never in the way.
static bool find_entry(const struct tracer *tracer, struct world_view *view, struct passage *entry)
{
    piece_list *found = &view->found;
    view_gather(view, (struct point2[2]){xz_of(tracer->leg.from), xz_of(tracer->leg.to)}, 2, found);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        found->items[kept] = found->items[i];
        kept += found->items[i] != tracer->piece;
    }
    found->count = kept;
    return view_first_of(view, &tracer->leg, found, entry);
}

void tracer_step(struct tracer *tracer, struct world_view *view)
{
    struct terrain *terrain = view->terrain;
    struct leg *leg = &tracer->leg;
    struct passage entry;
    bool enters = find_entry(tracer, view, &entry);
    // On sloping ground a piece can come within reach above the tracer, which never entered it.
    if (enters && fraction_less(entry.in, leg->start)) {
        tracer->stuck = true;
        return;
    }
    struct stretch *stretch = &tracer->stretch;
    *stretch = (struct stretch){
        .from = xz_of(leg->from),
        .to = xz_of(leg->to),
        .start = leg->start,
        .end = enters ? entry.in : FRACTION_ONE,
        .on_piece = tracer->piece != NULL,
    };
    struct walk_end end = {.cell = leg->cell};
    if (stretch->on_piece) {
        end = terrain->walk(terrain, leg->cell, stretch->from, stretch->to, stretch->end);
    }
    leg->cell = end.cell;
    if (end.blocked) {
        stretch->end = end.at;
        stretch->hits_wall = true;
        turn_onto_wall(tracer, &end);
        tracer->stuck = !terrain->wall_beside;
    } else if (enters) {
        take_piece_edge(tracer, entry.piece, entry.edge);
        join_at_line(tracer, stretch->from, stretch->to);
    } else {
        turn_corner(tracer, terrain);
    }
    add_turn(tracer, view, end.blocked || enters);
    if (stretch->on_piece) {
        extend_arc(tracer);
    } else if (enters) {
        begin_arc(tracer, tracer->wall);
    }
    budget_spend(view->budget, 2);
}

// Returns the longest run of walls that may be skipped, or NULL.
static const struct wall_run *find_run(const struct tracer *tracer, struct world_view *view,
                                       const struct tracer *other)
{
    struct terrain *terrain = view->terrain;
    struct bounds ahead = bounds_of(xz_of(other->leg.from), xz_of(other->leg.to));
    const struct wall_run *best = NULL;
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        const struct wall_run *run =
            terrain->wall_run(terrain, &tracer->wall, tracer->solid == SIDE_LEFT, level);
        if (!run || bounds_meet(run->bounds, ahead)) {
            break;
        }
        view_gather_bounds(view, run->bounds, &view->found);
        if (view->found.count > 0) {
            break;
        }
        best = run;
    }
    return best;
}

bool tracer_skip(struct tracer *tracer, struct world_view *view, const struct tracer *other)
{
    if (tracer->piece || tracer->leg.start.over != 0 || !view->terrain->wall_run) {
        return false;
    }
    const struct wall_run *run = find_run(tracer, view, other);
    if (!run) {
        return false;
    }
    int64_t length = tracer->length + run->length;
    ARRAY_PUSH(tracer->skips, (struct skip){run, tracer->trail.count});
    take_wall(tracer, tracer->solid == SIDE_RIGHT ? run->last : run->first);
    tracer->stretch = (struct stretch){
        .from = xz_of(tracer->leg.from),
        .to = xz_of(tracer->leg.to),
        .start = FRACTION_ZERO,
        .end = FRACTION_ONE,
    };
    turn_corner(tracer, view->terrain);
    add_turn(tracer, view, false);
    tracer->length = length;
    return true;
}

static void unfold_run(const struct wall_run *run, enum side solid, struct terrain *terrain,
                       waypoint_array *walk)
{
    bool backwards = solid == SIDE_LEFT;
    struct wall wall = backwards ? run->last : run->first;
    for (uint32_t i = 1; i < run->count; i++) {
        struct wall next = terrain->wall_beside(terrain, &wall, backwards);
        struct point2 at = backwards ? next.to : next.from;
        struct place place = {at_height(at, terrain->height(terrain, next.cell, at)), next.cell};
        struct waypoint turning = waypoint_on_ground(place);
        if (solid * cross(point2_sub(wall.to, wall.from), point2_sub(next.to, next.from)) > 0) {
            turning.solid = solid;
        }
        ARRAY_PUSH(*walk, turning);
        wall = next;
    }
}

void tracer_unfold(const struct tracer *tracer, struct terrain *terrain, waypoint_array *walk)
{
    size_t skip = 0;
    for (size_t i = 0; i < tracer->trail.count; i++) {
        if (skip < tracer->skips.count && tracer->skips.items[skip].next_turn == i) {
            unfold_run(tracer->skips.items[skip++].run, tracer->solid, terrain, walk);
        }
        ARRAY_PUSH(*walk, tracer->trail.items[i]);
    }
}

void tracer_finish(struct tracer *tracer)
{
    ARRAY_FREE(tracer->trail);
    ARRAY_FREE(tracer->skips);
    ARRAY_FREE(tracer->arcs);
}
