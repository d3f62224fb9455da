#include "nav/zones/fine_search.h"

#include "nav/zones/line_cost.h"

#define FROM_START UINT32_MAX

enum {
    // The search keeps within this many half cells of the path. The cheapest way may pass on the
    // far side of a marsh, by a gap that the middles of the cells do not show.
    CORRIDOR_REACH = 28,
    // The ends of the path are joined to the nodes within this many half cells.
    END_REACH = 2,
    // A leg along a side of a cell runs this far from it, on the cheaper side.
    SEAM_GAP_MM = 1,
    // Step lengths are in this many parts of a half cell.
    STEP_UNIT = 1000,
};

static const struct {
    struct cell move;
    int32_t length;
} STEPS[] = {
    {{1, 0}, 1000},   {{0, 1}, 1000},   {{-1, 0}, 1000},  {{0, -1}, 1000},
    {{1, 1}, 1414},   {{-1, 1}, 1414},  {{-1, -1}, 1414}, {{1, -1}, 1414},
    {{2, 1}, 2236},   {{1, 2}, 2236},   {{-1, 2}, 2236},  {{-2, 1}, 2236},
    {{-2, -1}, 2236}, {{-1, -2}, 2236}, {{1, -2}, 2236},  {{2, -1}, 2236},
};

static const struct lattice *lattice_of(const struct fine_search *search)
{
    return search->smoother->lattice;
}

static struct cell node_near(const struct lattice *lattice, struct point2 point)
{
    struct point2 offset = point2_sub(point, lattice->grid_origin);
    return (struct cell){(int32_t)fixed_divide(2 * (int64_t)offset.x, lattice->cell_mm),
                         (int32_t)fixed_divide(2 * (int64_t)offset.z, lattice->cell_mm)};
}

static struct point2 point_of(const struct lattice *lattice, struct cell node)
{
    struct point2 offset = {(int32_t)((int64_t)node.column * lattice->cell_mm / 2),
                            (int32_t)((int64_t)node.row * lattice->cell_mm / 2)};
    return point2_add(lattice->grid_origin, offset);
}

static uint32_t index_of(const struct fine_search *search, struct cell node)
{
    struct cell offset = cell_sub(node, search->first);
    return (uint32_t)(offset.row * search->size.column + offset.column);
}

static struct cell node_of(const struct fine_search *search, uint32_t index)
{
    int32_t width = search->size.column;
    return cell_add(search->first, (struct cell){(int32_t)index % width, (int32_t)index / width});
}

// A blocked cell gets a price above any other, so that its side has the price of the open cell.
static int32_t price_at(const struct lattice *lattice, struct cell cell)
{
    return cell_is_open(lattice->cells, cell.column, cell.row)
               ? lattice->prices->of[cell_kind(lattice->cells, cell)]
               : COST_LIMIT + 1;
}

// Returns the two cells at a point that is given in eighths of a cell. They differ on a side.
static void cells_at(struct cell eighths, struct cell cells[2])
{
    cells[0] = cell_coarsen(cell_sub(eighths, (struct cell){1, 1}), 3);
    cells[1] = cell_coarsen(eighths, 3);
}

// Each half of a step lies in one cell or along one side. The cost is in the unit of line_cost.
static int64_t step_cost(const struct lattice *lattice, struct cell node, size_t step)
{
    struct cell move = STEPS[step].move;
    int64_t prices = 0;
    for (int32_t quarter = 1; quarter < 4; quarter += 2) {
        struct cell cells[2];
        cells_at((struct cell){4 * node.column + quarter * move.column,
                               4 * node.row + quarter * move.row},
                 cells);
        int32_t price = price_at(lattice, cells[1]);
        prices +=
            cell_equal(cells[0], cells[1]) ? price : min_i64(price, price_at(lattice, cells[0]));
    }
    int64_t length = ((int64_t)STEPS[step].length * lattice->cell_mm << LINE_COST_BITS) /
                     (2 * (int64_t)STEP_UNIT);
    return length / 2 * prices / COST_PLAIN;
}

// Returns the move that takes a straight leg off a side between two prices, to the cheaper one.
static struct point2 seam_shift(const struct lattice *lattice, struct point2 from, struct point2 to)
{
    struct point2 across = {from.x == to.x ? SEAM_GAP_MM : 0, from.z == to.z ? SEAM_GAP_MM : 0};
    if ((across.x == 0) == (across.z == 0)) {
        return (struct point2){0, 0};
    }
    struct point2 middle = point2_sub(point2_between(from, to, 1, 2), lattice->grid_origin);
    int32_t prices[2];
    for (int i = 0; i < 2; i++) {
        struct point2 beside = i == 0 ? point2_sub(middle, across) : point2_add(middle, across);
        prices[i] =
            price_at(lattice, (struct cell){(int32_t)floor_divide(beside.x, lattice->cell_mm),
                                            (int32_t)floor_divide(beside.z, lattice->cell_mm)});
    }
    int32_t sense = sign_of(prices[0] - prices[1]);
    return (struct point2){sense * across.x, sense * across.z};
}

static int64_t leg_cost(const struct lattice *lattice, struct point2 from, struct point2 to)
{
    struct point2 shift = seam_shift(lattice, from, to);
    return line_cost(lattice, point2_add(from, shift), point2_add(to, shift));
}

// Returns the cost between an end of the path and a node. The way may go square to one of the
// node's two lines and then along that, and `*bend` is then where it turns.
static int64_t end_cost(const struct fine_search *search, struct point2 end, struct point2 node,
                        struct point2 *bend)
{
    const struct point2 bends[] = {end, {end.x, node.z}, {node.x, end.z}};
    int64_t best = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(bends); i++) {
        int64_t cost = leg_cost(lattice_of(search), end, bends[i]) +
                       leg_cost(lattice_of(search), bends[i], node);
        if (cost < best && smoother_sees(search->smoother, end, bends[i]) &&
            smoother_sees(search->smoother, bends[i], node)) {
            best = cost;
            *bend = bends[i];
        }
    }
    budget_spend(search->smoother->budget, 6);
    return best;
}

static void open_around(struct fine_search *search, struct cell middle, int32_t reach)
{
    for (int32_t row = -reach; row <= reach; row++) {
        struct fine_node *nodes =
            &search->nodes.items[index_of(search, cell_add(middle, (struct cell){0, row}))];
        for (int32_t column = -reach; column <= reach; column++) {
            nodes[column] = (struct fine_node){search->visit, .cost = INT64_MAX};
        }
    }
    budget_spend(search->smoother->budget, 1 + reach * reach / 32);
}

// The window has a rim beyond the corridor, so that a step never leaves it.
static void open_corridor(struct fine_search *search, const point2_array *points, int32_t reach)
{
    const struct lattice *lattice = lattice_of(search);
    struct bounds bounds = bounds_of_points(points->items, points->count);
    struct cell rim = {reach + 3, reach + 3};
    search->first = cell_sub(node_near(lattice, bounds.min), rim);
    search->size = cell_sub(cell_add(node_near(lattice, bounds.max), rim), search->first);
    size_t count = (size_t)search->size.column * (size_t)search->size.row;
    ARRAY_RESERVE(search->nodes, count);
    for (; search->nodes.count < count; search->nodes.count++) {
        search->nodes.items[search->nodes.count].visit = 0;
    }
    search->visit++;
    search->heap.count = 0;
    int64_t stride_mm = (int64_t)lattice->cell_mm * (reach / 4 + 1);
    open_around(search, node_near(lattice, points->items[0]), reach);
    for (size_t i = 1; i < points->count; i++) {
        struct point2 from = points->items[i - 1];
        int64_t stops = fixed_sqrt(distance_squared(from, points->items[i])) / stride_mm + 1;
        for (int64_t stop = 1; stop <= stops; stop++) {
            struct point2 middle = point2_between(from, points->items[i], stop, stops);
            open_around(search, node_near(lattice, middle), reach);
        }
    }
}

static void offer(struct fine_search *search, struct cell node, uint32_t parent, int64_t cost,
                  struct point2 goal)
{
    const struct lattice *lattice = lattice_of(search);
    struct fine_node *state = &search->nodes.items[index_of(search, node)];
    struct point2 point = point_of(lattice, node);
    if (cost < state->cost &&
        (parent == FROM_START ||
         smoother_sees(search->smoother, point_of(lattice, node_of(search, parent)), point))) {
        state->cost = cost;
        state->parent = parent;
        int64_t key = cost + line_cost_at(point, goal, lattice->prices->cheapest);
        heap_push(&search->heap, (struct heap_item){key, .id = index_of(search, node)});
    }
}

static void expand(struct fine_search *search, uint32_t index, struct point2 goal)
{
    struct cell node = node_of(search, index);
    search->nodes.items[index].closed = true;
    for (size_t step = 0; step < COUNT_OF(STEPS); step++) {
        struct cell next = cell_add(node, STEPS[step].move);
        const struct fine_node *state = &search->nodes.items[index_of(search, next)];
        if (state->visit == search->visit && !state->closed) {
            offer(search, next, index,
                  search->nodes.items[index].cost + step_cost(lattice_of(search), node, step),
                  goal);
        }
    }
    budget_spend(search->smoother->budget, 4);
}

// Returns the last node of the cheapest way, or FROM_START if none costs less than `limit`.
static uint32_t find_way(struct fine_search *search, struct point2 start, struct point2 goal,
                         int64_t limit)
{
    const struct lattice *lattice = lattice_of(search);
    const int32_t side = 2 * END_REACH + 1;
    struct point2 bend;
    for (int32_t i = 0; i < side * side; i++) {
        struct cell node = cell_add(node_near(lattice, start),
                                    (struct cell){i % side - END_REACH, i / side - END_REACH});
        offer(search, node, FROM_START, end_cost(search, start, point_of(lattice, node), &bend),
              goal);
    }
    struct cell target = node_near(lattice, goal);
    uint32_t last = FROM_START;
    while (search->heap.count > 0 && search->heap.items[0].key < limit) {
        uint32_t index = heap_pop(&search->heap).id;
        if (search->nodes.items[index].closed) {
            continue;
        }
        struct cell node = node_of(search, index);
        bool is_near = abs(node.column - target.column) <= END_REACH &&
                       abs(node.row - target.row) <= END_REACH;
        int64_t rest = is_near ? end_cost(search, goal, point_of(lattice, node), &bend) : INT64_MAX;
        if (rest < limit - search->nodes.items[index].cost) {
            limit = search->nodes.items[index].cost + rest;
            last = index;
        }
        expand(search, index, goal);
    }
    return last;
}

// Appends the leg from one point to the next, moved off any side that it runs along.
static void add_leg(struct fine_search *search, struct point2 *from, struct point2 to)
{
    struct point2 shift = seam_shift(lattice_of(search), *from, to);
    struct point2 ends[] = {point2_add(*from, shift), point2_add(to, shift)};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (!point2_equal(ends[i], ARRAY_LAST(search->found))) {
            ARRAY_PUSH(search->found, ends[i]);
        }
    }
    *from = to;
}

// Sets `found` to the way from the goal back to the start. Returns false if that is not clear.
static bool read_way(struct fine_search *search, uint32_t last, struct point2 start,
                     struct point2 goal)
{
    const struct lattice *lattice = lattice_of(search);
    struct point2 at = goal;
    struct point2 bend = goal;
    search->found.count = 0;
    ARRAY_PUSH(search->found, goal);
    end_cost(search, goal, point_of(lattice, node_of(search, last)), &bend);
    add_leg(search, &at, bend);
    for (uint32_t index = last; index != FROM_START; index = search->nodes.items[index].parent) {
        add_leg(search, &at, point_of(lattice, node_of(search, index)));
    }
    end_cost(search, start, at, &bend);
    add_leg(search, &at, bend);
    add_leg(search, &at, start);
    add_leg(search, &at, start);
    path_drop_straight(&search->found);
    for (size_t i = 1; i < search->found.count; i++) {
        if (!smoother_sees(search->smoother, search->found.items[i - 1], search->found.items[i])) {
            return false;
        }
    }
    return true;
}

// Adds up a path's cost, or with a price of its own its length.
static int64_t sum_legs(const struct lattice *lattice, const point2_array *points, int32_t price)
{
    int64_t sum = 0;
    for (size_t i = 1; i < points->count; i++) {
        sum += price != 0 ? line_cost_at(points->items[i - 1], points->items[i], price)
                          : line_cost(lattice, points->items[i - 1], points->items[i]);
    }
    return sum;
}

// The fine way is still to be smoothed, so it is worth having even if it costs a little more.
bool fine_search_improve(struct fine_search *search, struct smoother *smoother,
                         point2_array *points)
{
    const struct lattice *lattice = smoother->lattice;
    struct point2 start = points->items[0];
    struct point2 goal = ARRAY_LAST(*points);
    int64_t length = sum_legs(lattice, points, COST_PLAIN);
    if (length >> LINE_COST_BITS > (int64_t)FINE_SEARCH_CELL_LIMIT * lattice->cell_mm) {
        return false;
    }
    int64_t cost = sum_legs(lattice, points, 0);
    if (cost <= sum_legs(lattice, points, lattice->prices->cheapest)) {
        return false;
    }
    search->smoother = smoother;
    int64_t slack =
        line_cost_at((struct point2){0, 0}, (struct point2){lattice->cell_mm, 0}, COST_PLAIN);
    // A way that strays by more half cells than this costs more even on the cheapest ground.
    int64_t useful_reach = cost / (slack * lattice->prices->cheapest / COST_PLAIN + 1) + END_REACH;
    open_corridor(search, points, (int32_t)min_i64(useful_reach + 1, CORRIDOR_REACH));
    uint32_t last = find_way(search, start, goal, cost + cost / 16 + slack);
    if (last == FROM_START || !read_way(search, last, start, goal)) {
        return false;
    }
    smooth_path(smoother, &search->found);
    if (sum_legs(lattice, &search->found, 0) >= cost) {
        return false;
    }
    points->count = 0;
    for (size_t i = search->found.count; i-- > 0;) {
        ARRAY_PUSH(*points, search->found.items[i]);
    }
    return true;
}

void fine_search_finish(struct fine_search *search)
{
    ARRAY_FREE(search->nodes);
    ARRAY_FREE(search->heap);
    ARRAY_FREE(search->found);
}
