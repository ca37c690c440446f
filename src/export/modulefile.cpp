#include <boost/nowide/utf/convert.hpp>

#include "export/formats.hpp"
#include "select/request.hpp"

namespace cudaenv {
namespace {

// Always ASCII, since Lmod may read the file as Latin-1.
std::string quote_for_tcl(std::string_view text) {
    std::string word = "\"";
    for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(text.data(), text.data() + text.size())) {
        const std::string plain(1, static_cast<char>(unit));
        if (unit > '~') {
            word += fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
        } else {
            word += contains("\\\"$[]{}", plain) ? "\\" + plain : plain;
        }
    }
    return word + '"';
}

}  // namespace

std::string format_modulefile(const Activation& activation) {
    const Selection& selection = activation.selection;
    if (!selection.toolkit)
        throw Error("no CUDA is selected", {by_hand("name one, as in `cudaenv export modulefile 12.4`")});
    // Others will load it, so nothing of this shell's may go into it.
    const Choice choice = activation.exact_choice();
    const PlanOptions options{.library_path = choice.library_path != LibraryPath::off};
    Plan plan = plan_environment(activation.locations, options, {});
    // For those who load cudaenv too: its hook then agrees with the module, whatever the folder pins.
    Variables chosen;
    set_shell_choice(choice, chosen);
    plan.values.insert(plan.values.end(), chosen.all().begin(), chosen.all().end());

    std::string text =
        fmt::format("#%Module1.0\n# Written by `cudaenv export modulefile`.\nmodule-whatis {}\nconflict cuda\n\n",
                    quote_for_tcl(selection.title()));
    for (const auto& [name, value] : plan.values)
        text += value ? fmt::format("setenv {} {}\n", name, quote_for_tcl(*value)) : fmt::format("unsetenv {}\n", name);
    for (const auto& [name, entries] : plan.prefixes)
        text += fmt::format("prepend-path {} {}\n", name, quote_for_tcl(join(entries, {&list_separator, 1})));
    if (activation.locations.headers.empty()) return text;
    // A module cannot put back an entry that it took out, so it goes in front of it.
    text += fmt::format(R"(if {{[info exists env(CPATH)]}} {{
    foreach folder [split $env(CPATH) :] {{
        if {{[file exists $folder/cuda_runtime_api.h] || [file exists $folder/cudnn.h]}} {{
            prepend-path CPATH {}
            break
        }}
    }}
}}
)",
                        quote_for_tcl(join(to_strings(activation.locations.headers), ":")));
    return text;
}

}  // namespace cudaenv
