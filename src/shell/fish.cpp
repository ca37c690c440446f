#include "shell/shell.hpp"

namespace cudaenv {
namespace {

std::string quote(std::string_view text) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

// fish splits a variable whose name ends in PATH at its colons, and joins it again for export.
std::string assign(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    return value ? fmt::format("set -gx {} {};\n", name, quote(*value)) : fmt::format("set -eg {};\n", name);
}

}  // namespace

Shell fish_shell() {
    return {"fish", quote, assign, "init.fish", "cudaenv init fish | source", "set -g __cudaenv_memo "};
}

}  // namespace cudaenv
