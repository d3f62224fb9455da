// Numbers the facets so that those near each other on the ground are near each other in memory. A
// line that is followed across them then waits for memory far less often.
#include "ground/steps.h"

// Returns the facets in their new order: first those that lines cross, and then the rest.
static box_array order_of(const struct mesh_ground *ground)
{
    size_t count = ground->facets.count;
    bool *is_walked = memory_alloc(count + 1, sizeof *is_walked);
    for (size_t i = 0; i < count; i++) {
        if (ground->walked_facets.items[i] != MESH_NONE) {
            is_walked[ground->walked_facets.items[i]] = true;
        }
    }
    box_array order = {0};
    ARRAY_RESERVE(order, count + 1);
    for (int pass = 0; pass < 2; pass++) {
        size_t first = order.count;
        for (uint32_t i = 0; i < count; i++) {
            const struct point3 *corners = ground->facets.items[i].corners;
            struct bounds bounds = bounds_of(xz_of(corners[0]), xz_of(corners[1]));
            if (is_walked[i] == (pass == 0)) {
                ARRAY_PUSH(order, (struct box_entry){bounds_include(bounds, xz_of(corners[2])),
                                                     .item = i});
            }
        }
        box_tree_build(order.items + first, order.count - first);
    }
    free(is_walked);
    return order;
}

// Puts an array that has `size` bytes for each facet in the new order.
static void permute(void *items, size_t size, const box_array *order)
{
    char *old = memory_copy(items, order->count, size);
    for (size_t i = 0; i < order->count; i++) {
        memcpy((char *)items + i * size, old + order->items[i].item * size, size);
    }
    free(old);
}

static void renumber_entries(index_array *entries, const uint32_t *numbers)
{
    for (size_t i = 0; i < entries->count; i++) {
        uint32_t entry = entries->items[i];
        if (entry < MESH_NEIGHBOURS) {
            entries->items[i] =
                mesh_entry(numbers[mesh_entry_facet(entry)], mesh_entry_corner(entry));
        }
    }
}

static void renumber_boxes(box_array *boxes, const uint32_t *numbers)
{
    for (size_t i = 0; i < boxes->count; i++) {
        boxes->items[i].item = numbers[boxes->items[i].item];
    }
}

void order_facets(struct mesh_ground *ground)
{
    if (ground->facets.count == 0) {
        return;
    }
    box_array order = order_of(ground);
    uint32_t *numbers = memory_alloc(order.count, sizeof *numbers);
    for (uint32_t i = 0; i < order.count; i++) {
        numbers[order.items[i].item] = i;
    }
    permute(ground->facets.items, sizeof *ground->facets.items, &order);
    permute(ground->facet_costs.items, sizeof *ground->facet_costs.items, &order);
    permute(ground->walked_facets.items, sizeof *ground->walked_facets.items, &order);
    permute(ground->twins.items, 3 * sizeof *ground->twins.items, &order);
    for (size_t i = 0; i < order.count; i++) {
        uint32_t *walked = &ground->walked_facets.items[i];
        *walked = *walked == MESH_NONE ? MESH_NONE : numbers[*walked];
    }
    renumber_entries(&ground->twins, numbers);
    renumber_entries(&ground->neighbours, numbers);
    renumber_boxes(&ground->sheet_facets, numbers);
    renumber_boxes(&ground->fringe_tree, numbers);
    free(numbers);
    ARRAY_FREE(order);
}
