// GEOS's own buffer will not do: it simplifies its input, and its limited mitres reach too far.
//
//        +-------------------+     the front, one radius into the region
//       /                     \   an end
//      /  from ----------- to  \   the edge
//     +-------------------------+  the back
//
// The back lies behind the edge and past its ends, but within a radius of it. So neighbouring
// bands overlap widely, and rounding cannot open a crack between them.
#include "nav/floors/bands.h"

enum {
    BAND_POINT_LIMIT = 5
};

// An oblique edge can be rounded twice: when pieces are united, and when the floor is finished.
static const double OBLIQUE_ALLOWANCE_MM = 0.25;
// A corner whose cosine is above this counts as no sharper than a right angle.
static const double NEARLY_SQUARE = -1.0 / 200;

// A turn to the right, which is where a corner juts into the region.
struct band_bend {
    double sine;
    double cosine;
};

static struct fine_point direction(struct point2 from, struct point2 to)
{
    struct point2 delta = point2_sub(to, from);
    double length = sqrt((double)dot(delta, delta));
    return (struct fine_point){delta.x / length, delta.z / length};
}

// A turn to the left needs no mitre, and so counts as straight.
static struct band_bend bend_at(struct point2 before, struct point2 at, struct point2 after)
{
    if (turn(before, at, after) >= 0) {
        return (struct band_bend){0, 1};
    }
    struct fine_point in = direction(before, at);
    struct fine_point out = direction(at, after);
    return (struct band_bend){fabs(in.x * out.z - in.z * out.x), in.x * out.x + in.z * out.z};
}

static bool is_sharp(struct band_bend bend)
{
    return bend.cosine < NEARLY_SQUARE;
}

// How many radii the front runs on past a corner: the tangent of half the bend, or of a quarter of
// it where the corner is cut square.
static double overrun(struct band_bend bend)
{
    if (is_sharp(bend)) {
        bend = (struct band_bend){sqrt((1 - bend.cosine) / 2), sqrt(fmax(0, 1 + bend.cosine) / 2)};
    }
    return bend.sine / (1 + bend.cosine);
}

static struct fine_point offset(struct point2 point, struct fine_point along, double ahead_mm,
                                double left_mm)
{
    return (struct fine_point){
        point.x + (along.x * ahead_mm + along.z * left_mm),
        point.z + (along.z * ahead_mm - along.x * left_mm),
    };
}

static GEOSGeometry *make_band(struct overlay *overlay, const struct region *region,
                               struct region_ring ring, size_t index, int32_t radius_mm)
{
    struct point2 before = region_point(region, ring, index);
    struct point2 from = region_point(region, ring, index + 1);
    struct point2 to = region_point(region, ring, index + 2);
    struct point2 after = region_point(region, ring, index + 3);
    bool oblique = from.x != to.x && from.z != to.z;
    double width_mm = radius_mm + (oblique ? OBLIQUE_ALLOWANCE_MM : 0);
    struct fine_point along = direction(from, to);
    struct band_bend start = bend_at(before, from, to);
    struct band_bend end = bend_at(from, to, after);

    struct fine_point points[BAND_POINT_LIMIT];
    size_t count = 0;
    points[count++] = offset(from, along, -width_mm / 4, -width_mm / 2);
    points[count++] = offset(from, along, -width_mm * overrun(start), width_mm);
    points[count++] = offset(to, along, width_mm * overrun(end), width_mm);
    if (is_sharp(end)) {
        points[count++] = offset(to, direction(to, after), -width_mm * overrun(end), width_mm);
    }
    points[count++] = offset(to, along, width_mm / 4, -width_mm / 2);
    return overlay_fine_polygon(overlay, points, count);
}

void bands_add(struct overlay *overlay, const struct region *region, int32_t radius_mm,
               area_array *bands)
{
    for (size_t i = 0; i < region->rings.count; i++) {
        struct region_ring ring = region->rings.items[i];
        for (size_t j = 0; j < ring.count; j++) {
            ARRAY_PUSH(*bands, make_band(overlay, region, ring, j, radius_mm));
        }
    }
}
