// The links as one query finds them: a directed graph of the legs that can really be walked.
//
// A closed link has no legs. On one with an object in the way, the line ends at a stop on either
// side of it, and if the link has a bypass, the object's corners within the strip join the stops:
//
//            c-------c
//            |#######|
//     A------s#######s------B
//            #########
//
// Where an object covers a node, joints on its outline carry the way over to the next link.
#pragma once

#include "nav/links/standing.h"

#define NO_DECK_EDGE UINT32_MAX

struct deck_vertex {
    struct link_node node;
    uint32_t first_edge;
};

struct deck_edge {
    uint32_t to;
    uint32_t link;
    // The vertex's next edge.
    uint32_t next;
    // It runs along the link itself.
    bool on_line;
};

enum deck_role {
    // The link's ends, and a start or goal on its line.
    DECK_ON_LINE,
    DECK_STOP,
    DECK_CORNER,
    // Corners by which the way comes from the link before, or goes on to the one after.
    DECK_FIRST_JOINT,
    DECK_LAST_JOINT,
    // A start in the strip.
    DECK_ASTRAY,
};

struct deck_member {
    uint32_t vertex;
    enum deck_role role;
};

struct deck_joint {
    uint32_t vertex;
    uint32_t link;
    uint32_t node;
};

// All zeros is an empty one.
struct deck {
    // The links' nodes, then the start, the goal, and the rest.
    ARRAY(struct deck_vertex) vertices;
    ARRAY(struct deck_edge) edges;
    uint32_t start;
    uint32_t goal;
    // Round the links that have an object on them, with their strips.
    struct bounds blockers;
    // Working space.
    ARRAY(struct deck_member) members;
    ARRAY(struct deck_joint) joints;
    struct standing standing;
};

struct deck_request {
    const struct links *links;
    const struct gates *gates;
    struct view *view;
    // The static objects, which a way round must keep clear of too.
    struct view *statics;
    const struct waypoint *start;
    const struct waypoint *goal;
};

void deck_build(struct deck *deck, const struct deck_request *request);
void deck_finish(struct deck *deck);

// Looks along the lines that leave a vertex for a spot whose squared distance from `point` is under
// `*best_squared`, which is then lowered.
void deck_nearest(const struct deck *deck, uint32_t vertex, struct point3 point,
                  int64_t *best_squared, struct waypoint *best);
