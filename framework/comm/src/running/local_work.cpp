#include "running/local_work.hpp"

#include <algorithm>
#include <cstdint>

namespace cartwright::detail {
namespace {

using Kind = LocalStep::Kind;

bool have_one_shape(const Wire& a, const Wire& b) {
  return a.on_device() == b.on_device() &&
         std::ranges::equal(a.parts().pieces, b.parts().pieces, {}, &Strided::extents,
                            &Strided::extents);
}

}  // namespace

LocalWork::LocalWork(const std::vector<LocalStep>& steps, Operands& operands) {
  for (const LocalStep& step : steps) {
    if (step.to.bytes == 0) continue;
    LocalStep* last = steps_.empty() ? nullptr : &steps_.back();
    if (last != nullptr && last->kind == Kind::copy && step.kind == Kind::copy &&
        step.to.follows(last->to) && step.from.follows(last->from)) {
      last->to.bytes += step.to.bytes;
      last->from.bytes += step.from.bytes;
    } else {
      steps_.push_back(step);
    }
  }
  for (const auto& [kind, to, from] : steps_) {
    operands.note_read(from, Operands::Way::copied);
    operands.note_write(to, Operands::Way::copied);
    if (kind != Kind::copy) {
      operands.insist_on_row(to.buffer);
      operands.insist_on_row(from.buffer);
    } else if (to.buffer != Slice::scratch && !operands.wire(to.buffer).in_place()) {
      have_one_shape(operands.wire(to.buffer), operands.wire(from.buffer))
          ? operands.note_copy_of_one_shape(to.buffer, from.buffer)
          : operands.insist_on_row(from.buffer);
    }
  }
}

void LocalWork::prepare(const Operands& operands) {
  std::vector<DeviceCopies::Copy> on_device;
  std::erase_if(steps_, [&](const LocalStep& step) {
    if (operands.address(step.to) != nullptr || operands.address(step.from) != nullptr) {
      return false;
    }
    const BufferParts& to = operands.wire(step.to.buffer).parts();
    const BufferParts& from = operands.wire(step.from.buffer).parts();
    for (std::size_t i = 0; i < to.pieces.size(); ++i) {
      const Runs runs(to.pieces[i], from.pieces[i]);
      const CopyEnds ends{to.pieces[i].data, from.pieces[i].data};
      to.on_device ? on_device.push_back({runs, ends}) : add_strided_copy({runs, ends});
    }
    return true;
  });
  if (!on_device.empty()) device_copies_.emplace(std::move(on_device));
}

/// Copies between the two ends of the same rows are twins: together they load each line once.
void LocalWork::add_strided_copy(const StridedCopy& copy) {
  const auto is_twin = [&](const StridedCopy& other) {
    const auto [low, high] = std::minmax(copy.ends.from, other.ends.from, std::less<>());
    return !other.twin && other.runs == copy.runs &&
           reinterpret_cast<std::uintptr_t>(high) - reinterpret_cast<std::uintptr_t>(low) <
               copy.runs.from_strides[0];
  };
  const auto other = std::ranges::find_if(strided_copies_, is_twin);
  if (other == strided_copies_.end()) {
    strided_copies_.push_back(copy);
  } else {
    other->twin = copy.ends;
  }
}

void LocalWork::run(const Operands& operands) const {
  if (device_copies_) device_copies_->launch();
  for (const auto& [runs, ends, twin] : strided_copies_) {
    twin ? copy_side_by_side(runs, ends, *twin)
         : copy_strided(runs, ends.to, ends.from, /*on_device=*/false);
  }
  const Reduction& reduction = operands.reduction();
  for (const auto& [kind, to, from] : steps_) {
    if (kind == Kind::combine) {
      reduction.combine(operands.address(from), operands.address(to), to.bytes);
    } else if (kind == Kind::identity) {
      reduction.kind->fill_with_identity(operands.address(to), to.bytes);
    } else if (const std::byte* source = operands.address(from)) {
      operands.write(to, source);
    } else {
      operands.read(from, operands.address(to));
    }
  }
}

}  // namespace cartwright::detail
