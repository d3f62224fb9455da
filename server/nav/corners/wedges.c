#include "nav/corners/wedges.h"

void wedges_finish(struct wedges *wedges)
{
    ARRAY_FREE(wedges->first);
    ARRAY_FREE(wedges->items);
    ARRAY_FREE(wedges->points);
}

void wedges_find(const struct wedges *wedges, struct place place, int64_t trip_mm,
                 index_array *found)
{
    const struct wedge *items = wedges->items.items;
    const struct point2 *points = wedges->points.items;
    uint32_t first = wedges->first.items[place.cell];
    uint32_t end = wedges->first.items[place.cell + 1];
    uint32_t trip_class = wedge_trip_class(trip_mm);
    size_t count = found->count;
    ARRAY_RESERVE(*found, count + (end - first));
    uint32_t *indices = found->items;
    // No branch: whether a wedge holds the point cannot be predicted.
    for (uint32_t i = first; i < end && items[i].trip_class >= trip_class; i++) {
        struct point2 apex = points[items[i].node];
        struct point2 heading = point2_sub(xz_of(place.at), apex);
        struct point2 right = point2_sub(points[items[i].right], apex);
        struct point2 left = point2_sub(points[items[i].left], apex);
        indices[count] = i;
        count += (cross(right, heading) | cross(heading, left)) >= 0;
    }
    found->count = count;
}

// A line that lies in both the wedge and the cone is clear from either end to the cell, and so from
// end to end.
void wedges_find_along(const struct wedges *wedges, const struct navmesh *navmesh,
                       struct point2 point, const struct cone *cone, int64_t trip_mm,
                       index_array *found)
{
    // The trips of the wedges are measured from within their cell.
    struct wall portal = navmesh_wall(navmesh, cone->edge);
    int64_t squared =
        max_i64(distance_squared(point, portal.from), distance_squared(point, portal.to));
    size_t kept = found->count;
    wedges_find(wedges, (struct place){at_height(point, 0), portal.cell},
                trip_mm - fixed_sqrt(squared) - 1, found);
    for (size_t i = kept; i < found->count; i++) {
        uint32_t node = wedges->items.items[found->items[i]].node;
        struct point2 heading = point2_sub(wedges->points.items[node], point);
        found->items[kept] = found->items[i];
        kept +=
            cross(cone->right, heading) > 0 && cross(heading, cone->left) + cone->left_included > 0;
    }
    found->count = kept;
}
