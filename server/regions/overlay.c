// GEOS's x is our z, and its y our x. That way both mean the same by "anticlockwise".
#include "regions/overlay.h"

#include "regions/ring_index.h"
#include "regions/trace.h"
#include "shared/base/hash_map.h"

enum {
    TREE_NODE_SIZE = 10
};

static void note_failure(const char *message, void *context)
{
    struct overlay *overlay = context;
    error_set(&overlay->failure, "%s", message);
}

void overlay_init(struct overlay *overlay)
{
    *overlay = (struct overlay){.geos = GEOS_init_r()};
    GEOSContext_setErrorMessageHandler_r(overlay->geos, note_failure, overlay);
}

void overlay_finish(struct overlay *overlay)
{
    GEOS_finish_r(overlay->geos);
}

static void discard(struct overlay *overlay, GEOSGeometry *area)
{
    if (area) {
        GEOSGeom_destroy_r(overlay->geos, area);
    }
}

// Makes a sequence of `length` points, which starts again after `count`.
static GEOSCoordSequence *make_sequence(struct overlay *overlay, const struct fine_point *points,
                                        size_t count, size_t length)
{
    GEOSCoordSequence *sequence = GEOSCoordSeq_create_r(overlay->geos, (unsigned)length, 2);
    for (unsigned i = 0; i < length; i++) {
        struct fine_point point = points[i < count ? i : i - count];
        GEOSCoordSeq_setXY_r(overlay->geos, sequence, i, point.z, point.x);
    }
    return sequence;
}

static GEOSGeometry *make_fine_ring(struct overlay *overlay, const struct fine_point *points,
                                    size_t count)
{
    return GEOSGeom_createLinearRing_r(overlay->geos,
                                       make_sequence(overlay, points, count, count + 1));
}

static GEOSGeometry *make_ring(struct overlay *overlay, const struct point2 *points, size_t count)
{
    struct fine_point *fine = memory_alloc(count, sizeof *fine);
    for (size_t i = 0; i < count; i++) {
        fine[i] = (struct fine_point){points[i].x, points[i].z};
    }
    GEOSGeometry *ring = make_fine_ring(overlay, fine, count);
    free(fine);
    return ring;
}

GEOSGeometry *overlay_polygon(struct overlay *overlay, const struct point2 *points, size_t count)
{
    return GEOSGeom_createPolygon_r(overlay->geos, make_ring(overlay, points, count), NULL, 0);
}

GEOSGeometry *overlay_fine_polygon(struct overlay *overlay, const struct fine_point *points,
                                   size_t count)
{
    return GEOSGeom_createPolygon_r(overlay->geos, make_fine_ring(overlay, points, count), NULL, 0);
}

static GEOSGeometry *collect(struct overlay *overlay, int type, area_array *areas)
{
    bool complete = true;
    for (size_t i = 0; i < areas->count; i++) {
        complete = complete && areas->items[i];
    }
    GEOSGeometry *collection = NULL;
    if (complete) {
        collection =
            GEOSGeom_createCollection_r(overlay->geos, type, areas->items, (unsigned)areas->count);
    } else {
        for (size_t i = 0; i < areas->count; i++) {
            discard(overlay, areas->items[i]);
        }
    }
    ARRAY_FREE(*areas);
    return collection;
}

GEOSGeometry *overlay_region(struct overlay *overlay, const struct region *region)
{
    area_array polygons = {0};
    area_array rings = {0};
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        ARRAY_PUSH(rings, make_ring(overlay, region->points.items + ring.first, ring.count));
        if (i + 1 == region->rings.count || region->rings.items[i + 1].polygon != ring.polygon) {
            ARRAY_PUSH(polygons,
                       GEOSGeom_createPolygon_r(overlay->geos, rings.items[0], rings.items + 1,
                                                (unsigned)rings.count - 1));
            rings.count = 0;
        }
    }
    ARRAY_FREE(rings);
    return collect(overlay, GEOS_MULTIPOLYGON, &polygons);
}

static GEOSGeometry *unite_at_once(struct overlay *overlay, area_array *areas)
{
    if (areas->count == 1) {
        GEOSGeometry *only = areas->items[0];
        ARRAY_FREE(*areas);
        return only;
    }
    GEOSGeometry *all = collect(overlay, GEOS_GEOMETRYCOLLECTION, areas);
    GEOSGeometry *united = all ? GEOSUnaryUnion_r(overlay->geos, all) : NULL;
    discard(overlay, all);
    return united;
}

// An area in a union-find structure. Areas whose bounds overlap are in one set.
struct overlay_member {
    GEOSGeometry *area;
    // Following parents leads to the set's first member.
    struct overlay_member *parent;
    // The first member holds the areas of the whole set here.
    area_array cluster;
};

static struct overlay_member *first_of(struct overlay_member *member)
{
    while (member->parent != member) {
        member->parent = member->parent->parent;
        member = member->parent;
    }
    return member;
}

static void join_members(void *found, void *asking)
{
    struct overlay_member *a = first_of(found);
    struct overlay_member *b = first_of(asking);
    if (a < b) {
        b->parent = a;
    } else {
        a->parent = b;
    }
}

static struct overlay_member *find_clusters(struct overlay *overlay, const area_array *areas)
{
    struct overlay_member *members = memory_alloc(areas->count, sizeof *members);
    GEOSSTRtree *tree = GEOSSTRtree_create_r(overlay->geos, TREE_NODE_SIZE);
    for (size_t i = 0; i < areas->count; i++) {
        members[i] = (struct overlay_member){.area = areas->items[i], .parent = &members[i]};
        if (members[i].area) {
            GEOSSTRtree_insert_r(overlay->geos, tree, members[i].area, &members[i]);
        }
    }
    for (size_t i = 0; i < areas->count; i++) {
        if (members[i].area) {
            GEOSSTRtree_query_r(overlay->geos, tree, members[i].area, join_members, &members[i]);
        }
    }
    GEOSSTRtree_destroy_r(overlay->geos, tree);
    for (size_t i = 0; i < areas->count; i++) {
        struct overlay_member *first = first_of(&members[i]);
        ARRAY_PUSH(first->cluster, members[i].area);
    }
    return members;
}

static void take_polygons(struct overlay *overlay, GEOSGeometry *area, area_array *polygons)
{
    if (!area) {
        ARRAY_PUSH(*polygons, NULL);
        return;
    }
    for (int i = 0; i < GEOSGetNumGeometries_r(overlay->geos, area); i++) {
        const GEOSGeometry *part = GEOSGetGeometryN_r(overlay->geos, area, i);
        if (GEOSGeomTypeId_r(overlay->geos, part) == GEOS_POLYGON &&
            !GEOSisEmpty_r(overlay->geos, part)) {
            ARRAY_PUSH(*polygons, GEOSGeom_clone_r(overlay->geos, part));
        }
    }
    discard(overlay, area);
}

// GEOS would overlay ever larger halves even where nothing touches, which is most of the time in a
// world of scattered objects. So each cluster is united by itself.
GEOSGeometry *overlay_unite(struct overlay *overlay, area_array *areas)
{
    struct overlay_member *members = find_clusters(overlay, areas);
    area_array polygons = {0};
    for (size_t i = 0; i < areas->count; i++) {
        if (members[i].cluster.count > 0) {
            take_polygons(overlay, unite_at_once(overlay, &members[i].cluster), &polygons);
        }
    }
    free(members);
    ARRAY_FREE(*areas);
    return collect(overlay, GEOS_MULTIPOLYGON, &polygons);
}

GEOSGeometry *overlay_subtract(struct overlay *overlay, GEOSGeometry *area, area_array *cuts)
{
    if (cuts->count == 0) {
        return area;
    }
    GEOSGeometry *cut = overlay_unite(overlay, cuts);
    GEOSGeometry *rest = area && cut ? GEOSDifference_r(overlay->geos, area, cut) : NULL;
    discard(overlay, cut);
    discard(overlay, area);
    return rest;
}

// Holes are subtracted, so they may overlap each other and the boundary.
GEOSGeometry *overlay_ground(struct overlay *overlay, const struct world_ground *ground)
{
    if (ground->kind == GROUND_GRID) {
        struct region region = {0};
        trace_grid(&ground->grid, 0, &region);
        GEOSGeometry *area = overlay_region(overlay, &region);
        region_finish(&region);
        return area;
    }
    const point2_array *rings = ground->rings.items;
    area_array holes = {0};
    for (size_t i = 1; i < ground->rings.count; i++) {
        ARRAY_PUSH(holes, overlay_polygon(overlay, rings[i].items, rings[i].count));
    }
    return overlay_subtract(overlay, overlay_polygon(overlay, rings->items, rings->count), &holes);
}

static void read_ring(struct overlay *overlay, const GEOSGeometry *ring, bool is_hole,
                      uint32_t polygon, struct region *region)
{
    const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(overlay->geos, ring);
    unsigned size = 0;
    char anticlockwise = 0;
    GEOSCoordSeq_getSize_r(overlay->geos, sequence, &size);
    GEOSCoordSeq_isCCW_r(overlay->geos, sequence, &anticlockwise);
    bool backwards = (anticlockwise != 0) == is_hole;
    // The last point repeats the first.
    for (unsigned i = 0; i + 1 < size; i++) {
        struct fine_point at = {0};
        GEOSCoordSeq_getXY_r(overlay->geos, sequence, backwards ? size - 1 - i : i, &at.z, &at.x);
        ARRAY_PUSH(region->points, (struct point2){(int32_t)lround(at.x), (int32_t)lround(at.z)});
    }
    region_close_ring(region, polygon);
}

static void read_polygon(struct overlay *overlay, const GEOSGeometry *polygon, uint32_t number,
                         struct region *region)
{
    GEOSContextHandle_t geos = overlay->geos;
    read_ring(overlay, GEOSGetExteriorRing_r(geos, polygon), false, number, region);
    int holes = GEOSGetNumInteriorRings_r(geos, polygon);
    for (int i = 0; i < holes; i++) {
        read_ring(overlay, GEOSGetInteriorRingN_r(geos, polygon, i), true, number, region);
    }
}

static bool read_polygons(struct overlay *overlay, GEOSGeometry *snapped, struct region *region,
                          struct error *error)
{
    GEOSContextHandle_t geos = overlay->geos;
    region_finish(region);
    if (!snapped) {
        return error_set(error, "GEOS could not combine its outlines: %s", overlay->failure.text);
    }
    int count = GEOSGetNumGeometries_r(geos, snapped);
    for (int i = 0; i < count; i++) {
        const GEOSGeometry *part = GEOSGetGeometryN_r(geos, snapped, i);
        if (GEOSGeomTypeId_r(geos, part) == GEOS_POLYGON && !GEOSisEmpty_r(geos, part)) {
            read_polygon(overlay, part, (uint32_t)i, region);
        }
    }
    discard(overlay, snapped);
    return true;
}

bool overlay_snap(struct overlay *overlay, GEOSGeometry *area, struct region *region,
                  struct error *error)
{
    GEOSGeometry *snapped = area ? GEOSGeom_setPrecision_r(overlay->geos, area, 1.0, 0) : NULL;
    discard(overlay, area);
    return read_polygons(overlay, snapped, region, error);
}

static struct hash_key key_of(const struct point2 *point)
{
    return bytes_key(point, sizeof *point);
}

// Indexes segments by their rounded starts. One that rounds to a point where another starts would
// change nothing, and is marked as taken.
static void index_starts(const point2_array *rounded, struct hash_map *starts, bool *is_taken)
{
    for (size_t i = 0; i < rounded->count; i += 2) {
        if (!point2_equal(rounded->items[i], rounded->items[i + 1])) {
            hash_map_insert(starts, key_of(&rounded->items[i]))->index = i;
        }
    }
    for (size_t i = 0; i < rounded->count; i += 2) {
        is_taken[i] = point2_equal(rounded->items[i], rounded->items[i + 1]) &&
                      hash_map_find(starts, key_of(&rounded->items[i]));
    }
}

// GEOS seeds a random number generator for each line, which costs more than noding a segment. So
// segments whose ends round to one point become one line.
static GEOSGeometry *join_segments(struct overlay *overlay, const fine_array *ends)
{
    point2_array rounded = {0};
    for (size_t i = 0; i < ends->count; i++) {
        ARRAY_PUSH(rounded, fine_round(ends->items[i]));
    }
    struct hash_map starts = {0};
    bool *is_taken = memory_alloc(ends->count + 1, sizeof *is_taken);
    index_starts(&rounded, &starts, is_taken);
    area_array lines = {0};
    fine_array points = {0};
    for (size_t first = ends->count; first > 0;) {
        first -= 2;
        points.count = 0;
        for (size_t next = first; !is_taken[next];) {
            is_taken[next] = true;
            ARRAY_APPEND(points, &ends->items[next], 2);
            const struct hash_map_entry *found =
                hash_map_find(&starts, key_of(&rounded.items[next + 1]));
            next = found ? found->index : next;
        }
        if (points.count > 0) {
            ARRAY_PUSH(lines, GEOSGeom_createLineString_r(
                                  overlay->geos, make_sequence(overlay, points.items, points.count,
                                                               points.count)));
        }
    }
    ARRAY_FREE(points);
    free(is_taken);
    hash_map_finish(&starts, NULL);
    ARRAY_FREE(rounded);
    return collect(overlay, GEOS_MULTILINESTRING, &lines);
}

// Returns the segments, rounded to the millimetre and cut wherever they cross.
static GEOSGeometry *node_segments(struct overlay *overlay, const fine_array *ends)
{
    GEOSGeometry *lines = join_segments(overlay, ends);
    GEOSGeometry *noded = lines ? GEOSUnaryUnionPrec_r(overlay->geos, lines, 1.0) : NULL;
    discard(overlay, lines);
    return noded;
}

static GEOSGeometry *find_faces(struct overlay *overlay, const GEOSGeometry *noded)
{
    return noded ? GEOSPolygonize_r(overlay->geos, &noded, 1) : NULL;
}

bool overlay_enclose(struct overlay *overlay, const fine_array *ends, struct region *region,
                     struct error *error)
{
    GEOSGeometry *noded = node_segments(overlay, ends);
    GEOSGeometry *faces = find_faces(overlay, noded);
    discard(overlay, noded);
    return read_polygons(overlay, faces, region, error);
}

static void read_faces_within(struct overlay *overlay, const GEOSGeometry *faces,
                              const struct ring_index *outline, struct region *region)
{
    GEOSContextHandle_t geos = overlay->geos;
    for (int i = 0; i < GEOSGetNumGeometries_r(geos, faces); i++) {
        const GEOSGeometry *face = GEOSGetGeometryN_r(geos, faces, i);
        GEOSGeometry *inner = GEOSPointOnSurface_r(geos, face);
        struct fine_point point = {0};
        if (inner && GEOSGeomGetX_r(geos, inner, &point.z) == 1 &&
            GEOSGeomGetY_r(geos, inner, &point.x) == 1 && ring_index_holds(outline, point)) {
            read_polygon(overlay, face, (uint32_t)i, region);
        }
        discard(overlay, inner);
    }
}

// Faces lack the segments that enclose nothing, and the points along their straight sides.
static void read_segments_within(struct overlay *overlay, const GEOSGeometry *line,
                                 const struct ring_index *outline, struct region *region)
{
    const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(overlay->geos, line);
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(overlay->geos, sequence, &size);
    struct fine_point from = {0};
    for (unsigned i = 0; i < size; i++) {
        struct fine_point to = {0};
        GEOSCoordSeq_getXY_r(overlay->geos, sequence, i, &to.z, &to.x);
        if (i > 0 && ring_index_holds(outline, fine_between(from, to, 0.5))) {
            ARRAY_PUSH(region->rings,
                       (struct region_ring){(uint32_t)region->points.count, 2, UINT32_MAX});
            ARRAY_PUSH(region->points, fine_round(from));
            ARRAY_PUSH(region->points, fine_round(to));
        }
        from = to;
    }
}

bool overlay_divide(struct overlay *overlay, const point2_array *ends, struct region *region,
                    struct error *error)
{
    if (ends->count == 0 || region->rings.count == 0) {
        return true;
    }
    struct ring_index outline = {0};
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        ring_index_add(&outline, region->points.items + ring.first, ring.count);
    }
    ring_index_build(&outline);
    fine_array all = {0};
    for (size_t i = 0; i < outline.ends.count + ends->count; i++) {
        bool is_own = i < outline.ends.count;
        ARRAY_PUSH(all,
                   fine_of(is_own ? outline.ends.items[i] : ends->items[i - outline.ends.count]));
    }
    GEOSGeometry *noded = node_segments(overlay, &all);
    GEOSGeometry *faces = find_faces(overlay, noded);
    region_finish(region);
    if (faces) {
        read_faces_within(overlay, faces, &outline, region);
    }
    for (int i = 0; faces && i < GEOSGetNumGeometries_r(overlay->geos, noded); i++) {
        read_segments_within(overlay, GEOSGetGeometryN_r(overlay->geos, noded, i), &outline,
                             region);
    }
    bool is_divided = faces != NULL;
    discard(overlay, faces);
    discard(overlay, noded);
    ring_index_finish(&outline);
    ARRAY_FREE(all);
    return is_divided ||
           error_set(error, "GEOS could not divide it by its costs: %s", overlay->failure.text);
}
