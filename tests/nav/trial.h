// A planner and the oracle side by side in a scene, with a record of what was done to them.
//
// A fault is printed as a world file and batch lines for `wend path`, and the trials go on, so that
// one run shows every kind of fault.
#pragma once

#include "nav/nav.h"
#include "oracle/oracle.h"
#include "scene.h"

#include <stdio.h>

struct trial {
    struct scene scene;
    struct nav *nav;
    // The dynamic objects, by id.
    obstacle_array obstacles;
    // For each of the oracle's links, whether an edit has turned it from what the world says.
    ARRAY(bool) toggled;
    // For the radius and the objects of the moment.
    struct oracle oracle;
    struct nav_agent agent;
    // The latest request, and room for answers.
    struct nav_request request;
    struct nav_path path;
    struct nav_path other_path;
    FILE *log;
    char *log_text;
    size_t log_length;
    bool failed;
    // A round adds one for each answer that it checks.
    size_t case_count;
};

// For each seed and kind of scene, calls `round` several times with edits and a new radius in
// between. Fails the test at the end if there was any fault, or far fewer cases than `usual_cases`.
void trials_run(uint64_t usual_seeds, int rounds, size_t usual_cases,
                void (*round)(struct trial *trial));
// The same for one world that once showed a fault.
void trial_replay(enum scene_kind kind, uint64_t seed, int rounds,
                  void (*round)(struct trial *trial));

// Reports the trial's first fault, and returns false.
bool trial_fault(struct trial *trial, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Plans with no budget, and makes that the latest request.
void trial_plan(struct trial *trial, struct point3 from, struct point3 to, bool exact,
                struct nav_path *path);

// Makes one random edit, or a few. The oracle is out of date until the next round.
void trial_edit(struct trial *trial);

// A new planner that is told only how things stand now.
struct nav *trial_create_twin(const struct trial *trial, const struct nav_options *options);

// Draws an open place on a floor or a link. Returns false if it finds none.
bool trial_draw_start(struct trial *trial, struct place *place);
// Draws a place that may be blocked or off the ground, but whose floor is never in doubt.
struct place trial_draw_goal(struct trial *trial);
