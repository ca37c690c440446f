#include "cli/output.hpp"
#include "cli/scanning.hpp"
#include "core/selection.hpp"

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
    std::ranges::stable_sort(catalog.cudnn, {}, &Cudnn::version);
    std::vector<Strings> rows;
    for (const auto& toolkit : catalog.toolkits) {
        const bool is_selected = selected.toolkit && selected.toolkit->root == toolkit.root;
        rows.push_back({(is_selected ? "* CUDA " : "  CUDA ") + toolkit.name,
                        context.surroundings().shorten(toolkit.root), join(toolkit_notes(context, toolkit), "; ")});
        if (!toolkit.name.starts_with(toolkit.version.text()))
            rows.back().front() += fmt::format(" ({})", toolkit.version);
    }
    for (const auto& cudnn : catalog.cudnn) {
        const bool is_selected =
            selected.cudnn && selected.cudnn->root == cudnn.root && selected.cudnn->cuda == cudnn.cuda;
        rows.push_back({(is_selected ? "* " : "  ") + cudnn.title(), context.surroundings().shorten(cudnn.root),
                        cudnn.from_site ? "from the site" : ""});
    }
    print_table(rows);
    if (rows.empty()) tell("Nothing is registered. `cudaenv scan` finds what is installed.");
}

int list(Context& context, const Arguments& arguments) {
    if (arguments.has("--json")) {
        print_json(json_of_catalog(context));
    } else {
        print_registered(context);
    }
    return exit_status::done;
}

}  // namespace

Command list_command() {
    return {"list", Group::toolkits, "show the registered toolkits and cuDNN", "cudaenv list", {json_option()}, list};
}

}  // namespace cudaenv
