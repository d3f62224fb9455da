#include "cli/svg/diagram.h"

#include "cli/svg/diagram_layers.h"
#include "shared/cli/files.h"
#include "shared/cli/output.h"

#include <sys/stat.h>

enum {
    // With more objects than this, labels would hide the map, so none is drawn.
    LABEL_LIMIT = 40,
    // With more paths than this, each is drawn thin and without its waypoints.
    BOLD_PATH_LIMIT = 20,
    // The view zooms in if the world is more than this many times as wide as the paths.
    CLOSE_UP_RATIO = 4,
    CLOSE_UP_BORDER_MM = 10 * 1000,
};

static struct bounds include_points(struct bounds bounds, const point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        bounds = bounds_include(bounds, xz_of(points->items[i]));
    }
    return bounds;
}

static int32_t longer_side(struct bounds bounds)
{
    return (int32_t)max_i64(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z);
}

static struct bounds whole_world(const struct world *world)
{
    struct bounds bounds = diagram_ground_bounds(world);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        for (uint32_t node = 0; node < world->models.items[object->model].nodes.count; node++) {
            bounds = bounds_include(bounds, xz_of(world_node(world, object, node)));
        }
    }
    return bounds;
}

static struct bounds choose_view(const struct diagram *diagram)
{
    struct bounds whole = whole_world(diagram->scene->world);
    if (diagram->path_count == 0) {
        return whole;
    }
    struct bounds close = bounds_around(xz_of(diagram->paths[0].from), 0);
    for (size_t i = 0; i < diagram->path_count; i++) {
        close = bounds_include(close, xz_of(diagram->paths[i].from));
        close = bounds_include(close, xz_of(diagram->paths[i].to));
        close = include_points(close, &diagram->paths[i].points);
    }
    close = include_points(close, &diagram->old_path);
    if (diagram->explanation) {
        close = include_points(close, &diagram->explanation->route);
        close = include_points(close, &diagram->explanation->walk);
    }
    int32_t side_mm = longer_side(close) + 2 * CLOSE_UP_BORDER_MM;
    if (side_mm < longer_side(whole) / CLOSE_UP_RATIO && bounds_meet(close, whole)) {
        return bounds_around(point2_between(close.min, close.max, 1, 2), side_mm / 2);
    }
    return bounds_union(whole, close);
}

static bool is_shown(const struct svg *svg, const struct obstacle *obstacle, int32_t margin_mm)
{
    return obstacle->shape && bounds_meet(svg->view, obstacle_bounds(obstacle, margin_mm));
}

static struct point2 corner_of(const struct obstacle *obstacle, size_t index)
{
    struct point2 offset = point2_rotate(obstacle->shape->outline.items[index], obstacle->yaw_mdeg);
    return point2_add(xz_of(obstacle->at), offset);
}

static void draw_shape(struct svg *svg, const struct obstacle *obstacle)
{
    if (!is_shown(svg, obstacle, 0)) {
        return;
    }
    svg_move(svg, corner_of(obstacle, 0));
    for (size_t i = 1; i < obstacle->shape->outline.count; i++) {
        svg_line(svg, corner_of(obstacle, i));
    }
    svg_close(svg);
}

static void draw_static_objects(struct svg *svg, const struct world *world)
{
    svg_begin(svg, STYLE_STATIC);
    for (size_t i = 0; i < world->objects.count; i++) {
        if (!world->objects.items[i].dynamic) {
            struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
            draw_shape(svg, &obstacle);
        }
    }
    svg_end(svg);
}

static void draw_dynamic_margins(struct svg *svg, const struct scene *scene, int32_t radius_mm)
{
    struct outline outline = {0};
    svg_begin(svg, STYLE_DYNAMIC_MARGIN);
    for (uint32_t id = 1; id < scene->objects.by_id.count && radius_mm > 0; id++) {
        const struct object *object = objects_get_dynamic(&scene->objects, id);
        if (!object || !is_shown(svg, &object->obstacle, radius_mm)) {
            continue;
        }
        outline_build(&outline, &object->obstacle, radius_mm);
        for (size_t j = 0; j < outline.pieces.count; j++) {
            const struct outline_piece *piece = &outline.pieces.items[j];
            svg_ring(svg, outline.points.items + piece->first, piece->count);
        }
    }
    svg_end(svg);
    outline_finish(&outline);
}

static void draw_dynamic_objects(struct svg *svg, const struct scene *scene)
{
    svg_begin(svg, STYLE_PATROL);
    for (uint32_t id = 1; id < scene->objects.by_id.count; id++) {
        const struct object *object = objects_get_dynamic(&scene->objects, id);
        if (!object) {
            continue;
        }
        svg_polyline(svg, &object->patrol.points);
        if (object->patrol.points.count > 2) {
            svg_close(svg);
        }
    }
    svg_end(svg);
    svg_begin(svg, STYLE_DYNAMIC);
    for (uint32_t id = 1; id < scene->objects.by_id.count; id++) {
        const struct object *object = objects_get_dynamic(&scene->objects, id);
        if (object) {
            draw_shape(svg, &object->obstacle);
        }
    }
    svg_end(svg);
}

static void draw_edges(struct svg *svg, const struct scene *scene, bool passable)
{
    const struct world *world = scene->world;
    svg_begin(svg, passable ? STYLE_LINK : STYLE_IMPASSABLE);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        const struct object *current = objects_get(&scene->objects, (uint32_t)i + 1);
        for (size_t j = 0; j < model->edges.count; j++) {
            if (current->edges.items[j] != passable) {
                continue;
            }
            struct point2 from = xz_of(world_node(world, object, model->edges.items[j].from));
            struct point2 to = xz_of(world_node(world, object, model->edges.items[j].to));
            svg_move(svg, from);
            svg_line(svg, to);
            if (model->edges.items[j].one_way) {
                svg_arrow(svg, from, to);
            }
        }
    }
    svg_end(svg);
}

static void draw_graphs(struct svg *svg, const struct scene *scene)
{
    const struct world *world = scene->world;
    draw_edges(svg, scene, true);
    draw_edges(svg, scene, false);
    svg_begin(svg, STYLE_LINK_NODE);
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        for (uint32_t node = 0; node < world->models.items[object->model].nodes.count; node++) {
            svg_dot(svg, xz_of(world_node(world, object, node)));
        }
    }
    svg_end(svg);
}

struct diagram_label {
    struct bounds object;
    const char *text;
};

typedef ARRAY(struct diagram_label) label_array;

static void add_label(label_array *labels, const struct svg *svg, struct obstacle obstacle,
                      const char *id)
{
    // Ids that begin with '#' were generated by the loader, and mean nothing to the reader.
    if (is_shown(svg, &obstacle, 0) && id[0] != '#') {
        struct bounds object = bounds_around(corner_of(&obstacle, 0), 0);
        for (size_t i = 1; i < obstacle.shape->outline.count; i++) {
            object = bounds_include(object, corner_of(&obstacle, i));
        }
        ARRAY_PUSH(*labels, (struct diagram_label){object, id});
    }
}

static void draw_labels(struct svg *svg, const struct scene *scene)
{
    const struct world *world = scene->world;
    label_array labels = {0};
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        if (!object->dynamic) {
            add_label(&labels, svg, world_obstacle(world, object), object->id);
        }
    }
    for (uint32_t id = 1; id < scene->objects.by_id.count; id++) {
        const struct object *object = objects_get_dynamic(&scene->objects, id);
        if (object) {
            add_label(&labels, svg, object->obstacle, object->name);
        }
    }
    for (size_t i = 0; i < labels.count && labels.count <= LABEL_LIMIT; i++) {
        svg_label(svg, labels.items[i].object, labels.items[i].text);
    }
    ARRAY_FREE(labels);
}

static void draw_dots(struct svg *svg, enum svg_style style, const struct point3 *points,
                      size_t count)
{
    svg_begin(svg, style);
    for (size_t i = 0; i < count; i++) {
        svg_dot(svg, xz_of(points[i]));
    }
    svg_end(svg);
}

static void draw_line(struct svg *svg, enum svg_style style, const point3_array *points)
{
    svg_begin(svg, style);
    svg_polyline(svg, points);
    svg_end(svg);
}

static void draw_segments(struct svg *svg, enum svg_style style, const nav_segments *segments)
{
    svg_begin(svg, style);
    for (size_t i = 0; i < segments->count; i++) {
        svg_move(svg, xz_of(segments->items[i].from));
        svg_line(svg, xz_of(segments->items[i].to));
    }
    svg_end(svg);
}

static void draw_explanation(struct svg *svg, const struct nav_explanation *explanation)
{
    draw_line(svg, STYLE_WALK, &explanation->walk);
    draw_segments(svg, STYLE_MERGED, &explanation->merged);
    draw_segments(svg, STYLE_IMPASSABLE, &explanation->impassable);
    draw_line(svg, STYLE_ROUTE, &explanation->route);
    draw_dots(svg, STYLE_CROSSING, explanation->crossings.items, explanation->crossings.count);
}

static void draw_paths(struct svg *svg, const struct diagram *diagram)
{
    bool bold = diagram->path_count <= BOLD_PATH_LIMIT;
    for (size_t i = 0; i < diagram->path_count; i++) {
        const struct diagram_path *path = &diagram->paths[i];
        draw_line(svg, bold ? STYLE_PATH : STYLE_THIN_PATH, &path->points);
        if (bold) {
            draw_dots(svg, STYLE_WAYPOINT, path->points.items, path->points.count);
            draw_dots(svg, STYLE_START, &path->from, 1);
            draw_dots(svg, STYLE_GOAL, &path->to, 1);
        }
    }
}

// A mark on another storey would seem to belong to this one.
static void draw_near_misses(struct svg *svg, const struct diagram *diagram,
                             const struct storey *storey)
{
    for (size_t i = diagram->near_miss_count; i > 0; i--) {
        struct point3 at = diagram->near_misses[i - 1];
        if (storey_shows_point(storey, at)) {
            draw_dots(svg, STYLE_NEAR_MISS, &at, 1);
            svg_mark_number(svg, xz_of(at), i);
        }
    }
}

static void write_caption(char *caption, size_t size, const struct diagram *diagram,
                          const struct storey *storey)
{
    char height[48] = "";
    if (storey->is_empty) {
        snprintf(height, sizeof height, ", no ground at y = %.15g", milli_to_number(storey->y));
    } else if (storey->hides_ground) {
        snprintf(height, sizeof height, ", storey at y = %.15g", milli_to_number(storey->y));
    }
    snprintf(caption, size, "%s (radius %.15g m%s)", diagram->caption,
             milli_to_number(diagram->radius_mm), height);
}

bool diagram_write(const struct diagram *diagram, const char *path, struct error *error)
{
    const struct scene *scene = diagram->scene;
    struct svg svg;
    svg_init(&svg, choose_view(diagram));
    struct storey storey;
    storey_init(&storey, diagram);
    if (storey.is_empty) {
        output_warn("wend", "--storey: there is no ground at y = %.15g", milli_to_number(storey.y));
    }
    if (scene->choice.planner == NAV_PLANNER_CORNERS) {
        diagram_draw_ground(&svg, &storey);
    } else {
        diagram_draw_cells(&svg, scene);
    }
    draw_dynamic_margins(&svg, scene, diagram->radius_mm);
    draw_static_objects(&svg, scene->world);
    draw_dynamic_objects(&svg, scene);
    draw_graphs(&svg, scene);
    if (diagram->path_count == 0) {
        draw_dots(&svg, STYLE_SPAWN, scene->world->spawns.items, scene->world->spawns.count);
    }
    draw_dots(&svg, STYLE_SPAWN, diagram->chosen_spawn,
              diagram->chosen_spawn && storey_shows_point(&storey, *diagram->chosen_spawn) ? 1 : 0);
    draw_near_misses(&svg, diagram, &storey);
    if (diagram->explanation) {
        diagram_draw_zones(&svg, scene, diagram->explanation);
        draw_explanation(&svg, diagram->explanation);
    }
    draw_line(&svg, STYLE_OLD_PATH, &diagram->old_path);
    draw_paths(&svg, diagram);
    if (diagram->contact) {
        draw_dots(&svg, STYLE_CONTACT, diagram->contact, 1);
    }
    if (diagram->explanation) {
        diagram_draw_wave(&svg, diagram->explanation);
    }
    draw_labels(&svg, scene);

    char caption[512];
    write_caption(caption, sizeof caption, diagram, &storey);
    storey_finish(&storey);
    return svg_save(&svg, file_base_name(diagram->title), caption, path, error);
}

bool diagram_would_overwrite(const char *svg_path, const char *input_path)
{
    struct stat output;
    struct stat input;
    return svg_path && input_path && stat(svg_path, &output) == 0 &&
           stat(input_path, &input) == 0 && S_ISREG(output.st_mode) &&
           output.st_dev == input.st_dev && output.st_ino == input.st_ino;
}
