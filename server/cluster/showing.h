// Characters that one node holds and another shows.
//
// The holder introduces a character to each node that wants it, passes on all of its news, and says
// when that ends. A node that cannot be sure of being kept up to date, after a gap or a death, puts
// the character in doubt. If its holder has not spoken of it a while later, its record decides.
#pragma once

#include "cluster/wards.h"

enum {
    SHOWING_DOUBT_MS = 2000,
};

// audience.c: the holder's side.

// Takes an event about a held character.
void showing_pass_on(struct cluster *cluster, struct ward *ward, const struct message *message);
// Begins and ends the news of a held character, as the others' wants and its place require.
void showing_review(struct cluster *cluster, struct ward *ward);
// The same for all held characters and one node, which with `afresh` is taken to know nothing.
void showing_serve(struct cluster *cluster, struct fellow *fellow, bool afresh);
// Shows a node a character that it is about to need, whoever holds that. Accepts an id of 0.
void showing_lend(struct cluster *cluster, struct fellow *fellow, uint32_t id);
void showing_forget_fellow(struct cluster *cluster, const struct fellow *fellow);

// guests.c: the other side.

void showing_hear(struct cluster *cluster, const struct fellow *fellow, const struct item *item);
// Reviews a character that is elsewhere.
void showing_check(struct cluster *cluster, struct ward *ward);
// Doubts those that a node holds, or with 0 all.
void showing_doubt(struct cluster *cluster, uint64_t holder);
// Shows a character as a read of its record found it, or takes it away if that found none.
void showing_take_record(struct cluster *cluster, struct ward *ward, const struct bus_reply *reply);
// Has a character that is not shown looked up in its record.
void showing_seek(struct cluster *cluster, struct ward *ward);
// Has the simulation know who owns a character, if it is shown.
void showing_bind(struct cluster *cluster, const struct ward *ward);
