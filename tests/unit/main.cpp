// Catch2 3 brings its own main().
#ifndef CUDAENV_CATCH_3
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
