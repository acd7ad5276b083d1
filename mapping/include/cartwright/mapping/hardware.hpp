#pragma once

#include <cartwright/mapping/machine.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace cartwright {

/// The inside of one node, as hwloc sees it.
class Hardware {
 public:
  /// The node that runs this process. hwloc's HWLOC_XMLFILE and HWLOC_SYNTHETIC replace it.
  static const Hardware& here();

  /// The same with its PCI devices, which take longer to find.
  static Hardware here_with_devices();

  /// A node in hwloc's synthetic notation, such as "package:2 numa:2 core:8 pu:2".
  static Hardware synthetic(const std::string& description);

  /// A node as `lstopo FILE.xml` saved it.
  static Hardware from_xml(const std::filesystem::path& path);

  /// The number of processor packages, or sockets.
  [[nodiscard]] int packages() const;

  /// The number of NUMA domains.
  [[nodiscard]] int numa_domains() const;

  /// The number of last-level caches.
  [[nodiscard]] int last_level_caches() const;

  /// The number of cores; hardware threads do not count.
  [[nodiscard]] int cores() const;

  /// The size of one data cache of level 1 to 3, or 0 if there is none or it is unknown.
  [[nodiscard]] std::size_t cache_bytes(int level) const;

  /// The operating system's numbers of the processors that this process may run on.
  [[nodiscard]] std::vector<int> binding() const;

  /// The parts of the node that hold all of `processors`. Site and node are left at 0.
  [[nodiscard]] Location locate(std::span<const int> processors) const;

  /// The parts of the node that a PCI device such as "0000:3b:00.0" hangs on; none if it is
  /// unknown.
  [[nodiscard]] Location locate_device(const std::string& pci_address) const;

  /// `machine` with this inside on every node, and a node's ranks spread evenly over its cores.
  [[nodiscard]] Machine bind_to_cores(const Machine& machine) const;

 private:
  Hardware();
  bool load();
  static Hardware load_here(bool with_devices);

  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace cartwright
