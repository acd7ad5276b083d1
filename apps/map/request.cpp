#include "map/request.hpp"

#include <cartwright/error.hpp>
#include <cartwright/mapping/hardware.hpp>
#include <cartwright/text.hpp>

#include "common/arguments.hpp"
#include "common/periodic.hpp"
#include "map/weights.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <map>

namespace cartwright::app {
namespace {

constexpr std::size_t most_rank_axes = 16;
constexpr std::size_t most_cell_axes = 6;  // beyond, the process grids are too many to search

constexpr const char* footer = R"(Examples:
  cartwright-map --dims 50x48 --stencil D2Q9 --nodes 50x48 --picture placement.svg
  cartwright-map --cells 4096x2048 --offsets '1,0;-1,0' --nodes 25x48+30x40 --json
  cartwright-map --weights rock.tif --values 0 --stencil D3Q19 --nodes 4x16 --picture cuts.svg
  cartwright-map --dims 20x12x10 --stencil D3Q7 --nodes 50x48 --export openmpi4 --hosts hosts > ranks
  cartwright-map --traffic run.traffic --nodes 12x8 --export openmpi4 --hosts hosts > ranks

To record any MPI program's traffic:
  mpirun -x LD_PRELOAD=libcartwright-reorder.so -x CARTWRIGHT_RECORD=run.traffic PROGRAM

Using an exported FILE, with P ranks and a program that does not reorder them again:
  openmpi4  mpirun -n P --rankfile FILE
  openmpi5  mpirun -n P --map-by rankfile:file=FILE
  slurm     SLURM_HOSTFILE=FILE srun -n P --distribution=arbitrary
  cray      name it MPICH_RANK_ORDER and set MPICH_RANK_REORDER_METHOD=3

Exit status: 0 done, 2 bad input or usage, 1 any other failure.)";

struct Arguments {
  std::optional<std::string> dims, cells, stencil, offsets, traffic, weights, values, halos;
  std::optional<std::string> method, objective, format, hosts, topology, torus;
  std::string nodes;
  std::string periodic = "none";
  std::string picture;
  int bytes_per_cell = 8;
  int cores_per_rank = 1;
  int uplinks = 0;
  bool json = false;
};

bool read_arguments(Arguments& given, int argc, char** argv) {
  CLI::App cli("Places the ranks of an MPI program on the nodes of a cluster.", "cartwright-map");
  cli.footer(footer);
  cli.set_version_flag(
      "--version", "cartwright-map " CARTWRIGHT_VERSION "\nMPI, Kokkos and back end: none needed");
  const auto option = [&](const char* name, std::optional<std::string>& value, const char* type,
                          const std::string& help) {
    return cli
        .add_option_function<std::string>(
            name, [&value](const std::string& text) { value = text; }, help)
        ->type_name(type);
  };
  option("--dims", given.dims, "AxB", "The process grid; alone, each of its edges counts 1");
  option("--cells", given.cells, "AxB",
         "The cell grid; edges count bytes, and the process grid is chosen");
  CLI::Option* weights =
      option("--weights", given.weights, "FILE",
             "Each cell's work, in place of --cells: .npy, TIFF, or a folder of slices")
          ->excludes("--cells");
  option("--values", given.values, "LIST", "The voxels with these values weigh 1, and the others 0")
      ->needs(weights);
  option("--halos", given.halos, "KIND",
         "whole (default), or where-work: no cell of weight 0 is sent")
      ->needs(weights);
  option("--stencil", given.stencil, "NAME", "D2Q5, D3Q27 and the like, moore:R or von-neumann:R")
      ->excludes(option("--offsets", given.offsets, "LIST", "Any stencil, as in '1,0;-1,0'"));
  CLI::Option* traffic = option("--traffic", given.traffic, "FILE",
                                "A recorded run, in place of a grid and a stencil");
  cli.add_option("--nodes", given.nodes,
                 "50x48 (nodes x ranks on each), 25x48+30x40, or 4x8/4x8 (two sites)")
      ->type_name("SPEC")
      ->envname("CARTWRIGHT_NODES")
      ->required();
  option("--topology", given.topology, "NODE",
         "A node's inside: an XML file from lstopo, or 'package:2 core:24 pu:1'");
  option("--torus", given.torus, "AxBxC", "The nodes form a torus, numbered along A first");
  cli.add_option("--uplinks", given.uplinks, "Of each switch, in a fat tree with static routing")
      ->type_name("N")
      ->check(CLI::Range(1, max_ranks));
  cli.add_option("--periodic", given.periodic, "all, none (default), or axes such as x,y or 0,3")
      ->type_name("AXES");
  option("--method", given.method, "M", fmt::format("{}", fmt::join(placement_methods(), ", ")));
  option(
      "--objective", given.objective, "GOAL",
      "sum: all traffic (default with --traffic); max: the busiest node's; time: both (default)");
  cli.add_option("--bytes-per-cell", given.bytes_per_cell, "With --cells or --weights (default 8)")
      ->type_name("N")
      ->check(CLI::Range(1, 4096));
  CLI::Option* format = option("--export", given.format, "FORMAT",
                               "Print a launcher's file: openmpi4, openmpi5, slurm or cray");
  option("--hosts", given.hosts, "FILE", "The nodes' names, one a line")->needs(format);
  cli.add_option("--cores-per-rank", given.cores_per_rank, "In a rankfile, for threads (default 1)")
      ->type_name("N")
      ->check(CLI::Range(1, 127))
      ->needs(format);
  cli.add_flag("--json", given.json, "Print the placement as JSON")->excludes(format);
  cli.add_option("--picture", given.picture, "Draw the placement")->type_name("FILE.svg");
  for (const char* name : {"--dims", "--cells", "--stencil", "--offsets", "--periodic", "--method",
                           "--bytes-per-cell", "--weights"}) {
    traffic->excludes(name);
  }
  return parse_arguments(cli, argc, argv);
}

std::vector<int> parse_extents(const std::optional<std::string>& text, const char* flag, int most,
                               std::size_t most_axes) {
  std::vector<int> extents;
  if (!text) return extents;
  const std::string lower = lowercase(*text);
  for (const std::string_view part : split(lower, 'x')) {
    const std::int64_t extent = parse_integer(part).value_or(0);
    if (extent < 1 || extent > most || extents.size() == most_axes) {
      throw InputError(
          fmt::format("{} {}: cannot take '{}' as an extent; give up to {} whole numbers from 1 to "
                      "{}, as in 50x48",
                      flag, *text, part, most_axes, most));
    }
    extents.push_back(static_cast<int>(extent));
  }
  return extents;
}

void check_rank_count(const std::vector<int>& dims) {
  double ranks = 1;
  for (const int extent : dims) ranks *= extent;
  if (ranks <= max_ranks) return;
  throw InputError(fmt::format("--dims {}: that is {:.0f} ranks, and the limit is {}",
                               format_extents(dims), ranks, max_ranks));
}

template <class Value>
Value look_up(const char* flag, const std::string& name,
              const std::map<std::string, Value>& choices) {
  const auto found = choices.find(lowercase(trim(name)));
  if (found != choices.end()) return found->second;
  std::string known;
  for (const auto& choice : choices)
    known += fmt::format("{}{}", known.empty() ? "" : ", ", choice.first);
  throw InputError(fmt::format("{}: unknown name '{}'; the choices are {}", flag, name, known));
}

Stencil parse_stencil(const Arguments& given, int dimension) {
  if (!given.stencil && !given.offsets)
    throw InputError("give --stencil or --offsets; see cartwright-map --help");
  Stencil stencil = given.stencil ? Stencil::named(*given.stencil, dimension)
                                  : Stencil::parse_offsets(*given.offsets);
  if (stencil.neighbors().empty())
    throw InputError("--offsets: the stencil is empty; give an offset that is not zero");
  return stencil;
}

Machine parse_machine(const Arguments& given) {
  Machine machine = Machine::parse(given.nodes);
  if (given.topology) {
    const std::string& node = *given.topology;
    const bool is_file = node.find(':') == std::string::npos || lowercase(node).ends_with(".xml");
    machine =
        (is_file ? Hardware::from_xml(node) : Hardware::synthetic(node)).bind_to_cores(machine);
  }
  if (given.uplinks > 0) machine = machine.with_uplinks(given.uplinks);
  if (!given.torus) return machine;
  return machine.on_torus(parse_extents(given.torus, "--torus", max_ranks, most_rank_axes));
}

std::optional<Launcher> parse_launcher(const Arguments& given) {
  if (!given.format) return std::nullopt;
  const auto launcher = look_up<Launcher>("--export", *given.format,
                                          {{"openmpi", Launcher::open_mpi},
                                           {"openmpi4", Launcher::open_mpi},
                                           {"openmpi5", Launcher::open_mpi},
                                           {"slurm", Launcher::slurm},
                                           {"cray", Launcher::cray}});
  if (launcher == Launcher::slurm && !given.hosts) {
    throw InputError("--export slurm needs --hosts FILE; 'scontrol show hostnames' prints one");
  }
  return launcher;
}

std::optional<GridRequest> parse_grid(const Arguments& given) {
  if (given.traffic) return std::nullopt;
  if (!given.dims && !given.cells && !given.weights)
    throw InputError(
        "give --dims or --cells, or else --weights or --traffic; see cartwright-map --help");
  const std::vector<int> dims = parse_extents(given.dims, "--dims", max_ranks, most_rank_axes);
  const auto halos = look_up<Halos>("--halos", given.halos.value_or("whole"),
                                    {{"whole", Halos::whole}, {"where-work", Halos::where_work}});
  const auto [cells, work] =
      given.weights
          ? read_weights(*given.weights, given.values)
          : Weights{parse_extents(given.cells, "--cells", max_cells_per_axis, most_cell_axes), {}};
  check_rank_count(dims);
  const auto dimension = static_cast<int>(cells.empty() ? dims.size() : cells.size());
  return GridRequest{.dims = dims,
                     .cells = cells,
                     .periodic = app::parse_periodic(given.periodic, dimension),
                     .stencil = parse_stencil(given, dimension),
                     .bytes_per_cell = given.bytes_per_cell,
                     .method = given.method.value_or(""),
                     .work = work,
                     .halos = halos};
}

}  // namespace

std::optional<MapRequest> parse_request(int argc, char** argv) {
  Arguments given;
  if (!read_arguments(given, argc, argv)) return std::nullopt;
  MapRequest request{
      .grid = parse_grid(given),
      .traffic = given.traffic.value_or(""),
      .machine = parse_machine(given),
      .objective = objective_named(given.objective.value_or(given.traffic ? "sum" : "time")),
      .json = given.json,
      .launcher = parse_launcher(given),
      .hosts = {},
      .cores_per_rank = given.cores_per_rank,
      .picture = given.picture};
  if (given.hosts) request.hosts = read_hosts(*given.hosts, request.machine.node_sizes());
  return request;
}

}  // namespace cartwright::app
