#include "platform/messages.hpp"

#include "platform/terminal.hpp"
#include "util/encoding.hpp"

namespace cudaenv {

void print_raw(std::string_view text) {
    if (!write_to(Stream::output, text)) throw Error("cannot write to standard output");
}

void print_line(std::string_view line) {
    print_raw(printable(line) + "\n");
}

void tell(std::string_view line) {
    write_to(Stream::messages, printable(line) + "\n");
}

void warn(std::string_view what, const Strings& details) {
    write_to(Stream::messages, describe_error(Error(fmt::format("warning: {}", what), details)));
}

std::string describe_error(const Error& error) {
    std::string text = fmt::format("cudaenv: {}\n", printable(error.what()));
    for (const auto& detail : error.details()) text += fmt::format("  {}\n", printable(detail));
    return text;
}

int report_errors(const std::function<int()>& work) {
    try {
        return work();
    } catch (const Error& error) {
        write_to(Stream::messages, describe_error(error));
        return error.status();
    } catch (const std::exception& unexpected) {
        write_to(Stream::messages, describe_error(Error(unexpected.what())));
        return exit_status::failed;
    }
}

}  // namespace cudaenv
