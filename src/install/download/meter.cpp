#include "install/download/meter.hpp"

namespace cudaenv {

void Meter::expect(std::size_t index, Left bytes) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(left_[index], bytes) != bytes) start_bar();
}

void Meter::advance(std::size_t index, std::uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (auto& left = left_[index]) *left -= std::min(*left, bytes);
    bar_->advance(bytes);
}

void Meter::say(std::string_view line) {
    const std::lock_guard lock(mutex_);
    start_bar();  // which wipes the old one
    tell(line);
}

void Meter::start_bar() {
    std::uint64_t total = 0;
    for (const auto& left : left_) total += left.value_or(0);
    bar_.emplace("Downloading", holds(left_, std::nullopt) ? 0 : total);
}

}  // namespace cudaenv
