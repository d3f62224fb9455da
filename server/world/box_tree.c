#include "world/box_tree.h"

#include "shared/base/random.h"

static inline int64_t twice_middle(const struct box_entry *entry, bool along_x)
{
    const struct bounds *bounds = &entry->bounds;
    return along_x ? (int64_t)bounds->min.x + bounds->max.x
                   : (int64_t)bounds->min.z + bounds->max.z;
}

static inline bool comes_before(const struct box_entry *a, const struct box_entry *b, bool along_x)
{
    int64_t gap = twice_middle(a, along_x) - twice_middle(b, along_x);
    return gap != 0 ? gap < 0 : a->item < b->item;
}

// Moves the median entry to the middle, with the lesser ones before it, by Hoare's quickselect.
static void select_median(struct box_entry *entries, size_t count, bool along_x)
{
    int64_t middle = (int64_t)(count / 2);
    uint64_t seed = count;
    for (int64_t low = 0, high = (int64_t)count - 1; low < high;) {
        struct box_entry pivot = entries[random_between(&seed, low, high)];
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (comes_before(&entries[left], &pivot, along_x)) {
                left++;
            }
            while (comes_before(&pivot, &entries[right], along_x)) {
                right--;
            }
            if (left <= right) {
                struct box_entry entry = entries[left];
                entries[left++] = entries[right];
                entries[right--] = entry;
            }
        }
        low = right < middle ? left : low;
        high = middle < left ? right : high;
    }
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
    select_median(entries, count, size.x > size.z);
    size_t middle = count / 2;
    entries[middle].subtree = all;
    box_tree_build(entries, middle);
    box_tree_build(entries + middle + 1, count - middle - 1);
}
