// The routes under /view/, which give the viewer what the protocol does not carry: the ground, the
// models, the cell mesh, the near misses and the planner's reasoning. Their formats are private to
// the viewer.
#pragma once

#include "nav/nav.h"
#include "net/web/http.h"

// Lists the places where two islands nearly join, for a radius that is prepared.
typedef json_t *near_miss_finder(const struct world *world, struct nav *nav, int32_t radius_mm);

struct found_misses {
    int32_t radius_mm;
    json_t *list;
};

// What the routes describe. Unless `serves_players` is set, it may change between requests.
struct view_routes {
    // What the viewer calls the world.
    const char *name;
    const struct world *world;
    struct nav *nav;
    // If set, radii below SIM_SMALLEST_RADIUS_MM are raised, and explanations have a budget.
    bool serves_players;
    // May be NULL.
    near_miss_finder *find_misses;
    // With `serves_players`, any client may ask for the level and the ground, so each is cached.
    ARRAY(struct http_response) cache;
    ARRAY(struct found_misses) misses;
};

// `view_routes` must outlive `http`.
void view_routes_add(struct http *http, struct view_routes *view_routes);

// These answer /view/level, /view/ground and /view/explain. `context` is a struct view_routes.
void view_reply_level(void *context, const struct http_request *request,
                      struct http_response *response);
void view_reply_ground(void *context, const struct http_request *request,
                       struct http_response *response);
void view_reply_explanation(void *context, const struct http_request *request,
                            struct http_response *response);

// Call it after http_destroy.
void view_routes_finish(struct view_routes *view_routes);
