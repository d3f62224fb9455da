#include "nav/costs/measure.h"

enum {
    // Shares of a leg have this many bits after the point.
    SHARE_BITS = 24,
    // Where a finished path is off the ground, it is looked at again this much farther on, and then
    // twice as far each time.
    FIRST_SKIP_MM = 20,
    // The ground may be this far from a finished path in height.
    FLOOR_REACH_MM = 2 * MESH_TOLERANCE_MM,
    // A finished path may be rounded this far into a margin.
    ROUNDED_MM = 2,
};

static int64_t share_of(struct fraction at)
{
    int64_t over = clamp_i64(at.over, 0, at.under);
    return over < INT64_MAX >> SHARE_BITS ? (over << SHARE_BITS) / at.under
                                          : over / (at.under >> SHARE_BITS);
}

// Returns the price under a line in a cell. Right on a boundary, that is the higher of the two.
static int64_t price_to_vertex(const struct navmesh *navmesh, const struct cell_exit *exit,
                               struct point2 from, struct point2 to)
{
    int64_t price = navmesh->prices[exit->cell];
    for (uint32_t edge = 3 * exit->cell; edge < 3 * exit->cell + 3; edge++) {
        struct wall side = navmesh_wall(navmesh, edge);
        if (is_boundary(navmesh, edge) && turn(from, to, side.from) == 0 &&
            turn(from, to, side.to) == 0) {
            price = max_i64(price, boundary_of(navmesh, edge).right_price);
        }
    }
    return price;
}

// Only a line that leaves a cell by a vertex can be on a boundary, and a walk measures such an exit
// along the line's own heading.
static inline int64_t price_in(const struct navmesh *navmesh, const struct cell_exit *exit,
                               struct point2 from, struct point2 to)
{
    return exit->at.under == distance_squared(from, to) ? price_to_vertex(navmesh, exit, from, to)
                                                        : navmesh->prices[exit->cell];
}

// Returns the mean price, with SHARE_BITS after the point, of the share `end` of a line that has
// been walked. The rest of the line counts as free.
static int64_t fine_mean_price(const struct navmesh *navmesh, const cell_exits *exits,
                               struct point2 from, struct point2 to, int64_t end)
{
    int64_t price = price_in(navmesh, &exits->items[0], from, to);
    int64_t sum = 0;
    for (size_t i = 1; i < exits->count; i++) {
        int64_t next = price_in(navmesh, &exits->items[i], from, to);
        if (next != price) {
            sum += (price - next) * share_of(exits->items[i - 1].at);
            price = next;
        }
    }
    return sum + price * end;
}

// Two cells hold the same point. If they share a vertex, no height is needed to tell.
static bool is_same_floor(struct terrain *terrain, uint32_t a, uint32_t b, struct point2 point)
{
    const struct navmesh_edge *first = navmesh_cell(navmesh_of(terrain), a);
    const struct navmesh_edge *second = navmesh_cell(navmesh_of(terrain), b);
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = first[i].vertex;
        if (vertex == second[0].vertex || vertex == second[1].vertex ||
            vertex == second[2].vertex) {
            return true;
        }
    }
    return !terrain->is_flat && terrain_same_floor(terrain, terrain->height(terrain, a, point),
                                                   terrain->height(terrain, b, point));
}

struct leg_measure measure_leg(struct world_view *view, struct place from, struct point2 to,
                               uint32_t to_cell, cell_exits *exits)
{
    struct terrain *terrain = view->terrain;
    const struct navmesh *navmesh = navmesh_of(terrain);
    struct walk_end end = navmesh_walk_cells(terrain, from.cell, xz_of(from.at), to, exits);
    struct leg_measure measure = {COST_INFINITE, navmesh->prices[end.cell], end.cell};
    budget_spend(view->budget, 1 + (int64_t)exits->count / 4);
    struct leg leg = leg_between(from, at_height(to, from.at.y));
    struct passage passage;
    if (end.blocked || (to_cell != NO_CELL && !is_same_floor(terrain, end.cell, to_cell, to)) ||
        (view->has_pieces && view_first_passage(view, &leg, &passage))) {
        return measure;
    }
    measure.cost = 0;
    if (exits->count > 0) {
        int64_t fine_price = fine_mean_price(navmesh, exits, xz_of(from.at), to, 1 << SHARE_BITS);
        int128 product = (int128)cost_between(xz_of(from.at), to) * fine_price;
        measure.cost = (int64_t)(product >> SHARE_BITS) / COST_PLAIN;
        measure.price = (int32_t)((fine_price + (1 << (SHARE_BITS - 1))) >> SHARE_BITS);
    }
    return measure;
}

int32_t measure_link_price(const struct navmesh *navmesh, const struct links *links, uint32_t link)
{
    const struct baked_link *baked = &links->items.items[link];
    return baked->number == NAV_NO_LINK ? navmesh->prices[links->nodes.items[baked->to].place.cell]
                                        : baked->price;
}

// Finds the ground at a point, or just to either side of a leg that runs along a wall.
static bool find_ground(struct world_view *view, struct point3 point, struct point2 aside,
                        struct place *place)
{
    const struct point2 shifts[] = {{0, 0}, aside, {-aside.x, -aside.z}};
    int64_t best_mm = FLOOR_REACH_MM;
    for (size_t i = 0; i < COUNT_OF(shifts) && best_mm == FLOOR_REACH_MM; i++) {
        view->places.count = 0;
        view->terrain->locate(view->terrain, point2_add(xz_of(point), shifts[i]), &view->places);
        for (size_t j = 0; j < view->places.count; j++) {
            int64_t away_mm = llabs((int64_t)view->places.items[j].at.y - point.y);
            *place = away_mm < best_mm ? view->places.items[j] : *place;
            best_mm = min_i64(best_mm, away_mm);
        }
    }
    return best_mm < FLOOR_REACH_MM;
}

// Walks on from a place, and adds each length times its price to `sum`. Returns the length walked.
static int64_t sum_prices(struct terrain *terrain, struct place from, struct point2 to,
                          int64_t left_mm, cell_exits *exits, int64_t *sum)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    navmesh_walk_cells(terrain, from.cell, xz_of(from.at), to, exits);
    if (exits->count == 0) {
        return 0;
    }
    int64_t share = share_of(ARRAY_LAST(*exits).at);
    int64_t fine_price = fine_mean_price(navmesh, exits, xz_of(from.at), to, share);
    *sum += (int64_t)((int128)left_mm * fine_price >> SHARE_BITS);
    return left_mm * share >> SHARE_BITS;
}

int32_t measure_mean_price(struct world_view *view, struct point3 from, struct point3 to,
                           cell_exits *exits)
{
    int64_t length_mm = xz_distance_mm(from, to);
    if (length_mm == 0) {
        return COST_PLAIN;
    }
    struct point2 left = {to.z - from.z, from.x - to.x};
    struct point2 aside = point2_between((struct point2){0, 0}, left, ROUNDED_MM, length_mm);
    int64_t sum = 0;
    int64_t skip_mm = FIRST_SKIP_MM;
    for (int64_t done_mm = 0; done_mm < length_mm;) {
        struct place place = {0};
        int64_t price = COST_PLAIN;
        if (find_ground(view, point3_between(from, to, done_mm, length_mm), aside, &place)) {
            int64_t walked_mm =
                sum_prices(view->terrain, place, xz_of(to), length_mm - done_mm, exits, &sum);
            uint32_t cell = exits->count > 0 ? ARRAY_LAST(*exits).cell : place.cell;
            price = navmesh_of(view->terrain)->prices[cell];
            skip_mm = walked_mm > 0 ? FIRST_SKIP_MM : skip_mm;
            done_mm += walked_mm;
        }
        int64_t skipped_mm = min_i64(skip_mm, length_mm - done_mm);
        sum += skipped_mm * price;
        done_mm += skipped_mm;
        skip_mm *= 2;
    }
    return (int32_t)fixed_divide(sum, length_mm);
}
