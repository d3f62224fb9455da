// Reads glTF accessors, which are typed lists in a buffer view and may be quantised or sparse.
#pragma once

#include "load/mesh/gltf_document.h"

enum gltf_component {
    GLTF_INT8 = 5120,
    GLTF_UINT8 = 5121,
    GLTF_INT16 = 5122,
    GLTF_UINT16 = 5123,
    GLTF_UINT32 = 5125,
    GLTF_FLOAT = 5126,
};

// Each type's value is its number of components. A scalar is always an index.
enum gltf_type {
    GLTF_INDEX = 1,
    GLTF_VEC3 = 3,
    GLTF_VEC4 = 4,
    GLTF_MAT4 = 16
};

struct gltf_accessor {
    // The bytes last as long as the document, and hold all `count` items.
    const uint8_t *bytes;
    int32_t stride;
    int32_t count;
    enum gltf_type type;
    enum gltf_component component;
    bool is_normalised;
};

// Reads the accessor whose index is `number`. One that has no data holds zeros.
bool gltf_read_accessor(struct gltf_document *document, struct field number, enum gltf_type type,
                        struct gltf_accessor *accessor);

uint32_t gltf_index_at(const struct gltf_accessor *accessor, size_t index);
// Writes as many values as the accessor's type has components.
void gltf_floats_at(const struct gltf_accessor *accessor, size_t index, float *values);
