#include "solve/wheels.hpp"

#include "solve/frameworks.hpp"
#include "solve/held.hpp"
#include "solve/held_back.hpp"
#include "solve/named_releases.hpp"
#include "solve/release_dates.hpp"

namespace cudaenv {
namespace {

std::string pinned(const std::string& package, const Version& release, bool any_post = false) {
    return fmt::format("{}=={}{}", package, release_text(release), is_whole_release(release) && !any_post ? "" : ".*");
}

// From the user's index.
ChosenPackage plain_package(const std::string& name, const Version& release, bool any_post = false) {
    const Version whole = is_whole_release(release) && release.size() < 3 ? padded(release).first(3) : release;
    const std::string requirement = pinned(name, whole, any_post);
    return {.name = leading_name(name),
            .version = release_text(whole),
            .requirement = requirement,
            .replacing = requirement};
}

// With the .postN that the project's line names, if any.
Version release_as_asked(const PackageOptions& package, const Candidate& build) {
    const VersionRange range = package.named_by.requirement.range.with_posts();
    for (const auto& clause : range.clauses) {
        const Version& asked = clause.version;
        if (clause.comparison.starts_with('=') && asked[4] > 0 && padded(asked.first(4)) == padded(build.version))
            return asked;
    }
    return build.version;
}

class WheelFinder {
public:
    WheelFinder(const Knowledge& knowledge, const Resolution& resolution, const Question& question, const Picks& chosen,
                std::size_t framework)
        : knowledge_(knowledge),
          resolution_(resolution),
          question_(question),
          chosen_(chosen),
          framework_(framework),
          package_(resolution.packages[framework]),
          build_(resolution.in(chosen, framework)) {}

    Wheels find() {
        const ReleaseDates dates(knowledge_, package_.name);
        // The tables have no day for a release that is newer than all of theirs.
        if (!dates.of_newest(between(build_.version, {})).empty()) wheels_.released = dates.about(build_.version);
        if (package_.named_by.from_conda) {
            add_from_conda();
        } else if (build_.row->has("package")) {
            add_other_build();
        } else if (!build_.row->flag("only_if_named") && !build_.row->flag("no_command")) {
            add_from_pip();
        }
        if (package_.is_held) keep_what_is_held();
        for (auto* packages : {&wheels_.packages, &wheels_.if_needed}) {
            for (auto& one : *packages) one.framework = package_.name;
        }
        for (const Value* row : rows("framework_ceiling", package_.name)) {
            if (build_.is_in(*row))
                add_once(row->flag("to_build") ? wheels_.ceilings_to_build : wheels_.ceilings,
                         row->text("requirement"));
        }
        if (const std::string cudnn = cudnn_ceiling(build_); !cudnn.empty()) wheels_.ceilings.push_back(cudnn);
        return wheels_;
    }

private:
    Rows rows(const char* table, const std::string& name) const {
        return rows_about(knowledge_, table, name, question_.platform);
    }

    const Value* spelling() const {
        const Rows all = rows("pip_name", package_.name);
        const auto found = std::ranges::find_if(all, [&](const Value* row) {
            return build_.is_in(*row) && build_.cuda >= version_in(*row, "least_cuda") &&
                   (!row->flag("only_if_named") || row->text("name") == package_.named_by.requirement.package);
        });
        return found == all.end() ? nullptr : *found;
    }

    std::string name_in(const Value& row) const {
        return pip_name_for(row.text(build_.brings_own_cuda && row.has("with_own_cuda") ? "with_own_cuda" : "name"),
                            build_.cuda);
    }

    void add_from_conda() {
        const Value* row = spelling();
        wheels_.packages = {
            plain_package(row == nullptr ? package_.named_by.requirement.package : name_in(*row), build_.version)};
        for (const auto other : resolution_.from_same_index(chosen_, framework_)) {
            const Candidate& release = resolution_.in(chosen_, other);
            const bool is_in_conda_file =
                std::ranges::any_of(resolution_.demands.constraints, [&](const Constraint& line) {
                    return line.package == resolution_.packages[other].name && line.statement.from_conda;
                });
            if (release.is_known && is_in_conda_file)
                wheels_.packages.push_back(plain_package(resolution_.packages[other].name, release.version));
        }
        for (auto& one : wheels_.packages) {
            one.source = ChosenPackage::Source::conda;
            one.replacing.clear();
        }
    }

    void add_other_build() {
        const Value& row = *build_.row;
        const std::string version = row.text("release") + "+" + row.text("local");
        const std::string requirement = row.text("package") + "==" + version;
        wheels_.packages = {{.name = row.text("package"),
                             .version = version,
                             .requirement = requirement,
                             .index = row.text("index"),
                             .replacing = requirement}};
        wheels_.pip_options = " --extra-index-url " + row.text("index");
        wheels_.released = row.text("date");
    }

    // A companion that the environment lacks is still to be installed.
    void keep_what_is_held() {
        wheels_.packages.resize(std::max<std::size_t>(wheels_.packages.size(), 1));
        wheels_.packages.front().name = package_.named_by.requirement.package;
        for (auto* packages : {&wheels_.packages, &wheels_.if_needed}) {
            for (auto& one : *packages) {
                const std::string version = held_version(question_.environment, one.name);
                const bool is_of_build =
                    &one == wheels_.packages.data() || holds(package_.framework->texts("same_index"), one.name);
                if (is_of_build && !version.empty())
                    one = {.name = one.name,
                           .version = version,
                           .requirement = fmt::format("{}=={}", one.name, version),
                           .source = ChosenPackage::Source::environment};
            }
        }
    }

    void add_from_pip() {
        const Value* row = spelling();
        const Version release = release_as_asked(package_, build_);
        const std::string& asked = package_.named_by.requirement.package;
        if (row == nullptr) {
            // Its name does not pick a build, so there is only the release to hold.
            if (!build_.is_plain || !rows("pip_name", package_.name).empty() ||
                asked != package_.framework->texts("packages").front())
                return;
            wheels_.packages = {plain_package(asked, release)};
            wheels_.packages.front().replacing.clear();
            return;
        }
        if (package_.framework->has("index")) {
            add_from_makers_index(*row, release);
        } else if (release[4] == 0 && row->has("release")) {
            wheels_.packages = {plain_package(name_in(*row), release_in(*row, "release"))};
        } else {
            wheels_.packages = {plain_package(name_in(*row), release, row->flag("any_post") && release[4] == 0)};
        }
        add_held_back();
    }

    // Whether the user's index has this very build, and no lock names the one with a local version.
    bool is_on_users_index() const {
        const auto is_listed = [&](const Value* row) {
            return padded(version_in(*row, "version")) == padded(build_.version) &&
                   (row->has("date") || !is_doubtful(*row));
        };
        const auto locks_build = [&](const Constraint& line) {
            return line.package == package_.name && line.on == Condition::On::build &&
                   line.file->kind == FileKind::lock && !line.statement.file.empty() &&
                   !line.statement.requirement.range.local.empty() && package_.meets(build_, line);
        };
        return is_plain_with_cuda() && !build_.row->flag("on_trust") &&
               std::ranges::any_of(rows("framework_release", package_.name), is_listed) &&
               std::ranges::none_of(resolution_.demands.constraints, locks_build);
    }

    bool is_plain_with_cuda() const {
        return build_.is_plain && !plain_wheel_is_cpu(knowledge_, package_.name, question_.platform, build_.version);
    }

    // For a release that has this build. pip leaves an installed build of the same release in place, unless the
    // requirement names another.
    ChosenPackage of_this_build(const std::string& name, const Version& release) const {
        ChosenPackage made = plain_package(name, release);
        const bool is_marked = is_whole_release(release) && !build_.row->flag("unmarked");
        const std::string local = pip_name_for("+cu{major}{minor}", build_.cuda);
        if (is_whole_release(release))
            made.replacing = is_marked ? made.requirement + local : name + "===" + made.version;
        if (is_on_users_index()) return made;
        made.index = index_;
        if (is_marked) {
            made.version += local;
            made.requirement += local;
        }
        return made;
    }

    // For a package of `same_index`: the newest of those releases that is known to go with this build.
    std::optional<ChosenPackage> companion(const std::string& name,
                                           const std::vector<const Candidate*>& releases) const {
        const Rows spellings = rows("pip_name", name);
        for (const Candidate* release : releases) {
            const VersionRange needs = framework_range(*release->row);
            if (!needs.allows(build_.version) || !is_whole_release(release->version)) continue;
            const Value* row = first_covering(spellings, release->version);
            if (row == nullptr ? needs.has_ceiling() : holds(versions_in(*row, "builds"), build_.cuda))
                return of_this_build(name, release->version);
            if (row != nullptr && builds_served_from_users_index(*row).allows(build_.cuda))
                return plain_package(name, release->version);
        }
        return std::nullopt;
    }

    void add_if_needed(const std::string& name) {
        if (std::ranges::count(wheels_.packages, name, &ChosenPackage::name) > 0) return;
        Rows known = dependent_rows(knowledge_, name);
        std::ranges::reverse(known);
        for (const Value* row : known) {
            const Candidate release{.version = release_in(*row, "to"), .row = row};
            if (const auto found = companion(name, {&release})) return wheels_.if_needed.push_back(*found);
        }
    }

    void add_from_makers_index(const Value& row, const Version& release) {
        const bool has_mirror = package_.framework->flag("index_picks_build") && !question_.torch_index.empty();
        index_ = has_mirror ? question_.torch_index : package_.framework->text("index");
        index_ += (index_.ends_with('/') ? "" : "/") + row.text_or("below_index") +
                  pip_name_for("cu{major}{minor}", build_.cuda);
        wheels_.packages = {of_this_build(name_in(row), release)};
        bool names_each_build = contains(wheels_.packages.front().replacing, "+");
        for (const auto other : resolution_.from_same_index(chosen_, framework_)) {
            const PackageOptions& beside = resolution_.packages[other];
            const auto found = companion(beside.name, allowed_releases(resolution_, chosen_, other));
            const std::string as_asked = beside.name + beside.named_by.requirement.range.with_posts().text();
            wheels_.packages.push_back(found.value_or(ChosenPackage{.name = beside.name, .replacing = as_asked}));
            names_each_build = names_each_build && found;
        }
        for (const auto& name : package_.framework->texts("same_index")) add_if_needed(name);
        // The user's index must then be left out, since it has another build that would meet a requirement. But the
        // framework's own may lack some package.
        is_ambiguous_ = !names_each_build && !is_plain_with_cuda();
        const bool is_alone = is_ambiguous_ && !(row.flag("needs_users_index") && build_.is_plain);
        wheels_.pip_options =
            fmt::format(" --{} {}{}", is_alone ? "index-url" : "extra-index-url",
                        contains(index_, "://") ? index_ : as_typed(index_), is_ambiguous_ ? " --force-reinstall" : "");
    }

    void add_held_back() {
        // The tables list its releases for that platform. Elsewhere pip may have to go further back.
        const bool is_listed = question_.system() == linux_system && processor_of(question_.platform) == "x86_64";
        for (std::size_t at = 0; at < resolution_.packages.size(); ++at) {
            const Version release = release_to_hold(resolution_, chosen_, framework_, at);
            if (release.empty()) continue;
            const std::string& name = resolution_.packages[at].name;
            if (!resolution_.demands.day.empty())
                wheels_.released = std::max(wheels_.released, resolution_.in(chosen_, at).row->text_or("date"));
            ChosenPackage& held = wheels_.packages.emplace_back(plain_package(name, release));
            if (!is_listed) held.requirement = fmt::format("{}<={}", name, held.version);
            held.replacing = is_ambiguous_ ? "" : held.requirement;
        }
    }

    const Knowledge& knowledge_;
    const Resolution& resolution_;
    const Question& question_;
    const Picks& chosen_;
    std::size_t framework_;
    const PackageOptions& package_;
    const Candidate& build_;
    std::string index_;
    bool is_ambiguous_ = false;
    Wheels wheels_;
};

}  // namespace

Wheels wheels_for(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                  const Picks& chosen, std::size_t framework) {
    return WheelFinder(knowledge, resolution, question, chosen, framework).find();
}

std::string Wheels::pip_command() const {
    if (packages.empty() || packages.front().replacing.empty()) return "";
    Strings requirements;
    for (const auto& package : packages) {
        if (!package.replacing.empty()) requirements.push_back(package.replacing);
    }
    append(requirements, ceilings);
    return pip_install(requirements) + pip_options;
}

std::string pip_install(const Strings& requirements) {
    std::string command = "pip install";
    for (const auto& requirement : requirements) command += fmt::format(" \"{}\"", requirement);
    return command;
}

std::string cudnn_ceiling(const Candidate& build) {
    return build.cudnn_below.empty() ? "" : fmt::format("nvidia-cudnn-cu{}<{}", build.cuda[0], build.cudnn_below);
}

}  // namespace cudaenv
