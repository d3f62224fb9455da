// A game's host under load, on the public library: one connection whose characters each get a new
// goal within 60 m about every 5 s. Prints a line once all have spawned, and figures at the end.
#include "client/monotonic.h"
#include "shared/base/memory.h"
#include "shared/base/random.h"
#include "shared/base/time_units.h"

#include <inttypes.h>
#include <stdio.h>
#include <wend/client.h>

enum {
    INTERVAL_S = 5,
    RANGE_M = 60,
    FRAME_MS = 10,
    JOINS_AT_ONCE = 500,
    SPAWN_LIMIT_S = 60,
    // Requests that may await their answers at once.
    RING_SIZE = 1 << 20,
};

struct herd {
    struct wend_client *client;
    ARRAY(uint32_t) characters;
    // By request number: whose goal is being looked for.
    uint32_t *askers;
    uint64_t random;
    int64_t goals;
    int64_t moves;
    int64_t refusals;
};

static bool run_frame(struct herd *herd)
{
    bool is_open = wend_client_poll(herd->client) != WEND_STATE_CLOSED;
    const struct wend_event *event;
    while ((event = wend_client_next_event(herd->client))) {
        if (event->type == WEND_EVENT_JOINED) {
            ARRAY_PUSH(herd->characters, event->character);
        } else if (event->type == WEND_EVENT_POINT && event->found) {
            wend_client_move(herd->client, herd->askers[event->request % RING_SIZE], event->at);
        }
        herd->moves += event->type == WEND_EVENT_DONE;
        herd->refusals += event->type == WEND_EVENT_REFUSED;
    }
    wend_client_wait(herd->client, 0);
    monotonic_sleep_ms(FRAME_MS);
    return is_open;
}

static bool spawn(struct herd *herd, size_t count)
{
    int64_t end_us = monotonic_us() + (int64_t)SPAWN_LIMIT_S * US_PER_S;
    size_t asked = 0;
    while (herd->characters.count < count && monotonic_us() < end_us && run_frame(herd)) {
        for (; asked < count && asked < herd->characters.count + JOINS_AT_ONCE; asked++) {
            wend_client_join(herd->client, NULL);
        }
    }
    return herd->characters.count == count;
}

// The characters take turns, at a pace that does not wait for the server.
static bool wander(struct herd *herd, int64_t duration_us)
{
    int64_t count = (int64_t)herd->characters.count;
    int64_t began_us = monotonic_us();
    for (int64_t spent_us = 0; spent_us < duration_us; spent_us = monotonic_us() - began_us) {
        for (; herd->goals < spent_us * count / INTERVAL_S / US_PER_S; herd->goals++) {
            uint32_t character = herd->characters.items[herd->goals % count];
            struct wend_pose pose;
            if (wend_client_sample(herd->client, character, &pose)) {
                uint32_t request = wend_client_find_random(herd->client, pose.position, RANGE_M,
                                                           (uint32_t)random_next(&herd->random), 0);
                herd->askers[request % RING_SIZE] = character;
            }
        }
        if (!run_frame(herd)) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: bench_herd HOST:PORT CHARACTERS SECONDS\n", stderr);
        return 2;
    }
    struct wend_client_options options = {
        .size = sizeof options,
        .address = argv[1],
        .role = WEND_ROLE_HOST,
        .silent = true,
    };
    struct herd herd = {wend_client_create(&options),
                        .askers = memory_alloc(RING_SIZE, sizeof *herd.askers)};
    int64_t began_us = monotonic_us();
    bool ok = spawn(&herd, strtoul(argv[2], NULL, 10));
    if (ok) {
        printf("{\"spawn_s\": %f}\n", (double)(monotonic_us() - began_us) / US_PER_S);
        fflush(stdout);
        ok = wander(&herd, (int64_t)(strtod(argv[3], NULL) * US_PER_S));
    }
    if (ok) {
        printf("{\"goals\": %" PRId64 ", \"moves\": %" PRId64 ", \"refusals\": %" PRId64 "}\n",
               herd.goals, herd.moves, herd.refusals);
    } else {
        fprintf(stderr, "%zu characters, %" PRId64 " refusals: %s\n", herd.characters.count,
                herd.refusals, wend_client_error(herd.client));
    }
    wend_client_destroy(herd.client);
    ARRAY_FREE(herd.characters);
    free(herd.askers);
    return ok ? 0 : 1;
}
