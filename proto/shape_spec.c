#include "proto/shape_spec.h"

#include <string.h>

struct shape_spec shape_spec_of(const struct shape *shape)
{
    if (!shape) {
        return (struct shape_spec){.kind = SHAPE_SPEC_NONE};
    }
    if (shape->kind == SHAPE_OUTLINE) {
        return (struct shape_spec){
            .kind = SHAPE_SPEC_OUTLINE,
            .size_mm = {0, shape->size_mm.y, 0},
            .outline = shape->outline.items,
            .outline_count = shape->outline.count,
        };
    }
    enum shape_spec_kind kind = shape->kind == SHAPE_BOX ? SHAPE_SPEC_BOX : SHAPE_SPEC_CYLINDER;
    return (struct shape_spec){.kind = kind, .size_mm = shape->size_mm};
}

struct shape *shape_spec_create_shape(const struct shape_spec *form, struct error *error)
{
    switch (form->kind) {
    case SHAPE_SPEC_BOX:
        return shape_create_box(form->size_mm, error);
    case SHAPE_SPEC_CYLINDER:
        return shape_create_cylinder(form->size_mm.x, form->size_mm.y, error);
    case SHAPE_SPEC_OUTLINE:
        return shape_create_outline(form->outline, form->outline_count, form->size_mm.y, error);
    default:
        error_set(error, "there is no shape");
        return NULL;
    }
}

bool shape_spec_equal(const struct shape_spec *a, const struct shape_spec *b)
{
    if (a->kind != b->kind) {
        return false;
    }
    if (a->kind != SHAPE_SPEC_OUTLINE) {
        return a->kind == SHAPE_SPEC_NONE || point3_equal(a->size_mm, b->size_mm);
    }
    return a->size_mm.y == b->size_mm.y && a->outline_count == b->outline_count &&
           memcmp(a->outline, b->outline, a->outline_count * sizeof *a->outline) == 0;
}
