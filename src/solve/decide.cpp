#include "solve/decide.hpp"

#include "knowledge/hardware.hpp"
#include "solve/hearing.hpp"
#include "solve/picking.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

struct Attempt {
    Hearing hearing;
    Narrowed narrowed;
    Pick pick;
    std::optional<Claim> compiles;
};

Attempt attempt(const Knowledge& knowledge, const Question& question, Hearing hearing) {
    Attempt made{std::move(hearing)};
    for (const auto& claim : made.hearing.claims) {
        if (!made.compiles && claim.about == Claim::About::compiles && !claim.is_optional) made.compiles = claim;
    }
    made.narrowed =
        narrow(knowledge, made.hearing.claims, *question.system, question.compiles.value_or(made.compiles.has_value()));
    made.pick = pick_best(knowledge, made.narrowed.field, *question.system, question.driver);
    return made;
}

// An image or a README gives the CUDA of its author's machine, which need not be the only one that works.
Attempt attempt_with(const Knowledge& knowledge, const Project& project, const Question& question,
                     const Strings& groups) {
    Hearing hearing = hear_project(knowledge, project, {groups, question.extras.empty()}, *question.system);
    if (question.pin)
        hearing.claims.insert(hearing.claims.begin(),
                              claims_in(knowledge, *question.pin, {.rank = FileKind::lock}).at(0));
    Attempt strict = attempt(knowledge, question, hearing);
    if (strict.pick.problems.empty() || strict.pick.builds.empty()) return strict;
    std::erase_if(hearing.claims, [](const Claim& claim) {
        return !claim.is_firm() && (claim.about == Claim::About::cuda || claim.about == Claim::About::build ||
                                    claim.tier() == Claim::Tier::sentence);
    });
    hearing.notes.push_back(
        fmt::format("the project points to CUDA {}, but {}", strict.pick.cuda, strict.pick.problems.front().cause));
    Attempt relaxed = attempt(knowledge, question, hearing);
    return !relaxed.pick.builds.empty() && badness(relaxed.pick.problems) < badness(strict.pick.problems) ? relaxed
                                                                                                          : strict;
}

Attempt best_attempt(const Knowledge& knowledge, const Project& project, const Question& question) {
    const Strings alternatives = question.extras.empty() ? gpu_groups(project, *question.system) : Strings();
    if (alternatives.empty()) return attempt_with(knowledge, project, question, named_groups(project, question.extras));
    const auto merit = [](const Attempt& made) {
        const auto losses = std::ranges::count_if(
            made.narrowed.verdicts, [](const Verdict& verdict) { return verdict.lost_to && verdict.claim.is_firm(); });
        return std::tuple(!made.pick.cuda.empty(), -badness(made.pick.problems), -losses, made.pick.cuda);
    };
    Attempt best;
    for (const auto& group : alternatives) {
        Attempt made = attempt_with(knowledge, project, question, {group});
        made.hearing.notes.push_back(
            fmt::format("the optional group '{}' is counted in; --extra picks another", group));
        if (&group == alternatives.data() || merit(made) > merit(best)) best = std::move(made);
    }
    return best;
}

Error placed(const Project& project, const Claim& claim, const Error& error) {
    return claim.statement.file.empty() ? error : error.at(project.place_of(claim.statement));
}

// A line that cannot be judged is passed over only when one that is as strong settles the matter.
void check_unknown(const Project& project, Attempt& made) {
    for (const auto& unknown : made.narrowed.unknown) {
        const Claim& claim = unknown.first;
        const auto settles = [&](const Verdict& verdict) {
            const Claim& other = verdict.claim;
            const bool is_definite = other.framework != claim.framework || other.rank < claim.rank;
            return !verdict.lost_to && std::pair(other.tier(), other.rank) <= std::pair(claim.tier(), claim.rank) &&
                   is_definite;
        };
        const bool is_asked_for =
            claim.strength == Claim::Strength::named ||
            (claim.turn == Claim::Turn::pip_framework && claim.is_firm() && claim.rank != FileKind::lock);
        const Error error = placed(project, claim, unknown.second);
        if (is_asked_for && (project.folder.empty() || std::ranges::none_of(made.narrowed.verdicts, settles)))
            throw Error(error);
        if (claim.rank != FileKind::instructions && claim.turn < Claim::Turn::hint)
            add_once(made.hearing.notes, error.problem().cause);
    }
}

// pip would refuse these too.
void check_all_are_met(const Knowledge& knowledge, const Project& project, const Question& question,
                       const Attempt& made) {
    for (const auto& [claim, lost_to] : made.narrowed.verdicts) {
        const bool is_only_index =
            claim.statement.kind == Statement::Kind::only_index && lost_to && lost_to->about != Claim::About::build;
        if (!lost_to || (claim.turn != Claim::Turn::pip_framework && !is_only_index)) continue;
        const bool contradicts_itself = claim.is_firm() && claim.rank == FileKind::requirements &&
                                        claim.statement.file == lost_to->statement.file &&
                                        claim.statement.requirement.package == lost_to->statement.requirement.package;
        if (!project.folder.empty() && !contradicts_itself) continue;
        if (claim.framework == lost_to->framework && claim.about == Claim::About::build) {
            Requirement asked = lost_to->statement.requirement;
            if (asked.text != claim.statement.requirement.text)
                asked.text += " with " + claim.statement.requirement.text;
            throw placed(
                project, claim,
                unknown_release(asked, known_builds(knowledge, *claim.framework, *question.system, {asked.range})));
        }
        Strings each;
        for (const Statement& statement : {lost_to->statement, claim.statement}) {
            const Match alone =
                decide(knowledge, {.files = {{.statements = {statement}}}}, {.system = question.system}).match;
            if (!alone.builds.empty())
                each.push_back(fmt::format("{} needs {}", alone.title, describe_needs(alone.builds.front())));
        }
        throw placed(project, claim,
                     Error(fmt::format("no one release, CUDA and cuDNN serves both {} and {}",
                                       lost_to->statement.requirement.text, claim.statement.requirement.text),
                           {by_hand("choose releases that share one, or give each an environment of its own")}, each));
    }
}

CitedLine evidence_of(const Project& project, const Verdict& verdict) {
    constexpr std::size_t longest_text = 120;
    const Statement& statement = verdict.claim.statement;
    return {statement.file.empty() ? "" : project.name_of_file(statement.file), statement.line,
            excerpt(statement.requirement.text, longest_text),
            verdict.lost_to ? project.place_of(verdict.lost_to->statement) : ""};
}

// Whether the project's own conda environment gets this.
bool conda_brings(const Claims& claims, Claim::About about) {
    return std::ranges::any_of(claims, [&](const Claim& claim) {
        return claim.about == about && claim.statement.from_conda && claim.is_firm() &&
               claim.statement.requirement.package != "cuda-version";
    });
}

Version named_cudnn(const Claims& claims, bool only_firm) {
    for (const auto& claim : claims) {
        if (claim.about == Claim::About::cudnn && (claim.is_firm() || !only_firm) &&
            !claim.ranges.front().clauses.empty())
            return claim.ranges.front().clauses.front().version.first(2);
    }
    return {};
}

void add_frameworks(const Knowledge& knowledge, const Question& question, const Attempt& made, Decision& decision) {
    const Field& field = made.narrowed.field;
    std::vector<Match> matches;
    for (std::size_t at = 0; at < field.frameworks.size(); ++at) {
        Candidates candidates = field.frameworks[at];
        FrameworkBuild build = made.pick.builds[at];
        candidates.brings_own_cuda =
            build.row->flag("own_cuda") ||
            (candidates.brings_own_cuda && build.release >= version_in(*build.framework, "own_cuda_from"));
        if (candidates.shares_cuda) {
            std::erase_if(candidates.builds,
                          [&](const FrameworkBuild& other) { return !holds(field.series, other.cuda); });
        } else if (candidates.named_by.from_conda) {
            build.cuda = decision.cuda;
            candidates.builds = {build};
        } else {
            decision.match.notes.push_back(
                fmt::format("{} runs on its own CUDA {}, and not on {}", build.title(), build.cuda, decision.cuda));
        }
        std::ranges::copy_if(candidates.builds, std::back_inserter(decision.builds), [&](const FrameworkBuild& other) {
            return other.release == build.release && candidates.shares_cuda;
        });
        matches.push_back(match_release(knowledge, candidates, build, *question.system));
        if (const std::string pip = pip_command(knowledge, candidates, build, *question.system); !pip.empty())
            decision.pip.push_back(pip);
        const auto settles_build = [&](const Verdict& verdict) {
            const Claim& claim = verdict.claim;
            return claim.about == Claim::About::build && claim.framework == build.framework && claim.is_firm() &&
                   !verdict.lost_to;
        };
        if (!candidates.named_by.from_conda && (!build.is_plain || matches.back().plain_is_cpu) &&
            std::ranges::none_of(made.narrowed.verdicts, settles_build))
            decision.needs_pip_command = true;
        (candidates.brings_own_cuda ? decision.has_own_cuda : decision.needs_libraries) = true;
        if (!candidates.brings_own_cuda) decision.cudnn = std::max(decision.cudnn, build.cudnn);
    }
    matches.push_back(decision.match);
    decision.match = combine_matches(matches);
}

// PyTorch and CMake ask the GPU what to build for, and nvcc refuses a number that is later than itself.
void note_unknown_gpus(const Knowledge& knowledge, const Driver& driver, Decision& decision) {
    for (const auto& gpu : driver.gpus) {
        if (gpu_fit(code_of_toolkit(knowledge, decision.cuda), gpu.capability) != GpuFit::machine_code) continue;
        const Version nearest =
            CodeTarget::leading(targets_for(knowledge, decision.cuda, gpu.capability).front()).capability;
        if (nearest == gpu.capability) continue;
        add_once(decision.match.notes,
                 fmt::format("CUDA {0} cannot build for compute capability {1}. Code for {2} runs on that GPU, so "
                             "after `sync` run `cudaenv local --arch {2}`",
                             decision.cuda, gpu.capability, nearest));
    }
}

}  // namespace

bool Decision::can_run() const {
    return !cuda.empty() && !holds_error(problems);
}

Choice Decision::pin(const Knowledge& knowledge) const {
    Choice choice;
    if (needs_toolkit() && !cuda.empty()) choice.toolkit = Spec::parse(cuda.text());
    if (has_own_cuda) choice.library_path = needs_libraries ? LibraryPath::on : LibraryPath::off;
    if (cudnn.empty() || !needs_libraries) return choice;
    // A pin cannot say "or later", but it need not where no later one came out.
    const auto& last_ones = knowledge.rows("cudnn", "last_of_major");
    const bool is_last =
        std::ranges::any_of(last_ones, [&](const Value& row) { return version_in(row, "version") == cudnn.first(2); });
    choice.with[cudnn_name].version = first_known({match.safest.get(cudnn_name), cudnn.first(is_last ? 2 : 1)});
    return choice;
}

Decision decide(const Knowledge& knowledge, const Project& project, const Question& question) {
    Attempt made = best_attempt(knowledge, project, question);
    check_unknown(project, made);
    check_all_are_met(knowledge, project, question, made);
    const Claims& claims = made.hearing.claims;
    Decision decision{.match = {.notes = made.hearing.notes},
                      .cuda = made.pick.cuda,
                      .compiles = question.compiles.value_or(made.compiles.has_value()),
                      .problems = made.pick.problems};
    decision.groups = made.hearing.groups;
    for (const auto& verdict : made.narrowed.verdicts) {
        CitedLine cited = evidence_of(project, verdict);
        cited.lost_to_pin = question.pin && verdict.lost_to && verdict.lost_to->statement.file == question.pin->file;
        add_once(decision.evidence, cited);
    }
    for (const auto& candidates : made.narrowed.field.frameworks) {
        if (!question.pin || candidates.shares_cuda) continue;
        CitedLine cited = evidence_of(project, {{.statement = candidates.named_by}});
        std::erase(decision.evidence, cited);
        cited.lost_to = project.place_of(*question.pin);
        cited.lost_to_pin = true;
        decision.evidence.push_back(cited);
    }
    if (made.compiles && decision.compiles) add_once(decision.evidence, evidence_of(project, {*made.compiles}));
    for (const auto& claim : claims) {
        if (claim.about != Claim::About::cpu_only || !made.pick.builds.empty() || !claim.is_firm()) continue;
        add_once(decision.match.notes, claim.statement.requirement.text + " is not a CUDA build");
        add_once(decision.evidence, evidence_of(project, {claim}));
    }
    if (decision.cuda.empty()) return decision;

    add_frameworks(knowledge, question, made, decision);
    if (decision.compiles) note_unknown_gpus(knowledge, question.driver, decision);
    if (made.pick.builds.empty()) {
        decision.needs_libraries = true;
        decision.cudnn = named_cudnn(claims, false);
        decision.match.title = "The project";
        decision.match.builds.emplace_back(Needs{{decision.cuda}}).require(cudnn_name, decision.cudnn);
    }
    const Version named = named_cudnn(claims, true);
    const bool is_later = named[0] == decision.cudnn[0] && named > decision.cudnn;
    if (!named.empty() && !decision.cudnn.empty() && (is_later || conda_brings(claims, Claim::About::cudnn))) {
        decision.cudnn = named;
        decision.match.safest.clear();
    }
    if (decision.needs_libraries && conda_brings(claims, Claim::About::cuda) &&
        conda_brings(claims, Claim::About::cudnn)) {
        decision.needs_libraries = false;
        decision.has_own_cuda = true;
    }
    return decision;
}

}  // namespace cudaenv
