#include "project/readers.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

struct PipOption {
    Strings names;                        // pip's and uv's
    std::optional<Statement::Kind> kind;  // none when its value says nothing
};

const PipOption* option_with_a_value(const std::string& name) {
    static const std::vector<PipOption> options{
        {{"-r", "--requirem*"}, Statement::Kind::include},
        {{"-c", "--constr*"}, Statement::Kind::include_constraints},
        {{"--override*"}, Statement::Kind::include_replacements},
        {{"-i", "--index-u*", "--default-index", "--torch-backend"}, Statement::Kind::only_index},
        {{"-f", "--find*", "--extra-i*", "--index"}, Statement::Kind::index},
        {{"-e", "--editable"}, Statement::Kind::requirement},
        {split(
            "-t -C -p -E -G --target --config-settings --python --*-binary --trusted-host --*-strategy --hash "
            "--*-option "
            "--prefix --root --src --cache-dir --platform --python-* --group --extra --optional --source --*-package",
            ' ')}};
    const auto found = std::ranges::find_if(options, [&](const auto& each) { return matches_any(each.names, name); });
    return found == options.end() ? nullptr : &*found;
}

// A line of a requirements file.
Statements read_pip_line(std::string_view written, std::size_t line) {
    const std::string text = without_secrets(trim(written));
    // As `conda list --export` and `--explicit` write it.
    const Strings parts = split(text, '=');
    if ((parts.size() == 3 && Version::parse(parts[1]) && !contains(text, " ") && !contains(text, ",")) ||
        matches_any({"*/*-*-*.conda*", "*/linux-*/*.tar.bz2*", "*/win-64/*.tar.bz2*"}, text))
        return {conda_statement(text, line)};
    if (!text.starts_with('-')) {
        const std::size_t options = std::min({text.find(" --"), text.find(" -f "), text.find(" -i "), text.size()});
        Statements found = read_pip_arguments(shell_words(text.substr(options)), line);
        found.insert(found.begin(), statement_from(text.substr(0, options), line));
        return found;
    }
    // A file's name may hold a blank, with no quotes.
    if (matches_any({"-r *", "-c *"}, text) && text.find_first_of("\"'") == std::string::npos)
        return read_pip_arguments({text.substr(0, 2), std::string(trim(text.substr(2)))}, line);
    return read_pip_arguments(shell_words(text), line);
}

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

Statements read_pip_arguments(const Strings& words, std::size_t line) {
    Statements found;
    for (std::size_t at = 0; at < words.size(); ++at) {
        std::string word = words[at];
        if (!word.starts_with('-')) {
            found.push_back(statement_from(word, line));
            continue;
        }
        // As in -Ur requirements.txt.
        word.erase(1, word.find_first_not_of("UIqv", 1) - 1);
        const bool is_long = word.starts_with("--");
        const PipOption* option = option_with_a_value(is_long ? std::string(before(word, "=")) : word.substr(0, 2));
        if (option == nullptr && contains(word, "=")) found.push_back(unreadable(word, line));
        if (option == nullptr) continue;
        std::string value = is_long ? std::string(after(word, "=")) : word.substr(2);
        if (value.empty() && at + 1 < words.size()) value = words[++at];
        if (!option->kind || value.empty()) continue;
        found.push_back(*option->kind == Statement::Kind::requirement ? statement_from(value, line)
                                                                      : statement_about(*option->kind, value, line));
        if (word.starts_with("--torch-backend"))
            found.back().requirement = {
                .text = "torch-backend " + excerpt(value), .package = "torch", .address = excerpt(value)};
    }
    return found;
}

Statements read_pip_file(std::string_view text, const std::string& /*file*/) {
    Found found;
    for (const auto& line : logical_lines(text)) found.add(read_pip_line(line.text, line.number));
    return found.take();
}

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
