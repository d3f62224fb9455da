// Takes a client's orders for tiles of ground. An order that cannot be met is dropped, and this
// server has no ground to give yet.
#include "net/sessions/state.h"

void tiles_take_order(struct gateway *gateway, uint32_t peer, const struct message_tile *order)
{
    (void)gateway, (void)peer, (void)order;
}

void tiles_discard(struct gateway *gateway, uint32_t peer)
{
    (void)gateway, (void)peer;
}

void tiles_review_terms(struct gateway *gateway, uint32_t peer)
{
    (void)gateway, (void)peer;
}

void tiles_work(struct gateway *gateway, int64_t now_ms)
{
    (void)gateway, (void)now_ms;
}
