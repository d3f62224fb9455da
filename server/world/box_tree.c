#include "world/box_tree.h"

static int compare_along_x(const void *left, const void *right)
{
    const struct box_entry *a = left;
    const struct box_entry *b = right;
    int64_t gap = (int64_t)a->bounds.min.x + a->bounds.max.x - b->bounds.min.x - b->bounds.max.x;
    return sign_of(gap != 0 ? gap : (int64_t)a->item - b->item);
}

static int compare_along_z(const void *left, const void *right)
{
    const struct box_entry *a = left;
    const struct box_entry *b = right;
    int64_t gap = (int64_t)a->bounds.min.z + a->bounds.max.z - b->bounds.min.z - b->bounds.max.z;
    return sign_of(gap != 0 ? gap : (int64_t)a->item - b->item);
}

void box_tree_build(struct box_entry *entries, size_t count)
{
    if (count == 0) {
        return;
    }
    struct bounds all = entries->bounds;
    for (size_t i = 1; i < count; i++) {
        all = bounds_union(all, entries[i].bounds);
    }
    struct point2 size = point2_sub(all.max, all.min);
    qsort(entries, count, sizeof *entries, size.x > size.z ? compare_along_x : compare_along_z);
    size_t middle = count / 2;
    entries[middle].subtree = all;
    box_tree_build(entries, middle);
    box_tree_build(entries + middle + 1, count - middle - 1);
}
