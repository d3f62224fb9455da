#include "nav/corners/wedges.h"

void wedges_finish(struct wedges *wedges)
{
    ARRAY_FREE(wedges->first);
    ARRAY_FREE(wedges->items);
    ARRAY_FREE(wedges->districts);
    ARRAY_FREE(wedges->horizons);
    ARRAY_FREE(wedges->points);
}

static bool holds(const struct wedge *wedge, const struct point2 *points, struct point2 point)
{
    struct point2 apex = points[wedge_node(wedge)];
    struct point2 heading = point2_sub(point, apex);
    return (cross(point2_sub(points[wedge->right], apex), heading) |
            cross(heading, point2_sub(points[wedge->left], apex))) >= 0;
}

void wedges_find(const struct wedges *wedges, struct place place, uint32_t district,
                 index_array *found)
{
    const struct wedge *items = wedges->items.items;
    const struct point2 *points = wedges->points.items;
    uint32_t first = wedges->first.items[place.cell];
    uint32_t end = wedges->first.items[place.cell + 1];
    const uint64_t *row = wedges_row(wedges, district);
    size_t count = found->count;
    ARRAY_RESERVE(*found, count + (end - first));
    uint32_t *indices = found->items;
    while (first < end) {
        uint32_t offset = first % WEDGES_PER_WORD;
        uint32_t length = (uint32_t)min_i64(end - first, WEDGES_PER_WORD - offset);
        uint64_t bits =
            row[first / WEDGES_PER_WORD] >> offset & UINT64_MAX >> (WEDGES_PER_WORD - length);
        for (; bits != 0; bits &= bits - 1) {
            uint32_t i = first + (uint32_t)__builtin_ctzll(bits);
            // No branch: whether a wedge holds the point cannot be predicted.
            indices[count] = i;
            count += holds(&items[i], points, xz_of(place.at));
        }
        first += length;
    }
    found->count = count;
}

// A line that lies in both the wedge and the cone is clear from either end to the cell, and so from
// end to end.
void wedges_find_along(const struct wedges *wedges, struct point2 point, const struct cone *cone,
                       uint32_t district, index_array *found)
{
    size_t kept = found->count;
    wedges_find(wedges, (struct place){at_height(point, 0), cone->edge / 3}, district, found);
    for (size_t i = kept; i < found->count; i++) {
        uint32_t node = wedge_node(&wedges->items.items[found->items[i]]);
        struct point2 heading = point2_sub(wedges->points.items[node], point);
        found->items[kept] = found->items[i];
        kept +=
            cross(cone->right, heading) > 0 && cross(heading, cone->left) + cone->left_included > 0;
    }
    found->count = kept;
}
