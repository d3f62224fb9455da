#include "cli/demo/host.h"

#include "cli/demo/crowd.h"
#include "client/json/json.h"
#include "shared/cli/output.h"

#include <string.h>
#include <wend/client.h>

enum {
    CRATE_COUNT = 4,
    CRATE_INTERVAL_MS = 1200,
    BRIDGE_INTERVAL_MS = 11000,
    BRIDGE_DECK_EDGE = 1,
    // The crate by the road bridge is pushed a step at a time, and rests at each end.
    PUSH_STEP_COUNT = 20,
    PUSH_STEP_MS = 120,
    PUSH_REST_MS = 9000,
    LINES_PER_REMINDER = 16,
};

static const struct wend_point BRIDGE_CRATE_HOME = {31.7, 0, 37};
static const double PUSH_STEP_METRES = 0.5;
// The road bridge's west ramp, as campus.json has it.
static const double RAMP_FOOT_X = 35.2;
static const double RAMP_SLOPE = 0.1;
static const double DECK_Y = 0.3;

// A crate is dropped this many metres along a new path that is at least twice as long.
static const double DROP_DISTANCE = 5;

struct demo_host {
    struct wend_client *client;
    bool json;
    const char *reminder;
    int64_t lines_printed;
    struct demo_host_counts counts;
    struct demo_crowd crowd;
    int crates_dropped;
    bool bridge_shut;
    int pushes;
    int64_t next_push_ms;
    int64_t next_crate_ms;
    int64_t next_bridge_ms;
};

struct demo_host *demo_host_create(const char *address, const char *token, const char *reminder,
                                   bool json)
{
    struct demo_host *host = memory_alloc(1, sizeof *host);
    struct wend_client_options options = {sizeof options, address, .role = WEND_ROLE_HOST,
                                          .token = token};
    host->client = wend_client_create(&options);
    demo_crowd_join(&host->crowd, host->client);
    host->json = json;
    host->reminder = reminder;
    host->next_push_ms = PUSH_REST_MS / 2;
    host->next_bridge_ms = BRIDGE_INTERVAL_MS;
    return host;
}

void demo_host_destroy(struct demo_host *host)
{
    if (host) {
        wend_client_destroy(host->client);
        free(host);
    }
}

struct demo_host_counts demo_host_counts(const struct demo_host *host)
{
    return host->counts;
}

static void begin_line(struct demo_host *host)
{
    if (++host->lines_printed % LINES_PER_REMINDER == 0) {
        printf("\n%s\n\n", host->reminder);
    }
    printf("%7.2f s  ", milli_to_number(wend_client_time_ms(host->client)));
}

static void report_edit(struct demo_host *host, const char *text)
{
    host->counts.edits++;
    if (!host->json) {
        begin_line(host);
        puts(text);
    }
}

static double distance(struct wend_point a, struct wend_point b)
{
    return hypot(b.x - a.x, b.z - a.z);
}

static double path_length(const struct wend_path *path)
{
    double length = 0;
    for (size_t i = 1; i < path->point_count; i++) {
        length += distance(path->points[i - 1], path->points[i]);
    }
    return length;
}

static struct wend_point point_along(const struct wend_path *path, double length)
{
    for (size_t i = 1; i < path->point_count; i++) {
        struct wend_point a = path->points[i - 1];
        struct wend_point b = path->points[i];
        double leg = distance(a, b);
        if (length < leg) {
            double share = length / leg;
            return (struct wend_point){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                                       a.z + (b.z - a.z) * share};
        }
        length -= leg;
    }
    return path->points[path->point_count - 1];
}

// Each `put` names the model, since someone in the viewer may have removed the object.
static void put_crate(struct demo_host *host, const char *name, struct wend_point at)
{
    struct wend_put edit = {sizeof edit, name, "crate", .at = &at};
    wend_client_put(host->client, &edit);
}

static void push_crate(struct demo_host *host)
{
    int64_t now_ms = wend_client_time_ms(host->client);
    if (now_ms < host->next_push_ms) {
        return;
    }
    host->pushes = (host->pushes + 1) % (2 * PUSH_STEP_COUNT);
    int steps = PUSH_STEP_COUNT - abs(host->pushes - PUSH_STEP_COUNT);
    struct wend_point at = BRIDGE_CRATE_HOME;
    at.x += steps * PUSH_STEP_METRES;
    at.y = fmin(fmax((at.x - RAMP_FOOT_X) * RAMP_SLOPE, 0), DECK_Y);
    put_crate(host, "bridge-crate", at);
    bool rests = steps % PUSH_STEP_COUNT == 0;
    host->next_push_ms = now_ms + (rests ? PUSH_REST_MS : PUSH_STEP_MS);
    if (rests) {
        report_edit(host, steps > 0 ? "a crate is pushed onto the road bridge"
                                    : "the crate is pulled off the road bridge");
    }
}

static void drop_crate(struct demo_host *host, const struct wend_path *path)
{
    int64_t now_ms = wend_client_time_ms(host->client);
    if (now_ms < host->next_crate_ms || path_length(path) < 2 * DROP_DISTANCE) {
        return;
    }
    struct wend_point at = point_along(path, DROP_DISTANCE);
    if (!demo_world_has_room_at((struct point3){(int32_t)(at.x * 1000), (int32_t)(at.y * 1000),
                                                (int32_t)(at.z * 1000)})) {
        return;
    }
    host->next_crate_ms = now_ms + CRATE_INTERVAL_MS;
    char name[32];
    char text[128];
    snprintf(name, sizeof name, "crate-%d", host->crates_dropped++ % CRATE_COUNT + 1);
    put_crate(host, name, at);
    snprintf(text, sizeof text, "%s lands in the way of character %u", name, path->character);
    report_edit(host, text);
}

static void toggle_footbridge(struct demo_host *host)
{
    int64_t now_ms = wend_client_time_ms(host->client);
    if (now_ms >= host->next_bridge_ms) {
        host->next_bridge_ms = now_ms + BRIDGE_INTERVAL_MS;
        host->bridge_shut = !host->bridge_shut;
        wend_client_set_edge(host->client, "footbridge", BRIDGE_DECK_EDGE, !host->bridge_shut);
        report_edit(host, host->bridge_shut ? "the footbridge closes" : "the footbridge opens");
    }
}

static void print_collision(struct demo_host *host, const struct wend_path *path)
{
    struct wend_point at = path->points[0];
    begin_line(host);
    printf("character %u sees a collision coming, and gets a new path at %.1f,%.1f\n",
           path->character, at.x, at.z);
}

// Returns the counter for a reason, or NULL if a path with that reason is not a replan.
static int64_t *counter_of(struct demo_host_counts *counts, enum wend_reason reason)
{
    switch (reason) {
    case WEND_REASON_COLLISION:
        return &counts->collision;
    case WEND_REASON_BLOCKED:
        return &counts->blocked;
    case WEND_REASON_PUSHED:
        return &counts->pushed;
    case WEND_REASON_RESUMED:
        return &counts->resumed;
    default:
        return NULL;
    }
}

static void on_path(struct demo_host *host, const struct wend_path *path)
{
    int64_t *counter = counter_of(&host->counts, path->reason);
    if (counter) {
        (*counter)++;
    }
    if (host->json) {
        output_line(json_path(path));
    } else if (path->reason == WEND_REASON_COLLISION) {
        print_collision(host, path);
    }
    if (path->reason == WEND_REASON_MOVE) {
        drop_crate(host, path);
    }
}

bool demo_host_update(struct demo_host *host, struct error *error)
{
    enum wend_state state = wend_client_poll(host->client);
    for (const struct wend_event *event; (event = wend_client_next_event(host->client));) {
        if (event->type == WEND_EVENT_PATH && !wend_client_owns(host->client, event->character)) {
            on_path(host, event->path);
        } else if (event->type == WEND_EVENT_JOINED) {
            demo_crowd_start(&host->crowd, host->client, event);
        } else if (event->type == WEND_EVENT_EXITED) {
            host->counts.porch_crossings += strcmp(event->name, "porch") == 0;
        } else if (event->type == WEND_EVENT_REFUSED || event->type == WEND_EVENT_CLOSED) {
            return error_set(error, "the demo's host: %s", event->text);
        }
    }
    if (state == WEND_STATE_READY) {
        toggle_footbridge(host);
        push_crate(host);
    }
    return (fflush(stdout) == 0 && !ferror(stdout)) || error_set(error, "cannot write the output");
}
