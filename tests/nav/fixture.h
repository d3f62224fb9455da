// A planner for a world that a test writes out, with objects that the test puts.
#pragma once

#include "nav/nav.h"

enum {
    FIXTURE_RADIUS_MM = 400
};

struct fixture {
    struct world *world;
    struct nav *nav;
    struct nav_path path;
    uint32_t object_count;
};

// Takes over the world.
struct fixture fixture_create(struct world *world, enum nav_planner planner);
void fixture_finish(struct fixture *fixture);

// A grid of open cells, 1 m wide, that either planner can serve.
struct world *fixture_grid(int32_t columns, int32_t rows);
// Blocks the cells of a rectangle, its ends included.
void fixture_block(struct world *world, struct point2 first, struct point2 last);

// A mesh 40 m square with some holes. Ridges run along Z, 4 m apart and 1 m high.
struct world *fixture_ridges(void);
double fixture_ridge_height_mm(double x_mm);

// Both put a new object, and return its id. The first releases the obstacle's shape.
uint32_t fixture_put(struct fixture *fixture, struct obstacle obstacle);
uint32_t fixture_put_box(struct fixture *fixture, struct point2 at, struct point2 size_mm);

// A request at height 0, for the fixture's radius.
struct nav_request fixture_request(enum nav_request_kind kind, struct point2 from, struct point2 to,
                                   int32_t range_mm);

// Answers with no budget, in the fixture's path.
enum nav_status fixture_ask(struct fixture *fixture, struct nav_request request);
