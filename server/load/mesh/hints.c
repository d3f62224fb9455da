#include "load/mesh/hints.h"

// A level this tall whose typical face is this large was not made in metres.
static const double OVERSIZED_HEIGHT_M = 80;
static const double OVERSIZED_FACE_M2 = 10;
// A level that spans less than this was not made in metres either.
static const double UNDERSIZED_SPAN_M = 4;
// A face within 45 degrees of an axis counts as facing along it.
static const double FACING_COSINE = 0.7;

struct soup_stats {
    double size_m[3];
    // These total the area of the faces that point each way.
    double up_m2;
    double down_m2;
    double along_z_m2;
    size_t oversized_faces;
};

static struct soup_stats stats_of(const struct soup *soup)
{
    struct soup_stats stats = {
        .size_m = {(soup->max.x - soup->min.x) / 1e3, (soup->max.y - soup->min.y) / 1e3,
                   (soup->max.z - soup->min.z) / 1e3},
    };
    for (size_t i = 0; i < soup->corners.count; i += 3) {
        double normal[3];
        soup_normal(&soup->corners.items[i], normal);
        double area_m2 = hypot(normal[0], hypot(normal[1], normal[2]));
        stats.up_m2 += normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.down_m2 += -normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.along_z_m2 += normal[2] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.oversized_faces += area_m2 > OVERSIZED_FACE_M2;
    }
    return stats;
}

static const char *orientation_hint(const struct soup_stats *stats)
{
    if (stats->along_z_m2 > 3 * stats->up_m2 && stats->size_m[2] < stats->size_m[1]) {
        return "it seems to lie on its side. If Z is up in the file, export it with Y up, or give "
               "it \"up\": \"z\" in a world file";
    }
    if (stats->down_m2 > 3 * stats->up_m2) {
        return "most of its level faces point down, and one walks only on a face's front. Flip "
               "their normals and export it again";
    }
    return NULL;
}

bool hint_size(const struct soup *soup, struct error *error)
{
    struct soup_stats stats = stats_of(soup);
    return error_prefix(error, "the mesh spans %.6g by %.6g m and is %.6g m tall", stats.size_m[0],
                        stats.size_m[2], stats.size_m[1]);
}

bool hint_no_ground(const struct soup *soup, struct error *error)
{
    struct soup_stats stats = stats_of(soup);
    const char *hint = orientation_hint(&stats);
    if (!hint && fmax(stats.size_m[0], stats.size_m[2]) < UNDERSIZED_SPAN_M) {
        hint = "if that size is wrong, give it a \"scale\" in a world file; if not, a smaller "
               "\"cell\"";
    }
    error_set(error, "it has no walkable ground; %s",
              hint ? hint
                   : "a floor must be eight cells square, within the \"slope\", and have the "
                     "world's \"height\" clear above it. Check those, and its \"scale\"");
    return hint_size(soup, error);
}

bool hint_warning(const struct soup *soup, struct error *warning)
{
    struct soup_stats stats = stats_of(soup);
    const char *hint = orientation_hint(&stats);
    if (!hint && stats.size_m[1] > OVERSIZED_HEIGHT_M &&
        2 * stats.oversized_faces > soup->corners.count / 3) {
        hint = "it seems not to be in metres. If so, give it a \"scale\" in a world file, such as "
               "0.1 or 0.01";
    }
    if (hint) {
        error_set(warning, "%s", hint);
        hint_size(soup, warning);
    }
    return hint != NULL;
}
