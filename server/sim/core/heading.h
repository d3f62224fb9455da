#pragma once

#include "shared/geometry/heading.h"
