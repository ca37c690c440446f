#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {

Statement conda_statement(std::string_view text, std::size_t line) {
    Statement statement =
        statement_from(contains(text, "::") ? after(text, "::") : text, line, parse_conda_requirement);
    statement.from_conda = true;
    return statement;
}

Statements read_conda_channel(std::string_view written, std::size_t line) {
    const std::string channel = without_secrets(written);
    const Version cuda = contains(channel, "label/") ? cuda_in(channel) : Version();
    if (cuda.empty()) return {};
    Statement statement = conda_statement("cuda-version=" + cuda.text(), line);
    statement.requirement.text = channel;
    return {statement};
}

std::string marker_of_platform(std::string_view platform) {
    if (platform == "unix") return "os_name == 'posix'";
    const std::string_view machine = after(platform, "-");
    std::string system =
        fmt::format("sys_platform == '{}'", platform.starts_with("win") ? "win32" : before(platform, "-"));
    if (machine.empty()) return system;
    return fmt::format("{} and platform_machine in '{}'", system, machine == "64" ? "x86_64 AMD64" : machine);
}

Statements read_conda_environment(std::string_view text, const std::string& file) {
    const Value document = parse_yaml(text, file, [](const std::string& key, int /*depth*/) {
        return key == "dependencies" || key == "channels" || key == "pip";
    });
    Found found;
    for (const auto& entry : document["dependencies"].items()) {
        if (entry.kind() == Value::Kind::text) {
            found.add(conda_statement(text_of(entry), entry.line()));
            found.add(read_conda_channel(before(text_of(entry), "::"), entry.line()));
        }
        for (const auto& line : entry["pip"].items()) found.add(read_pip_line(text_of(line), line.line()));
    }
    for (const auto& channel : document["channels"].items())
        found.add(read_conda_channel(text_of(channel), channel.line()));
    return found.take();
}

}  // namespace cudaenv
