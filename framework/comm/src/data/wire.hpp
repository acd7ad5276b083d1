#pragma once

#include <cartwright/detail/comm_state.hpp>
#include <cartwright/detail/data.hpp>

#include "data/strided_copy.hpp"

#include <span>

namespace cartwright::detail {

struct ByteRange {
  std::size_t offset;
  std::size_t bytes;
};

/// Moves a buffer's bytes to and from a row, which is how MPI and HDF5 take them.
class Wire {
 public:
  Wire() = default;
  explicit Wire(BufferParts parts, const CommOptions& options = {});

  /// Contiguous host memory.
  explicit Wire(std::span<std::byte> row) : size_(row.size()), row_(row.data()), in_place_(true) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const BufferParts& parts() const { return parts_; }
  [[nodiscard]] bool on_device() const { return parts_.on_device; }

  /// Whether the buffer is its own row.
  [[nodiscard]] bool in_place() const { return in_place_; }

  [[nodiscard]] bool is_contiguous() const { return contiguous_; }

  /// The ranges must not overlap.
  [[nodiscard]] bool is_covered_by(std::span<const ByteRange> ranges) const;

  // A row that the caller owns, in host memory.
  void read_into(std::byte* row) const;
  void write_from(const std::byte* row) const;

  // A row that this owns. Contiguous host data has one from the start.

  enum class Row {
    on_host,
    on_device,  ///< for device data and an MPI that reads it there
    own_copy,   ///< on the host, and never in place
  };
  void make_row(Row where = Row::on_host);

  /// A row that the caller packs and unpacks.
  void take_row(std::shared_ptr<std::byte> row);

  [[nodiscard]] bool has_row() const { return in_place_ || copy_ != nullptr; }
  [[nodiscard]] std::byte* row() const { return row_; }

  /// From the buffer to its row.
  void pack() const;

  /// From its row to the buffer.
  void unpack() const;

  /// The same for some ranges alone. The rest of the buffer stays as it is.
  void unpack(std::span<const ByteRange> ranges) const;

  /// Gives a wire of contiguous host memory other memory of that size.
  void rebind(std::byte* row) { row_ = row; }

 private:
  void gather(std::byte* row) const;
  void scatter(const std::byte* row) const;
  void write_ranges(const std::byte* row, std::span<const ByteRange> ranges) const;
  [[nodiscard]] std::byte* device_row() const;

  BufferParts parts_;
  std::vector<Runs> packing_;  // by piece
  std::size_t size_ = 0;
  std::byte* row_ = nullptr;
  bool contiguous_ = true;
  bool in_place_ = true;
  bool row_on_device_ = false;
  std::shared_ptr<std::byte> copy_;
  mutable std::shared_ptr<std::byte> device_copy_;
};

/// Host memory that is not set to zero.
std::shared_ptr<std::byte> allocate_on_host(std::size_t bytes);

/// Whether two buffers may share memory, to judge by where they begin and end.
bool may_overlap(const DataRef& a, const DataRef& b);

}  // namespace cartwright::detail
