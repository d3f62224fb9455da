// Sensors: which of them each character is inside, and the millisecond at which that next changes.
//
// A character is inside a sensor of its layer while its centre is within the outline in plan, and
// its body reaches into the sensor's height. Only the simulation that holds it reports that.
#pragma once

#include "sim/core/context.h"

// Is a character that stands there now inside the sensor, if they share a layer? This changes
// nothing, and needs nothing that a ghost or a replayed character lacks.
bool sensing_holds(const struct sim *sim, const struct object *sensor, struct point3 at);

// Emits `exited` and `entered` for what has changed, and sets when to look again. Call it whenever
// the character's paths or layer have changed, and at that time. The caller schedules the
// character.
void sensing_review(struct sim *sim, struct character *character);

// For a character that has come from another simulation, which reported all up to `reported_ms`.
// This reports what the paths have crossed since.
void sensing_adopt(struct sim *sim, struct character *character, const path_queue *paths,
                   int64_t reported_ms);

// For a character that leaves the world, and so exits every sensor.
void sensing_leave(struct sim *sim, struct character *character);

// Has those near a sensor look at it soon. Call it both before and after any object is put.
void sensing_note_object(struct sim *sim, uint32_t id);

// Has everyone exit an object that is about to be removed.
void sensing_remove_object(struct sim *sim, uint32_t id);
