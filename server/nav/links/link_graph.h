// The link graph is a directed graph of the legs along links that one query's agent can walk.
//
// A closed link has no legs, and nor has a jump or a drop that is obstructed. On any other with an
// object in the way, the line ends at a stop on either side of it, and if the link has a bypass,
// the object's corners within the strip join the stops:
//
//            c-------c
//            |#######|
//     A------s#######s------B
//            #########
//
// Where an object covers a node, joints on its outline carry the way over to the next link.
//
// A start or a goal may lie in a link's strip. On that link a leg may then join any two of the
// vertices, which include the point of the line that is beside that start or goal.
#pragma once

#include "nav/links/link_points.h"

#define NO_LINK_GRAPH_EDGE UINT32_MAX

struct link_graph_vertex {
    struct link_node node;
    uint32_t first_edge;
};

struct link_graph_edge {
    uint32_t to;
    uint32_t link;
    // The vertex's next edge.
    uint32_t next;
    // True if the edge runs along the link's own line.
    bool on_line;
    // True if an agent can stop only at the edge's end.
    bool is_airborne;
};

enum link_graph_role {
    // The link's ends, and the points of its line that are at or beside a start or goal.
    LINK_GRAPH_ON_LINE,
    LINK_GRAPH_STOP,
    LINK_GRAPH_CORNER,
    // Corners by which the way comes from the link before, or goes on to the one after.
    LINK_GRAPH_FIRST_JOINT,
    LINK_GRAPH_LAST_JOINT,
    // A start or goal in the strip.
    LINK_GRAPH_OFF_LINE,
};

struct link_graph_member {
    uint32_t vertex;
    enum link_graph_role role;
};

struct link_graph_joint {
    uint32_t vertex;
    uint32_t link;
    uint32_t node;
};

// A zeroed struct is empty.
struct link_graph {
    // The links' nodes, then the start, the goal, and the rest.
    ARRAY(struct link_graph_vertex) vertices;
    ARRAY(struct link_graph_edge) edges;
    uint32_t start;
    uint32_t goal;
    // A rectangle round the links that have an object on them, with their strips.
    struct bounds blockers;
    // Working space.
    ARRAY(struct link_graph_member) members;
    ARRAY(struct link_graph_joint) joints;
    struct link_scratch link_scratch;
};

struct link_graph_request {
    const struct links *links;
    const struct query_filter *filter;
    struct world_view *view;
    // The static objects, which a way round must keep clear of too.
    struct world_view *statics;
    const struct waypoint *start;
    const struct waypoint *goal;
};

void link_graph_build(struct link_graph *link_graph, const struct link_graph_request *request);
void link_graph_finish(struct link_graph *link_graph);

// Looks along the lines that leave a vertex for a spot whose squared distance from `point` is under
// `*best_squared`, which is then lowered.
void link_graph_nearest(const struct link_graph *link_graph, uint32_t vertex, struct point3 point,
                        int64_t *best_squared, struct waypoint *best);
