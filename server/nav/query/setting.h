// What the stages of one query share: the world as it sees it, and their common working space.
#pragma once

#include "nav/corners/router.h"
#include "nav/links/deck.h"
#include "nav/objects/detour.h"
#include "nav/objects/nearest.h"

struct setting {
    struct atlas *atlas;
    struct gates gates;
    // The ground with the dynamic objects, with the static ones, and with none.
    struct view view;
    struct view statics;
    struct view bare;
    struct router router;
    struct detour detour;
    struct nearest nearest;
    struct standing standing;
    struct deck deck;
    waypoint_array route;
    waypoint_array walk;
};

void setting_init(struct setting *setting, struct atlas *atlas, struct object_hash *objects,
                  struct object_hash *statics);
void setting_finish(struct setting *setting);

// Takes the objects as they now stand. `passable` and the walker's closed links are borrowed.
void setting_open(struct setting *setting, const struct nav_walker *walker, const bool *passable);

// The work done since it was opened.
static inline int64_t setting_steps(const struct setting *setting)
{
    return (setting->view.ticks + setting->bare.ticks) / TICKS_PER_STEP + setting->router.steps;
}

// Walks round the objects on the setting's route, which is all on the ground.
enum detour_result setting_detour(struct setting *setting);
