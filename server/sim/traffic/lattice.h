// What the searches among others have in common: places that are joined by short steps, the steps
// that wait to be tried, and the direction in which each place leads on.
//
// There is no fixed grid. Steps fan out from the direction of the route's next corner, so a
// character that nothing hinders stays exactly on its route, and so also on the route's links.
// Places that fall into one small cell count as the same.
#pragma once

#include "shared/base/hash_map.h"
#include "shared/base/heap.h"
#include "sim/traffic/traveller.h"

#define NO_NODE UINT32_MAX

enum {
    // Move 0 goes straight on. The others turn ever more sharply, to the right and then the left.
    MOVE_COUNT = 10,
    // The moves below this one do not turn back.
    FORWARD_MOVE_COUNT = 7,
};

// The way of someone who needs to pass.
struct lane {
    struct point3 from;
    struct point3 to;
    int32_t radius_mm;
};

typedef ARRAY(struct lane) lane_list;

// Whom a search may cross, in the hope that they will step aside.
struct asking {
    bool asks_idle;
    // Those who have goals of their own and are held up.
    bool asks_waiting;
    // Those who are still on their way to a stand, from which they mean to go on.
    bool asks_coming;
    // Nobody is asked who stands nearer than this to that point.
    struct point2 spared;
    int64_t spared_mm;
};

// What a search is for: to follow a route, or with no route to get off the lanes.
struct task {
    const trajectory *route;
    // The search succeeds where this much of the route is left, in time.
    int64_t stop_us;
    // With each step that it takes, the search is content to leave this much more, if it still
    // gains that much.
    int64_t relent_us;
    int64_t least_gain_us;
    // Failing that, it prefers to end where this much is left.
    int64_t hold_us;
    const lane_list *lanes;
    // The direction from which steps fan out, where neither a route nor a lane gives one.
    struct point2 bearing;
    struct asking asking;
    int32_t step_mm;
    int32_t step_limit;
    bool is_narrow;
    // The way prefers to keep its distance from those who are held up.
    bool shuns_jams;
    // How many have asked one another aside before this search.
    int32_t depth;
};

struct finding {
    // It is empty if the search found nowhere to stop.
    trajectory way;
    bool is_complete;
    // How much of the route is left at the way's end, and the index of its next corner there.
    int64_t left_us;
    size_t corner;
    bool is_on_route;
    // The ids of those who must step aside, in the order in which the way meets them.
    index_array blockers;
};

void finding_finish(struct finding *finding);

struct node {
    struct timed_point point;
    uint32_t parent;
    // The step from the parent is these points of the pool.
    uint32_t first_point;
    uint32_t point_count;
    uint32_t corner;
    // The node lies exactly on the route, before its corner.
    bool is_on_route;
    // The step here carries straight on from the step before.
    bool goes_straight;
    struct point2 heading;
    // The estimate of what remains, and the cost so far without waits.
    int64_t left_us;
    int64_t cost_us;
    int64_t waited_us;
    // This is added to the estimate, for being among others who are held up.
    int64_t crush_us;
    // When it left the parent, and when a character and a patrol next come over it.
    int64_t depart_us;
    int64_t crossed_us;
    int64_t run_over_us;
};

// A step that has yet to be tested.
struct offer {
    uint32_t node;
    int32_t move;
    int64_t depart_us;
};

struct lattice {
    struct traveller *traveller;
    const struct task *task;
    ARRAY(struct node) nodes;
    ARRAY(struct offer) offers;
    min_heap queue;
    struct hash_map seen;
    trajectory pool;
    // The step that lattice_step last made, with times from 0.
    trajectory step;
};

void lattice_finish(struct lattice *lattice);

struct node lattice_root(struct lattice *lattice, struct timed_point from);

// Where a move from a node leads, and the estimate of what remains from there.
struct point2 lattice_target(const struct lattice *lattice, const struct node *node, int move);
int64_t lattice_estimate_us(const struct lattice *lattice, const struct node *node,
                            struct point2 target);

// Sets `step`. Returns false if the ground does not allow the move.
bool lattice_step(struct lattice *lattice, const struct node *node, int move);

// Returns the node at the end of `step`, with the step's time added to its cost.
struct node lattice_follow(struct lattice *lattice, uint32_t parent, int move);
// Adds that node, and returns its index.
uint32_t lattice_add(struct lattice *lattice, struct node node);

void lattice_offer(struct lattice *lattice, struct offer offer, int64_t key);

// The key under which `seen` holds a place. `visit` tells the different times at a place apart.
struct hash_key lattice_key(const struct lattice *lattice, struct point3 at, uint32_t corner,
                            uint64_t visit);

// How good a node is to end at if the search fails. Less is better.
int64_t lattice_shortfall_us(const struct lattice *lattice, const struct node *node);

// Sets the finding to the way from the root to a node.
void lattice_trace(const struct lattice *lattice, uint32_t last, struct finding *finding);

// Is the reservation the stand of someone whom the traveller may ask to step aside?
bool asking_allows(const struct traveller *traveller, struct asking asking,
                   const struct reservation *reservation);
// The same for a character.
bool asking_allows_character(const struct sim *sim, const struct character *asker,
                             struct asking asking, const struct character *other);

// Sets the finding's blockers to those whom its way would touch, and who may be asked.
void finding_list_blockers(struct finding *finding, struct traveller *traveller,
                           struct asking asking);

// Appends the rest of the route to the finding's way. Returns false if a wall is in between.
bool finding_rejoin(struct finding *finding, struct traveller *traveller, const trajectory *route);
