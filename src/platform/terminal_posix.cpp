#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include <fcntl.h>
#include "platform/files.hpp"
#include "platform/host.hpp"
#include "platform/terminal.hpp"

namespace cudaenv {

bool is_terminal(Stream stream) {
    return isatty(static_cast<int>(stream)) == 1;
}

bool write_to(Stream stream, std::string_view text) {
    while (!text.empty()) {
        const auto written = write(static_cast<int>(stream), text.data(), text.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

std::string read_input() {
    std::string piece(65536, '\0');
    const auto length = read(STDIN_FILENO, piece.data(), piece.size());
    piece.resize(length > 0 ? static_cast<std::size_t>(length) : 0);
    return piece;
}

void take_input_from(const std::string& path) {
    const int opened = open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC);
    throw_if_interrupted();
    if (opened < 0 || dup2(opened, STDIN_FILENO) < 0) throw file_error("read", path, {errno, std::generic_category()});
}

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace cudaenv
