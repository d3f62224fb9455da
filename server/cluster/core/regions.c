#include "cluster/core/regions.h"

#include <assert.h>

// One axis of the grid.
struct region_axis {
    int64_t low;
    int64_t length;
    int64_t count;
};

static struct region_axis along_x(const struct regions *regions)
{
    int64_t length = (int64_t)regions->bounds.max.x - regions->bounds.min.x;
    return (struct region_axis){regions->bounds.min.x, max_i64(length, 1), regions->columns};
}

static struct region_axis along_z(const struct regions *regions)
{
    int64_t length = (int64_t)regions->bounds.max.z - regions->bounds.min.z;
    return (struct region_axis){regions->bounds.min.z, max_i64(length, 1), regions->rows};
}

static int64_t step_of(struct region_axis axis, int32_t coordinate)
{
    return min_i64(max_i64(coordinate - axis.low, 0) * axis.count / axis.length, axis.count - 1);
}

static int32_t start_of(struct region_axis axis, int64_t step)
{
    if (step == 0 || step == axis.count) {
        return step == 0 ? -COORDINATE_LIMIT_MM : COORDINATE_LIMIT_MM;
    }
    return (int32_t)(axis.low + (step * axis.length + axis.count - 1) / axis.count);
}

size_t regions_find(const struct regions *regions, struct point2 point)
{
    return (size_t)(step_of(along_z(regions), point.z) * regions->columns +
                    step_of(along_x(regions), point.x));
}

struct bounds regions_bounds(const struct regions *regions, size_t region)
{
    int64_t column = (int64_t)region % regions->columns;
    int64_t row = (int64_t)region / regions->columns;
    return (struct bounds){
        {start_of(along_x(regions), column), start_of(along_z(regions), row)},
        {start_of(along_x(regions), column + 1), start_of(along_z(regions), row + 1)},
    };
}

static size_t count_held(const struct regions *regions, const uint64_t *holders, uint64_t node)
{
    size_t count = 0;
    for (size_t i = 0; i < regions_count(regions); i++) {
        count += holders[i] == node;
    }
    return count;
}

static int count_neighbours(const struct regions *regions, const uint64_t *holders, size_t region,
                            uint64_t node)
{
    size_t columns = (size_t)regions->columns;
    return (region % columns > 0 && holders[region - 1] == node) +
           (region % columns + 1 < columns && holders[region + 1] == node) +
           (region >= columns && holders[region - columns] == node) +
           (region + columns < regions_count(regions) && holders[region + columns] == node);
}

// Releases the node's region that has the fewest neighbours of the same node. A tie goes to the
// last.
static void release_one(const struct regions *regions, uint64_t *holders, uint64_t node)
{
    size_t loosest = 0;
    int fewest = INT32_MAX;
    for (size_t i = 0; i < regions_count(regions); i++) {
        int neighbours = count_neighbours(regions, holders, i, node);
        if (holders[i] == node && neighbours <= fewest) {
            loosest = i;
            fewest = neighbours;
        }
    }
    holders[loosest] = 0;
}

static void take_one(const struct regions *regions, uint64_t *holders, uint64_t node)
{
    size_t closest = 0;
    int most = -1;
    for (size_t i = 0; i < regions_count(regions); i++) {
        int neighbours = count_neighbours(regions, holders, i, node);
        if (holders[i] == 0 && neighbours > most) {
            closest = i;
            most = neighbours;
        }
    }
    holders[closest] = node;
}

static void release_unlisted(const struct regions *regions, const uint64_t *nodes,
                             size_t node_count, uint64_t *holders)
{
    for (size_t i = 0; i < regions_count(regions); i++) {
        bool listed = false;
        for (size_t j = 0; j < node_count; j++) {
            listed = listed || nodes[j] == holders[i];
        }
        holders[i] = listed ? holders[i] : 0;
    }
}

void regions_share(const struct regions *regions, const uint64_t *nodes, size_t node_count,
                   uint64_t *holders)
{
    assert(node_count <= NODE_LIMIT);
    release_unlisted(regions, nodes, node_count, holders);
    size_t held[NODE_LIMIT];
    size_t quotas[NODE_LIMIT];
    for (size_t i = 0; i < node_count; i++) {
        held[i] = count_held(regions, holders, nodes[i]);
    }
    // The remainder of the division goes to the nodes that already hold the most.
    for (size_t i = 0; i < node_count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < node_count; j++) {
            rank += held[j] > held[i] || (held[j] == held[i] && j < i);
        }
        quotas[i] =
            regions_count(regions) / node_count + (rank < regions_count(regions) % node_count);
    }
    for (size_t i = 0; i < node_count; i++) {
        for (; held[i] > quotas[i]; held[i]--) {
            release_one(regions, holders, nodes[i]);
        }
    }
    for (size_t i = 0; i < node_count; i++) {
        for (; held[i] < quotas[i]; held[i]++) {
            take_one(regions, holders, nodes[i]);
        }
    }
}
