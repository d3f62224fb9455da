// Decodes meshes that Draco compressed. This is the C face of its C++ library.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct draco_mesh;

// Reads only the header, and returns the triangles that decoding would allocate for, or a third of
// the vertices if that is more. Returns -1 if this is not a mesh in bitstream 2.2, as glTF's are.
int64_t draco_measure(const uint8_t *bytes, size_t length);

// Returns NULL if the data is damaged.
struct draco_mesh *draco_mesh_create(const uint8_t *bytes, size_t length);
void draco_mesh_destroy(struct draco_mesh *mesh);

// Both return items that last as long as the mesh, in little-endian order, and set their count.
// The first gives three 32-bit indices for each triangle. The second gives `width` floats for each
// vertex, or NULL if no attribute has that id and width.
const uint8_t *draco_mesh_indices(struct draco_mesh *mesh, int32_t *count);
const uint8_t *draco_mesh_attribute(struct draco_mesh *mesh, int32_t id, int32_t width,
                                    int32_t *count);

#ifdef __cplusplus
}
#endif
