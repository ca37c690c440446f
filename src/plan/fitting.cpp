#include "plan/fitting.hpp"

#include "download/transfer.hpp"
#include "platform/files.hpp"
#include "solve/frameworks.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

// conda's 1.2 stands for all of 1.2, and its builds mean nothing to pip.
std::string in_pips_spelling(const Statement& statement, const std::string& name) {
    const Requirement& asked = statement.requirement;
    if (statement.from_conda || name != asked.package) return name + asked.range.text();
    // What `pip freeze` leaves of a package that conda installed: a folder on the machine that built it.
    // Windows would log in to the server that a path names.
    const auto file = asked.address.starts_with("file:///") ? local_path(before(asked.address, "#")) : std::nullopt;
    if (file && (file->generic_string().starts_with("//") || !is_present(*file))) return name;
    // Poetry, Pipenv and pixi have spellings of their own.
    try {
        parse_requirement(asked.text);
        return plain_ascii_forms(asked.text);
    } catch (const Error&) {
        return name + asked.range.text();
    }
}

std::string_view host_of(std::string_view address) {
    return before(after(address, "://"), "/");
}

}  // namespace

const ChosenPackage* Fitter::chosen_for(const std::string& package) const {
    const auto& packages = decision_.needs.packages;
    auto found = std::ranges::find(packages, package, &ChosenPackage::name);
    const auto& frameworks = knowledge_.rows("frameworks", "framework");
    for (const char* key : {"packages", "cpu_packages"}) {
        const Value* framework = row_listing(frameworks, package, key);
        if (found == packages.end() && framework != nullptr)
            found = std::ranges::find(packages, framework->text("name"), &ChosenPackage::framework);
    }
    return found == packages.end() ? nullptr : &*found;
}

bool Fitter::disagrees(const Statement& statement) const {
    const Requirement& asked = statement.requirement;
    const ChosenPackage* chosen = chosen_for(asked.package);
    if (chosen == nullptr || chosen->name != asked.package) return false;
    const bool is_other_build = !asked.range.local.empty() && asked.range.local != after(chosen->version, "+");
    // A range takes 2.1.0rc1 for 2.1.0, and uv does not.
    const bool is_candidate = std::ranges::any_of(asked.range.clauses, [](const VersionRange::Clause& clause) {
        return clause.offset < 0 && clause.comparison.starts_with('=');
    });
    return !asked.address.empty() || is_other_build || is_candidate ||
           !asked.range.allows(Version::leading(chosen->version));
}

bool Fitter::is_replaced(const std::string& framework) const {
    return std::ranges::any_of(decision_.needs.packages, [&](const ChosenPackage& package) {
        const auto names_it = [&](const Statement& word) {
            const ChosenPackage* named = chosen_for(word.requirement.package);
            return named != nullptr && named->framework == framework;
        };
        return package.framework == framework &&
               (package.source == ChosenPackage::Source::environment || std::ranges::any_of(question_.with, names_it));
    });
}

bool Fitter::gives_way(const Requirement& asked) const {
    const bool is_tied = std::ranges::any_of(knowledge_.rows("packages", "tied_to_framework"), [&](const Value& row) {
        return matches_any(row.texts("packages"), asked.package) && is_replaced(row.text("framework"));
    });
    return is_tied || (!question_.with.empty() && std::ranges::any_of(decision_.needs.ceilings, [&](const auto& one) {
               return breaks_ceiling(asked, one);
           }));
}

std::string Fitter::requirement_for(const Statement& statement) const {
    const Requirement& asked = statement.requirement;
    if (holds(decision_.needs.idle, asked.package) || is_conda_program(statement) || lacks_toolkit(asked) ||
        asked.text.starts_with('-'))
        return "";
    if (const ChosenPackage* chosen = chosen_for(asked.package)) {
        const bool is_as_chosen = chosen->name == asked.package && !disagrees(statement) && !statement.from_conda &&
                                  chosen->source != ChosenPackage::Source::conda;
        return is_as_chosen ? in_pips_spelling(statement, asked.package) : "";
    }
    if (decision_.needs.repinned.contains(asked.package)) return decision_.needs.repinned.at(asked.package);
    // In conda's list of all packages, those that are no part of Python have no such build.
    if (statement.from_conda && !asked.range.local.empty() && !contains(asked.range.local, "py") &&
        !contains(asked.range.local, "*"))
        return "";
    std::string name = asked.package;
    for (const auto& row : knowledge_.rows("packages", "other_name")) {
        if (!matches_any(row.texts("packages"), asked.package) || (row.flag("only_conda") && !statement.from_conda))
            continue;
        // A pin of `sklearn` says nothing of scikit-learn's version.
        if (!row.has("pip") || !statement.from_conda) return row.text_or("pip");
        name = row.text("pip");
    }
    if (gives_way(asked)) return asked.package.starts_with("nvidia-") ? "" : name;
    return relaxed_.contains(name) ? relaxed_.at(name) : in_pips_spelling(statement, name);
}

bool Fitter::keeps_index(const Statement& statement) const {
    const std::string address = lower(statement.requirement.address);
    if (!statement.requirement.package.empty()) return false;
    const auto& pages = decision_.needs.wheel_pages;
    if (std::ranges::any_of(pages, [&](const auto& page) { return host_of(page.second) == host_of(address); }))
        return false;
    // A page of extensions names PyTorch's release as well, and is of use while that stays.
    const bool is_for_extensions =
        std::ranges::any_of(knowledge_.rows("packages", "built_wheels"),
                            [&](const Value& row) { return host_of(row.text("page")) == host_of(address); });
    const Value* marked = row_listing(knowledge_.rows("frameworks", "framework"), address, "index_marks");
    if (marked == nullptr) return cuda_in(address).empty() || !is_replaced("PyTorch");
    if (is_for_extensions) return !is_replaced(marked->text("name"));
    return !marked->has("index") ||
           std::ranges::count(decision_.needs.packages, marked->text("name"), &ChosenPackage::framework) == 0;
}

bool Fitter::is_conda_program(const Statement& statement) const {
    return statement.from_conda &&
           row_listing(knowledge_.rows("packages", "conda_program"), statement.requirement.package) != nullptr;
}

std::string Fitter::package_behind(const std::string& module) const {
    const auto& rows = knowledge_.rows("packages", "imported_package");
    for (const auto& row : rows) {
        if (row.has("module") && (module + ".").starts_with(row.text("module") + "."))
            return row.texts("packages").front();
    }
    const std::string name = normal_name(before(module, "."));
    const auto lists_it = [&](const Value& row) { return !row.has("module") && holds(row.texts("packages"), name); };
    return std::ranges::any_of(rows, lists_it) ? name : "";
}

bool Fitter::lacks_toolkit(const Requirement& asked) const {
    const PythonNeeds& needs = decision_.needs;
    return !decision_.compiles && holds(needs.compiled, asked.package) && !needs.wheel_pages.contains(asked.package);
}

Strings Fitter::rivals_of(const std::string& package) const {
    const Value* row = row_listing(knowledge_.rows("packages", "same_files"), package);
    Strings rivals = row == nullptr ? Strings() : row->texts("packages");
    std::erase(rivals, package);
    return rivals;
}

bool breaks_ceiling(const Requirement& asked, const std::string& ceiling) {
    const Requirement limit = parse_requirement(ceiling);
    return limit.package == asked.package && !asked.range.clauses.empty() &&
           std::ranges::any_of(asked.range.clauses, [&](const VersionRange::Clause& clause) {
               return !clause.comparison.starts_with('<') && clause.comparison != "!=" &&
                      !limit.range.allows(clause.version);
           });
}

}  // namespace cudaenv
