#pragma once

// What Shape::voxels needs to make a shape of an image.

#include <cartwright/comm/communicator.hpp>
#include <cartwright/images/image.hpp>
#include <cartwright/solvers/shape.hpp>

namespace cartwright {

/// Values of voxels, with both ends. `{3}` is that one value.
struct ValueRange {
  std::int64_t from = 0;   ///< the least
  std::int64_t to = from;  ///< the greatest
};

/// How an image becomes a shape.
struct VoxelSpec {
  std::vector<ValueRange> values = {};  ///< those that are inside; without any, all but 0 are
  int refine = 1;                       ///< the cells of a voxel along each axis
};

/// What a file without a header does not say about its numbers.
struct RawFormat {
  ElementType type = {};                         ///< by default a byte
  std::endian byte_order = std::endian::little;  ///< of wider ones
};

/// Opens an image of any format for a domain. A raw file must have a number for each `refine` cells
/// along each axis. Without `raw`, a file is taken for raw bytes unless it has a header. Local.
Image open_voxels(const std::filesystem::path& path, const Geometry& geometry, int refine = 1,
                  std::optional<RawFormat> raw = {});

/// Throws an InputError if `image` is damaged, or if it has no voxel in one of `values`. That one
/// lists the values that it has, and its setting is "values". Collective: each rank reads a share.
void check_voxels(const Communicator& comm, const Image& image,
                  const std::vector<ValueRange>& values);

}  // namespace cartwright
