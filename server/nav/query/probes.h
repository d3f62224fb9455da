// What game code asks besides paths, as nav.h describes it.
#pragma once

#include "nav/query/query.h"

// Each answers the query's request, of the kind that it is named for.
void probe_nearest(struct query *query, struct nav_path *path);
void probe_exit(struct query *query, struct nav_path *path);
void probe_random(struct query *query, struct nav_path *path);
