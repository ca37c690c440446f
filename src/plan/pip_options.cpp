#include "plan/pip_options.hpp"

#include "project/shell_lines.hpp"

namespace cudaenv {

PipOptions read_pip_options(const Strings& words) {
    static const Strings not_the_projects{"*PATH", "*_HOME", "*_ROOT",    "*_DIR",  "LD_*",     "PIP_*",      "UV_*",
                                          "CC",    "CXX",    "CUDAENV_*", "*ARCH*", "MAX_JOBS", "FORCE_CUDA", "*PROXY"};
    PipOptions options;
    auto word = words.begin();
    for (; word != words.end() && contains(*word, "="); ++word) {
        const std::string name(before(*word, "="));
        if (is_valid_name(name) && !matches_any(not_the_projects, name) && !is_placeholder(*word))
            options.variables.emplace_back(name, after(*word, "="));
    }
    for (; word != words.end(); ++word) {
        if (*word == "--no-deps") options.for_uv.push_back(*word);
        if (*word == "--pre") options.for_uv.emplace_back("--prerelease=allow");
        if (matches_any({"--no-binary=*", "--only-binary=*"}, *word)) options.for_uv.push_back(*word);
        if ((*word == "--no-binary" || *word == "--only-binary") && word + 1 != words.end())
            options.for_uv.push_back(fmt::format("{}={}", *word, *(word + 1)));
        options.upgrades = options.upgrades || *word == "--upgrade" || *word == "-U";
        options.without_isolation = options.without_isolation || *word == "--no-build-isolation";
    }
    // They would hold for the framework too, which every step repeats.
    std::erase(options.for_uv, "--no-binary=:all:");
    return options;
}

}  // namespace cudaenv
