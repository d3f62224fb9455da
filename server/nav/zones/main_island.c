#include "nav/zones/main_island.h"

#include "nav/zones/closest.h"
#include "shared/base/random.h"

enum {
    VOTES = 31,
    // After this many misses, the nearest point to the last one will do.
    DRAWS = 64,
};

// `island` may be NULL.
static bool draw_node(const struct hierarchy *hierarchy, const struct lattice *lattice,
                      const struct island *island, uint64_t *state, struct cell *node)
{
    for (int i = 0; i < DRAWS; i++) {
        node->column = (int32_t)random_between(state, 0, lattice->nodes->columns - 1);
        node->row = (int32_t)random_between(state, 0, lattice->nodes->rows - 1);
        if (cell_kind(lattice->nodes, *node) != 0 &&
            (!island || island_equal(island_of(hierarchy, *node), *island))) {
            return true;
        }
    }
    struct point2 point;
    return closest_free_point(hierarchy, lattice, island, lattice_point(lattice, *node), INT64_MAX,
                              &point) &&
           lattice_locate(lattice, point, node);
}

bool main_island_draw(const struct zone_grid *grid, int32_t radius_mm, uint64_t seed,
                      struct point2 *point)
{
    const struct hierarchy *hierarchy = &zone_grid_layer(grid, radius_mm)->hierarchy;
    struct lattice lattice = zone_grid_lattice(grid, radius_mm);
    struct island votes[VOTES];
    struct cell node;
    uint64_t state = 0;
    int winner = 0;
    int most = 0;
    for (int i = 0; i < VOTES; i++) {
        if (!draw_node(hierarchy, &lattice, NULL, &state, &node)) {
            return false;
        }
        votes[i] = island_of(hierarchy, node);
        int count = 0;
        for (int j = 0; j <= i; j++) {
            count += island_equal(votes[i], votes[j]);
        }
        winner = count > most ? i : winner;
        most = count > most ? count : most;
    }
    draw_node(hierarchy, &lattice, &votes[winner], &seed, &node);
    *point = lattice_point(&lattice, node);
    return true;
}
