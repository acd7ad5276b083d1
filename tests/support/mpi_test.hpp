#pragma once

// What a test under MPI starts from. A folder's shared header includes it for that folder's tests.

#include "support/errors.hpp"
#include "support/layouts.hpp"
#include "support/random.hpp"
#include "support/scoped.hpp"
#include "support/world.hpp"
