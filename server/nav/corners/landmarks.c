#include "nav/corners/landmarks.h"

#include "world/large_array.h"

enum {
    // How many nodes are tried in looking for the main part of the graph.
    SEED_TRIES = 8,
    // A graph gets fewer landmarks if measuring them all would read more edges than this.
    EDGE_READ_BUDGET = 160 * 1000 * 1000,
    // This share of the nodes is not counted in choosing the unit, since a little very costly
    // ground would make it coarse everywhere.
    OUTLIER_DIVISOR = 64,
    LANDMARK_LIMIT = LANDMARK_BLOCK_LIMIT * LANDMARKS_PER_BLOCK,
};

struct landmark_builder {
    struct landmarks *landmarks;
    const struct graph *graph;
    uint32_t nodes[LANDMARK_LIMIT];
    size_t block;
    struct graph_tree trees[WORKER_LIMIT];
};

// Grows the tree in what is most likely the largest connected part.
static void grow_main_tree(struct graph_tree *tree, const struct graph *graph)
{
    uint32_t best = 0;
    size_t best_size = 0;
    for (size_t i = 0; i < SEED_TRIES && 2 * best_size < graph->node_count; i++) {
        graph_tree_grow(tree, graph, (uint32_t)(i * graph->node_count / SEED_TRIES));
        if (tree->order.count > best_size) {
            best_size = tree->order.count;
            best = tree->order.items[0];
        }
    }
    if (best != tree->order.items[0]) {
        graph_tree_grow(tree, graph, best);
    }
}

// The sectors are equal parts of the outline of a rectangle, which is `size` large.
static size_t sector_of(struct point2 offset, struct point2 size, size_t count)
{
    assert(count >= 4);
    int128 x = (int128)offset.x * max_i64(1, size.z);
    int128 z = (int128)offset.z * max_i64(1, size.x);
    size_t side = 0;
    for (; side < 3 && (x < z || x < -z); side++) {
        int128 turned = z;
        z = -x;
        x = turned;
    }
    size_t per_side = count / 4;
    size_t step = x == 0 ? 0 : (size_t)(((x + z) * (int128)per_side + x) / (2 * x));
    return (side * per_side + step) % count;
}

// A landmark helps most when it lies straight behind one end of a route. So each sector round the
// middle gives its outermost node. An empty sector leaves its landmark somewhere along the tree.
static void choose_nodes(struct landmark_builder *builder, const index_array *reached)
{
    const struct graph_node *nodes = builder->graph->nodes.items;
    size_t count = builder->landmarks->block_count * LANDMARKS_PER_BLOCK;
    struct bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < reached->count; i++) {
        bounds = bounds_include(bounds, nodes[reached->items[i]].corner.at);
    }
    struct point2 size = point2_sub(bounds.max, bounds.min);
    struct point2 middle = point2_between(bounds.min, bounds.max, 1, 2);
    int64_t farthest_squared[LANDMARK_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        builder->nodes[i] = reached->items[i * reached->count / count];
    }
    for (size_t i = 0; i < reached->count; i++) {
        struct point2 offset = point2_sub(nodes[reached->items[i]].corner.at, middle);
        size_t sector = sector_of(offset, size, count);
        if (dot(offset, offset) > farthest_squared[sector]) {
            farthest_squared[sector] = dot(offset, offset);
            builder->nodes[sector] = reached->items[i];
        }
    }
}

static struct landmark_row *block_of(const struct landmarks *landmarks, size_t block)
{
    return landmarks->rows.items + block * landmarks->node_count;
}

static void measure(void *context, size_t worker, size_t index)
{
    struct landmark_builder *builder = context;
    const struct landmarks *landmarks = builder->landmarks;
    struct landmark_row *rows = block_of(landmarks, builder->block);
    // The tree is copied, so that threads do not write to one cache line.
    struct graph_tree tree = builder->trees[worker];
    graph_tree_grow(&tree, builder->graph,
                    builder->nodes[builder->block * LANDMARKS_PER_BLOCK + index]);
    for (size_t node = 0; node < landmarks->node_count; node++) {
        rows[node].distances[index] =
            (int16_t)min_i64(tree.costs[node] / landmarks->unit, LANDMARK_FAR);
    }
    builder->trees[worker] = tree;
}

void landmarks_build(struct landmarks *landmarks, const struct graph *graph,
                     const struct workers *workers)
{
    *landmarks = (struct landmarks){.node_count = graph->node_count};
    if (graph->node_count == 0) {
        return;
    }
    int64_t affordable = EDGE_READ_BUDGET / LANDMARKS_PER_BLOCK / ((int64_t)graph->edges.count + 1);
    landmarks->block_count = (size_t)min_i64(max_i64(1, affordable), LANDMARK_BLOCK_LIMIT);
    LARGE_ARRAY_ALLOC(landmarks->rows, landmarks->block_count * graph->node_count);

    struct landmark_builder builder = {.landmarks = landmarks, .graph = graph};
    struct graph_tree *tree = &builder.trees[0];
    grow_main_tree(tree, graph);
    choose_nodes(&builder, &tree->order);
    // Two nodes are at most twice as far apart as the farther is from the root.
    size_t last = tree->order.count - 1;
    landmarks->unit =
        1 + 2 * tree->costs[tree->order.items[last - last / OUTLIER_DIVISOR]] / LANDMARK_FAR;
    for (; builder.block < landmarks->block_count; builder.block++) {
        workers_report(workers, "placing landmarks", builder.block, landmarks->block_count);
        workers_run(workers, LANDMARKS_PER_BLOCK, measure, &builder);
    }
    for (size_t i = 0; i < workers->count; i++) {
        graph_tree_finish(&builder.trees[i]);
    }
}

void landmarks_finish(struct landmarks *landmarks)
{
    ARRAY_FREE(landmarks->rows);
    landmarks->block_count = 0;
}

static struct landmark_row row_of(int16_t distance)
{
    struct landmark_row row;
    for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
        row.distances[i] = distance;
    }
    return row;
}

static int16_t lesser(int16_t a, int16_t b)
{
    return (int16_t)(a < b ? a : b);
}

static int16_t greater_of(int16_t a, int16_t b)
{
    return (int16_t)(a > b ? a : b);
}

// Lowers `nearest` to the distances by way of a node that has this row and is `units` away.
static void lower_nearest(struct landmark_row *nearest, struct landmark_row row, int16_t units)
{
    for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
        int16_t by_node =
            (int16_t)(lesser(row.distances[i], (int16_t)(LANDMARK_FAR - units)) + units);
        nearest->distances[i] = lesser(nearest->distances[i], by_node);
    }
}

void landmark_end_init(struct landmark_end *end)
{
    for (size_t block = 0; block < LANDMARK_BLOCK_LIMIT; block++) {
        end->nearest[block] = row_of(LANDMARK_FAR);
        end->farthest[block] = row_of(0);
    }
}

void landmark_end_add(struct landmark_end *end, const struct landmarks *landmarks, uint32_t node,
                      int64_t cost)
{
    for (size_t block = 0; block < landmarks->block_count; block++) {
        struct landmark_row row = block_of(landmarks, block)[node];
        int16_t units = (int16_t)min_i64(cost / landmarks->unit, LANDMARK_FAR);
        int16_t *farthest = end->farthest[block].distances;
        lower_nearest(&end->nearest[block], row, units);
        for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
            farthest[i] = greater_of(farthest[i], (int16_t)(row.distances[i] - units));
        }
    }
}

int64_t landmarks_bound(const struct landmarks *landmarks, uint32_t node,
                        const struct landmark_end *end)
{
    struct landmark_row most = {0};
    for (size_t block = 0; block < landmarks->block_count; block++) {
        struct landmark_row row = block_of(landmarks, block)[node];
        for (size_t i = 0; i < LANDMARKS_PER_BLOCK; i++) {
            int16_t ahead = (int16_t)(end->nearest[block].distances[i] - row.distances[i]);
            int16_t behind = (int16_t)(row.distances[i] - end->farthest[block].distances[i]);
            most.distances[i] = greater_of(most.distances[i], greater_of(ahead, behind));
        }
    }
    // The distances were rounded down.
    return (landmark_row_most(most) - 1) * landmarks->unit;
}

void landmark_guide_init(struct landmark_guide *guide, const struct landmarks *landmarks,
                         uint32_t a, uint32_t b)
{
    int32_t scores[LANDMARK_BLOCK_LIMIT] = {0};
    for (size_t block = 0; block < landmarks->block_count; block++) {
        struct landmark_row apart = {0};
        landmark_row_widen(&apart, block_of(landmarks, block)[a], block_of(landmarks, block)[b]);
        scores[block] = landmark_row_most(apart);
    }
    guide->unit = landmarks->unit;
    // If there are too few blocks, the first is taken again.
    for (size_t i = 0; i < GUIDE_BLOCKS; i++) {
        size_t best = 0;
        for (size_t block = 1; block < landmarks->block_count; block++) {
            best = scores[block] > scores[best] ? block : best;
        }
        scores[best] = -1;
        guide->blocks[i] = block_of(landmarks, best);
        guide->ends[0][i] = row_of(LANDMARK_FAR);
        guide->ends[1][i] = row_of(LANDMARK_FAR);
    }
}

void landmark_guide_add(struct landmark_guide *guide, int end, uint32_t node, int64_t cost)
{
    int16_t units = (int16_t)min_i64(cost / guide->unit, LANDMARK_FAR);
    for (size_t i = 0; i < GUIDE_BLOCKS; i++) {
        lower_nearest(&guide->ends[end][i], guide->blocks[i][node], units);
    }
}
