#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/environment.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/grid.hpp>
#include <cartwright/grid/halo.hpp>
#include <cartwright/grid/redistribute.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sample.hpp>
#include <cartwright/grid/sweep.hpp>
#include <cartwright/io/hdf5.hpp>
#include <cartwright/io/series.hpp>
#include <cartwright/version.hpp>
