// `wend-client watch`: prints the world's events, all of them or those near a point.
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/record.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/cli/output.h"

enum {
    USUAL_RANGE_MM = 40 * 1000,
    ID_TEXT_SIZE = 16,
};

struct watch {
    struct session session;
    bool has_at;
    struct point3 at;
    int32_t range_mm;
    int32_t duration_ms;
    struct record record;

    // When it was let in, or 0.
    int64_t joined_us;
    // By id: the last `seq` printed for each character, which outlasts a reset of the view, and
    // the name of each object that was printed.
    json_t *characters;
    json_t *objects;
    // The latest start of a path that was printed.
    int64_t printed_ms;
    // The server plays a recording, and has set its clock to a time before that.
    bool rewound;
};

struct id_text {
    char text[ID_TEXT_SIZE];
};

static struct id_text id_text(uint32_t id)
{
    struct id_text key;
    snprintf(key.text, sizeof key.text, "%u", id);
    return key;
}

// A character that comes back into view brings a path that may have been printed.
static bool admit_path(struct watch *watch, const struct wend_path *path)
{
    struct id_text key = id_text(path->character);
    json_t *printed = json_object_get(watch->characters, key.text);
    if (printed && json_integer_value(printed) >= path->seq) {
        return false;
    }
    json_object_set_new(watch->characters, key.text, json_integer(path->seq));
    watch->printed_ms = max_i64(watch->printed_ms, path->start_ms);
    return true;
}

// The server sends every repaint, since it is part of the ground.
static bool admit_cells(const struct watch *watch, const struct wend_event *event)
{
    double x = milli_to_number(watch->at.x);
    double z = milli_to_number(watch->at.z);
    double gap = hypot(x - fmin(fmax(x, event->min.x), event->max.x),
                       z - fmin(fmax(z, event->min.z), event->max.z));
    return !watch->has_at ||
           gap <= milli_to_number(watch->range_mm ? watch->range_mm : USUAL_RANGE_MM);
}

static bool admit(struct watch *watch, const struct wend_event *event)
{
    if (event->type == WEND_EVENT_CELLS) {
        return admit_cells(watch, event);
    }
    if (event->type == WEND_EVENT_CLOCK) {
        watch->rewound = event->time_ms < watch->printed_ms;
    }
    if (event->type == WEND_EVENT_RESET && watch->rewound) {
        json_object_clear(watch->characters);
        watch->printed_ms = 0;
        watch->rewound = false;
    }
    if (event->type == WEND_EVENT_OBJECT) {
        json_object_set_new(watch->objects, id_text(event->object_id).text,
                            json_string(event->object->name));
    }
    return event->type != WEND_EVENT_PATH || admit_path(watch, event->path);
}

static void take_event(struct watch *watch, const struct wend_event *event)
{
    session_tell_of_drop(&watch->session, event);
    if (event->type == WEND_EVENT_CONNECTED && watch->joined_us == 0) {
        watch->joined_us = monotonic_us();
        print_joined(0, watch->session.json);
    } else if (event->type == WEND_EVENT_REFUSED) {
        output_warn(watch->session.command, "%s, so this watches round a spawn; try --at",
                    event->text);
    } else if (event->type == WEND_EVENT_OBJECT_GONE) {
        struct id_text key = id_text(event->object_id);
        const char *name = json_string_value(json_object_get(watch->objects, key.text));
        if (name) {
            print_event(event, name, watch->session.json);
            json_object_del(watch->objects, key.text);
        }
    } else if (admit(watch, event)) {
        print_event(event, NULL, watch->session.json);
    }
}

static void ask_for_view(const struct watch *watch)
{
    if (watch->has_at) {
        struct wend_point at = {watch->at.x / 1e3, WEND_TOPMOST, watch->at.z / 1e3};
        wend_client_view(watch->session.client, &at, watch->range_mm / 1e3);
    } else {
        wend_client_view_everything(watch->session.client);
    }
}

static bool is_over(const struct watch *watch)
{
    return interrupted() || ferror(stdout) || watch->record.failure != 0 ||
           (watch->duration_ms > 0 && watch->joined_us > 0 &&
            (monotonic_us() - watch->joined_us) / 1000 >= watch->duration_ms);
}

static int run(struct watch *watch)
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
            take_event(watch, event);
        }
    }
    return CLI_EXIT_OK;
}

int command_watch(int argc, char **argv)
{
    struct watch watch = {.session.command = "wend-client watch"};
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
    watch.characters = json_object();
    watch.objects = json_object();
    session_open(&watch.session, WEND_ROLE_SPECTATOR);
    ask_for_view(&watch);
    status = run(&watch);
    if (!record_close(&watch.record, watch.session.client, status == CLI_EXIT_OK, &error)) {
        status = output_failure(usage.name, &error);
    }
    wend_client_destroy(watch.session.client);
    json_decref(watch.characters);
    json_decref(watch.objects);
    return status;
}
