cartwright_part(formula formula PUBLIC Cartwright::grid)
cartwright_part(geometry geometry PUBLIC Cartwright::formula)
cartwright_part(heat heat PUBLIC Cartwright::geometry Cartwright::framework)
cartwright_part(lbm lbm PUBLIC Cartwright::heat)
cartwright_bundle(solvers Cartwright::lbm Cartwright::framework)

target_include_directories(cartwright_geometry PRIVATE formula/src) # TODO: its public calls
target_include_directories(cartwright_heat PRIVATE formula/src geometry/src) # TODO: likewise

foreach(part formula geometry heat lbm)
  cartwright_lighten_sanitizers(cartwright_${part})
endforeach()

# Neither changes a value. Without them, loops with a square root or a choice are not vectorized.
set_property(SOURCE lbm/src/checks.cpp lbm/src/d2q9.cpp lbm/src/d3q19.cpp lbm/src/d3q27.cpp
             PROPERTY COMPILE_OPTIONS -fno-math-errno -fno-trapping-math)
