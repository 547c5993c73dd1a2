packages:
  - packages/*
  - apps/*

# Each of these ships its binary ready built, so none needs its install script.
ignoredBuiltDependencies:
  - esbuild
  - koffi
  - webgpu
