#include "solve/review.hpp"

#include "solve/conflict.hpp"
#include "solve/frameworks.hpp"
#include "solve/unknown_releases.hpp"
#include "solve/users_word.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

class Reviewer {
public:
    Reviewer(const Knowledge& knowledge, const Project& project, const Question& question, Resolution& resolution,
             Decision& decision)
        : knowledge_(knowledge), project_(project), question_(question), resolution_(resolution), decision_(decision) {}

    void review(const Statements& nvcc_callers) {
        const auto& [kept, unmet, best] = resolution_.outcome;
        for (std::size_t at = 0; at < kept.size(); ++at) {
            if (resolution_.reasons[kept[at]].line != nullptr)
                review_kept(resolution_.reasons[kept[at]], differ(best[at], best[at + 1]));
        }
        for (const auto rule : unmet) review_unmet(rule);
        for (std::size_t package = 0; package < resolution_.packages.size(); ++package) review_needs(package);
        const Demands& demands = resolution_.demands;
        if (decision_.compiles && !demands.compiled.empty()) cite(demands.compiled.front());
        for (const auto& statement : nvcc_callers) {
            add_once(decision_.match.nvcc_callers, statement.requirement.package);
            cite(statement);
        }
        for (const auto& statement : demands.unknown_images)
            pass_over(statement,
                      fmt::format("cudaenv does not know the CUDA of '{}'; if you do, add --with cuda=VERSION",
                                  excerpt(statement.requirement.text)));
        for (const auto& statement : demands.cpu_builds) {
            if (!resolution_.frameworks(resolution_.answer()).empty() && !statement.requirement.is_without_cuda())
                continue;
            add_once(decision_.match.notes, statement.requirement.text + " is not a CUDA build");
            cite(statement);
        }
        for (const auto& statement : demands.unclear)
            pass_over(statement, fmt::format("cudaenv cannot read all of '{}'", excerpt(statement.requirement.text)));
        add_notes();
        for (const auto& word : project_.folder.empty() ? Statements() : question_.with) require_package_for(word);
    }

private:
    void cite(const Statement& statement, const Statement* winner = nullptr) {
        constexpr std::size_t longest_text = 120;
        CitedLine cited{statement.file.empty() ? "" : project_.name_of_file(statement.file), statement.line,
                        excerpt(statement.requirement.text, longest_text)};
        if (winner != nullptr) {
            std::erase(decision_.evidence, cited);
            const bool is_pin = question_.pin && winner->file == question_.pin->file;
            cited.lost_to = winner->file.empty() ? winner->requirement.text : project_.place_of(*winner);
            cited.lost_to_pin = is_pin && !winner->file.empty();
        }
        const bool has_yielded = std::ranges::any_of(decision_.evidence, [&](const CitedLine& one) {
            return one.place() == cited.place() && one.text == cited.text && one.lost_to.starts_with("--with");
        });
        if (!has_yielded) add_once(decision_.evidence, cited);
    }

    void guess(const std::string& text) { add_once(decision_.match.guesses, text); }

    void pass_over(const Statement& statement, const std::string& why) {
        constexpr std::size_t most_told = 20;
        if (++passed_over_ <= most_told)
            guess(fmt::format("{} may change this answer: {}", project_.place_of(statement), why));
        if (passed_over_ == most_told + 1) guess("more lines may change it");
    }

    // In what the user is told.
    bool differ(const Picks& before, const Picks& after) const {
        for (std::size_t at = 0; at < before.size(); ++at) {
            const PackageOptions& package = resolution_.packages[at];
            const bool is_told = package.framework != nullptr || package.name == cuda_package ||
                                 (package.name == cudnn_name && !decision_.cudnn.empty());
            if (is_told && before[at] != after[at]) return true;
        }
        return false;
    }

    void review_added(const Constraint& line, bool changed_answer) {
        if (line.why.empty()) return;
        if (line.from == Constraint::From::environment) {
            decision_.match.notes.push_back(line.why);
        } else if (changed_answer) {
            cite(line.statement);
            guess(line.why);
        }
    }

    void review_kept(const Resolution::Reason& reason, bool changed_answer) {
        const Constraint& line = *reason.line;
        if (!line.pythons.allows_some_of(resolution_.in(resolution_.answer(), python_package).version)) return;
        if (line.from != Constraint::From::project) return review_added(line, changed_answer);
        const bool installs = line.rank.authority <= Authority::install_file;
        const bool names_cuda = (line.package == cuda_package || line.on == Condition::On::build) && installs &&
                                line.file->kind != FileKind::lock && !decision_.cuda.empty();
        if (!reason.is_fallback && (changed_answer || names_cuda || line.use == Constraint::Use::named)) {
            cite(line.statement);
            counted_.push_back(&line);
        }
        if (!changed_answer || (installs && !reason.is_fallback)) return;
        const std::string said =
            fmt::format("'{}' ({})", excerpt(line.statement.requirement.text), project_.place_of(line.statement));
        if (reason.is_fallback) return guess("this is the nearest CUDA that can be had to " + said);
        guess(line.rank.authority == Authority::assumption
                  ? fmt::format("{} is taken to mean {} {}", said, line.package, line.range.text())
                  : fmt::format("this rests on {}, which no file that installs the project asks for", said));
    }

    // A line that cannot be judged is passed over only when one that is as strong settles the matter.
    bool is_settled(const Constraint& line) const {
        return !project_.folder.empty() && !line.statement.file.empty() &&
               std::ranges::any_of(counted_, [&](const Constraint* other) {
                   const bool is_as_strong = other->framework == line.framework ? other->file->kind < line.file->kind
                                                                                : other->file->kind <= line.file->kind;
                   return other->rank.authority <= Authority::install_file && other->package != python_package &&
                          is_as_strong;
               });
    }

    void review_unmet(std::size_t rule) {
        const Resolution::Reason reason = resolution_.reasons[rule];
        const Authority authority = reason.rank.authority;
        if (reason.line == nullptr || reason.is_fallback || authority >= Authority::assumption ||
            reason.line->on == Condition::On::plain_build)
            return;
        const Constraint& line = *reason.line;
        if (!line.yields_to.empty()) {
            const Statement word{.requirement = {.text = line.yields_to}};
            return cite(line.statement, &word);
        }
        // A README lists other choices too, and one of them is enough to show.
        const bool is_possible = resolution_.resolver.rule(rule).cases.front().then.any();
        if (authority > Authority::install_file && is_possible && !files_that_lost_.insert(line.file).second) return;
        const Conflict conflict(resolution_, rule);
        if (conflict.is_with_machine) return;
        const Constraint* winner = conflict.overruled_by(!project_.folder.empty());
        // Nothing that was typed is overruled, since no evidence would show it.
        if (line.is_hard &&
            (conflict.is_unknown() ? !is_settled(line) : winner == nullptr || line.statement.file.empty())) {
            const Error error = conflict.error(knowledge_, project_, resolution_);
            throw line.statement.file.empty() ? error : error.at(project_.place_of(line.statement));
        }
        if (conflict.is_unknown() || conflict.rivals.empty())
            return pass_over(line.statement, conflict.error(knowledge_, project_, resolution_).what());
        cite(line.statement, &(winner == nullptr ? conflict.rivals.back() : winner)->statement);
    }

    // Whether a line that was kept passes the test.
    template <class Test>
    bool keeps(const Test& test) const {
        return std::ranges::any_of(resolution_.outcome.kept, [&](std::size_t rule) {
            return resolution_.reasons[rule].line != nullptr && test(*resolution_.reasons[rule].line);
        });
    }

    // Such a package decides its framework's release, unless another line does.
    void review_unknown(const PackageOptions& package, const Candidate& candidate) {
        const std::string asked = excerpt(package.named_by.requirement.text);
        const auto allows_none_known = [&](const Constraint& line) {
            return std::ranges::none_of(package.candidates,
                                        [&](const Candidate& one) { return one.is_known && package.meets(one, line); });
        };
        const bool is_wanted = keeps([&](const Constraint& line) {
            return line.package == package.name && line.is_hard && line.needs_package && !line.statement.from_conda &&
                   allows_none_known(line);
        });
        if (package.is_dependent() && is_wanted &&
            pins_unknown_framework(knowledge_, package.name, candidate.version)) {
            const std::string& framework = candidate.needs.front().package;
            if (!keeps([&](const Constraint& line) {
                    return line.framework != nullptr && line.framework->text("name") == framework &&
                           line.package != package.name && line.on == Condition::On::release &&
                           line.range.has_ceiling();
                })) {
                const Error error(
                    fmt::format("cudaenv does not know which {} {} needs, and will not guess", framework, asked),
                    ways_past_unknown_release());
                throw package.named_by.file.empty() ? error : error.at(project_.place_of(package.named_by));
            }
        }
        guess(fmt::format("cudaenv does not know the release that '{}' gets, which may need other versions", asked));
    }

    // pip may find a later one than the tables have, and that one would bring its own release of the framework.
    void review_open_range(const PackageOptions& package, const Candidate& candidate) {
        if (candidate.row == nullptr || !framework_range(*candidate.row).has_ceiling() ||
            keeps([&](const Constraint& line) {
                return line.framework != nullptr && line.framework->text("name") == candidate.needs.front().package &&
                       line.on == Condition::On::release && line.range.has_ceiling();
            }))
            return;
        guess(fmt::format("the project allows later releases; {} is the newest that cudaenv knows and that fits",
                          package.title(candidate)));
    }

    // What a chosen candidate usually needs, and does not get.
    void review_needs(std::size_t index) {
        const PackageOptions& package = resolution_.packages[index];
        const Candidate& candidate = resolution_.in(resolution_.answer(), index);
        const std::string asked = excerpt(package.named_by.requirement.text);
        if (!candidate.is_known) review_unknown(package, candidate);
        if (package.is_dependent()) review_open_range(package, candidate);
        for (const auto& need : candidate.needs) {
            const PackageOptions& needed = resolution_.packages[resolution_.index_of(need.package)];
            const Candidate& got = resolution_.in(resolution_.answer(), need.package);
            if (got.version.empty() || needed.meets(got, need)) continue;
            if (need.package == cuda_package && question_.pin) cite(package.named_by, &*question_.pin);
            if (need.rank.topic == Rank::Topic::one_cuda_for_wheels) {
                decision_.match.notes.push_back(fmt::format("{} runs on its own CUDA {}, and not on {}",
                                                            package.title(candidate), candidate.cuda, got.version));
            } else if (need.rank.topic == Rank::Topic::doubtful) {
                decision_.problems.push_back(
                    finding("packages-may-not-fit", Severity::warning,
                            fmt::format("{} may not work with {}", asked, needed.title(got)),
                            {by_hand(fmt::format("choose a {} that it was built for", need.package))}));
            } else {
                guess(fmt::format("the usual build of {} is not for {}, so another is taken to exist", asked,
                                  need.on == Condition::On::build ? "CUDA " + got.cuda.text() : needed.title(got)));
            }
        }
    }

    // Or else the project's own line would be installed, under the CUDA of another release.
    void require_package_for(const Statement& word) const {
        const Value* framework = framework_in(knowledge_, word);
        if (framework == nullptr ||
            std::ranges::count(decision_.needs.packages, framework->text("name"), &ChosenPackage::framework) > 0)
            return;
        throw Error(fmt::format("cudaenv does not know what to ask pip for, to get {} for CUDA {}",
                                word.requirement.text, decision_.cuda),
                    {by_hand("give --with a later release, or change the project's own line as that framework's "
                             "installation page says")});
    }

    void add_notes() {
        Strings& notes = decision_.match.notes;
        if (std::ranges::any_of(resolution_.demands.constraints, &Constraint::has_marker))
            notes.push_back("lines that depend on the Python version are read for Python " +
                            resolution_.in(resolution_.answer(), python_package).version.text());
        if (question_.extras.empty() && !decision_.groups.empty())
            notes.push_back(
                fmt::format("the optional group '{}' is counted in; --extra picks another", decision_.groups.front()));
        const Picks& as_written = resolution_.as_written;
        append(notes, resolution_.demands.notes);
        for (const auto rule : resolution_.outcome.unmet) {
            const Constraint* line = resolution_.reasons[rule].line;
            if (line == nullptr || !line->is_example || line->is_on_dependent() || !line->yields_to.empty() ||
                !resolution_.resolver.rule(rule).holds_for(as_written))
                continue;
            guess(fmt::format(
                "'{}' ({}) cannot run here, and is taken as only an example, since the README allows later releases",
                excerpt(line->statement.requirement.text), project_.place_of(line->statement)));
        }
        if (differ(as_written, resolution_.answer()))
            notes.push_back(fmt::format("the project points to CUDA {}, but {}",
                                        resolution_.in(as_written, cuda_package).version,
                                        resolution_.machine_problems(as_written).front().cause));
    }

    const Knowledge& knowledge_;
    const Project& project_;
    const Question& question_;
    Resolution& resolution_;
    Decision& decision_;
    std::vector<const Constraint*> counted_;
    std::set<const ProjectFile*> files_that_lost_;
    std::size_t passed_over_ = 0;
};

}  // namespace

void review_decision(const Knowledge& knowledge, const Project& project, const Question& question,
                     Resolution& resolution, const Statements& nvcc_callers, Decision& decision) {
    Reviewer(knowledge, project, question, resolution, decision).review(nvcc_callers);
}

}  // namespace cudaenv
