// Folds another node's fresh view into the one that a client has, so that the game hears only of
// what differs.
//
// Everything is marked stale, the fresh view clears the marks, and what keeps its mark is gone.
// Each node has its own numbers for objects. An object is known again by its name, and the game
// goes on seeing the number that it saw first.
#pragma once

#include "client/src/view.h"

struct merge_name {
    char *name;
    uint32_t id;
};

// An edge that is not as the world file has it.
struct merge_edge {
    char *name;
    uint32_t index;
    bool passable;
    bool stale;
};

// All zeros has seen nothing.
struct merge {
    // From merge_begin to merge_end.
    bool active;
    // The objects that the view had at merge_begin, by name.
    ARRAY(struct merge_name) names;
    // Once the game's numbers for objects may differ from the node's: the first, by the second.
    bool renumbers;
    id_table numbers;
    uint32_t spares_used;
    // The view keeps no edges or repaints, so what the game has been told of them is here.
    ARRAY(struct merge_edge) edges;
    ARRAY(struct message_cells) paints;
    // How many paints the fresh view has got past. All after the first new one are news.
    size_t paints_passed;
};

void merge_begin(struct merge *merge, struct view *view);

// Takes each message before the view does, and gives its objects the game's numbers. Returns false
// if it only repeats what the game knows.
bool merge_sift(struct merge *merge, struct view *view, struct message *message);

// Gives `take` the messages that remove or undo what the fresh view lacked.
void merge_end(struct merge *merge, const struct view *view, int64_t time_ms,
               void (*take)(void *context, const struct message *message), void *context);

// The node's number for an object in view.
uint32_t merge_wire_number(const struct merge *merge, uint32_t id);

// For when the view is emptied. It releases all memory.
void merge_clear(struct merge *merge);
