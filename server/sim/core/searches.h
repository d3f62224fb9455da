// A search is a plan that overran its budget, and goes on a little at a time.
//
// A running search holds much memory, so only a few run at once, and no peer has them all. Which
// ones run, and so which world each one sees, changes only with the simulation's inputs.
//
// Who does the work, and when, changes nothing that can be seen. Other threads may do it, through
// searches_state and searches_step, under the planner's guard (see `struct nav_guard`).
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
    // Counts the calls of searches_next.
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

// Returns the plan of each running search in turn, or 0 if there is none.
uint64_t searches_next(struct searches *searches);

enum search_state {
    // No search is running for the plan, as when it has been cancelled.
    SEARCH_ABSENT,
    SEARCH_UNDER_WAY,
    // The search is under way, and no other may take a step while it does.
    SEARCH_MUST_RUN_ALONE,
    SEARCH_READY,
};

enum search_state searches_state(const struct searches *searches, uint64_t plan);

// Works on a plan's search, if it has one, for about `budget_steps`. Returns its state after that.
enum search_state searches_step(const struct searches *searches, uint64_t plan,
                                int64_t budget_steps);

// Completes a running search and removes it. Returns false if there is none for that plan.
bool searches_take(struct searches *searches, uint64_t plan, struct search_purpose *purpose,
                   enum nav_request_kind *kind, struct nav_path *path);
