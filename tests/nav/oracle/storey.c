#include "oracle/storey.h"

bool obstacle_reaches(const struct obstacle *obstacle, const struct world *world, double low,
                      double high)
{
    return obstacle->shape && obstacle->at.y < high + world->height_mm &&
           obstacle->at.y + obstacle->shape->size_mm.y > low;
}

static struct storey create(const struct world *world, int32_t y, const obstacle_array *dynamic,
                            int32_t radius_mm)
{
    struct storey storey = {.y = y};
    ARRAY_PUSH(storey.barriers, barrier_of_ground(world, y, radius_mm));
    for (size_t i = 0; i < world->objects.count; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (!world->objects.items[i].dynamic && obstacle_reaches(&obstacle, world, y, y)) {
            ARRAY_PUSH(storey.barriers, barrier_of_obstacle(&obstacle, radius_mm));
        }
    }
    storey.static_count = storey.barriers.count;
    for (size_t i = 0; i < dynamic->count; i++) {
        if (obstacle_reaches(&dynamic->items[i], world, y, y)) {
            ARRAY_PUSH(storey.barriers, barrier_of_obstacle(&dynamic->items[i], radius_mm));
        }
    }
    return storey;
}

storey_array storeys_create(const struct world *world, const obstacle_array *dynamic,
                            int32_t radius_mm)
{
    storey_array storeys = {0};
    for (size_t i = 0; i < world->ground.count; i++) {
        int32_t y = world->ground.items[i].y;
        bool known = false;
        for (size_t j = 0; j < storeys.count; j++) {
            known = known || storeys.items[j].y == y;
        }
        if (!known) {
            ARRAY_PUSH(storeys, create(world, y, dynamic, radius_mm));
        }
    }
    return storeys;
}

void storeys_finish(storey_array *storeys)
{
    for (size_t i = 0; i < storeys->count; i++) {
        for (size_t j = 0; j < storeys->items[i].barriers.count; j++) {
            barrier_finish(&storeys->items[i].barriers.items[j]);
        }
        ARRAY_FREE(storeys->items[i].barriers);
    }
    ARRAY_FREE(*storeys);
}

struct storey storey_static_part(const struct storey *storey)
{
    struct storey part = *storey;
    part.barriers.count = storey->static_count;
    return part;
}

bool storey_is_open(const struct storey *storey, struct line line)
{
    for (size_t i = 0; i < storey->barriers.count; i++) {
        if (!barrier_is_open(&storey->barriers.items[i], line)) {
            return false;
        }
    }
    return true;
}

bool storey_is_legal(const struct storey *storey, struct line line)
{
    for (size_t i = 0; i < storey->barriers.count; i++) {
        if (!barrier_is_legal(&storey->barriers.items[i], line)) {
            return false;
        }
    }
    return true;
}

void storey_list_candidates(const struct storey *storey, struct vec point, vec_array *candidates)
{
    line_array sides = {0};
    for (size_t i = 0; i < storey->barriers.count; i++) {
        const struct barrier *barrier = &storey->barriers.items[i];
        for (size_t j = 0; j < barrier->patches.count; j++) {
            const struct patch *patch = &barrier->patches.items[j];
            for (size_t k = 0; k < patch->count; k++) {
                // The other sides run to the barrier's own edge, under the neighbouring patches.
                if (k >= 1 && k + 2 <= patch->count) {
                    ARRAY_PUSH(sides, patch->sides[k]);
                }
            }
        }
    }
    ARRAY_PUSH(*candidates, point);
    for (size_t i = 0; i < sides.count; i++) {
        struct line side = sides.items[i];
        ARRAY_PUSH(*candidates, line_at(side, line_nearest(side, point)));
        for (size_t j = 0; j < i; j++) {
            double share = 0;
            if (line_meets(side, sides.items[j], &share)) {
                ARRAY_PUSH(*candidates, line_at(side, share));
            }
        }
    }
    ARRAY_FREE(sides);
}

double storey_distance_to_open(const struct storey *storey, struct vec from, bool in_sight)
{
    struct storey fixed = storey_static_part(storey);
    vec_array candidates = {0};
    storey_list_candidates(storey, from, &candidates);
    double best_mm = INFINITY;
    for (size_t i = 0; i < candidates.count; i++) {
        struct line way = {from, candidates.items[i]};
        if (line_length(way) < best_mm && storey_is_open(storey, spot(way.to)) &&
            (!in_sight || storey_is_open(&fixed, way))) {
            best_mm = line_length(way);
        }
    }
    ARRAY_FREE(candidates);
    return best_mm;
}
