#include "workflows/environment_project.hpp"

#include "platform/files.hpp"
#include "store/noted_folders.hpp"
#include "workflows/pin.hpp"
#include "workflows/project_pin.hpp"

namespace cudaenv {
namespace {

// Anaconda Prompt starts in the home folder. That is no project, whatever lies below it.
bool says_what_to_install(const Project& project, bool is_home) {
    const auto counts = [&](const Path& file) { return !is_home || file.parent_path() == project.folder; };
    return (!is_home && !project.program.is_python) ||
           std::ranges::any_of(project.recipe, counts, &Instruction::file) ||
           std::ranges::any_of(project.files,
                               [&](const ProjectFile& file) { return !file.statements.empty() && counts(file.path); });
}

// Scripts that want another framework, or one that needs nothing from cudaenv, get an environment of their own.
bool serves_scripts(const Context& context, const Project& project, const Question& question, const Decision& held) {
    if (project.program.used_anywhere.empty()) return true;
    const std::string wanted = decide(context.knowledge(), project, question).match.title;
    return held.needs_libraries && (wanted.empty() || wanted == held.match.title);
}

// That of the folder, or of the project in which the environment lies.
std::optional<Request> pin_over(const Context& context, const Path& prefix, const Path& folder) {
    for (const auto& request : {pin_of_project(context, folder), read_project_request(context, prefix.parent_path())}) {
        if (request && !is_home_folder(context.surroundings(), request->project()) &&
            !is_same_file(request->project(), prefix))
            return request;
    }
    return std::nullopt;
}

// False, with nothing changed, if it does not suit.
bool follow_pin(const Context& context, const Request& pinned, ProjectDecision& decided) try {
    Question question = decided.question;
    if (!question.pin) question.pin = pin_as_statement(context, pinned);
    Decision decision = decide(context.knowledge(), decided.project, question);
    if (is_unfit(context, pinned, decision) || !suits_cudnn(pinned.choice, decision)) return false;
    decided = {decided.project, std::move(question), pinned, std::move(decision), pinned.file};
    return true;
} catch (const Error&) {
    throw_if_interrupted();
    return false;
}

bool is_pin_of_real_project(const Context& context, const Request& pinned, const Path& folder) {
    const Path home = context.surroundings().find_home().value_or(Path());
    return !is_same_file(pinned.project(), folder) &&
           says_what_to_install(read_project(pinned.project(), home, context.variables()), false);
}

// A pin above this repository is not its own, but would outrank the environment's here.
bool needs_pin_of_folder(const Context& context, const Path& folder, const Path& prefix) {
    const Path nearest = pinned_folder_of(folder);
    return !nearest.empty() && !is_home_folder(context.surroundings(), nearest) && !is_same_file(nearest, prefix);
}

}  // namespace

std::optional<ProjectDecision> decide_for_environment(const Context& context, const Project& project,
                                                      const Question& question, PinUse use, const Reporter& reporter) {
    const Path prefix = question.environment.prefix;
    const bool is_home = is_home_folder(context.surroundings(), project.folder);
    if (question.environment.site_packages.empty() || !question.with.empty() || question.compiles.value_or(false) ||
        says_what_to_install(project, is_home))
        return std::nullopt;
    ProjectDecision decided{{project.folder}, question};
    decided.question.is_for_environment = decided.question.environment_is_project = true;
    decided.decision = decide(context.knowledge(), decided.project, decided.question);
    if (decided.decision.needs.packages.empty() ||
        (!is_home && !serves_scripts(context, project, question, decided.decision)))
        return std::nullopt;

    const auto over = pin_over(context, prefix, project.folder);
    if (!over) {
        const bool is_for_folder = needs_pin_of_folder(context, project.folder, prefix);
        decided.pin_file = (is_for_folder ? project.folder : prefix) / pin_file_name;
        const bool keeps_own = use == PinUse::followed && !is_for_folder && decided.decision.needs_toolkit();
        if (const auto own = keeps_own ? read_project_request(context, prefix) : std::nullopt)
            follow_pin(context, *own, decided);
        return decided;
    }
    if (is_pin_of_real_project(context, *over, project.folder)) return std::nullopt;
    decided.pin_file = over->file;
    if (use == PinUse::renewed || follow_pin(context, *over, decided)) return decided;
    reporter.warn({fmt::format("{} does not suit {} in {}", over->file, decided.decision.match.title, prefix),
                   {by_running(sync_again(context, {"--update"}), "to rewrite it for that environment")}});
    return std::nullopt;
}

void pin_environment(const Context& context, const ProjectDecision& decided, const Request& request,
                     const Reporter& reporter) {
    const Path& prefix = decided.question.environment.prefix;
    const Path file = prefix / pin_file_name;
    // With no toolkit to give it, a pin would only hide the user's default.
    if (request.choice.toolkit.kind == Spec::Kind::system) {
        // The user may have written it, to build with that CUDA.
        if (is_present(file))
            reporter.say(
                fmt::format("note: this framework does not need {}; delete it unless you build with that CUDA", file));
        return;
    }
    const bool has_projects_pin = request.file != file && is_within(prefix, real_path(request.project()));
    if (has_projects_pin && !is_present(file)) return;
    note_folder(context.store(), Noted::pinned, prefix);
    if (pinned_choice(context, file) == request.choice) return;
    write_pin(context, file, request.choice);
    reporter.say(fmt::format("Wrote {}; it holds for that environment in every folder that has no pin", file));
}

}  // namespace cudaenv
