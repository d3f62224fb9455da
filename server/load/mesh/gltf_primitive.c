#include "load/mesh/gltf_primitive.h"

#include "load/mesh/gltf_buffers.h"

enum {
    // This is about what a decoded triangle and its vertices take.
    DRACO_TRIANGLE_BYTES = 128,
};

// The accessors of a compressed primitive have no bytes of their own.
struct attribute_source {
    struct gltf_document *document;
    struct field attributes;
    // This is NULL unless the primitive is compressed.
    struct draco_mesh *draco_mesh;
    struct field draco_attributes;
};

static bool decode_draco(struct gltf_scene *scene, struct field draco, struct draco_mesh **mesh)
{
    struct gltf_view view;
    if (!gltf_read_view(&scene->document, field_key(&draco, "bufferView"), &view)) {
        return false;
    }
    struct draco_mesh **kept = &scene->draco_meshes[view.index];
    if (!*kept) {
        int64_t triangle_count = draco_measure(view.bytes, (size_t)view.length);
        if (!soup_check_room(scene->builder, triangle_count) ||
            !gltf_spend_bytes(&scene->document, draco, DRACO_TRIANGLE_BYTES * triangle_count)) {
            return false;
        }
        *kept = triangle_count > 0 ? draco_mesh_create(view.bytes, (size_t)view.length) : NULL;
    }
    *mesh = *kept;
    return *mesh || field_fail(draco, "the data is damaged, or is not a mesh of Draco 2.2");
}

static bool read_attribute(const struct attribute_source *source, const char *name,
                           enum gltf_type type, struct gltf_accessor *accessor)
{
    struct field draco_id = field_key(&source->draco_attributes, name);
    if (!draco_id.value) {
        return gltf_read_accessor(source->document, field_key(&source->attributes, name), type,
                                  accessor);
    }
    int32_t id = 0;
    if (!field_integer(draco_id, 0, INT32_MAX, &id)) {
        return false;
    }
    *accessor = (struct gltf_accessor){
        .stride = (int32_t)(type * sizeof(float)), .type = type, .component = GLTF_FLOAT};
    accessor->bytes = draco_mesh_attribute(source->draco_mesh, id, (int32_t)type, &accessor->count);
    return accessor->bytes || field_fail(draco_id, "the compressed data has no such attribute");
}

static bool read_indices(const struct attribute_source *source, struct field number,
                         struct gltf_accessor *indices)
{
    *indices = (struct gltf_accessor){
        .stride = sizeof(uint32_t), .type = GLTF_INDEX, .component = GLTF_UINT32};
    if (source->draco_mesh) {
        indices->bytes = draco_mesh_indices(source->draco_mesh, &indices->count);
        return true;
    }
    return !number.value || gltf_read_accessor(source->document, number, GLTF_INDEX, indices);
}

static bool check_count(struct field owner, const struct gltf_accessor *accessor,
                        const struct gltf_primitive *primitive)
{
    return accessor->count >= primitive->positions.count ||
           field_fail(owner, "has data for %d of the %d vertices", accessor->count,
                      primitive->positions.count);
}

static bool read_morphs(struct gltf_document *document, struct field targets, struct field weights,
                        struct gltf_primitive *primitive)
{
    for (size_t i = 0; i < json_array_size(targets.value); i++) {
        struct field target = field_item(&targets, i);
        struct field number = field_key(&target, "POSITION");
        struct field weight = field_item(&weights, i);
        if (weight.value && !json_is_number(weight.value)) {
            return field_mismatch(weight, "a number");
        }
        if (json_number_value(weight.value) == 0 || !number.value) {
            continue;
        }
        if (primitive->morph_count == GLTF_MORPH_LIMIT) {
            return field_fail(weights, "at most %d may be other than 0", GLTF_MORPH_LIMIT);
        }
        struct gltf_morph *morph = &primitive->morphs[primitive->morph_count++];
        morph->weight = json_number_value(weight.value);
        if (!gltf_read_accessor(document, number, GLTF_VEC3, &morph->offsets) ||
            !check_count(target, &morph->offsets, primitive)) {
            return false;
        }
    }
    return true;
}

static bool read_joint_sets(const struct attribute_source *source, struct gltf_primitive *primitive)
{
    for (int i = 0;; i++) {
        char joints[32];
        char weights[32];
        snprintf(joints, sizeof joints, "JOINTS_%d", i);
        snprintf(weights, sizeof weights, "WEIGHTS_%d", i);
        if (!field_key(&source->attributes, joints).value) {
            return true;
        }
        if (i == GLTF_JOINT_SET_LIMIT) {
            return field_fail(source->attributes, "a vertex may have at most %d joints", 4 * i);
        }
        struct gltf_joint_set *set = &primitive->joint_sets[primitive->joint_set_count++];
        if (!read_attribute(source, joints, GLTF_VEC4, &set->joints) ||
            !read_attribute(source, weights, GLTF_VEC4, &set->weights) ||
            !check_count(field_key(&source->attributes, joints), &set->joints, primitive) ||
            !check_count(field_key(&source->attributes, weights), &set->weights, primitive)) {
            return false;
        }
    }
}

static bool read_skin(const struct attribute_source *source, struct field number,
                      struct gltf_primitive *primitive)
{
    if (!gltf_follow(number, &source->document->skins, &primitive->skin)) {
        return false;
    }
    struct field binds = field_key(&primitive->skin, "inverseBindMatrices");
    return (!binds.value ||
            gltf_read_accessor(source->document, binds, GLTF_MAT4, &primitive->inverse_binds)) &&
           read_joint_sets(source, primitive);
}

bool gltf_read_primitive(struct gltf_scene *scene, struct field node, struct field mesh,
                         struct field field, struct gltf_primitive *primitive)
{
    struct field extensions = field_key(&field, "extensions");
    struct field draco = field_key(&extensions, GLTF_DRACO);
    struct field skin = field_key(&node, "skin");
    struct field weights = field_key(&node, "weights");
    struct attribute_source source = {
        .document = &scene->document,
        .attributes = field_key(&field, "attributes"),
        .draco_attributes = field_key(&draco, "attributes"),
    };
    *primitive = (struct gltf_primitive){0};
    if ((draco.value && !decode_draco(scene, draco, &source.draco_mesh)) ||
        !read_attribute(&source, "POSITION", GLTF_VEC3, &primitive->positions) ||
        !read_indices(&source, field_key(&field, "indices"), &primitive->indices)) {
        return false;
    }
    if (primitive->positions.stride == 0 || primitive->indices.stride == 0) {
        return field_fail(field, "the accessor of its positions or indices has no bufferView");
    }
    return read_morphs(source.document, field_key(&field, "targets"),
                       weights.value ? weights : field_key(&mesh, "weights"), primitive) &&
           (!skin.value || read_skin(&source, skin, primitive));
}

void gltf_morph_vertex(const struct gltf_primitive *primitive, size_t index, double vertex[3])
{
    float values[3];
    gltf_floats_at(&primitive->positions, index, values);
    for (int axis = 0; axis < 3; axis++) {
        vertex[axis] = values[axis];
    }
    for (size_t i = 0; i < primitive->morph_count; i++) {
        gltf_floats_at(&primitive->morphs[i].offsets, index, values);
        for (int axis = 0; axis < 3; axis++) {
            vertex[axis] += primitive->morphs[i].weight * values[axis];
        }
    }
}

// Adds `weight` times the transform of the skin's joint number `joint` to `sum`.
static bool add_joint(const struct gltf_scene *scene, const struct gltf_primitive *primitive,
                      float joint, double weight, struct transform *sum)
{
    struct field joints = field_key(&primitive->skin, "joints");
    const struct gltf_accessor *binds = &primitive->inverse_binds;
    if (!(joint >= 0 && joint < (double)json_array_size(joints.value)) ||
        (binds->count > 0 && joint >= (double)binds->count)) {
        return field_fail(primitive->skin, "a vertex names joint %g, which is not there", joint);
    }
    struct field node;
    if (!gltf_follow(field_item(&joints, (size_t)joint), &scene->document.nodes, &node)) {
        return false;
    }
    if (!scene->nodes[node.index].is_in_scene) {
        return field_fail(node, "is a joint of a skin, but is not in the scene");
    }
    struct transform transform = scene->nodes[node.index].transform;
    if (binds->count > 0) {
        float columns[16];
        gltf_floats_at(binds, (size_t)joint, columns);
        struct transform bind = transform_from_columns(columns);
        transform = transform_compose(&transform, &bind);
    }
    for (int i = 0; i < 12; i++) {
        sum->rows[i / 4][i % 4] += weight * transform.rows[i / 4][i % 4];
    }
    return true;
}

bool gltf_skin_vertex(const struct gltf_scene *scene, const struct gltf_primitive *primitive,
                      size_t index, struct transform *transform)
{
    float joints[4 * GLTF_JOINT_SET_LIMIT] = {0};
    float weights[4 * GLTF_JOINT_SET_LIMIT] = {0};
    size_t count = 4 * primitive->joint_set_count;
    for (size_t i = 0; i < primitive->joint_set_count; i++) {
        gltf_floats_at(&primitive->joint_sets[i].joints, index, &joints[4 * i]);
        gltf_floats_at(&primitive->joint_sets[i].weights, index, &weights[4 * i]);
    }
    // Weights add up to 1 only roughly, which would move a vertex that is far from the origin.
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += weights[i];
    }
    *transform = (struct transform){0};
    if (total == 0) {
        return add_joint(scene, primitive, joints[0], 1, transform);
    }
    for (size_t i = 0; i < count; i++) {
        if (weights[i] != 0 &&
            !add_joint(scene, primitive, joints[i], weights[i] / total, transform)) {
            return false;
        }
    }
    return true;
}
