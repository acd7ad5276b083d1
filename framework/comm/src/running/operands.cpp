#include "running/operands.hpp"

#include "data/device.hpp"
#include "data/sharing.hpp"

namespace cartwright::detail {

Operands::Operands(std::initializer_list<std::span<std::byte>> rows) : operands_(1) {
  for (const std::span<std::byte> row : rows) operands_.push_back({Wire(row)});
}

Operands::Operands(const Call& call, const Role& role, const CommOptions& options, bool keep)
    : operands_(1),
      reduction_(call.reduction),
      gpu_aware_(options.gpu_aware && call.reduction.kind == nullptr) {
  const auto add = [&](BufferParts parts) {
    operands_.push_back({Wire(std::move(parts), options)});
    any_on_device_ = any_on_device_ || operands_.back().wire.on_device();
  };
  if (call.send_list != nullptr) {
    operands_.reserve(1 + call.send_list->size() + call.receive_list->size());
    for (const ConstBuffer& buffer : *call.send_list) add(buffer.parts());
    for (const Buffer& buffer : *call.receive_list) add(buffer.parts());
  } else {
    add(role.sends ? call.send.parts(keep) : BufferParts{});
    add(role.receives ? call.receive.parts(keep) : BufferParts{});
  }
  if (keep && reduction_.kind != nullptr) {
    kept_op_ = reduction_.kind->copy(reduction_.op);
    reduction_.op = kept_op_.get();
  }
}

void Operands::guard_against_overlap(const Call& call, const Pattern& pattern) {
  // A reduction writes its result when all that was to be sent is gone.
  if (pattern.reduced) return;
  if (call.send_list == nullptr) {
    if (!may_overlap(call.send, call.receive)) return;
    copies_first_ = !wire(1).in_place() || !wire(2).in_place();
    if (copies_first_) return;
  }
  const auto pieces_of = [&](const std::vector<Pattern::Block>& blocks) {
    std::vector<Strided> pieces;
    pieces.reserve(blocks.size());
    for (const auto& [peer, slice] : blocks) {
      if (peer == no_rank || slice.bytes == 0) continue;
      const std::vector<Strided>& whole = wire(slice.buffer).parts().pieces;
      if (call.send_list != nullptr) {
        pieces.insert(pieces.end(), whole.begin(), whole.end());
      } else {
        pieces.emplace_back(Strided{whole.front().data + slice.offset}).add_axis(slice.bytes, 1);
      }
    }
    return pieces;
  };
  const Sharing sharing = sharing_of(pieces_of(pattern.sent), pieces_of(pattern.received));
  copies_first_ = sharing.of_sent_and_received;
  writes_in_order_ = sharing.among_received;
}

void Operands::note_read(const Slice& slice, Way way) {
  if (slice.bytes == 0 || slice.buffer == Slice::scratch) return;
  Operand& operand = operands_[slice.buffer];
  if (++operand.uses > 1 || slice.bytes != operand.wire.size()) operand.needs_row = true;
  if (way == Way::copied) operand.only_given_to_mpi = false;
}

void Operands::note_write(const Slice& slice, Way way) {
  if (slice.bytes == 0 || slice.buffer == Slice::scratch) return;
  note_read(slice, way);
  operands_[slice.buffer].written.push_back({slice.offset, slice.bytes});
}

void Operands::note_copy_of_one_shape(int to, int from) {
  operands_[to].copy_partner = from;
  operands_[from].copy_partner = to;
}

bool Operands::needs_own_copy(const Operand& operand) const {
  return operand.written.empty() ? copies_first_ : writes_in_order_;
}

bool Operands::stays_on_device(const Operand& operand) const {
  const auto needs_no_row = [&](const Operand& end) {
    return !end.needs_row && !needs_own_copy(end);
  };
  return operand.copy_partner != Slice::scratch && needs_no_row(operand) &&
         needs_no_row(operands_[operand.copy_partner]);
}

void Operands::settle_on_host(int buffer) {
  Operand& operand = operands_[buffer];
  Wire& wire = operand.wire;
  if (needs_own_copy(operand)) {
    wire.make_row(Wire::Row::own_copy);
  } else if (operand.needs_row) {
    wire.make_row();
  }
  if (wire.has_row() && !wire.in_place())
    (operand.written.empty() ? packed_ : unpacked_).push_back(buffer);
}

void Operands::settle_on_device(int buffer, Staging::Wires& outgoing, Staging::Wires& incoming) {
  Operand& operand = operands_[buffer];
  if (stays_on_device(operand)) return;
  uses_device_rows_ = true;
  Wire& wire = operand.wire;
  const bool is_sent = operand.written.empty();
  const bool skips_host = gpu_aware_ && operand.only_given_to_mpi && !needs_own_copy(operand);
  if (skips_host && wire.is_contiguous()) {
    wire.make_row(Wire::Row::on_device);
  } else if (is_sent || (!writes_in_order_ && wire.is_covered_by(operand.written))) {
    Staging::Wires& staged = is_sent ? outgoing : incoming;
    (skips_host ? staged.on_device : staged.through_host).push_back(&wire);
  } else {
    wire.make_row();
    unpacked_.push_back(buffer);
  }
}

void Operands::settle(std::size_t scratch_bytes) {
  if (scratch_bytes > 0) {
    scratch_ = allocate_on_host(scratch_bytes);
    operands_.front().wire = Wire(std::span(scratch_.get(), scratch_bytes));
  }
  Staging::Wires outgoing;
  Staging::Wires incoming;
  for (int buffer = 1; buffer < std::ssize(operands_); ++buffer) {
    if (operands_[buffer].uses == 0) continue;
    wire(buffer).on_device() ? settle_on_device(buffer, outgoing, incoming)
                             : settle_on_host(buffer);
  }
  if (!outgoing.empty())
    outgoing_ = std::make_unique<Staging>(Staging::Direction::outgoing, outgoing);
  if (!incoming.empty())
    incoming_ = std::make_unique<Staging>(Staging::Direction::incoming, incoming);
}

void Operands::before_run() const {
  if (uses_device_rows_) fence_device();  // kernels on any instance may still use the buffers
  if (outgoing_) outgoing_->pack();
  for (const int buffer : packed_) wire(buffer).pack();
}

void Operands::after_run() const {
  if (incoming_) incoming_->unpack();
  for (const int buffer : unpacked_) wire(buffer).unpack(operands_[buffer].written);
  if (any_on_device_) fence_device();
}

void Operands::rebind(const Call& call) {
  operands_[1].wire.rebind(call.send.address);
  operands_[2].wire.rebind(call.receive.address);
  reduction_ = call.reduction;
}

}  // namespace cartwright::detail
