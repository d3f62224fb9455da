// The planner's interface to the rest of the server: bake a world, keep its dynamic objects, and
// answer queries.
//
// Answers depend only on the world, the objects as they stand, and the request. They never depend
// on the order of earlier calls, on a cache or on a clock. One thread uses a `nav` at a time, but
// see `struct nav_query` and `struct nav_guard`.
#pragma once

#include "baking/options.h"
#include "shared/motion/link_steering.h"
#include "world/world.h"

#define NAV_NO_LINK UINT32_MAX
#define NAV_UNLIMITED INT64_MAX

enum {
    // Object ids lie below this. The rest are for a request's own obstacles.
    NAV_OBJECT_ID_LIMIT = 0x7FFF0000,
    NAV_EXTRA_LIMIT = 0xFFFF,
    // How far a start may lie from the ground.
    NAV_START_RANGE_MM = 2000,
    // A node of a graph that is this near in height to the ground is an entrance.
    NAV_ENTRANCE_HEIGHT_MM = 500,
    // An explanation has the wave's labels only on a map of at most this many cells.
    NAV_LABELLED_CELL_LIMIT = 64 * 64,
};

struct nav;

enum nav_planner {
    NAV_PLANNER_AUTO,
    NAV_PLANNER_CORNERS,
    // These two serve a world whose ground is one grid, and that has no authored graph.
    NAV_PLANNER_ZONES,
    NAV_PLANNER_WAVE,
};

// The name of each planner, followed by NULL.
extern const char *const NAV_PLANNER_NAMES[];

struct nav_choice {
    // Never NAV_PLANNER_AUTO.
    enum nav_planner planner;
    // Why this planner was chosen, as a clause that follows the word "since".
    const char *reason;
};

// Fails if the planner that is wanted cannot serve the world.
bool nav_choose(const struct world *world, enum nav_planner wanted, struct nav_choice *choice,
                struct error *error);

struct nav_options {
    // If nav_choose would fail, so does nav_prepare.
    enum nav_planner planner;
    // Zones and the wave step in 4 directions and not 8.
    bool four_moves;
    struct baking_options baking;
};

// Starts with no radius baked and no dynamic object: the caller puts those. `world` and what
// `options` points to must outlive the result. `options` may be NULL.
struct nav *nav_create(const struct world *world, const struct nav_options *options);
void nav_destroy(struct nav *nav);

// Bakes for one radius, unless that is done already. Every call that names a radius needs this.
bool nav_prepare(struct nav *nav, int32_t radius_mm, struct error *error);

bool nav_is_prepared(const struct nav *nav, int32_t radius_mm);
// Frees every bake, and keeps all that was put, set or painted. No job may exist.
void nav_forget_radii(struct nav *nav);

// Adds or moves a dynamic object and retains its shape. Ids index an array, so keep them dense.
// A sensor is in nobody's way, so putting one only removes what had its id.
void nav_put(struct nav *nav, uint32_t id, const struct obstacle *obstacle);
void nav_remove(struct nav *nav, uint32_t id);

// A link is an edge of a static object's authored graph, numbered across the world. Returns
// NAV_NO_LINK if the world's object at that index has no such edge.
uint32_t nav_link(const struct nav *nav, size_t object, size_t edge);
// The edge that a link stands for.
const struct world_edge *nav_link_edge(const struct nav *nav, uint32_t link);
void nav_set_passable(struct nav *nav, uint32_t link, bool passable);

// Widens `area` to the cells that it covers some of, within the grid. Fails if there are none, or
// if the corner planner serves the world.
bool nav_find_cells(const struct nav *nav, struct bounds *area, struct error *error);

// Gives those cells a cost in thousandths, from 0 (blocked) to COST_LIMIT. Also fails if the grid
// would have too many different costs, and then changes nothing. The zones of a large area are
// rebuilt by the next queries, under their budgets.
bool nav_paint(struct nav *nav, struct bounds area, int32_t cost, struct error *error);

// A cell's cost as it now stands, in a world that zones or the wave serve.
int32_t nav_cell_cost(const struct nav *nav, int32_t column, int32_t row);

// Draws a point on what seems the largest island of such a world, whatever objects are there.
// Returns false for any other world, and if no ground is free.
bool nav_draw_on_grid(const struct nav *nav, int32_t radius_mm, uint64_t seed,
                      struct point3 *point);

// By how much a path of a character of that radius costs more than its length in 3D. It is negative
// on ground that costs less than 1. `links` is as in `struct nav_path`, or NULL for a path that is
// all on the ground.
int64_t nav_extra_cost_mm(struct nav *nav, int32_t radius_mm, const struct point3 *points,
                          const uint32_t *links, size_t count);

// Does any ground or link for that radius cost more or less than 1?
bool nav_has_costs(const struct nav *nav, int32_t radius_mm);

// The character for which a query is made, with the obstacles and closed links that apply to it
// alone.
struct nav_agent {
    int32_t radius_mm;
    const struct obstacle *extra_obstacles;
    size_t extra_obstacle_count;
    const uint32_t *closed_links;
    size_t closed_link_count;
    // This decides which dynamic objects are in the agent's way, and which locked links it may
    // take.
    struct character_filter filter;
};

struct nav_segment {
    struct point3 from;
    struct point3 to;
};

typedef ARRAY(struct nav_segment) nav_segments;

struct nav_zone {
    struct bounds bounds;
    // The level is 0 for the smallest zones.
    int32_t level;
};

struct nav_label {
    struct point3 at;
    // The wave's label, in thousandths of a straight step over cells of cost 1.
    int64_t number;
};

// A record of what a query's stages did, for drawing. A zeroed struct is empty.
struct nav_explanation {
    // The shortest way if no dynamic object were there.
    point3_array route;
    // Where the route enters and leaves outlines.
    point3_array crossings;
    // The walkable edges of the merged outlines that the route met.
    nav_segments merged;
    // Outline edges that run into a wall, and links that were found closed.
    nav_segments impassable;
    // The route with the ways round spliced in, before tightening.
    point3_array walk;
    // The zone planner lists the zones on the route at each level, highest first, and the route at
    // the highest level.
    ARRAY(struct nav_zone) zones;
    point3_array coarse;
    // The wave lists its labels row by row, and the distance between them.
    ARRAY(struct nav_label) wave;
    int32_t cell_mm;
};

// Every kind but NAV_FIND_PATH ignores the request's `to`. Its answer is one point with
// NAV_REACHED, or no point with NAV_NO_START.
//
// No answer ends in the middle of a jump or a drop. Only a path may start there, and only from a
// point that is right on the link's line.
enum nav_request_kind {
    NAV_FIND_PATH,
    // What nav_nearest gives.
    NAV_FIND_NEAREST,
    // The nearest free point within the range to which a character at `from` can be pushed. A free
    // start comes back unchanged. The straight line there keeps to the character's floor or link,
    // and crosses no wall and no closed link. It enters an object's grown outline only if it starts
    // in that, and the object's real shape only if it starts in that too. A covered start with no
    // such point gives NAV_PARTIAL and the start alone. A path begins with the same step.
    NAV_FIND_EXIT,
    // What nav_random gives.
    NAV_FIND_RANDOM,
};

struct nav_request {
    struct nav_agent agent;
    struct point3 from;
    struct point3 to;
    // Find the true optimum, however long that takes. With costs, the corner planner only searches
    // where it would have taken a detour.
    bool exact;
    // Filled in if not NULL.
    struct nav_explanation *explanation;
    enum nav_request_kind kind;
    // How far in plan from `from` the answer may lie, for all but a path.
    int32_t range_mm;
    // The seed of NAV_FIND_RANDOM.
    uint64_t seed;
};

enum nav_status {
    NAV_REACHED,
    // The path ends at the reachable point nearest to the goal. A start that has no way out of an
    // object gives this too, with one point.
    NAV_PARTIAL,
    // There is nowhere to stand near the start, and the path is empty.
    NAV_NO_START,
};

// The stage that produced a query's answer.
enum nav_stage {
    NAV_STAGE_ROUTE,
    NAV_STAGE_DETOUR,
    NAV_STAGE_SEARCH,
};

// A zeroed struct is an empty path. Reuse one, and queries stop allocating.
struct nav_path {
    enum nav_status status;
    enum nav_stage stage;
    // No two neighbours are equal, so a path that goes nowhere has one point.
    point3_array points;
    // For each point, the link on which one arrives there, or NAV_NO_LINK.
    ARRAY(uint32_t) links;
    // The work done, in steps of very roughly a microsecond.
    int64_t steps;
    // With NAV_PARTIAL, every object that is in the way meets this rectangle when it is grown by
    // the radius. So removing any other object gives no better answer. With any other status it is
    // empty.
    struct bounds blockers;
};

void nav_path_finish(struct nav_path *path);
void nav_explanation_finish(struct nav_explanation *explanation);

// Answers a request. Returns false, with only `path->steps` valid, if that takes more than about
// `budget_steps`: hand the request to a job then.
bool nav_plan(struct nav *nav, const struct nav_request *request, int64_t budget_steps,
              struct nav_path *path);

// One thread's working space for queries. Queries through different handles only read their `nav`,
// so they may run at the same time, but not during any call that takes the `nav` itself. Their
// requests must not share the shapes of extra obstacles, whose references are counted.
struct nav_query;

// From the first handle on, nav_paint rebuilds the zones before it returns. Creating a later handle
// only reads the `nav`.
struct nav_query *nav_query_create(struct nav *nav);
// Accepts NULL, and a handle whose `nav` is gone.
void nav_query_destroy(struct nav_query *handle);
// Gives the answer that nav_plan would give with no limit on its budget.
void nav_query_plan(struct nav_query *handle, const struct nav_request *request,
                    struct nav_path *path);

// A query that runs a little at a time. It copies the request and sees the objects, links and
// cells as they stood when it was created, so its answer is what nav_plan would have given
// then. It holds memory in proportion to the world, so keep few at once, and destroy them before
// their `nav`.
struct nav_job;

struct nav_job *nav_job_create(struct nav *nav, const struct nav_request *request);
// Works for about `budget_steps`. Returns true once `path` holds the answer.
bool nav_job_step(struct nav_job *job, int64_t budget_steps, struct nav_path *path);
void nav_job_destroy(struct nav_job *job);

// With a guard, other threads may call nav_job_step while the owner of the `nav` goes on using it.
// The owner's calls run `pause_jobs` before they touch anything that a step could race with. It
// must wait for the steps under way, and let no other begin until the owner's call has returned.
struct nav_guard {
    void (*pause_jobs)(void *context);
    void *context;
};

// All zeros removes the guard.
void nav_set_guard(struct nav *nav, struct nav_guard guard);
// Runs the guard, if there is one.
void nav_pause_jobs(const struct nav *nav);
// Steps of different jobs may run at the same time, unless this is true of one. Its next step may
// then rebuild or copy zones that the jobs share.
bool nav_job_must_run_alone(const struct nav_job *job);

// Finds the nearest point, within `range_mm` in plan, where the agent can stand. A free point comes
// back unchanged, at its floor's height. From a point on the ground and under an object the way
// there is a straight line that crosses no wall. Returns false if there is no such point.
bool nav_nearest(struct nav *nav, const struct nav_agent *agent, struct point3 point,
                 int32_t range_mm, struct point3 *nearest);

enum nav_hit_kind {
    NAV_HIT_NOTHING,
    // A wall, a static object, or the end of the ground or of a link.
    NAV_HIT_WALL,
    NAV_HIT_OBJECT,
    // The start is no place to stand.
    NAV_HIT_NO_START,
};

struct nav_hit {
    enum nav_hit_kind kind;
    // The last point that the agent gets to. The straight way there is clear.
    struct point3 at;
    // The direction of the edge that was hit, at any length, with free ground on its left.
    struct point2 along;
    // The object's id, or NAV_OBJECT_ID_LIMIT plus the index of an extra obstacle.
    uint32_t object;
};

// Walks straight from `from` towards `to` in plan, over the ground and the open links that lie
// along that line, but not on to a jump or a drop. Where there is a choice, it takes the way that
// gets farthest.
struct nav_hit nav_cast(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                        struct point2 to);

// The same, but only on the floor or the link that `from` is on.
struct nav_hit nav_cast_leg(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                            struct point2 to);

// Is every floor level, so that no walk on the ground changes height?
bool nav_is_flat(struct nav *nav, int32_t radius_mm);

// Is the whole straight way clear, on the floor that `from` is on? It is not from a link. If so,
// and unless `points` is NULL, this appends what nav_follow_ground would. It is quicker than a
// cast.
bool nav_walk(struct nav *nav, const struct nav_agent *agent, struct point3 from, struct point2 to,
              point3_array *points);

// Appends the waypoints after `from` that make a straight leg follow the ground or the link that it
// is on. The last is `to`, at its true height. The leg is one that nav_cast_leg found clear, or a
// part of one, and its ends may be rounded a few millimetres into a margin. Objects play no part.
void nav_follow_ground(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                       struct point3 to, point3_array *points);

// The ground for steering an agent. It is valid until the next call that takes the `nav`.
struct steering_ground nav_steering_ground(struct nav *nav, const struct nav_agent *agent);

// Fills an empty tile, whose column and row are set, with the agent's ground and links. No dynamic
// object is in it, and the static ones only if they are baked. Returns false if the ground there is
// too intricate.
bool nav_cut_tile(struct nav *nav, const struct nav_agent *agent, struct ground_tile *tile);
bool nav_bakes_static_objects(const struct nav *nav);

// Draws a point that the agent can reach from `from` and that lies within `range_mm` of it in plan.
// One seed gives one point. Returns false if there is nowhere to stand near `from`.
bool nav_random(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                int32_t range_mm, uint64_t seed, struct point3 *point);

// Facts about the bake for one radius.
struct nav_report {
    int64_t area_mm2;
    // The number of parts that neither ground nor links join.
    size_t islands;
    size_t corners;
    size_t cells;
    size_t memory_bytes;
    // False if the hub labels were too large, so that routes are searched for.
    bool labelled;
    bool from_cache;
    // Zones and the wave have these in place of corners and cells. Their area and islands take no
    // account of static objects.
    size_t zones;
    size_t levels;
    size_t portals;
};

struct nav_report nav_report(const struct nav *nav, int32_t radius_mm);

enum nav_warning_kind {
    // No way leads from the ground onto the object's graph, even by way of other graphs.
    NAV_WARNING_NO_ENTRANCE,
    // The line of its `edge` goes through the static object `other`.
    NAV_WARNING_CROSSING,
};

// Objects are given by their index in the world.
struct nav_warning {
    enum nav_warning_kind kind;
    uint32_t object;
    uint32_t edge;
    uint32_t other;
};

typedef ARRAY(struct nav_warning) nav_warnings;

// Appends what looks like a mistake in the authored graphs.
void nav_audit(struct nav *nav, int32_t radius_mm, nav_warnings *warnings);

// Returns the memory that the bakes of all the radii take.
size_t nav_memory_bytes(const struct nav *nav);

// A triangle of walkable ground, anticlockwise. Edge i runs from corner i to the next.
struct nav_cell {
    struct point3 corners[3];
    bool is_wall[3];
    uint32_t island;
    // Cells that share a corner have the same number for it.
    uint32_t vertices[3];
    // On a mesh, the ground between the corners need not be a plane.
    struct relief relief;
};

// `index` is below the report's `cells`.
struct nav_cell nav_cell(const struct nav *nav, int32_t radius_mm, size_t index);

struct nav_floor {
    struct point3 at;
    uint32_t island;
};

typedef ARRAY(struct nav_floor) nav_floors;

// Appends the walkable ground over and under a point. The report must have cells.
void nav_floors_at(const struct nav *nav, int32_t radius_mm, struct point2 point,
                   nav_floors *floors);
