// A real gateway and a player's real replica, with a fake clock and a fake network between them.
// The client draws 60 frames a second, and the server works every 5 ms and at each packet.
#pragma once

#include "client/src/replica/replica.h"
#include "net/sessions/gateway.h"
#include "tests/prediction/player.h"

#include <stdio.h>

struct game_options {
    enum level_kind level;
    enum player_style style;
    uint64_t seed;
    // Each way takes 75 ms, and this much more or less.
    int32_t jitter_ms;
    // So many packets in a hundred are lost, and hold up the rest until they have been sent again.
    int32_t loss_percent;
    bool has_no_prediction;
    // The server gets no `find_tile` and no stamp, as if it were too old to know them.
    bool has_old_server;
    // If not NULL, this level file is played in place of `level`, and has no tour.
    const char *level_path;
    // If not NULL, this gets a line of JSON for each packet, frame and command of the client.
    FILE *trace;
};

struct game_packet {
    int64_t due_ms;
    byte_array bytes;
};

typedef ARRAY(struct game_packet) game_line;

struct game {
    struct game_options options;
    struct world *world;
    struct nav *nav;
    struct gateway *gateway;
    uint32_t connection;
    uint32_t host_connection;
    int64_t now_ms;
    int64_t frame_count;
    uint64_t random;
    game_line up;
    game_line down;
    // Nothing is delivered before this time.
    int64_t stalled_until_ms;
    // The bytes of the tiles that the server has sent.
    size_t tile_bytes;
    struct replica *replica;
    uint32_t character;
    struct player player;
    // The `joined` that last answered the host.
    uint32_t host_joined;
};

// Returns once the player has joined and stood for a second.
struct game *game_create(struct game_options options);
void game_destroy(struct game *game);

// Both let time pass. In the first, the player follows its script.
void game_play(struct game *game, int64_t duration_ms);
void game_wait(struct game *game, int64_t duration_ms);

// Sends a request from the player, and fills in the character of a command.
void game_command(struct game *game, struct message request);
// A host on the server's own machine sends a request, which must succeed.
void game_host(struct game *game, struct message request);

// Stops the player, waits for the server's last word, and scores all that was drawn.
struct score game_score(struct game *game);
