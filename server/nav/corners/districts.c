// Each district grows from the cell of the largest part that is farthest from those before it.
#include "nav/corners/districts.h"

#include "nav/waypoint.h"
#include "shared/base/heap.h"

static struct point2 middle_of(const struct navmesh *navmesh, uint32_t cell)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    return (struct point2){edges[0].from.x / 3 + edges[1].from.x / 3 + edges[2].from.x / 3,
                           edges[0].from.z / 3 + edges[1].from.z / 3 + edges[2].from.z / 3};
}

static uint32_t cell_of_largest_part(const struct navmesh *navmesh)
{
    uint32_t *sizes = memory_alloc(navmesh->part_count, sizeof *sizes);
    uint32_t best = 0;
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        best = ++sizes[navmesh->parts[cell]] > sizes[navmesh->parts[best]] ? cell : best;
    }
    free(sizes);
    return best;
}

// Gives a district the cells that are nearer to its seed than their `distances` say.
static void grow(const struct navmesh *navmesh, uint32_t seed, uint8_t district, int64_t *distances,
                 uint8_t *districts)
{
    min_heap heap = {0};
    distances[seed] = 0;
    heap_push(&heap, (struct heap_item){0, seed, 0});
    while (heap.count > 0) {
        struct heap_item item = heap_pop(&heap);
        districts[item.id] = district;
        for (int i = 0; i < 3 && item.key == distances[item.id]; i++) {
            uint32_t twin = navmesh_cell(navmesh, item.id)[i].twin;
            if (twin == NO_EDGE) {
                continue;
            }
            int64_t distance =
                item.key + cost_between(middle_of(navmesh, item.id), middle_of(navmesh, twin / 3));
            if (distance < distances[twin / 3]) {
                distances[twin / 3] = distance;
                heap_push(&heap, (struct heap_item){distance, twin / 3, 0});
            }
        }
    }
    ARRAY_FREE(heap);
}

void districts_find(const struct navmesh *navmesh, uint8_t *districts)
{
    if (navmesh->cell_count == 0) {
        return;
    }
    int64_t *distances = memory_alloc(navmesh->cell_count, sizeof *distances);
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        distances[cell] = COST_INFINITE;
        districts[cell] = (uint8_t)(navmesh->parts[cell] % DISTRICT_COUNT);
    }
    uint32_t seed = cell_of_largest_part(navmesh);
    for (int district = 0; district < DISTRICT_COUNT; district++) {
        grow(navmesh, seed, (uint8_t)district, distances, districts);
        for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
            if (distances[cell] < COST_INFINITE && distances[cell] > distances[seed]) {
                seed = cell;
            }
        }
    }
    free(distances);
}
