#include "cli/choosing.hpp"

#include "cli/choosing_for.hpp"
#include "platform/messages.hpp"

namespace cudaenv {

Option unset_option(const std::string& help) {
    return {"--unset", "", help};
}

bool read_unset(const Arguments& arguments) {
    if (arguments.has("--unset") && arguments.values.size() > 1) {
        throw usage_error("--unset takes nothing else", "give either a SPEC or --unset");
    }
    return arguments.has("--unset");
}

Activation read_choice(const Context& context, const Arguments& arguments, const std::optional<Choice>& standing) {
    if (arguments.has("--for")) return activate(context, {choice_for(context, arguments), Origin::argument});
    Overrides overrides = read_overrides(arguments);
    if (!overrides.toolkit) {
        if (!standing || arguments.values.empty()) {
            throw usage_error("no CUDA version was given",
                              "name one, such as 12.4; `cudaenv list` shows those that are registered");
        }
        overrides = {standing->toolkit, overrides.cudnn.value_or(standing->cudnn),
                     overrides.library_path.value_or(standing->library_path)};
    }
    return activate(context, find_request(context, overrides));
}

Choice lasting_choice(const Selection& selection) {
    Choice choice = selection.request.choice;
    if (selection.cudnn && choice.cudnn.is_automatic()) choice.cudnn.version = selection.cudnn->version;
    return choice;
}

void announce(const Context& context, const Activation& activation, const std::string& where) {
    const Selection& selection = activation.selection;
    tell(fmt::format("{} {}", where, selection.toolkit ? selection.title() : "the system's own CUDA"));
    if (!selection.cudnn || !selection.request.choice.cudnn.is_automatic()) return;
    std::vector<Version> others;
    for (const auto* cudnn : fitting_cudnn(context.catalog(), selection.toolkit->version)) {
        if (cudnn->version != selection.cudnn->version) others.push_back(cudnn->version);
    }
    if (!others.empty()) tell(fmt::format("  also registered: cuDNN {}; choose with --cudnn", list_versions(others)));
}

void warn_if_outranked(const Context& context, Origin origin) {
    try {
        const Request request = find_request(context);
        if (request.origin >= origin) return;
        warn(fmt::format("here, {} still comes first", request.choice.toolkit.text), {asked_for_by(request)});
    } catch (const Error& error) {
        warn(error.what(), error.details());
    }
}

}  // namespace cudaenv
