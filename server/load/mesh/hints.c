#include "load/mesh/hints.h"

#include "load/mesh/soup.h"
#include "shared/base/hash_map.h"
#include "world/disjoint_sets.h"

// A level this tall whose typical face is this large was not made in metres.
static const double OVERSIZED_HEIGHT_M = 80;
static const double OVERSIZED_FACE_M2 = 10;
// A level under a large sky still has many faces smaller than this.
static const double SMALL_FACE_M2 = 0.25;
static const double UPRIGHT_COSINE = 0.01;
// A level that spans less than this was not made in metres either.
static const double UNDERSIZED_SPAN_M = 4;
// A face within 45 degrees of an axis counts as facing along it.
static const double FACING_COSINE = 0.7;

// A navmesh leaves gaps for walls, and so fills less than this share of its rectangle.
static const double NAVMESH_FILL_LIMIT = 0.75;

enum {
    // A navmesh has at least this many triangles in one piece, and at most this many in all.
    NAVMESH_LEAST_TRIANGLES = 24,
    NAVMESH_MOST_TRIANGLES = 200 * 1000,
};

struct mesh_stats {
    double size_m[3];
    // These total the area of the faces that point each way.
    double up_m2;
    double down_m2;
    double along_z_m2;
    double against_z_m2;
    size_t oversized_faces;
    size_t small_faces;
    size_t upward_faces;
    size_t upright_faces;
};

static struct mesh_stats stats_of(const struct world_mesh *mesh)
{
    struct mesh_stats stats = {
        .size_m = {(mesh->max.x - mesh->min.x) / 1e3, (mesh->max.y - mesh->min.y) / 1e3,
                   (mesh->max.z - mesh->min.z) / 1e3},
    };
    for (size_t i = 0; i < mesh->corners.count; i += 3) {
        double normal[3];
        soup_normal(&mesh->corners.items[i], normal);
        double area_m2 =
            sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
        stats.up_m2 += normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.down_m2 += -normal[1] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.along_z_m2 += normal[2] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.against_z_m2 += -normal[2] > FACING_COSINE * area_m2 ? area_m2 : 0;
        stats.small_faces += area_m2 > 0 && area_m2 < SMALL_FACE_M2;
        stats.upright_faces += fabs(normal[1]) < UPRIGHT_COSINE * area_m2;
        stats.upward_faces += normal[1] > 0;
        stats.oversized_faces += area_m2 > OVERSIZED_FACE_M2;
    }
    return stats;
}

static const char *orientation_hint(const struct mesh_stats *stats)
{
    if (stats->along_z_m2 > 3 * stats->up_m2 && stats->size_m[2] < stats->size_m[1]) {
        return "it seems to lie on its side. If Z is up in the file, export it with Y up, or give "
               "it \"up\": \"z\" in a world file";
    }
    if (stats->against_z_m2 > 3 * stats->up_m2 && stats->size_m[2] < stats->size_m[1]) {
        return "it seems to lie on its side. If Y is up in the file, as in glTF, it needs no "
               "\"up\"";
    }
    if (stats->down_m2 > 3 * stats->up_m2) {
        return "most of its level faces point down, and one walks only on a face's front. Flip "
               "their normals and export it again";
    }
    return NULL;
}

// A navmesh has only upward faces, as a terrain has. But nearly all its vertices lie on its
// outline, so it has about one for each triangle, where a terrain has one for two.
static bool looks_like_navmesh(const struct world_mesh *mesh, const struct mesh_stats *stats)
{
    size_t count = mesh_triangle_count(mesh);
    if (count > NAVMESH_MOST_TRIANGLES || 100 * stats->upward_faces < 98 * count ||
        stats->up_m2 > NAVMESH_FILL_LIMIT * stats->size_m[0] * stats->size_m[2]) {
        return false;
    }
    struct hash_map first_faces = {0};
    uint32_t *parents = sets_create(count);
    for (uint32_t i = 0; i < mesh->corners.count; i++) {
        size_t known = first_faces.count;
        struct hash_map_entry *entry = hash_map_insert(
            &first_faces, bytes_key(&mesh->corners.items[i], sizeof(struct point3)));
        entry->index = first_faces.count > known ? i / 3 : entry->index;
        sets_unite(parents, i / 3, (uint32_t)entry->index);
    }
    size_t *sizes = memory_alloc(count, sizeof *sizes);
    bool has_large_piece = false;
    for (uint32_t i = 0; i < count; i++) {
        has_large_piece |= ++sizes[sets_find(parents, i)] >= NAVMESH_LEAST_TRIANGLES;
    }
    bool is_mostly_outline = 5 * first_faces.count >= 4 * count;
    free(sizes);
    free(parents);
    hash_map_finish(&first_faces, NULL);
    return has_large_piece && is_mostly_outline;
}

bool hint_size(const struct world_mesh *mesh, struct error *error)
{
    struct mesh_stats stats = stats_of(mesh);
    return error_prefix(error, "the mesh spans %.6g by %.6g m and is %.6g m tall", stats.size_m[0],
                        stats.size_m[2], stats.size_m[1]);
}

bool hint_no_ground(const struct world_mesh *mesh, struct error *error)
{
    struct mesh_stats stats = stats_of(mesh);
    const char *hint = orientation_hint(&stats);
    if (!hint && fmax(stats.size_m[0], stats.size_m[2]) < UNDERSIZED_SPAN_M) {
        hint = "if that size is wrong, give it a \"scale\" in a world file";
    }
    error_set(error, "it has no walkable ground; %s",
              hint ? hint
                   : "a floor must face upwards, within the \"slope\", and have the "
                     "world's \"height\" clear above it. Check those, and its \"scale\"");
    return hint_size(mesh, error);
}

bool hint_warning(const struct world_mesh *mesh, struct error *warning)
{
    struct mesh_stats stats = stats_of(mesh);
    const char *hint = mesh->is_navmesh ? NULL : orientation_hint(&stats);
    if (!hint && !mesh->is_navmesh && looks_like_navmesh(mesh, &stats)) {
        hint = "it looks like a ready-made navmesh, which would be shrunk a second time. If it is "
               "one, name it with \"navmesh\" in a world file";
    }
    if (mesh->is_navmesh && 5 * stats.upright_faces > mesh_triangle_count(mesh)) {
        hint = "it has walls, which block nothing in a navmesh. If it is a level, name it with "
               "\"mesh\"";
    }
    if (!hint && stats.size_m[1] > OVERSIZED_HEIGHT_M &&
        20 * stats.small_faces < stats.oversized_faces &&
        2 * stats.oversized_faces > mesh->corners.count / 3) {
        hint = "it seems not to be in metres. If so, give it a \"scale\" in a world file, such as "
               "0.1 or 0.01";
    }
    if (hint) {
        error_set(warning, "%s", hint);
        hint_size(mesh, warning);
    }
    return hint != NULL;
}
