// Sends a client that predicts its character the tiles of ground that it asks for.
//
// Tiles are cut in the loop's spare time. The sessions that wait take turns, and each has a limit
// on its bytes. An order that cannot be met is dropped, and its client asks again.
#include "net/sessions/state.h"
#include "sim/hosting/prediction.h"

enum {
    // The most orders of one session that may wait.
    ORDER_LIMIT = 128,
};

static const struct rate BYTES = {GATEWAY_TILE_BYTES_PER_S, GATEWAY_TILE_BURST_BYTES};
// All sessions together get a fifth of the processor's time.
static const struct rate WORK_US = {200 * 1000, 2000};

void tiles_take_order(struct gateway *gateway, uint32_t peer, const struct message_tile *order)
{
    struct tile_orders *orders = &gateway->sessions.items[peer].tile_orders;
    if (orders->waiting.count == 0) {
        ARRAY_PUSH(gateway->tile_peers, peer);
    }
    if (orders->waiting.count < ORDER_LIMIT) {
        ARRAY_PUSH(orders->waiting, *order);
    }
}

void tiles_discard(struct gateway *gateway, uint32_t peer)
{
    struct tile_orders *orders = &gateway->sessions.items[peer].tile_orders;
    if (orders->waiting.count > 0) {
        index_array_remove(&gateway->tile_peers, peer);
    }
    ARRAY_FREE(orders->waiting);
    orders->told = (struct message_prediction){0};
}

// Returns false, and sends nothing, unless the character is the peer's own.
static bool tell_terms(struct gateway *gateway, uint32_t peer, uint32_t character)
{
    struct message_prediction *told = &gateway->sessions.items[peer].tile_orders.told;
    struct message_prediction terms = *told;
    if (!prediction_describe(gateway->sim, peer, character, &terms)) {
        return false;
    }
    terms.range_mm = gateway->options.view_range_mm;
    if (terms.character != told->character || terms.speed_mm_s != told->speed_mm_s) {
        *told = terms;
        gateway_reply(gateway, peer, (struct message){MESSAGE_PREDICTION, .prediction = terms});
    }
    return true;
}

void tiles_review_terms(struct gateway *gateway, uint32_t peer)
{
    uint32_t character = gateway->sessions.items[peer].tile_orders.told.character;
    if (character != 0) {
        tell_terms(gateway, peer, character);
    }
}

static void fill_oldest_order(struct gateway *gateway, uint32_t peer)
{
    struct tile_orders *orders = &gateway->sessions.items[peer].tile_orders;
    struct message_tile tile = orders->waiting.items[0];
    ARRAY_REMOVE(orders->waiting, 0);
    byte_array contents = {0};
    if (tell_terms(gateway, peer, tile.character) &&
        prediction_pack_tile(gateway->sim, &tile, gateway->options.view_range_mm, &contents)) {
        tile.contents = bytes_of(&contents);
        leaky_bucket_spend(&orders->bytes, (int64_t)contents.count);
        gateway_reply(gateway, peer, (struct message){MESSAGE_TILE, .tile = tile});
    }
    ARRAY_FREE(contents);
}

void tiles_work(struct gateway *gateway, int64_t now_ms)
{
    int64_t (*cpu_us)(void) = gateway->options.cpu_us;
    index_array *peers = &gateway->tile_peers;
    size_t skipped = 0;
    while (skipped < peers->count && leaky_bucket_has(&gateway->tile_work_us, WORK_US, 1, now_ms)) {
        size_t turn = gateway->tile_turn++ % peers->count;
        struct tile_orders *orders = &gateway->sessions.items[peers->items[turn]].tile_orders;
        if (!leaky_bucket_has(&orders->bytes, BYTES, 1, now_ms)) {
            skipped++;
            continue;
        }
        int64_t began_us = cpu_us ? cpu_us() : 0;
        fill_oldest_order(gateway, peers->items[turn]);
        leaky_bucket_spend(&gateway->tile_work_us, cpu_us ? cpu_us() - began_us : 0);
        if (orders->waiting.count == 0) {
            peers->items[turn] = peers->items[--peers->count];
        }
        skipped = 0;
    }
}
