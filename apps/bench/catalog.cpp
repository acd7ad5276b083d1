#include "bench/catalog.hpp"

namespace cartwright::bench {

std::vector<std::string> CatalogEntry::options() const {
  std::vector<std::string> all = other_options;
  if (!size_option.empty()) all.insert(all.begin(), size_option);
  return all;
}

const std::vector<CatalogEntry>& catalog() {
  static const std::vector<CatalogEntry> entries = [] {
    std::vector<CatalogEntry> all = collective_entries();
    all.insert(all.begin(), pingpong_entry());
    all.insert(all.end(), {neighbor_alltoall_entry(), halo_entry(), heat_entry(), sparse_entry(),
                           group_entry(), plogp_entry()});
    return all;
  }();
  return entries;
}

}  // namespace cartwright::bench
