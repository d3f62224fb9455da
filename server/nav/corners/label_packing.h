// Lays finished drafts out as labels, and finds the shortcuts along their paths.
#pragma once

#include "nav/corners/label_drafts.h"

// The drafts are of no further use afterwards.
void labels_pack(struct labels *labels, const struct graph *graph, struct label_drafts *drafts);
