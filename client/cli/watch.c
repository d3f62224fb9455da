// `wend-client watch`: prints the world's events, all of them or those near a point.
#include "client/cli/commands.h"
#include "client/cli/record.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/base/hash_map.h"
#include "shared/cli/output.h"

enum {
    USUAL_RANGE_MM = 40 * 1000,
};

struct client_watch {
    struct client_session session;
    bool has_at;
    struct point3 at;
    int32_t range_mm;
    int32_t duration_ms;
    struct watch_record record;

    // When the server accepted the client, or 0.
    int64_t joined_us;
    // The last `seq` that was printed for each character. It outlasts a reset of the view.
    struct hash_map printed_seqs;
    // The latest start of a path that was printed.
    int64_t printed_ms;
    // True if the server plays a recording and has set its clock to before `printed_ms`.
    bool rewound;
};

// A character that comes back into view brings a path that may have been printed.
static bool should_print_path(struct client_watch *watch, const struct wend_path *path)
{
    struct hash_map_entry *printed =
        hash_map_find(&watch->printed_seqs, number_key(path->character));
    if (printed && printed->index >= path->seq) {
        return false;
    }
    hash_map_insert(&watch->printed_seqs, number_key(path->character))->index = path->seq;
    watch->printed_ms = max_i64(watch->printed_ms, path->start_ms);
    return true;
}

// The server sends every paint whatever the view, so the range is applied here.
static bool should_print_cells(const struct client_watch *watch, const struct wend_event *event)
{
    double x = milli_to_number(watch->at.x);
    double z = milli_to_number(watch->at.z);
    double gap = hypot(x - fmin(fmax(x, event->min.x), event->max.x),
                       z - fmin(fmax(z, event->min.z), event->max.z));
    return !watch->has_at ||
           gap <= milli_to_number(watch->range_mm ? watch->range_mm : USUAL_RANGE_MM);
}

static bool should_print(struct client_watch *watch, const struct wend_event *event)
{
    if (event->type == WEND_EVENT_CELLS) {
        return should_print_cells(watch, event);
    }
    if (event->type == WEND_EVENT_CLOCK) {
        watch->rewound = event->time_ms < watch->printed_ms;
    }
    if (event->type == WEND_EVENT_RESET && watch->rewound) {
        hash_map_finish(&watch->printed_seqs, NULL);
        watch->printed_ms = 0;
        watch->rewound = false;
    }
    return event->type != WEND_EVENT_PATH || should_print_path(watch, event->path);
}

static void handle_event(struct client_watch *watch, const struct wend_event *event)
{
    if (event->type == WEND_EVENT_CONNECTED && watch->joined_us == 0) {
        watch->joined_us = monotonic_us();
    }
    if (event->type == WEND_EVENT_REFUSED && watch->joined_us > 0) {
        output_warn(watch->session.command, "%s, so this watches round a spawn; try --at",
                    event->text);
    } else if (should_print(watch, event)) {
        session_print(&watch->session, event);
    }
}

static void ask_for_view(const struct client_watch *watch)
{
    if (watch->has_at) {
        struct wend_point at = {watch->at.x / 1e3, WEND_TOPMOST, watch->at.z / 1e3};
        wend_client_view(watch->session.client, &at, watch->range_mm / 1e3);
    } else {
        wend_client_view_everything(watch->session.client);
    }
}

static bool is_over(const struct client_watch *watch)
{
    return interrupted() || ferror(stdout) || watch->record.failure != 0 ||
           (watch->duration_ms > 0 && watch->joined_us > 0 &&
            (monotonic_us() - watch->joined_us) / 1000 >= watch->duration_ms);
}

static int run(struct client_watch *watch)
{
    // What has been received when the time is up is still printed.
    bool over = false;
    const struct wend_event *event = NULL;
    while (event || !over) {
        over = over || is_over(watch);
        event =
            over ? wend_client_next_event(watch->session.client) : session_next(&watch->session);
        if (event && (event->type == WEND_EVENT_CLOSED ||
                      (event->type == WEND_EVENT_REFUSED && watch->has_at))) {
            return session_fail(&watch->session, event->text);
        }
        if (event) {
            record_event(&watch->record, watch->session.client, event);
            handle_event(watch, event);
        }
    }
    return CLI_EXIT_OK;
}

int command_watch(int argc, char **argv)
{
    struct client_watch watch = {.session.command = "wend-client watch"};
    bool has_range = false;
    const struct cli_option options[] = {
        ADDRESS_OPTION(&watch.session.address),
        {"--at", "P", "print only what comes near this point, x,y,z or x,z", .point = &watch.at,
         .given = &watch.has_at},
        {"--range", "R", "how near, in metres (default: the server's, usually 40)",
         .milli = &watch.range_mm, .min = 1, .max = COORDINATE_LIMIT_MM, .given = &has_range},
        {"--seconds", "S", "end after this long (default: on Ctrl-C)", .milli = &watch.duration_ms,
         .min = 1},
        {"--record", "FILE", "keep the paths that came, for `wend replay --compare`",
         .text = &watch.record.path},
        SESSION_OPTIONS(watch.session),
    };
    const struct cli_usage usage = {
        watch.session.command,
        "Prints the objects and the paths in progress, and then every change.\n\n"
        "Example: wend-client watch 127.0.0.1:7450 --seconds 10 --json",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (has_range && !watch.has_at) {
        return cli_misuse(usage.name, "--range needs --at");
    }
    struct error error;
    watch.record.sees_everything = !watch.has_at;
    if (!record_open(&watch.record, &error)) {
        return output_failure(usage.name, &error);
    }
    catch_interrupts();
    session_open(&watch.session, WEND_ROLE_SPECTATOR);
    ask_for_view(&watch);
    status = run(&watch);
    if (!record_close(&watch.record, watch.session.client, status == CLI_EXIT_OK, &error)) {
        status = output_failure(usage.name, &error);
    }
    session_close(&watch.session);
    hash_map_finish(&watch.printed_seqs, NULL);
    return status;
}
