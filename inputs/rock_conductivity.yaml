# The effective conductivity of a sandstone full of water, along x. sphere_pack.py wrote the image.
domain:
  image: {file: rock.tif, voxel_size: 5.0e-6}
materials:
  - {name: water, conductivity: 0.6}
  - {name: quartz, conductivity: 7.7, shape: {voxels: {value: 255}}}
boundaries:
  x_min: {temperature: 1}
  x_max: {temperature: 0}
time: {steady: 1.0e-8}
