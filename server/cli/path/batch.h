// The input of `wend path --batch`: JSON Lines of queries and edits, or a Moving AI scenario.
#pragma once

#include "cli/path/runner.h"

#include <stdio.h>

// Answers each line as it is read. It stops at the first invalid line, which the error names.
bool batch_run(FILE *stream, struct path_runner *runner, struct error *error);
