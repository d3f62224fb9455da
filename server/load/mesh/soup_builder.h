// What each format's reader uses to put its faces into a soup.
#pragma once

#include "load/mesh/face.h"
#include "load/mesh/named_costs.h"
#include "load/mesh/soup.h"
#include "load/mesh/transform.h"
#include "shared/geometry/cost.h"

struct soup_builder {
    const struct soup_request *request;
    struct soup *soup;
    struct error *error;
    // This takes the file's space to the world's millimetres.
    struct transform root;
    struct face_cutter cutter;
    struct named_costs names;
    // A reader sets this to the cost of the faces that it adds next.
    int32_t cost;
    // The triangles depend on more than the request's text.
    bool has_read_other_files;
};

struct face_sides {
    // A mirrored face runs clockwise as seen from its front.
    bool is_mirrored;
    bool is_double_sided;
};

void soup_builder_init(struct soup_builder *builder, const struct soup_request *request,
                       struct soup *soup, struct error *error);
void soup_builder_finish(struct soup_builder *builder);

// Fails unless the soup has room for this many more triangles.
bool soup_check_room(const struct soup_builder *builder, int64_t triangle_count);

// Transforms a vertex into the world, and rounds it. Fails if it lies beyond the world's limits.
bool soup_place(const struct soup_builder *builder, const struct transform *transform,
                const double vertex[3], struct point3 *corner);

// The caller has checked that there is room for the face's `count - 2` triangles.
bool soup_add_face(struct soup_builder *builder, const struct point3 *corners, size_t count,
                   struct face_sides sides);
