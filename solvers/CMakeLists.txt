cartwright_part(formula formula PUBLIC Cartwright::grid)
cartwright_part(geometry geometry PUBLIC Cartwright::formula Cartwright::images)
cartwright_part(linear linear PUBLIC Cartwright::grid)
cartwright_part(heat heat PUBLIC Cartwright::geometry Cartwright::io PRIVATE Cartwright::linear)
cartwright_part(lbm lbm PUBLIC Cartwright::heat PRIVATE Cartwright::linear)
cartwright_bundle(solvers Cartwright::heat Cartwright::lbm Cartwright::linear Cartwright::framework)

foreach(part formula geometry linear heat lbm)
  cartwright_lighten_sanitizers(cartwright_${part})
endforeach()

# Neither changes a value. Without them, loops with a square root or a choice are not vectorized.
foreach(part formula heat lbm)
  target_compile_options(cartwright_${part} PRIVATE -fno-math-errno -fno-trapping-math)
endforeach()

# Each velocity set takes as long to compile as a whole folder.
set_property(SOURCE lbm/src/kernels/d2q9.cpp lbm/src/kernels/d3q19.cpp lbm/src/kernels/d3q27.cpp
             PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
