// The default mode of `wend replay`: lists the paths, and the collision that caused each replan.
#include "cli/replay/draw.h"
#include "cli/replay/replay.h"
#include "shared/cli/options.h"

enum {
    DRAWN_PATH_LIMIT = 2000,
    TEXT_SIZE = 512,
};

struct replay_lister {
    const struct replay *replay;
    struct playback playback;
    // The collisions whose replan has not been seen yet, at most one for each character.
    ARRAY(struct replay_collision) pending;
    uint64_t paths;
    uint64_t collisions;

    // For --svg: copies of the paths so far, until a collision has been drawn.
    ARRAY(struct message_path) to_draw;
    bool drawn;
    bool drawing_failed;
    struct error error;
};

static void drop_pending(struct replay_lister *lister, struct replay_collision *collision)
{
    free(collision->object);
    motion_finish(&collision->old_path);
    *collision = lister->pending.items[--lister->pending.count];
}

static struct replay_collision *find_pending(const struct replay_lister *lister, uint32_t character)
{
    for (size_t i = 0; i < lister->pending.count; i++) {
        if (lister->pending.items[i].contact.character == character) {
            return &lister->pending.items[i];
        }
    }
    return NULL;
}

static void note_contact(struct replay_lister *lister, const struct journal_record *record)
{
    const struct sim *replayed_state = lister->playback.replayed_state;
    const struct sim_contact *contact = &record->contact;
    struct replay_collision *earlier = find_pending(lister, contact->character);
    if (earlier) {
        drop_pending(lister, earlier);
    }
    struct replay_collision collision = {record->time_ms, .contact = *contact};
    collision.old_seq =
        sim_path_at(replayed_state, contact->character, contact->time_ms, &collision.old_path);
    if (collision.old_seq != 0) {
        const char *name = sim_object_name(replayed_state, contact->object);
        collision.object = name ? memory_copy_text(name) : NULL;
        ARRAY_PUSH(lister->pending, collision);
    }
}

static void describe(char text[TEXT_SIZE], const struct replay_collision *collision)
{
    const char *quote = collision->object ? "\"" : "";
    snprintf(text, TEXT_SIZE, "character %u meets %s%s%s at %s at %.3f s",
             collision->contact.character, quote,
             collision->object ? collision->object : "something that only its client knows", quote,
             point_text(collision->contact.at).text, milli_to_number(collision->contact.time_ms));
}

static void print_collision(const struct replay_lister *lister,
                            const struct replay_collision *collision,
                            const struct message_path *path)
{
    const point3_array *before = &collision->old_path.points;
    if (lister->replay->json) {
        output_line(json_pack(
            "{ss sI ss? sI so s{sI so} s{sI so}}", "event", "collision", "character",
            (json_int_t)path->character, "object", collision->object, "time_ms",
            (json_int_t)collision->contact.time_ms, "at", output_point(collision->contact.at),
            "before", "seq", (json_int_t)collision->old_seq, "points",
            output_points(before->items, before->count), "after", "seq", (json_int_t)path->seq,
            "points", output_points(path->motion.points, path->motion.count)));
        return;
    }
    char text[TEXT_SIZE];
    describe(text, collision);
    fputs("  ", stdout);
    output_plain(stdout, text);
    printf("\n  before, path %u", collision->old_seq);
    replay_print_points(":", before->items, before->count);
    printf("  after, path %u", path->seq);
    replay_print_points(":", path->motion.points, path->motion.count);
}

static void draw(struct replay_lister *lister, const struct replay_collision *collision,
                 const struct message_path *path)
{
    if (collision) {
        char caption[TEXT_SIZE];
        describe(caption, collision);
        struct replay_drawing drawing = {
            &lister->playback, collision->contact.time_ms, caption, path, 1, collision};
        lister->drawing_failed = !replay_draw(&drawing, lister->replay->svg_path,
                                              lister->replay->storey, &lister->error);
        lister->drawn = true;
    } else if (lister->to_draw.count < DRAWN_PATH_LIMIT) {
        struct message_path copy = *path;
        copy.motion.points =
            memory_copy(path->motion.points, path->motion.count, sizeof *path->motion.points);
        ARRAY_PUSH(lister->to_draw, copy);
    }
}

static bool is_wanted(const struct replay *replay, const struct message_path *path)
{
    bool has_reason = path->reason <= REASON_TELEPORT && (replay->reasons >> path->reason & 1);
    return (replay->character == 0 || path->character == replay->character) &&
           (replay->reasons == 0 || has_reason);
}

static void list_path(struct replay_lister *lister, const struct replay_collision *collision,
                      const struct message_path *path)
{
    lister->paths++;
    if (lister->replay->json) {
        output_line(replay_path_json(path));
    } else {
        replay_print_path("", path);
    }
    if (collision) {
        lister->collisions++;
        print_collision(lister, collision, path);
    }
    if (lister->replay->svg_path && !lister->drawn) {
        draw(lister, collision, path);
    }
}

// Matches a path with its collision. The replan either has the collision's time, or follows a stop
// at that time, during which the server searched.
static void on_path(struct replay_lister *lister, int64_t now_ms, const struct message_path *path)
{
    struct replay_collision *pending = find_pending(lister, path->character);
    bool at_once = pending && pending->noticed_ms == now_ms;
    bool avoids = path->reason == REASON_COLLISION || path->reason == REASON_BLOCKED ||
                  path->reason == REASON_PUSHED;
    bool answers = pending && avoids && (at_once || pending->stopped);
    if (is_wanted(lister->replay, path)) {
        list_path(lister, answers ? pending : NULL, path);
    }
    if (at_once && path->reason == REASON_STOP) {
        pending->stopped = true;
    } else if (pending) {
        drop_pending(lister, pending);
    }
}

static void on_record(void *context, const struct journal_record *record,
                      const struct message *message)
{
    struct replay_lister *lister = context;
    if (record->kind == RECORD_CONTACT) {
        note_contact(lister, record);
    } else if (message && message->type == MESSAGE_PATH) {
        on_path(lister, record->time_ms, &message->path);
    } else if (message && message->type == MESSAGE_CHARACTER_GONE) {
        struct replay_collision *pending = find_pending(lister, message->character.id);
        if (pending) {
            drop_pending(lister, pending);
        }
    }
}

static void clear_pending(struct replay_lister *lister)
{
    while (lister->pending.count > 0) {
        drop_pending(lister, lister->pending.items);
    }
}

static void on_restart(void *context)
{
    struct replay_lister *lister = context;
    int64_t time_ms = lister->playback.header.time_ms;
    clear_pending(lister);
    if (lister->replay->json) {
        output_line(json_pack("{ss sI}", "event", "restart", "time_ms", (json_int_t)time_ms));
    } else {
        printf("the server starts again at %.3f s\n", milli_to_number(time_ms));
    }
}

static void finish_listing(struct replay_lister *lister)
{
    const struct replay *replay = lister->replay;
    if (!replay->json) {
        printf("Listed %llu path%s and %llu collision%s, of a recording from %.3f s to %.3f s.\n",
               (unsigned long long)lister->paths, plural(lister->paths),
               (unsigned long long)lister->collisions, plural(lister->collisions),
               milli_to_number(replay->recording.start_ms),
               milli_to_number(replay->recording.end_ms));
    }
    if (replay->svg_path && !lister->drawn) {
        char caption[TEXT_SIZE];
        int64_t end_ms = min_i64(replay->until_ms, replay->recording.end_ms);
        snprintf(caption, sizeof caption, "%zu of %llu paths, and the objects at %.3f s",
                 lister->to_draw.count, (unsigned long long)lister->paths, milli_to_number(end_ms));
        struct replay_drawing drawing = {&lister->playback, end_ms, caption, lister->to_draw.items,
                                         .path_count = lister->to_draw.count};
        lister->drawing_failed =
            !replay_draw(&drawing, replay->svg_path, replay->storey, &lister->error);
    }
}

int replay_list(struct replay *replay)
{
    struct replay_lister lister = {replay, .playback.recording = &replay->recording};
    struct playback_callbacks listener = {on_record, on_restart, &lister};
    struct error error;
    int status = CLI_EXIT_OK;
    if (playback_seek(&lister.playback, replay->from_ms - 1, &error) &&
        playback_run(&lister.playback, replay->until_ms, listener, &error)) {
        finish_listing(&lister);
    } else {
        status = replay_fail(replay, &error);
    }
    if (lister.drawing_failed) {
        status = output_failure(REPLAY_COMMAND, &lister.error);
    }
    clear_pending(&lister);
    ARRAY_FREE(lister.pending);
    for (size_t i = 0; i < lister.to_draw.count; i++) {
        free((void *)lister.to_draw.items[i].motion.points);
    }
    ARRAY_FREE(lister.to_draw);
    playback_finish(&lister.playback);
    return status;
}
