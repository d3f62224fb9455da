// How many of one unit of time make another.
#pragma once

enum {
    NS_PER_US = 1000,
    NS_PER_MS = 1000 * 1000,
    US_PER_MS = 1000,
    US_PER_S = 1000 * 1000,
    MS_PER_S = 1000,
};
