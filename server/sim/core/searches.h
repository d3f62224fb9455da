// A search is a plan that overran its budget, and goes on a little at a time.
//
// A running search holds much memory, so only a few run at once, and no peer has them all. Which
// ones run, and so which world each one sees, changes only with the simulation's inputs.
#pragma once

#include "nav/nav.h"

enum {
    SEARCH_RUNNING_LIMIT = 4,
    SEARCH_PEER_RUNNING_LIMIT = 2,
};

// What a search is for: a character's path or its way out, or else the answer to a query.
struct search_purpose {
    uint64_t plan;
    uint32_t peer;
    uint32_t character;
    uint32_t request;
    // The character has a path, and takes this one only if it gets farther.
    bool only_if_better;
    // How many searches before this one gave a path that the world had overtaken.
    int repeats;
};

struct queued_search;

typedef ARRAY(struct queued_search *) search_list;

// All zeros but for `nav` is an empty set.
struct searches {
    struct nav *nav;
    search_list running;
    // The searches that wait for their turn to run, oldest first.
    search_list queued;
    // Counts the calls of searches_work, which serve the running searches in turn.
    size_t turn;
};

// Copies the request.
void searches_add(struct searches *searches, struct search_purpose purpose,
                  const struct nav_request *request);
void searches_cancel(struct searches *searches, uint64_t plan);
void searches_cancel_peer(struct searches *searches, uint32_t peer);
void searches_finish(struct searches *searches);

// Begins each search anew, in the world as it now stands. That leaves them just as adding each of
// searches_request's to an empty set would.
void searches_restart(struct searches *searches);

// Returns the request of the search at `index`, where the running ones come before the queued ones.
// The result borrows from the search.
struct nav_request searches_request(const struct searches *searches, size_t index,
                                    struct search_purpose *purpose);

size_t searches_query_count(const struct searches *searches, uint32_t peer);

// Returns a plan whose answer is ready, or 0.
uint64_t searches_work(struct searches *searches, int64_t budget_steps);

// Completes a running search and removes it. Returns false if there is none for that plan.
bool searches_take(struct searches *searches, uint64_t plan, struct search_purpose *purpose,
                   enum nav_request_kind *kind, struct nav_path *path);
