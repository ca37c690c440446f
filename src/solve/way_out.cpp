#include "solve/way_out.hpp"

#include "machine/fit.hpp"
#include "solve/cuda_options.hpp"
#include "solve/frameworks.hpp"
#include "solve/release_dates.hpp"
#include "solve/users_word.hpp"

namespace cudaenv {
namespace {

// 0 when all fits the machine, 1 for warnings, 2 when it cannot run.
int trouble_of(const Attempt& attempt) {
    return attempt.decision.can_run() ? attempt.resolution.badness(attempt.resolution.answer()) : 2;
}

int trouble_of(const Candidate& candidate) {
    return candidate.misfits.empty() ? 0 : holds_error(candidate.problems()) ? 2 : 1;
}

// Whether each package that needs a framework is a known release that gets all that it needs, and is no older than the
// project asks. Only a companion goes back with its framework.
bool is_whole_answer(const Resolution& resolution) {
    return std::ranges::all_of(resolution.demands.constraints, [&](const Constraint& line) {
        if (!line.is_on_dependent() || !line.is_hard || !line.needs_package) return true;
        const Candidate& release = resolution.in(resolution.answer(), line.package);
        if (holds(line.framework->texts("same_index"), line.package)) return !release.version.empty();
        const auto is_met = [&](const Condition& need) {
            return holds(line.framework->texts("also_on_index"), line.package) ||
                   resolution.packages[resolution.index_of(need.package)].meets(
                       resolution.in(resolution.answer(), need.package), need);
        };
        return release.is_known && std::ranges::all_of(release.needs, is_met) &&
               (line.range.allows(release.version) || release.version > line.range.first_named());
    });
}

// The same release first, then each later series, and then each earlier one. Those that run with a warning come after
// all others, and after another maker's build.
Strings words_for_framework(const Knowledge& knowledge, const PackageOptions& package, const Candidate& chosen) {
    const Version rewrite = version_in(*package.framework, "rewritten_in");
    const ReleaseDates dates(knowledge, package.name);
    std::vector<const Candidate*> running;
    for (const auto& other : package.candidates) {
        // Nothing is known of the GPU code of the oldest releases, which PyPI no longer has.
        if (other.version < chosen.version && dates.exactly(other.version).empty()) continue;
        if (other.row != nullptr && other.is_known && trouble_of(other) < 2 && !other.row->flag("only_if_named") &&
            (other.version < rewrite) == (chosen.version < rewrite))
            running.push_back(&other);
    }
    std::ranges::stable_sort(running, std::greater(), &Candidate::version);
    std::ranges::stable_sort(running, {}, [&](const Candidate* other) {
        const Version series = other->version.first(2);
        return std::tuple(trouble_of(*other), other->version != chosen.version,
                          series < chosen.version.first(2) ? Version{last_release} : series);
    });
    const std::string name = replace_all(package.framework->texts("packages").front(), "*", "{major}{minor}");
    std::array<Strings, 2> words;
    for (const Candidate* other : running) {
        const bool is_exact = other->version == chosen.version;
        add_once(words.at(other->misfits.empty() ? 0 : 1),
                 fmt::format("{}={}", pip_name_for(name, other->cuda),
                             is_exact ? shown_release(other->version) : other->version.first(2)));
    }
    for (const Value* row : rows_about(knowledge, "other_build", package.name)) {
        if (covers_release(*row, chosen.version))
            words[0].push_back(fmt::format("{}={}", row->text("package"), version_in(*row, "release").first(2)));
    }
    for (const auto& word : words[1]) add_once(words[0], word);
    return words[0];
}

// The nearest first.
Strings words_for_cuda(const Knowledge& knowledge, const Question& question, const Resolution& resolution) {
    const Version chosen = resolution.in(resolution.answer(), cuda_package).version;
    std::vector<Version> running;
    for (const auto& other : resolution.packages[resolution.index_of(cuda_package)].candidates) {
        if (!other.version.empty() && other.misfits.empty()) running.push_back(other.version);
    }
    std::ranges::sort(running, std::greater());
    std::ranges::stable_sort(running, {}, [&](const Version& cuda) {
        const bool is_past_driver = !question.driver.ceiling.empty() && cuda > question.driver.ceiling;
        return std::tuple(!builds_for_each_gpu(knowledge, cuda, question.driver), is_past_driver,
                          cuda < chosen ? Version{last_release} : cuda);
    });
    return running.empty() ? Strings() : Strings{fmt::format("cuda={}", running.front())};
}

struct WayOut {
    Strings words;
    Decision decision;
    int trouble = 0;
};

class WayOutSearch {
public:
    WayOutSearch(const Knowledge& knowledge, const Project& project, Question question)
        : knowledge_(knowledge), project_(project), question_(std::move(question)) {
        question_.pin.reset();
        if (std::exchange(question_.is_for_environment, false)) question_.environment = {};
    }

    // `words` led to `from`. Those on the frameworks in `settled` stay.
    std::optional<WayOut> find(const Attempt& from, const Strings& words, int to_beat, Strings settled = {}) {
        const Resolution& resolution = from.resolution;
        auto frameworks = resolution.frameworks(resolution.answer());
        if (frameworks.empty()) return best_of(words_for_cuda(knowledge_, question_, resolution), {}, to_beat, {});
        const auto trouble_with = [&](std::size_t one) { return trouble_of(resolution.in(resolution.answer(), one)); };
        std::erase_if(frameworks, [&](std::size_t one) {
            return holds(settled, resolution.packages[one].name) || (!settled.empty() && trouble_with(one) == 0);
        });
        if (frameworks.empty()) return std::nullopt;
        const std::size_t worst = *std::ranges::max_element(frameworks, {}, trouble_with);
        const PackageOptions& package = resolution.packages[worst];
        settled.push_back(package.name);
        Strings others = words;
        std::erase_if(others, [&](const std::string& word) {
            const Value* framework = framework_in(knowledge_, {.requirement = {.package = leading_name(word)}});
            return framework == nullptr || framework->text("name") == package.name;
        });
        return best_of(words_for_framework(knowledge_, package, resolution.in(resolution.answer(), worst)), others,
                       to_beat, settled);
    }

private:
    // The first that runs. But where the project compiles, the next is better if only its nvcc knows the GPU.
    std::optional<WayOut> best_of(const Strings& choices, const Strings& others, int to_beat, const Strings& settled) {
        std::optional<WayOut> first;
        for (const auto& choice : choices) {
            Strings words = others;
            words.push_back(choice);
            auto found = attempt_with(words, to_beat, settled);
            if (!found) continue;
            const Decision& decision = found->decision;
            const bool builds = !decision.compiles || builds_for_each_gpu(knowledge_, decision.cuda, question_.driver);
            if (first) return builds && found->trouble <= first->trouble ? found : first;
            if (builds) return found;
            first = std::move(found);
        }
        return first;
    }

    std::optional<WayOut> attempt_with(const Strings& words, int to_beat, const Strings& settled) try {
        constexpr int most_attempts = 24;
        if (++attempts_ > most_attempts) return std::nullopt;
        Attempt made = attempt_answer(knowledge_, project_, asked_with(knowledge_, question_, words));
        if (made.decision.cuda.empty() || !is_whole_answer(made.resolution)) return std::nullopt;
        const int trouble = trouble_of(made);
        if (trouble < to_beat) return WayOut{words, std::move(made.decision), trouble};
        return settled.empty() ? std::nullopt : find(made, words, to_beat, settled);
    } catch (const Error&) {
        throw_if_interrupted();
        return std::nullopt;
    }

    const Knowledge& knowledge_;
    const Project& project_;
    Question question_;
    int attempts_ = 0;
};

// For a build that has code for the GPUs, and that needs another system or driver.
std::optional<Fix> advice_for_other_build(const Knowledge& knowledge, const Question& question,
                                          const Resolution& resolution) {
    for (const auto& row : knowledge.rows("frameworks", "other_build")) {
        const std::size_t framework = resolution.index_of(row.text("framework"));
        if (framework == resolution.packages.size()) continue;
        const Candidate& chosen = resolution.in(resolution.answer(), framework);
        const Version cuda = version_in(row, "cuda");
        const auto misfits = [&](const Gpu& gpu) {
            return listed_code_misfit(knowledge, "", row, gpu, cuda).has_value();
        };
        const bool is_for_here = row.text("system") == question.system().name;
        const bool needs_driver = driver_misfit(knowledge, question.driver, cuda).has_value();
        if (std::ranges::count(chosen.misfits, "GPU", &Misfit::part) == 0 || !covers_release(row, chosen.version) ||
            std::ranges::any_of(question.driver.gpus, misfits) ||
            row.text("processor") != processor_of(question.platform) || (is_for_here && !needs_driver))
            continue;
        return by_hand(fmt::format("change to {}, which is the package {}{}{}", row.text("title"), row.text("package"),
                                   is_for_here ? "" : ", in WSL 2",
                                   needs_driver ? fmt::format(", with a driver for CUDA {}", cuda) : ""));
    }
    return std::nullopt;
}

std::string title_of_way_out(const Knowledge& knowledge, const WayOut& way) {
    const Decision& decision = way.decision;
    const Value* other = find_other_build(knowledge, leading_name(way.words.back()));
    if (other != nullptr) return fmt::format("{}, on Python {}", other->text("title"), decision.python);
    return fmt::format("{}CUDA {}, the nearest that {}",
                       way.words.back().starts_with("cuda=") ? "" : decision.match.title + " with ", decision.cuda,
                       way.trouble == 0 ? "runs" : "may run");
}

}  // namespace

void add_way_out(const Knowledge& knowledge, const Project& project, const Question& question, Attempt& attempt) {
    Decision& decision = attempt.decision;
    const int trouble = trouble_of(attempt);
    if (trouble == 0 || decision.problems.empty()) return;
    Strings words;
    for (const auto& word : question.with) words.push_back(word.requirement.text);
    const auto way = WayOutSearch(knowledge, project, question).find(attempt, words, trouble);
    const auto error = std::ranges::find(decision.problems, Severity::error, &Problem::severity);
    Problem& problem = error == decision.problems.end() ? decision.problems.front() : *error;
    Fixes& fixes = problem.fixes;
    if (!way) {
        if (const auto advice = advice_for_other_build(knowledge, question, attempt.resolution))
            fixes.push_back(*advice);
        return;
    }
    const bool by_sync = !project.folder.empty() &&
                         std::ranges::none_of(attempt.resolution.packages, &PackageOptions::is_held) &&
                         !question.is_for_environment;
    const std::string title = title_of_way_out(knowledge, *way);
    if (!by_sync) return fixes.push_back(by_hand("change to " + title, way->decision.pip));
    // It takes the place of the advice to select another CUDA.
    std::erase_if(fixes, [](const Fix& one) { return one.advice.starts_with("select "); });
    problem.facts.push_back(fmt::format("the way out is {}; the code may need changes", title));
    fixes.push_back(by_running("cudaenv sync --with " + join(way->words, " --with ")));
    if (!decision.can_run()) decision.way_out = way->words;
}

}  // namespace cudaenv
