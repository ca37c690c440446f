#include "plan/project_plan.hpp"

#include "plan/build_variables.hpp"
#include "plan/conda_file.hpp"
#include "plan/installer.hpp"
#include "plan/native_steps.hpp"
#include "plan/survey.hpp"
#include "platform/files.hpp"
#include "solve/frameworks.hpp"

namespace cudaenv {
namespace {

using Handler = ToolFile::Tool;

// The first day of the month that lies so many after that day's.
std::string month_after(const std::string& day, std::uint64_t months) {
    constexpr std::uint64_t in_year = 12;
    if (day.empty()) return "";
    const Strings fields = split(day, '-');
    const std::uint64_t month =
        parse_number(fields.at(0)).value_or(0) * in_year + parse_number(fields.at(1)).value_or(1) - 1 + months;
    return fmt::format("{}-{:02}-01", month / in_year, month % in_year + 1);
}

class Planner {
public:
    Planner(const Context& context, const PlanRequest& request)
        : context_(context),
          request_(request),
          project_(request.project),
          question_(request.question),
          decision_(request.decision) {}

    ProjectPlan plan() {
        plan_.work_folder = context_.store().sync_cache() / quick_hash(project_.folder.string());
        if (request_.is_outranked)
            plan_.selection = shell_words(request_.choice.toolkit.text + request_.choice.flags());
        add_submodules();
        if (project_.program.is_python) plan_python();
        NativeSteps native = native_steps(context_.knowledge(), project_, question_, decision_, context_.variables());
        append(plan_.steps, native.steps);
        append(plan_.warnings, native.warnings);
        activate_before_users_steps();
        for (auto& step : plan_.steps) step.needs_toolkit = step.needs_toolkit && has_toolkit();
        return std::move(plan_);
    }

private:
    bool has_toolkit() const { return request_.choice.toolkit.kind != Spec::Kind::system; }

    void add_submodules() {
        const auto line = std::ranges::find(project_.recipe, Instruction::Kind::submodules, &Instruction::kind);
        if (project_.absent_submodules.empty()) return;
        Step step{.title = "Get the submodules",
                  .words = split("git submodule update --init --recursive", ' '),
                  .file = ".gitmodules",
                  .line = 1};
        if (line != project_.recipe.end()) place(step, *line);
        plan_.steps.push_back(step);
    }

    void place(Step& step, const Instruction& instruction) const {
        step.file = instruction.file.empty() ? "" : project_.name_of_file(instruction.file);
        step.line = instruction.line;
    }

    // With no `python`, it is too early to name one.
    std::vector<Wanted> gather(const Fitter& fitter, StandIns& stand_ins, Strings& notes, Strings& guesses) const {
        WantedList list(project_, fitter, stand_ins);
        if (own_.tool == Handler::conda) {
            const CondaFile parted = part_conda_file(context_.knowledge(), project_, decision_, own_.path, {3, 0});
            list.add_lines(parted.pip_lines, own_.path, parted.pip_line);
        }
        gather_wanted(project_, question_, decision_, own_, list);
        if (own_.tool <= Handler::conda)
            append(guesses, add_imported_packages(context_.knowledge(), project_, fitter, list));
        append(notes, list.notes);
        return list.all;
    }

    void plan_python() {
        own_ = file_for_own_tool(project_, question_, decision_);
        StandIns stand_ins(plan_.work_folder);
        const Fitter as_written(context_.knowledge(), question_, decision_);
        Strings unused;
        const std::vector<Wanted> first = gather(as_written, stand_ins, unused, unused);
        if (first.empty() && decision_.needs.packages.empty() && own_.tool == Handler::none) return;
        find_environment(first.empty());
        const Survey survey = ask_index(as_written, first);
        plan_.python = survey.python;

        const auto relaxed =
            question_.with.empty() ? std::map<std::string, std::string>() : nearest_with_wheels(index_, survey);
        for (const auto& [package, range] : relaxed)
            plan_.notes.push_back(fmt::format("the project's {} has no wheel for Python {}, so it becomes {}", package,
                                              plan_.python, range));
        const Fitter fitter(context_.knowledge(), question_, decision_, relaxed);
        stand_ins = StandIns(plan_.work_folder);
        const std::vector<Wanted> all = gather(fitter, stand_ins, plan_.notes, plan_.guesses);
        choose_day(relaxed.empty() ? survey : ask_index(fitter, all));
        if (!may_install_) return;
        add_uv();
        add_environment(stand_ins);
        add_installs(fitter, all, survey, stand_ins);
        add_link();
        plan_.files = stand_ins.files();
    }

    void find_environment(bool wants_nothing) {
        const bool is_held = std::ranges::count(decision_.needs.packages, ChosenPackage::Source::environment,
                                                &ChosenPackage::source) > 0;
        const bool is_users = question_.is_for_environment || (is_held && wants_nothing);
        may_install_ = question_.is_for_environment || !is_users;
        const Path folder =
            is_users ? question_.environment.prefix
                     : below(project_.folder, own_.tool == Handler::pixi ? ".pixi/envs/default" : environment_name);
        plan_.environment = state_of_environment(folder, plan_.work_folder);
        makes_own_ = !is_users && own_.tool != Handler::pixi;
        if (plan_.environment->exists) present_python_ = environment_at(folder).python();
    }

    bool uv_has(const Version& python) {
        if (python >= Version{3, 8} && tools_.uv_downloads_pythons) return true;
        if (!installed_) installed_ = index_.installed_pythons();
        return python >= Version{3, 6} && holds(*installed_, python);
    }

    // Best first: the one that the environment has, and then those that can be had.
    std::vector<Version> pythons_to_try() {
        std::vector<Version> pythons = decision_.needs.pythons.empty() ? python_series() : decision_.needs.pythons;
        if (!makes_own_ && !present_python_.empty()) return {present_python_};
        if (holds(pythons, present_python_) && (!plan_.environment->is_own || question_.with.empty())) {
            std::erase(pythons, present_python_);
            pythons.insert(pythons.begin(), present_python_);
        }
        if (own_.tool == Handler::conda || own_.tool == Handler::pixi || !tools_.conda.empty()) return pythons;
        std::vector<Version> within_reach;
        std::ranges::copy_if(pythons, std::back_inserter(within_reach), [&](const Version& one) {
            return one == present_python_ || (one >= Version{3, 8} && tools_.uv_downloads_pythons) || uv_has(one);
        });
        return within_reach.empty() ? pythons : within_reach;
    }

    Survey ask_index(const Fitter& fitter, const std::vector<Wanted>& all) {
        Strings requirements;
        const auto add = [&](const std::string& text) {
            const Statement read = statement_from(text, 0);
            if (read.kind == Statement::Kind::requirement && read.requirement.address.empty() &&
                !holds(decision_.needs.compiled, read.requirement.package) &&
                !decision_.needs.wheel_pages.contains(read.requirement.package))
                add_once(requirements, text);
        };
        for (const auto& package : decision_.needs.packages) {
            if (package.source == ChosenPackage::Source::pip && package.index.empty()) add(package.requirement);
        }
        for (const auto& wanted : all) std::ranges::for_each(wanted.requirements, add);
        for (const auto& file : project_.files) {
            for (const auto& line : file.kind == FileKind::package ? file.statements : Statements()) {
                if (line.kind == Statement::Kind::requirement && line.group.empty() && line.requirement.marker.empty())
                    add(fitter.requirement_for(line));
            }
        }
        std::erase_if(requirements, [&](const std::string& text) {
            return std::ranges::any_of(decision_.needs.packages, [&](const ChosenPackage& one) {
                return one.name == leading_name(text) && one.requirement != text;
            });
        });
        // Something must show whether the index has dates.
        if (requirements.empty()) requirements.emplace_back("setuptools");
        const auto pythons = plan_.python.empty() ? pythons_to_try() : std::vector{plan_.python};
        if (own_.tool > Handler::conda || !question_.platform.empty() || !may_install_) return {pythons.front()};
        return survey_index(index_, requirements, pythons);
    }

    void choose_day(const Survey& survey) {
        constexpr std::uint64_t months_after_framework = 6;
        const PythonNeeds& needs = decision_.needs;
        if (own_.tool > Handler::conda || question_.as_of == "now" || !may_install_) return;
        std::string day = question_.as_of.empty() ? month_after(project_.date, 1) : question_.as_of;
        if (day.empty() && !needs.is_open) day = month_after(needs.released, months_after_framework);
        if (day.empty()) return;
        plan_.asked_index = survey.failure.empty();
        if (!survey.has_dates) {
            plan_.notes.emplace_back(
                "your index of packages has no dates, so the newest are taken, within the limits that cudaenv knows");
            return;
        }
        const std::string first = std::max(needs.released, survey.earliest);
        plan_.day = day > first ? day : month_after(first, 1);
        if (!question_.as_of.empty() && plan_.day != day)
            plan_.notes.push_back(
                fmt::format("some of the packages came out after {}, so {} is taken", day, plan_.day));
        if (!survey.failure.empty() && tools_.has_uv)
            plan_.notes.push_back("your index of packages was not checked; if it has no dates, add --as-of now. " +
                                  survey.failure);
    }

    void block(const std::string& cause, const Fixes& fixes) {
        if (!plan_.obstacle) plan_.obstacle = Problem{cause, fixes};
    }

    void add_uv() {
        if (own_.tool == Handler::pixi && !find_program("pixi", context_.variables()))
            block("the project is installed with pixi, which is not on PATH",
                  {by_hand("install pixi (https://pixi.sh)")});
        if (tools_.has_uv || own_.tool == Handler::pixi) return;
        if (!tools_.getting_uv)
            return block("there is no uv, and no conda or pip to get it with",
                         {by_hand("install uv (https://docs.astral.sh/uv)")});
        plan_.steps.push_back(*tools_.getting_uv);
        plan_.steps.back().makes = Step::Makes::uv;
    }

    Step making_step(StandIns& stand_ins) {
        const std::string prefix = fmt::format("./{}", environment_name);
        Step step{.title = fmt::format("Make {} with Python {}", environment_name, plan_.python),
                  .makes = Step::Makes::environment};
        if (own_.tool == Handler::conda) {
            const std::string text =
                part_conda_file(context_.knowledge(), project_, decision_, own_.path, plan_.python).text;
            step.file = project_.name_of_file(own_.path);
            step.line = 1;
            step.words = tools_.is_micromamba ? Strings{tools_.conda, "create", "--yes"}
                                              : Strings{tools_.conda.empty() ? "conda" : tools_.conda, "env", "create"};
            append(step.words,
                   {"--prefix", prefix, "-f", text.empty() ? step.file : stand_ins.add("environment.yml", text)});
            // conda asks the driver which builds to take, and on a login node there is none.
            if (!decision_.cuda.empty()) step.variables = {{"CONDA_OVERRIDE_CUDA", decision_.cuda.text()}};
        } else if (uv_has(plan_.python) || (!tools_.has_uv && tools_.conda.empty() && plan_.python >= Version{3, 6})) {
            step.words = {tools_.uv, "venv", environment_name, "--python", plan_.python.text(), "--no-project"};
            if (plan_.environment->exists) step.words.emplace_back("--clear");
            return step;
        } else {
            step.words = tools_.conda_create(prefix, {"python=" + plan_.python.text()});
            if (plan_.python < Version{3, 6}) step.words.emplace_back("pip");
        }
        is_conda_prefix_ = true;
        if (tools_.conda.empty())
            block(own_.tool == Handler::conda
                      ? fmt::format("{} needs conda, and none was found", step.file)
                      : fmt::format("Python {} is not here, and getting it needs conda", plan_.python),
                  {by_hand("install micromamba (https://mamba.readthedocs.io)")});
        return step;
    }

    void add_environment(StandIns& stand_ins) {
        const EnvironmentState& state = *plan_.environment;
        Strings parts{plan_.python.text(), question_.as_of};
        for (const auto& package : decision_.needs.packages) parts.push_back(package.requirement);
        if (own_.tool == Handler::conda)
            parts.push_back(part_conda_file(context_.knowledge(), project_, decision_, own_.path, plan_.python).text +
                            stamp_of(own_.path).text());
        plan_.made_for = quick_hash(join(parts, " "));
        const bool is_as_planned = state.is_own && state.record.made_for == plan_.made_for;
        const bool can_go = !state.exists || (state.is_own && (state.record.made_for.empty() || state.is_unchanged()));
        is_new_ = makes_own_ && (is_as_planned || can_go);
        if (makes_own_ && !is_as_planned && can_go) return plan_.steps.push_back(making_step(stand_ins));
        is_conda_prefix_ = is_folder(state.folder / "conda-meta");
        if (!makes_own_ || is_as_planned) return;
        const Fix move_it = by_hand(fmt::format("rename or delete {}, and run this command again", environment_name));
        if (present_python_ != plan_.python || own_.tool == Handler::conda) {
            block(fmt::format("{} is in the way: it is not as the project needs it, and cudaenv {}", state.folder,
                              state.is_own ? "does not know all that is in it" : "did not make it"),
                  {move_it});
            plan_.steps.push_back(making_step(stand_ins));
            std::erase(plan_.steps.back().words, "--clear");
        } else if (!state.is_own) {
            block(fmt::format("cudaenv did not make {}, so it does not change it", state.folder),
                  {by_running(fmt::format("cudaenv sync --env --for {}", environment_name), "to install into it"),
                   move_it});
        }
    }

    // As a step names it.
    std::string in_project(const Path& path) const {
        return is_within(path, project_.folder) ? path.lexically_relative(project_.folder).string() : path.string();
    }

    void add_installs(const Fitter& fitter, const std::vector<Wanted>& all, const Survey& survey, StandIns& stand_ins) {
        const Path& folder = plan_.environment->folder;
        const BuildVariables build = build_variables(context_.variables(), decision_, request_.choice, folder);
        const char* program = !on_windows ? "bin/python" : is_conda_prefix_ ? "python.exe" : "Scripts/python.exe";
        Installation at{.environment = in_project(folder),
                        .interpreter = in_project(below(folder, program)),
                        .python = plan_.python,
                        .day = plan_.day,
                        .is_new = is_new_,
                        .has_toolkit = has_toolkit() || decision_.has_own_nvcc,
                        .build_variables = build.settings,
                        .build_folder = context_.store().sync_cache() / ("build-" + build.mark)};
        // The index does not say when a release with no wheel came out. A file in the history cannot name a later one.
        for (const auto& text : survey.without_wheel) {
            const auto names_it = [&](const Wanted& wanted) { return holds(wanted.arguments, text); };
            if (contains(text, "==") && !survey.earliest.empty() &&
                (project_.date.empty() || std::ranges::any_of(all, names_it)))
                at.undated.push_back(leading_name(text));
        }
        Installer installer(context_.knowledge(), project_, decision_, fitter, tools_, at, all, stand_ins);
        if (own_.tool > Handler::conda) append(plan_.steps, installer.for_lock(own_, context_.variables()));
        if (own_.tool <= Handler::conda ||
            std::ranges::any_of(all, [](const Wanted& one) { return one.instruction.compiles; }))
            append(plan_.steps, installer.for_frameworks());
        for (const auto& wanted : all) {
            const bool is_users = wanted.instruction.kind == Instruction::Kind::other;
            for (Step step : is_users ? Steps{users_step(wanted.instruction)} : installer.for_wanted(wanted)) {
                place(step, wanted.instruction);
                plan_.steps.push_back(step);
            }
        }
        const auto compiles = [&](const Step& step) { return step.needs_toolkit && !step.is_yours; };
        if (std::ranges::any_of(plan_.steps, compiles)) append(plan_.guesses, build.guesses);
    }

    Step users_step(const Instruction& instruction) const {
        const std::string folder = instruction.folder.empty() ? "." : project_.name_of_file(instruction.folder);
        return {.words = instruction.words,
                .is_yours = true,
                .needs_toolkit = matches_any({"sh", "bash", "python*", "pip*", "./*"}, instruction.words.front()),
                .folder = folder == "." ? "" : folder};
    }

    // So that an editor's Python, which has no hook, gets the toolkit too.
    void add_link() {
        if (has_toolkit() && plan_.python >= Version{3})
            plan_.steps.push_back({.title = "Make its Python follow the pin",
                                   .words = {"cudaenv", "link", in_project(plan_.environment->folder)}});
        const std::string folder = in_project(plan_.environment->folder);
        const std::string shell = parent_program_name();
        const char* script = on_windows               ? "Scripts/activate"
                             : shell == "fish"        ? "bin/activate.fish"
                             : shell.ends_with("csh") ? "bin/activate.csh"
                                                      : "bin/activate";
        plan_.activation = {below(folder, script).string()};
        if (!on_windows) plan_.activation.insert(plan_.activation.begin(), "source");
        if (is_conda_prefix_)
            plan_.activation = {tools_.is_micromamba ? "micromamba" : "conda", "activate",
                                Path(folder).is_absolute() ? folder : "./" + folder};
        if (own_.tool == Handler::pixi) plan_.activation = {"pixi", "shell"};
    }

    void activate_before_users_steps() {
        const auto first = std::ranges::find_if(plan_.steps, [](const Step& step) { return step.is_yours; });
        if (first != plan_.steps.end() && !plan_.activation.empty())
            plan_.steps.insert(first, {.words = plan_.activation, .is_yours = true});
    }

    const Context& context_;
    const PlanRequest& request_;
    const Project& project_;
    const Question& question_;
    const Decision& decision_;
    const Tools tools_ = find_tools(context_);
    PackageIndex index_{context_.surroundings(), context_.store().own_uv(), context_.store().index_cache(),
                        request_.index_limit};
    ToolFile own_;
    std::optional<std::vector<Version>> installed_;
    Version present_python_;
    bool may_install_ = true;
    bool makes_own_ = true;
    bool is_new_ = true;
    bool is_conda_prefix_ = false;
    ProjectPlan plan_;
};

}  // namespace

ProjectPlan plan_project(const Context& context, const PlanRequest& request) {
    return Planner(context, request).plan();
}

}  // namespace cudaenv
