#pragma once

#include "data/staging.hpp"
#include "state/meaning.hpp"

#include <cstring>
#include <memory>

namespace cartwright::detail {

/// The buffers of one call, numbered as its slices are, and how their bytes are reached.
///
/// Contiguous host data is used where it lies. Other host data is packed straight into its message
/// if it is used once and whole; if not, it gets a row for the length of a run. Device data always
/// gets one, unless it is only copied within the device.
class Operands {
 public:
  Operands() = default;

  /// Contiguous host memory, as buffers 1, 2, ...
  explicit Operands(std::initializer_list<std::span<std::byte>> rows);

  /// With `keep`, this stays valid after the call.
  Operands(const Call& call, const Role& role, const CommOptions& options, bool keep);

  /// Has the data that is sent copied first if any of it would be overwritten, and blocks that
  /// arrive in the same memory written last, in their order.
  void guard_against_overlap(const Call& call, const Pattern& pattern);
  void copy_before_sending() { copies_first_ = true; }

  // All uses are noted and then settled, once.

  enum class Way { copied, given_to_mpi };
  void note_read(const Slice& slice, Way way);
  void note_write(const Slice& slice, Way way);
  void insist_on_row(int buffer) { operands_[buffer].needs_row = true; }
  void note_copy_of_one_shape(int to, int from);
  void settle(std::size_t scratch_bytes);

  void before_run() const;
  void after_run() const;

  /// Null if the buffer has no row.
  [[nodiscard]] std::byte* address(const Slice& slice) const {
    std::byte* row = operands_[slice.buffer].wire.row();
    return row == nullptr ? nullptr : row + slice.offset;
  }

  void read(const Slice& slice, std::byte* to) const {
    if (const std::byte* from = address(slice)) {
      std::memcpy(to, from, slice.bytes);
    } else {
      wire(slice.buffer).read_into(to);
    }
  }

  void write(const Slice& slice, const std::byte* from) const {
    if (std::byte* to = address(slice)) {
      std::memcpy(to, from, slice.bytes);
    } else {
      wire(slice.buffer).write_from(from);
    }
  }

  [[nodiscard]] const Wire& wire(int buffer) const { return operands_[buffer].wire; }
  [[nodiscard]] bool all_in_place() const {
    return packed_.empty() && unpacked_.empty() && !uses_device_rows_;
  }
  [[nodiscard]] const Reduction& reduction() const { return reduction_; }

  /// Turns to a call of the same sizes on contiguous host data.
  void rebind(const Call& call);

 private:
  struct Operand {
    Wire wire;
    int uses = 0;
    bool needs_row = false;
    bool only_given_to_mpi = true;
    int copy_partner = Slice::scratch;  // which stands for none
    std::vector<ByteRange> written = {};
  };

  [[nodiscard]] bool needs_own_copy(const Operand& operand) const;
  [[nodiscard]] bool stays_on_device(const Operand& operand) const;
  void settle_on_host(int buffer);
  void settle_on_device(int buffer, Staging::Wires& outgoing, Staging::Wires& incoming);

  std::vector<Operand> operands_;
  std::vector<int> packed_;
  std::vector<int> unpacked_;
  std::unique_ptr<Staging> outgoing_;
  std::unique_ptr<Staging> incoming_;
  std::shared_ptr<std::byte> scratch_;
  Reduction reduction_;
  std::shared_ptr<const void> kept_op_;
  bool gpu_aware_ = false;
  bool any_on_device_ = false;
  bool uses_device_rows_ = false;
  bool copies_first_ = false;
  bool writes_in_order_ = false;
};

}  // namespace cartwright::detail
