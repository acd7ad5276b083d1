# The permeability of a sandstone to water, along x. sphere_pack.py wrote the image.
domain:
  image: {file: rock.tif, voxel_size: 5.0e-6}
  periodic: [x, y, z]
fluid: {density: 1000, viscosity: 1.0e-6}
acceleration: [1, 0, 0]
obstacles:
  grains: {shape: {voxels: {value: 255}}}
time: {steady: 1.0e-4}
