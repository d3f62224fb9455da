// The input of `wend path --batch`: JSON Lines of queries and edits, or a Moving AI scenario.
#pragma once

#include "cli/path/runner.h"

#include <stdio.h>

// Answers each line as it is read, and stops at the first that is wrong. The error gives its
// number.
bool batch_run(FILE *stream, struct path_runner *runner, struct error *error);
