// Turns a finished query into what its caller gets.
#pragma once

#include "nav/query/query.h"

void result_write(struct path_query *query, struct nav_path *path);
void result_copy(const struct nav_path *source, struct nav_path *path);

// Where a waypoint lies on a link that it is on. An entrance has one height on the ground and may
// have another on its links.
struct point3 result_on_link(const struct links *links, const struct waypoint *waypoint,
                             uint32_t link);

// The link that a waypoint is on, as nav_link numbers it, or NAV_NO_LINK.
uint32_t result_link_number(const struct links *links, const struct waypoint *waypoint);

void explanation_clear(struct nav_explanation *explanation);
// Keeps the first route and walk that it is given: those to the goal, not to a later target.
void explanation_set_ways(struct nav_explanation *explanation, const waypoint_array *route,
                          const waypoint_array *walk);
