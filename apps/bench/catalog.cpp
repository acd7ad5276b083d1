#include "bench/catalog.hpp"

namespace cartwright::bench {

std::vector<std::string> CatalogEntry::options() const {
  std::vector<std::string> all = other_options;
  all.insert(all.begin(), size_option);
  return all;
}

const std::vector<CatalogEntry>& catalog() {
  static const std::vector<CatalogEntry> entries{
      pingpong_entry(),           //
      bcast_entry(),              //
      neighbor_alltoall_entry(),  //
      halo_entry(),               //
      heat_entry(),
  };
  return entries;
}

}  // namespace cartwright::bench
