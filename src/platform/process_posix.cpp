#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

using Clock = std::chrono::steady_clock;

// A launch as execve() takes it, built ahead of fork() because the child must not allocate.
class Prepared {
public:
    explicit Prepared(const Launch& launch) : words_{"/bin/sh", launch.program.string()} {
        append(words_, launch.arguments);
        assignments_.reserve(launch.variables.all().size());
        for (const auto& [name, value] : launch.variables.all()) {
            std::string& assignment = assignments_.emplace_back();
            assignment.reserve(name.size() + 1 + value.size());
            assignment.append(name).append("=").append(value);
        }
        word_list_ = null_terminated(words_);
        assignment_list_ = null_terminated(assignments_);
    }

    // Returns only on failure.
    int execute() const {
        execve(word_list_[1], &word_list_[1], assignment_list_.data());
        // A shell runs a script that has no #! line, too.
        if (errno == ENOEXEC) execve(word_list_[0], word_list_.data(), assignment_list_.data());
        return errno == ENOENT ? exit_status::no_such_tool : exit_status::not_executable;
    }

private:
    static std::vector<char*> null_terminated(Strings& texts) {
        std::vector<char*> pointers;
        for (auto& text : texts) pointers.push_back(text.data());
        pointers.push_back(nullptr);
        return pointers;
    }

    Strings words_;
    Strings assignments_;
    std::vector<char*> word_list_;
    std::vector<char*> assignment_list_;
};

class Pipe {
public:
    Pipe() {
        if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw Error("cannot create a pipe: too many open files");
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        close(ends_[0]);
        close_writing();
    }
    int reading() const { return ends_[0]; }
    int writing() const { return ends_[1]; }
    void close_writing() {
        if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
    }

private:
    std::array<int, 2> ends_{};
};

pid_t fork_for(const Path& program) {
    const pid_t child = fork();
    if (child < 0) throw file_error("run", program, {errno, std::generic_category()});
    return child;
}

int shell_status(int raw) {
    return WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
}

// Waits a moment for output. False when none came.
bool collect(const Pipe& pipe, std::string& output, const Listener& listen) {
    pollfd waiting{pipe.reading(), POLLIN, 0};
    if (poll(&waiting, 1, 20) <= 0) return false;
    std::array<char, 16384> buffer{};
    const auto got = read(pipe.reading(), buffer.data(), buffer.size());
    if (got <= 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return false;
    }
    const std::string_view piece(buffer.data(), static_cast<std::size_t>(got));
    if (listen) listen(piece);
    if (output.size() < most_captured_output) output += piece;
    return true;
}

}  // namespace

Finished run_captured(const Launch& launch, std::chrono::seconds limit, const Path& folder, const Listener& listen) {
    const Prepared prepared(launch);
    Pipe pipe;
    const pid_t child = fork_for(launch.program);
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(pipe.writing(), STDOUT_FILENO);
        dup2(pipe.writing(), STDERR_FILENO);
        _exit(folder.empty() || chdir(folder.c_str()) == 0 ? prepared.execute() : exit_status::not_executable);
    }
    setpgid(child, child);
    pipe.close_writing();

    Finished finished;
    const auto deadline = Clock::now() + limit;
    int raw = 0;
    while (collect(pipe, finished.output, listen) || waitpid(child, &raw, WNOHANG) == 0) {
        if (listen) listen({});
        if (Clock::now() < deadline && !was_interrupted()) continue;
        // It is not waited for: a process that is stuck inside a driver may never end.
        kill(-child, SIGKILL);
        throw_if_interrupted();
        finished.how = Finished::How::timed_out;
        return finished;
    }
    while (Clock::now() < deadline && collect(pipe, finished.output, listen)) continue;
    finished.how = WIFSIGNALED(raw) ? Finished::How::crashed : Finished::How::exited;
    finished.status = shell_status(raw);
    return finished;
}

int run_attached(const Launch& launch) {
    const Prepared prepared(launch);
    const pid_t child = fork_for(launch.program);
    if (child == 0) _exit(prepared.execute());
    int raw = 0;
    while (waitpid(child, &raw, 0) < 0 && errno == EINTR) continue;
    return shell_status(raw);
}

int become(const Launch& launch) {
    const Prepared prepared(launch);
    const int status = prepared.execute();
    throw Error(fmt::format("cannot run {}: {}", launch.program, std::generic_category().message(errno)))
        .exiting(status);
}

int forward_to(const Path& program, const Strings& own_arguments, const Variables& variables) {
    return become({program, {own_arguments.begin() + 1, own_arguments.end()}, variables});
}

std::optional<Path> program_in(const Path& folder, const std::string& name, const Variables& /*variables*/) {
    Path program = folder / name;
    if (!is_executable(program)) return std::nullopt;
    return program;
}

std::string parent_program_name() {
    return name_of(read_link(fmt::format("/proc/{}/exe", getppid())));
}

}  // namespace cudaenv
