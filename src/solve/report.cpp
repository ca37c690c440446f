#include "solve/report.hpp"

#include "knowledge/hardware.hpp"
#include "knowledge/libraries.hpp"
#include "machine/fit.hpp"
#include "solve/frameworks.hpp"
#include "solve/python_needs.hpp"
#include "solve/pythons.hpp"
#include "solve/release_dates.hpp"
#include "solve/wheels.hpp"

namespace cudaenv {
namespace {

class Answer {
public:
    Answer(const Knowledge& knowledge, Resolution& resolution, const Question& question)
        : knowledge_(knowledge),
          resolution_(resolution),
          question_(question),
          chosen_(resolution.answer()),
          frameworks_(resolution.frameworks(chosen_)) {}

    Decision report(const std::vector<Version>& pythons) {
        decision_.compiles = resolution_.demands.compiles;
        decision_.groups = resolution_.demands.groups;
        decision_.cuda = resolution_.in(chosen_, cuda_package).version;
        if (decision_.cuda.empty()) return decision_;
        decision_.needs.pythons = pythons;
        if (!pythons.empty()) decision_.python = pythons.front();
        decision_.cudnn = least_cudnn(chosen_);
        decision_.problems = resolution_.machine_problems(chosen_);
        decision_.needs_libraries = frameworks_.empty();
        for (const auto framework : frameworks_) {
            add_framework(resolution_.packages[framework], resolution_.in(chosen_, framework));
            add_how_to_get(framework);
        }
        add_python_needs(knowledge_, resolution_, question_, decision_);
        judge_pinned_cudnn();
        if (frameworks_.empty()) {
            decision_.match.title = "The project";
            guess_any_cuda();
            decision_.match.builds.emplace_back(Needs{{decision_.cuda}}).require(cudnn_name, decision_.cudnn);
        } else {
            add_python();
            add_builds();
        }
        if (decision_.needs_libraries && conda_brings(cuda_package) && conda_brings(cudnn_name)) {
            decision_.needs_libraries = false;
            decision_.has_own_cuda = true;
        }
        add_own_nvcc();
        if (const std::string processor = processor_of(question_.platform);
            !decision_.pip.empty() && processor != "x86_64" && processor != "aarch64")
            decision_.match.guesses.push_back(
                "cudaenv knows the wheels for x86-64 and Arm only; there may be none for " + processor);
        if (decision_.compiles) note_unknown_gpus();
        return decision_;
    }

private:
    // Of the rules that were kept, those whose reason passes the test.
    template <class Test>
    RuleList kept(const Test& test) const {
        RuleList rules = resolution_.outcome.kept;
        std::erase_if(rules, [&](std::size_t rule) { return !test(resolution_.reasons[rule]); });
        return rules;
    }

    std::vector<const Constraint*> kept_lines(const std::string& package, Authority weakest = Authority::prose) const {
        std::vector<const Constraint*> lines;
        for (const auto rule : resolution_.outcome.kept) {
            const Constraint* line = resolution_.reasons[rule].line;
            if (line != nullptr && line->package == package && line->rank.authority <= weakest &&
                line->pythons.allows_some_of(resolution_.in(chosen_, python_package).version))
                lines.push_back(line);
        }
        return lines;
    }

    bool has_ceiling(const std::string& package) const {
        return std::ranges::any_of(kept_lines(package), [](const Constraint* line) {
            return line->on == Condition::On::release && line->range.has_ceiling();
        });
    }

    // Whether the project's own conda environment gets it.
    bool conda_brings(const std::string& package) const {
        return std::ranges::any_of(kept_lines(package, Authority::install_file), [](const Constraint* line) {
            return line->statement.from_conda && line->statement.requirement.package != "cuda-version";
        });
    }

    // Not where a pin or the user has chosen another CUDA than conda would install.
    void add_own_nvcc() {
        const bool is_typed = question_.pin && question_.pin->file.empty();
        decision_.has_own_nvcc = std::ranges::any_of(resolution_.demands.own_nvcc, [&](const Statement& line) {
            const VersionRange& range = line.requirement.range;
            return range.has_ceiling() ? range.allows_some_of(decision_.cuda) : !is_typed || conda_brings(cuda_package);
        });
        if (!decision_.has_own_nvcc || !std::ranges::all_of(frameworks_, [&](std::size_t framework) {
                return resolution_.packages[framework].named_by.from_conda ||
                       resolution_.in(chosen_, framework).brings_own_cuda;
            }))
            return;
        decision_.needs_libraries = false;
        decision_.has_own_cuda = true;
    }

    Version least_cudnn(const Picks& chosen) const {
        Version least;
        for (const auto framework : frameworks_) {
            if (const Candidate& build = resolution_.in(chosen, framework); !build.brings_own_cuda)
                least = std::max(least, build.cudnn);
        }
        const Version cudnn = resolution_.in(chosen, cudnn_name).version;
        return !frameworks_.empty() && (least.empty() || cudnn == least.first(1)) ? least : cudnn;
    }

    // Its date shows how old cudaenv's knowledge is.
    std::string why_this_release(const PackageOptions& package, const Candidate& build) const {
        const std::string date = ReleaseDates(knowledge_, package.name).exactly(build.version);
        const std::string title = package.title(build) + (date.empty() ? "" : fmt::format(" ({})", date));
        const std::string& day = resolution_.demands.as_of;
        if (day.empty()) return title + " is the newest that cudaenv knows and that fits";
        return fmt::format("{} is the {} {} that fits", title, date > day ? "nearest after" : "newest as of", day);
    }

    void guess_any_cuda() {
        if (!decision_.compiles || std::ranges::any_of(kept_lines(cuda_package), [](const Constraint* line) {
                return line->from != Constraint::From::inference &&
                       line->statement.kind != Statement::Kind::architecture;
            }))
            return;
        const Driver& driver = question_.driver;
        const bool is_known = !driver.gpus.empty() || !driver.ceiling.empty();
        decision_.match.guesses.push_back(fmt::format("no file names a CUDA{}, so any is taken to do; {} is {}",
                                                      is_known ? " that fits this machine" : "", decision_.cuda,
                                                      holds(question_.registered, decision_.cuda) ? "registered"
                                                      : is_known ? "a recent one that fits"
                                                                 : "one that most machines can run"));
    }

    void add_framework(const PackageOptions& package, const Candidate& build) {
        Match& match = decision_.match;
        const std::string title = package.title(build);
        const Requirement& asked = package.named_by.requirement;
        match.title += (match.title.empty() ? "" : " and ") + title;
        (build.brings_own_cuda ? decision_.has_own_cuda : decision_.needs_libraries) = true;
        if (build.row->has("safest_cudnn") && build.cudnn == decision_.cudnn)
            match.safest.emplace(cudnn_name, version_in(*build.row, "safest_cudnn"));
        const Version newest = std::ranges::max_element(package.candidates, {}, &Candidate::version)->version;
        const bool is_held_back = build.version != newest &&
                                  std::ranges::any_of(resolution_.demands.constraints, [&](const Constraint& line) {
                                      return line.framework == package.framework && has_ceiling(line.package);
                                  });
        const bool is_open = !has_ceiling(package.name) && !is_held_back && build.version[0] != last_release;
        decision_.needs.is_open =
            resolution_.demands.as_of.empty() && is_open && (decision_.needs.is_open || match.title == title);
        if (is_open) match.guesses.push_back("the project allows later releases; " + why_this_release(package, build));
        if (is_doubtful(*build.row))
            match.notes.push_back(title + ": its makers' own pages were not found to confirm this");
        for (const Value* note : rows_about(knowledge_, "framework_note", package.name, question_.platform)) {
            if (build.is_in(*note) && !note->flag("plain_is_cpu") &&
                note->text_or("package", asked.package) == asked.package)
                match.notes.push_back(fmt::format("{}: {}", title, note->text("text")));
        }
    }

    void add_how_to_get(std::size_t framework) {
        const PackageOptions& package = resolution_.packages[framework];
        const Candidate& build = resolution_.in(chosen_, framework);
        if (package.named_by.from_conda) return;
        Match& match = decision_.match;
        const bool plain_is_cpu =
            !package.names_build && plain_wheel_is_cpu(knowledge_, package.name, question_.platform, build.version);
        if (plain_is_cpu) {
            match.notes.push_back(package.title(build) +
                                  ": a plain `pip install` gets a build for the CPU only on this system; use a command "
                                  "that names the build");
            match.routine_notes.push_back(match.notes.back());
        }
        match.plain_is_cpu = match.plain_is_cpu || plain_is_cpu;
        const bool files_name_build =
            std::ranges::any_of(kept_lines(package.name, Authority::install_file),
                                [](const Constraint* line) { return line->on != Condition::On::release; });
        if ((!build.is_plain || plain_is_cpu) && !files_name_build) decision_.needs_pip_command = true;
        for (const Value* ceiling : rows_about(knowledge_, "framework_ceiling", package.name, question_.platform)) {
            if (!decision_.can_run() || !build.is_in(*ceiling) || (!decision_.compiles && ceiling->flag("to_build")))
                continue;
            match.notes.push_back(fmt::format("{} needs {}: {}", package.title(build), ceiling->text("requirement"),
                                              ceiling->text("why")));
            match.routine_notes.push_back(match.notes.back());
        }
        if (build.cudnn_below.empty()) return;
        match.notes.push_back(fmt::format("{}: cuDNN {} and later do not run on this GPU, so pip must be told \"{}\"",
                                          package.title(build), build.cudnn_below, cudnn_ceiling(build)));
        decision_.needs_pip_command = decision_.needs_pip_command || !has_ceiling(cudnn_name);
    }

    // A lock or a freeze may hold a later cuDNN than the least that the framework takes.
    void judge_pinned_cudnn() {
        if (!decision_.problems.empty() || kept_lines(cudnn_name, Authority::install_file).empty()) return;
        for (const auto& gpu : question_.driver.gpus) {
            const Version cudnn = resolution_.in(chosen_, cudnn_name).version;
            const Version without = first_cudnn_without(knowledge_, gpu.capability);
            if (without.empty() || cudnn < without) continue;
            decision_.problems.push_back(
                finding("gpu-too-old", Severity::error,
                        fmt::format("{} is too old for cuDNN {}, which the project asks for", gpu.title(), cudnn),
                        {by_hand(fmt::format("change the project to a cuDNN before {}", without))}));
        }
    }

    void add_python() {
        const PackageOptions& python = resolution_.packages[resolution_.index_of(python_package)];
        CandidateSet allowed = ~CandidateSet();
        // The frameworks come after the packages that need them, and those alone give no range.
        for (std::size_t package = chosen_.size(); package-- > 0;) {
            if (allowed.all() && resolution_.packages[package].is_dependent()) break;
            for (const auto& need : resolution_.in(chosen_, package).needs) {
                if (need.package == python_package && need.range.allows_some_of(decision_.python))
                    allowed &= python.meeting(need);
            }
        }
        for (const Constraint* line :
             allowed.all() ? std::vector<const Constraint*>() : kept_lines(python_package, Authority::install_file))
            allowed &= python.meeting(*line);
        std::vector<Version> series;
        for (std::size_t at = 0; at < python.candidates.size() && !allowed.all(); ++at) {
            if (allowed[at]) series.push_back(python.candidates[at].version);
        }
        const bool has_old = std::erase(series, Version{2, 7}) > 0;
        decision_.match.python = (has_old ? series.empty() ? "2.7" : "2.7, or " : "") + describe_series(series);
    }

    // Each other answer with the same releases that the project allows. Those that differ only in the CUDA that one
    // wheel runs on, and fit the machine alike, are one build.
    void add_builds() {
        Match& match = decision_.match;
        RuleList rules =
            kept([](const Resolution::Reason& reason) { return reason.rank.authority < Authority::machine; });
        for (const auto framework : frameworks_) {
            const Candidate& build = resolution_.in(chosen_, framework);
            if (std::ranges::count(build.misfits, "system", &Misfit::part) > 0) return;
            rules.push_back(resolution_.insist_on(
                framework, resolution_.packages[framework].meeting({.range = exactly(build.version)})));
        }
        const auto sharing =
            std::ranges::find_if(frameworks_, [&](std::size_t one) { return resolution_.shares_cuda(chosen_, one); });
        const std::size_t lead = sharing == frameworks_.end() ? frameworks_.front() : *sharing;
        const PackageOptions& package = resolution_.packages[lead];
        std::vector<std::pair<Rows, std::size_t>> kinds;
        for (std::optional<Picks> way = chosen_; way; way = resolution_.resolver.solve(rules)) {
            rules.push_back(resolution_.insist_on(lead, ~CandidateSet().set((*way)[lead])));
            const Candidate& build = resolution_.in(*way, lead);
            const Version cuda = package.named_by.from_conda ? resolution_.in(*way, cuda_package).version : build.cuda;
            if (!match.problems.try_emplace(cuda, resolution_.machine_problems(*way)).second) continue;
            Needs needs{.brings_own_cuda = !decision_.needs_libraries};
            needs.require(cudnn_name, needs.brings_own_cuda ? build.cudnn : least_cudnn(*way));
            std::pair kind(Rows(), match.problems[cuda].size());
            for (const auto framework : frameworks_) kind.first.push_back(resolution_.in(*way, framework).row);
            if (!holds(kinds, kind)) match.builds.push_back(needs);
            add_once(kinds, kind);
            match.builds[static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin())].cuda.push_back(cuda);
            if (package.framework->has("index"))
                match.pip_commands[cuda] = wheels_for(knowledge_, resolution_, question_, *way, lead).pip_command();
        }
    }

    // PyTorch and CMake ask the GPU what to build for, and nvcc refuses a number that is later than itself.
    void note_unknown_gpus() {
        for (const auto& gpu : question_.driver.gpus) {
            if (gpu_fit(code_of_toolkit(knowledge_, decision_.cuda), gpu.capability) != GpuFit::machine_code) continue;
            const Version nearest =
                CodeTarget::leading(targets_for(knowledge_, decision_.cuda, gpu.capability).front()).capability;
            if (nearest == gpu.capability) continue;
            add_once(decision_.match.notes,
                     fmt::format("CUDA {0} cannot build for compute capability {1}. Code for {2} runs on that GPU, so "
                                 "after `sync` run `cudaenv local --arch {2}`",
                                 decision_.cuda, gpu.capability, nearest));
        }
    }

    const Knowledge& knowledge_;
    Resolution& resolution_;
    const Question& question_;
    const Picks chosen_;
    const std::vector<std::size_t> frameworks_;
    Decision decision_;
};

}  // namespace

Decision report_answer(const Knowledge& knowledge, const Project& project, Resolution& resolution,
                       const Question& question) {
    const auto pythons = pythons_for_answer(knowledge, project, resolution);
    if (!pythons.empty()) resolution.change_python(pythons.front());
    return Answer(knowledge, resolution, question).report(pythons);
}

}  // namespace cudaenv
