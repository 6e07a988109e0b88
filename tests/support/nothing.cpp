// CMake precompiles headers only for a target with a source. The tests share this one's.
