// Reads a world file's "areas", which give costs to any kind of ground.
#include "load/load_limits.h"
#include "load/sections.h"

static bool read_heights(struct field heights, struct world_area *area)
{
    int32_t mm[2] = {-COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM};
    if (heights.value && !field_coordinates(heights, "[low, high]", 2, mm)) {
        return false;
    }
    area->low_y = mm[0];
    area->high_y = mm[1];
    return mm[0] <= mm[1] || field_fail(heights, "the low height comes first, as in [low, high]");
}

bool load_open_cost(struct field field, const char *how_to_block, int32_t *cost)
{
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a number");
    }
    double number = json_number_value(field.value);
    if (number == 0) {
        return field_fail(field, "must be over 0; %s", how_to_block);
    }
    return (field_cost(field, cost) && *cost != 0) ||
           field_fail(field, "must be from %g to %d, not %g", 1.0 / COST_PLAIN,
                      COST_LIMIT / COST_PLAIN, number);
}

static bool read_area(struct field item, struct world_area *area)
{
    static const char *const keys[] = {"rect", "polygon", "cost", "y", NULL};
    struct field cost = field_key(&item, "cost");
    if (!field_object(item, keys)) {
        return false;
    }
    if (!field_key(&item, "rect").value == !field_key(&item, "polygon").value) {
        return field_fail(item, "give exactly one of \"rect\" and \"polygon\"");
    }
    return load_outline(item, &area->ring) && read_heights(field_key(&item, "y"), area) &&
           load_open_cost(cost, "block ground with an object or a hole", &area->cost);
}

bool load_areas(struct field list, struct world *world)
{
    if (!field_array(list, 0, LOAD_AREA_LIMIT)) {
        return false;
    }
    size_t points = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        ARRAY_PUSH(world->areas, (struct world_area){0});
        if (!read_area(field_item(&list, i), &ARRAY_LAST(world->areas))) {
            return false;
        }
        points += ARRAY_LAST(world->areas).ring.count;
        if (points > LOAD_AREA_POINT_LIMIT) {
            return field_fail(list, "may have at most %d points in all", LOAD_AREA_POINT_LIMIT);
        }
    }
    return true;
}
