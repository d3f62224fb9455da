#include "load/mesh/gltf_geometry.h"

#include "load/mesh/gltf_primitive.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6,
    PART_LIMIT = 4 * 1000 * 1000,
};

// An accessor's count is 0 if the node does not have it.
struct instances {
    struct gltf_accessor translations;
    struct gltf_accessor rotations;
    struct gltf_accessor scales;
    // This is 0 for a node that is not instanced.
    int32_t count;
};

// A primitive that is ready to be added.
struct drawing {
    struct gltf_primitive primitive;
    int32_t mode;
    int32_t triangle_count;
    bool is_double_sided;
};

static bool read_instance_list(struct gltf_document *document, struct field number,
                               enum gltf_type type, struct gltf_accessor *list, int32_t *count)
{
    if (!number.value) {
        return true;
    }
    if (!gltf_read_accessor(document, number, type, list)) {
        return false;
    }
    *count = *count > 0 ? *count : list->count;
    return list->count == *count ||
           field_fail(number, "has %d instances, but another attribute has %d", list->count,
                      *count);
}

static bool read_instances(struct gltf_document *document, struct field node, struct instances *all)
{
    struct field extensions = field_key(&node, "extensions");
    struct field instancing = field_key(&extensions, GLTF_INSTANCING);
    struct field lists = field_key(&instancing, "attributes");
    return read_instance_list(document, field_key(&lists, "TRANSLATION"), GLTF_VEC3,
                              &all->translations, &all->count) &&
           read_instance_list(document, field_key(&lists, "ROTATION"), GLTF_VEC4, &all->rotations,
                              &all->count) &&
           read_instance_list(document, field_key(&lists, "SCALE"), GLTF_VEC3, &all->scales,
                              &all->count);
}

static struct transform instance_transform(const struct instances *instances, size_t index)
{
    float translation[3] = {0, 0, 0};
    float rotation[4] = {0, 0, 0, 1};
    float scale[3] = {1, 1, 1};
    if (instances->translations.count > 0) {
        gltf_floats_at(&instances->translations, index, translation);
    }
    if (instances->rotations.count > 0) {
        gltf_floats_at(&instances->rotations, index, rotation);
    }
    if (instances->scales.count > 0) {
        gltf_floats_at(&instances->scales, index, scale);
    }
    return transform_from_parts(translation, rotation, scale);
}

// Returns the index of the vertex at one corner of a triangle.
static size_t vertex_at(const struct drawing *drawing, size_t triangle, size_t corner)
{
    size_t place = 3 * triangle + corner;
    if (drawing->mode == MODE_FAN) {
        place = corner == 0 ? 0 : triangle + corner;
    } else if (drawing->mode == MODE_STRIP) {
        // Every other triangle of a strip runs backwards.
        place = triangle + (triangle % 2 == 1 && corner < 2 ? 1 - corner : corner);
    }
    const struct gltf_accessor *indices = &drawing->primitive.indices;
    return indices->count > 0 ? gltf_index_at(indices, place) : place;
}

static bool add_triangle(struct gltf_scene *scene, const struct drawing *drawing, size_t triangle,
                         struct transform transform)
{
    const struct gltf_primitive *primitive = &drawing->primitive;
    struct point3 corners[3];
    for (size_t i = 0; i < 3; i++) {
        size_t index = vertex_at(drawing, triangle, i);
        if (index >= (size_t)primitive->positions.count) {
            return error_set(scene->builder->error,
                             "the file is damaged: a face names a vertex that is not there");
        }
        double vertex[3];
        gltf_morph_vertex(primitive, index, vertex);
        if ((primitive->joint_set_count > 0 &&
             !gltf_skin_vertex(scene, primitive, index, &transform)) ||
            !soup_place(scene->builder, &transform, vertex, &corners[i])) {
            return false;
        }
    }
    struct face_sides sides = {transform_is_mirror(&transform), drawing->is_double_sided};
    return soup_add_face(scene->builder, corners, 3, sides);
}

static bool add_instances(struct gltf_scene *scene, const struct drawing *drawing,
                          const struct transform *outer, const struct instances *instances)
{
    int64_t count = max_i64(instances->count, 1);
    bool ok = soup_check_room(scene->builder, count * drawing->triangle_count);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        struct transform inner = instance_transform(instances, i);
        struct transform transform = transform_compose(outer, &inner);
        for (size_t j = 0; ok && j < (size_t)drawing->triangle_count; j++) {
            ok = add_triangle(scene, drawing, j, transform);
        }
    }
    return ok;
}

static bool count_triangles(struct field field, struct drawing *drawing)
{
    const struct gltf_primitive *primitive = &drawing->primitive;
    int32_t count =
        primitive->indices.count > 0 ? primitive->indices.count : primitive->positions.count;
    drawing->triangle_count = drawing->mode == MODE_TRIANGLES ? count / 3 : count - 2;
    return (count >= 3 && (drawing->mode != MODE_TRIANGLES || count % 3 == 0)) ||
           field_fail(field, "%d corners do not make whole triangles", count);
}

static bool add_primitive(struct gltf_scene *scene, struct field node, struct field mesh,
                          struct field field, const struct instances *instances)
{
    struct field attributes = field_key(&field, "attributes");
    struct field number = field_key(&field, "material");
    struct field material = {0};
    struct drawing drawing;
    drawing.mode = MODE_TRIANGLES;
    if (!gltf_optional_integer(field, "mode", MODE_FAN, &drawing.mode)) {
        return false;
    }
    // Points and lines are not solid, and glTF says to skip a primitive that has no positions.
    if (drawing.mode < MODE_TRIANGLES ||
        (json_is_object(attributes.value) && !field_key(&attributes, "POSITION").value)) {
        return true;
    }
    if (!gltf_read_primitive(scene, node, mesh, field, &drawing.primitive) ||
        !count_triangles(field, &drawing) ||
        (number.value && !gltf_follow(number, &scene->document.materials, &material))) {
        return false;
    }
    drawing.is_double_sided = json_is_true(field_key(&material, "doubleSided").value);
    scene->builder->cost =
        named_cost(&scene->builder->names, json_string_value(field_key(&material, "name").value),
                   scene->nodes[node.index].cost);
    bool is_skinned = drawing.primitive.skin.value != NULL;
    if (is_skinned || drawing.primitive.morph_count > 0) {
        scene->builder->soup->differs_from_first_release = true;
    }
    // Only its joints place a skinned mesh, and its node's transform is ignored.
    return add_instances(scene, &drawing,
                         is_skinned ? &scene->builder->root : &scene->nodes[node.index].transform,
                         instances);
}

bool gltf_add_mesh(struct gltf_scene *scene, struct field node)
{
    struct field mesh;
    struct instances instances = {0};
    if (!gltf_follow(field_key(&node, "mesh"), &scene->document.meshes, &mesh) ||
        !read_instances(&scene->document, node, &instances)) {
        return false;
    }
    struct field primitives = field_key(&mesh, "primitives");
    bool ok = field_array(primitives, 0, PART_LIMIT);
    for (size_t i = 0; ok && i < json_array_size(primitives.value); i++) {
        struct field field = field_item(&primitives, i);
        scene->part_count += 1 + (int64_t)json_array_size(field_key(&field, "targets").value);
        ok = scene->part_count <= PART_LIMIT
                 ? add_primitive(scene, node, mesh, field, &instances)
                 : field_fail(node, "a scene may use at most %d primitives and morph targets",
                              PART_LIMIT);
    }
    return ok;
}
