#include <cartwright/mapping/hardware.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <hwloc.h>

#include <algorithm>
#include <array>

namespace cartwright {
namespace {

auto make_bitmap() {
  return std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
}

int count(hwloc_topology_t topology, hwloc_obj_type_t type) {
  return std::max(1, hwloc_get_nbobjs_by_type(topology, type));
}

hwloc_obj_type_t last_level_cache(hwloc_topology_t topology) {
  return hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE) > 0 ? HWLOC_OBJ_L3CACHE
                                                                   : HWLOC_OBJ_L2CACHE;
}

int index_of_holder(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_const_cpuset_t set) {
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr) {
    if (hwloc_bitmap_isincluded(set, object->cpuset) != 0) {
      return static_cast<int>(object->logical_index);
    }
  }
  return Location::anywhere;
}

std::vector<int> processors_in(hwloc_const_cpuset_t set) {
  std::vector<int> processors;
  for (int i = hwloc_bitmap_first(set); i >= 0; i = hwloc_bitmap_next(set, i))
    processors.push_back(i);
  return processors;
}

void keep_devices(hwloc_topology_t topology) {
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

/// Throws if the file says that it is of a later format than this hwloc's.
void check_xml_version(const std::filesystem::path& path) {
  constexpr std::string_view opening = "<topology version=\"";
  constexpr int known = HWLOC_API_VERSION >> 16;
  const std::string text = first_bytes(path, 1 << 10);
  const std::size_t at = text.find(opening);
  if (at == std::string::npos) return;
  const std::string_view version = split(std::string_view(text).substr(at), '"').at(1);
  if (parse_integer(split(version, '.').front()) <= known) return;
  throw InputError(fmt::format(
      "the topology in '{0}' has format version {1}, and hwloc {2} reads up to {3}.x; save it with "
      "the lstopo of hwloc {3}, or describe the node as in 'package:2 core:8 pu:2'",
      path.string(), version, HWLOC_VERSION, known));
}

}  // namespace

Hardware::Hardware() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw Error("hwloc could not start");
  topology_.reset(topology, hwloc_topology_destroy);
  // With the parts outside its cpuset, every rank of a node numbers the hardware alike.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
}

bool Hardware::load() { return hwloc_topology_load(topology_.get()) == 0; }

Hardware Hardware::load_here(bool with_devices) {
  Hardware hardware;
  if (with_devices) keep_devices(hardware.topology_.get());
  if (!hardware.load()) throw Error("hwloc could not load the node's topology");
  return hardware;
}

const Hardware& Hardware::here() {
  static const Hardware found = load_here(/*with_devices=*/false);
  return found;
}

Hardware Hardware::here_with_devices() { return load_here(/*with_devices=*/true); }

Hardware Hardware::synthetic(const std::string& description) {
  Hardware hardware;
  if (hwloc_topology_set_synthetic(hardware.topology_.get(), description.c_str()) != 0 ||
      !hardware.load()) {
    throw InputError(fmt::format(
        "hwloc cannot read the topology '{}'; an example is 'package:2 core:8 pu:2'", description));
  }
  return hardware;
}

Hardware Hardware::from_xml(const std::filesystem::path& path) {
  Hardware hardware;
  keep_devices(hardware.topology_.get());
  if (hwloc_topology_set_xml(hardware.topology_.get(), path.c_str()) != 0 || !hardware.load()) {
    check_xml_version(path);
    throw InputError(fmt::format(
        "hwloc cannot read the topology in '{}'; save one with 'lstopo FILE.xml'", path.string()));
  }
  return hardware;
}

int Hardware::packages() const { return count(topology_.get(), HWLOC_OBJ_PACKAGE); }
int Hardware::numa_domains() const { return count(topology_.get(), HWLOC_OBJ_NUMANODE); }
int Hardware::last_level_caches() const {
  return count(topology_.get(), last_level_cache(topology_.get()));
}
int Hardware::cores() const { return count(topology_.get(), HWLOC_OBJ_CORE); }

std::size_t Hardware::cache_bytes(int level) const {
  constexpr std::array types{HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
  if (level < 1 || level > std::ssize(types)) return 0;
  const hwloc_obj* cache = hwloc_get_obj_by_type(topology_.get(), types[level - 1], 0);
  return cache == nullptr ? 0 : cache->attr->cache.size;
}

std::vector<int> Hardware::binding() const {
  const auto set = make_bitmap();
  if (hwloc_get_cpubind(topology_.get(), set.get(), HWLOC_CPUBIND_PROCESS) != 0) {
    hwloc_bitmap_fill(set.get());
  }
  hwloc_bitmap_and(set.get(), set.get(), hwloc_topology_get_allowed_cpuset(topology_.get()));
  return processors_in(set.get());
}

Location Hardware::locate_device(const std::string& pci_address) const {
  hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology_.get(), pci_address.c_str());
  if (device == nullptr) return {};
  return locate(processors_in(hwloc_get_non_io_ancestor_obj(topology_.get(), device)->cpuset));
}

Location Hardware::locate(std::span<const int> processors) const {
  if (processors.empty()) return {};
  const auto set = make_bitmap();
  for (const int processor : processors) hwloc_bitmap_set(set.get(), processor);
  const auto holder = [&](hwloc_obj_type_t type) {
    return index_of_holder(topology_.get(), type, set.get());
  };
  return {.package = holder(HWLOC_OBJ_PACKAGE),
          .numa_domain = holder(HWLOC_OBJ_NUMANODE),
          .cache = holder(last_level_cache(topology_.get())),
          .core = holder(HWLOC_OBJ_CORE)};
}

Machine Hardware::bind_to_cores(const Machine& machine) const {
  std::vector<Location> cores;
  hwloc_obj_t core = nullptr;
  while ((core = hwloc_get_next_obj_by_type(topology_.get(), HWLOC_OBJ_CORE, core)) != nullptr) {
    cores.push_back(locate(std::array{hwloc_bitmap_first(core->cpuset)}));
  }
  const int fullest = std::ranges::max(machine.node_sizes());
  if (fullest > std::ssize(cores)) {
    throw InputError(
        fmt::format("a node has {} ranks, but the topology has {} cores; it needs one for each",
                    fullest, cores.size()));
  }
  std::vector<Location> locations(machine.ranks());
  std::vector<int> taken(machine.nodes());
  for (int rank = 0; rank < machine.ranks(); ++rank) {
    const Location& outer = machine.location(rank);
    locations[rank] = cores[taken[outer.node]++ * cores.size() / machine.node_sizes()[outer.node]];
    locations[rank].site = outer.site;
    locations[rank].node = outer.node;
  }
  return Machine(std::move(locations));
}

}  // namespace cartwright
