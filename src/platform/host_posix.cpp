#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

#include "platform/files.hpp"
#include "platform/host.hpp"

namespace cudaenv {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void note_interrupt(int /*signal*/) {
    interrupted = true;
}

}  // namespace

// A path here is bytes, and is not converted.
void use_utf8_paths() {}

Surroundings start_process(int argc, char** argv) {
    Surroundings surroundings;
    surroundings.arguments.assign(argv, argv + argc);
    if (argc == 0) surroundings.arguments.emplace_back();

    Variables::Map variables;
    for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace(before(*entry, "="), after(*entry, "="));
    surroundings.variables = Variables(std::move(variables));

    std::array<char, PATH_MAX> buffer{};
    const auto length = readlink("/proc/self/exe", buffer.data(), buffer.size());
    // The kernel adds the suffix when an upgrade has replaced the running file.
    const std::string_view program(buffer.data(), length > 0 ? static_cast<std::size_t>(length) : 0);
    surroundings.program = length > 0 ? std::string(before(program, " (deleted)")) : surroundings.arguments.front();
    if (getcwd(buffer.data(), buffer.size()) != nullptr) surroundings.folder = buffer.data();
    return surroundings;
}

std::string process_scope() {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), host.size() - 1);
    return host.data() + read_link("/proc/self/ns/pid").string();
}

std::uint64_t usable_memory() {
    auto bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    const auto first_line = [](const Path& file) { return std::string(before(read_file(file).value_or(""), "\n")); };
    for (Path group = "/" + std::string(after(first_line("/proc/self/cgroup"), "0::/")); !group.empty();
         group = group.parent_path())
        bytes = std::min(bytes, parse_number(first_line("/sys/fs/cgroup" / group / "memory.max")).value_or(bytes));
    return bytes;
}

void enter_folder(const Path& folder) {
    if (chdir(folder.c_str()) != 0) throw file_error("enter", folder, {errno, std::generic_category()});
}

std::uint32_t own_process_number() {
    return static_cast<std::uint32_t>(getpid());
}

bool is_running(std::uint32_t process) {
    return kill(static_cast<pid_t>(process), 0) == 0 || errno != ESRCH;
}

void catch_interrupts() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler == SIG_IGN) continue;  // as under nohup
        action.sa_handler = note_interrupt;
        action.sa_flags = static_cast<int>(SA_RESETHAND);
        sigaction(signal, &action, nullptr);
    }
}

bool was_interrupted() {
    return interrupted;
}

}  // namespace cudaenv
