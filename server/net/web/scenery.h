// The routes under /view/, which give the viewer what the protocol does not carry: the ground, the
// models, the cell mesh and the planner's reasoning. Their formats are private to the viewer.
#pragma once

#include "nav/nav.h"
#include "net/http.h"

// Unless it serves players, its owner may change it between requests.
struct scenery {
    // What the viewer calls the world.
    const char *name;
    const struct world *world;
    struct nav *nav;
    // Then radii below SIM_SMALLEST_RADIUS_MM are raised, and explanations are kept short.
    bool serves_players;
    // Then anyone may ask for the level, so it and each piece of ground are written only once.
    ARRAY(struct http_response) cache;
};

// `scenery` must outlive `http`.
void scenery_add_routes(struct http *http, struct scenery *scenery);

// Call it after http_destroy.
void scenery_finish(struct scenery *scenery);
