// Chooses the planner that serves a world.
#include "nav/nav.h"
#include "world/costs.h"

enum {
    // For a grid of this many cells, a corner graph takes too much time and memory to bake.
    LARGE_GRID_CELLS = 2048 * 2048
};

const char *const NAV_PLANNER_NAMES[] = {"auto", "corners", "zones", "wave", NULL};

// Says whether a grid could hold the costs of all the areas beside its own.
static bool fits_areas(const struct world *world, const struct world_grid *grid)
{
    struct world_grid kinds = {0};
    struct error error;
    uint8_t kind = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < world->areas.count; i++) {
        fits = grid_kind(&kinds, world->areas.items[i].cost, &kind, &error);
    }
    for (size_t i = 1; fits && i <= (grid->costs.count > 0 ? grid->costs.count : 1); i++) {
        fits = grid_kind(&kinds, grid_cost(grid, (uint8_t)i), &kind, &error);
    }
    ARRAY_FREE(kinds.costs);
    return fits;
}

// Why zones and waves cannot serve the world, or NULL if they can.
static const char *why_not_a_grid(const struct world *world)
{
    if (world->ground.count != 1 || world->ground.items[0].kind != GROUND_GRID) {
        return "the ground is not a single grid";
    }
    for (size_t i = 0; i < world->objects.count; i++) {
        if (world->models.items[world->objects.items[i].model].edges.count > 0) {
            return "the world has objects with authored graphs";
        }
    }
    return fits_areas(world, &world->ground.items[0].grid)
               ? NULL
               : "the grid and its areas have more than 255 different costs";
}

// Zones would round areas to whole cells, so only a very large grid with areas gets them.
static struct nav_choice choose_freely(const struct world *world, const char *reason)
{
    if (reason) {
        return (struct nav_choice){NAV_PLANNER_CORNERS, reason};
    }
    const struct world_grid *grid = &world->ground.items[0].grid;
    if (grid_has_costs(grid) && world->areas.count == 0) {
        return (struct nav_choice){NAV_PLANNER_ZONES, "the grid has terrain costs"};
    }
    if ((int64_t)grid->columns * grid->rows >= LARGE_GRID_CELLS) {
        return (struct nav_choice){NAV_PLANNER_ZONES, "the grid is very large"};
    }
    return (struct nav_choice){NAV_PLANNER_CORNERS,
                               world->areas.count > 0
                                   ? "the world has areas"
                                   : "the grid has no costs and is not very large"};
}

bool nav_choose(const struct world *world, enum nav_planner wanted, struct nav_choice *choice,
                struct error *error)
{
    const char *reason = why_not_a_grid(world);
    if (wanted == NAV_PLANNER_AUTO) {
        *choice = choose_freely(world, reason);
        return true;
    }
    bool is_corners = wanted == NAV_PLANNER_CORNERS;
    *choice = (struct nav_choice){wanted, "it was asked for"};
    return is_corners || !reason ||
           error_set(error,
                     "the planner \"%s\" cannot serve this world, since %s; choose \"corners\"",
                     NAV_PLANNER_NAMES[wanted], reason);
}
