#include "nav/corners/landmarks.h"

#include "world/large_array.h"

enum {
    // How many nodes are tried in looking for the main part of the graph.
    SEED_TRIES = 8
};

static int32_t clamped_mm(int64_t cost)
{
    return (int32_t)min_i64(cost / COST_PER_MM, LANDMARK_FAR_MM);
}

// A node at the rim of what is most likely the largest connected part.
static uint32_t first_landmark(struct graph_tree *tree, const struct graph *graph)
{
    uint32_t best = 0;
    size_t best_size = 0;
    for (size_t i = 0; i < SEED_TRIES && 2 * best_size < graph->node_count; i++) {
        graph_tree_grow(tree, graph, (uint32_t)(i * graph->node_count / SEED_TRIES));
        if (tree->order.count > best_size) {
            best_size = tree->order.count;
            best = ARRAY_LAST(tree->order);
        }
    }
    return best;
}

// The node of the tree that is farthest from all the landmarks so far.
static uint32_t next_landmark(const landmark_table *table, const struct graph_tree *tree, int count)
{
    uint32_t best = 0;
    int64_t best_mm = -1;
    for (size_t i = 0; i < tree->order.count; i++) {
        const struct landmark_row *row = &table->items[tree->order.items[i]];
        int64_t nearest_mm = LANDMARK_FAR_MM;
        for (int landmark = 0; landmark < count; landmark++) {
            nearest_mm = min_i64(nearest_mm, row->distances_mm[landmark]);
        }
        if (nearest_mm > best_mm) {
            best_mm = nearest_mm;
            best = tree->order.items[i];
        }
    }
    return best;
}

void landmarks_build(landmark_table *table, const struct graph *graph,
                     const struct workers *workers)
{
    *table = (landmark_table){.count = graph->node_count};
    table->items = large_array_alloc(graph->node_count, sizeof *table->items);
    struct graph_tree tree = {0};
    uint32_t root = first_landmark(&tree, graph);
    for (int i = 0; i < LANDMARK_COUNT && graph->node_count > 0; i++) {
        workers_report(workers, "placing landmarks", (size_t)i, LANDMARK_COUNT);
        graph_tree_grow(&tree, graph, root);
        for (size_t node = 0; node < graph->node_count; node++) {
            table->items[node].distances_mm[i] = clamped_mm(tree.costs[node]);
        }
        root = next_landmark(table, &tree, i + 1);
    }
    graph_tree_finish(&tree);
}

void landmark_goal_init(struct landmark_goal *goal)
{
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        goal->nearest_mm[i] = 2 * LANDMARK_FAR_MM;
        goal->farthest_mm[i] = -LANDMARK_FAR_MM;
    }
}

void landmark_goal_add(struct landmark_goal *goal, const struct landmark_row *row, int64_t cost)
{
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        int32_t distance_mm = row->distances_mm[i];
        goal->nearest_mm[i] = (int32_t)min_i64(goal->nearest_mm[i], distance_mm + clamped_mm(cost));
        goal->farthest_mm[i] =
            (int32_t)max_i64(goal->farthest_mm[i], distance_mm - clamped_mm(cost));
    }
}
