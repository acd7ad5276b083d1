#pragma once

// All that a program on the driver needs. docs/driver.md shows it at work.

#include <cartwright/driver/field_solver.hpp>
#include <cartwright/driver/program.hpp>
#include <cartwright/driver/run.hpp>
#include <cartwright/driver/shapes.hpp>
