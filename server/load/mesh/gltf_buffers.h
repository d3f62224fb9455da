// Reads the binary parts of a glTF file: the GLB container, and embedded or external buffers.
#pragma once

#include "load/file.h"
#include "shared/cli/field.h"

struct gltf_file {
    const char *path;
    // Both point into the file's text. `binary` is empty unless a GLB file has that chunk.
    file_text json;
    file_text binary;
    // This is the total size of the buffers that have been embedded so far.
    size_t buffer_bytes;
};

bool gltf_file_open(struct gltf_file *file, const char *path, const file_text *text,
                    struct error *error);

// Makes a buffer hold its own bytes, as a data URI, and checks that it has as many as it claims.
bool gltf_embed_buffer(struct gltf_file *file, struct field buffer);
