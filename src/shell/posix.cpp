#include "shell/shell.hpp"

namespace cudaenv {
namespace {

std::string quote(std::string_view text) {
    return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string assign(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    return value ? fmt::format("export {}={};\n", name, quote(*value)) : fmt::format("unset {};\n", name);
}

}  // namespace

Shell posix_shell(const std::string& name, bool has_hook) {
    if (!has_hook) return {name, quote, assign};
    return {name, quote, assign, "init." + name, fmt::format("eval \"$(cudaenv init {})\"", name), "__cudaenv_memo="};
}

}  // namespace cudaenv
