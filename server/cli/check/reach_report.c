#include "cli/check/reach_report.h"

#include "nav/survey/start_ground.h"
#include "shared/cli/output.h"
#include "shared/cli/units.h"

static const char *const KIND_NAMES[] = {
    [NEAR_MISS_GAP] = "gap",     [NEAR_MISS_STEP] = "step", [NEAR_MISS_CEILING] = "ceiling",
    [NEAR_MISS_SLOPE] = "slope", [NEAR_MISS_HOLE] = "hole", [NEAR_MISS_OBJECT] = "object",
    [NEAR_MISS_DROP] = "drop",
};

// Keeps the report's island if the first spawn is on none.
static void take_listed_spawns(struct reach_report *report, const point3_array *spawns,
                               struct nav *nav)
{
    for (size_t i = 0; i < spawns->count; i++) {
        ARRAY_PUSH(report->places, spawn_place_of(nav, &report->survey, spawns->items[i]));
    }
    report->start = spawns->items[0];
    report->area_mm2 = report->places.items[0].area_mm2;
    report->island = report->area_mm2 > 0 ? report->places.items[0].island : report->island;
}

void reach_report_init(struct reach_report *report, const struct world *world, struct nav *nav,
                       int32_t radius_mm, const struct baking_options *baking)
{
    struct island_survey survey;
    struct start_ground start;
    island_survey_init(&survey, world, nav, radius_mm);
    start_ground_init(&start, &survey);
    *report = (struct reach_report){
        .survey = survey,
        .has_start = true,
        .is_chosen = world->spawns.count == 0,
        .start = start.middle,
        .island = start.island,
        .area_mm2 = start.area_mm2,
    };
    if (!report->is_chosen) {
        take_listed_spawns(report, &world->spawns, nav);
    } else if (start.cells.count == 0) {
        report->has_start = nav_draw_on_grid(nav, radius_mm, 0, &report->start);
    }
    report->misses = near_misses_find(&survey, report->island, baking);
    for (size_t i = 0; i < report->misses.count && i < LISTED_MISS_LIMIT; i++) {
        report->marks[report->listed_count++] = report->misses.items[i].at;
    }
    start_ground_finish(&start);
}

void reach_report_finish(struct reach_report *report)
{
    island_survey_finish(&report->survey);
    ARRAY_FREE(report->places);
    ARRAY_FREE(report->misses);
}

// Lengths are given to the centimetre and slopes to the degree, unless that would hide the excess.
static double shown_size(const struct near_miss *miss)
{
    int64_t unit = miss->kind == NEAR_MISS_SLOPE ? 1000 : 10;
    int64_t rounded = (miss->size + unit / 2) / unit * unit;
    bool is_hidden = miss->kind != NEAR_MISS_GAP && rounded == miss->limit;
    return milli_to_number(is_hidden ? miss->size : rounded);
}

static void describe(const struct near_miss *miss, struct error *text)
{
    double size = shown_size(miss);
    double limit = milli_to_number(miss->limit);
    if (miss->kind == NEAR_MISS_GAP) {
        error_set(text, "a gap of %g m, too narrow for radius %g", size, limit);
    } else if (miss->kind == NEAR_MISS_STEP && miss->limit == 0) {
        error_set(text,
                  "a step of %g m, on ground that has no climb; give both sides one height, "
                  "or join them with a graph or a mesh",
                  size);
    } else if (miss->kind == NEAR_MISS_OBJECT) {
        error_set(text,
                  "the object \"%s\", %g m high; no object is stepped over, so remove it "
                  "or make it part of a mesh",
                  miss->object->id, size);
    } else if (miss->kind == NEAR_MISS_STEP) {
        error_set(text, "a step of %g m, over climb %g", size, limit);
    } else if (miss->kind == NEAR_MISS_DROP) {
        error_set(text, "a ledge of %g m, over drop %g", size, limit);
    } else if (miss->kind == NEAR_MISS_CEILING) {
        error_set(text, "a ceiling of %g m, under height %g", size, limit);
    } else if (miss->kind == NEAR_MISS_SLOPE) {
        error_set(text, "a slope of %g degrees, over slope %g", size, limit);
    } else {
        error_set(text, "a hole of %g m in the floor, wider than %g", size, limit);
    }
}

void reach_report_print_start(const struct reach_report *report, const struct world *world)
{
    printf("spawns         %zu", world->spawns.count);
    if (report->is_chosen && report->has_start && report->area_mm2 > 0) {
        printf(", so characters start on the %.1f m2 of ground round %s",
               (double)report->area_mm2 / 1e6, point_text(report->start).text);
    } else if (report->is_chosen && report->has_start) {
        printf(", so characters start on the ground round %s", point_text(report->start).text);
    }
    putchar('\n');
    for (size_t i = 0; i < report->places.count && i < LISTED_PLACE_LIMIT; i++) {
        const struct spawn_place *place = &report->places.items[i];
        printf("               %s", point_text(world->spawns.items[i]).text);
        if (!place->is_found) {
            printf(" is off the ground");
        } else if (!point3_equal(place->at, world->spawns.items[i])) {
            printf(" lands at %s", point_text(place->at).text);
        }
        if (place->area_mm2 > 0) {
            printf(", on %.1f m2 of ground", (double)place->area_mm2 / 1e6);
        }
        putchar('\n');
    }
}

void reach_report_print_misses(const struct reach_report *report)
{
    if (report->misses.count > 0) {
        printf("near misses    %zu", report->misses.count);
        if (report->misses.count > report->listed_count) {
            printf(", of which these cut off the most");
        }
        putchar('\n');
    }
    for (size_t i = 0; i < report->listed_count; i++) {
        const struct near_miss *miss = &report->misses.items[i];
        struct error text;
        describe(miss, &text);
        printf("%4zu  at %s: %s (cuts off %.1f m2)\n", i + 1, point_text(miss->at).text, text.text,
               (double)miss->area_mm2 / 1e6);
    }
}

static json_t *miss_json(const struct near_miss *miss)
{
    struct error text;
    describe(miss, &text);
    json_t *item = json_object();
    json_object_set_new(item, "kind", json_string(KIND_NAMES[miss->kind]));
    json_object_set_new(item, "at", output_point(miss->at));
    json_object_set_new(item, "size", output_milli(miss->size));
    json_object_set_new(item, "limit", output_milli(miss->limit));
    json_object_set_new(item, "area", output_milli(miss->area_mm2 / 1000));
    json_object_set_new(item, "text", json_string(text.text));
    return item;
}

static json_t *listed_misses_json(const struct reach_report *report)
{
    json_t *misses = json_array();
    for (size_t i = 0; i < report->listed_count; i++) {
        json_array_append_new(misses, miss_json(&report->misses.items[i]));
    }
    return misses;
}

void reach_report_add_json(const struct reach_report *report, json_t *line)
{
    if (report->has_start) {
        json_t *spawn = json_object();
        json_object_set_new(spawn, "at", output_point(report->start));
        json_object_set_new(spawn, "chosen", json_boolean(report->is_chosen));
        if (report->area_mm2 > 0) {
            json_object_set_new(spawn, "area", output_milli(report->area_mm2 / 1000));
        }
        json_object_set_new(line, "spawn", spawn);
    }
    json_object_set_new(line, "near_misses", listed_misses_json(report));
}

json_t *reach_report_misses_json(const struct world *world, struct nav *nav, int32_t radius_mm)
{
    struct reach_report report;
    reach_report_init(&report, world, nav, radius_mm, &(struct baking_options){0});
    json_t *misses = listed_misses_json(&report);
    reach_report_finish(&report);
    return misses;
}
