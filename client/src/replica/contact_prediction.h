// Predicts the first dynamic object that a character will walk into along its paths.
#pragma once

#include "client/src/replica/view.h"

// Set `headroom_mm` and zero the rest.
struct contact_predictor {
    int32_t headroom_mm;
    struct outline scratch;
};

// Returns true, with the report to send, for a contact after `now_ms` and up to `until_ms`. Each
// contact is reported once, and again only if the path or the object changes.
bool replica_predict_contact(struct contact_predictor *predictor, const struct replica_view *view,
                             struct view_character *character, int64_t now_ms, int64_t until_ms,
                             struct message_report *report);

void contact_predictor_finish(struct contact_predictor *predictor);
