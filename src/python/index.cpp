#include "python/index.hpp"

#include "platform/files.hpp"
#include "python/uv.hpp"
#include "util/embedded.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t largest_answer = std::size_t{1} << 20;
constexpr const char* answer_files = "cudaenv-answer-*.json";
constexpr int no_solution_status = 1;

// uv wraps its message, and then adds hints.
std::string first_sentence(const std::string& output) {
    constexpr std::size_t longest = 300;
    const std::string_view message = contains(output, "error:") ? after(output, "error:") : output;
    Strings words = split(join(split_lines(before(message, "hint:")), " "), ' ');
    std::erase(words, "");
    return excerpt(join(words, " "), longest);
}

}  // namespace

PackageIndex::PackageIndex(const Surroundings& surroundings, const Path& own_uv, Path folder,
                           std::chrono::seconds limit)
    : variables_(surroundings.variables),
      uv_(find_uv(variables_, own_uv)),
      folder_(std::move(folder)),
      home_(surroundings.find_home()),
      limit_(limit) {}

Variables PackageIndex::variables_for_uv() const {
    Variables variables = with_pip_settings(variables_, home_);
    // uv starts the Pythons that it finds, and the active one may hold a project's code.
    if (const Path active = variables.get("VIRTUAL_ENV"); !active.empty()) {
        Strings folders = variables.entries("PATH");
        std::erase_if(folders, [&](const std::string& folder) { return is_within(folder, active); });
        variables.set_entries("PATH", folders);
        variables.set("VIRTUAL_ENV", std::nullopt);
    }
    // With no network, uv's three would take most of the time limit.
    if (!variables.find("UV_HTTP_RETRIES")) variables.set("UV_HTTP_RETRIES", "1");
    return variables;
}

Finished PackageIndex::run_uv(const Strings& arguments) {
    if (uv_.empty()) throw Error("uv is not on PATH; `pip install uv` gets it");
    const auto limit = time_limit(variables_, limit_);
    const auto now = std::chrono::steady_clock::now();
    if (!deadline_) deadline_ = now + limit;
    const auto left = std::max(std::chrono::ceil<std::chrono::seconds>(*deadline_ - now), std::chrono::seconds(1));
    // uv takes settings and a Python from the folders above its own. Those must be the user's, and not a project's.
    make_folders(folder_);
    Finished finished = run_captured({uv_, arguments, variables_for_uv()}, left, folder_);
    if (finished.how == Finished::How::timed_out || now > *deadline_)
        throw Error(fmt::format("uv gave no answer in {} seconds; CUDAENV_TIMEOUT sets that limit", limit.count()));
    return finished;
}

PackageIndex::Compiled PackageIndex::compile(const Strings& requirements, const std::string& python,
                                             const Strings& options, const char* output) try {
    if (!lasting_failure_.empty()) return {.failure = lasting_failure_};
    const TemporaryFolder work("index");
    replace_file(work.path() / "wanted.txt", join(requirements, "\n") + "\n", Durability::cached);
    Strings arguments = split(
        "pip compile --quiet --color never --no-header --no-annotate --only-binary "
        ":all: --no-python-downloads --index-strategy unsafe-best-match",
        ' ');
    append(arguments, {"--python-version", python, "--output-file", (work.path() / output).string(),
                       (work.path() / "wanted.txt").string()});
    append(arguments, options);
    const Finished finished = run_uv(arguments);
    const std::string failure = "uv says: " + first_sentence(finished.output);
    if (finished.status == no_solution_status) return {.failure = failure, .is_unsatisfiable = true};
    if (!finished.succeeded()) throw Error(failure);
    return {split_lines(read_file(work.path() / output).value_or(""))};
} catch (const Error& error) {
    throw_if_interrupted();
    lasting_failure_ = error.what();
    return {.failure = lasting_failure_};
}

Resolved PackageIndex::resolve(const Strings& requirements, const std::string& python, const std::string& processor,
                               Strings options) {
    append(options, {"--python-platform", processor + "-manylinux_2_39"});
    const auto [lines, failure, is_unsatisfiable] = compile(requirements, python, options, "pins.txt");
    Resolved resolved{.failure = failure, .is_unsatisfiable = is_unsatisfiable};
    for (const auto& line : lines) {
        if (contains(line, "==") && !line.starts_with('-'))
            resolved.versions.emplace(before(before(line, "=="), "["), before(after(line, "=="), " "));
    }
    return resolved;
}

Resolved PackageIndex::oldest_wheels(const Strings& requirements, const std::string& python) {
    // With no --python, uv would search the machine for that very version first.
    const auto [lines, failure, is_unsatisfiable] =
        compile(requirements, python, {"--no-deps", "--resolution", "lowest-direct", "--python", "3"}, "pylock.toml");
    Resolved resolved{.failure = failure, .is_unsatisfiable = is_unsatisfiable};
    std::string package;
    for (const auto& line : lines) {
        constexpr std::size_t length_of_day = 10;
        if (line.starts_with("name = ")) package = before(after(line, "\""), "\"");
        if (line.starts_with("version = ")) resolved.versions[package] = before(after(line, "\""), "\"");
        const std::string day(after(line, "upload-time = ").substr(0, length_of_day));
        if (day.empty() || line.starts_with("sdist")) continue;
        std::string& first = resolved.days.try_emplace(package, day).first->second;
        first = std::min(first, day);
    }
    return resolved;
}

std::vector<Version> PackageIndex::installed_pythons() try {
    std::vector<Version> found;
    for (const auto& line : split_lines(run_uv({"python", "list", "--only-installed", "--color", "never"}).output)) {
        if (line.starts_with("cpython-") && !contains(before(line, " "), "+"))
            add_once(found, Version::leading(after(line, "-")).first(2));
    }
    return found;
} catch (const Error&) {
    throw_if_interrupted();
    return {};
}

Path PackageIndex::file_for(const std::string& question) const {
    const Variables variables = variables_for_uv();
    Strings key{build_id(), question};
    for (const char* name : {"UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL"})
        key.push_back(variables.get(name));
    return folder_ / replace_all(answer_files, "*", quick_hash(join(key, "\n")));
}

void PackageIndex::forget_all() const {
    for (const auto& file : find_paths(folder_, answer_files)) remove_tree(file);
}

// What is damaged, or cannot be kept, is only asked for again.

Value PackageIndex::recall(const std::string& question) const try {
    const auto text = read_file(file_for(question), largest_answer);
    return text ? parse_json(*text, "") : Value();
} catch (const Error&) {
    throw_if_interrupted();
    return {};
}

void PackageIndex::remember(const std::string& question, const Value& answer) const try {
    replace_file(file_for(question), to_json(answer), Durability::cached);
} catch (const Error&) {
    throw_if_interrupted();
}

}  // namespace cudaenv
