// `wend replay --verify`: says that every event matches, or explains the first that does not.
#include "store/verify.h"
#include "cli/bake.h"
#include "cli/replay/replay.h"
#include "shared/cli/options.h"

#include <string.h>

// Do both give one character a way from the same start at the same time?
static bool is_other_way(const struct verdict *verdict)
{
    if (!verdict->recorded || !verdict->simulated || verdict->recorded->type != MESSAGE_PATH ||
        verdict->simulated->type != MESSAGE_PATH) {
        return false;
    }
    const struct message_path *a = &verdict->recorded->path;
    const struct message_path *b = &verdict->simulated->path;
    return a->character == b->character && a->seq == b->seq && a->reason == b->reason &&
           point3_equal(a->motion.points[0], b->motion.points[0]);
}

static double length_m(const struct message_path *path)
{
    return milli_to_number(scene_length_mm(path->motion.points, path->motion.count));
}

static struct error explain(const struct verdict *verdict)
{
    struct error what;
    if (is_other_way(verdict)) {
        error_set(&what,
                  "The planner now chooses another way: %.3f m, where the recorded one is %.3f m.",
                  length_m(&verdict->simulated->path), length_m(&verdict->recorded->path));
    } else if (verdict->recorded && verdict->simulated) {
        error_set(&what, "The same inputs now give another event.");
    } else {
        error_set(&what, "The same inputs now give %s.",
                  verdict->recorded ? "no such event" : "an event that was not recorded");
    }
    struct error explanation;
    if (strcmp(verdict->release, WEND_VERSION) != 0) {
        error_set(&explanation,
                  "%s Wend %s made the recording and this is " WEND_VERSION
                  ", which may choose differently. The recording still lists and plays as it was.",
                  what.text, verdict->release);
    } else {
        error_set(
            &explanation,
            "%s This release made the recording too, so either the build differs or Wend has a "
            "fault. The recording still lists and plays as it was.",
            what.text);
    }
    return explanation;
}

// What tells a message from others of its type.
static struct error summarise(const struct message *message)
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
                     json_string(summarise(message).text));
}

static void say_event(const char *heading, const struct message *message)
{
    if (message && message->type == MESSAGE_PATH) {
        replay_say_path(heading, &message->path);
        return;
    }
    fputs(heading, stdout);
    output_plain(stdout, message ? summarise(message).text : "nothing");
    putchar('\n');
}

static void say_verdict(const struct verdict *verdict)
{
    if (!verdict->differs) {
        printf("All %llu events match, from %llu inputs since %.3f s.\n",
               (unsigned long long)verdict->events, (unsigned long long)verdict->inputs,
               milli_to_number(verdict->from_ms));
        return;
    }
    printf("Event %llu differs, at %.3f s.\n", (unsigned long long)verdict->events + 1,
           milli_to_number(verdict->time_ms));
    say_event("  recorded:  ", verdict->recorded);
    say_event("  simulated: ", verdict->simulated);
    if (verdict->request) {
        printf("  the last request came at %.3f s", milli_to_number(verdict->request_ms));
        say_event(": ", verdict->request);
    }
    output_plain(stdout, explain(verdict).text);
    putchar('\n');
}

static json_t *verdict_json(const struct verdict *verdict)
{
    json_t *line =
        json_pack("{ss sb sI sI}", "event", "verified", "match", !verdict->differs, "events",
                  (json_int_t)verdict->events, "inputs", (json_int_t)verdict->inputs);
    if (verdict->differs) {
        json_object_set_new(line, "time_ms", json_integer(verdict->time_ms));
        json_object_set_new(line, "recorded", event_json(verdict->recorded));
        json_object_set_new(line, "simulated", event_json(verdict->simulated));
        json_object_set_new(line, "explanation", json_string(explain(verdict).text));
    }
    return line;
}

int replay_verify(struct replay *replay)
{
    struct bake bake;
    struct verdict verdict = {0};
    struct error error;
    bake_init(&bake);
    int status = CLI_EXIT_OK;
    if (!recording_check(&replay->recording, &error) ||
        !verify(&replay->recording, replay->from_ms, replay->until_ms, bake.options, &verdict,
                &error)) {
        status = replay_fail(replay, &error);
    } else if (replay->json) {
        output_line(verdict_json(&verdict));
    } else {
        say_verdict(&verdict);
    }
    if (status == CLI_EXIT_OK && verdict.differs) {
        status = CLI_EXIT_NEGATIVE;
    }
    verdict_finish(&verdict);
    bake_finish(&bake);
    return status;
}
