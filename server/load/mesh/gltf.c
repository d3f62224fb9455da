#include "load/mesh/gltf.h"

#include "load/mesh/gltf_geometry.h"

#include <string.h>

struct gltf_traversal {
    struct gltf_document *document;
    // For each node, this says whether the traversal has reached it.
    bool *is_seen;
    int64_t node_count;
    int64_t triangle_count;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool check_extensions(struct field required)
{
    // These change only how a level looks.
    static const char *const harmless[] = {"KHR_materials_", "KHR_texture_", "EXT_texture_",
                                           "KHR_lights_",    "EXT_lights_",  GLTF_DRACO};
    struct error names = {""};
    for (size_t i = 0; i < json_array_size(required.value); i++) {
        const char *name = NULL;
        if (!field_text(field_item(&required, i), &name)) {
            return false;
        }
        size_t match = 0;
        while (match < COUNT_OF(harmless) && !starts_with(name, harmless[match])) {
            match++;
        }
        size_t used = strlen(names.text);
        if (match == COUNT_OF(harmless)) {
            snprintf(names.text + used, sizeof names.text - used, "%s%.60s", used ? " and " : "",
                     name);
        }
    }
    return names.text[0] == '\0' ||
           error_set(required.error,
                     "it needs the glTF extension %.400s, which Wend cannot read; export it again "
                     "as plain glTF, with no compression or instancing",
                     names.text);
}

static bool check_version(struct field root)
{
    struct field asset = field_key(&root, "asset");
    const char *version = NULL;
    return field_text(field_key(&asset, "version"), &version) &&
           (starts_with(version, "2.") ||
            error_set(root.error, "this is glTF %.20s; export it as glTF 2.0", version));
}

// Assimp would quietly leave out a transform of the wrong form.
static bool check_numbers(struct field node, const char *key, size_t count)
{
    struct field list = field_key(&node, key);
    bool ok = !list.value || field_array(list, count, count);
    for (size_t i = 0; ok && i < json_array_size(list.value); i++) {
        struct field item = field_item(&list, i);
        ok = json_is_number(item.value) || field_mismatch(item, "a number");
    }
    return ok;
}

static bool check_node(struct gltf_traversal *traversal, struct field node)
{
    static const char *const kept[] = {"children", "mesh",  "matrix", "translation",
                                       "rotation", "scale", NULL};
    struct field number = field_key(&node, "mesh");
    struct field extensions = field_key(&node, "extensions");
    if (field_key(&extensions, "EXT_mesh_gpu_instancing").value) {
        return field_fail(node, "Wend cannot read EXT_mesh_gpu_instancing; export the level again "
                                "with real copies");
    }
    struct field mesh;
    bool ok =
        check_numbers(node, "matrix", 16) && check_numbers(node, "translation", 3) &&
        check_numbers(node, "rotation", 4) && check_numbers(node, "scale", 3) &&
        (!number.value || (gltf_follow(number, &traversal->document->meshes, &mesh) &&
                           gltf_check_mesh(traversal->document, mesh, &traversal->triangle_count)));
    gltf_keep_only(node.value, kept);
    return ok;
}

static bool check_nodes(struct gltf_traversal *traversal, struct field list, int depth)
{
    if (list.value && !field_array(list, 0, GLTF_PART_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        struct field node;
        if (!gltf_follow(field_item(&list, i), &traversal->document->nodes, &node)) {
            return false;
        }
        if (traversal->is_seen[node.index]) {
            return field_fail(node, "has two parents, or is its own ancestor");
        }
        if (depth == GLTF_DEPTH_LIMIT) {
            return field_fail(node, "nodes may nest at most %d deep", GLTF_DEPTH_LIMIT);
        }
        if (++traversal->node_count > GLTF_PART_LIMIT) {
            return field_fail(node, "a scene may have at most %d nodes", GLTF_PART_LIMIT);
        }
        traversal->is_seen[node.index] = true;
        if (!check_node(traversal, node) ||
            !check_nodes(traversal, field_key(&node, "children"), depth + 1)) {
            return false;
        }
    }
    return true;
}

// Checks the file's default scene, and removes the other scenes.
static bool check_scene(struct gltf_document *document, struct field root)
{
    struct field scenes = field_key(&root, "scenes");
    struct field choice = field_key(&root, "scene");
    struct field scene = field_item(&scenes, 0);
    if (choice.value && !gltf_follow(choice, &scenes, &scene)) {
        return false;
    }
    struct field nodes = field_key(&scene, "nodes");
    struct gltf_traversal traversal = {
        .document = document,
        .is_seen = memory_alloc(json_array_size(document->nodes.value) + 1, sizeof(bool)),
    };
    bool ok = check_nodes(&traversal, nodes, 0) &&
              (traversal.triangle_count > 0 || error_set(root.error, "its scene has no faces"));
    free(traversal.is_seen);
    if (ok) {
        json_object_set_new(root.value, "scenes", json_pack("[{sO}]", "nodes", nodes.value));
        json_object_set_new(root.value, "scene", json_integer(0));
    }
    return ok;
}

// Returns the value with its whole numbers made integers, since Assimp ignores an index of 4.0.
static json_t *restore_integers(json_t *value)
{
    double number = json_real_value(value);
    if (json_is_real(value) && fabs(number) <= INT32_MAX && number == floor(number)) {
        return json_integer((json_int_t)number);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_array_set_new(value, i, restore_integers(json_array_get(value, i)));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        json_object_iter_set_new(value, at, restore_integers(json_object_iter_value(at)));
    }
    return json_incref(value);
}

static void write_plain(json_t *root, file_text *plain)
{
    static const char *const kept[] = {"scene",     "scenes",      "nodes",   "meshes", "materials",
                                       "accessors", "bufferViews", "buffers", NULL};
    gltf_keep_only(root, kept);
    json_object_set_new(root, "asset", json_pack("{ss}", "version", "2.0"));
    json_object_set_new(root, "extensionsUsed", json_pack("[s]", GLTF_DRACO));
    plain->items = json_dumps(root, JSON_COMPACT);
    plain->count = strlen(plain->items);
}

bool gltf_simplify(const char *path, const file_text *text, file_text *plain, struct error *error)
{
    struct gltf_document document = {0};
    if (!gltf_file_open(&document.file, path, text, error)) {
        return false;
    }
    struct field root = field_root(file_parse_json(&document.file.json, error), error);
    if (!root.value) {
        return false;
    }
    json_decref(restore_integers(root.value));
    document.nodes = field_key(&root, "nodes");
    document.meshes = field_key(&root, "meshes");
    document.materials = field_key(&root, "materials");
    document.accessors = field_key(&root, "accessors");
    document.views = field_key(&root, "bufferViews");
    document.buffers = field_key(&root, "buffers");
    document.is_embedded = memory_alloc(json_array_size(document.buffers.value) + 1, sizeof(bool));
    document.is_counted = memory_alloc(json_array_size(document.meshes.value) + 1, sizeof(bool));
    bool ok = check_version(root) && check_extensions(field_key(&root, "extensionsRequired")) &&
              check_scene(&document, root);
    if (ok) {
        write_plain(root.value, plain);
    }
    free(document.is_embedded);
    free(document.is_counted);
    json_decref(root.value);
    return ok;
}
