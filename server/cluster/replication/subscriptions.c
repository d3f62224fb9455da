#include "cluster/replication/subscriptions.h"

#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/membership/region_leases.h"
#include "cluster/replication/replication.h"

enum {
    REFRESH_INTERVAL_MS = 100,
    SUBSCRIBE_ALL_MS = 3000,
    // An area reaches this far beyond the view, because viewers move and a subscription takes time
    // to arrive.
    SLACK_MM = 10 * 1000,
    // The areas for views are rounded out to this grid, so that they seldom change and often
    // coincide.
    AREA_GRID_MM = 32 * 1000,
    // A node that reaches either limit subscribes to everything instead.
    AREA_LIMIT = REGION_LIMIT + 256,
    CHARACTER_LIMIT = 16 * 1024,
};

void subscription_finish(struct subscription *subscription)
{
    ARRAY_FREE(subscription->areas);
    ARRAY_FREE(subscription->characters);
    subscription->everything = false;
}

void subscriptions_finish(struct subscriptions *subscriptions)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        subscription_finish(&subscriptions->of_nodes[i]);
    }
    subscription_finish(&subscriptions->own);
    ARRAY_FREE(subscriptions->encoded);
}

bool subscription_has_character(const struct subscription *subscription, uint32_t character)
{
    const index_array *ids = &subscription->characters;
    size_t rank = 0;
    ARRAY_BISECT(*ids, rank, ids->items[rank] < character);
    return rank < ids->count && ids->items[rank] == character;
}

bool subscription_covers(const struct subscription *subscription, struct bounds extent)
{
    bool covers = subscription->everything;
    for (size_t i = 0; i < subscription->areas.count && !covers; i++) {
        covers = bounds_meet(subscription->areas.items[i], extent);
    }
    return covers;
}

static void code_subscription(struct codec *codec, struct subscription *subscription)
{
    codec_bool(codec, &subscription->everything);
    CODEC_ARRAY(codec, subscription->areas);
    for (size_t i = 0; i < subscription->areas.count; i++) {
        codec_bounds(codec, &subscription->areas.items[i]);
    }
    codec_indices(codec, &subscription->characters);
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

static void add_view(void *context, struct bounds view)
{
    struct subscription *subscription = &((struct cluster *)context)->subscriptions->own;
    int64_t margin_mm = margin_mm_of(((int64_t)view.max.x - view.min.x) / 2);
    struct bounds needed = widened(view, margin_mm - SLACK_MM / 2, 1);
    for (size_t i = 0; i < subscription->areas.count; i++) {
        if (bounds_cover(subscription->areas.items[i], needed)) {
            return;
        }
    }
    if (subscription->areas.count < AREA_LIMIT) {
        ARRAY_PUSH(subscription->areas, widened(view, margin_mm, AREA_GRID_MM));
    }
}

static void add_needed_characters(struct cluster *cluster, index_array *ids)
{
    for (size_t i = 0; i < cluster->characters.by_id.count && ids->count < CHARACTER_LIMIT; i++) {
        const struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        if (character_is_remote(character) && character->is_needed) {
            ARRAY_PUSH(*ids, character->id);
        }
    }
    index_array_sort(ids);
}

static void compute_own(struct cluster *cluster)
{
    struct subscription *subscription = &cluster->subscriptions->own;
    int64_t range_mm = cluster->options.view_range_mm;
    subscription->areas.count = 0;
    subscription->characters.count = 0;
    for (size_t i = 0; i < regions_count(&cluster->regions); i++) {
        if (cluster->region_leases->regions[i].is_own) {
            struct bounds region = regions_bounds(&cluster->regions, i);
            ARRAY_PUSH(subscription->areas, widened(region, range_mm + margin_mm_of(range_mm), 1));
        }
    }
    subscription->everything = interest_survey(cluster->session_host.interest, add_view, cluster) ||
                               cluster->now_ms < cluster->subscriptions->everything_until_ms;
    if (!subscription->everything) {
        add_needed_characters(cluster, &subscription->characters);
    }
    if (subscription->everything || subscription->areas.count >= AREA_LIMIT ||
        subscription->characters.count >= CHARACTER_LIMIT) {
        subscription->everything = true;
        subscription->areas.count = 0;
        subscription->characters.count = 0;
    }
}

static void refresh(struct cluster *cluster)
{
    struct subscriptions *subscriptions = cluster->subscriptions;
    subscriptions->refreshed_ms = cluster->now_ms;
    compute_own(cluster);
    struct codec codec = cluster_writer(cluster);
    code_subscription(&codec, &subscriptions->own);
    if (!bytes_equal(bytes_of(&cluster->value), bytes_of(&subscriptions->encoded))) {
        byte_array_set(&subscriptions->encoded, bytes_of(&cluster->value));
        nodes_broadcast(cluster, (struct node_item){ITEM_SUBSCRIPTION,
                                                    .bytes = bytes_of(&subscriptions->encoded)});
    }
}

void subscriptions_update(struct cluster *cluster)
{
    if (cluster->leases->is_valid &&
        cluster->now_ms - cluster->subscriptions->refreshed_ms >= REFRESH_INTERVAL_MS) {
        refresh(cluster);
    }
}

uint64_t subscriptions_request_all(struct cluster *cluster)
{
    cluster->subscriptions->everything_until_ms = cluster->now_ms + SUBSCRIBE_ALL_MS;
    if (!cluster->subscriptions->own.everything) {
        refresh(cluster);
        nodes_request_resync(cluster);
    }
    return cluster->nodes->resync_number;
}

void subscriptions_send(struct cluster *cluster, struct cluster_node *node)
{
    nodes_send(
        cluster, node,
        (struct node_item){ITEM_SUBSCRIPTION, .bytes = bytes_of(&cluster->subscriptions->encoded)});
}

// A new subscription takes effect at each character's next review. One to everything does so at
// once, because a login may be waiting for it.
void subscriptions_on_item(struct cluster *cluster, struct cluster_node *node, struct bytes bytes)
{
    struct subscription *subscription =
        &cluster->subscriptions->of_nodes[nodes_slot(cluster, node)];
    bool had_everything = subscription->everything;
    subscription_finish(subscription);
    struct codec codec = codec_reader(bytes);
    code_subscription(&codec, subscription);
    if (subscription->everything && !had_everything) {
        replication_review_node(cluster, node, false);
    }
}
