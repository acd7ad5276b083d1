#include "common/programs.hpp"

int main(int argc, char** argv) {
  return run_program(argc, argv, cartwright::app::stencil_program());
}
