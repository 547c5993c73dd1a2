packages:
  - packages/*
  - apps/*

# Each of these ships its binary in a platform package, so none needs its install script.
ignoredBuiltDependencies:
  - esbuild
  - koffi
