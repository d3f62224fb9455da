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
