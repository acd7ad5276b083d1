#include "sparse/mail.hpp"

#include <cartwright/naming.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cartwright::detail {
namespace {

using Size = std::uint64_t;

/// After it come the sizes of the blocks, unless they are equal, and then the blocks.
struct Header {
  int source;
  int destination;
  Size blocks : 63;
  Size lists_sizes : 1;
  Size data_bytes;

  [[nodiscard]] std::size_t data_offset() const {
    return sizeof(Header) + (lists_sizes != 0 ? blocks * sizeof(Size) : 0);
  }

  /// Padded, so that the next record's data is aligned too.
  [[nodiscard]] std::size_t record_bytes() const {
    return data_offset() + (data_bytes + sizeof(Size) - 1) / sizeof(Size) * sizeof(Size);
  }
};

template <class T>
T read_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

}  // namespace

void read_records(std::span<const std::byte> message, std::vector<Record>& records) {
  while (!message.empty()) {
    const auto header = read_at<Header>(message.data());
    records.push_back({header.source, header.destination, message.first(header.record_bytes())});
    message = message.subspan(header.record_bytes());
  }
}

Outbox::Outbox(int self, const Machine& machine, std::span<OutgoingBlock> blocks) {
  std::vector<std::pair<std::int64_t, OutgoingBlock*>> order;
  order.reserve(blocks.size());
  for (OutgoingBlock& block : blocks) {
    if (block.destination == no_rank) continue;
    const std::int64_t node = machine.location(block.destination).node;
    order.emplace_back(node * machine.ranks() + block.destination, &block);
  }
  std::ranges::sort(order);

  const auto header_at = [&](std::size_t first) {
    const OutgoingBlock& head = *order[first].second;
    Header header{self, head.destination, 0, 0, 0};
    for (std::size_t i = first; i < order.size() && order[i].first == order[first].first; ++i) {
      ++header.blocks;
      header.data_bytes += order[i].second->bytes;
      if (order[i].second->bytes != head.bytes) header.lists_sizes = 1;
    }
    return header;
  };
  std::size_t total = 0;
  std::size_t count = 0;
  for (std::size_t first = 0; first < order.size(); ++count) {
    const Header header = header_at(first);
    total += header.record_bytes();
    first += header.blocks;
  }
  records_.reserve(count);

  std::byte* record = bytes_.extend(total);
  for (std::size_t first = 0; first < order.size();) {
    const Header header = header_at(first);
    std::memset(record + header.record_bytes() - sizeof(Size), 0, sizeof(Size));  // the padding
    std::memcpy(record, &header, sizeof header);
    std::byte* room = record + header.data_offset();
    for (std::size_t i = 0; i < header.blocks; ++i) {
      OutgoingBlock& block = *order[first + i].second;
      const Size size = block.bytes;
      if (header.lists_sizes != 0)
        std::memcpy(record + sizeof header + i * sizeof size, &size, sizeof size);
      block.room = room;
      room += size;
    }
    records_.push_back({self, header.destination, {record, header.record_bytes()}});
    record += header.record_bytes();
    first += header.blocks;
  }
}

std::vector<ArrivedBlock> blocks_in(std::vector<Record>& records) {
  std::ranges::sort(records, {}, &Record::source);
  std::vector<ArrivedBlock> blocks;
  blocks.reserve(records.size());
  for (const Record& record : records) {
    const auto header = read_at<Header>(record.bytes.data());
    std::size_t offset = header.data_offset();
    for (std::size_t i = 0; i < header.blocks; ++i) {
      const Size size = header.lists_sizes != 0
                            ? read_at<Size>(&record.bytes[sizeof header + i * sizeof(Size)])
                            : header.data_bytes / header.blocks;
      blocks.push_back({record.source, record.bytes.subspan(offset, size)});
      offset += size;
    }
  }
  return blocks;
}

}  // namespace cartwright::detail
