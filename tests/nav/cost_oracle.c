#include "cost_oracle.h"

#include "shared/base/heap.h"

#include <math.h>

enum {
    // A step goes at most this many points along each axis.
    REACH = 3,
    STEP_COUNT = 32,
    FINE_SAMPLES_PER_METRE = 500,
    KEYS_PER_METRE = 1 << 20,
};

static double spacing_of(const struct cost_oracle *oracle)
{
    return oracle->side_m / oracle->points;
}

// Lattice points lie a little off the round numbers, where costs tend to change.
static double place_of(const struct cost_oracle *oracle, double index)
{
    return (index + 0.3) * spacing_of(oracle);
}

static int index_of(const struct cost_oracle *oracle, double place)
{
    return (int)fmax(0, fmin(oracle->points - 1, round(place / spacing_of(oracle) - 0.3)));
}

static uint32_t node_of(const struct cost_oracle *oracle, struct site site)
{
    return (uint32_t)(index_of(oracle, site.z) * oracle->points + index_of(oracle, site.x));
}

struct site cost_oracle_snap(const struct cost_oracle *oracle, struct site site)
{
    return (struct site){place_of(oracle, index_of(oracle, site.x)),
                         place_of(oracle, index_of(oracle, site.z))};
}

void cost_oracle_sample(struct cost_oracle *oracle)
{
    int side = 2 * oracle->points;
    oracle->samples = memory_alloc((size_t)side * (size_t)side, sizeof *oracle->samples);
    oracle->distances =
        memory_alloc((size_t)oracle->points * (size_t)oracle->points, sizeof *oracle->distances);
    oracle->parents =
        memory_alloc((size_t)oracle->points * (size_t)oracle->points, sizeof *oracle->parents);
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            struct site site = {place_of(oracle, column / 2.0), place_of(oracle, row / 2.0)};
            oracle->samples[row * side + column] = oracle->cost_at(oracle->context, site);
        }
    }
}

void cost_oracle_finish(struct cost_oracle *oracle)
{
    free(oracle->samples);
    free(oracle->distances);
    free(oracle->parents);
    ARRAY_FREE(oracle->shortcuts);
}

// A step, and the samples under it. Where it runs between two samples, it takes the higher.
struct step {
    int dx;
    int dz;
    int count;
    int offsets[2 * REACH + 1][2];
    double part_m;
};

static int floor_ratio(int over, int under)
{
    return (over + 2 * REACH * under) / under - 2 * REACH;
}

static void list_steps(const struct cost_oracle *oracle, struct step steps[STEP_COUNT])
{
    for (int i = 0; i < (2 * REACH + 1) * (2 * REACH + 1); i++) {
        int dx = i % (2 * REACH + 1) - REACH;
        int dz = i / (2 * REACH + 1) - REACH;
        if ((dx % 2 == 0 && dz % 2 == 0) || (dx % 3 == 0 && dz % 3 == 0)) {
            continue;
        }
        int count = 2 * (abs(dx) > abs(dz) ? abs(dx) : abs(dz));
        *steps = (struct step){dx, dz, count, .part_m = hypot(dx, dz) * spacing_of(oracle) / count};
        for (int j = 0; j <= count; j++) {
            for (int up = 0; up < 2; up++) {
                steps->offsets[j][up] =
                    floor_ratio(2 * dz * j + up * (count - 1), count) * 2 * oracle->points +
                    floor_ratio(2 * dx * j + up * (count - 1), count);
            }
        }
        steps++;
    }
}

// This is the trapezoid rule.
static double step_cost(const struct step *step, const double *start)
{
    double sum = (start[0] + start[step->offsets[step->count][0]]) / 2;
    for (int i = 1; i < step->count; i++) {
        double low = start[step->offsets[i][0]];
        double high = start[step->offsets[i][1]];
        sum += low > high ? low : high;
    }
    return sum * step->part_m;
}

static void offer(struct cost_oracle *oracle, min_heap *heap, uint32_t parent, uint32_t node,
                  double distance)
{
    if (distance < oracle->distances[node]) {
        oracle->distances[node] = distance;
        oracle->parents[node] = parent;
        heap_push(heap, (struct heap_item){(int64_t)(distance * KEYS_PER_METRE), .id = node});
    }
}

static void step_from(struct cost_oracle *oracle, const struct step *steps, min_heap *heap,
                      uint32_t node)
{
    int column = (int)node % oracle->points;
    int row = (int)node / oracle->points;
    double distance = oracle->distances[node];
    const double *start = &oracle->samples[2 * (2 * row * oracle->points + column)];
    for (const struct step *step = steps; step < steps + STEP_COUNT; step++) {
        int x = column + step->dx;
        int z = row + step->dz;
        uint32_t next = (uint32_t)(z * oracle->points + x);
        if (x >= 0 && x < oracle->points && z >= 0 && z < oracle->points &&
            oracle->distances[next] > distance) {
            offer(oracle, heap, node, next, distance + step_cost(step, start));
        }
    }
    struct site here = {place_of(oracle, column), place_of(oracle, row)};
    for (size_t i = 0; i < oracle->shortcuts.count; i++) {
        const struct shortcut *shortcut = &oracle->shortcuts.items[i];
        if (shortcut->from.x == here.x && shortcut->from.z == here.z) {
            offer(oracle, heap, node, node_of(oracle, shortcut->to), distance + shortcut->cost);
        }
    }
}

void cost_oracle_start(struct cost_oracle *oracle, struct site start)
{
    for (int i = 0; i < oracle->points * oracle->points; i++) {
        oracle->distances[i] = INFINITY;
    }
    struct step steps[STEP_COUNT];
    list_steps(oracle, steps);
    min_heap heap = {0};
    offer(oracle, &heap, node_of(oracle, start), node_of(oracle, start), 0);
    while (heap.count > 0) {
        struct heap_item item = heap_pop(&heap);
        if (item.key == (int64_t)(oracle->distances[item.id] * KEYS_PER_METRE)) {
            step_from(oracle, steps, &heap, item.id);
        }
    }
    ARRAY_FREE(heap);
}

double cost_oracle_distance(const struct cost_oracle *oracle, struct site goal)
{
    return oracle->distances[node_of(oracle, goal)];
}

static struct site site_of(const struct cost_oracle *oracle, uint32_t node)
{
    div_t index = div((int)node, oracle->points);
    return (struct site){place_of(oracle, index.rem), place_of(oracle, index.quot)};
}

static double weigh_step(const struct cost_oracle *oracle, struct site from, struct site to)
{
    double length_m = hypot(to.x - from.x, to.z - from.z);
    int count = (int)(length_m * FINE_SAMPLES_PER_METRE) + 1;
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double share = (i + 0.5) / count;
        sum += oracle->cost_at(oracle->context, (struct site){from.x + (to.x - from.x) * share,
                                                              from.z + (to.z - from.z) * share});
    }
    return sum * length_m / count;
}

// A shortcut, or a step that grazes a wall, keeps the cost that the search gave it.
double cost_oracle_weigh(const struct cost_oracle *oracle, struct site goal)
{
    double cost = 0;
    for (uint32_t node = node_of(oracle, goal); oracle->parents[node] != node;) {
        uint32_t parent = oracle->parents[node];
        double fine = weigh_step(oracle, site_of(oracle, parent), site_of(oracle, node));
        cost += isfinite(fine) ? fine : oracle->distances[node] - oracle->distances[parent];
        node = parent;
    }
    return cost;
}
