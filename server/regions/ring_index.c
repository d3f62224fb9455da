#include "regions/ring_index.h"

void ring_index_add(struct ring_index *index, const struct point2 *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct point2 ends[] = {points[i], points[(i + 1) % count]};
        struct box_entry edge = {bounds_of(ends[0], ends[1]), .item = (uint32_t)index->ends.count};
        ARRAY_PUSH(index->tree, edge);
        ARRAY_APPEND(index->ends, ends, COUNT_OF(ends));
    }
}

void ring_index_build(struct ring_index *index)
{
    box_tree_build(index->tree.items, index->tree.count);
}

void ring_index_finish(struct ring_index *index)
{
    ARRAY_FREE(index->ends);
    ARRAY_FREE(index->tree);
}

// This counts the edges that cross a ray from the point towards +X.
bool ring_index_holds(const struct ring_index *index, struct fine_point point)
{
    struct bounds ray = fine_bounds_round((struct fine_bounds){point, point});
    ray.max.x = BOUNDS_EVERYWHERE.max.x;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&index->tree), ray);
    bool is_inside = false;
    for (const struct box_entry *edge; (edge = box_search_next(&search));) {
        struct fine_point from = fine_of(index->ends.items[edge->item]);
        struct fine_point to = fine_of(index->ends.items[edge->item + 1]);
        double side = fine_cross(fine_sub(to, from), fine_sub(point, from));
        is_inside ^= (from.z > point.z) != (to.z > point.z) && (side < 0) == (to.z > from.z);
    }
    return is_inside;
}
