#include "workflows/step_runner.hpp"

#include "core/applied.hpp"
#include "explain/explain.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// A password prompt would wait for ever, unseen.
Variables variables_for_steps(const Context& context) {
    Variables variables = without_plan(context.variables());
    variables.set("GIT_TERMINAL_PROMPT", "0");
    variables.set("SSH_ASKPASS_REQUIRE", "force");
    variables.set("CONDA_ALWAYS_YES", "true");
    variables.set("CONDA_REPORT_ERRORS", "false");
    variables.set("NO_COLOR", "1");
    // Into a pipe Python writes in the system's code page, and conda crashes on a path that this cannot spell.
    variables.set("PYTHONIOENCODING", "utf-8");
    return variables;
}

// Those that a build reads. A folder of data, or what a build has left, is passed over.
void add_source_stamps(const Path& folder, int depth, bool with_python, Strings& stamps) {
    constexpr std::size_t most_in_folder = 1'000;
    constexpr std::size_t most_stamps = 20'000;
    constexpr int deepest = 6;
    static const Strings sources{"setup.py", "setup.cfg",     "pyproject.toml", "*requirement*.txt",
                                 "*.cu",     "*.cuh",         "*.cpp",          "*.cc",
                                 "*.h",      "*.hpp",         "*.pyx",          "*.pxd",
                                 "*.c",      "CMakeLists.txt"};
    const auto entries = list_some(folder, most_in_folder);
    for (const auto& [name, is_folder] : entries) {
        // Cython writes its C++ beside the source.
        const auto is_generated = [&](Path file) {
            return file.extension() != ".pyx" && is_file(file.replace_extension(".pyx"));
        };
        if (!is_folder && (matches_any(sources, name) || (with_python && name.ends_with(".py"))) &&
            !is_generated(folder / name))
            stamps.push_back(fmt::format("{} {}", name, stamp_of(folder / name).modified.time_since_epoch().count()));
        const bool is_skipped = matches_any(
            {".*", "build", "*.egg-info", "*venv*", "__pycache__", "data", "datasets", "outputs", "logs", "wandb"},
            name);
        if (is_folder && !is_skipped && depth < deepest && entries.size() < most_in_folder &&
            stamps.size() < most_stamps)
            add_source_stamps(folder / name, depth + 1, with_python, stamps);
    }
}

// Around the first line that speaks of an error, since a build's last lines only say that it failed.
Strings telling_lines(const std::string& output) {
    constexpr std::ptrdiff_t shown = 6;
    constexpr std::size_t longest = 200;
    Strings lines;
    for (const auto& line : split_lines(without_secrets(output))) {
        if (!trim(line).empty() && !trim(line).starts_with("hint:")) lines.push_back(excerpt(trim(line), longest));
    }
    auto first = std::ranges::find_if(lines, [](const std::string& line) {
        return matches_any({"*: error*", "*: fatal*", "*Error: *", "nvcc fatal*"}, line);
    });
    first = std::min(first, lines.end() - std::min(shown, std::ssize(lines)));
    return {first, first + std::min(shown, lines.end() - first)};
}

}  // namespace

StepRunner::StepRunner(const Context& context, Path project, SyncLog& log, const Reporter& reporter)
    : context_(context), project_(std::move(project)), reporter_(reporter), log_(log) {
    if (!log_.claim_project())
        throw Error(fmt::format("another `cudaenv sync` is at work in {}", project_),
                    {by_hand("wait for it, and run this command again")});
}

void StepRunner::run(const Step& step, const Strings& selection, const std::string& progress) {
    constexpr std::chrono::hours longest_step{48};
    log_.start();
    const Reporter::Status status = reporter_.start_status(fmt::format("{} {}", progress, step.title));
    const Strings words = command_of(step, selection);
    reporter_.detail("$ " + as_typed(words));
    const Variables variables = variables_for_steps(context_);
    const Path named = Path(words.front()).has_parent_path() && Path(words.front()).is_relative()
                           ? project_ / words.front()
                           : Path(words.front());
    const auto program =
        words.front() == "cudaenv" ? context_.surroundings().program : find_program(named.string(), variables);
    if (!program)
        throw Error(fmt::format("there is no program named {}", words.front()),
                    {by_hand("install it, and run this command again")});
    const Finished finished =
        run_captured({*program, {words.begin() + 1, words.end()}, variables}, longest_step, project_, status);
    status("\n");
    if (!finished.succeeded()) throw failure(step, finished);
}

Error StepRunner::failure(const Step& step, const Finished& finished) const {
    Problem problem{fmt::format("this step failed: {}{}", step.title,
                                step.file.empty() ? "" : fmt::format(" ({}, line {})", step.file, step.line)),
                    {},
                    telling_lines(finished.output)};
    problem.fixes = step.if_it_fails;
    Problems causes = causes_in(context_, finished.output);
    // Their advice is for someone who types pip's commands, and the plan has followed it already.
    std::erase_if(causes,
                  [](const Problem& cause) { return cause.code == "package-manager" || cause.code == "no-wheel"; });
    if (!causes.empty()) {
        problem.labelled_facts.emplace_back("likely cause", causes.front().cause);
        problem.fixes = causes.front().fixes;
    }
    if (causes.empty())
        problem.fixes.push_back(by_hand("deal with that, and run this command again; it goes on from this step"));
    return {problem, exit_status::failed};
}

Problems causes_in(const Context& context, std::string_view output) {
    explain::LocalMachine local = explain::local_machine(context, {});
    // What `doctor` finds is about this shell, and the step ran under a selection of its own.
    local.own_findings = {};
    Problems causes = explain::explain_log(context.knowledge(), local, output).problems();
    // It did fail, so a harmless line is not why.
    std::erase_if(causes, [](const Problem& cause) { return cause.severity == Severity::note; });
    return causes;
}

std::string mark_of(const Step& step) {
    Strings parts(step.words.begin() + 1, step.words.end());
    for (const auto& input : step.inputs) {
        if (is_folder(input)) add_source_stamps(input, 0, step.copies_python_files, parts);
        if (is_file(input)) parts.push_back(quick_hash(read_file(input).value_or("")));
    }
    return quick_hash(join(parts, "\n"));
}

}  // namespace cudaenv
