// A cube of N^3 cells with a uniform source and cold walls, by PETSc's conjugate gradients on the
// heat solver's own discretization. With -varying, the conductivity is that of elliptic.cpp.
// Usage: petsc_steady -n N [-varying] [PETSc's options]
#include <petscdmda.h>
#include <petscksp.h>

#include <array>
#include <cmath>
#include <cstdio>

namespace {

/// Times the cell's volume, so that PETSc's restriction, a sum, fits each level's own matrix.
PetscErrorCode assemble(KSP solver, Mat /*matrix*/, Mat matrix, void* /*context*/) {
  DM grid = nullptr;
  PetscCall(KSPGetDM(solver, &grid));
  DMDALocalInfo block;
  PetscCall(DMDAGetLocalInfo(grid, &block));
  PetscBool varies = PETSC_FALSE;
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-varying", &varies));
  const auto between = [&](const MatStencil& a, const MatStencil& b) {
    const auto at = [&](PetscInt MatStencil::* axis) {
      return (a.*axis + b.*axis + 1) / 2.0 / block.mx;
    };
    const double wave = std::sin(5 * at(&MatStencil::i)) * std::cos(4 * at(&MatStencil::j)) *
                        std::cos(3 * at(&MatStencil::k));
    return (varies == PETSC_TRUE ? 5.5 + 4.5 * wave : 1) / block.mx;
  };
  for (PetscInt cell = 0; cell < block.xm * block.ym * block.zm; ++cell) {
    const MatStencil row{block.zs + cell / block.xm / block.ym,
                         block.ys + cell / block.xm % block.ym, block.xs + cell % block.xm, 0};
    std::array<MatStencil, 7> columns{row};
    std::array<double, 7> values{};
    PetscInt count = 1;
    for (PetscInt MatStencil::* axis : {&MatStencil::i, &MatStencil::j, &MatStencil::k}) {
      for (const PetscInt step : {-1, 1}) {
        MatStencil other = row;
        const bool inside = (other.*axis += step) >= 0 && other.*axis < block.mx;
        const double face = between(row, other);
        values[0] += inside ? face : 2 * face;
        if (!inside) continue;
        columns[count] = other;
        values[count++] = -face;
      }
    }
    PetscCall(
        MatSetValuesStencil(matrix, 1, &row, count, columns.data(), values.data(), INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return MatSetOption(matrix, MAT_SPD, PETSC_TRUE);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscInt n = 64;
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-n", &n, nullptr));
  DM grid = nullptr;
  PetscCall(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE,
                         DMDA_STENCIL_STAR, n, n, n, PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, 1, 1,
                         nullptr, nullptr, nullptr, &grid));
  PetscCall(DMDASetInterpolationType(grid, DMDA_Q0));
  PetscCall(DMSetUp(grid));
  Vec source = nullptr;
  Vec temperature = nullptr;
  PetscCall(DMCreateGlobalVector(grid, &source));
  PetscCall(VecDuplicate(source, &temperature));
  PetscCall(VecSet(source, 1.0 / n / n / n));

  KSP solver = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetDM(solver, grid));
  PetscCall(KSPSetComputeOperators(solver, assemble, nullptr));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPSetNormType(solver, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetFromOptions(solver));
  const double start = MPI_Wtime();
  PetscCall(KSPSetUp(solver));
  const double ready = MPI_Wtime();
  PetscCall(KSPSolve(solver, source, temperature));
  const double done = MPI_Wtime();

  PetscInt iterations = 0;
  double hottest = 0;
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(VecMax(temperature, nullptr, &hottest));
  PetscCall(
      PetscPrintf(PETSC_COMM_WORLD,
                  "{\"iterations\": %d, \"seconds\": %.3f, \"solve\": %.3f, \"highest\": %.12e}\n",
                  static_cast<int>(iterations), done - start, done - ready, hottest));
  return PetscFinalize();
}
