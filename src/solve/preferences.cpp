#include "solve/preferences.hpp"

#include "solve/cuda_options.hpp"
#include "solve/frameworks.hpp"

namespace cudaenv {
namespace {

// A kept line that holds the framework, or a package that needs it, to some releases; null for none.
const Constraint* line_with_ceiling(const Resolution& resolution, const PackageOptions& package) {
    for (const auto rule : resolution.outcome.kept) {
        const Constraint* line = resolution.reasons[rule].line;
        if (line != nullptr && line->framework == package.framework && line->on == Condition::On::release &&
            line->range.has_ceiling() && line->rank.authority != Authority::wish)
            return line;
    }
    return nullptr;
}

// It is worth the next series of the framework, and no more: code for an earlier GPU of the same major runs too.
void prefer_nvcc_for_gpu(const Knowledge& knowledge, const Question& question, Resolution& resolution,
                         std::size_t framework) {
    const PackageOptions& package = resolution.packages[framework];
    const Candidate& chosen = resolution.in(resolution.answer(), framework);
    const Constraint* limit = line_with_ceiling(resolution, package);
    if (builds_for_each_gpu(knowledge, chosen.cuda, question.driver) ||
        (limit != nullptr && limit->from != Constraint::From::user))
        return;
    const Version series = chosen.version.first(2);
    Version next{last_release};
    for (const auto& other : package.candidates) {
        if (other.version.first(2) > series) next = std::min(next, other.version.first(2));
    }
    CandidateSet wanted = package.meeting({.range = between(series, next)});
    for (std::size_t at = 0; at < package.candidates.size(); ++at)
        wanted[at] = wanted[at] && builds_for_each_gpu(knowledge, package.candidates[at].cuda, question.driver);
    resolution.prefer({{framework, wanted}});
}

// Whether nothing but the framework's own build hangs on this line, as another package's build or page would.
bool names_only_build(const Knowledge& knowledge, const Constraint& line, const Value& framework) {
    const Requirement& asked = line.statement.requirement;
    if (line.rank.authority < Authority::image_command || line.rank.topic == Rank::Topic::hint) return false;
    if (!asked.address.empty() && line.statement.kind != Statement::Kind::image)
        return contains(asked.address, after(framework.text("index"), "://"));
    return asked.package.empty() || line.package == cuda_package ||
           holds(framework.texts("same_index"), asked.package) ||
           find_framework(knowledge, asked.package) == &framework;
}

// A README's or an image's CUDA was that of its author's driver.
void prefer_plain_build(const Knowledge& knowledge, const Question& question, Resolution& resolution,
                        std::size_t framework) {
    const PackageOptions& package = resolution.packages[framework];
    const Candidate& chosen = resolution.in(resolution.answer(), framework);
    const auto has_makers_wheels = [&](const Statement& extension) {
        return row_listing(knowledge.rows("packages", "built_wheels"), extension.requirement.package) != nullptr;
    };
    if (chosen.is_plain || !package.framework->has("index") || package.named_by.from_conda ||
        std::ranges::any_of(resolution.demands.extensions, has_makers_wheels) ||
        plain_wheel_is_cpu(knowledge, package.name, question.platform, chosen.version))
        return;
    RuleList dropped;
    // Code that is compiled was written for that major. An image's dates a project that names no release.
    bool keeps_major = resolution.demands.compiles;
    for (std::size_t rule = 0; rule < resolution.reasons.size(); ++rule) {
        const Constraint* line = resolution.reasons[rule].line;
        if (line == nullptr || (line->package != cuda_package && line->on != Condition::On::build)) continue;
        if (!names_only_build(knowledge, *line, *package.framework)) return;
        dropped.push_back(rule);
        if (line->rank.authority == Authority::base_image && line_with_ceiling(resolution, package) == nullptr)
            keeps_major = true;
    }
    CandidateSet plain =
        package.meeting({.range = exactly(chosen.version)}) & package.meeting({.on = Condition::On::plain_build});
    for (std::size_t at = 0; at < package.candidates.size() && keeps_major; ++at) {
        const Version& cuda = package.candidates[at].cuda;
        plain[at] = plain[at] && cuda[0] == chosen.cuda[0] && builds_for_each_gpu(knowledge, cuda, question.driver);
    }
    if (dropped.empty() || !resolution.prefer({{framework, plain}}, dropped)) return;
    resolution.demands.notes.push_back(
        fmt::format("the project points to CUDA {}, but PyPI's own build of {} runs on this GPU", chosen.cuda,
                    package.title(chosen)));
}

}  // namespace

void prefer_easier_build(const Knowledge& knowledge, const Question& question, Resolution& resolution) {
    const auto frameworks = resolution.frameworks(resolution.answer());
    if (frameworks.empty() || question.driver.gpus.empty() || resolution.badness(resolution.answer()) > 0) return;
    const bool is_as_written = resolution.as_written == resolution.answer();
    if (frameworks.size() == 1 && is_as_written)
        prefer_plain_build(knowledge, question, resolution, frameworks.front());
    if (resolution.demands.compiles) prefer_nvcc_for_gpu(knowledge, question, resolution, frameworks.front());
    if (is_as_written) resolution.as_written = resolution.answer();
}

}  // namespace cudaenv
