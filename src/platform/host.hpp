#pragma once

#include "platform/system.hpp"
#include "platform/variables.hpp"

namespace cudaenv {

// What a process is started with. Everything reads these instead of asking the system, so tests can replace them.
struct Surroundings {
    Strings arguments;  // the first is the name that the program was called by
    Variables variables;
    Path program;
    std::optional<Path> folder;  // none once it has been deleted

    std::optional<Path> find_home() const;
    // These throw when there is none.
    const Path& working_folder() const;
    Path home() const;
    Path data_folder() const;  // where this system keeps a user's application data

    Path absolute(const Path& path) const;
    // For messages: the home folder is written as ~.
    std::string shorten(const Path& path) const;
};

// Call once, first: it also sets the process up for UTF-8.
Surroundings start_process(int argc, char** argv);

// Makes Path convert to and from UTF-8. start_process() calls it.
void use_utf8_paths();

// Such as x86_64 or aarch64.
std::string host_architecture();
// Such as linux-x86_64.
std::string host_platform();

// In bytes: the machine's, or less where a container or a cluster's job has a limit.
std::uint64_t usable_memory();
// For this process and its children.
void enter_folder(const Path& folder);

// Names the machine or container within which a process's number is unique.
std::string process_scope();
std::uint32_t own_process_number();
bool is_running(std::uint32_t process);

// From now on Ctrl-C makes throw_if_interrupted() throw, so that destructors clean up. A second one ends the process.
void catch_interrupts();
bool was_interrupted();
void throw_if_interrupted();

}  // namespace cudaenv
