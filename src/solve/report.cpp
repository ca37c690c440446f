#include "solve/report.hpp"

#include "knowledge/hardware.hpp"
#include "knowledge/libraries.hpp"
#include "solve/frameworks.hpp"
#include "util/secrets.hpp"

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

    Decision report() {
        decision_.compiles = resolution_.demands.compiles;
        decision_.groups = resolution_.demands.groups;
        decision_.cuda = resolution_.in(chosen_, cuda_package).version;
        if (decision_.cuda.empty()) return decision_;
        decision_.cudnn = least_cudnn(chosen_);
        decision_.problems = resolution_.machine_problems(chosen_);
        decision_.needs_libraries = frameworks_.empty();
        for (const auto framework : frameworks_)
            add_framework(resolution_.packages[framework], resolution_.in(chosen_, framework));
        for (const auto framework : frameworks_) add_way_out(framework);
        if (frameworks_.empty()) {
            decision_.match.title = "The project";
            decision_.match.builds.emplace_back(Needs{{decision_.cuda}}).require(cudnn_name, decision_.cudnn);
        } else {
            add_python();
            add_builds();
        }
        if (decision_.needs_libraries && conda_brings(cuda_package) && conda_brings(cudnn_name)) {
            decision_.needs_libraries = false;
            decision_.has_own_cuda = true;
        }
        if (decision_.compiles) note_unknown_gpus();
        return decision_;
    }

private:
    Rows rows(const char* table, const PackageOptions& package) const {
        return rows_about(knowledge_, table, *package.framework, question_.system());
    }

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

    Version least_cudnn(const Picks& chosen) const {
        Version least;
        for (const auto framework : frameworks_) {
            if (const Candidate& build = resolution_.in(chosen, framework); !build.brings_own_cuda)
                least = std::max(least, build.cudnn);
        }
        const Version cudnn = resolution_.in(chosen, cudnn_name).version;
        return !frameworks_.empty() && (least.empty() || cudnn == least.first(1)) ? least : cudnn;
    }

    // The project's other packages that must come from the same index, as its lines limit them.
    std::string same_index_arguments(const PackageOptions& package, bool with_ranges) const {
        std::string arguments;
        for (const auto& name : package.framework->texts("same_index")) {
            std::optional<std::string> range;
            for (const Constraint* line : kept_lines(name)) {
                if (line->rank.authority != Authority::optional_group && range.value_or("").empty())
                    range = with_ranges ? line->range.text() : "";
            }
            if (range) arguments += range->empty() ? " " + name : fmt::format(" \"{}{}\"", name, *range);
        }
        return arguments;
    }

    // What gets exactly this build. Empty when that is not known, and for conda's packages.
    std::string pip_command(const PackageOptions& package, const Candidate& build, bool with_ranges = true) const {
        if (package.named_by.from_conda || build.row->flag("only_if_named")) return "";
        for (const Value* row : rows("pip_name", package)) {
            if (!covers_release(*row, build.version) || build.cuda < version_in(*row, "least_cuda")) continue;
            if (row->flag("only_if_named") && row->text("name") != package.named_by.requirement.package) continue;
            std::string name =
                build.brings_own_cuda ? row->text_or("with_own_cuda", row->text("name")) : row->text("name");
            name = replace_all(replace_all(name, "{major}", std::to_string(build.cuda[0])), "{minor}",
                               std::to_string(build.cuda[1]));
            const std::string index = package.framework->text_or("index");
            return fmt::format(
                "pip install \"{}=={}{}\"{}{}", name, shown_release(build.version),
                build.version[2] == last_release ? ".*" : "", same_index_arguments(package, with_ranges),
                index.empty() ? "" : fmt::format(" --index-url {}cu{}{}", index, build.cuda[0], build.cuda[1]));
        }
        return "";
    }

    void add_framework(const PackageOptions& package, const Candidate& build) {
        Match& match = decision_.match;
        const std::string title = package.title(build);
        const Requirement& asked = package.named_by.requirement;
        match.title += (match.title.empty() ? "" : " and ") + title;
        (build.brings_own_cuda ? decision_.has_own_cuda : decision_.needs_libraries) = true;
        if (build.row->has("safest_cudnn") && build.cudnn == decision_.cudnn)
            match.safest.emplace(cudnn_name, version_in(*build.row, "safest_cudnn"));
        const bool is_held_back = build.version != package.candidates[1].version &&
                                  std::ranges::any_of(resolution_.demands.constraints, [&](const Constraint& line) {
                                      return line.framework == package.framework && has_ceiling(line.package);
                                  });
        if (!has_ceiling(package.name) && !is_held_back)
            match.guesses.push_back(fmt::format(
                "the project allows later releases; {} is the newest that cudaenv knows and that fits", title));
        if (is_doubtful(*build.row))
            match.notes.push_back(title + ": its makers' own pages were not found to confirm this");
        for (const Value* note : rows("framework_note", package)) {
            if (covers_release(*note, build.version) && note->text_or("package", asked.package) == asked.package)
                match.notes.push_back(fmt::format("{}: {}", title, note->text("text")));
        }
        if (package.named_by.from_conda) return;
        if (const std::string pip = pip_command(package, build); !pip.empty()) decision_.pip.push_back(pip);
        const bool plain_is_cpu =
            !package.names_build && holds(package.framework->texts("plain_is_cpu"), question_.system().name);
        if (plain_is_cpu)
            match.notes.push_back(
                title +
                ": a plain `pip install` gets a build for the CPU only on this system; use a command with --index-url");
        match.plain_is_cpu = match.plain_is_cpu || plain_is_cpu;
        const bool files_name_build =
            std::ranges::any_of(kept_lines(package.name, Authority::install_file),
                                [](const Constraint* line) { return line->on != Condition::On::release; });
        if ((!build.is_plain || plain_is_cpu) && !files_name_build) decision_.needs_pip_command = true;
    }

    // The same search without the lines on this framework: the first later release that runs, or else the last earlier
    // one.
    void add_way_out(std::size_t framework) {
        const PackageOptions& package = resolution_.packages[framework];
        const Version series = resolution_.in(chosen_, framework).version.first(2);
        if (decision_.problems.empty() || resolution_.in(chosen_, framework).misfits.empty()) return;
        std::vector<std::size_t> running;
        for (std::size_t at = 1; at < package.candidates.size(); ++at) {
            if (package.candidates[at].misfits.empty() && !package.candidates[at].row->flag("only_if_named"))
                running.push_back(at);
        }
        std::ranges::stable_sort(running, {}, [&](std::size_t at) {
            const Version other = package.candidates[at].version.first(2);
            return other < series ? Version{last_release} : other;
        });
        RuleList rules = kept([&](const Resolution::Reason& reason) {
            const Constraint* line = reason.line;
            if (line == nullptr) return reason.rank == Rank();
            return line->is_hard && line->framework != nullptr && line->package != package.name &&
                   !holds(package.framework->texts("same_index"), line->package);
        });
        rules.emplace_back();
        for (const auto at : running) {
            rules.back() = resolution_.insist_on(framework, CandidateSet().set(at));
            if (!resolution_.resolver.solve(rules)) continue;
            const Candidate& nearest = package.candidates[at];
            Fix fix = by_hand(
                fmt::format("change to {} with CUDA {}, the nearest that runs", package.title(nearest), nearest.cuda));
            if (const std::string pip = pip_command(package, nearest, false); !pip.empty()) fix.commands = {pip};
            return decision_.problems.front().fixes.push_back(fix);
        }
    }

    void add_python() {
        const PackageOptions& python = resolution_.packages[resolution_.index_of(python_package)];
        decision_.python = resolution_.in(chosen_, python_package).version;
        CandidateSet allowed = ~CandidateSet();
        for (const auto framework : frameworks_) {
            for (const auto& need : resolution_.in(chosen_, framework).needs) {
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
            kept([](const Resolution::Reason& reason) { return reason.rank.authority != Authority::machine; });
        for (const auto framework : frameworks_) {
            const Candidate& build = resolution_.in(chosen_, framework);
            if (std::ranges::count(build.misfits, "system", &Misfit::part) > 0) return;
            const VersionRange same{{{.comparison = "==", .version = build.version}}};
            rules.push_back(resolution_.insist_on(framework, resolution_.packages[framework].meeting({.range = same})));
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
            if (package.framework->has("index")) match.pip_commands[cuda] = pip_command(package, build);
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

Decision report_answer(const Knowledge& knowledge, Resolution& resolution, const Question& question) {
    return Answer(knowledge, resolution, question).report();
}

}  // namespace cudaenv
