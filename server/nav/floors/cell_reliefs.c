#include "nav/floors/cell_reliefs.h"

#include "regions/convex.h"

enum {
    LISTED_FACET_LIMIT = 32
};

static struct convex plan_of(const struct point3 corners[3], struct fine_point points[3])
{
    for (size_t i = 0; i < 3; i++) {
        points[i] = fine_of(xz_of(corners[i]));
    }
    return (struct convex){points, 3};
}

static struct listed_relief list_facets(const struct mesh_ground *ground, uint32_t sheet,
                                        const struct point3 corners[3], box_array *facets)
{
    struct fine_point points[2][3];
    struct convex plan = plan_of(corners, points[0]);
    struct listed_relief relief = {sheet, (uint32_t)facets->count, 0, corners[0].y};
    bool is_level = true;
    struct box_search search;
    box_search_begin(&search, mesh_relief(ground, &ground->sheets.items[sheet]).facets,
                     fine_bounds_round(convex_bounds(plan)));
    for (const struct box_entry *entry;
         (is_level || relief.count <= LISTED_FACET_LIMIT) && (entry = box_search_next(&search));) {
        const struct point3 *facet = ground->facets.items[entry->item].corners;
        if (convex_overlap(plan, plan_of(facet, points[1]), 0)) {
            is_level = is_level && facet[0].y == relief.y && facet[1].y == relief.y &&
                       facet[2].y == relief.y;
            ARRAY_PUSH(*facets, *entry);
            relief.count++;
        }
    }
    if (is_level || relief.count > LISTED_FACET_LIMIT) {
        facets->count = relief.first;
        return (struct listed_relief){sheet, 0, is_level ? 0 : MESH_NONE, relief.y};
    }
    box_tree_build(facets->items + relief.first, relief.count);
    return relief;
}

void cell_reliefs_find(const struct mesh_ground *ground, struct sheet_triangles *triangles)
{
    struct floor_triangles *floor = &triangles->floor;
    for (size_t i = 0; i < triangles->sheets.count; i++) {
        const uint32_t *vertices = &floor->corners.items[3 * i];
        const struct point3 corners[] = {floor->vertices.items[vertices[0]],
                                         floor->vertices.items[vertices[1]],
                                         floor->vertices.items[vertices[2]]};
        ARRAY_PUSH(floor->reliefs,
                   list_facets(ground, triangles->sheets.items[i], corners, &floor->facets));
    }
}
