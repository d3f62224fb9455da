#include "nav/links/link_points.h"

enum {
    // A stop may move this far back from a shallow crossing to find a free point.
    BACK_OFF_LIMIT_MM = 1024,
    // How far rounding moves a point of a path, in plan and in height.
    ROUNDED_MM = 2,
};

// Returns how far from a link's height rounding can put an agent on it. On a slope, a horizontal
// error also changes the height. An upright link has no such error, since points are projected onto
// it in 3D.
static int64_t height_rounding(const struct leg *leg)
{
    int64_t run_squared = distance_squared(xz_of(leg->from), xz_of(leg->to));
    if (run_squared <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        return ROUNDED_MM;
    }
    int64_t rise_mm = llabs((int64_t)leg->to.y - leg->from.y);
    return min_i64(ROUNDED_MM + ROUNDED_MM * rise_mm / fixed_sqrt(run_squared), LINK_EPSILON_MM);
}

// Says whether a point is right on a link's line, and not at one of its ends.
static bool is_in_flight(const struct links *links, const struct baked_link *link,
                         struct point3 point)
{
    struct leg leg = link_leg(links, link);
    return point.y != POINT_TOPMOST && !link_ends_at(links, link, point) &&
           link_points_meet(segment3_nearest(leg.from, leg.to, point), point);
}

static bool is_in_strip(const struct links *links, const struct baked_link *link,
                        struct point3 point, enum link_contact contact)
{
    return contact >= LINK_CONTACT_SIDE && link_strip_holds(links, link, point) &&
           (contact >= LINK_CONTACT_STRIP || link_spans(links, link, point));
}

bool link_locate(struct link_scratch *link_scratch, const struct links *links,
                 const struct query_filter *filter, struct point3 point, enum link_contact contact,
                 struct waypoint *spot)
{
    bool in_strips = contact >= LINK_CONTACT_SIDE;
    int64_t best_mm = INT64_MAX;
    int64_t best_aside_mm = 0;
    links_near(links, xz_of(point), xz_of(point), 0, &link_scratch->links);
    for (size_t n = 0; n < link_scratch->links.count; n++) {
        uint32_t i = link_scratch->links.items[n];
        const struct baked_link *link = &links->items.items[i];
        struct leg leg = link_leg(links, link);
        int32_t reach_mm = (in_strips ? link->bypass_width_mm : 0) + LINK_EPSILON_MM;
        if (!bounds_meet(bounds_of(xz_of(leg.from), xz_of(leg.to)),
                         bounds_around(xz_of(point), reach_mm))) {
            continue;
        }
        struct point3 foot = link_foot(links, link, point);
        if (link_is_airborne(link)) {
            if (contact == LINK_CONTACT_FLIGHT && is_in_flight(links, link, point)) {
                foot = point;
            } else if (!link_ends_at(links, link, foot)) {
                continue;
            }
        }
        int64_t aside_mm = fixed_sqrt(distance_squared(xz_of(foot), xz_of(point)));
        bool is_aside = aside_mm > LINK_EPSILON_MM;
        if (is_aside && !is_in_strip(links, link, point, contact)) {
            continue;
        }
        // A height that is off only by rounding is kept, so that a path can start where another
        // ended.
        int64_t rise_mm = llabs((int64_t)foot.y - point.y);
        bool is_level = rise_mm <= height_rounding(&leg);
        // Where strips overlap, the height tells which one a character is in. At a node, an open
        // link is preferred to a closed one.
        int64_t away_mm = min_i64(aside_mm, LINK_EPSILON_MM) +
                          (is_aside && is_level ? 0 : rise_mm) + !filter_admits(filter, link);
        if (away_mm < best_mm || (away_mm == best_mm && is_aside && aside_mm < best_aside_mm)) {
            best_mm = away_mm;
            best_aside_mm = aside_mm;
            *spot = waypoint_on_link(is_level ? point : at_height(xz_of(point), foot.y), i);
        }
    }
    return best_mm < INT64_MAX;
}

bool link_is_beside(struct link_scratch *link_scratch, const struct links *links,
                    struct point3 point, int64_t aside_mm, int64_t away_mm)
{
    links_near(links, xz_of(point), xz_of(point), aside_mm, &link_scratch->links);
    for (size_t i = 0; i < link_scratch->links.count; i++) {
        const struct baked_link *link = &links->items.items[link_scratch->links.items[i]];
        struct leg leg = link_leg(links, link);
        int64_t squared = distance_squared(xz_of(link_foot(links, link, point)), xz_of(point));
        if (!link_is_airborne(link) && squared > (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM &&
            squared <= aside_mm * aside_mm &&
            distance3_squared(segment3_nearest(leg.from, leg.to, point), point) <
                away_mm * away_mm) {
            return true;
        }
    }
    return false;
}

// Backs off from a crossing towards one end of the leg, until the way there misses the piece: at
// its own height or, with `in_xz`, at any.
static void add_stop(struct world_view *view, const struct obstacle_piece *piece,
                     struct point3 crossing, struct point3 end, bool in_xz, point3_array *stops)
{
    int64_t length_mm = max_i64(1, fixed_sqrt(distance3_squared(crossing, end)));
    for (int64_t step_mm = 0; step_mm <= BACK_OFF_LIMIT_MM; step_mm = max_i64(1, 2 * step_mm)) {
        struct point3 stop = point3_between(crossing, end, min_i64(step_mm, length_mm), length_mm);
        struct leg rest = {stop, end, FRACTION_ZERO, NO_CELL};
        struct passage passage;
        if (in_xz ? !piece_clip(piece, xz_of(stop), xz_of(end), &passage)
                  : !view_passage(view, &rest, piece, &passage)) {
            if (!view_cover(view, stop)) {
                ARRAY_PUSH(*stops, stop);
            }
            return;
        }
    }
}

static void add_stops(struct world_view *view, const struct leg *leg, const struct passage *passage,
                      bool in_xz, point3_array *stops)
{
    struct fraction in = passage->in;
    struct fraction out = passage->out;
    if (in.over >= 0) {
        add_stop(view, passage->piece, point3_between(leg->from, leg->to, in.over, in.under),
                 leg->from, in_xz, stops);
    }
    add_stop(view, passage->piece, point3_between(leg->from, leg->to, out.over, out.under), leg->to,
             in_xz, stops);
}

bool link_find_stops(struct world_view *view, const struct leg *leg, piece_list *pieces,
                     point3_array *stops)
{
    bool obstructed = false;
    view_gather(view, (struct point2[2]){xz_of(leg->from), xz_of(leg->to)}, 2, pieces);
    pieces_sort(pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        const struct obstacle_piece *piece = pieces->items[i];
        struct passage passage;
        if (!view_passage(view, leg, piece, &passage)) {
            continue;
        }
        obstructed = true;
        add_stops(view, leg, &passage, false, stops);
        // A slope may come down onto the top of a piece, where there is no stepping round it.
        struct passage whole;
        if (leg->from.y != leg->to.y &&
            piece_clip(piece, xz_of(leg->from), xz_of(leg->to), &whole) &&
            (fraction_less(whole.in, passage.in) || fraction_less(passage.out, whole.out))) {
            add_stops(view, leg, &whole, true, stops);
        }
    }
    return obstructed;
}

bool link_strip_is_clear(struct world_view *statics, const struct baked_link *link,
                         struct point3 from, struct point3 to)
{
    struct leg leg = {from, to, FRACTION_ZERO, NO_CELL};
    struct passage passage;
    view_gather(statics, (struct point2[2]){xz_of(from), xz_of(to)}, 2, &statics->found);
    for (size_t i = 0; i < statics->found.count; i++) {
        const struct obstacle_piece *piece = statics->found.items[i];
        if (piece->object != link->object && view_passage(statics, &leg, piece, &passage)) {
            return false;
        }
    }
    return true;
}

bool link_nearest_free(struct link_scratch *link_scratch, struct world_view *view,
                       const struct leg *leg, struct point3 point, int64_t *best_squared,
                       struct point3 *nearest)
{
    struct point3 foot = segment3_nearest(leg->from, leg->to, point);
    if (distance3_squared(foot, point) >= *best_squared) {
        return false;
    }
    link_scratch->stops.count = 0;
    if (view_cover(view, foot)) {
        link_find_stops(view, leg, &link_scratch->pieces, &link_scratch->stops);
    } else {
        ARRAY_PUSH(link_scratch->stops, foot);
    }
    bool found = false;
    for (size_t i = 0; i < link_scratch->stops.count; i++) {
        int64_t squared = distance3_squared(link_scratch->stops.items[i], point);
        if (squared < *best_squared) {
            *best_squared = squared;
            *nearest = link_scratch->stops.items[i];
            found = true;
        }
    }
    return found;
}

void link_scratch_finish(struct link_scratch *link_scratch)
{
    ARRAY_FREE(link_scratch->pieces);
    ARRAY_FREE(link_scratch->stops);
    ARRAY_FREE(link_scratch->links);
}
