// `wend replay --compare`: checks that each peer received the paths that the server sent.
//
// A peer is expected to have a path only if that character was in its view at the time, or if it
// was watching the whole world.
#include "cli/replay/replay.h"
#include "cli/replay/watch_log.h"
#include "shared/cli/options.h"
#include "sim/state/replayed_state.h"

#include <string.h>

// The earliest difference between a peer's log and the recording.
struct path_mismatch {
    bool found;
    int64_t time_ms;
    // The path on each side. Either is NULL if that side lacks it.
    struct message *sent;
    const struct logged_path *seen;
};

struct compared_peer {
    const char *path;
    struct watch_log file;
    struct path_mismatch mismatch;
    // How many of the peer's paths lie before or after the recording.
    size_t unchecked;
    // True if all of them do, so that nothing could be compared.
    bool outside;
};

struct replay_comparison {
    struct playback playback;
    struct compared_peer *peers;
    size_t count;
};

static void note_mismatch(struct compared_peer *peer, int64_t time_ms, const struct message *sent,
                          const struct logged_path *seen)
{
    if (!peer->mismatch.found || time_ms < peer->mismatch.time_ms) {
        free(peer->mismatch.sent);
        peer->mismatch =
            (struct path_mismatch){true, time_ms, sent ? message_copy(sent) : NULL, seen};
    }
}

static bool is_same_path(const struct message_path *a, const struct message_path *b)
{
    return a->reason == b->reason && a->status == b->status &&
           a->motion.start_ms == b->motion.start_ms &&
           a->motion.speed_mm_s == b->motion.speed_mm_s && a->motion.count == b->motion.count &&
           memcmp(a->motion.points, b->motion.points, a->motion.count * sizeof *a->motion.points) ==
               0;
}

// Returns the index of the span's first path whose `seq` is at least the given one.
static size_t rank_in(const struct watch_log *file, const struct view_span *span, uint32_t seq)
{
    size_t rank = 0;
    ARRAY_BISECT(span->paths, rank, file->paths.items[span->paths.items[rank]].path.seq < seq);
    return rank;
}

// Checks a sent path against one view span. Returns true if the span has that path.
static bool check_view_span(struct compared_peer *peer, struct view_span *span, int64_t time_ms,
                            const struct message *sent)
{
    const struct message_path *path = &sent->path;
    size_t rank = rank_in(&peer->file, span, path->seq);
    struct logged_path *next =
        rank < span->paths.count ? &peer->file.paths.items[span->paths.items[rank]] : NULL;
    if (next && next->path.seq == path->seq) {
        next->matched = true;
        span->current = true;
        if (!is_same_path(&next->path, path)) {
            note_mismatch(peer, time_ms, sent, next);
        }
        return true;
    }
    // When a character comes into view, the peer is not sent paths that were replaced before they
    // could start.
    bool replaced = rank == 1 && next && next->path.motion.start_ms <= path->motion.start_ms;
    bool expected = next ? rank > 0 && !replaced
                         : span->current && (span->ends_by_leaving || time_ms <= span->until_ms);
    if (expected) {
        note_mismatch(peer, time_ms, sent, NULL);
    }
    return false;
}

// A span with no paths has only the character's departure. The peer knew that character, so it
// should have received the last path that was sent before the departure.
static void note_for_empty_view_spans(struct watch_log *file, int64_t time_ms,
                                      const struct message *sent, bool seen)
{
    uint32_t character = sent->path.character;
    size_t first = watch_log_find(file, character);
    for (size_t i = first; i < file->spans.count && file->spans.items[i].character == character;
         i++) {
        struct view_span *span = &file->spans.items[i];
        // `left` has no time, and a player's character may leave more than once.
        bool in_time = span->ends_by_leaving ? i == first : time_ms <= span->until_ms;
        if (span->paths.count == 0 && in_time) {
            free(span->missed);
            span->missed = seen ? NULL : message_copy(sent);
            span->missed_ms = time_ms;
        }
    }
}

static void check_message(struct compared_peer *peer, int64_t time_ms, const struct message *sent)
{
    struct watch_log *file = &peer->file;
    bool is_path = sent->type == MESSAGE_PATH;
    uint32_t character = is_path ? sent->path.character : sent->character.id;
    bool seen = false;
    for (size_t i = watch_log_find(file, character);
         i < file->spans.count && file->spans.items[i].character == character; i++) {
        if (is_path) {
            seen = check_view_span(peer, &file->spans.items[i], time_ms, sent) || seen;
        } else {
            file->spans.items[i].current = false;
        }
    }
    if (is_path) {
        note_for_empty_view_spans(file, time_ms, sent, seen);
    }
    if (is_path && !seen && time_ms >= file->everything_from_ms &&
        time_ms <= file->everything_until_ms) {
        note_mismatch(peer, time_ms, sent, NULL);
    }
}

static void check_event(void *context, const struct sim_event *event)
{
    struct replay_comparison *comparison = context;
    enum message_type type = event->message->type;
    if (type == MESSAGE_PATH || type == MESSAGE_CHARACTER_GONE) {
        for (size_t i = 0; i < comparison->count; i++) {
            check_message(&comparison->peers[i], event->time_ms, event->message);
        }
    }
}

static void on_record(void *context, const struct journal_record *record,
                      const struct message *message)
{
    if (message) {
        check_event(context, &(struct sim_event){record->time_ms, record->peer, message});
    }
}

static void check_start(void *context)
{
    struct replay_comparison *comparison = context;
    for (size_t i = 0; i < comparison->count; i++) {
        struct watch_log *file = &comparison->peers[i].file;
        for (size_t j = 0; j < file->spans.count; j++) {
            file->spans.items[j].current = false;
        }
    }
    replayed_state_show(comparison->playback.replayed_state, check_event, comparison);
}

static void check_unmatched(struct compared_peer *peer, const struct recording *recording)
{
    for (size_t i = 0; i < peer->file.spans.count; i++) {
        const struct view_span *span = &peer->file.spans.items[i];
        if (span->missed) {
            note_mismatch(peer, span->missed_ms, span->missed, NULL);
        }
    }
    for (size_t i = 0; i < peer->file.paths.count; i++) {
        const struct logged_path *seen = &peer->file.paths.items[i];
        int64_t start_ms = seen->path.motion.start_ms;
        if (seen->matched) {
            continue;
        }
        bool trimmed = recording->first_entry > 1 && start_ms <= recording->start_ms;
        if (trimmed || start_ms >= recording->end_ms) {
            peer->unchecked++;
        } else {
            note_mismatch(peer, start_ms, NULL, seen);
        }
    }
    peer->outside =
        !peer->mismatch.found && peer->unchecked > 0 && peer->unchecked == peer->file.paths.count;
}

static void print_peer(const struct compared_peer *peer, const struct recording *recording)
{
    const struct path_mismatch *mismatch = &peer->mismatch;
    output_plain(stdout, peer->path);
    if (peer->outside) {
        printf(": lies outside the recording, which runs from %.3f s to %.3f s; its first path "
               "starts at %.3f s\n",
               milli_to_number(recording->start_ms), milli_to_number(recording->end_ms),
               milli_to_number(peer->file.paths.items[0].path.motion.start_ms));
        return;
    }
    if (!mismatch->found) {
        printf(": all %zu paths match", peer->file.paths.count - peer->unchecked);
        if (peer->unchecked > 0) {
            printf(", and %zu more lie outside the recording", peer->unchecked);
        }
        putchar('\n');
        return;
    }
    printf(": differs first at %.3f s", milli_to_number(mismatch->time_ms));
    if (mismatch->seen) {
        printf(", on line %zu", mismatch->seen->line);
    }
    putchar('\n');
    if (mismatch->sent) {
        replay_print_path("  the server sent ", &mismatch->sent->path);
    } else {
        puts("  the recording has no such path");
    }
    if (mismatch->seen) {
        replay_print_path("  the peer got    ", &mismatch->seen->path);
    } else {
        puts("  the peer never got it");
    }
}

static json_t *peer_json(const struct compared_peer *peer, const struct recording *recording)
{
    const struct path_mismatch *mismatch = &peer->mismatch;
    json_t *line =
        json_pack("{ss so? sb sI sI}", "event", "compared", "file", json_string(peer->path),
                  "match", !mismatch->found && !peer->outside, "paths",
                  (json_int_t)peer->file.paths.count, "unchecked", (json_int_t)peer->unchecked);
    if (peer->outside) {
        json_object_set_new(line, "outside",
                            json_pack("{sI sI}", "start_ms", (json_int_t)recording->start_ms,
                                      "end_ms", (json_int_t)recording->end_ms));
    }
    if (mismatch->found) {
        json_object_set_new(line, "time_ms", json_integer(mismatch->time_ms));
        json_object_set_new(line, "line",
                            mismatch->seen ? json_integer((json_int_t)mismatch->seen->line)
                                           : json_null());
        json_object_set_new(line, "sent",
                            mismatch->sent ? replay_path_json(&mismatch->sent->path) : json_null());
        json_object_set_new(line, "got",
                            mismatch->seen ? replay_path_json(&mismatch->seen->path) : json_null());
    }
    return line;
}

static int compare(struct replay *replay, struct replay_comparison *comparison)
{
    struct error error;
    for (size_t i = 0; i < comparison->count; i++) {
        struct compared_peer *peer = &comparison->peers[i];
        if (!watch_log_read(&peer->file, peer->path, &error)) {
            return output_failure(REPLAY_COMMAND, &error);
        }
        if (peer->file.cut_line > 0) {
            output_warn(REPLAY_COMMAND, "%s: line %zu is cut off, and is left out", peer->path,
                        peer->file.cut_line);
        }
    }
    if (!playback_seek(&comparison->playback, -1, &error)) {
        return replay_fail(replay, &error);
    }
    check_start(comparison);
    struct playback_callbacks listener = {on_record, check_start, comparison};
    if (!playback_run(&comparison->playback, MOTION_TIME_LIMIT_MS, listener, &error)) {
        return replay_fail(replay, &error);
    }
    int status = CLI_EXIT_OK;
    for (size_t i = 0; i < comparison->count; i++) {
        struct compared_peer *peer = &comparison->peers[i];
        check_unmatched(peer, &replay->recording);
        if (replay->json) {
            output_line(peer_json(peer, &replay->recording));
        } else {
            print_peer(peer, &replay->recording);
        }
        status = peer->mismatch.found || peer->outside ? CLI_EXIT_NEGATIVE : status;
    }
    return status;
}

int replay_compare(struct replay *replay, char *const *paths, size_t count)
{
    struct replay_comparison comparison = {.playback.recording = &replay->recording,
                                           .count = count};
    comparison.peers = memory_alloc(count, sizeof *comparison.peers);
    for (size_t i = 0; i < count; i++) {
        comparison.peers[i].path = paths[i];
    }
    int status = compare(replay, &comparison);
    for (size_t i = 0; i < count; i++) {
        watch_log_finish(&comparison.peers[i].file);
        free(comparison.peers[i].mismatch.sent);
    }
    free(comparison.peers);
    playback_finish(&comparison.playback);
    return status;
}
