// Query handles, through which several threads plan on one `nav`.
#include "nav/nav_state.h"

struct nav_query {
    const struct nav *nav;
    // The generation of `nav` for which `by_radius` was made.
    uint64_t generation;
    // The working space for each of the radii, or NULL until it is needed.
    ARRAY(struct path_query *) by_radius;
};

static void free_working_space(struct nav_query *handle)
{
    for (size_t i = 0; i < handle->by_radius.count; i++) {
        if (handle->by_radius.items[i]) {
            query_finish(handle->by_radius.items[i]);
            free(handle->by_radius.items[i]);
        }
    }
    ARRAY_FREE(handle->by_radius);
}

static struct path_query *working_space(struct nav_query *handle, int32_t radius_mm)
{
    const struct nav_radius *radius = nav_prepared_radius(handle->nav, radius_mm);
    while (handle->by_radius.count <= radius->index) {
        ARRAY_PUSH(handle->by_radius, NULL);
    }
    struct path_query **query = &handle->by_radius.items[radius->index];
    if (!*query) {
        *query = memory_alloc(1, sizeof **query);
        query_init(*query, radius->level, &radius->obstacles, &radius->statics);
    }
    return *query;
}

struct nav_query *nav_query_create(struct nav *nav)
{
    if (!nav->is_shared) {
        nav->is_shared = true;
        grids_refresh(&nav->grids);
    }
    struct nav_query *handle = memory_alloc(1, sizeof *handle);
    handle->nav = nav;
    return handle;
}

void nav_query_destroy(struct nav_query *handle)
{
    if (handle) {
        free_working_space(handle);
        free(handle);
    }
}

void nav_query_plan(struct nav_query *handle, const struct nav_request *request,
                    struct nav_path *path)
{
    if (handle->generation != handle->nav->generation) {
        free_working_space(handle);
        handle->generation = handle->nav->generation;
    }
    struct path_query *query = working_space(handle, request->agent.radius_mm);
    query_begin(query, request, handle->nav->passable.items);
    query_answer(query, path);
    path->steps = budget_spent_steps(&query->context.budget);
}
