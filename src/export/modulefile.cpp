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

// A module cannot put back another CUDA that it took off CPATH, so it goes in front of it there. A compiler would
// ignore that entry if the other two variables named it too.
std::string lines_for_headers(const Paths& headers) {
    return fmt::format(R"(set headers {}
set rival 0
if {{[info exists env(CPATH)]}} {{
    foreach folder [split $env(CPATH) :] {{
        if {{[file exists $folder/cuda_runtime.h] || [file exists $folder/cudnn.h]}} {{set rival 1}}
    }}
}}
if {{$rival}} {{prepend-path CPATH $headers}}
if {{!$rival || [module-info mode remove]}} {{
    prepend-path C_INCLUDE_PATH $headers
    prepend-path CPLUS_INCLUDE_PATH $headers
}}
)",
                       quote_for_tcl(join(to_strings(headers), ":")));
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
    for (const auto& [name, entries] : plan.prefixes) {
        if (!is_header_variable(name))
            text += fmt::format("prepend-path {} {}\n", name, quote_for_tcl(join(entries, {&list_separator, 1})));
    }
    return activation.locations.headers.empty() ? text : text + lines_for_headers(activation.locations.headers);
}

}  // namespace cudaenv
