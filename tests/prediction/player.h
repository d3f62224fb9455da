// A scripted player, who follows a level's tour by what is drawn, and a score of what it saw.
#pragma once

#include "client/src/replica/path_queue.h"
#include "tests/prediction/levels.h"

// In each style the player goes for a few seconds, lets go for a moment, and aims none too well.
enum player_style {
    // It steers a few times a second.
    STYLE_KEYS,
    // It steers in every frame.
    STYLE_STICK,
    // It moves to places a few points of the tour ahead.
    STYLE_CLICKS,
};

struct frame {
    int64_t local_us;
    // The server's time for which the character was drawn, and where, in metres.
    int64_t drawn_us;
    double position[3];
    // After this frame, the player set off from rest or let go.
    bool presses;
    bool releases;
    enum leg_kind kind;
};

// Set the first three fields, and zero the rest.
struct player {
    enum level_kind level;
    enum player_style style;
    uint64_t random;
    // How many points of the tour it has got to, and when it last did.
    size_t progress;
    int64_t progress_us;
    bool is_going;
    int64_t phase_end_us;
    int64_t next_aim_us;
    int32_t aim_error_mdeg;
    ARRAY(struct frame) frames;
    // All the paths that the server gave the character.
    struct replica_path_queue truth;
};

void player_see(struct player *player, struct frame frame);
// Returns true, and sets all but the character, if the player gives a command after the last frame.
bool player_act(struct player *player, struct message *command);
// Ignores a path that is known already.
void player_add_truth(struct player *player, const struct message_path *path);
void player_finish(struct player *player);

// Lengths are metres.
struct score {
    size_t presses;
    // The most frames, and the longest time, from a press to drawn motion.
    size_t response_frames;
    double response_ms;
    // The most that the character moved on after a release, and then back.
    double run_on;
    double slide_back;
    // The distance in each frame from where the server had the character at the drawn time.
    double correction_p99;
    double correction_most;
    // The deepest that it was drawn in a wall, and its top speed as a share of its own.
    double overlap;
    double top_speed;
};

// Scores the frames from `first` on. The server's paths must be known up to the last frame.
struct score player_score(const struct player *player, size_t first);

// The distance of a frame from where the server had the character.
double player_correction(const struct player *player, const struct frame *frame);
