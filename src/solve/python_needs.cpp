#include "solve/python_needs.hpp"

#include "knowledge/hardware.hpp"
#include "solve/built_wheels.hpp"
#include "solve/frameworks.hpp"
#include "solve/wheels.hpp"

namespace cudaenv {
namespace {

// That of the framework which extensions are compiled against; null when it is not installed.
const Candidate* build_for_extensions(const Resolution& resolution) {
    for (const auto framework : resolution.frameworks(resolution.answer())) {
        if (resolution.packages[framework].framework->flag("index_picks_build"))
            return &resolution.in(resolution.answer(), framework);
    }
    return nullptr;
}

// A requirement with a limit takes the place of the bare name.
void add_tool(Strings& tools, const std::string& tool) {
    const std::string name = leading_name(tool);
    if (tool != name) std::erase(tools, name);
    if (tool != name || std::ranges::count(tools, name, leading_name) == 0) add_once(tools, tool);
}

Strings tools_to_build(const Knowledge& knowledge, const Resolution& resolution, const Strings& ceilings) {
    Strings tools{"setuptools", "wheel", "ninja"};
    if (!resolution.frameworks(resolution.answer()).empty()) tools.emplace_back("numpy");
    for (const auto& statement : resolution.demands.extensions) {
        const Value* row = row_listing(knowledge.rows("packages", "built_from_source"), statement.requirement.package);
        for (const auto& tool : row == nullptr ? Strings() : row->texts("build_tools")) add_tool(tools, tool);
    }
    for (const auto& ceiling : ceilings) {
        if (std::ranges::count(tools, leading_name(ceiling), leading_name) > 0) add_tool(tools, ceiling);
    }
    return tools;
}

void add_extensions(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                    Decision& decision) {
    const Candidate* build = build_for_extensions(resolution);
    for (const auto& statement : resolution.demands.extensions) {
        const std::string& name = statement.requirement.package;
        if (holds(decision.needs.compiled, name)) continue;
        decision.needs.compiled.push_back(name);
        if (build == nullptr) continue;
        const MakersWheels wheels = makers_wheels(knowledge, statement.requirement, *build, question);
        if (wheels.page.empty()) continue;
        if (wheels.serves_pip) decision.needs.wheel_pages[name] = wheels.page;
        decision.match.notes.push_back(fmt::format("{}: its makers {} {}", name,
                                                   wheels.serves_pip ? "have built wheels for this PyTorch; give pip -f"
                                                                     : "may have a built wheel for this PyTorch; see",
                                                   wheels.page));
    }
}

// PyTorch's builder refuses a GPU that came after its own CUDA, whichever nvcc is there.
Strings architectures_to_build(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                               Version cuda) {
    if (const Candidate* build = build_for_extensions(resolution)) cuda = std::min(cuda, build->cuda);
    std::map<Version, bool> needs_ptx;
    for (const auto& gpu : question.driver.gpus) {
        const Strings targets = targets_for(knowledge, cuda, gpu.capability);
        if (targets.empty()) continue;
        const Version nearest = CodeTarget::leading(targets.front()).capability;
        needs_ptx[nearest] = needs_ptx[nearest] || nearest != gpu.capability;
    }
    Strings architectures;
    for (const auto& [capability, ptx] : needs_ptx) architectures.push_back(capability.text() + (ptx ? "+PTX" : ""));
    return architectures;
}

}  // namespace

Statements extensions_without_wheels(const Knowledge& knowledge, const Resolution& resolution,
                                     const Question& question) {
    const Candidate* build = build_for_extensions(resolution);
    Statements extensions = resolution.demands.extensions;
    std::erase_if(extensions, [&](const Statement& statement) {
        return build == nullptr || !makers_wheels(knowledge, statement.requirement, *build, question).needs_toolkit;
    });
    return extensions;
}

void add_python_needs(const Knowledge& knowledge, const Resolution& resolution, const Question& question,
                      Decision& decision) {
    PythonNeeds& needs = decision.needs;
    needs.idle = resolution.demands.idle;
    Strings ceilings_to_build;
    for (const auto framework : resolution.frameworks(resolution.answer())) {
        Wheels wheels = wheels_for(knowledge, resolution, question, resolution.answer(), framework);
        if (const std::string pip = wheels.pip_command(); !pip.empty()) decision.pip.push_back(pip);
        std::erase_if(wheels.packages, [](const ChosenPackage& package) { return package.version.empty(); });
        append(needs.packages, wheels.packages);
        append(needs.if_needed, wheels.if_needed);
        for (const auto& ceiling : wheels.ceilings) add_once(needs.ceilings, ceiling);
        append(ceilings_to_build, wheels.ceilings_to_build);
        needs.released = std::max(needs.released, wheels.released);
    }
    add_extensions(knowledge, resolution, question, decision);
    // These cannot be installed before their framework.
    std::erase_if(needs.packages, [&](const ChosenPackage& package) {
        if (!holds(needs.compiled, package.name) || find_framework(knowledge, package.name) != nullptr) return false;
        needs.repinned[package.name] = package.requirement;
        return true;
    });
    decision.architectures = architectures_to_build(knowledge, resolution, question, decision.cuda);
    if (needs.pythons.empty()) return;
    append(ceilings_to_build, needs.ceilings);
    needs.build_tools = tools_to_build(knowledge, resolution, ceilings_to_build);
    const bool is_conda = !needs.packages.empty() && needs.packages.front().source == ChosenPackage::Source::conda;
    if (decision.compiles && !is_conda) decision.build_tools = pip_install(needs.build_tools);
}

}  // namespace cudaenv
