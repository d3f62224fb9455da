// The public calls that bake a radius and find a path, with or without a query handle.
#include "embed/arguments.h"
#include "embed/handle.h"
#include "shared/base/sized.h"

#include <pthread.h>

enum {
    // Processors fetch their cache lines in pairs of up to this size.
    CACHE_LINE_PAIR_BYTES = 128
};

// Every query writes to its handle. One thread often creates all the handles, side by side in
// memory, so padding keeps them out of each other's cache lines.
struct wend_nav_query {
    char padding_before[CACHE_LINE_PAIR_BYTES];
    // Both are NULL if the planner's world could not be loaded.
    const struct scene *scene;
    struct nav_query *handle;
    struct error error;
    struct path_buffer buffer;
    char padding_after[CACHE_LINE_PAIR_BYTES];
};

// A planner's first query handle changes it, and several threads may each be creating one.
static pthread_mutex_t creating = PTHREAD_MUTEX_INITIALIZER;

static const enum wend_status STATUSES[] = {
    [NAV_REACHED] = WEND_STATUS_REACHED,
    [NAV_PARTIAL] = WEND_STATUS_PARTIAL,
    [NAV_NO_START] = WEND_STATUS_NO_START,
};

static bool read_radius(const struct scene *scene, double radius, int32_t *radius_mm,
                        struct error *error)
{
    if (radius == 0 || radius == WEND_NO_RADIUS) {
        *radius_mm = radius == 0 ? scene->world->default_radius_mm : 0;
        return true;
    }
    return argument_milli("radius", radius, 0, RADIUS_LIMIT_MM, radius_mm, error);
}

static bool read_request(const struct scene *scene, const struct wend_nav_request *given,
                         struct nav_request *request, struct error *error)
{
    struct wend_nav_request known;
    if (!sized_struct_read(&known, sizeof known, given, error)) {
        return false;
    }
    *request =
        (struct nav_request){.agent.filter = {known.keys, known.layer}, .exact = known.exact};
    return argument_point("from", known.from, &request->from, error) &&
           argument_point("to", known.to, &request->to, error) &&
           read_radius(scene, known.radius, &request->agent.radius_mm, error) &&
           (known.layer <= LAYER_LIMIT ||
            error_set(error, "layer: must be at most %d", LAYER_LIMIT));
}

bool wend_nav_bake(struct wend_nav *nav, double radius)
{
    int32_t radius_mm = 0;
    return handle_begin(nav) && read_radius(nav->scene, radius, &radius_mm, &nav->error) &&
           scene_prepare(nav->scene, radius_mm, &nav->error);
}

static const struct wend_nav_path *convert_path(struct path_buffer *buffer)
{
    const point3_array *points = &buffer->planned.points;
    buffer->points.count = 0;
    for (size_t i = 0; i < points->count; i++) {
        struct point3 at = points->items[i];
        ARRAY_PUSH(buffer->points, (struct wend_point){milli_to_number(at.x), milli_to_number(at.y),
                                                       milli_to_number(at.z)});
    }
    buffer->path = (struct wend_nav_path){
        .size = sizeof buffer->path,
        .status = STATUSES[buffer->planned.status],
        .length = milli_to_number(scene_length_mm(points->items, points->count)),
        .points = buffer->points.items,
        .point_count = buffer->points.count,
    };
    return &buffer->path;
}

void path_buffer_finish(struct path_buffer *buffer)
{
    nav_path_finish(&buffer->planned);
    ARRAY_FREE(buffer->points);
}

const struct wend_nav_path *wend_nav_find_route(struct wend_nav *nav, struct wend_point from,
                                                struct wend_point to, double radius, bool exact)
{
    struct wend_nav_request request = {sizeof request, exact, .from = from, .to = to,
                                       .radius = radius};
    return wend_nav_find_route_with(nav, &request);
}

const struct wend_nav_path *wend_nav_find_route_with(struct wend_nav *nav,
                                                     const struct wend_nav_request *request)
{
    struct nav_request wanted;
    if (!handle_begin(nav) || !read_request(nav->scene, request, &wanted, &nav->error) ||
        !scene_prepare(nav->scene, wanted.agent.radius_mm, &nav->error)) {
        return NULL;
    }
    nav_plan(nav->scene->nav, &wanted, NAV_UNLIMITED, &nav->buffer.planned);
    return convert_path(&nav->buffer);
}

struct wend_nav_query *wend_nav_query_create(struct wend_nav *nav)
{
    struct wend_nav_query *query = memory_alloc(1, sizeof *query);
    if (!nav->scene) {
        query->error = nav->error;
        return query;
    }
    query->scene = nav->scene;
    pthread_mutex_lock(&creating);
    query->handle = nav_query_create(nav->scene->nav);
    pthread_mutex_unlock(&creating);
    return query;
}

void wend_nav_query_destroy(struct wend_nav_query *query)
{
    if (query) {
        nav_query_destroy(query->handle);
        path_buffer_finish(&query->buffer);
        free(query);
    }
}

const char *wend_nav_query_error(const struct wend_nav_query *query)
{
    return query->error.text;
}

const struct wend_nav_path *wend_nav_query_find_route(struct wend_nav_query *query,
                                                      struct wend_point from, struct wend_point to,
                                                      double radius, bool exact)
{
    struct wend_nav_request request = {sizeof request, exact, .from = from, .to = to,
                                       .radius = radius};
    return wend_nav_query_find_route_with(query, &request);
}

const struct wend_nav_path *wend_nav_query_find_route_with(struct wend_nav_query *query,
                                                           const struct wend_nav_request *request)
{
    struct nav_request wanted;
    if (!query->scene || !read_request(query->scene, request, &wanted, &query->error)) {
        return NULL;
    }
    if (!nav_is_prepared(query->scene->nav, wanted.agent.radius_mm)) {
        error_set(&query->error, "radius: %g m is not baked; call wend_nav_bake first",
                  milli_to_number(wanted.agent.radius_mm));
        return NULL;
    }
    query->error.text[0] = '\0';
    nav_query_plan(query->handle, &wanted, &query->buffer.planned);
    return convert_path(&query->buffer);
}
