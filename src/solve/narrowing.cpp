#include "solve/narrowing.hpp"

#include "knowledge/releases.hpp"
#include "platform/host.hpp"
#include "util/secrets.hpp"

#include <set>

namespace cudaenv {
namespace {

class Narrower {
public:
    Narrower(const Knowledge& knowledge, const Claims& claims, const System& system, bool compiles)
        : knowledge_(knowledge),
          claims_(claims),
          system_(system),
          compiles_(compiles),
          start_{known_series(knowledge)} {
        result_.field = start_;
        for (const auto& claim : claims) hear(claim);
    }

    const Narrowed& result() const { return result_; }

private:
    const Candidates& all_of(const Value& framework) {
        if (const auto found = all_.find(&framework); found != all_.end()) return found->second;
        Candidates candidates{&framework};
        std::vector<VersionRange> ranges;
        auto strength = Claim::Strength::none;
        for (const auto& claim : claims_) {
            if (claim.framework != &framework) continue;
            if (claim.about == Claim::About::release) append(ranges, claim.ranges);
            if (claim.strength > strength) candidates.named_by = claim.statement;
            strength = std::max(strength, claim.strength);
            candidates.names_build = candidates.names_build || claim.about == Claim::About::build;
            if (!candidates.brings_own_cuda && claim.tier() != Claim::Tier::optional_group &&
                brings_own_cuda(framework, claim.statement.requirement)) {
                candidates.brings_own_cuda = true;
                candidates.named_by.requirement.extras = claim.statement.requirement.extras;
            }
        }
        candidates.brings_own_cuda = candidates.brings_own_cuda || framework.flag("own_cuda");
        candidates.builds = known_builds(knowledge_, framework, system_, ranges);
        std::erase_if(candidates.builds, [&](const FrameworkBuild& build) {
            return build.row->flag("only_if_named") && !candidates.names_build && !candidates.named_by.from_conda;
        });
        return all_[&framework] = candidates;
    }

    static std::optional<Field> with_cuda(Field field, const Claim& claim) {
        std::erase_if(field.series, [&](const Version& series) { return !claim.allows_some_of(series); });
        field.names_cuda = true;
        return field.options().empty() ? std::nullopt : std::optional(field);
    }

    static std::optional<Field> with_cudnn(Field field, const Claim& claim) {
        for (auto& candidates : field.frameworks) {
            std::erase_if(candidates.builds, [&](const FrameworkBuild& build) {
                return !candidates.brings_own_cuda && !build.cudnn.empty() &&
                       !claim.allows_some_of(build.cudnn.first(1));
            });
        }
        return field.options().empty() ? std::nullopt : std::optional(field);
    }

    std::optional<Field> with_framework(Field field, const Claim& claim) {
        auto ours = std::ranges::find(field.frameworks, claim.framework, &Candidates::framework);
        if (ours == field.frameworks.end()) ours = field.frameworks.insert(ours, all_of(*claim.framework));
        std::erase_if(ours->builds, [&](const FrameworkBuild& build) {
            if (claim.about == Claim::About::release) return !claim.allows(build.release);
            return claim.ranges.empty() ? !build.is_plain : !claim.allows_some_of(build.cuda);
        });
        if (ours->builds.empty()) return std::nullopt;
        const Requirement& asked = claim.statement.requirement;
        if (holds(claim.framework->texts("same_index"), asked.package) && claim.tier() != Claim::Tier::optional_group &&
            ours->same_index[asked.package].empty())
            ours->same_index[asked.package] = asked.range.text();
        if (!field.options().empty()) return field;
        if (claim.strength == Claim::Strength::none && (!claim.is_firm() || claim.turn >= Claim::Turn::hint))
            return std::nullopt;
        // conda has builds that pip has not, and a wheel with its own CUDA minds another only when it compiles.
        if (claim.statement.from_conda && field.names_cuda) {
            ours->shares_cuda = false;
        } else if (claim.is_firm()) {
            for (auto& other : field.frameworks) {
                const bool leads_the_build = compiles_ && &other == field.frameworks.data();
                other.shares_cuda = other.shares_cuda && (!other.brings_own_cuda || leads_the_build);
            }
        }
        return field.options().empty() ? std::nullopt : std::optional(field);
    }

    // A claim that loses is tried against every earlier step, so a made-up project could take minutes.
    void count_comparisons(const Field& field, const Claim& claim) {
        constexpr std::size_t most_comparisons = 2'000'000;
        throw_if_interrupted();
        for (const auto& range : claim.ranges) comparisons_ += size_of(field) * (range.clauses.size() + 1);
        if (comparisons_ > most_comparisons)
            throw Error("the lines that speak of CUDA or a framework name too many versions to compare");
    }

    std::optional<Field> with(const Field& field, const Claim& claim) {
        count_comparisons(field, claim);
        if (claim.about == Claim::About::cudnn) return with_cudnn(field, claim);
        return claim.about == Claim::About::cuda ? with_cuda(field, claim) : with_framework(field, claim);
    }

    static std::size_t size_of(const Field& field) {
        std::size_t size = field.series.size();
        for (const auto& candidates : field.frameworks) size += candidates.builds.size();
        return size;
    }

    // Says whether it changed anything.
    bool take(const Field& field, const Claim& claim) {
        const bool changes =
            size_of(field) != size_of(result_.field) || field.frameworks.size() != result_.field.frameworks.size();
        result_.field = field;
        if (changes) steps_.emplace_back(claim, field);
        return changes;
    }

    // As for an image with CUDA 11.7, and a release that has builds for 10.2, 11.3 and 11.6.
    void take_nearest_cuda(const Claim& claim) {
        if (result_.field.names_cuda) return;
        const auto wanted =
            std::ranges::find_if(start_.series, [&](const Version& series) { return claim.allows_some_of(series); });
        std::vector<Version> same_major;
        for (const auto& option : result_.field.options()) {
            if (option.cuda[0] == (*wanted)[0]) same_major.push_back(option.cuda);
        }
        if (same_major.empty()) return;
        const auto distance = [&](const Version& cuda) {
            return std::max(cuda[1], (*wanted)[1]) - std::min(cuda[1], (*wanted)[1]);
        };
        Claim nearest = claim;
        nearest.ranges = {whole_series(std::ranges::min(same_major, {}, distance))};
        if (const auto field = with_cuda(result_.field, nearest)) take(*field, claim);
    }

    void not_known(const Claim& claim) {
        const Requirement& asked = claim.statement.requirement;
        Error error = unknown_release(
            asked, claim.framework == nullptr ? std::vector<FrameworkBuild>() : all_of(*claim.framework).builds);
        for (const auto& row : knowledge_.rows("packages", "ended_package")) {
            if (!matches_any(row.texts("packages"), asked.package) || asked.range.allows_some_of(version_in(row, "to")))
                continue;
            if (std::ranges::none_of(asked.range.clauses,
                                     [&](const auto& clause) { return clause.version > version_in(row, "to"); }))
                continue;
            error = Error(fmt::format("{} ends at {}, so {} cannot be had", asked.package, row.text("to"), asked.text),
                          {by_hand(fmt::format("write {} in its place", row.text("successor")))});
        }
        result_.unknown.emplace_back(claim, error);
    }

    void lose(const Claim& claim) {
        if (!with(start_, claim)) return not_known(claim);
        if (claim.turn == Claim::Turn::last || claim.tier() == Claim::Tier::sentence) return;
        const auto winner = std::ranges::find_if(steps_, [&](const auto& step) { return !with(step.second, claim); });
        const bool is_told = !files_that_lost_.insert(claim.statement.file).second && !claim.is_firm();
        const Statement& ours = claim.statement;
        const Statement& theirs = winner == steps_.end() ? ours : winner->first.statement;
        if (theirs.file != ours.file || theirs.requirement.text != ours.requirement.text) {
            if (!is_told) result_.verdicts.push_back({claim, winner->first});
        } else if (claim.about == Claim::About::build) {
            not_known(claim);
        }
        if (claim.about == Claim::About::cuda) take_nearest_cuda(claim);
    }

    void hear(const Claim& claim) {
        if (claim.about == Claim::About::mistake) {
            const std::string& text = claim.statement.requirement.text;
            result_.unknown.emplace_back(claim, Error(fmt::format("'{}' is not a requirement", excerpt(text)),
                                                      {by_hand("write it as pip does, such as tensorflow==2.10.0")}));
        }
        if (claim.about > Claim::About::cudnn) return;
        const auto field = with(result_.field, claim);
        if (!field) return lose(claim);
        const bool is_worth_showing = claim.strength == Claim::Strength::named ||
                                      (claim.about == Claim::About::cuda && claim.is_firm() &&
                                       claim.turn == Claim::Turn::cuda && claim.rank != FileKind::lock);
        if (take(*field, claim) || is_worth_showing) result_.verdicts.push_back({claim});
    }

    const Knowledge& knowledge_;
    const Claims& claims_;
    const System& system_;
    bool compiles_;
    Field start_;
    std::map<const Value*, Candidates> all_;
    std::vector<std::pair<Claim, Field>> steps_;
    std::set<Path> files_that_lost_;
    std::size_t comparisons_ = 0;
    Narrowed result_;
};

}  // namespace

bool Field::Option::suits(const Candidates& candidates, const FrameworkBuild& build) const {
    return !candidates.shares_cuda ||
           (build.cuda == cuda && (candidates.brings_own_cuda || build.cudnn.empty() || build.cudnn[0] == cudnn));
}

std::vector<Field::Option> Field::options() const {
    std::set<std::uint32_t> cudnn_majors{0};
    for (const auto& candidates : frameworks) {
        for (const auto& build : candidates.builds)
            cudnn_majors.insert(candidates.brings_own_cuda ? 0 : build.cudnn[0]);
    }
    std::vector<Option> found;
    for (const auto& cuda : series) {
        for (const auto cudnn : cudnn_majors) {
            const Option option{cuda, cudnn};
            const auto is_served = [&](const Candidates& candidates) {
                return std::ranges::any_of(
                    candidates.builds, [&](const FrameworkBuild& build) { return option.suits(candidates, build); });
            };
            if (std::ranges::all_of(frameworks, is_served)) found.push_back(option);
        }
    }
    return found;
}

Narrowed narrow(const Knowledge& knowledge, const Claims& claims, const System& system, bool compiles) {
    return Narrower(knowledge, claims, system, compiles).result();
}

}  // namespace cudaenv
