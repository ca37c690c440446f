#include <boost/nowide/utf/convert.hpp>

#include "shell/shell.hpp"

namespace cudaenv {
namespace {

// Always ASCII: PowerShell reads a program's output in the console's code page, and takes curly quotes for quotes.
std::string quote_for_powershell(std::string_view text) {
    const auto is_plain = [](auto c) { return c >= ' ' && c <= '~'; };
    if (std::ranges::all_of(text, is_plain)) return "'" + replace_all(text, "'", "''") + "'";
    std::string word = "\"";
    for (const char16_t unit : boost::nowide::utf::convert_string<char16_t>(text.data(), text.data() + text.size())) {
        if (unit == '"' || unit == '$' || unit == '`') word += '`';
        word += is_plain(unit) ? std::string(1, static_cast<char>(unit))
                               : fmt::format("$([char]0x{:04X})", static_cast<unsigned>(unit));
    }
    return word + '"';
}

std::string assign_in_powershell(const Assignment& assignment) {
    const auto& [name, value] = assignment;
    return fmt::format("$env:{} = {};\n", name, value ? quote_for_powershell(*value) : "$null");
}

}  // namespace

Shell powershell() {
    return {"powershell",
            quote_for_powershell,
            assign_in_powershell,
            "init.ps1",
            fmt::format("{} init powershell | Out-String | Invoke-Expression", program_file("cudaenv")),
            "$global:__cudaenv_memo = "};
}

}  // namespace cudaenv
