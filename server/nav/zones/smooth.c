#include "nav/zones/smooth.h"

#include "nav/zones/line_cost.h"
#include "nav/zones/sight.h"

void smoother_finish(struct smoother *smoother)
{
    ARRAY_FREE(smoother->costs);
    ARRAY_FREE(smoother->spare);
}

void path_drop_straight(point2_array *points)
{
    struct point2 *items = points->items;
    size_t kept = points->count > 0;
    for (size_t i = 1; i < points->count; i++) {
        struct point2 ahead = point2_sub(items[i], items[kept - 1]);
        struct point2 behind = point2_sub(items[kept - 1], items[kept > 1 ? kept - 2 : 0]);
        if (cross(behind, ahead) == 0 && dot(behind, ahead) > 0) {
            items[kept - 1] = items[i];
        } else if (!point2_equal(items[i], items[kept - 1])) {
            items[kept++] = items[i];
        }
    }
    points->count = kept;
}

// With one cost everywhere, a straight line is never costlier.
static bool costs_vary(const struct smoother *smoother)
{
    return smoother->lattice->prices->cheapest != smoother->lattice->prices->costliest;
}

bool smoother_sees(const struct smoother *smoother, struct point2 from, struct point2 to)
{
    budget_spend(smoother->budget, lattice_line_ticks(smoother->lattice, from, to));
    return lattice_sees(smoother->lattice, from, to) &&
           (!smoother->is_clear || smoother->is_clear(smoother->user_data, from, to));
}

static int64_t cost_of(const struct smoother *smoother, struct point2 from, struct point2 to)
{
    budget_spend(smoother->budget, 2 * lattice_line_ticks(smoother->lattice, from, to));
    return line_cost(smoother->lattice, from, to);
}

static bool can_skip(const struct smoother *smoother, const struct point2 *points, size_t from,
                     size_t to)
{
    return smoother_sees(smoother, points[from], points[to]) &&
           (!costs_vary(smoother) || cost_of(smoother, points[from], points[to]) <=
                                         smoother->costs.items[to] - smoother->costs.items[from]);
}

// Finds the farthest point that can be skipped to. It doubles its step and then halves it, so a
// long straight takes few tests.
static size_t farthest_skip(const struct smoother *smoother, const point2_array *points,
                            size_t from)
{
    size_t good = from + 1;
    size_t bad = points->count;
    for (size_t reach = 2; good + 1 < bad; reach *= 2) {
        size_t to = bad == points->count
                        ? (size_t)min_i64((int64_t)(from + reach), (int64_t)bad - 1)
                        : (good + bad) / 2;
        if (can_skip(smoother, points->items, from, to)) {
            good = to;
        } else {
            bad = to;
        }
    }
    return good;
}

static void sum_costs(struct smoother *smoother, const point2_array *points)
{
    int64_t total = 0;
    smoother->costs.count = 0;
    ARRAY_PUSH(smoother->costs, total);
    for (size_t i = 1; i < points->count; i++) {
        total += cost_of(smoother, points->items[i - 1], points->items[i]);
        ARRAY_PUSH(smoother->costs, total);
    }
}

static void skip_points(struct smoother *smoother, point2_array *points)
{
    if (costs_vary(smoother)) {
        sum_costs(smoother, points);
    }
    size_t kept = 1;
    for (size_t at = 0; at + 1 < points->count;) {
        at = farthest_skip(smoother, points, at);
        points->items[kept++] = points->items[at];
    }
    points->count = kept;
}

static int64_t bend_cost(const struct smoother *smoother, struct point2 before, struct point2 at,
                         struct point2 after)
{
    if (costs_vary(smoother)) {
        return cost_of(smoother, before, at) + cost_of(smoother, at, after);
    }
    return line_cost_at(before, at, COST_PLAIN) + line_cost_at(at, after, COST_PLAIN);
}

// Moves a bend along its leg towards `ahead`, for as far as `behind` sees it and nothing is lost.
//
//     behind ---------- bend            behind ---.
//            ######       \       =>         ######`-- bend
//            ######      ahead               ######     ahead
//
// `*known_cost` is that of the bend's two legs, before and after, or negative if it is not known.
static struct point2 slide_bend(const struct smoother *smoother, struct point2 behind,
                                struct point2 bend, struct point2 ahead, int64_t *known_cost)
{
    struct point2 leg = point2_sub(ahead, bend);
    int64_t stops = max_i64(abs(leg.x), abs(leg.z)) / smoother->lattice->cell_mm + 1;
    int64_t cost = *known_cost;
    struct point2 best = bend;
    int64_t good = 0;
    int64_t bad = stops;
    while (good + 1 < bad) {
        int64_t stop = bad == stops ? min_i64(4 * good + 1, (good + bad) / 2) : (good + bad) / 2;
        struct point2 moved = point2_between(bend, ahead, stop, stops);
        bool better = smoother_sees(smoother, behind, moved);
        if (better && costs_vary(smoother)) {
            cost = cost < 0 ? bend_cost(smoother, behind, bend, ahead) : cost;
            int64_t moved_cost = bend_cost(smoother, behind, moved, ahead);
            better = moved_cost < cost;
            cost = min_i64(cost, moved_cost);
        }
        good = better ? stop : good;
        bad = better ? bad : stop;
        best = better ? moved : best;
    }
    // Rounding has moved the rest of the leg a little.
    if (good > 0 && !smoother_sees(smoother, best, ahead)) {
        return bend;
    }
    *known_cost = cost;
    return best;
}

static void slide_bends(const struct smoother *smoother, point2_array *points)
{
    struct point2 *items = points->items;
    for (size_t i = 1; i + 1 < points->count; i++) {
        int64_t cost = -1;
        items[i] = slide_bend(smoother, items[i - 1], items[i], items[i + 1], &cost);
        items[i] = slide_bend(smoother, items[i + 1], items[i], items[i - 1], &cost);
    }
}

void smooth_path(struct smoother *smoother, point2_array *points)
{
    skip_points(smoother, points);
    slide_bends(smoother, points);
    skip_points(smoother, points);
    path_drop_straight(points);
}
