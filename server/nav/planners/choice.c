// Chooses the planner that serves a world.
#include "nav/nav.h"
#include "world/costs.h"

enum {
    // For a grid of this many cells, a corner graph takes too much time and memory to bake.
    LARGE_GRID_CELLS = 2048 * 2048
};

const char *const NAV_PLANNER_NAMES[] = {"auto", "corners", "zones", "wave", NULL};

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
    return NULL;
}

static bool has_costs(const struct world *world)
{
    for (size_t i = 0; i < world->ground.count; i++) {
        if (grid_has_costs(&world->ground.items[i].grid)) {
            return true;
        }
    }
    return false;
}

static struct nav_choice choose_freely(const struct world *world, const char *reason)
{
    if (reason) {
        return (struct nav_choice){NAV_PLANNER_CORNERS, reason, has_costs(world)};
    }
    if (has_costs(world)) {
        return (struct nav_choice){NAV_PLANNER_ZONES, "the grid has terrain costs", false};
    }
    const struct world_grid *grid = &world->ground.items[0].grid;
    if ((int64_t)grid->columns * grid->rows >= LARGE_GRID_CELLS) {
        return (struct nav_choice){NAV_PLANNER_ZONES, "the grid is very large", false};
    }
    return (struct nav_choice){NAV_PLANNER_CORNERS, "the grid has no costs and is not very large",
                               false};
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
    *choice = (struct nav_choice){wanted, "it was asked for", is_corners && has_costs(world)};
    return is_corners || !reason ||
           error_set(error,
                     "the planner \"%s\" cannot serve this world, since %s; choose \"corners\"",
                     NAV_PLANNER_NAMES[wanted], reason);
}
