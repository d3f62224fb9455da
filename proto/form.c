#include "proto/form.h"

#include <string.h>

struct form form_of_shape(const struct shape *shape)
{
    if (!shape) {
        return (struct form){.kind = FORM_NONE};
    }
    if (shape->kind == SHAPE_OUTLINE) {
        return (struct form){
            .kind = FORM_OUTLINE,
            .size_mm = {0, shape->size_mm.y, 0},
            .outline = shape->outline.items,
            .outline_count = shape->outline.count,
        };
    }
    enum form_kind kind = shape->kind == SHAPE_BOX ? FORM_BOX : FORM_CYLINDER;
    return (struct form){.kind = kind, .size_mm = shape->size_mm};
}

struct shape *form_create_shape(const struct form *form, struct error *error)
{
    switch (form->kind) {
    case FORM_BOX:
        return shape_create_box(form->size_mm, error);
    case FORM_CYLINDER:
        return shape_create_cylinder(form->size_mm.x, form->size_mm.y, error);
    case FORM_OUTLINE:
        return shape_create_outline(form->outline, form->outline_count, form->size_mm.y, error);
    default:
        error_set(error, "there is no shape");
        return NULL;
    }
}

bool form_equal(const struct form *a, const struct form *b)
{
    if (a->kind != b->kind) {
        return false;
    }
    if (a->kind != FORM_OUTLINE) {
        return a->kind == FORM_NONE || point3_equal(a->size_mm, b->size_mm);
    }
    return a->size_mm.y == b->size_mm.y && a->outline_count == b->outline_count &&
           memcmp(a->outline, b->outline, a->outline_count * sizeof *a->outline) == 0;
}
