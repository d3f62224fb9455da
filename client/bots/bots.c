#include "client/bots/bots.h"

#include "client/monotonic.h"
#include "shared/base/fixed.h"
#include "shared/base/memory.h"
#include "shared/base/random.h"
#include "shared/base/times.h"

#include <poll.h>
#include <wend/client.h>

enum {
    DEFAULT_RANGE_MM = 60 * 1000,
    DEFAULT_INTERVAL_MS = 5000,
    // After arriving, or finding nowhere to go, a bot rests for about this long.
    REST_MS = 400,
    // Bots start this far apart, so that thousands of handshakes do not overrun the server's
    // socket.
    START_INTERVAL_US = 1000,
    STARTS_PER_UPDATE = 128,
    // A bot for which nothing has come is still polled this often.
    IDLE_POLL_US = 100 * 1000,
    // Bots are polled about once a frame, and at most the next number of them in one update.
    FRAME_US = 15 * 1000,
    TURNS_PER_UPDATE = 768,
    // Bots that await an answer are checked this often, between the polls of the others.
    ANSWER_POLL_US = 1000,
    // The other bots get at least this many times as much time as those that await an answer.
    OTHERS_SHARE = 3,
};

struct bot {
    // This is NULL once the bot has been dropped.
    struct wend_client *client;
    uint32_t character;
    uint64_t random;
    // The join, query or move that awaits its answer, or 0.
    uint32_t request;
    int64_t asked_us;
    int64_t next_goal_us;
    int64_t started_us;
    int64_t next_poll_us;
    // When the current hand-off was first seen, or 0, and whether the character crossed a border.
    int64_t handoff_us;
    bool has_crossed;
    // True from the loss of the connection until the new view is complete.
    bool reconnecting;
    // True while the bot is in `waiting`.
    bool is_listed;
};

struct bots {
    struct bots_options options;
    struct bot *items;
    // There is one socket for each bot.
    struct pollfd *sockets;
    // The index of every bot that awaits an answer or a new node, and of some that no longer do.
    ARRAY(int32_t) waiting;
    ARRAY(struct pollfd) waiting_sockets;
    int64_t next_answers_us;
    int64_t next_round_us;
    int32_t started;
    int32_t next_turn;
    int64_t first_update_us;
    struct bots_summary totals;
    time_array replies_us;
    time_array handoffs_us;
    // The totals of the bots that were dropped.
    uint64_t past_bytes;
    int64_t past_lifetimes_us;
    struct error last_cause;
};

static uint32_t join(const struct bots *bots, const struct bot *bot)
{
    struct wend_join_options options = {.size = sizeof options,
                                        .radius = bots->options.radius_mm / 1e3};
    return wend_client_join(bot->client, &options);
}

struct bots *bots_create(struct bots_options options, struct error *error)
{
    struct bots *bots = memory_alloc(1, sizeof *bots);
    options.count = options.count > 0 ? options.count : 1;
    options.range_mm = options.range_mm > 0 ? options.range_mm : DEFAULT_RANGE_MM;
    options.interval_ms = options.interval_ms > 0 ? options.interval_ms : DEFAULT_INTERVAL_MS;
    bots->items = memory_alloc((size_t)options.count, sizeof *bots->items);
    bots->sockets = memory_alloc((size_t)options.count, sizeof *bots->sockets);
    bots->options = options;
    struct wend_client_options connection = {
        .size = sizeof connection,
        .address = options.address,
        .token = options.token,
        .server_key = options.server_key,
        .flags = WEND_CLIENT_NO_PREDICTION |
                 (options.allows_cleartext ? WEND_CLIENT_ALLOW_CLEARTEXT : 0),
    };
    for (int32_t i = 0; i < options.count; i++) {
        struct bot *bot = &bots->items[i];
        bot->client = wend_client_create(&connection);
        bot->random = random_next(&options.seed);
        bot->request = join(bots, bot);
        if (bot->request == 0) {
            error_set(error, "%s", wend_client_error(bot->client));
            bots_destroy(bots);
            return NULL;
        }
    }
    return bots;
}

void bots_destroy(struct bots *bots)
{
    if (bots) {
        for (int32_t i = 0; i < bots->options.count; i++) {
            wend_client_destroy(bots->items[i].client);
        }
        ARRAY_FREE(bots->replies_us);
        ARRAY_FREE(bots->handoffs_us);
        ARRAY_FREE(bots->waiting);
        ARRAY_FREE(bots->waiting_sockets);
        free(bots->items);
        free(bots->sockets);
        free(bots);
    }
}

// The wait is from half to one and a half times the span, so that the bots do not act in step.
static void schedule_goal(struct bot *bot, int32_t span_ms)
{
    int64_t span_us = (int64_t)span_ms * 1000;
    bot->next_goal_us = monotonic_us() + random_between(&bot->random, span_us / 2, span_us * 3 / 2);
}

static void handle_answer(struct bots *bots, struct bot *bot, const struct wend_event *event)
{
    bot->request = 0;
    if (event->type == WEND_EVENT_POINT && event->found) {
        bot->request = wend_client_move(bot->client, bot->character, event->at);
        bot->asked_us = monotonic_us();
        schedule_goal(bot, bots->options.interval_ms);
    } else if (event->type == WEND_EVENT_DONE) {
        bots->totals.paths++;
        ARRAY_PUSH(bots->replies_us, monotonic_us() - bot->asked_us);
    } else {
        schedule_goal(bot, REST_MS);
    }
}

static bool is_fatal(const struct bot *bot, const struct wend_event *event)
{
    bool is_temporary =
        event->refusal == WEND_REFUSAL_UNAVAILABLE || event->refusal == WEND_REFUSAL_LOST;
    return event->type == WEND_EVENT_CLOSED ||
           (event->type == WEND_EVENT_CHARACTER_GONE && event->character == bot->character) ||
           (event->type == WEND_EVENT_REFUSED && !bot->character && !is_temporary);
}

// Returns false if the bot is out of the game.
static bool handle_event(struct bots *bots, struct bot *bot, const struct wend_event *event)
{
    bool is_own = event->character == bot->character;
    if (is_fatal(bot, event)) {
        return error_set(&bots->last_cause, "%s",
                         event->text ? event->text : "the server did not keep its character");
    }
    if (event->type == WEND_EVENT_RECONNECTING || event->type == WEND_EVENT_READY) {
        bot->reconnecting = event->type == WEND_EVENT_RECONNECTING;
        bots->totals.reconnections += bot->reconnecting;
    } else if (event->type == WEND_EVENT_HANDOFF) {
        bot->has_crossed = true;
        bots->totals.handoffs++;
    } else if (event->type == WEND_EVENT_JOINED) {
        bots->totals.clients += bot->character == 0;
        bot->character = event->character;
        bot->request = 0;
        schedule_goal(bot, REST_MS);
    } else if (event->request != 0 && event->request == bot->request) {
        handle_answer(bots, bot, event);
    } else if (event->type == WEND_EVENT_ARRIVED && is_own) {
        bots->totals.arrivals++;
        schedule_goal(bot, REST_MS);
    } else if (event->type == WEND_EVENT_PATH && is_own) {
        enum wend_reason reason = event->path->reason;
        bots->totals.replans += reason == WEND_REASON_COLLISION || reason == WEND_REASON_BLOCKED;
    }
    return true;
}

static void drop(struct bots *bots, struct bot *bot)
{
    bots->totals.dropped++;
    bots->past_bytes += wend_client_bytes_received(bot->client);
    bots->past_lifetimes_us += monotonic_us() - bot->started_us;
    wend_client_destroy(bot->client);
    bot->client = NULL;
}

static void time_handoff(struct bots *bots, struct bot *bot)
{
    if (wend_client_in_handoff(bot->client)) {
        bot->handoff_us = bot->handoff_us ? bot->handoff_us : monotonic_us();
        return;
    }
    if (bot->handoff_us != 0 && bot->has_crossed) {
        ARRAY_PUSH(bots->handoffs_us, monotonic_us() - bot->handoff_us);
    }
    bot->handoff_us = 0;
    bot->has_crossed = false;
}

static uint32_t ask_next(const struct bots *bots, struct bot *bot)
{
    struct wend_pose pose;
    if (bot->character == 0) {
        return join(bots, bot);
    }
    if (!wend_client_sample(bot->client, bot->character, &pose)) {
        return 0;
    }
    return wend_client_find_random(bot->client, pose.position, bots->options.range_mm / 1e3,
                                   (uint32_t)random_next(&bot->random),
                                   bots->options.radius_mm / 1e3);
}

static void update(struct bots *bots, struct bot *bot)
{
    uint32_t request = bot->request;
    wend_client_poll(bot->client);
    const struct wend_event *event;
    while ((event = wend_client_next_event(bot->client))) {
        if (!handle_event(bots, bot, event)) {
            drop(bots, bot);
            return;
        }
    }
    time_handoff(bots, bot);
    if (bot->request == 0 && !bot->reconnecting && monotonic_us() >= bot->next_goal_us) {
        bot->request = ask_next(bots, bot);
    }
    if (bot->request != 0 && bot->request != request) {
        // The request is sent now, so that the wait for the next update does not count as the
        // server's time.
        wend_client_poll(bot->client);
    }
}

static struct pollfd socket_of(const struct bot *bot)
{
    return (struct pollfd){.fd = bot->client ? wend_client_socket(bot->client) : -1,
                           .events = POLLIN};
}

static void start_due(struct bots *bots)
{
    if (bots->started == 0) {
        bots->first_update_us = monotonic_us();
    }
    int64_t due = 1 + (monotonic_us() - bots->first_update_us) / START_INTERVAL_US;
    due = min_i64(min_i64(due, bots->started + STARTS_PER_UPDATE), bots->options.count);
    while (bots->started < due) {
        bots->sockets[bots->started] = socket_of(&bots->items[bots->started]);
        bots->items[bots->started++].started_us = monotonic_us();
    }
}

static bool is_waiting(const struct bot *bot)
{
    return bot->client && bot->character != 0 && (bot->request != 0 || bot->handoff_us != 0);
}

static void poll_bot(struct bots *bots, int32_t index, int64_t now_us)
{
    struct bot *bot = &bots->items[index];
    update(bots, bot);
    bots->sockets[index] = socket_of(bot);
    bot->next_poll_us = now_us + IDLE_POLL_US;
    if (is_waiting(bot) && !bot->is_listed) {
        bot->is_listed = true;
        ARRAY_PUSH(bots->waiting, index);
    }
}

// Polls the bots that await an answer. They come first because a real player has a machine of its
// own, and does not wait while others read their packets.
static void poll_waiting(struct bots *bots, int64_t now_us)
{
    bots->waiting_sockets.count = 0;
    for (size_t i = 0; i < bots->waiting.count; i++) {
        int32_t index = bots->waiting.items[i];
        struct bot *bot = &bots->items[index];
        bot->is_listed = is_waiting(bot);
        if (bot->is_listed) {
            bots->waiting.items[bots->waiting_sockets.count] = index;
            ARRAY_PUSH(bots->waiting_sockets, bots->sockets[index]);
        }
    }
    size_t count = bots->waiting.count = bots->waiting_sockets.count;
    if (count == 0 || poll(bots->waiting_sockets.items, (nfds_t)count, 0) <= 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (bots->waiting_sockets.items[i].revents) {
            poll_bot(bots, bots->waiting.items[i], now_us);
        }
    }
}

static void poll_waiting_if_due(struct bots *bots)
{
    int64_t now_us = monotonic_us();
    if (now_us >= bots->next_answers_us) {
        poll_waiting(bots, now_us);
        int64_t spent_us = monotonic_us() - now_us;
        bots->next_answers_us =
            now_us + spent_us + max_i64(ANSWER_POLL_US, OTHERS_SHARE * spent_us);
    }
}

// Most bots have nothing to read, and one system call tells which. When that is more than this
// process can keep up with, they take turns.
static void poll_all(struct bots *bots)
{
    bool failed = poll(bots->sockets, (nfds_t)bots->started, 0) < 0;
    int64_t now_us = monotonic_us();
    int32_t first = bots->next_turn;
    int32_t turns = 0;
    for (int32_t step = 0; step < bots->started && turns < TURNS_PER_UPDATE; step++) {
        int32_t i = (first + step) % bots->started;
        const struct bot *bot = &bots->items[i];
        if (!bot->client || !(failed || bots->sockets[i].revents || now_us >= bot->next_poll_us)) {
            continue;
        }
        poll_bot(bots, i, now_us);
        turns++;
        bots->next_turn = i + 1;
        poll_waiting_if_due(bots);
    }
    bots->next_round_us = turns < TURNS_PER_UPDATE ? now_us + FRAME_US : now_us;
}

bool bots_update(struct bots *bots, struct error *error)
{
    start_due(bots);
    poll_waiting_if_due(bots);
    if (monotonic_us() >= bots->next_round_us) {
        poll_all(bots);
    }
    return bots->totals.dropped < bots->options.count ||
           error_set(error, "%s", bots->last_cause.text);
}

bool bots_in_handoff(const struct bots *bots)
{
    for (int32_t i = 0; i < bots->started; i++) {
        if (bots->items[i].client && bots->items[i].handoff_us != 0) {
            return true;
        }
    }
    return false;
}

struct bots_summary bots_summarize(struct bots *bots)
{
    struct bots_summary summary = bots->totals;
    summary.cause = bots->last_cause;
    summary.reply_p99_us = times_percentile(&bots->replies_us, 99);
    summary.handoff_p50_us = times_percentile(&bots->handoffs_us, 50);
    summary.handoff_p99_us = times_percentile(&bots->handoffs_us, 99);
    uint64_t bytes = bots->past_bytes;
    int64_t lifetimes_us = bots->past_lifetimes_us;
    for (int32_t i = 0; i < bots->started; i++) {
        if (bots->items[i].client && bots->items[i].reconnecting) {
            summary.dropped++;
            error_set(&summary.cause, "it lost its connection, and had not got back by the end");
        }
        if (bots->items[i].client) {
            bytes += wend_client_bytes_received(bots->items[i].client);
            lifetimes_us += monotonic_us() - bots->items[i].started_us;
        }
    }
    if (lifetimes_us > 0) {
        summary.bytes_in_per_client_s = (double)bytes * 1e6 / (double)lifetimes_us;
    }
    return summary;
}
