// `wend-client watch`: prints the world's events, all of them or those near a point.
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/cli/output.h"

#include <string.h>

enum {
    DEFAULT_RANGE_MM = 40 * 1000,
    ID_TEXT_SIZE = 16,
};

struct watch {
    struct session session;
    bool has_at;
    struct point3 at;
    int32_t range_mm;
    int32_t duration_ms;

    // When it was let in, or 0.
    int64_t joined_us;
    // By id: the last `seq` printed for each character, which outlasts a reset of the view, and
    // the name of each object that was printed.
    json_t *characters;
    json_t *objects;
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

static struct point2 plan_mm(struct wend_point point)
{
    return (struct point2){(int32_t)lround(point.x * 1000), (int32_t)lround(point.z * 1000)};
}

// Does a line through the points, perhaps closed, come within range in plan?
static bool is_near(const struct watch *watch, const struct wend_point *points, size_t count,
                    bool loops)
{
    struct point2 centre = plan_of(watch->at);
    bool near = !watch->has_at;
    for (size_t i = 0; i < count && !near; i++) {
        size_t next = i + 1 < count ? i + 1 : (loops ? 0 : i);
        struct point2 nearest = segment_nearest(plan_mm(points[i]), plan_mm(points[next]), centre);
        near = distance_squared(nearest, centre) <= (int64_t)watch->range_mm * watch->range_mm;
    }
    return near;
}

static bool admit_path(struct watch *watch, const struct wend_path *path)
{
    struct id_text key = id_text(path->character);
    json_t *printed = json_object_get(watch->characters, key.text);
    if ((printed && json_integer_value(printed) >= path->seq) ||
        !is_near(watch, path->points, path->point_count, false)) {
        return false;
    }
    json_object_set_new(watch->characters, key.text, json_integer(path->seq));
    return true;
}

// An object that was printed is printed once more as it moves out of range.
static bool admit_object(struct watch *watch, const struct wend_object *object)
{
    struct id_text key = id_text(object->id);
    bool near = object->patrol_count > 0
                    ? is_near(watch, object->patrol, object->patrol_count, true)
                    : is_near(watch, &object->at, 1, false);
    if (near) {
        json_object_set_new(watch->objects, key.text, json_string(object->name));
    }
    return near || json_object_del(watch->objects, key.text) == 0;
}

static bool admit_edge(struct watch *watch, const char *name)
{
    bool known = !watch->has_at;
    for (void *entry = json_object_iter(watch->objects); entry && !known;
         entry = json_object_iter_next(watch->objects, entry)) {
        known = strcmp(json_string_value(json_object_iter_value(entry)), name) == 0;
    }
    return known;
}

static bool admit_cells(const struct watch *watch, const struct wend_event *event)
{
    struct wend_point nearest = {
        fmax(event->at.x, fmin(milli_to_number(watch->at.x), event->far_corner.x)),
        0,
        fmax(event->at.z, fmin(milli_to_number(watch->at.z), event->far_corner.z)),
    };
    return is_near(watch, &nearest, 1, false);
}

static bool admit(struct watch *watch, const struct wend_event *event)
{
    switch (event->type) {
    case WEND_EVENT_PATH:
        return admit_path(watch, event->path);
    case WEND_EVENT_ARRIVED:
        return is_near(watch, &event->at, 1, false);
    case WEND_EVENT_CHARACTER_GONE:
        return json_object_get(watch->characters, id_text(event->character).text) != NULL;
    case WEND_EVENT_OBJECT:
        return admit_object(watch, event->object);
    case WEND_EVENT_CELLS:
        return admit_cells(watch, event);
    case WEND_EVENT_EDGE:
        return admit_edge(watch, event->text);
    default:
        return true;
    }
}

static void take_event(struct watch *watch, const struct wend_event *event)
{
    if (event->type == WEND_EVENT_CONNECTED) {
        watch->joined_us = monotonic_us();
        print_joined(0, watch->session.json);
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

static bool is_over(const struct watch *watch)
{
    return interrupted() || ferror(stdout) ||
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
        if (event && event->type == WEND_EVENT_CLOSED) {
            return session_fail(&watch->session, event->text);
        }
        if (event) {
            take_event(watch, event);
        }
    }
    return CLI_EXIT_OK;
}

int command_watch(int argc, char **argv)
{
    struct watch watch = {.session.command = "wend-client watch", .range_mm = DEFAULT_RANGE_MM};
    bool has_range = false;
    const struct cli_option options[] = {
        ADDRESS_OPTION(&watch.session.address),
        {"--at", "P", "print only what comes near this point, x,y,z or x,z", .point = &watch.at,
         .given = &watch.has_at},
        {"--range", "R", "how near, in metres (default 40)", .milli = &watch.range_mm,
         .max = COORDINATE_LIMIT_MM, .given = &has_range},
        {"--seconds", "S", "end after this long (default: on Ctrl-C)", .milli = &watch.duration_ms,
         .min = 1},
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
    catch_interrupts();
    watch.characters = json_object();
    watch.objects = json_object();
    session_open(&watch.session, WEND_ROLE_SPECTATOR);
    status = run(&watch);
    wend_client_destroy(watch.session.client);
    json_decref(watch.characters);
    json_decref(watch.objects);
    return status;
}
