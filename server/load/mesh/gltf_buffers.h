// Finds the bytes of a glTF buffer view: in the GLB file, a data URI or a file that the buffer
// names, and decoded if meshopt compressed them. A buffer that no geometry needs is never opened.
#pragma once

#include "load/mesh/gltf_document.h"

struct gltf_view {
    size_t index;
    // The bytes last as long as the document.
    const uint8_t *bytes;
    int32_t length;
    // This is 0 if the items are packed tightly.
    int32_t stride;
};

// Reads the view whose index is `number`.
bool gltf_read_view(struct gltf_document *document, struct field number, struct gltf_view *view);
