#include "select/build_settings.hpp"
#include "core/applied.hpp"
#include "discover/compilers.hpp"
#include "knowledge/hardware.hpp"
#include "knowledge/releases.hpp"
#include "platform/files.hpp"
#include "select/toolset_choice.hpp"

namespace cudaenv {
namespace {

Error cannot_build_for(const Context& context, const Toolkit& toolkit, const Version& capability) {
    const auto known = find_architecture(context.knowledge(), capability);
    if (!known || known->capability != capability)
        return Error(fmt::format("no GPU architecture {} is known", capability),
                     {by_running("cudaenv gpus", "to see those here"),
                      by_hand("add an [[architecture]] row to a file in registry.d")});
    Strings able;
    for (const auto& other : context.catalog().toolkits) {
        if (can_build_for(context.knowledge(), other.version, capability)) able.push_back(other.name);
    }
    return Error(fmt::format("CUDA {} cannot build for architecture {}", toolkit.version.first(2), capability),
                 {by_hand(fmt::format("select {}, or take {} out of arch", known->toolkits(), capability))},
                 {"registered toolkits that can: " + (able.empty() ? "none" : join(able, ", "))});
}

}  // namespace

std::vector<StoredGcc> stored_compilers(const Store& store) {
    std::vector<StoredGcc> found;
    for (const auto& marker : find_paths(store.compilers(), fmt::format("gcc-*/{}", compiler_marker))) {
        const Path folder = marker.parent_path();
        found.push_back(
            {Version::leading(after(name_of(folder), "-")), folder, below(folder, read_file(marker).value_or(""))});
    }
    std::ranges::stable_sort(found, {}, &StoredGcc::version);
    return found;
}

std::optional<Path> find_stored_gcc(const Context& context, std::uint64_t oldest, std::uint64_t newest) {
    auto all = context.site() ? stored_compilers(*context.site()) : std::vector<StoredGcc>();
    append(all, stored_compilers(context.store()));
    std::map<Version, Path> found;
    for (const auto& [version, folder, program] : all) {
        if (version[0] >= oldest && version[0] <= newest && is_executable(program)) found[version] = program;
    }
    return found.empty() ? std::nullopt : std::optional(found.rbegin()->second);
}

std::optional<Path> find_gcc(const Context& context, const Version& major, const Path& toolkits_own) {
    if (auto stored = find_stored_gcc(context, major[0], major[0])) return stored;
    const Variables variables = without_plan(context.variables());
    Paths programs = installed_compilers(variables, {});
    if (!toolkits_own.empty()) programs.insert(programs.begin(), toolkits_own);
    for (const auto& program : programs) {
        const auto numbered = Version::parse(after(name_of(program), "++-"));
        if (!program.is_absolute() || (numbered && !numbered->starts_with(major))) continue;
        const auto compiler = identify_compiler(program, variables);
        if (compiler && compiler->family == CompilerFamily::gcc && compiler->version == major[0]) return program;
    }
    return std::nullopt;
}

Path host_compiler_of(const Context& context, const Selection& selection) {
    const Toolkit& toolkit = *selection.toolkit;
    const Choice& choice = selection.request.choice;
    if (named_compiler(choice).empty()) return toolkit.host_compiler;
    if (on_windows) {
        const ToolsetNeed need = toolset_need(context, toolkit, choice);
        // The answer is remembered for every shell, so this one's PATH has no say.
        if (const auto toolset = find_toolset(context, need, {})) return toolset->compiler;
        throw Error(no_fitting_toolset(context, need), exit_status::failed);
    }
    const Version& major = choice.gcc;
    if (auto program = find_gcc(context, major, toolkit.host_compiler)) return *program;
    throw Error(fmt::format("GCC {} is not on PATH or in the store", major),
                {by_running(fmt::format("cudaenv install {} --with gcc={}", toolkit.name, major), "to get it")});
}

bool can_build_for(const Knowledge& knowledge, const Version& toolkit, const Version& capability) {
    // A toolkit that is newer than the registry may know more than it does.
    const auto known = find_architecture(knowledge, capability);
    if (!known || known->capability != capability) return toolkit.first(2) > known_series(knowledge).back();
    return toolkit.within(known->first_toolkit, known->last_toolkit) || known->doubtful;
}

Assignments architecture_variables(const Context& context, const Selection& selection) {
    const Strings& architectures = selection.request.choice.architectures;
    Assignments values;
    if (architectures.empty()) return values;
    Version oldest = Version::leading(architectures.front());
    for (const auto& name : architectures) {
        const Version capability = Version::leading(name);
        oldest = std::min(oldest, capability);
        if (!can_build_for(context.knowledge(), selection.toolkit->version, capability))
            throw cannot_build_for(context, *selection.toolkit, capability);
    }
    for (const auto& row : context.knowledge().rows("architectures", "architecture_variable")) {
        if (!is_valid_name(row.text("name"))) throw row.mistake("this is not the name of a variable");
        Strings words;
        for (const auto& name : row.flag("only_oldest") ? Strings{oldest.text()} : architectures)
            words.push_back(
                replace_all(replace_all(row.text("form"), "{dotted}", name), "{joined}", replace_all(name, ".", "")));
        if (std::ranges::count(values, row.text("name"), &Assignment::first) == 0)
            values.emplace_back(row.text("name"), join(words, row.text_or("separator")));
    }
    return values;
}

}  // namespace cudaenv
