#include "nav/query/context.h"

void context_init(struct query_context *context, const struct baked_level *level,
                  struct terrain *terrain, const struct obstacle_set *obstacles,
                  const struct obstacle_set *statics)
{
    struct world_view bare = {
        .terrain = terrain,
        .budget = &context->budget,
        .headroom_mm = level->world->height_mm,
    };
    context->level = level;
    context->terrain = terrain;
    context->view = bare;
    context->view.set = obstacles;
    context->statics = bare;
    context->statics.set = statics;
    context->bare = bare;
    view_open(&context->statics, NULL);
}

void context_finish(struct query_context *context)
{
    view_finish(&context->view);
    view_finish(&context->statics);
    view_finish(&context->bare);
    detour_finish(&context->detour);
    nearest_finish(&context->nearest);
    exit_search_finish(&context->exit_search);
    link_scratch_finish(&context->link_scratch);
    ARRAY_FREE(context->route);
    ARRAY_FREE(context->walk);
    ARRAY_FREE(context->cast_nodes);
    ARRAY_FREE(context->cast_visits);
    ARRAY_FREE(context->line_links);
    ARRAY_FREE(context->point_links);
}

void context_open(struct query_context *context, const struct nav_agent *agent,
                  const bool *passable)
{
    context->filter = query_filter_of(agent, passable);
    view_open(&context->view, agent);
    context->budget = BUDGET_UNLIMITED;
}

enum detour_result context_detour(struct query_context *context)
{
    context->walk.count = 0;
    ARRAY_PUSH(context->walk, context->route.items[0]);
    return detour_run(&context->detour, &context->view, context->route.items, context->route.count,
                      &context->walk);
}
