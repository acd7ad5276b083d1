// The sparse exchange on the caller's buffers.

#include <cartwright/comm/communicator.hpp>

#include <cartwright/error.hpp>

#include "data/wire.hpp"
#include "network/chooser.hpp"
#include "schedules/algorithms.hpp"
#include "sparse/exchange.hpp"
#include "state/meaning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace cartwright {
namespace detail {
namespace {

class CrsCall {
 public:
  CrsCall(const CommState& comm, const Counts* counts) : comm_(comm), counts_(counts) {}

  [[nodiscard]] const char* name() const {
    return counts_ == nullptr ? "alltoall_crs" : "alltoallv_crs";
  }

  [[nodiscard]] Outbox pack(const DataRef& ranks, const DataRef& send,
                            const DataRef& receive) const {
    const Wire listed = ranks.in_wire_order ? Wire({ranks.address, ranks.bytes}) : row_of(ranks);
    const std::span destinations(reinterpret_cast<const int*>(listed.row()), ranks.count);
    check_types(send, receive);
    check_counts(destinations.size(), send.count);
    std::vector<OutgoingBlock> blocks(destinations.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      blocks[i] = {carrier_rank(destinations[i]), counts_ == nullptr
                                                      ? send.bytes / blocks.size()
                                                      : counts_->counts()[i] * send.element_bytes};
    }
    const RankGroup& carrier = *carrier_of(comm_);
    Outbox outbox(carrier.rank, carrier.chooser->network().machine(), blocks);

    const Wire wire = is_plain(send) ? Wire({send.address, send.bytes}) : row_of(send);
    const bool is_placed = counts_ != nullptr && !counts_->displacements().empty();
    std::size_t offset = 0;
    for (std::size_t i = 0; i < blocks.size(); offset += blocks[i++].bytes) {
      if (blocks[i].room == nullptr || blocks[i].bytes == 0) continue;
      if (is_placed) offset = counts_->displacements()[i] * send.element_bytes;
      std::memcpy(blocks[i].room, wire.row() + offset, blocks[i].bytes);
    }
    return outbox;
  }

  [[nodiscard]] Arrivals describe(const Inbox& inbox, std::size_t element_bytes) const {
    const int first_source =
        topology_of(comm_) == Topology::bipartite ? comm_.links->peers.sources.front() : 0;
    Arrivals arrivals{.algorithm = name_of(inbox.algorithm)};
    arrivals.sources.reserve(inbox.blocks.size());
    arrivals.counts.reserve(inbox.blocks.size());
    for (const auto& [source, bytes] : inbox.blocks) {
      const int sender = arrivals.sources.emplace_back(source - first_source);
      arrivals.counts.push_back(static_cast<std::int64_t>(bytes.size() / element_bytes));
      if (bytes.size() % element_bytes != 0) {
        refuse("it got {} bytes from rank {} for elements of {}; give both ends one type",
               bytes.size(), sender, element_bytes);
      }
      if (counts_ == nullptr && arrivals.counts.back() != arrivals.counts.front()) {
        refuse("it got {} elements a block from rank {} and {} from rank {}; call alltoallv_crs",
               arrivals.counts.front(), arrivals.sources.front(), arrivals.counts.back(), sender);
      }
    }
    return arrivals;
  }

  void unpack(const Inbox& inbox, const FittedBuffer& receive) const {
    std::size_t total = 0;
    for (const ArrivedBlock& block : inbox.blocks) total += block.bytes.size();
    if (receive.row_bytes == 0 ? total > 0 : total % receive.row_bytes != 0) {
      refuse(
          "it got {} bytes, which make no whole rows of {}; only the first extent is fitted, so "
          "give the others their sizes",
          total, receive.row_bytes);
    }
    const BufferRef room = receive.with_rows(total == 0 ? 0 : total / receive.row_bytes);
    Wire wire({room.address, room.bytes});
    if (!is_plain(room)) {
      wire = Wire(room.parts(/*keep=*/false), comm_.options);
      wire.make_row();
    }
    std::byte* next = wire.row();
    for (const ArrivedBlock& block : inbox.blocks) next = std::ranges::copy(block.bytes, next).out;
    wire.unpack();
  }

 private:
  template <class... Values>
  [[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) const {
    throw InputError(fmt::format("{} on rank {}: {}", name(), comm_.group->rank,
                                 fmt::format(format, std::forward<Values>(values)...)));
  }

  [[nodiscard]] bool is_plain(const DataRef& data) const {
    return data.in_wire_order && !comm_.options.all_on_device;
  }

  /// With the data copied to a row on the host.
  [[nodiscard]] Wire row_of(const DataRef& data) const {
    Wire wire(data.parts(/*keep=*/false), comm_.options);
    wire.make_row();
    wire.pack();
    return wire;
  }

  void check_types(const DataRef& send, const DataRef& receive) const {
    if (send.bytes == 0) return;
    if (const std::optional<std::string> clash = type_clash(send, receive)) refuse("{}", *clash);
  }

  void check_counts(std::size_t blocks, std::size_t elements) const {
    if (counts_ == nullptr) {
      if (blocks == 0 ? elements == 0 : elements % blocks == 0) return;
      refuse("{} elements make no equal blocks for {} destinations; call alltoallv_crs", elements,
             blocks);
    }
    if (const auto why = objection_to_counts(*counts_, blocks, elements, /*sends=*/true))
      refuse("{}", *why);
    if (!counts_->displacements().empty()) return;
    const std::size_t total = std::reduce(counts_->counts().begin(), counts_->counts().end());
    if (total != elements)
      refuse("the counts add up to {} elements, but the data has {}", total, elements);
  }

  [[nodiscard]] int carrier_rank(int destination) const {
    if (destination == no_rank) return no_rank;
    if (const auto why = objection_to_peer(comm_, destination, /*sends=*/true))
      refuse("there is no destination {}: {}", destination, *why);
    const bool is_remote = topology_of(comm_) == Topology::bipartite;
    return is_remote ? comm_.links->peers.destinations[destination] : destination;
  }

  const CommState& comm_;
  const Counts* counts_;
};

}  // namespace
}  // namespace detail

Arrivals Communicator::exchange_blocks(const RanksRef& destinations, const ConstBufferRef& send,
                                       const Counts* counts, const BufferRef& receive,
                                       const detail::FittedBuffer& fitted) const {
  const detail::CrsCall call(state_, counts);
  const auto pack = [&] { return call.pack(destinations, send, receive); };
  const detail::Inbox inbox = detail::exchange_sparse(state_, call.name(), std::cref(pack));
  Arrivals arrivals = call.describe(inbox, receive.element_bytes);
  call.unpack(inbox, fitted);
  return arrivals;
}

}  // namespace cartwright
