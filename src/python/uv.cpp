#include "python/uv.hpp"

#include "platform/files.hpp"
#include "platform/process.hpp"
#include "python/pip_settings.hpp"

namespace cudaenv {

Path find_uv(const Variables& variables, const Path& own_folder) {
    if (const auto program = find_program("uv", variables)) return *program;
    // conda has a folder of its own for programs on Windows.
    for (const char* folder : {"bin", "Library/bin"}) {
        if (Path program = below(own_folder, folder) / program_file("uv"); is_executable(program)) return program;
    }
    return {};
}

Variables with_pip_settings(Variables variables, const std::optional<Path>& home) {
    const auto settings = pip_settings(variables, home);
    const auto pass_on = [&](const std::string& setting, const std::string& name, const std::string& other_name) {
        const bool is_new =
            settings.contains(setting) && variables.get(name).empty() && variables.get(other_name).empty();
        if (is_new) variables.set(name, settings.at(setting));
        return is_new;
    };
    pass_on("index-url", "UV_DEFAULT_INDEX", "UV_INDEX_URL");
    // pip takes the best release of all indexes, and uv would stop at the first that has the package.
    if (pass_on("extra-index-url", "UV_EXTRA_INDEX_URL", "UV_INDEX") && !variables.find("UV_INDEX_STRATEGY"))
        variables.set("UV_INDEX_STRATEGY", "unsafe-best-match");
    // pip only warns of a folder that is not there.
    Strings places = split(settings.contains("find-links") ? settings.at("find-links") : "", ' ');
    std::erase_if(places, [](const std::string& place) {
        return !contains(place, "://") && !(Path(place).is_absolute() && is_present(place));
    });
    if (!places.empty() && !variables.find("UV_FIND_LINKS")) variables.set("UV_FIND_LINKS", join(places, ","));
    pass_on("trusted-host", "UV_INSECURE_HOST", "UV_INSECURE_HOST");
    pass_on("cert", "SSL_CERT_FILE", "SSL_CERT_DIR");
    pass_on("proxy", "ALL_PROXY", "HTTPS_PROXY");
    // It would turn uv from the user's index to PyTorch's.
    variables.set("UV_TORCH_BACKEND", std::nullopt);
    return variables;
}

}  // namespace cudaenv
