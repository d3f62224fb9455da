// Predicts the character of a player that owns just one. docs/prediction.md explains the method.
//
// Nothing here feeds back into the view: the server's paths stay as they came, and only the drawn
// pose differs. Guesses are worked out on demand, so a character that is never drawn costs little.
#pragma once

#include "client/src/prediction/drawing_clock.h"
#include "client/src/replica/correction.h"
#include "client/src/replica/pending_commands.h"
#include "client/src/replica/queues.h"

// Set `view`, and zero the rest. It must not be moved once it is in use.
struct prediction {
    struct replica_view *view;
    int32_t headroom_mm;
    struct drawing_clock clock;
    // The character, or 0, and the local time at which it became that.
    uint32_t character;
    int64_t began_us;
    // The speed is 0 until the server has sent these. One that cannot predict never does.
    struct message_prediction terms;
    // The highest speed that the server has given the character.
    int32_t top_speed_mm_s;
    struct tile_cache tiles;
    // The keys for which the tiles were asked.
    uint32_t keys;
    // True while the character is drawn ahead, and its commands are stamped.
    bool is_active;
    struct pending_commands pending;
    int64_t last_stamp_ms;
    // The pending commands' paths hold before this drawn time. Any news sets it to 0.
    int64_t guessed_until_ms;
    // The ground is made again on demand after each update. Its first bodies are the objects.
    struct near_ground ground;
    bool has_ground;
    size_t object_body_count;
    uint64_t ground_revision;
    struct correction correction;
    // The clock's `stepped_us` at the last draw, and the `seq` of the last teleport that was drawn.
    int64_t drawn_stepped_us;
    uint32_t teleport_seq;
};

// Advances the clock, and starts or ends prediction. `character` is the one to predict, or 0.
// `now` is the time at which it would be drawn otherwise.
void prediction_update(struct prediction *prediction, uint32_t character, struct render_time now);
// Asks for the tiles that are wanted. Call it after the update, if the server is listening.
void prediction_order_tiles(struct prediction *prediction, int64_t local_us,
                            struct replica_outbox *outbox);

// Sees each message from the server, before the view does. Fails if a tile is malformed.
bool prediction_receive(struct prediction *prediction, const struct message *message,
                        struct error *error);
// Sees each request as it is sent, and stamps those that are for the character.
void prediction_stamp(struct prediction *prediction, struct message *request);
// Gives up the commands that were sent on a connection which has ended.
void prediction_disconnect(struct prediction *prediction);

static inline bool prediction_draws(const struct prediction *prediction, uint32_t character)
{
    return prediction->is_active && prediction->character == character;
}

// These need prediction_draws to be true of a character that has a path.
enum leg_kind prediction_kind(struct prediction *prediction);
struct smoothed_pose prediction_pose(struct prediction *prediction);

void prediction_finish(struct prediction *prediction);
