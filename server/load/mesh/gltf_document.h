// A parsed glTF or GLB file, and the helpers with which its parts are read.
#pragma once

#include "load/file.h"
#include "shared/cli/field.h"

#define GLTF_DRACO "KHR_draco_mesh_compression"
#define GLTF_MESHOPT "EXT_meshopt_compression"
#define GLTF_KHRONOS_MESHOPT "KHR_meshopt_compression"
#define GLTF_INSTANCING "EXT_mesh_gpu_instancing"
#define GLTF_VISIBILITY "KHR_node_visibility"

// The lists point at `root`, so a document must not move.
struct gltf_document {
    const char *path;
    // This points into the file's text. It is empty unless a GLB file has a binary chunk.
    file_text binary;
    struct field root;
    struct field nodes;
    struct field meshes;
    struct field materials;
    struct field skins;
    struct field accessors;
    struct field views;
    struct field buffers;
    // Bytes that had to be read or decoded are kept here, at the index of their owner.
    file_text *buffer_bytes;
    file_text *view_bytes;
    file_text *accessor_bytes;
    // This is the total size of those bytes.
    int64_t byte_count;
    // A buffer has been read from a file of its own.
    bool has_read_other_files;
};

// The caller finishes the document whether or not this succeeds.
bool gltf_document_init(struct gltf_document *document, const char *path, const file_text *text,
                        struct error *error);
void gltf_document_finish(struct gltf_document *document);

// Adds to the document's `byte_count`, before that many bytes are allocated for `owner`.
bool gltf_spend_bytes(struct gltf_document *document, struct field owner, int64_t count);

// Finds the item of `list` whose index is `number`, and checks that it is an object.
bool gltf_follow(struct field number, const struct field *list, struct field *item);

// Both leave their result alone if the key is absent.
bool gltf_optional_integer(struct field owner, const char *key, int32_t max, int32_t *value);
bool gltf_optional_floats(struct field owner, const char *key, size_t count, float *values);
