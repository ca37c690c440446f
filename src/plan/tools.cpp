#include "plan/tools.hpp"

#include "install/conda/manager.hpp"
#include "platform/process.hpp"
#include "python/uv.hpp"

namespace cudaenv {
namespace {

// By its name, where PATH leads to it.
std::string as_named_in_step(const Path& program, const Variables& variables) {
    const std::string name = program.stem().string();
    return find_program(name, variables) == program ? name : program.string();
}

Path conda_if_any(const Variables& variables) try { return conda::find_manager(variables); } catch (const Error&) {
    return {};
}

void plan_getting_uv(const Context& context, Tools& tools) {
    const Path folder = context.store().own_uv();
    Step step{.title = "Get uv"};
    const char* programs = "bin";
    if (!tools.conda.empty()) {
        step.words = tools.conda_create(folder.string(), {"uv"});
        if (on_windows) programs = "Library/bin";
    }
    for (const char* pip : {"pip3", "pip"}) {
        if (step.words.empty() && find_program(pip, context.variables()))
            step.words = {pip, "install", "--upgrade", "--only-binary", ":all:", "--target", folder.string(), "uv"};
    }
    tools.uv = step.words.empty() ? "uv" : (below(folder, programs) / program_file("uv")).string();
    if (!step.words.empty()) tools.getting_uv = step;
}

}  // namespace

Strings Tools::conda_create(const std::string& folder, const Strings& specs) const {
    Strings words{conda.empty() ? "conda" : conda, "create", "--yes",      "--prefix", folder,
                  "--override-channels",           "-c",     "conda-forge"};
    append(words, specs);
    return words;
}

Tools find_tools(const Context& context) {
    const Variables& variables = context.variables();
    const Variables for_uv = with_pip_settings(variables, context.surroundings().find_home());
    Tools tools{
        .uv_downloads_pythons = !holds(Strings{"never", "manual", "false"}, variables.get("UV_PYTHON_DOWNLOADS")),
        .needs_pip_settings = for_uv.all() != variables.all()};
    for (const char* name : {"UV_EXTRA_INDEX_URL", "UV_INDEX", "UV_FIND_LINKS"})
        tools.has_more_indexes = tools.has_more_indexes || !for_uv.get(name).empty();
    if (const Path conda = conda_if_any(variables); !conda.empty()) {
        tools.conda = as_named_in_step(conda, variables);
        tools.is_micromamba = conda.stem() == "micromamba";
    }
    const Path uv = find_uv(variables, context.store().own_uv());
    tools.has_uv = !uv.empty();
    if (tools.has_uv) tools.uv = as_named_in_step(uv, variables);
    if (!tools.has_uv) plan_getting_uv(context, tools);
    return tools;
}

}  // namespace cudaenv
