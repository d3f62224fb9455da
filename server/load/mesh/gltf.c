#include "load/mesh/gltf.h"

#include "load/mesh/gltf_geometry.h"

enum {
    NODE_LIMIT = 250 * 1000,
    DEPTH_LIMIT = 256,
};

// What a node hands down to its children.
struct lineage {
    struct transform transform;
    bool is_hidden;
    bool is_left_out;
    int depth;
    int32_t cost;
};

static bool read_transform(struct field node, struct transform *transform)
{
    float matrix[16] = {0};
    float translation[3] = {0, 0, 0};
    float rotation[4] = {0, 0, 0, 1};
    float scale[3] = {1, 1, 1};
    bool ok = gltf_optional_floats(node, "matrix", 16, matrix) &&
              gltf_optional_floats(node, "translation", 3, translation) &&
              gltf_optional_floats(node, "rotation", 4, rotation) &&
              gltf_optional_floats(node, "scale", 3, scale);
    *transform = field_key(&node, "matrix").value
                     ? transform_from_columns(matrix)
                     : transform_from_parts(translation, rotation, scale);
    return ok;
}

// Notes a node's place and role, and turns its parent's lineage into its own.
static bool enter_node(struct gltf_scene *scene, struct field node, struct lineage *lineage)
{
    struct field extensions = field_key(&node, "extensions");
    struct field visibility = field_key(&extensions, GLTF_VISIBILITY);
    struct field visible = field_key(&visibility, "visible");
    struct transform own;
    bool is_visible = true;
    if (!read_transform(node, &own) || (visible.value && !field_bool(visible, &is_visible))) {
        return false;
    }
    const char *name = json_string_value(field_key(&node, "name").value);
    enum node_role role = node_role_of(name ? name : "", field_key(&node, "mesh").value != NULL);
    lineage->transform = transform_compose(&lineage->transform, &own);
    lineage->is_hidden |= !is_visible;
    lineage->is_left_out |= role == NODE_LEFT_OUT;
    lineage->depth++;
    lineage->cost = named_cost(&scene->builder->names, name, lineage->cost);
    if (lineage->is_left_out || (lineage->is_hidden && role == NODE_PLAIN)) {
        role = NODE_LEFT_OUT;
    }
    scene->nodes[node.index] = (struct gltf_node){true, role, lineage->transform, lineage->cost};
    ARRAY_PUSH(scene->order, node.index);
    return true;
}

static bool visit_nodes(struct gltf_scene *scene, struct field list, const struct lineage *parent)
{
    if (list.value && !field_array(list, 0, NODE_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct field node;
        if (!gltf_follow(field_item(&list, i), &scene->document.nodes, &node)) {
            return false;
        }
        if (scene->nodes[node.index].is_in_scene) {
            return field_fail(node, "has two parents, or is its own ancestor");
        }
        if (parent->depth == DEPTH_LIMIT) {
            return field_fail(node, "nodes may nest at most %d deep", DEPTH_LIMIT);
        }
        if (scene->order.count == NODE_LIMIT) {
            return field_fail(node, "a scene may have at most %d nodes", NODE_LIMIT);
        }
        struct lineage lineage = *parent;
        if (!enter_node(scene, node, &lineage) ||
            !visit_nodes(scene, field_key(&node, "children"), &lineage)) {
            return false;
        }
    }
    return true;
}

static bool visit_default_scene(struct gltf_scene *scene)
{
    struct field scenes = field_key(&scene->document.root, "scenes");
    struct field choice = field_key(&scene->document.root, "scene");
    struct field chosen = field_item(&scenes, 0);
    struct lineage root = {.transform = scene->builder->root, .cost = COST_PLAIN};
    return (!choice.value || gltf_follow(choice, &scenes, &chosen)) &&
           visit_nodes(scene, field_key(&chosen, "nodes"), &root);
}

// Adds either the solid meshes or the navmeshes.
static bool add_meshes(struct gltf_scene *scene, bool wants_navmeshes)
{
    bool has_left_out = false;
    for (size_t i = 0; i < scene->order.count; i++) {
        struct field node = field_item(&scene->document.nodes, scene->order.items[i]);
        enum node_role role = scene->nodes[node.index].role;
        if (!field_key(&node, "mesh").value) {
            continue;
        }
        if (role == NODE_LEFT_OUT || (role == NODE_NAVMESH) != wants_navmeshes) {
            has_left_out = true;
        } else if (!gltf_add_mesh(scene, node)) {
            return false;
        }
    }
    struct soup *soup = scene->builder->soup;
    soup->differs_from_first_release |= has_left_out && soup->corners.count > 0;
    return true;
}

static bool read_scene(struct gltf_scene *scene)
{
    size_t node_count = json_array_size(scene->document.nodes.value);
    size_t view_count = json_array_size(scene->document.views.value);
    scene->nodes = memory_alloc(node_count + 1, sizeof *scene->nodes);
    scene->draco_meshes = memory_alloc(view_count + 1, sizeof(struct draco_mesh *));
    bool wants_navmesh = scene->builder->request->wants_navmesh;
    bool ok = visit_default_scene(scene) && add_meshes(scene, wants_navmesh) &&
              (scene->builder->soup->corners.count > 0 || add_meshes(scene, !wants_navmesh));
    for (size_t i = 0; i < view_count; i++) {
        draco_mesh_destroy(scene->draco_meshes[i]);
    }
    free(scene->draco_meshes);
    free(scene->nodes);
    ARRAY_FREE(scene->order);
    return ok;
}

bool gltf_read(struct soup_builder *builder)
{
    const struct soup_request *request = builder->request;
    struct gltf_scene scene = {.builder = builder};
    bool ok = gltf_document_init(&scene.document, request->path, request->text, builder->error) &&
              read_scene(&scene) && named_costs_check(&builder->names, builder->error);
    builder->has_read_other_files = scene.document.has_read_other_files;
    gltf_document_finish(&scene.document);
    return ok;
}
