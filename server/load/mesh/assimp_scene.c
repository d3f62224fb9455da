#include "load/mesh/assimp_scene.h"

#include "load/mesh/child_reader.h"
#include "load/mesh/node_role.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <string.h>

struct scene_reader {
    struct soup_builder *builder;
    const struct aiScene *scene;
    // The reader adds either the solid meshes or the navmeshes.
    bool wants_navmeshes;
    struct point3 corners[FACE_CORNER_LIMIT];
};

static bool add_face(struct scene_reader *reader, const struct aiMesh *mesh,
                     const struct aiFace *face, const struct transform *transform,
                     struct face_sides sides)
{
    struct soup_builder *builder = reader->builder;
    bool ok = face_check_size(face->mNumIndices, builder->error) &&
              soup_check_room(builder, face->mNumIndices - 2);
    for (size_t i = 0; ok && i < face->mNumIndices; i++) {
        if (face->mIndices[i] >= mesh->mNumVertices) {
            return error_set(builder->error,
                             "the file is damaged: a face names a vertex that is not there");
        }
        struct aiVector3D at = mesh->mVertices[face->mIndices[i]];
        ok = soup_place(builder, transform, (double[]){at.x, at.y, at.z}, &reader->corners[i]);
    }
    return ok && soup_add_face(builder, reader->corners, face->mNumIndices, sides);
}

static bool add_mesh(struct scene_reader *reader, const struct aiMesh *mesh,
                     const struct transform *transform, int32_t node_cost)
{
    int is_double_sided = 0;
    struct aiString name = {0};
    if (mesh->mMaterialIndex < reader->scene->mNumMaterials) {
        const struct aiMaterial *material = reader->scene->mMaterials[mesh->mMaterialIndex];
        aiGetMaterialIntegerArray(material, AI_MATKEY_TWOSIDED, &is_double_sided, NULL);
        aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    }
    reader->builder->cost = named_cost(&reader->builder->names, name.data, node_cost);
    struct face_sides sides = {transform_is_mirror(transform), is_double_sided != 0};
    bool ok = true;
    for (size_t i = 0; ok && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        // Points and lines are not solid.
        ok = face->mNumIndices < 3 || add_face(reader, mesh, face, transform, sides);
    }
    return ok;
}

static struct transform transform_of(const struct aiNode *node)
{
    const struct aiMatrix4x4 *matrix = &node->mTransformation;
    return (struct transform){{
        {matrix->a1, matrix->a2, matrix->a3, matrix->a4},
        {matrix->b1, matrix->b2, matrix->b3, matrix->b4},
        {matrix->c1, matrix->c2, matrix->c3, matrix->c4},
    }};
}

static bool add_node(struct scene_reader *reader, const struct aiNode *node,
                     const struct transform *outer, struct transform own, int32_t outer_cost)
{
    enum node_role role = node_role_of(node->mName.data, node->mNumMeshes > 0);
    if (role == NODE_LEFT_OUT) {
        return true;
    }
    struct transform transform = transform_compose(outer, &own);
    int32_t cost = named_cost(&reader->builder->names, node->mName.data, outer_cost);
    bool is_wanted = (role == NODE_NAVMESH) == reader->wants_navmeshes;
    bool ok = true;
    for (size_t i = 0; ok && is_wanted && i < node->mNumMeshes; i++) {
        ok = add_mesh(reader, reader->scene->mMeshes[node->mMeshes[i]], &transform, cost);
    }
    for (size_t i = 0; ok && i < node->mNumChildren; i++) {
        ok = add_node(reader, node->mChildren[i], &transform, transform_of(node->mChildren[i]),
                      cost);
    }
    return ok;
}

// `axes` takes the place of the root node's own transform.
static bool add_scene(struct soup_builder *builder, const struct aiScene *scene,
                      struct transform axes)
{
    struct scene_reader reader = {
        .builder = builder, .scene = scene, .wants_navmeshes = builder->request->wants_navmesh};
    bool ok = add_node(&reader, scene->mRootNode, &builder->root, axes, COST_PLAIN);
    reader.wants_navmeshes = !reader.wants_navmeshes;
    return ok &&
           (builder->soup->corners.count > 0 ||
            add_node(&reader, scene->mRootNode, &builder->root, axes, COST_PLAIN)) &&
           named_costs_check(&builder->names, builder->error);
}

// This runs in the child process, so the scene is never freed.
static const struct aiScene *import(struct soup_builder *builder, const char *format)
{
    struct aiPropertyStore *options = aiCreatePropertyStore();
    // Assimp would otherwise make up a mesh for a scene that has none.
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_MATERIALS,
                               builder->request->costs != NULL);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, 0);
    const file_text *text = builder->request->text;
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        text->items, (unsigned)text->count, 0, format, options);
    aiReleasePropertyStore(options);
    if (!scene || !scene->mRootNode) {
        error_set(builder->error,
                  "export it again with its faces triangulated, or as .glb, since Assimp cannot "
                  "read it: %.400s",
                  aiGetErrorString());
        return NULL;
    }
    return scene;
}

static double read_setting(const struct aiScene *scene, const char *key, double fallback)
{
    const struct aiMetadata *settings = scene->mMetaData;
    for (size_t i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0) {
            continue;
        }
        switch (entry->mType) {
        case AI_INT32:
            return *(const int32_t *)entry->mData;
        case AI_FLOAT:
            return *(const float *)entry->mData;
        case AI_DOUBLE:
            return *(const double *)entry->mData;
        default:
            break;
        }
    }
    return fallback;
}

// An FBX file gives its unit in centimetres, and says which of its axes point right, up and to the
// front. Only some versions of Assimp put these into the root node.
static bool read_fbx_axes(const struct aiScene *scene, struct transform *axes, struct error *error)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double metres = read_setting(scene, "UnitScaleFactor", 1) / 100;
    bool is_used[3] = {false};
    *axes = (struct transform){0};
    for (int row = 0; row < 3; row++) {
        double axis = read_setting(scene, keys[row][0], row);
        if (!(axis >= 0 && axis <= 2) || is_used[(int)axis]) {
            return error_set(error, "its CoordAxis, UpAxis and FrontAxis are not three axes");
        }
        is_used[(int)axis] = true;
        axes->rows[row][(int)axis] = read_setting(scene, keys[row][1], 1) < 0 ? -metres : metres;
    }
    return metres > 0 || error_set(error, "its UnitScaleFactor must be above 0");
}

static bool add_fbx(struct soup_builder *builder)
{
    const struct aiScene *scene = import(builder, "fbx");
    struct transform axes;
    return scene && read_fbx_axes(scene, &axes, builder->error) && add_scene(builder, scene, axes);
}

// Assimp takes an up axis that has white space round it for Y.
static bool check_up_axis(const file_text *text, struct error *error)
{
    static const char end_tag[] = "</up_axis>";
    static const char start_tag[] = "<up_axis>";
    for (size_t at = 1; at + strlen(end_tag) <= text->count; at++) {
        const char *here = text->items + at;
        if ((memcmp(here, start_tag, strlen(start_tag)) == 0 &&
             isspace((unsigned char)here[strlen(start_tag)])) ||
            (memcmp(here, end_tag, strlen(end_tag)) == 0 && isspace((unsigned char)here[-1]))) {
            return error_set(error, "remove the white space within its <up_axis>");
        }
    }
    return true;
}

// Assimp puts a Collada file's unit and up axis into the root node.
static bool add_collada(struct soup_builder *builder)
{
    const struct aiScene *scene = import(builder, "dae");
    return scene && add_scene(builder, scene, transform_of(scene->mRootNode));
}

bool fbx_read(struct soup_builder *builder)
{
    return child_read(builder, add_fbx);
}

bool collada_read(struct soup_builder *builder)
{
    return check_up_axis(builder->request->text, builder->error) &&
           child_read(builder, add_collada);
}
