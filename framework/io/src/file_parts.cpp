#include "file_parts.hpp"

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

constexpr std::int64_t bytes_per_part = 1 << 22;

}  // namespace

Parts::Parts(const Box& whole, std::int64_t cell_bytes) : whole_(whole) {
  std::int64_t room = bytes_per_part / cell_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    const int extent = std::max(1, whole.extent(axis));
    shape_[axis] = static_cast<int>(std::clamp<std::int64_t>(room, 1, extent));
    indices_.end[axis] = whole.empty() ? 0 : (extent - 1) / shape_[axis] + 1;
    room /= extent;
  }
}

Box Parts::operator[](std::int64_t number) const {
  if (number >= size()) return {};
  const Cell index = indices_.cell(number);
  Box part;
  for (int axis = 0; axis < 3; ++axis) {
    part.begin[axis] = whole_.begin[axis] + index[axis] * shape_[axis];
    part.end[axis] = part.begin[axis] + std::min(shape_[axis], whole_.end[axis] - part.begin[axis]);
  }
  return part;
}

std::int64_t Parts::count_below(int axis, int index) const {
  const std::int64_t cells = index - whole_.begin[axis];
  return (cells + shape_[axis] - 1) / shape_[axis] * (size() / indices_.extent(axis));
}

PartCollector::PartCollector(SpreadArray array)
    : array_(std::move(array)),
      parts_(array_.domain, array_.cell_bytes),
      blocks_(array_.grid.comm().allgather(array_.owned)),
      turns_(blocks_.size()) {
  const int axis = array_.grid.dimension() - 1;
  std::map<int, std::vector<int>, std::greater<>> layers;  // their ranks, from the top down
  for (int rank = 0; rank < std::ssize(blocks_); ++rank)
    layers[blocks_[rank].begin[axis]].push_back(rank);
  std::int64_t end = parts_.size();
  for (const auto& [low, ranks] : layers) {
    const std::int64_t first = parts_.count_below(axis, low);
    const std::int64_t count = std::ssize(ranks);
    for (std::int64_t i = 0; i < count; ++i) turns_[ranks[i]] = {first + i, count, end};
    rounds_ = std::max(rounds_, (end - first + count - 1) / count);
    end = first;
  }
}

std::int64_t PartCollector::part_of(int rank, std::int64_t round) const {
  const auto [first, step, end] = turns_[rank];
  return first + round * step < end ? first + round * step : parts_.size();
}

std::int64_t PartCollector::own_part(std::int64_t round) const {
  return part_of(array_.grid.comm().rank(), round);
}

void PartCollector::collect(std::int64_t round, std::vector<std::byte>& values) {
  const Communicator& comm = array_.grid.comm();
  const std::int64_t cell_bytes = array_.cell_bytes;
  const Box mine = parts_[own_part(round)];
  values.resize(mine.size() * cell_bytes);
  std::vector<int> takers;
  std::vector<std::size_t> counts;
  sent_.clear();
  for (int rank = 0; rank < comm.size(); ++rank) {
    const Box piece = intersection(parts_[part_of(rank, round)], array_.owned);
    if (piece.empty()) continue;
    if (rank == comm.rank() && piece.size() == mine.size()) {
      array_.read(piece, values.data());
      continue;
    }
    takers.push_back(rank);
    counts.push_back(piece.size() * cell_bytes);
    sent_.resize(sent_.size() + counts.back());
    array_.read(piece, &sent_[sent_.size() - counts.back()]);
  }

  const Arrivals arrivals = comm.alltoallv_crs(takers, sent_, counts, received_);
  const std::byte* next = received_.data();
  for (const int source : arrivals.sources) {
    const Box piece = intersection(mine, blocks_[source]);
    const std::int64_t row_bytes = piece.extent(0) * cell_bytes;
    for (int z = piece.begin.z; z < piece.end.z; ++z) {
      for (int y = piece.begin.y; y < piece.end.y; ++y, next += row_bytes)
        std::copy_n(next, row_bytes, &values[index_in(mine, {piece.begin.x, y, z}) * cell_bytes]);
    }
  }
}

std::vector<Box> parts_to_read(const FieldSource& field) {
  const Parts parts(field.owned(), cell_bytes_of(field));
  std::vector<Box> boxes(field.grid().comm().allreduce(parts.size(), op::max));
  for (std::int64_t i = 0; i < parts.size(); ++i) boxes[i] = parts[i];
  return boxes;
}

void in_stretches(const FieldSource& field,
                  const std::function<void(const Box&, std::span<const std::byte>)>& write) {
  PartCollector collector(
      {field.grid(), field.domain(), field.owned(), cell_bytes_of(field), cell_reader(field)});
  std::vector<std::byte> values;
  for (std::int64_t round = 0; round < collector.rounds(); ++round) {
    collector.collect(round, values);
    write(collector.parts()[collector.own_part(round)], values);
  }
}

}  // namespace cartwright::detail
