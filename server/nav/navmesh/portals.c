#include "nav/navmesh/portals.h"

#include "world/large_array.h"

// Dead ends are found by peeling off cells that have a single neighbour left.
struct peeling {
    // How many neighbours each cell has left. A peeled cell has none.
    uint8_t *degrees;
    // The edge of a peeled cell that leads out of its dead end, or NO_EDGE for any other cell.
    uint32_t *ways_out;
    // How many cells were peeled off behind each one, itself included.
    uint32_t *sizes;
    index_array order;
};

static void peel_from(struct peeling *peeling, const struct navmesh *navmesh, uint32_t cell)
{
    while (peeling->degrees[cell] == 1) {
        uint32_t edge = 3 * cell;
        while (navmesh->edges[edge].twin == NO_EDGE ||
               peeling->degrees[navmesh->edges[edge].twin / 3] == 0) {
            edge++;
        }
        uint32_t neighbour = navmesh->edges[edge].twin / 3;
        peeling->degrees[cell] = 0;
        peeling->ways_out[cell] = edge;
        ARRAY_PUSH(peeling->order, cell);
        peeling->degrees[neighbour]--;
        peeling->sizes[neighbour] += peeling->sizes[cell];
        cell = neighbour;
    }
}

static void peel(struct peeling *peeling, const struct navmesh *navmesh,
                 const index_array *through_cells)
{
    for (size_t i = 0; i < through_cells->count; i++) {
        peeling->degrees[through_cells->items[i]] = 2;
    }
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        peeling->ways_out[cell] = NO_EDGE;
        peeling->sizes[cell] = 1;
        for (int i = 0; i < 3; i++) {
            peeling->degrees[cell] += navmesh_cell(navmesh, cell)[i].twin != NO_EDGE;
        }
    }
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        peel_from(peeling, navmesh, cell);
    }
}

// Ranks the cells so that each dead end is one run.
static void rank_dead_ends(struct portals *portals, const struct navmesh *navmesh,
                           const index_array *through_cells)
{
    size_t count = navmesh->cell_count;
    struct peeling peeling = {
        .degrees = memory_alloc(count, sizeof *peeling.degrees),
        .ways_out = memory_alloc(count, sizeof *peeling.ways_out),
        .sizes = memory_alloc(count, sizeof *peeling.sizes),
    };
    peel(&peeling, navmesh, through_cells);

    struct portal_cell *cells = portals->cells.items;
    uint32_t *next_ranks = memory_alloc(count, sizeof *next_ranks);
    uint32_t rank = 0;
    for (size_t cell = 0; cell < count; cell++) {
        if (peeling.ways_out[cell] == NO_EDGE) {
            cells[cell] = (struct portal_cell){.rank = rank, .way_out = NO_WAY_OUT};
            next_ranks[cell] = rank + 1;
            rank += peeling.sizes[cell];
        }
    }
    for (size_t i = peeling.order.count; i-- > 0;) {
        uint32_t cell = peeling.order.items[i];
        uint32_t edge = peeling.ways_out[cell];
        uint32_t *next_rank = &next_ranks[navmesh->edges[edge].twin / 3];
        cells[cell] = (struct portal_cell){*next_rank, peeling.sizes[cell], edge % 3, 0};
        next_ranks[cell] = *next_rank + 1;
        *next_rank += peeling.sizes[cell];
    }
    free(next_ranks);
    free(peeling.degrees);
    free(peeling.ways_out);
    free(peeling.sizes);
    ARRAY_FREE(peeling.order);
}

void portals_init(struct portals *portals, const struct navmesh *navmesh,
                  const index_array *through_cells)
{
    *portals = (struct portals){.merges_cones = navmesh->prices != NULL};
    LARGE_ARRAY_ALLOC(portals->cells, navmesh->cell_count);
    LARGE_ARRAY_ALLOC(portals->nodes, navmesh->vertices.count);
    for (size_t i = 0; i < navmesh->vertices.count; i++) {
        const struct navmesh_vertex *vertex = &navmesh->vertices.items[i];
        portals->nodes.items[i] = vertex->wall_in == NO_EDGE ? OPEN_VERTEX : vertex->corner;
    }
    rank_dead_ends(portals, navmesh, through_cells);
}

void portals_finish(struct portals *portals)
{
    ARRAY_FREE(portals->cells);
    ARRAY_FREE(portals->nodes);
}
