#include "fluid_store.hpp"

#include <cartwright/grid/memory.hpp>

namespace cartwright::detail {
namespace {

std::size_t value_bytes(Precision precision) { return precision == Precision::float32 ? 4 : 8; }

template <class T>
Kokkos::View<T*> on_huge_pages(const std::string& label, std::size_t count) {
  const Kokkos::View<T*> list(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  ask_for_huge_pages(list.data(), count * sizeof(T));
  return list;
}

/// Frees `items` at once, which lowers the peak of the memory.
template <class T>
Kokkos::View<T*> moved_to_device(const std::string& label, std::vector<T>& items) {
  const Kokkos::View<T*> list = on_huge_pages<T>(label, items.size());
  copy_to_device(list.data(), items.data(), items.size() * sizeof(T));
  items = std::vector<T>();
  return list;
}

template <class Real>
struct Clear {
  Real* values;
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { values[i] = 0; }
};

template <class Real, bool Sends>
struct CopyCrossing {
  const Link* links;
  Real* f;
  Real* message;
  Parity reached;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if constexpr (Sends) {
      message[i] = f[links[i].leaving(reached)];
    } else {
      f[links[i].arriving(reached)] = message[i];
    }
  }
};

/// Sets `links` and `values`, and returns each edge's part of the latter.
template <class AnyBuffer>
std::vector<AnyBuffer> join_edges(const std::vector<std::vector<Link>>& edges, std::size_t bytes,
                                  DeviceList<Link>& links, DeviceList<std::byte>& values) {
  std::vector<Link> all;
  for (const std::vector<Link>& edge : edges) all.insert(all.end(), edge.begin(), edge.end());
  links = device_list("cartwright::lbm::crossings", all);
  values = on_huge_pages<std::byte>("cartwright::lbm::messages", all.size() * bytes);
  const Kokkos::View<std::byte*>& whole = values;
  std::vector<AnyBuffer> buffers;
  std::size_t end = 0;
  for (const std::vector<Link>& edge : edges) {
    const std::size_t begin = std::exchange(end, end + edge.size() * bytes);
    buffers.emplace_back(Kokkos::subview(whole, std::pair(begin, end)));
  }
  return buffers;
}

}  // namespace

FluidStore::FluidStore(const Grid& grid, Precision precision, SlotMap map) : precision_(precision) {
  const SlotMap::Crossings crossings = map.finish();
  numbers_ = moved_to_device("cartwright::lbm::slot_numbers", map.numbers_);
  firsts_ = moved_to_device("cartwright::lbm::first_slots", map.firsts_);
  cells_ = moved_to_device("cartwright::lbm::cells_of_slots", map.cells_);
  outers_ = moved_to_device("cartwright::lbm::outer_places", map.outers_);
  slots_ = {map.at_.slots.owned, map.at_.slots.core, numbers_.data(),
            firsts_.data(),      cells_.data(),      outers_.data()};

  const std::size_t bytes = value_bytes(precision);
  values_ = on_huge_pages<std::byte>("cartwright::lbm::populations", map.places() * bytes);
  in_precision(precision, [&]<class Real>(Real) {
    launch_on(Overlap::instance(), "cartwright::lbm::clear", std::int64_t{map.places()},
              Clear<Real>{static_cast<Real*>(data())});
  });

  if (grid.comm().size() == 1) return;
  request_ = std::make_shared<Request>(grid.neighbors().with_forwarding().alltoallw_init(
      join_edges<ConstBuffer>(crossings.sent, bytes, sent_.links, sent_.values),
      join_edges<Buffer>(crossings.received, bytes, received_.links, received_.values)));
}

double FluidStore::bytes_for(double fluid, double cells, int directions, Precision precision) {
  const auto per_place = static_cast<double>(value_bytes(precision) + sizeof(std::uint32_t));
  return fluid * (directions * per_place + sizeof(std::int64_t)) + cells;
}

Exchange FluidStore::start_exchange(Parity reached) const {
  if (!request_) return Exchange(nullptr);
  in_precision(precision_, [&]<class Real>(Real) {
    for_each_item("cartwright::lbm::pack", sent_.links,
                  CopyCrossing<Real, true>{sent_.links.data(), static_cast<Real*>(data()),
                                           reinterpret_cast<Real*>(sent_.values.data()), reached});
  });
  request_->start();
  return Exchange(request_);
}

void FluidStore::finish_exchange(Parity reached) const {
  in_precision(precision_, [&]<class Real>(Real) {
    for_each_item(
        "cartwright::lbm::unpack", received_.links,
        CopyCrossing<Real, false>{received_.links.data(), static_cast<Real*>(data()),
                                  reinterpret_cast<Real*>(received_.values.data()), reached});
  });
}

}  // namespace cartwright::detail
