#include "solve/claims.hpp"

#include "knowledge/hardware.hpp"
#include "platform/host.hpp"
#include "solve/builds.hpp"

namespace cudaenv {
namespace {

using Kind = Statement::Kind;

class Interpreter {
public:
    Interpreter(const Knowledge& knowledge, const Statement& statement, const Claim& like)
        : knowledge_(knowledge), statement_(statement), asked_(statement.requirement), like_(like) {
        if (statement.kind == Kind::requirement || statement.kind == Kind::constraint ||
            statement.kind == Kind::mention)
            read_package();
        if (statement.kind == Kind::index || statement.kind == Kind::only_index) read_index();
        if (statement.kind == Kind::image) read_image();
        if (statement.kind == Kind::architecture) read_architecture();
        if (statement.kind == Kind::compiles) add(Claim::About::compiles, Claim::Turn::last);
        if (statement.kind != Kind::unreadable) return;
        const Value* framework = find_framework(knowledge, asked_.package);
        if (framework != nullptr && !is_for_cpu(*framework))
            add_about(*framework, Claim::About::mistake, {}, strength_of(*framework));
    }

    const Claims& claims() const { return claims_; }

private:
    const std::vector<Value>& rows(const std::string& table) const { return knowledge_.rows("packages", table); }

    Claim& add(Claim::About about, Claim::Turn turn, std::vector<VersionRange> ranges = {}) {
        Claim& claim = claims_.emplace_back(like_);
        claim.about = about;
        claim.turn = turn;
        claim.ranges = std::move(ranges);
        claim.statement = statement_;
        return claim;
    }

    Claim& add_about(const Value& framework, Claim::About about, std::vector<VersionRange> ranges,
                     Claim::Strength strength) {
        Claim& claim = add(about, statement_.from_conda ? Claim::Turn::conda_framework : Claim::Turn::pip_framework,
                           std::move(ranges));
        claim.framework = &framework;
        const bool only_implies =
            !like_.is_firm() || like_.rank == FileKind::lock || statement_.kind == Kind::constraint;
        claim.strength = only_implies ? std::min(strength, Claim::Strength::implied) : strength;
        if (statement_.kind == Kind::mention) claim.strength = std::min(strength, Claim::Strength::may_be_for_cpu);
        return claim;
    }

    void add_cuda(const Version& cuda, Claim::Turn turn) {
        if (!cuda.empty()) add(Claim::About::cuda, turn, {whole_series(cuda.first(2))});
    }

    void add_build(const Value& framework, const Version& cuda) {
        if (statement_.from_conda) return add_cuda(cuda, Claim::Turn::cuda);
        if (!cuda.empty()) add_about(framework, Claim::About::build, {whole_series(cuda)}, Claim::Strength::none);
    }

    bool is_typed() const { return statement_.file.empty(); }

    bool is_for_cpu(const Value& framework) const {
        const bool is_cpu_package = matches_any(framework.texts("cpu_packages"), asked_.package);
        return asked_.is_without_cuda() || (is_cpu_package && !(statement_.from_conda && !asked_.cuda().empty()));
    }

    Claim::Strength strength_of(const Value& framework) const {
        const bool names_cuda = contains(asked_.package + asked_.range.local + join(asked_.extras, ","), "cu");
        if (names_cuda || is_typed()) return Claim::Strength::named;
        if (framework.flag("mostly_for_cpu")) return Claim::Strength::none;
        return framework.flag("often_for_cpu") ? Claim::Strength::may_be_for_cpu : Claim::Strength::named;
    }

    void read_package() {
        for (const auto& row : rows("built_from_source")) {
            const bool is_wheel = contains(asked_.address, ".whl") || !asked_.cuda().empty() || statement_.from_conda;
            const bool is_needed =
                statement_.kind == Kind::requirement && !(!like_.is_firm() && row.flag("often_optional"));
            const bool is_source = !row.flag("only_by_address") || !asked_.address.empty();
            if (matches_any(row.texts("packages"), asked_.package) && !is_wheel && is_needed && is_source)
                add(Claim::About::compiles, Claim::Turn::last);
        }
        if (const Value* framework = find_framework(knowledge_, asked_.package)) return read_framework(*framework);
        if (read_dependent() || read_cuda_package()) return;
        // Such as spconv-cu118. NVIDIA's own wheels of one major may be mixed, and so say little.
        if (!asked_.package.starts_with("nvidia-") && like_.rank != FileKind::lock)
            add_cuda(asked_.cuda(), Claim::Turn::hint);
    }

    void read_framework(const Value& framework) {
        if (is_for_cpu(framework)) {
            add_about(framework, Claim::About::cpu_only, {}, Claim::Strength::none);
            return;
        }
        VersionRange range = asked_.range;
        if (matches_any(framework.texts("versioned_apart"), asked_.package)) range = {};
        for (const auto& row : rows("ended_package")) {
            if (matches_any(row.texts("packages"), asked_.package) && !statement_.from_conda)
                range.clauses.push_back({.comparison = "<=", .version = end_of(version_in(row, "to"))});
        }
        add_about(framework, Claim::About::release, {range}, strength_of(framework));
        add_build(framework, asked_.cuda());
        const bool locks_plain = like_.rank == FileKind::lock && !statement_.from_conda && asked_.range.local.empty();
        if (locks_plain && framework.flag("index_picks_build"))
            add_about(framework, Claim::About::build, {}, Claim::Strength::none);
        // As in +cuda11.cudnn86, which is 8.6, and cudnn805, which is 8.0.5.
        const std::string cudnn =
            Version::leading(after(asked_.range.local + join(asked_.extras, ","), "cudnn")).first(1).text();
        if (cudnn.size() > 1 && !statement_.from_conda)
            add(Claim::About::cudnn, Claim::Turn::hint,
                {whole_series(Version::leading(fmt::format("{}.{}", cudnn[0], cudnn[1])))});

        const Version rewrite = version_in(framework, "rewritten_in");
        const auto is_older_floor = [&](const VersionRange::Clause& clause) {
            return clause.comparison.starts_with('>') && clause.version < rewrite;
        };
        if (!is_typed() && !asked_.range.has_ceiling() && std::ranges::any_of(asked_.range.clauses, is_older_floor)) {
            const VersionRange older{{{.comparison = "<", .version = rewrite}}};
            add_about(framework, Claim::About::release, {older}, Claim::Strength::none).turn = Claim::Turn::last;
        }
    }

    bool read_dependent() {
        const Value* framework = nullptr;
        std::vector<VersionRange> releases;
        std::vector<VersionRange> builds;
        for (const auto& row : rows("dependent")) {
            if (row.text("package") != asked_.package) continue;
            framework = framework_named(knowledge_, row.text("framework"));
            const auto meets = [&](const VersionRange::Clause& clause) {
                return row_covers(row, {clause.version[0], clause.version[1], clause.version[2]}) &&
                       asked_.range.allows(clause.version);
            };
            if (!row.has("needs") || !asked_.range.has_ceiling()) continue;
            if (!std::ranges::any_of(asked_.range.clauses, meets) &&
                !asked_.range.allows(end_of(version_in(row, "to"))))
                continue;
            releases.push_back(parse_pip_range(row.text("needs")).value_or(VersionRange()));
            builds.push_back(whole_series(version_in(row, "cuda").first(1)));
            builds.back().clauses.push_back({.comparison = ">=", .version = version_in(row, "least_cuda")});
        }
        if (framework == nullptr || asked_.is_without_cuda()) return framework != nullptr;
        const bool narrows = !releases.empty();
        if (!narrows) releases.emplace_back();
        Claim& claim = add_about(*framework, Claim::About::release, releases,
                                 narrows || is_typed() ? Claim::Strength::named : Claim::Strength::implied);
        claim.turn = std::max(claim.turn, narrows ? Claim::Turn::index : Claim::Turn::hint);
        add_build(*framework, asked_.cuda());
        if (narrows && asked_.cuda().empty() && !statement_.from_conda)
            add_about(*framework, Claim::About::build, builds, Claim::Strength::none).turn = Claim::Turn::hint;
        return true;
    }

    bool read_cuda_package() {
        for (const auto& row : rows("cuda_package")) {
            if (!matches_any(row.texts("packages"), asked_.package)) continue;
            const std::string& gives = row.text("gives");
            VersionRange range = asked_.range;
            if (gives == "cudnn") add(Claim::About::cudnn, Claim::Turn::hint, {range});
            if (gives == "no cuda")
                add_about(*framework_named(knowledge_, row.text("framework")), Claim::About::cpu_only, {}, {});
            if (gives == "cuda by name") range = {};
            if (const Version named = cuda_in(asked_.package); !named.empty())
                append(range.clauses, whole_series(named).clauses);
            if (gives.starts_with("cuda") && !range.clauses.empty())
                add(Claim::About::cuda, Claim::Turn::cuda, {range});
            return true;
        }
        return false;
    }

    const Value* framework_of_package() const {
        for (const auto& row : rows("dependent")) {
            if (row.text("package") == asked_.package) return framework_named(knowledge_, row.text("framework"));
        }
        return find_framework(knowledge_, asked_.package);
    }

    void read_index() {
        const std::string address = lower(asked_.address);
        const auto& frameworks = knowledge_.rows("frameworks", "framework");
        auto marked = std::ranges::find_if(
            frameworks, [&](const Value& row) { return matches_any(row.texts("index_marks"), address); });
        const auto strength = marked == frameworks.end() ? Claim::Strength::none : Claim::Strength::may_be_for_cpu;
        if (marked == frameworks.end())
            marked = std::ranges::find_if(frameworks, [](const Value& row) { return row.flag("index_picks_build"); });
        const Value* framework = asked_.package.empty() ? &*marked : framework_of_package();
        if (framework == nullptr) return;
        if (const Version cuda = cuda_in(address); !cuda.empty()) {
            add_about(*framework, Claim::About::build, {whole_series(cuda)}, strength).turn = Claim::Turn::index;
        } else if (names_other_hardware(address) && (statement_.kind == Kind::only_index || !asked_.package.empty())) {
            add_about(*framework, Claim::About::cpu_only, {}, Claim::Strength::none);
        }
    }

    void read_architecture() {
        const auto known = find_architecture(knowledge_, Version::leading(asked_.text));
        if (!known || known->last_toolkit.empty()) return;
        const VersionRange still_builds{{{.comparison = "<=", .version = end_of(known->last_toolkit)}}};
        add(Claim::About::cuda, Claim::Turn::last, {still_builds}).statement.requirement.text =
            "builds for compute capability " + asked_.text;
    }

    void read_image() {
        const std::string image = lower(before(asked_.text, "@"));
        const std::string name = image.substr(0, image.rfind(':'));
        const std::string tag = image.substr(name.size());
        const Version leading = Version::leading(after(tag, ":"));
        Version cuda = cuda_in(tag);
        for (const auto& row : rows("image")) {
            if (!matches_any(row.texts("names"), name) || names_other_hardware(tag)) continue;
            const std::string& tag_is = row.text("tag");
            if (tag_is == "cuda") cuda = leading;
            for (const auto& month : rows("monthly_image")) {
                if (tag_is == "month" && leading.size() > 1 && row_covers(month, leading))
                    cuda = version_in(month, "cuda");
            }
            if (const Value* framework = framework_named(knowledge_, row.text_or("framework", ""))) {
                add_about(*framework, Claim::About::release, {whole_series(tag_is == "release" ? leading : Version())},
                          Claim::Strength::implied);
            }
            break;
        }
        add_cuda(cuda, Claim::Turn::cuda);
        if (const Version cudnn = Version::leading(after(tag, "cudnn")); !cudnn.empty())
            add(Claim::About::cudnn, Claim::Turn::hint, {whole_series(cudnn)});
    }

    const Knowledge& knowledge_;
    const Statement& statement_;
    const Requirement& asked_;
    const Claim& like_;
    Claims claims_;
};

}  // namespace

Claim::Tier Claim::tier() const {
    if (statement.kind == Statement::Kind::mention || statement.kind == Statement::Kind::architecture)
        return Tier::sentence;
    if (statement.kind == Statement::Kind::image && about != About::cudnn) return Tier::base_image;
    if (rank >= FileKind::image) return rank == FileKind::image ? Tier::image_command : Tier::readme_command;
    return is_optional ? Tier::optional_group : Tier::installs_project;
}

bool Claim::allows(const Version& release) const {
    return std::ranges::any_of(ranges, [&](const VersionRange& range) { return range.allows(release); });
}

bool Claim::allows_some_of(const Version& series) const {
    return std::ranges::any_of(ranges, [&](const VersionRange& range) { return range.allows_some_of(series); });
}

Claims claims_in(const Knowledge& knowledge, const Statement& statement, const Claim& like) {
    throw_if_interrupted();
    return Interpreter(knowledge, statement, like).claims();
}

bool brings_own_cuda(const Value& framework, const Requirement& requirement) {
    return framework.flag("own_cuda") || std::ranges::any_of(requirement.extras, [&](const std::string& extra) {
               return matches_any(framework.texts("own_cuda_extras"), extra);
           });
}

}  // namespace cudaenv
