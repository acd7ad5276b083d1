# Four flat blades stir oil at 120 turns a minute in a tank with two baffles. The power is the
# rotor's mean torque times its rate.
domain: {size: [0.2, 0.2, 0.15], cells: [80, 80, 60], origin: [-0.1, -0.1, 0]}
lattice: {precision: float}
fluid: {density: 910, viscosity: 5.0e-5}
reference: {velocity: 0.5, length: 0.08}
boundaries: {z_max: slip}
obstacles:
  rotor:
    motion: {rotation: {center: [0, 0, 0], axis: [0, 0, 1], rate: 12.57}}
    shape:
      union:
        - cylinder: {center: [0, 0, 0.1], axis: [0, 0, 1], radius: 0.006, length: 0.1}
        - box: {min: [-0.04, -0.002, 0.04], max: [0.04, 0.002, 0.06]}
        - box: {min: [-0.002, -0.04, 0.04], max: [0.002, 0.04, 0.06]}
  tank:
    shape:
      union:
        - outside: {cylinder: {center: [0, 0, 0], axis: [0, 0, 1], radius: 0.097}}
        - box: {min: [0.077, -0.002, 0], max: [0.1, 0.002, 0.15]}
        - box: {min: [-0.1, -0.002, 0], max: [-0.077, 0.002, 0.15]}
time: {end: 6}
output:
  average: {from: 4}
  picture: {field: speed, at: 0.05}
