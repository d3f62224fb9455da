// Finds which link a point is on, and where objects leave room to stand on a link.
#pragma once

#include "nav/links/links.h"

// Working space. A zeroed struct is empty.
struct link_scratch {
    piece_list pieces;
    point3_array stops;
    index_array links;
};

void link_scratch_finish(struct link_scratch *link_scratch);

// Which points count as being on a link. Each kind also counts those of the kinds before it.
enum link_contact {
    // The points on the line of a link, where one can stand.
    LINK_CONTACT_LINE,
    // The points beside a link where its bypass allows, as for a goal.
    LINK_CONTACT_SIDE,
    // The rest of the strip, which lies round the link's ends, as for an agent that is passing an
    // object on a node.
    LINK_CONTACT_STRIP,
    // The points right on the line of a jump or a drop, as for an agent that has begun it.
    LINK_CONTACT_FLIGHT,
};

// Finds the link that a point is on, the nearest in height and then in plan. The spot keeps the
// point's plan and takes the link's height.
bool link_locate(struct link_scratch *link_scratch, const struct links *links,
                 const struct query_filter *filter, struct point3 point, enum link_contact contact,
                 struct waypoint *spot);

// Is the point off a link's line, but within `aside_mm` of it in plan and under `away_mm` in 3D?
bool link_is_beside(struct link_scratch *link_scratch, const struct links *links,
                    struct point3 point, int64_t aside_mm, int64_t away_mm);

// Appends the free points of a leg that lie just before and just after each object on it. Returns
// false if no object is on it. `pieces` is working space.
bool link_find_stops(struct world_view *view, const struct leg *leg, piece_list *pieces,
                     point3_array *stops);

// Is a leg beside a link clear of static objects? The link's own object does not count, since its
// author has said how far from the link one may step through it.
bool link_strip_is_clear(struct world_view *statics, const struct baked_link *link,
                         struct point3 from, struct point3 to);

// Finds the free point of a leg that is nearest to `point`, if its squared distance is under
// `*best_squared`, which is then lowered.
bool link_nearest_free(struct link_scratch *link_scratch, struct world_view *view,
                       const struct leg *leg, struct point3 point, int64_t *best_squared,
                       struct point3 *nearest);
