// Uniting thousands of cuts would take GEOS seconds. So it is given only the stretches of their
// edges that lie on the ground and in no other cut, with the sheet's rectangle. Since the cuts
// cover every wall, each face that those lines enclose is either all free ground or not free at
// all. One point well inside it tells which.
#include "nav/floors/sheet_outline.h"

#include "regions/polyline.h"
#include "regions/triangulate.h"

// An edge is hidden only from this depth on, so the stretches that are left truly cross.
static const double HIDDEN_DEPTH_MM = 0.05;
// Edges run this far past the rectangle, for the same reason.
static const double OVERRUN_MM = 0.25;
// Rounding makes kinks of up to this size in a straight outline, and each would be a corner.
static const double KINK_MM = 1.25;

enum {
    // Facets were rounded, and may have this much of a gap beside a point of the ground.
    FACET_GAP_MM = 3
};

typedef ARRAY(struct stretch) stretch_array;

struct outliner {
    const struct mesh_ground *ground;
    const struct mesh_sheet *sheet;
    const struct convex_list *cuts;
    box_array cut_tree;
    // The lines for GEOS, as two points each.
    fine_array ends;
    // The stretches of the current edge that are still visible.
    stretch_array visible;
};

static bool is_on_ground(const struct outliner *outliner, struct fine_point point)
{
    return mesh_sheet_reaches(outliner->ground, outliner->sheet, fine_round(point), FACET_GAP_MM);
}

static void hide(stretch_array *visible, struct stretch hidden)
{
    for (size_t i = visible->count; i-- > 0;) {
        struct stretch whole = visible->items[i];
        if (hidden.to <= whole.from || hidden.from >= whole.to) {
            continue;
        }
        visible->items[i] = visible->items[--visible->count];
        if (whole.from < hidden.from) {
            ARRAY_PUSH(*visible, (struct stretch){whole.from, hidden.from});
        }
        if (hidden.to < whole.to) {
            ARRAY_PUSH(*visible, (struct stretch){hidden.to, whole.to});
        }
    }
}

// The ends of an edge are given exactly, since another edge starts at each.
static struct fine_point point_along(const struct fine_point edge[2], double share)
{
    return share == 1 ? edge[1] : fine_between(edge[0], edge[1], share);
}

static void add_edge(struct outliner *outliner, uint32_t cut, const struct fine_point edge[2])
{
    struct stretch within = STRETCH_WHOLE;
    if (!stretch_keep_in_bounds(&within, edge[0], edge[1],
                                fine_bounds_grown(outliner->sheet->bounds, OVERRUN_MM))) {
        return;
    }
    stretch_array *visible = &outliner->visible;
    visible->count = 0;
    ARRAY_PUSH(*visible, within);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&outliner->cut_tree),
                     fine_bounds_round(convex_bounds((struct convex){edge, 2})));
    for (const struct box_entry *other; visible->count > 0 && (other = box_search_next(&search));) {
        struct stretch hidden = STRETCH_WHOLE;
        if (other->item != cut &&
            convex_keep_stretch(convex_list_get(outliner->cuts, other->item), edge[0], edge[1],
                                -HIDDEN_DEPTH_MM, &hidden)) {
            hide(visible, hidden);
        }
    }
    for (size_t i = 0; i < visible->count; i++) {
        const struct fine_point ends[] = {point_along(edge, visible->items[i].from),
                                          point_along(edge, visible->items[i].to)};
        if (is_on_ground(outliner, fine_between(ends[0], ends[1], 0.5))) {
            ARRAY_APPEND(outliner->ends, ends, COUNT_OF(ends));
        }
    }
}

static void add_lines(struct outliner *outliner)
{
    const struct convex_list *cuts = outliner->cuts;
    for (uint32_t i = 0; i < cuts->ends.count; i++) {
        struct bounds bounds = fine_bounds_round(convex_bounds(convex_list_get(cuts, i)));
        ARRAY_PUSH(outliner->cut_tree, (struct box_entry){bounds, .item = i});
    }
    box_tree_build(outliner->cut_tree.items, outliner->cut_tree.count);
    for (uint32_t i = 0; i < cuts->ends.count; i++) {
        struct convex cut = convex_list_get(cuts, i);
        for (size_t j = 0; j < cut.count; j++) {
            add_edge(outliner, i, (struct fine_point[]){cut.points[j], convex_after(cut, j)});
        }
    }
    struct fine_bounds box = fine_bounds_grown(outliner->sheet->bounds, 0);
    const struct fine_point corners[] = {
        box.min, {box.min.x, box.max.z}, box.max, {box.max.x, box.min.z}, box.min};
    for (size_t i = 0; i + 1 < COUNT_OF(corners); i++) {
        ARRAY_APPEND(outliner->ends, &corners[i], 2);
    }
}

static bool is_free(const struct outliner *outliner, struct fine_point point)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&outliner->cut_tree),
                     fine_bounds_round((struct fine_bounds){point, point}));
    for (const struct box_entry *cut; (cut = box_search_next(&search));) {
        if (convex_holds(convex_list_get(outliner->cuts, cut->item), point)) {
            return false;
        }
    }
    return is_on_ground(outliner, point);
}

// Finds the middle of a face's widest triangle. Returns false if the face has none.
static bool find_inner_point(const struct region *face, struct fine_point *point)
{
    struct floor_triangles triangles = {0};
    struct error ignored;
    double widest = 0;
    triangulate_region(face, 0, &triangles, &ignored);
    for (size_t i = 0; i < triangles.corners.count; i += 3) {
        struct fine_point corners[3];
        for (size_t j = 0; j < 3; j++) {
            corners[j] = fine_of(xz_of(triangles.vertices.items[triangles.corners.items[i + j]]));
        }
        struct convex triangle = {corners, 3};
        struct fine_bounds bounds = convex_bounds(triangle);
        double width = convex_area(triangle) / fine_distance(bounds.min, bounds.max);
        if (width > widest) {
            widest = width;
            *point = convex_middle(triangle);
        }
    }
    floor_triangles_finish(&triangles);
    return widest > 0;
}

static void append_ring(struct region *region, const struct region *source, struct region_ring ring)
{
    ARRAY_PUSH(region->rings,
               (struct region_ring){(uint32_t)region->points.count, ring.count, ring.polygon});
    ARRAY_APPEND(region->points, source->points.items + ring.first, ring.count);
}

static bool is_on_rectangle(struct bounds bounds, struct point2 point)
{
    return !bounds_hold(bounds_grown(bounds, -1), point);
}

// Appends a ring without its kinks. Its points on the rectangle stay, to meet the next sheet's.
static void append_smooth_ring(struct region *region, const struct region *source,
                               struct region_ring ring, struct bounds bounds)
{
    fine_array points = {0};
    index_array kept = {0};
    for (size_t i = 0; i < 2 * (size_t)ring.count; i++) {
        ARRAY_PUSH(points, fine_of(region_point(source, ring, i)));
    }
    uint32_t start = (uint32_t)polyline_find_corner(points.items, ring.count);
    for (uint32_t first = start, i = start + 1; i <= start + ring.count; i++) {
        if (i == start + ring.count || is_on_rectangle(bounds, region_point(source, ring, i))) {
            polyline_simplify(points.items, first, i, KINK_MM, &kept);
            first = i;
        }
    }
    if (kept.count < 3) {
        append_ring(region, source, ring);
    } else {
        for (size_t i = 0; i < kept.count; i++) {
            ARRAY_PUSH(region->points, region_point(source, ring, kept.items[i]));
        }
        region_close_ring(region, ring.polygon);
    }
    ARRAY_FREE(points);
    ARRAY_FREE(kept);
}

static void keep_free_faces(const struct outliner *outliner, const struct region *faces,
                            struct region *free_faces)
{
    struct region face = {0};
    for (size_t i = 0; i < faces->rings.count; i++) {
        struct region_ring ring = faces->rings.items[i];
        append_ring(&face, faces, ring);
        if (i + 1 < faces->rings.count && faces->rings.items[i + 1].polygon == ring.polygon) {
            continue;
        }
        struct fine_point inner = {0};
        bool is_kept = find_inner_point(&face, &inner) && is_free(outliner, inner);
        for (size_t j = 0; j < face.rings.count && is_kept; j++) {
            append_ring(free_faces, &face, face.rings.items[j]);
        }
        face.points.count = 0;
        face.rings.count = 0;
    }
    region_finish(&face);
}

// Smoothing can tangle a part that is under two millimetres wide. The kinks then stay.
static void smooth(struct region *region, struct bounds bounds)
{
    struct region smoothed = {0};
    struct floor_triangles triangles = {0};
    struct error ignored;
    for (size_t i = 0; i < region->rings.count; i++) {
        append_smooth_ring(&smoothed, region, region->rings.items[i], bounds);
    }
    if (triangulate_region(&smoothed, 0, &triangles, &ignored)) {
        region_finish(region);
        *region = smoothed;
    } else {
        region_finish(&smoothed);
    }
    floor_triangles_finish(&triangles);
}

bool sheet_outline_find(struct overlay *overlay, const struct mesh_ground *ground,
                        const struct mesh_sheet *sheet, const struct convex_list *cuts,
                        struct region *region, struct error *error)
{
    region_finish(region);
    if (sheet->facet_count == 0) {
        return true;
    }
    struct outliner outliner = {ground, sheet, .cuts = cuts};
    struct region faces = {0};
    add_lines(&outliner);
    bool ok = overlay_enclose(overlay, &outliner.ends, &faces, error);
    keep_free_faces(&outliner, &faces, region);
    smooth(region, sheet->bounds);
    region_finish(&faces);
    ARRAY_FREE(outliner.cut_tree);
    ARRAY_FREE(outliner.ends);
    ARRAY_FREE(outliner.visible);
    return ok;
}
