// A function that runs on a stack of its own, and can pause anywhere. It runs on whichever thread
// resumes it, so it must not keep the address of a thread-local variable across a pause.
#pragma once

#include <stdbool.h>

struct fiber;

// `run` does not start until the first fiber_resume.
struct fiber *fiber_create(void (*run)(void *context), void *context);

// A paused function is dropped where it stands, so its locals must own nothing. Accepts NULL.
void fiber_destroy(struct fiber *fiber);

// Runs the function until it pauses or returns. Returns true once it has returned.
bool fiber_resume(struct fiber *fiber);

// The function calls this to return from fiber_resume.
void fiber_pause(struct fiber *fiber);
