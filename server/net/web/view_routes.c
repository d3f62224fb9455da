#include "net/web/view_routes.h"

#include "nav/zones/cells.h"
#include "net/web/level_json.h"
#include "shared/cli/output.h"

enum {
    // A step is about a microsecond. Explaining a harder query is not worth a late tick.
    EXPLAIN_BUDGET_STEPS = 20 * 1000,
    TRIANGLE_LIMIT = 1000 * 1000,
    TRIANGLE_BYTES = 3 * 3 * 4,
    // The search for near misses holds up the loop, so a server refuses it on a larger level.
    SURVEY_CELL_LIMIT = 20 * 1000,
    SURVEY_TRIANGLE_LIMIT = 100 * 1000,
};

static const char BINARY[] = "application/octet-stream";

static void write_level(const struct view_routes *view_routes, struct http_response *response)
{
    // A player may learn of a dynamic object only through its view.
    json_t *level = level_json(view_routes->world, view_routes->name, !view_routes->serves_players);
    // The editor bakes nothing before it has to, and draws no zones.
    int32_t radius_mm = sim_usable_radius_mm(view_routes->world->radii_mm.items[0]);
    bool has_zones =
        view_routes->serves_players && nav_report(view_routes->nav, radius_mm).zones > 0;
    json_object_set_new(level, "zone", json_integer(has_zones ? ZONE_SIDE : 0));
    http_reply_json(response, level);
}

static const char *argument_or_empty(const struct http_request *request, const char *name)
{
    const char *text = http_argument(request, name);
    return text ? text : "";
}

// Responds with a byte for each cell that is shown, row by row.
static void reply_grid(const struct world_grid *grid, struct http_response *response)
{
    size_t stride = (size_t)level_grid_stride(grid);
    size_t columns = ((size_t)grid->columns - 1) / stride + 1;
    size_t rows = ((size_t)grid->rows - 1) / stride + 1;
    uint8_t *cells = memory_alloc(columns, rows);
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *source = grid->cells + row * stride * (size_t)grid->columns;
        for (size_t column = 0; column < columns; column++) {
            cells[row * columns + column] = source[column * stride];
        }
    }
    http_reply_owned(response, BINARY, cells, columns * rows);
}

// Writes three corners as little-endian millimetres, and returns the end of what it wrote.
static uint8_t *put_triangle(uint8_t *next, const struct point3 corners[3])
{
    for (size_t corner = 0; corner < 3; corner++) {
        const int32_t coordinates[] = {corners[corner].x, corners[corner].y, corners[corner].z};
        for (size_t i = 0; i < COUNT_OF(coordinates); i++) {
            for (unsigned shift = 0; shift < 32; shift += 8) {
                *next++ = (uint8_t)((uint32_t)coordinates[i] >> shift);
            }
        }
    }
    return next;
}

// Upward triangles come first, so that a mesh which is too large loses its walls first.
static void reply_mesh(const struct world_mesh *mesh, struct http_response *response)
{
    size_t count = (size_t)min_i64((int64_t)mesh_triangle_count(mesh), TRIANGLE_LIMIT);
    uint8_t *data = memory_alloc(count, TRIANGLE_BYTES);
    uint8_t *next = data;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < mesh->corners.count && next < data + count * TRIANGLE_BYTES;
             i += 3) {
            const struct point3 *corners = &mesh->corners.items[i];
            bool is_upward = turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) > 0;
            next = is_upward == (pass == 0) ? put_triangle(next, corners) : next;
        }
    }
    http_reply_owned(response, BINARY, data, count * TRIANGLE_BYTES);
}

// Part 0 is the level, and the pieces of its ground follow.
static void write_part(const struct view_routes *view_routes, size_t part,
                       struct http_response *response)
{
    const struct world_ground *ground =
        part > 0 ? &view_routes->world->ground.items[part - 1] : NULL;
    if (!ground) {
        write_level(view_routes, response);
    } else if (ground->kind == GROUND_GRID) {
        reply_grid(&ground->grid, response);
    } else if (ground->kind == GROUND_MESH) {
        reply_mesh(ground->mesh, response);
    } else {
        http_reply_text(response, HTTP_NOT_FOUND, "that piece is given whole in the level");
    }
}

static void reply_part(struct view_routes *view_routes, size_t part, struct http_response *response)
{
    if (!view_routes->serves_players) {
        write_part(view_routes, part, response);
        return;
    }
    while (view_routes->cache.count <= part) {
        ARRAY_PUSH(view_routes->cache, (struct http_response){0});
    }
    struct http_response *cached = &view_routes->cache.items[part];
    if (!cached->type) {
        write_part(view_routes, part, cached);
    }
    *response = *cached;
    response->owned = NULL;
}

void view_reply_level(void *context, const struct http_request *request,
                      struct http_response *response)
{
    (void)request;
    reply_part(context, 0, response);
}

void view_reply_ground(void *context, const struct http_request *request,
                       struct http_response *response)
{
    struct view_routes *view_routes = context;
    int32_t last = (int32_t)view_routes->world->ground.count - 1;
    int32_t index = 0;
    struct error error;
    if (integer_parse(argument_or_empty(request, "piece"), 0, last, &index, &error)) {
        reply_part(view_routes, (size_t)index + 1, response);
    } else {
        error_prefix(&error, "piece");
        http_reply_text(response, HTTP_BAD_REQUEST, error.text);
    }
}

// Rounds up to one of the world's radii, so that no request can make a server bake.
static bool read_radius(const struct view_routes *view_routes, const struct http_request *request,
                        int32_t *radius_mm, struct error *error)
{
    const struct world *world = view_routes->world;
    double radius = 0;
    int32_t wanted_mm = 0;
    if (!number_parse(argument_or_empty(request, "radius"), &radius, error) ||
        !milli_from_number(radius, 0, RADIUS_LIMIT_MM, &wanted_mm, error)) {
        return error_prefix(error, "radius");
    }
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        int32_t listed_mm = world->radii_mm.items[i];
        *radius_mm = view_routes->serves_players ? sim_usable_radius_mm(listed_mm) : listed_mm;
        if (*radius_mm >= wanted_mm) {
            return nav_prepare(view_routes->nav, *radius_mm, error);
        }
    }
    return error_set(error, "radius: the world has none so large");
}

static void reply_cells(void *context, const struct http_request *request,
                        struct http_response *response)
{
    const struct view_routes *view_routes = context;
    struct error error;
    int32_t radius_mm = 0;
    if (!read_radius(view_routes, request, &radius_mm, &error)) {
        http_reply_text(response, HTTP_BAD_REQUEST, error.text);
        return;
    }
    size_t count = nav_report(view_routes->nav, radius_mm).cells;
    if (count > TRIANGLE_LIMIT) {
        http_reply_text(response, HTTP_UNAVAILABLE, "the mesh has too many cells to show");
        return;
    }
    uint8_t *data = memory_alloc(count, TRIANGLE_BYTES);
    uint8_t *next = data;
    for (size_t i = 0; i < count; i++) {
        struct nav_cell cell = nav_cell(view_routes->nav, radius_mm, i);
        next = put_triangle(next, cell.corners);
    }
    http_reply_owned(response, BINARY, data, count * TRIANGLE_BYTES);
}

static bool is_quick_to_survey(const struct view_routes *view_routes, int32_t radius_mm)
{
    const struct world *world = view_routes->world;
    size_t triangles = 0;
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        triangles += mesh ? mesh_triangle_count(mesh) : 0;
    }
    return triangles <= SURVEY_TRIANGLE_LIMIT &&
           nav_report(view_routes->nav, radius_mm).cells <= SURVEY_CELL_LIMIT;
}

// Returns a new reference. A server's level never changes, so it searches once for each radius.
static json_t *misses_at(struct view_routes *view_routes, int32_t radius_mm)
{
    for (size_t i = 0; i < view_routes->misses.count; i++) {
        if (view_routes->misses.items[i].radius_mm == radius_mm) {
            return json_incref(view_routes->misses.items[i].list);
        }
    }
    json_t *list = view_routes->find_misses(view_routes->world, view_routes->nav, radius_mm);
    if (view_routes->serves_players) {
        ARRAY_PUSH(view_routes->misses, (struct found_misses){radius_mm, json_incref(list)});
    }
    return list;
}

static void reply_misses(void *context, const struct http_request *request,
                         struct http_response *response)
{
    struct view_routes *view_routes = context;
    struct error error;
    int32_t radius_mm = 0;
    if (!view_routes->find_misses) {
        http_reply_text(response, HTTP_NOT_FOUND, "this server does not look for near misses");
    } else if (!read_radius(view_routes, request, &radius_mm, &error)) {
        http_reply_text(response, HTTP_BAD_REQUEST, error.text);
    } else if (view_routes->serves_players && !is_quick_to_survey(view_routes, radius_mm)) {
        http_reply_text(response, HTTP_UNAVAILABLE,
                        "the level is too large to search for near misses while it is served; use "
                        "`wend check`");
    } else {
        http_reply_json(response, misses_at(view_routes, radius_mm));
    }
}

static json_t *points_json(const point3_array *points)
{
    return output_points(points->items, points->count);
}

// Lists both ends of each segment in one flat array.
static json_t *segments_json(const nav_segments *segments)
{
    json_t *ends = json_array();
    for (size_t i = 0; i < segments->count; i++) {
        json_array_append_new(ends, output_point(segments->items[i].from));
        json_array_append_new(ends, output_point(segments->items[i].to));
    }
    return ends;
}

static json_t *explanation_json(const struct nav_path *path, const struct nav_explanation *why)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "status",
                     path_status_name(sim_path_status(path->status)), "points",
                     points_json(&path->points), "route", points_json(&why->route), "merged",
                     segments_json(&why->merged), "impassable", segments_json(&why->impassable));
}

static bool read_point(const struct http_request *request, const char *name, struct point3 *point,
                       struct error *error)
{
    return point_parse(argument_or_empty(request, name), point, error) ||
           error_prefix(error, "%s", name);
}

void view_reply_explanation(void *context, const struct http_request *request,
                            struct http_response *response)
{
    const struct view_routes *view_routes = context;
    struct nav_explanation why = {0};
    struct nav_request query = {.explanation = &why};
    struct nav_path path = {0};
    struct error error;
    if (!read_point(request, "from", &query.from, &error) ||
        !read_point(request, "to", &query.to, &error) ||
        !read_radius(view_routes, request, &query.agent.radius_mm, &error)) {
        http_reply_text(response, HTTP_BAD_REQUEST, error.text);
    } else if (nav_plan(view_routes->nav, &query,
                        view_routes->serves_players ? EXPLAIN_BUDGET_STEPS : NAV_UNLIMITED,
                        &path)) {
        http_reply_json(response, explanation_json(&path, &why));
    } else {
        http_reply_text(response, HTTP_UNAVAILABLE, "that path takes too long to explain");
    }
    nav_path_finish(&path);
    nav_explanation_finish(&why);
}

void view_routes_add(struct http *http, struct view_routes *view_routes)
{
    const struct http_route routes[] = {
        {"/view/level", view_reply_level, view_routes, .min_trust = TRUST_ALLOWED,
         .right = HTTP_FOR_CLIENTS},
        {"/view/ground", view_reply_ground, view_routes, .min_trust = TRUST_ALLOWED,
         .right = HTTP_FOR_CLIENTS},
        {"/view/cells", reply_cells, view_routes, .min_trust = TRUST_LOCAL,
         .right = HTTP_FOR_SEE_ALL},
        {"/view/misses", reply_misses, view_routes, .min_trust = TRUST_LOCAL,
         .right = HTTP_FOR_SEE_ALL},
        {"/view/explain", view_reply_explanation, view_routes, .min_trust = TRUST_LOCAL,
         .right = HTTP_FOR_SEE_ALL},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        http_add_route(http, routes[i]);
    }
}

void view_routes_finish(struct view_routes *view_routes)
{
    for (size_t i = 0; i < view_routes->cache.count; i++) {
        free(view_routes->cache.items[i].owned);
    }
    ARRAY_FREE(view_routes->cache);
    for (size_t i = 0; i < view_routes->misses.count; i++) {
        json_decref(view_routes->misses.items[i].list);
    }
    ARRAY_FREE(view_routes->misses);
}
