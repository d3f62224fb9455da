#include "load/mesh/hints.h"

// A level this tall whose typical face is this large was not made in metres.
static const double GIANT_HEIGHT_M = 80;
static const double GIANT_FACE_M2 = 10;
// Nor was one that spans less than this.
static const double DWARF_SPAN_M = 4;
// A face within 45 degrees of an axis counts as facing along it.
static const double FACING_COSINE = 0.7;

struct tally {
    double size_m[3];
    // The area that faces each way.
    double up_m2;
    double down_m2;
    double along_z_m2;
    size_t giant_faces;
};

static struct tally tally_of(const struct soup *soup)
{
    struct tally tally = {
        .size_m = {(soup->max.x - soup->min.x) / 1e3, (soup->max.y - soup->min.y) / 1e3,
                   (soup->max.z - soup->min.z) / 1e3},
    };
    for (size_t i = 0; i < soup->corners.count; i += 3) {
        double normal[3];
        soup_normal(&soup->corners.items[i], normal);
        double area_m2 = hypot(normal[0], hypot(normal[1], normal[2]));
        tally.up_m2 += normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        tally.down_m2 += -normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        tally.along_z_m2 += normal[2] > FACING_COSINE * area_m2 ? area_m2 : 0;
        tally.giant_faces += area_m2 > GIANT_FACE_M2;
    }
    return tally;
}

static const char *orientation_hint(const struct tally *tally)
{
    if (tally->along_z_m2 > 3 * tally->up_m2 && tally->size_m[2] < tally->size_m[1]) {
        return "it seems to lie on its side. If Z is up in the file, export it with Y up, or give "
               "it \"up\": \"z\" in a world file";
    }
    if (tally->down_m2 > 3 * tally->up_m2) {
        return "most of its level faces point down, and one walks only on a face's front. Flip "
               "their normals and export it again";
    }
    return NULL;
}

bool hint_size(const struct soup *soup, struct error *error)
{
    struct tally tally = tally_of(soup);
    return error_prefix(error, "the mesh spans %.6g by %.6g m and is %.6g m tall", tally.size_m[0],
                        tally.size_m[2], tally.size_m[1]);
}

bool hint_no_ground(const struct soup *soup, struct error *error)
{
    struct tally tally = tally_of(soup);
    const char *hint = orientation_hint(&tally);
    if (!hint && fmax(tally.size_m[0], tally.size_m[2]) < DWARF_SPAN_M) {
        hint = "if that size is wrong, give it a \"scale\" in a world file; if not, a smaller "
               "\"cell\"";
    }
    error_set(error, "it has no walkable ground; %s",
              hint ? hint
                   : "a floor must be eight cells square, within the \"slope\", and have the "
                     "world's \"height\" clear above it. Check those, and its \"scale\"");
    return hint_size(soup, error);
}

bool hint_doubt(const struct soup *soup, struct error *doubt)
{
    struct tally tally = tally_of(soup);
    const char *hint = orientation_hint(&tally);
    if (!hint && tally.size_m[1] > GIANT_HEIGHT_M &&
        2 * tally.giant_faces > soup->corners.count / 3) {
        hint = "it seems not to be in metres. If so, give it a \"scale\" in a world file, such as "
               "0.1 or 0.01";
    }
    if (hint) {
        error_set(doubt, "%s", hint);
        hint_size(soup, doubt);
    }
    return hint != NULL;
}
