// Holds each stamped command until the time that it names.
//
// A client that predicts draws its character a little ahead of the server, and stamps a command
// with the time that it was drawing. The command then starts at that very millisecond here too. A
// stamp can only delay a command: one that comes late starts on arrival. The simulation gets an
// ordinary request at an ordinary time, so journals and clusters know nothing of stamps.
#include "net/sessions/state.h"

void stamps_take_request(struct gateway *gateway, uint32_t peer, const struct message *request,
                         int64_t now_ms)
{
    struct held_requests *held = &gateway->sessions.items[peer].held;
    struct message plain = *request;
    int64_t due_ms = now_ms;
    if (message_class_of(request->type) == CLASS_COMMAND && request->command.stamp_ms != 0) {
        int64_t lead_ms = request->command.stamp_ms - gateway_world_time_ms(gateway, now_ms);
        due_ms += clamp_i64(lead_ms, 0, PROTO_STAMP_LEAD_LIMIT_MS);
        plain.command.stamp_ms = 0;
    }
    if (held->first < held->requests.count) {
        // A request never overtakes an earlier one.
        due_ms = max_i64(due_ms, ARRAY_LAST(held->requests).due_ms);
    } else if (due_ms == now_ms) {
        rate_limit_request(gateway, peer, &plain, now_ms);
        return;
    }
    ARRAY_PUSH(held->requests, (struct held_request){due_ms, message_copy(&plain)});
    heap_push(&gateway->held_peers, (struct heap_item){due_ms, .id = peer});
}

// Runs the peer's oldest request, and returns true, if it is due by `due_ms`.
static bool run_oldest(struct gateway *gateway, uint32_t peer, int64_t due_ms, int64_t now_ms)
{
    struct held_requests *held = &gateway->sessions.items[peer].held;
    if (held->first == held->requests.count || held->requests.items[held->first].due_ms > due_ms) {
        return false;
    }
    struct message *request = held->requests.items[held->first++].message;
    ARRAY_DROP_TAKEN(held->requests, held->first);
    rate_limit_request(gateway, peer, request, now_ms);
    free(request);
    return true;
}

void stamps_run_due(struct gateway *gateway, int64_t now_ms)
{
    while (gateway->held_peers.count > 0 && gateway->held_peers.items[0].key <= now_ms) {
        struct heap_item next = heap_pop(&gateway->held_peers);
        run_oldest(gateway, next.id, next.key, next.key);
    }
}

void stamps_run_all(struct gateway *gateway, uint32_t peer, int64_t now_ms)
{
    stamps_run_due(gateway, now_ms);
    while (run_oldest(gateway, peer, INT64_MAX, now_ms)) {
    }
}

void stamps_discard(struct gateway *gateway, uint32_t peer)
{
    struct held_requests *held = &gateway->sessions.items[peer].held;
    for (size_t i = held->first; i < held->requests.count; i++) {
        free(held->requests.items[i].message);
    }
    ARRAY_FREE(held->requests);
    held->first = 0;
}
