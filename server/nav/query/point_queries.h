// Answers the requests whose answer is one point, as nav.h describes them.
#pragma once

#include "nav/query/query.h"

// Each answers the query's request, of the kind that it is named for.
void answer_nearest(struct path_query *query, struct nav_path *path);
void answer_exit(struct path_query *query, struct nav_path *path);
void answer_random(struct path_query *query, struct nav_path *path);
