#include "nav/navmesh/runs.h"

#include "nav/waypoint.h"
#include "world/large_array.h"

// Walls are numbered loop by loop. A run is an aligned block of numbers that lies within one loop.
static int run_shift(int level)
{
    return 2 * level + 3;
}

static uint32_t run_index(uint32_t number, int level)
{
    return number >> run_shift(level);
}

size_t navmesh_run_count(const struct navmesh *navmesh, int level)
{
    return (navmesh->vertices.count >> run_shift(level)) + 1;
}

static void add_wall(struct navmesh *navmesh, struct wall wall, uint32_t number)
{
    navmesh->wall_numbers[navmesh->edges[wall.id].vertex] = number;
    wall.number = number + 1;
    navmesh->walls[number] = (struct numbered_wall){wall.from, wall.id, number};
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        struct wall_run *run = &navmesh->runs[level][run_index(number, level)];
        if (run->count == 0) {
            *run = (struct wall_run){.first = wall, .bounds = bounds_of(wall.from, wall.from)};
        } else if (navmesh_origin(navmesh, wall.id)->wall_in != run->last.id) {
            run->is_broken = true;
        }
        run->last = wall;
        run->count++;
        run->bounds = bounds_include(run->bounds, wall.to);
        run->length += cost_between(wall.from, wall.to);
    }
}

void navmesh_build_runs(struct navmesh *navmesh)
{
    uint32_t vertex_count = (uint32_t)navmesh->vertices.count;
    bool *numbered = memory_alloc(vertex_count, sizeof *numbered);
    navmesh->wall_numbers = memory_alloc(vertex_count, sizeof *navmesh->wall_numbers);
    navmesh->walls = large_array_alloc(vertex_count, sizeof *navmesh->walls);
    for (int level = 0; level < WALL_RUN_LEVELS; level++) {
        navmesh->runs[level] =
            large_array_alloc(navmesh_run_count(navmesh, level), sizeof(struct wall_run));
    }
    uint32_t number = 0;
    for (uint32_t first = 0; first < vertex_count; first++) {
        uint32_t vertex = first;
        uint32_t loop = number;
        while (!numbered[vertex] && navmesh->vertices.items[vertex].wall_in != NO_EDGE) {
            uint32_t edge = navmesh->vertices.items[vertex].first_edge;
            numbered[vertex] = true;
            add_wall(navmesh, navmesh_wall(navmesh, edge), number++);
            vertex = navmesh->edges[edge_next(edge)].vertex;
        }
        if (number > loop) {
            navmesh->walls[loop].other_end = number - 1;
            navmesh->walls[number - 1].other_end = loop;
        }
    }
    free(numbered);
}

// Returns a wall's number. Walls from this module carry their number plus 1, which saves reading
// the cells.
static uint32_t number_of(const struct navmesh *navmesh, const struct wall *wall)
{
    return wall->number > 0 ? wall->number - 1
                            : navmesh->wall_numbers[navmesh->edges[wall->id].vertex];
}

static uint32_t number_beside(const struct navmesh *navmesh, uint32_t number, bool backwards)
{
    uint32_t other_end = navmesh->walls[number].other_end;
    if (backwards) {
        return other_end > number ? other_end : number - 1;
    }
    return other_end < number ? other_end : number + 1;
}

struct wall navmesh_wall_beside(struct terrain *terrain, const struct wall *wall, bool backwards)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    uint32_t number = number_beside(navmesh, number_of(navmesh, wall), backwards);
    const struct numbered_wall *own = &navmesh->walls[number];
    struct point2 to = navmesh->walls[number_beside(navmesh, number, false)].from;
    return (struct wall){own->from, to, own->edge / 3, own->edge, number + 1};
}

const struct wall_run *navmesh_wall_run(struct terrain *terrain, const struct wall *wall,
                                        bool backwards, int level)
{
    const struct navmesh *navmesh = navmesh_of(terrain);
    uint32_t number = number_of(navmesh, wall);
    // Most walls start no run. Their number shows that, so the runs need not be read.
    if (run_index(number + backwards, level) << run_shift(level) != number + backwards) {
        return NULL;
    }
    const struct wall_run *run = &navmesh->runs[level][run_index(number, level)];
    return run->is_broken ? NULL : run;
}
