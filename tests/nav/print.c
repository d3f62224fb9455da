#include "print.h"

static const char *comma(size_t index)
{
    return index > 0 ? "," : "";
}

void print_point(FILE *out, struct point3 point)
{
    fprintf(out, "[%.10g,%.10g,%.10g]", point.x / 1e3, point.y / 1e3, point.z / 1e3);
}

static void print_ring(FILE *out, const point2_array *ring)
{
    fputc('[', out);
    for (size_t i = 0; i < ring->count; i++) {
        fprintf(out, "%s[%.10g,%.10g]", comma(i), ring->items[i].x / 1e3, ring->items[i].z / 1e3);
    }
    fputc(']', out);
}

static void print_shape(FILE *out, const struct shape *shape)
{
    if (shape->kind == SHAPE_BOX) {
        fputs("\"box\":", out);
        print_point(out, shape->size_mm);
    } else if (shape->kind == SHAPE_CYLINDER) {
        fprintf(out, "\"cylinder\":{\"radius\":%g,\"height\":%g}", shape->size_mm.x / 1e3,
                shape->size_mm.y / 1e3);
    } else {
        fputs("\"outline\":", out);
        print_ring(out, &shape->outline);
        fprintf(out, ",\"height\":%g", shape->size_mm.y / 1e3);
    }
}

static void print_pose(FILE *out, struct point3 at, int32_t yaw_mdeg)
{
    fputs("\"at\":", out);
    print_point(out, at);
    fprintf(out, ",\"yaw\":%.10g", yaw_mdeg / 1e3);
}

void print_obstacle(FILE *out, const struct obstacle *obstacle)
{
    print_shape(out, obstacle->shape);
    fputc(',', out);
    print_pose(out, obstacle->at, obstacle->yaw_mdeg);
}

static void print_grid(FILE *out, const struct world_grid *grid, int32_t y)
{
    size_t printed = 0;
    for (int32_t row = 0; row < grid->rows; row++) {
        int32_t start = 0;
        for (int32_t column = 0; column <= grid->columns; column++) {
            if (column < grid->columns && grid->cells[row * grid->columns + column]) {
                continue;
            }
            if (column > start) {
                int32_t z = grid->origin.z + row * grid->cell_mm;
                fprintf(out, "%s{\"rect\":[%.10g,%.10g,%.10g,%.10g],\"y\":%g}", comma(printed++),
                        (grid->origin.x + start * grid->cell_mm) / 1e3, z / 1e3,
                        (grid->origin.x + column * grid->cell_mm) / 1e3, (z + grid->cell_mm) / 1e3,
                        y / 1e3);
            }
            start = column + 1;
        }
    }
}

static void print_piece(FILE *out, const struct world_ground *piece)
{
    if (piece->kind == GROUND_GRID) {
        print_grid(out, &piece->grid, piece->y);
        return;
    }
    fputs("{\"polygon\":", out);
    print_ring(out, &piece->rings.items[0]);
    fputs(",\"holes\":[", out);
    for (size_t i = 1; i < piece->rings.count; i++) {
        fputs(comma(i - 1), out);
        print_ring(out, &piece->rings.items[i]);
    }
    fprintf(out, "],\"y\":%g}", piece->y / 1e3);
}

static void print_edge(FILE *out, struct world_edge edge)
{
    static const char *const sides[] = {"none", "left", "right", "both"};
    fprintf(out, "{\"from\":%u,\"to\":%u,\"bypass\":\"%s\",\"bypass_width\":%g%s%s", edge.from,
            edge.to, sides[edge.bypass], edge.bypass_width_mm / 1e3,
            edge.passable ? "" : ",\"passable\":false", edge.one_way ? ",\"one_way\":true" : "");
    if (edge.max_radius_mm != INT32_MAX) {
        fprintf(out, ",\"max_radius\":%g", edge.max_radius_mm / 1e3);
    }
    fputc('}', out);
}

// A test's model has a shape or a graph, never both.
static void print_model(FILE *out, const struct world_model *model)
{
    if (model->shape) {
        print_shape(out, model->shape);
        return;
    }
    fputs("\"graph\":{\"nodes\":[", out);
    for (size_t i = 0; i < model->nodes.count; i++) {
        fputs(comma(i), out);
        print_point(out, model->nodes.items[i]);
    }
    fputs("],\"edges\":[", out);
    for (size_t i = 0; i < model->edges.count; i++) {
        fputs(comma(i), out);
        print_edge(out, model->edges.items[i]);
    }
    fputs("]}", out);
}

void print_world(FILE *out, const struct world *world)
{
    fputs("{\"ground\":[", out);
    for (size_t i = 0; i < world->ground.count; i++) {
        fputs(comma(i), out);
        print_piece(out, &world->ground.items[i]);
    }
    fputs("],\"models\":{", out);
    for (size_t i = 0; i < world->models.count; i++) {
        fprintf(out, "%s\"model-%zu\":{", comma(i), i);
        print_model(out, &world->models.items[i]);
        fputc('}', out);
    }
    fputs("},\"objects\":[", out);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        fprintf(out, "%s{\"id\":\"%s\",\"model\":\"model-%zu\",", comma(i), object->id,
                object->model);
        print_pose(out, object->at, object->yaw_mdeg);
        fputc('}', out);
    }
    fputs("]}\n", out);
}
