// Looks ahead along a character's paths for the first dynamic object that it will walk into.
#pragma once

#include "client/src/view.h"

// Set `headroom_mm` and zero the rest.
struct lookout {
    int32_t headroom_mm;
    struct outline scratch;
};

// Returns true, with the report to send, for a contact after `now_ms` and up to `until_ms`. Each
// is reported once, and again only if the path or the object changes.
bool lookout_scan(struct lookout *lookout, const struct view *view,
                  struct view_character *character, int64_t now_ms, int64_t until_ms,
                  struct message_report *report);

void lookout_finish(struct lookout *lookout);
