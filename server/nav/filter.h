// The query filter: which parts of a level one agent may use.
//
// A query reads these facts only from here, and links/links.h alone applies them to links. A new
// rule is a field here and a test in filter_admits.
#pragma once

#include "nav/nav.h"

struct query_filter {
    int32_t radius_mm;
    // By link number, whether the link is open to everyone.
    const bool *passable;
    // The numbers of the links that are closed to this agent alone.
    const uint32_t *closed_links;
    size_t closed_link_count;
    // Bit N is set if the agent holds key N.
    uint32_t keys;
};

// The filter borrows `passable` and the agent's closed links.
static inline struct query_filter query_filter_of(const struct nav_agent *agent,
                                                  const bool *passable)
{
    return (struct query_filter){agent->radius_mm, passable, agent->closed_links,
                                 agent->closed_link_count, agent->filter.keys};
}
