#include "nav/query/setting.h"

void setting_init_land(struct setting *setting, const struct land *land,
                       struct object_hash *objects, struct object_hash *statics)
{
    struct view bare = {
        .terrain = land->terrain,
        .budget = &setting->budget,
        .headroom_mm = land->world->height_mm,
    };
    *setting = (struct setting){.land = *land, .view = bare, .statics = bare, .bare = bare};
    setting->view.hash = objects;
    setting->statics.hash = statics;
    view_open(&setting->statics, NULL);
}

static uint32_t island_in_atlas(const void *context, uint32_t cell)
{
    const struct atlas *atlas = context;
    return atlas->islands[atlas->ground.parts[cell]];
}

void setting_init(struct setting *setting, struct atlas *atlas, struct object_hash *objects,
                  struct object_hash *statics)
{
    struct land land = {
        .world = atlas->world,
        .terrain = &atlas->ground.terrain,
        .links = &atlas->links,
        .single_floor = atlas->ground.single_floor,
        .island_of = island_in_atlas,
        .context = atlas,
    };
    setting_init_land(setting, &land, objects, statics);
    setting->atlas = atlas;
    router_init(&setting->router, atlas, &setting->budget);
}

void setting_finish(struct setting *setting)
{
    view_finish(&setting->view);
    view_finish(&setting->statics);
    view_finish(&setting->bare);
    router_finish(&setting->router);
    detour_finish(&setting->detour);
    nearest_finish(&setting->nearest);
    exit_search_finish(&setting->exit_search);
    standing_finish(&setting->standing);
    deck_finish(&setting->deck);
    ARRAY_FREE(setting->route);
    ARRAY_FREE(setting->walk);
    ARRAY_FREE(setting->cast_nodes);
    ARRAY_FREE(setting->cast_marks);
    ARRAY_FREE(setting->line_links);
    ARRAY_FREE(setting->point_links);
}

void setting_open(struct setting *setting, const struct nav_agent *agent, const bool *passable)
{
    setting->gates = (struct gates){passable, agent->closed_links, agent->closed_link_count};
    view_open(&setting->view, agent);
    setting->budget = BUDGET_UNLIMITED;
}

enum detour_result setting_detour(struct setting *setting)
{
    setting->walk.count = 0;
    ARRAY_PUSH(setting->walk, setting->route.items[0]);
    return detour_run(&setting->detour, &setting->view, setting->route.items, setting->route.count,
                      &setting->walk);
}
