#include "cli/deciding.hpp"

#include "cli/output.hpp"
#include "core/applied.hpp"
#include "knowledge/releases.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::optional<Statement> pin_as_statement(const Context& context, const Request& pinned) {
    const Spec& spec = pinned.choice.toolkit;
    const auto toolkits =
        spec.kind == Spec::Kind::system ? std::vector<const Toolkit*>() : matching_toolkits(context.catalog(), spec);
    const Version cuda =
        spec.kind == Spec::Kind::version || toolkits.empty() ? spec.version : toolkits.front()->version;
    if (cuda.empty()) return std::nullopt;
    const Strings lines = split_lines(read_file(pinned.file, largest_pin).value_or(""));
    const auto line =
        std::ranges::find_if(lines, [&](const std::string& text) { return contains(before(text, "#"), spec.text); });
    return Statement{
        .requirement = {.text = spec.text, .package = "cuda-version", .range = whole_series(cuda.first(2))},
        .line = line == lines.end() ? 1 : static_cast<std::size_t>(line - lines.begin()) + 1,
        .file = pinned.file};
}

void warn_of_disagreement(const Request& pinned, const Decision& decision) {
    Strings others;
    for (const auto& evidence : decision.evidence) {
        if (evidence.lost_to.starts_with(pin_file_name))
            others.push_back(fmt::format("{} says {}", evidence.place(), evidence.text));
    }
    if (pinned.choice.toolkit.kind == Spec::Kind::system && decision.needs_toolkit())
        others.push_back(fmt::format("they need CUDA {}", decision.cuda));
    const CompanionSpec cudnn = pinned.choice.with.get(cudnn_name);
    const bool is_too_old =
        !cudnn.version.empty() && (cudnn.version[0] != decision.cudnn[0] ||
                                   cudnn.version.first(2) < decision.cudnn.first(cudnn.version.first(2).size()));
    if (decision.needs_libraries && !decision.cudnn.empty() && (cudnn.none || is_too_old))
        others.push_back(fmt::format("{} needs cuDNN {}", decision.match.title, decision.cudnn));
    if (others.empty()) return;
    Fixes fixes{by_hand("to follow them, delete that file and run `cudaenv sync`")};
    if (pinned.choice.toolkit.kind == Spec::Kind::system && decision.compiles && !decision.needs_libraries)
        fixes.push_back(by_hand("if you do not build the project's CUDA code, keep that file, and add --no-build"));
    warn(fmt::format("the project's files disagree with {}, which wins", pinned.file), fixes, others);
}

// A pin further up counts too, but not one outside this repository, or one that covers the whole home folder.
std::optional<Request> pin_of_project(const Context& context, const Path& folder) {
    const auto home = context.surroundings().find_home();
    for (Path at = real_path(folder);; at = at.parent_path()) {
        if (auto request = read_project_request(context, at)) return request;
        const Path above = at.parent_path();
        if (is_present(at / ".git") || !above.has_relative_path() || (home && is_within(real_path(*home), above)))
            return std::nullopt;
    }
}

}  // namespace

std::vector<Option> deciding_options(const std::vector<Option>& more) {
    std::vector<Option> options{
        {"--build", "", "the project compiles CUDA code, whatever its files say"},
        {"--no-build", "", "it compiles none"},
        {.name = "--extra", .value = "NAME", .help = "count in one of the project's optional groups", .repeats = true}};
    append(options, machine_options(more));
    return options;
}

Question read_question(const Context& context, const Arguments& arguments) {
    if (arguments.has("--build") && arguments.has("--no-build"))
        throw usage_error("--build does not go with --no-build", "leave one of them out");
    Question question{.extras = arguments.all("--extra")};
    if (arguments.has("--build") || arguments.has("--no-build")) question.compiles = arguments.has("--build");
    const auto described = read_described_driver(context, arguments);
    question.driver = described ? *described : query_driver(context, without_plan(context.variables()));
    return question;
}

ProjectDecision decide_folder(const Context& context, const std::string& folder, Question question) {
    const Project project = read_project(context.surroundings().absolute(folder.empty() ? "." : folder),
                                         context.surroundings().find_home().value_or(Path()));
    for (const auto& problem : project.unread) warn(problem);
    const auto pinned = pin_of_project(context, project.folder);
    if (pinned) question.pin = pin_as_statement(context, *pinned);
    ProjectDecision decided{project.folder, pinned, decide(context.knowledge(), project, question)};
    Strings cited;
    for (const auto& evidence : decided.decision.evidence) {
        if (evidence.lost_to.empty()) cited.push_back(evidence.file);
    }
    decided.own_install = own_install_of(project, cited, decided.decision.groups, decided.decision.compiles);
    if (pinned) {
        if (!is_same_file(pinned->project(), project.folder))
            tell(fmt::format("note: this folder follows {}; `cudaenv local` here gives it a pin of its own",
                             pinned->file));
        for (const auto& warning : pinned->warnings) warn(warning);
        warn_of_disagreement(*pinned, decided.decision);
    }
    return decided;
}

Value json_of(const Decision& decision) {
    Value evidence = Value::list();
    for (const auto& [file, line, text, lost_to] : decision.evidence) {
        if (file.empty()) continue;
        evidence.add(Value::object({{"file", file},
                                    {"line", static_cast<std::int64_t>(line)},
                                    {"text", text},
                                    {"lost_to", text_or_null(lost_to)}}));
    }
    const Value choice = Value::object({{"cuda", decision.cuda.text()},
                                        {"cudnn", text_or_null(decision.cudnn.text())},
                                        {"compiles", decision.compiles},
                                        {"pip", decision.pip.empty() ? Value() : Value(decision.pip.front())}});
    return Value::object({{"choice", decision.can_run() ? choice : Value()},
                          {"evidence", evidence},
                          {"problems", json_of(decision.problems)["findings"]},
                          {"notes", decision.match.notes}});
}

void print_decision(const Decision& decision) {
    const std::string with_cudnn =
        decision.cudnn.empty()
            ? ""
            : fmt::format(" with cuDNN {}{}", decision.cudnn,
                          decision.cudnn.size() > 1 ? fmt::format(" (or a later {}.x)", decision.cudnn[0]) : "");
    if (decision.can_run()) {
        print_line(fmt::format("{}: CUDA {}{}. {}", decision.match.title, decision.cuda, with_cudnn,
                               decision.compiles             ? "It compiles CUDA code, so it needs a toolkit."
                               : decision.needs_libraries    ? "It needs CUDA's libraries, and compiles nothing."
                               : decision.match.plain_is_cpu ? "That build has CUDA in it, so it needs only a driver."
                                                             : "It brings its own CUDA, so it needs only a driver."));
    } else if (!decision.cuda.empty()) {
        print_line(fmt::format("{}: no build that is allowed can run on this GPU and driver.", decision.match.title));
    }
    std::vector<Strings> rows;
    for (const auto& evidence : decision.evidence) {
        if (evidence.file.empty()) continue;
        rows.push_back(
            {"  " + evidence.place(),
             evidence.text + (evidence.lost_to.empty() ? "" : fmt::format("  (overruled by {})", evidence.lost_to))});
    }
    print_table(rows);
    if (decision.can_run() && !decision.match.python.empty())
        print_line(fmt::format("It needs Python {}.", decision.match.python));
    for (const auto& note : decision.match.notes) print_line("note: " + note);
}

Error nothing_to_go_on(const Context& context, const ProjectDecision& project, const Driver& driver) {
    if (!project.decision.compiles && !project.decision.evidence.empty()) {
        return Error(fmt::format("{} asks for builds that use no CUDA", project.folder),
                     {by_hand("to use a GPU, ask for a CUDA build in " + project.decision.evidence.front().place())});
    }
    Version newest;

    for (const auto& series : known_series(context.knowledge())) {
        if (newest.empty() || series_problems(context.knowledge(), series, driver).empty()) newest = series;
    }
    return Error(
        fmt::format(fmt::runtime(project.decision.compiles ? "{} compiles CUDA code, but no file says with which CUDA"
                                                           : "no file in {} says which CUDA it needs"),
                    project.folder),
        {by_hand(fmt::format("write a version, such as {}, into a file {} there, and run `cudaenv sync`", newest,
                             pin_file_name))},
        {"cudaenv reads requirements, conda environments, pyproject.toml, setup.py, locks, Dockerfiles and "
         "CMakeLists.txt, and does not guess"});
}

}  // namespace cudaenv
