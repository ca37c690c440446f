#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// Such as .../linux-64/pytorch-2.2.0-py3.10_cuda11.8_0.tar.bz2.
Statement conda_file_statement(const std::string& address, std::size_t line) {
    const Strings folders = split(address, '/');
    Strings parts = split(before(before(folders.back(), ".conda"), ".tar"), '-');
    if (parts.size() < 3) return unreadable(address, line);
    const std::string version_and_build = fmt::format("={}={}", parts[parts.size() - 2], parts.back());
    parts.resize(parts.size() - 2);
    const std::string platform = folders.size() > 1 ? folders[folders.size() - 2] : "";
    return under_marker(statement_from(join(parts, "-") + version_and_build, line, parse_conda_requirement),
                        matches_any({"linux-*", "win-*", "osx-*"}, platform) ? marker_of_platform(platform) : "");
}

void read_conda_entry(const Value& entry, const std::string& marker, Found& found) {
    if (entry.kind() == Value::Kind::text) {
        found.add(under_marker(conda_statement(text_of(entry), entry.line()), marker));
        for (const auto& label : read_conda_channel(text_of(entry), entry.line()))
            found.add(under_marker(label, marker));
        return;
    }
    const std::string key = entry.keys().size() == 1 ? entry.keys().front() : "";
    if (key != "pip" && !key.starts_with("sel(")) return found.add(unreadable_value("", entry));
    for (const Value* item : each_of(entry[key])) {
        if (key != "pip") {
            read_conda_entry(*item, marker_of_platform(before(after(key, "("), ")")), found);
        } else if (item->kind() != Value::Kind::text) {
            found.add(unreadable_value("", *item));
        } else {
            for (const auto& each : read_pip_line(text_of(*item), item->line())) found.add(under_marker(each, marker));
        }
    }
}

}  // namespace

Statement conda_statement(std::string_view text, std::size_t line) {
    const std::string plain = without_secrets(contains(text, "::") ? after(text, "::") : text);
    Statement statement = matches_any({"*/*.conda*", "*/*.tar.bz2*"}, plain)
                              ? conda_file_statement(plain, line)
                              : statement_from(plain, line, parse_conda_requirement);
    statement.from_conda = true;
    return statement;
}

Statements read_conda_channel(std::string_view written, std::size_t line) {
    const std::string channel = without_secrets(before(written, "::"));
    const Version cuda = cuda_in(after(channel, "label/"));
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
    const Value document = parse_yaml(text, file, [](const std::string& key, int depth) {
        return depth > 0 || key == "dependencies" || key == "channels";
    });
    Found found;
    for (const Value* entry : each_of(document["dependencies"])) read_conda_entry(*entry, "", found);
    for (const auto& channel : document["channels"].items())
        found.add(read_conda_channel(text_of(channel), channel.line()));
    return found.take();
}

}  // namespace cudaenv
