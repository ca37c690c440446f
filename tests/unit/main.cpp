// Catch2 3 brings its own main().
#ifndef CUDAENV_CATCH_3
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif

#include "platform/host.hpp"

namespace {

[[maybe_unused]] const bool paths_are_utf8 = (cudaenv::use_utf8_paths(), true);

}  // namespace
