// The commands for a predicted character that have no answer yet, and the paths that it will have
// once they have: the server's, and then a guess for each command.
#pragma once

#include "client/src/prediction/guess.h"
#include "client/src/replica/view.h"

struct pending_command {
    // A request of 0 stands for the end of the host's limit, at which the server plans again.
    uint32_t request;
    int64_t stamp_ms;
    // The goal from then on: MESSAGE_STEER, MESSAGE_MOVE or MESSAGE_STOP. With 0 it has no new way.
    enum message_type goal_type;
    struct point2 heading;
    struct point3 goal;
    // A new speed, or 0.
    int32_t speed_mm_s;
    bool sets_facing;
    struct fixed_facing facing;
    // The way that was last guessed, and what for. It is kept while the server agrees.
    struct guessed_way way;
    struct guess_request guessed_for;
    uint64_t guessed_ground;
};

// All zeros has no command.
struct pending_commands {
    ARRAY(struct pending_command) commands;
    // The last command that set a goal. Its `way` is empty.
    struct pending_command last_goal;
    // The end of the last limit that has been added as a command.
    int64_t limit_end_ms;
    struct replica_path_queue paths;
    struct guess_scratch scratch;
};

// Notes a stamped command, or one that makes the goal unknown.
void pending_commands_add(struct pending_commands *pending, const struct message *request,
                          int64_t stamp_ms);
// Goes on steering if a limit has ended by the drawn time. Returns true if that adds a command.
bool pending_commands_pass_limit(struct pending_commands *pending, struct speed_limit limit,
                                 int64_t drawn_ms);
// Drops a command that was refused, or one that was carried out and all before it.
void pending_commands_answer(struct pending_commands *pending, uint32_t request, bool is_refused);
void pending_commands_clear(struct pending_commands *pending);
void pending_commands_finish(struct pending_commands *pending);

struct pending_context {
    const struct view_character *character;
    int32_t speed_mm_s;
    // The server may refuse a speed above this, so a command for one is not believed.
    int32_t top_speed_mm_s;
    struct near_ground *ground;
    // A number that changes whenever the ground or an object on it does. It is never 0.
    uint64_t ground_revision;
    // The paths must cover this span of time.
    int64_t from_ms;
    int64_t until_ms;
};

// Makes `paths` anew. There must be a command.
void pending_commands_guess(struct pending_commands *pending,
                            const struct pending_context *context);

// How the character will have been told to face, if it has been told `now` so far.
struct fixed_facing pending_commands_facing(const struct pending_commands *pending,
                                            struct fixed_facing now);
