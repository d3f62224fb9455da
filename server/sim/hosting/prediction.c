#include "sim/hosting/prediction.h"

#include "proto/tiles.h"
#include "sim/core/context.h"

bool prediction_describe(const struct sim *sim, uint32_t peer, uint32_t id,
                         struct message_prediction *terms)
{
    const struct character *character = characters_find(&sim->characters, id);
    if (!character || character->owner != peer || character->paths.count == 0) {
        return false;
    }
    if (!character->is_ghost) {
        terms->speed_mm_s = character->speed_mm_s;
    }
    terms->character = id;
    terms->is_world_solid = !sim->world->is_passable;
    terms->omits_statics = !nav_bakes_static_objects(sim->nav);
    return true;
}

bool prediction_pack_tile(const struct sim *sim, const struct message_tile *name, int32_t range_mm,
                          byte_array *contents)
{
    const struct character *character = characters_find(&sim->characters, name->character);
    struct point2 at = xz_of(path_queue_position(&character->paths, sim->now_ms));
    if (bounds_distance_squared(ground_tile_bounds(name->column, name->row), at) >
        (int64_t)range_mm * range_mm) {
        return false;
    }
    struct nav_agent agent = character_agent(character);
    struct ground_tile tile = {.column = name->column, .row = name->row};
    if (nav_cut_tile(sim->nav, &agent, &tile)) {
        tile_pack(contents, &tile);
    }
    if (contents->count > PROTO_TILE_LIMIT) {
        contents->count = 0;
    }
    ground_tile_finish(&tile);
    return true;
}
