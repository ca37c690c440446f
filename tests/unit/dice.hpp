#pragma once

#include <random>

#include "util/text.hpp"

namespace cudaenv {

// The standard fixes this engine's numbers, so a seed means the same everywhere.
struct Dice {
    std::mt19937 engine;

    explicit Dice(unsigned seed) : engine(seed) {}
    std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(engine() % limit); }
    std::string one_of(const Strings& options) { return options[below(options.size())]; }
};

}  // namespace cudaenv
