// Bounds the memory that waits for clients which read too slowly, over any transport.
#include "net/hub_state.h"
#include "net/log.h"

static size_t backlog_of(const struct caller *caller)
{
    const struct hub_line *line = &caller->line;
    return caller->present && line->backlog_bytes ? line->backlog_bytes(line->context) : 0;
}

static bool is_host(const struct hub *hub, const struct caller *caller)
{
    return caller->has_session && hub->sessions.items[caller->peer].grant.role == ROLE_HOST;
}

static void drop(struct hub *hub, uint32_t number, int64_t now_ms)
{
    const struct caller *caller = &hub->callers.items[number];
    struct hub_line line = caller->line;
    log_write(LOG_WARN, "%s is dropped: it reads too slowly, and %zu KiB wait for it",
              hub_name_caller(hub, number).text, backlog_of(caller) / 1024);
    hub_drop(hub, number, now_ms);
    line.abort(line.context);
}

// Returns false if the caller is beyond its own limits.
static bool review(const struct hub *hub, struct caller *caller, size_t bytes, int64_t now_ms)
{
    if (bytes <= HUB_BACKLOG_BYTES) {
        caller->caught_up_ms = now_ms;
        caller->fell_behind_bytes = 0;
        return true;
    }
    if (caller->fell_behind_bytes == 0) {
        caller->fell_behind_bytes = bytes;
    }
    size_t growth = is_host(hub, caller) ? HUB_HOST_BACKLOG_GROWTH_BYTES : HUB_BACKLOG_GROWTH_BYTES;
    return bytes <= caller->fell_behind_bytes + growth &&
           now_ms - caller->caught_up_ms <= HUB_BACKLOG_MS;
}

// What the caller's backlog counts towards the limit for all of them.
static size_t share_of(const struct hub *hub, const struct caller *caller, size_t bytes)
{
    return bytes > HUB_LARGE_BACKLOG_BYTES && !is_host(hub, caller) ? bytes : 0;
}

static void drop_largest(struct hub *hub, int64_t now_ms)
{
    uint32_t largest = 0;
    size_t largest_bytes = 0;
    for (uint32_t number = 0; number < hub->callers.count; number++) {
        const struct caller *caller = &hub->callers.items[number];
        size_t bytes = share_of(hub, caller, backlog_of(caller));
        if (bytes > largest_bytes) {
            largest = number;
            largest_bytes = bytes;
        }
    }
    drop(hub, largest, now_ms);
}

static size_t sum_shares(const struct hub *hub)
{
    size_t total = 0;
    for (size_t i = 0; i < hub->callers.count; i++) {
        total += share_of(hub, &hub->callers.items[i], backlog_of(&hub->callers.items[i]));
    }
    return total;
}

void slow_readers_drop(struct hub *hub, int64_t now_ms)
{
    for (uint32_t number = 0; number < hub->callers.count; number++) {
        struct caller *caller = &hub->callers.items[number];
        if (caller->present && !review(hub, caller, backlog_of(caller), now_ms)) {
            drop(hub, number, now_ms);
        }
    }
    while (sum_shares(hub) > HUB_TOTAL_BACKLOG_BYTES) {
        drop_largest(hub, now_ms);
    }
}
