#include "solve/frameworks_in_use.hpp"

#include "solve/frameworks.hpp"
#include "solve/users_word.hpp"

namespace cudaenv {
namespace {

// A framework that is only implied counts when none is named, and then only from the best file that has one.
Frameworks frameworks_of_files(const Constraints& constraints) {
    Frameworks used;
    const auto best = std::ranges::max_element(constraints, {}, &Constraint::use);
    for (const auto& constraint : constraints) {
        if (constraint.use == Constraint::Use::not_shown) continue;
        const bool is_as_good =
            constraint.use == best->use && (best->use == Constraint::Use::named || constraint.file == best->file);
        // Many projects leave such a framework out of their files, since it must be installed in a way of its own.
        const bool is_installed_apart =
            constraint.use == Constraint::Use::implied && constraint.rank.authority != Authority::optional_group &&
            constraint.file->kind != FileKind::lock && constraint.statement.kind != Statement::Kind::constraint &&
            constraint.rank.authority != Authority::pin &&
            asks_for_own_cuda(*constraint.framework, constraint.statement.requirement);
        if (is_as_good || is_installed_apart) used.insert(constraint.framework);
    }
    return used;
}

// The first import of one of these modules, or of a part of one; null for none.
const Import* import_of(const Program& program, const Strings& modules) {
    const auto is_one = [&](const std::string& name) {
        return std::ranges::any_of(modules, [&](const std::string& module) {
            return matches_any({module, module + ".*"}, name);
        });
    };
    const auto found = std::ranges::find_if(program.imports, [&](const Import& one) {
        return is_one(one.module) ||
               std::ranges::any_of(one.names, [&](const std::string& name) { return is_one(one.module + "." + name); });
    });
    return found == program.imports.end() ? nullptr : &*found;
}

bool lists_some_of(const Value& framework, std::initializer_list<const char*> keys, const Strings& modules) {
    Strings patterns;
    for (const char* key : keys) append(patterns, framework.texts(key));
    return std::ranges::any_of(modules, [&](const std::string& module) { return matches_any(patterns, module); });
}

bool may_load(const Value& framework, const Strings& modules) {
    return framework.flag("often_indirect") ||
           lists_some_of(framework, {"modules", "built_on_it", "may_use_it"}, modules);
}

class Chooser {
public:
    Chooser(const Knowledge& knowledge, const Project& project, const Frameworks& for_cpu, Demands& demands)
        : knowledge_(knowledge),
          project_(project),
          program_(project.program),
          for_cpu_(for_cpu),
          demands_(demands),
          used_(frameworks_of_files(demands.constraints)) {}

    void choose(const Question& question) {
        if (program_.is_python) {
            set_aside_side_matters();
            add_imported();
            Frameworks asked_for;
            for (const auto& word : question.with) asked_for.insert(framework_in(knowledge_, word));
            set_aside_unimported(asked_for);
            used_.merge(asked_for);
            used_.erase(nullptr);
        }
        for (const auto& framework : all()) {
            if (used_.contains(&framework)) add_lines_of_imports(framework);
        }
        std::erase_if(demands_.constraints, [&](const Constraint& line) {
            return line.framework != nullptr && !used_.contains(line.framework);
        });
    }

private:
    const std::vector<Value>& all() const { return knowledge_.rows("frameworks", "framework"); }

    bool is_main(const Value* framework) const {
        return !framework->flag("often_indirect") &&
               lists_some_of(*framework, {"modules", "built_on_it"}, program_.used_by_main);
    }

    bool is_always_imported(const Value& framework, std::initializer_list<const char*> keys) const {
        return std::ranges::any_of(
            keys, [&](const char* key) { return import_of(program_, framework.texts(key)) != nullptr; });
    }

    // One that only an optional group or a README names is for tests or a conversion, if the program starts with
    // another.
    void set_aside_side_matters() {
        if (std::ranges::none_of(all(), [&](const Value& one) {
                return is_always_imported(one, {"modules"}) && !one.flag("mostly_for_cpu");
            }))
            return;
        std::erase_if(used_, [&](const Value* framework) {
            return !is_always_imported(*framework, {"modules", "built_on_it", "may_use_it"}) &&
                   std::ranges::none_of(demands_.constraints, [&](const Constraint& line) {
                       return line.framework == framework &&
                              (line.rank.authority <= Authority::install_file || names_itself(line));
                   });
        });
    }

    // A command that installs the framework by its name.
    bool names_itself(const Constraint& line) const {
        return line.rank.authority != Authority::optional_group &&
               find_framework(knowledge_, line.statement.requirement.package) == line.framework;
    }

    Statement statement_of(const Import& import, const std::string& package) const {
        return {.requirement = {.text = "import " + import.module, .package = package},
                .line = import.line,
                .file = import.file};
    }

    void add_if_imported(const Value& framework, const char* key) {
        const Import* import = import_of(program_, framework.texts(key));
        if (import == nullptr || used_.contains(&framework) || for_cpu_.contains(&framework)) return;
        used_.insert(&framework);
        const Statement statement = statement_of(*import, framework.texts("packages").front());
        Constraint line = line_on_framework(framework, {}, Authority::assumption, statement);
        line.use = Constraint::Use::implied;
        line.why = fmt::format("{} is taken to be needed, because of '{}' ({})", line.package,
                               statement.requirement.text, project_.place_of(statement));
        demands_.constraints.push_back(line);
    }

    // One that is often there for the CPU, or for another package, counts only when the program has no other.
    void add_imported() {
        const auto has_main = [&] {
            return std::ranges::any_of(used_, [&](const Value* one) { return may_load(*one, program_.used_by_main); });
        };
        for (const auto& framework : all()) {
            const bool is_named = std::ranges::count(demands_.constraints, &framework, &Constraint::framework) > 0;
            if (!framework.flag("often_indirect") && !(is_named && framework.flag("often_for_cpu")))
                add_if_imported(framework, "modules");
        }
        for (const char* key : {"modules", "built_on_it"}) {
            for (const auto& framework : all()) {
                if (!has_main()) add_if_imported(framework, key);
            }
        }
    }

    void set_aside_unimported(const Frameworks& asked_for) {
        if (std::ranges::none_of(used_, [&](const Value* one) { return is_main(one); })) return;
        for (const auto& framework : all()) {
            if (!used_.contains(&framework) || asked_for.contains(&framework) ||
                may_load(framework, program_.used_by_main))
                continue;
            used_.erase(&framework);
            const bool is_idle = program_.is_complete && !may_load(framework, program_.used_anywhere);
            demands_.notes.push_back(fmt::format("{} {}", framework.text("name"),
                                                 is_idle
                                                     ? "is left out, since no file imports it"
                                                     : "does not count, since the main program does not import it"));
            for (const auto& line : is_idle ? demands_.constraints : Constraints()) {
                const std::string& name = line.statement.requirement.package;
                if (find_framework(knowledge_, name) == &framework || holds(framework.texts("same_index"), name))
                    add_once(demands_.idle, name);
            }
        }
    }

    void add_lines_of_imports(const Value& framework) {
        const Import* old = import_of(program_, framework.texts("lost_in_rewrite"));
        if (old != nullptr) {
            const VersionRange before_rewrite{{{.comparison = "<", .version = version_in(framework, "rewritten_in")}}};
            Constraint line = line_on_framework(framework, before_rewrite, Authority::assumption,
                                                statement_of(*old, framework.texts("packages").front()));
            line.why = fmt::format("'{}' ({}) is taken to mean {} {}", line.statement.requirement.text,
                                   project_.place_of(line.statement), line.package, before_rewrite.text());
            demands_.constraints.push_back(line);
        }
        for (const auto& name : framework.texts("same_index")) {
            if (!holds(program_.used_by_main, name)) continue;
            Constraint line = line_on_framework(framework, {}, Authority::assumption,
                                                {.requirement = {.text = name, .package = name}});
            line.package = name;
            demands_.constraints.push_back(line);
        }
    }

    const Knowledge& knowledge_;
    const Project& project_;
    const Program& program_;
    const Frameworks& for_cpu_;
    Demands& demands_;
    Frameworks used_;
};

}  // namespace

void keep_frameworks_in_use(const Knowledge& knowledge, const Project& project, const Question& question,
                            const Frameworks& for_cpu, Demands& demands) {
    Chooser(knowledge, project, for_cpu, demands).choose(question);
}

}  // namespace cudaenv
