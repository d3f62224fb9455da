#include "load/mesh/soup.h"

#include "load/mesh/gltf.h"
#include "load/mesh/obj.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <cglm/cglm.h>
#include <string.h>

// Takes a node's own space to the world's millimetres. The last column is the translation. cglm's
// floats would not do here: they are coarser than a millimetre beyond 16 km from the origin.
struct mesh_transform {
    double rows[3][4];
    // The sign of the determinant, which is -1 for a mirror image.
    float handedness;
};

struct soup_builder {
    const struct aiScene *scene;
    struct soup *soup;
    struct error *error;
};

static struct mesh_transform root_transform(const struct soup_request *request)
{
    double unit = 1000 * request->scale;
    double y_up = request->is_z_up ? 0 : unit;
    double z_up = request->is_z_up ? unit : 0;
    return (struct mesh_transform){{
                                       {unit, 0, 0, request->origin.x},
                                       {0, y_up, z_up, request->origin.y},
                                       {0, -z_up, y_up, request->origin.z},
                                   },
                                   .handedness = 1};
}

static struct mesh_transform compose(const struct mesh_transform *outer,
                                     const struct aiMatrix4x4 *node)
{
    const double inner[4][4] = {
        {node->a1, node->a2, node->a3, node->a4},
        {node->b1, node->b2, node->b3, node->b4},
        {node->c1, node->c2, node->c3, node->c4},
        {0, 0, 0, 1},
    };
    mat3 linear = {{node->a1, node->b1, node->c1},
                   {node->a2, node->b2, node->c2},
                   {node->a3, node->b3, node->c3}};
    struct mesh_transform both = {.handedness =
                                      outer->handedness * glm_signf(glm_mat3_det(linear))};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            for (int i = 0; i < 4; i++) {
                both.rows[row][column] += outer->rows[row][i] * inner[i][column];
            }
        }
    }
    return both;
}

static bool add_corner(struct soup_builder *builder, const struct mesh_transform *transform,
                       struct aiVector3D vertex)
{
    int32_t mm[3];
    for (int i = 0; i < 3; i++) {
        const double *row = transform->rows[i];
        double value = row[0] * vertex.x + row[1] * vertex.y + row[2] * vertex.z + row[3];
        if (!isfinite(value)) {
            return error_set(builder->error, "a vertex's position is not a number");
        }
        if (fabs(value) > COORDINATE_LIMIT_MM) {
            return error_set(builder->error,
                             "a vertex lies %.6g m from the world's origin, and %d m is the most; "
                             "check \"scale\" and \"origin\"",
                             fabs(value) / 1000, COORDINATE_LIMIT_MM / 1000);
        }
        mm[i] = (int32_t)floor(value + 0.5);
    }
    ARRAY_PUSH(builder->soup->corners, (struct point3){mm[0], mm[1], mm[2]});
    return true;
}

static bool add_mesh(struct soup_builder *builder, const struct mesh_transform *transform,
                     const struct aiMesh *mesh)
{
    size_t count = builder->soup->corners.count / 3 + mesh->mNumFaces;
    if (!soup_check_size((int64_t)count, builder->error)) {
        return false;
    }
    int is_double_sided = 0;
    aiGetMaterialIntegerArray(builder->scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_TWOSIDED,
                              &is_double_sided, NULL);
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices != 3) {
            continue;
        }
        for (size_t j = 0; j < 3; j++) {
            if (!add_corner(builder, transform, mesh->mVertices[face->mIndices[j]])) {
                return false;
            }
        }
        ARRAY_PUSH(builder->soup->double_sided, is_double_sided != 0);
        struct point3 *corners = &ARRAY_LAST(builder->soup->corners) - 2;
        bool faces_down = turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) < 0;
        if (is_double_sided ? faces_down : transform->handedness < 0) {
            struct point3 second = corners[1];
            corners[1] = corners[2];
            corners[2] = second;
        }
    }
    return true;
}

static bool add_node(struct soup_builder *builder, const struct mesh_transform *outer,
                     const struct aiNode *node)
{
    struct mesh_transform transform = compose(outer, &node->mTransformation);
    bool ok = true;
    for (size_t i = 0; ok && i < node->mNumMeshes; i++) {
        ok = add_mesh(builder, &transform, builder->scene->mMeshes[node->mMeshes[i]]);
    }
    for (size_t i = 0; ok && i < node->mNumChildren; i++) {
        ok = add_node(builder, &transform, node->mChildren[i]);
    }
    return ok;
}

static bool measure(struct soup *soup, struct error *error)
{
    if (soup->corners.count == 0) {
        return error_set(error, "it has no faces, only points or lines");
    }
    soup->min = soup->corners.items[0];
    soup->max = soup->min;
    for (size_t i = 1; i < soup->corners.count; i++) {
        struct point3 at = soup->corners.items[i];
        soup->min = at_height(bounds_of(xz_of(soup->min), xz_of(at)).min,
                              (int32_t)min_i64(soup->min.y, at.y));
        soup->max = at_height(bounds_of(xz_of(soup->max), xz_of(at)).max,
                              (int32_t)max_i64(soup->max.y, at.y));
    }
    return true;
}

// Assimp drops the faces of a glTF file that name a missing vertex, and says so only in its log.
static void note_dropped_faces(const char *message, char *has_dropped)
{
    if (strstr(message, "out-of-range indices")) {
        *has_dropped = 1;
    }
}

static bool import(const struct soup_request *request, const file_text *plain, const char *format,
                   struct soup *soup, struct error *error)
{
    char has_dropped = 0;
    struct aiLogStream log = {note_dropped_faces, &has_dropped};
    aiAttachLogStream(&log);
    const struct aiScene *scene =
        aiImportFileFromMemory(plain->items, (unsigned)plain->count,
                               aiProcess_ValidateDataStructure | aiProcess_Triangulate, format);
    aiDetachLogStream(&log);
    struct soup_builder builder = {scene, soup, error};
    struct mesh_transform root = root_transform(request);
    bool ok = false;
    if (has_dropped) {
        error_set(error, "the file is damaged: a face names a vertex that is not there");
    } else if (!scene) {
        error_set(error, "the file is damaged; Assimp says: %s", aiGetErrorString());
    } else {
        ok = add_node(&builder, &root, scene->mRootNode) && measure(soup, error);
    }
    aiReleaseImport(scene);
    return ok;
}

bool soup_read(const struct soup_request *request, struct soup *soup, struct error *error)
{
    bool is_gltf = !file_has_extension(request->path, ".obj");
    file_text plain = {0};
    bool ok = (is_gltf ? gltf_simplify(request->path, request->text, &plain, error)
                       : obj_simplify(request->text, &plain, error)) &&
              import(request, &plain, is_gltf ? "gltf" : "obj", soup, error);
    ARRAY_FREE(plain);
    return ok;
}

void soup_finish(struct soup *soup)
{
    ARRAY_FREE(soup->corners);
    ARRAY_FREE(soup->double_sided);
}

bool soup_check_size(int64_t triangle_count, struct error *error)
{
    return triangle_count <= SOUP_TRIANGLE_LIMIT ||
           error_set(error,
                     "a mesh may have at most %d triangles; export only what one walks on or "
                     "bumps into",
                     SOUP_TRIANGLE_LIMIT);
}

void soup_normal(const struct point3 corners[3], double normal[3])
{
    double sides[2][3];
    for (int i = 0; i < 2; i++) {
        sides[i][0] = (corners[i + 1].x - corners[0].x) / 1e3;
        sides[i][1] = (corners[i + 1].y - corners[0].y) / 1e3;
        sides[i][2] = (corners[i + 1].z - corners[0].z) / 1e3;
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        normal[i] = (sides[0][j] * sides[1][k] - sides[0][k] * sides[1][j]) / 2;
    }
}
