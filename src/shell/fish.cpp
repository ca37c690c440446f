#include "shell/shell.hpp"

namespace cudaenv {
namespace {

std::string quote_for_fish(std::string_view text) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

// fish splits a variable whose name ends in PATH at its colons, and joins it again for export.
std::string assign_in_fish(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    return value ? fmt::format("set -gx {} {};\n", name, quote_for_fish(*value)) : fmt::format("set -eg {};\n", name);
}

}  // namespace

Shell fish_shell() {
    return {
        "fish", quote_for_fish, assign_in_fish, "init.fish", "cudaenv init fish | source", "set -g __cudaenv_memo "};
}

}  // namespace cudaenv
