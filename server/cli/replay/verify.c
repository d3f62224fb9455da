// `wend replay --verify`: says that every event matches, or explains the first that does not.
#include "store/verify.h"
#include "cli/common/bake.h"
#include "cli/replay/replay.h"
#include "shared/cli/options.h"

#include <string.h>

// Returns true if both events are the same path of one character, from the same starting point.
static bool is_other_route(const struct verify_result *result)
{
    if (!result->recorded || !result->simulated || result->recorded->type != MESSAGE_PATH ||
        result->simulated->type != MESSAGE_PATH) {
        return false;
    }
    const struct message_path *a = &result->recorded->path;
    const struct message_path *b = &result->simulated->path;
    return a->character == b->character && a->seq == b->seq && a->reason == b->reason &&
           point3_equal(a->motion.points[0], b->motion.points[0]);
}

static double length_m(const struct message_path *path)
{
    return milli_to_number(scene_length_mm(path->motion.points, path->motion.count));
}

static struct error explain(const struct verify_result *result)
{
    struct error what;
    if (is_other_route(result)) {
        error_set(&what,
                  "The planner now chooses another way: %.3f m, where the recorded one is %.3f m.",
                  length_m(&result->simulated->path), length_m(&result->recorded->path));
    } else if (result->recorded && result->simulated) {
        error_set(&what, "The same inputs now give another event.");
    } else {
        error_set(&what, "The same inputs now give %s.",
                  result->recorded ? "no such event" : "an event that was not recorded");
    }
    struct error explanation;
    if (result->had_voxel_ground) {
        error_set(&explanation,
                  "%s An earlier release made the recording, and found the ground on its meshes "
                  "with voxels. This one finds other ground. The recording still lists and plays "
                  "as it was.",
                  what.text);
    } else if (strcmp(result->release, WEND_VERSION) != 0) {
        error_set(&explanation,
                  "%s Wend %s made the recording and this is " WEND_VERSION
                  ", which may choose differently. The recording still lists and plays as it was.",
                  what.text, result->release);
    } else {
        error_set(
            &explanation,
            "%s This release made the recording too, so either the build differs or Wend has a "
            "fault. The recording still lists and plays as it was.",
            what.text);
    }
    return explanation;
}

// Describes a message by its type and the fields that identify it.
static struct error summarize(const struct message *message)
{
    struct error text;
    const char *type = message_type_name(message->type);
    if (message->type == MESSAGE_OBJECT) {
        error_set(&text, "%s \"%s\" at %s", type, message->object.name,
                  point_text(message->object.at).text);
    } else if (message->type == MESSAGE_PUT || message->type == MESSAGE_REMOVE) {
        error_set(&text, "%s \"%s\"", type,
                  message->type == MESSAGE_PUT ? message->put.name : message->remove.name);
    } else if (message->type == MESSAGE_MOVE || message->type == MESSAGE_TELEPORT) {
        error_set(&text, "%s of character %u to %s", type, message->command.character,
                  point_text(message->command.to).text);
    } else if (message->type == MESSAGE_ENTERED || message->type == MESSAGE_EXITED) {
        error_set(&text, "character %u %s \"%s\"", message->crossing.character, type,
                  message->crossing.name);
    } else if (message->type == MESSAGE_ERROR) {
        error_set(&text, "%s %d for request %u", type, (int)message->error.code, message->request);
    } else if (message->type == MESSAGE_POINT || message->type == MESSAGE_HIT) {
        error_set(
            &text, "%s %s for request %u", type,
            point_text(message->type == MESSAGE_HIT ? message->hit.at : message->point.at).text,
            message->request);
    } else if (message->request != 0) {
        error_set(&text, "%s for request %u", type, message->request);
    } else {
        error_set(&text, "%s", type);
    }
    return text;
}

static json_t *event_json(const struct message *message)
{
    if (!message) {
        return json_null();
    }
    if (message->type == MESSAGE_PATH) {
        return replay_path_json(&message->path);
    }
    return json_pack("{ss so?}", "event", message_type_name(message->type), "text",
                     json_string(summarize(message).text));
}

static void print_event(const char *prefix, const struct message *message)
{
    if (message && message->type == MESSAGE_PATH) {
        replay_print_path(prefix, &message->path);
        return;
    }
    fputs(prefix, stdout);
    output_plain(stdout, message ? summarize(message).text : "nothing");
    putchar('\n');
}

static void print_result(const struct verify_result *result)
{
    if (!result->differs) {
        printf("All %llu events match, from %llu inputs since %.3f s.\n",
               (unsigned long long)result->events, (unsigned long long)result->inputs,
               milli_to_number(result->from_ms));
        return;
    }
    printf("Event %llu differs, at %.3f s.\n", (unsigned long long)result->events + 1,
           milli_to_number(result->time_ms));
    print_event("  recorded:  ", result->recorded);
    print_event("  simulated: ", result->simulated);
    if (result->request) {
        printf("  the last request came at %.3f s", milli_to_number(result->request_ms));
        print_event(": ", result->request);
    }
    output_plain(stdout, explain(result).text);
    putchar('\n');
}

static json_t *result_json(const struct verify_result *result)
{
    json_t *line =
        json_pack("{ss sb sI sI}", "event", "verified", "match", !result->differs, "events",
                  (json_int_t)result->events, "inputs", (json_int_t)result->inputs);
    if (result->differs) {
        json_object_set_new(line, "time_ms", json_integer(result->time_ms));
        json_object_set_new(line, "recorded", event_json(result->recorded));
        json_object_set_new(line, "simulated", event_json(result->simulated));
        json_object_set_new(line, "explanation", json_string(explain(result).text));
    }
    return line;
}

int replay_verify(struct replay *replay)
{
    struct bake bake;
    struct verify_result result = {0};
    struct error error;
    bake_init(&bake);
    int status = CLI_EXIT_OK;
    if (!recording_check(&replay->recording, &error) ||
        !verify_recording(&replay->recording, replay->from_ms, replay->until_ms, bake.options,
                          &result, &error)) {
        status = replay_fail(replay, &error);
    } else if (replay->json) {
        output_line(result_json(&result));
    } else {
        print_result(&result);
    }
    if (status == CLI_EXIT_OK && result.differs) {
        status = CLI_EXIT_NEGATIVE;
    }
    verify_result_finish(&result);
    bake_finish(&bake);
    return status;
}
