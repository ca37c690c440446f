#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "core/selection.hpp"
#include "discover/layout.hpp"
#include "install/nvidia_source.hpp"
#include "machine/fit.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// The list is what people turn to when their selection cannot be met.
Selection selection_if_any(const Context& context) {
    try {
        return resolve(context.catalog(), find_request(context));
    } catch (const Error&) {
        return {};
    }
}

void print_registered(const Context& context) {
    const Selection selected = selection_if_any(context);
    Catalog catalog = context.catalog();
    std::ranges::stable_sort(catalog.toolkits, {}, &Toolkit::version);
    std::ranges::stable_sort(catalog.companions, {},
                             [](const Companion& build) { return std::pair(lower(build.name), build.version); });
    std::vector<Strings> rows;
    for (const auto& toolkit : catalog.toolkits) {
        const bool is_selected = selected.toolkit && selected.toolkit->root == toolkit.root;
        rows.push_back({(is_selected ? "* CUDA " : "  CUDA ") + toolkit.name,
                        human_size(bytes_of(read_layout(toolkit.root, context.knowledge()).value_or(Layout()),
                                            context.knowledge())),
                        context.surroundings().shorten(toolkit.root), join(toolkit_notes(context, toolkit), "; ")});
        if (!toolkit.name.starts_with(toolkit.version.text()))
            rows.back().front() += fmt::format(" ({})", toolkit.version);
    }
    for (const auto& build : catalog.companions) {
        const Companion chosen = selected.companions.get(build.name);
        rows.push_back({(chosen.is_same_build(build) && chosen.root == build.root ? "* " : "  ") + build.title(),
                        build.is_isolated() ? human_size(tree_size(build.root)) : "",
                        context.surroundings().shorten(build.root), build.from_site ? "from the site" : ""});
    }
    print_table(rows);
    if (rows.empty()) tell("Nothing is registered. `cudaenv scan` finds what is installed.");
}

bool is_installed(const Catalog& catalog, bool is_toolkit, const Version& release) {
    if (is_toolkit)
        return std::ranges::any_of(catalog.toolkits, [&](const Toolkit& toolkit) { return toolkit.matches(release); });
    return std::ranges::any_of(catalog.companions, [&](const Companion& build) {
        return build.is(cudnn_name) && can_agree(build.version, release);
    });
}

// Empty when nothing is known against it.
std::string why_it_cannot_run(const Knowledge& knowledge, const Driver& driver, bool is_toolkit,
                              const Version& release) {
    if (is_toolkit && driver_misfit(knowledge, driver, release)) return "needs a newer driver";
    for (const auto& gpu : driver.gpus) {
        const auto misfit =
            is_toolkit ? gpu_misfit(knowledge, gpu, release) : cudnn_misfit(knowledge, gpu.capability, release);
        if (misfit) return misfit->code == "gpu-too-old" ? "needs a newer GPU" : "too old for this GPU";
    }
    return "";
}

void print_remote(const Context& context, bool as_json) {
    NvidiaSource source(context);
    const std::string platform = nvidia_platform({});
    const std::array products{std::tuple("toolkits", true, source.toolkit_releases(platform)),
                              std::tuple("cudnn", false, source.cudnn_releases(platform))};
    if (!source.listing_problem().empty())
        warn(source.listing_problem(), {}, {"this is the list that is built in, so newer releases are missing"});
    const Driver driver = query_driver(context, without_plan(context.variables()));
    Value document = Value::object();
    std::vector<Strings> rows;
    for (const auto& [key, is_toolkit, releases] : products) {
        Value listed = Value::list();
        for (const auto& release : releases) {
            const bool installed = is_installed(context.catalog(), is_toolkit, release);
            const std::string obstacle = why_it_cannot_run(context.knowledge(), driver, is_toolkit, release);
            const bool is_known = !obstacle.empty() || !driver.gpus.empty();
            listed.add(Value::object({{"version", release.text()},
                                      {"installed", installed},
                                      {"runs", is_known ? Value(obstacle.empty()) : Value()}}));
            const std::string series = (is_toolkit ? "CUDA " : "cuDNN ") + release.first(2).text();
            if (rows.empty() || rows.back().front() != series)
                rows.push_back({series, "", is_known && obstacle.empty() ? "runs here" : obstacle});
            rows.back()[1] += release.text() + (installed ? " (installed) " : " ");
        }
        document.set(key, listed);
    }
    document.set("built_in", !source.listing_problem().empty());
    as_json ? print_json(document) : print_table(rows);
}

int list(Context& context, const Arguments& arguments) {
    if (arguments.has("--remote")) {
        print_remote(context, arguments.has("--json"));
    } else if (arguments.has("--json")) {
        print_json(json_of_catalog(context));
    } else {
        print_registered(context);
    }
    return exit_status::done;
}

}  // namespace

Command list_command() {
    return {"list",
            Group::toolkits,
            "show the registered toolkits and libraries",
            "cudaenv list",
            {{"--remote", "", "show what can be installed instead"}, json_option()},
            list};
}

}  // namespace cudaenv
