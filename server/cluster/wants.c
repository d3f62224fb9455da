#include "cluster/showing.h"
#include "cluster/state.h"

enum {
    SURVEY_MS = 100,
    OVERSEEING_MS = 3000,
    // Beyond the farthest that a view reaches, for eyes that move and letters that are on their
    // way.
    SLACK_MM = 10 * 1000,
    // Areas that are no region are widened to this grid, so that they seldom change and often
    // agree.
    AREA_GRID_MM = 32 * 1000,
    // With more than these, it is simpler to want everything.
    AREA_LIMIT = REGION_LIMIT + 256,
    CHARACTER_LIMIT = 16 * 1024,
};

void wishes_finish(struct wishes *wishes)
{
    ARRAY_FREE(wishes->areas);
    ARRAY_FREE(wishes->characters);
    wishes->everything = false;
}

bool wishes_name(const struct wishes *wishes, uint32_t character)
{
    const index_array *ids = &wishes->characters;
    size_t rank = 0;
    ARRAY_BISECT(*ids, rank, ids->items[rank] < character);
    return rank < ids->count && ids->items[rank] == character;
}

bool wishes_cover(const struct wishes *wishes, struct bounds ground)
{
    bool covers = wishes->everything;
    for (size_t i = 0; i < wishes->areas.count && !covers; i++) {
        covers = bounds_meet(wishes->areas.items[i], ground);
    }
    return covers;
}

static void code_wishes(struct codec *codec, struct wishes *wishes)
{
    codec_bool(codec, &wishes->everything);
    CODEC_ARRAY(codec, wishes->areas);
    for (size_t i = 0; i < wishes->areas.count; i++) {
        codec_bounds(codec, &wishes->areas.items[i]);
    }
    codec_indices(codec, &wishes->characters);
}

static int32_t widen(int64_t coordinate, int64_t step_mm, int64_t grid_mm)
{
    int64_t moved =
        min_i64(max_i64(coordinate + step_mm, -COORDINATE_LIMIT_MM), COORDINATE_LIMIT_MM);
    int64_t past = (moved + COORDINATE_LIMIT_MM) % grid_mm;
    return (int32_t)(step_mm > 0 && past > 0 ? moved - past + grid_mm : moved - past);
}

static struct bounds widened(struct bounds area, int64_t margin_mm, int64_t grid_mm)
{
    return (struct bounds){
        {widen(area.min.x, -margin_mm, grid_mm), widen(area.min.z, -margin_mm, grid_mm)},
        {widen(area.max.x, margin_mm, grid_mm), widen(area.max.z, margin_mm, grid_mm)},
    };
}

static int64_t margin_mm_of(int64_t range_mm)
{
    return range_mm / INTEREST_HYSTERESIS_DIVISOR + SLACK_MM;
}

static void want_horizon(void *context, struct bounds horizon)
{
    struct wishes *wishes = &((struct cluster *)context)->wants.wishes;
    int64_t margin_mm = margin_mm_of(((int64_t)horizon.max.x - horizon.min.x) / 2);
    struct bounds needed = widened(horizon, margin_mm - SLACK_MM / 2, 1);
    for (size_t i = 0; i < wishes->areas.count; i++) {
        if (bounds_cover(wishes->areas.items[i], needed)) {
            return;
        }
    }
    if (wishes->areas.count < AREA_LIMIT) {
        ARRAY_PUSH(wishes->areas, widened(horizon, margin_mm, AREA_GRID_MM));
    }
}

static void want_characters(struct cluster *cluster, index_array *ids)
{
    for (size_t i = 0; i < cluster->wards.list.count && ids->count < CHARACTER_LIMIT; i++) {
        const struct ward *ward = cluster->wards.list.items[i];
        if (ward->authority == AUTHORITY_ELSEWHERE && ward->is_needed) {
            ARRAY_PUSH(*ids, ward->id);
        }
    }
    index_array_sort(ids);
}

static void survey(struct cluster *cluster)
{
    struct wishes *wishes = &cluster->wants.wishes;
    int64_t range_mm = cluster->options.view_range_mm;
    wishes->areas.count = 0;
    wishes->characters.count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        if (cluster->tenure.regions[i].is_own) {
            struct bounds region = regions_bounds(&cluster->regions, i);
            ARRAY_PUSH(wishes->areas, widened(region, range_mm + margin_mm_of(range_mm), 1));
        }
    }
    wishes->everything = interest_survey(cluster->session_host.interest, want_horizon, cluster) ||
                         cluster->now_ms < cluster->wants.overseeing_ms;
    if (!wishes->everything) {
        want_characters(cluster, &wishes->characters);
    }
    if (wishes->everything || wishes->areas.count >= AREA_LIMIT ||
        wishes->characters.count >= CHARACTER_LIMIT) {
        wishes->everything = true;
        wishes->areas.count = 0;
        wishes->characters.count = 0;
    }
}

static void survey_and_tell(struct cluster *cluster)
{
    struct wants *wants = &cluster->wants;
    wants->surveyed_ms = cluster->now_ms;
    survey(cluster);
    struct codec codec = cluster_writer(cluster);
    code_wishes(&codec, &wants->wishes);
    if (!bytes_equal(bytes_of(&cluster->value), bytes_of(&wants->told))) {
        byte_array_set(&wants->told, bytes_of(&cluster->value));
        fellows_write(cluster, (struct item){ITEM_WANTS, .bytes = bytes_of(&wants->told)});
    }
}

void wants_tend(struct cluster *cluster)
{
    if (cluster->leases.fit && cluster->now_ms - cluster->wants.surveyed_ms >= SURVEY_MS) {
        survey_and_tell(cluster);
    }
}

uint64_t wants_oversee(struct cluster *cluster)
{
    cluster->wants.overseeing_ms = cluster->now_ms + OVERSEEING_MS;
    if (!cluster->wants.wishes.everything) {
        survey_and_tell(cluster);
        fellows_ask(cluster);
    }
    return cluster->fellows.asked;
}

void wants_tell(struct cluster *cluster, struct fellow *fellow)
{
    fellow_write(cluster, fellow,
                 (struct item){ITEM_WANTS, .bytes = bytes_of(&cluster->wants.told)});
}

// The next review of each character acts on them.
void wants_hear(struct cluster *cluster, struct fellow *fellow, struct bytes bytes)
{
    bool saw_everything = fellow->wishes.everything;
    wishes_finish(&fellow->wishes);
    struct codec codec = codec_reader(bytes);
    code_wishes(&codec, &fellow->wishes);
    if (fellow->wishes.everything && !saw_everything) {
        showing_serve(cluster, fellow, false);
    }
}
