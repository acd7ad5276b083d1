#include "snapshot_write.hpp"

#include <cartwright/files.hpp>

#include <fmt/format.h>

namespace cartwright {
namespace detail {

SnapshotWrite::SnapshotWrite(std::filesystem::path path, SnapshotPlan plan,
                             const std::vector<FieldSource>& fields, Copies* copies,
                             std::function<void()> afterwards)
    : comm_(fields.front().grid().comm()),
      path_(std::move(path)),
      plan_(std::move(plan)),
      afterwards_(std::move(afterwards)),
      writer_(path_),
      worker_(/*has_thread=*/copies != nullptr) {
  // Or it could not be read again.
  comm_.fail_together([&] { check_path_length(partial_path(path_), path_); });
  const auto [single_precision, compress, stride] = plan_.options;
  comm_.require_same("snapshot's options",
                     fmt::format("single_precision = {}, compress = {}, stride = {}",
                                 single_precision, compress, stride));
  if (compress) {
    std::int64_t parts = 0;
    for (const StoredArray& array : plan_.arrays) parts += array.parts().size();
    packed_.resize(parts);
    take_values(fields, copies);
  } else {
    make_file({});
    take_values(fields, copies);
    worker_.add([this] { writer_.finish(); });
  }
}

void SnapshotWrite::take_values(const std::vector<FieldSource>& fields, Copies* copies) {
  std::vector<std::byte> passing;
  std::size_t used = 0;
  std::int64_t earlier_parts = 0;
  for (const StoredArray& array : plan_.arrays) {
    PartCollector collector(stored_values(array, fields[array.field], plan_.options.stride));
    for (std::int64_t round = 0; round < collector.rounds(); ++round) {
      const std::int64_t part = collector.own_part(round);
      const bool has_part = part < collector.parts().size();
      const bool keeps = has_part && copies != nullptr;
      if (keeps && used == copies->size()) copies->emplace_back();
      std::vector<std::byte>& values = keeps ? (*copies)[used++] : passing;
      collector.collect(round, values);
      if (has_part) take_part(array, earlier_parts + part, values);
    }
    earlier_parts += collector.parts().size();
  }
}

void SnapshotWrite::take_part(const StoredArray& array, std::int64_t number,
                              std::span<const std::byte> values) {
  if (plan_.options.compress) {
    worker_.add([this, &array, number, values] { packed_[number] = packed(array, values); });
  } else {
    worker_.add([this, number, values] { writer_.write(values, layout_.offsets[number]); });
  }
}

void SnapshotWrite::make_file(const std::vector<std::int64_t>& packed_sizes) {
  stage_ = Stage::writing;
  file_.emplace(comm_, path_);
  layout_ = lay_out(comm_, path_, plan_, packed_sizes);
  file_->reserve(static_cast<double>(layout_.outline.size));
  if (comm_.rank() != 0) return;
  worker_.add([this] {
    for (const auto& [offset, bytes] : layout_.outline.records) writer_.write(bytes, offset);
  });
}

/// Their places are known only once all ranks have compressed theirs.
void SnapshotWrite::write_packed_parts() {
  std::vector<std::int64_t> sizes;
  sizes.reserve(packed_.size());
  for (const std::vector<std::byte>& part : packed_) sizes.push_back(std::ssize(part));
  comm_.allreduce(sizes, sizes, op::max);
  make_file(sizes);
  worker_.add([this] {
    for (std::size_t i = 0; i < packed_.size(); ++i) writer_.write(packed_[i], layout_.offsets[i]);
    writer_.finish();
  });
}

void SnapshotWrite::put_in_place() {
  stage_ = Stage::placing;
  if (comm_.rank() != 0) return;
  worker_.add([this] { move_into_place(path_); });
  if (afterwards_) worker_.add(afterwards_);
}

bool SnapshotWrite::all_are_idle(bool waits) {
  if (!waits && comm_.allreduce(worker_.is_idle() ? 0 : 1, op::max) != 0) return false;
  comm_.fail_together([&] { worker_.wait(); });
  return true;
}

bool SnapshotWrite::complete(bool waits) {
  while (all_are_idle(waits)) {
    if (stage_ == Stage::placing) return true;
    if (stage_ == Stage::packing) {
      write_packed_parts();
    } else {
      put_in_place();
    }
  }
  return false;
}

}  // namespace detail

void write_hdf5(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                const Moment& moment, const SnapshotOptions& options) {
  detail::SnapshotWrite(path, detail::plan_snapshot(fields, moment, options), fields,
                        /*copies=*/nullptr)
      .complete(/*waits=*/true);
}

}  // namespace cartwright
