// The small worlds that several of the simulation's tests share.
#pragma once

#define FIELD "{'ground': [{'rect': [0, 0, 40, 20]}]}"

// Two rooms, joined by a doorway 2 m wide at (20, 10).
#define ROOMS_GROUND \
    "'ground': [{'rect': [0, 0, 19, 20]}, {'rect': [19, 9, 21, 11]}, {'rect': [21, 0, 40, 20]}]"
#define ROOMS "{" ROOMS_GROUND "}"

// Two banks, with a bridge at z = 5 and another at z = 15. Edge 1 of each is its deck.
#define RIVER RIVER_BETWEEN("{'rect': [0, 0, 15, 20]}, {'rect': [25, 0, 40, 20]}")
#define RIVER_BETWEEN(banks)                                                             \
    "{'ground': [" banks "],"                                                            \
    " 'models': {'bridge': {'graph': {'nodes': [[-7,0,0], [-4,1,0], [4,1,0], [7,0,0]],"  \
    "   'edges': [{'from': 0, 'to': 1}, {'from': 1, 'to': 2}, {'from': 2, 'to': 3}]}}}," \
    " 'objects': [{'id': 'near', 'model': 'bridge', 'at': [20, 0, 5]},"                  \
    "             {'id': 'far', 'model': 'bridge', 'at': [20, 0, 15]}]}"

// Two yards with a chasm from x = 15 to 19, and a roof 3 m up over the far end of the second. A
// jump crosses the chasm at z = 5, and a bridge for key 2 at z = 15. A ladder leads up at (30, 5),
// and a drop leads down at (30, 15).
#define CHASM                                                                                     \
    "{'ground': [{'rect': [0, 0, 15, 20]}, {'rect': [19, 0, 30, 20]}, {'rect': [30, 0, 40, 20], " \
    "'y': 3}],"                                                                                   \
    " 'objects': [{'id': 'ways', 'at': [0, 0, 0], 'graph': {"                                     \
    "   'nodes': [[14.5,0,5], [19.5,0,5], [14,0,15], [20,0,15], [29.5,0,5], [29.5,3,5], "         \
    "[30.6,3,5],"                                                                                 \
    "             [30.6,3,15], [28.5,0,15]],"                                                     \
    "   'edges': [{'from': 0, 'to': 1, 'kind': 'jump', 'speed': 10}, {'from': 2, 'to': 3, "       \
    "'lock': 2},"                                                                                 \
    "             {'from': 4, 'to': 5, 'kind': 'climb', 'speed': 1}, {'from': 5, 'to': 6},"       \
    "             {'from': 7, 'to': 8, 'kind': 'drop', 'speed': 8}]}}]}"
