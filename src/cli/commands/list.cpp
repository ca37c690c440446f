#include "cli/installing.hpp"
#include "cli/output.hpp"
#include "core/applied.hpp"
#include "core/selection.hpp"
#include "discover/layout.hpp"
#include "install/remote.hpp"
#include "machine/fit.hpp"
#include "platform/files.hpp"
#include "workflows/usage.hpp"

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

std::string with_users(const Context& context, Strings notes, const std::vector<Usage::User>& users) {
    Strings names;
    for (const auto& user : users) {
        if (user.request.origin != Origin::shell) names.push_back(name_of_user(context, user.request));
    }
    if (!names.empty()) notes.push_back("used by " + join(names, ", "));
    return join(notes, "; ");
}

void print_registered(const Context& context) {
    const Usage usage(context);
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
                        context.surroundings().shorten(toolkit.root),
                        with_users(context, toolkit_notes(context, toolkit), usage.users_of(toolkit))});
        if (!toolkit.name.starts_with(toolkit.version.text()))
            rows.back().front() += fmt::format(" ({})", toolkit.version);
    }
    for (const auto& build : catalog.companions) {
        const Companion chosen = selected.companions.get(build.name);
        rows.push_back(
            {(chosen.is_same_entry(build) ? "* " : "  ") + build.title(),
             build.is_isolated() ? human_size(tree_size(build.root)) : "", context.surroundings().shorten(build.root),
             with_users(context, build.from_site ? Strings{"from the site"} : Strings(), usage.users_of(build))});
    }
    for (const auto& gcc : stored_compilers(context.store())) {
        rows.push_back({fmt::format("  GCC {}", gcc.version), human_size(tree_size(gcc.folder)),
                        context.surroundings().shorten(gcc.folder), with_users(context, {}, usage.users_of(gcc))});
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

// Adds a row for each series, and returns the releases as JSON.
Value describe_releases(const Context& context, InstallSource source, const Driver& driver, bool is_toolkit,
                        const std::vector<Version>& releases, std::vector<Strings>& rows) {
    Value listed = Value::list();
    for (const auto& release : releases) {
        const bool installed = is_installed(context.catalog(), is_toolkit, release);
        const std::string obstacle = why_it_cannot_run(context.knowledge(), driver, is_toolkit, release);
        const bool is_known = !obstacle.empty() || !driver.gpus.empty();
        const bool lacks_nvcc = is_toolkit && !has_nvcc(context.knowledge(), source, release);
        Value entry = Value::object({{"version", release.text()},
                                     {"installed", installed},
                                     {"runs", is_known ? Value(obstacle.empty()) : Value()}});
        if (is_toolkit) entry.set("compiler", !lacks_nvcc);
        listed.add(entry);
        const std::string series = (is_toolkit ? "CUDA " : "cuDNN ") + release.first(2).text();
        if (rows.empty() || rows.back().front() != series)
            rows.push_back(
                {series, "", is_known && obstacle.empty() ? "runs here" : obstacle, lacks_nvcc ? "no nvcc" : ""});
        rows.back()[1] += release.text() + (installed ? " (installed) " : " ");
    }
    return listed;
}

void print_remote(const Context& context, InstallSource source, bool as_json) {
    const RemoteReleases remote = releases_in(context, source);
    if (!remote.why_built_in.empty())
        warn(remote.why_built_in, {}, {"this is the list that is built in, so newer releases are missing"});
    const Driver driver = query_driver(context, without_plan(context.variables()));
    std::vector<Strings> rows;
    const Value document =
        Value::object({{"toolkits", describe_releases(context, source, driver, true, remote.toolkits, rows)},
                       {"cudnn", describe_releases(context, source, driver, false, remote.cudnn, rows)},
                       {"built_in", !remote.why_built_in.empty()},
                       {"source", source_name(source)}});
    as_json ? print_json(document) : print_table(rows);
}

int list(Context& context, const Arguments& arguments) {
    if (arguments.has("--remote")) {
        print_remote(context, install_source(context, arguments.get("--source")), arguments.has("--json"));
    } else if (arguments.has("--source")) {
        throw usage_error("--source goes with --remote", "add --remote, or leave it out");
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
            "show the toolkits, libraries and compilers, and who uses each",
            "cudaenv list",
            {{"--remote", "", "show what can be installed instead"}, source_option(), json_option()},
            list};
}

}  // namespace cudaenv
