// How the answer to a query is put, for people and for programs.
#pragma once

#include "cli/steering.h"
#include "nav/nav.h"

// Along the 3D waypoints.
int64_t answer_length_mm(const struct nav_path *path);

const char *answer_status_name(enum nav_status status);
const char *answer_stage_name(enum nav_stage stage);

struct label_text {
    char text[32];
};

// A wave's number, to the tenth.
struct label_text answer_label_text(struct nav_label label);

struct answer {
    const struct nav_path *path;
    int64_t cost_mm;
    // Either may be NULL.
    const struct nav_explanation *explanation;
    const struct steering *steering;
};

// Each prints to standard output and flushes it.
void answer_print_json(const struct answer *answer);
// `one_line` keeps the path to a line, as a batch wants.
void answer_print_text(const struct answer *answer, bool one_line);
