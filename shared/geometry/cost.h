// A terrain cost: what a metre of some ground costs, in thousandths. 0 means blocked.
#pragma once

enum {
    COST_PLAIN = 1000,
    COST_LIMIT = 1000 * COST_PLAIN,
};
