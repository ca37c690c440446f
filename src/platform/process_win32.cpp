#include "platform/win32.hpp"
// After windows.h.
#include <tlhelp32.h>

#include "platform/command_line.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

struct Start {
    Path program;
    std::string command_line;
    Variables variables;
};

Start start_of(const Launch& launch) {
    const Path program = Path(launch.program).make_preferred();
    Strings words{program.string()};
    append(words, launch.arguments);
    if (!matches_any({"*.bat", "*.cmd"}, lower(name_of(program))))
        return {program, join_command_line(words), launch.variables};
    const Path cmd =
        Path(filled_text([](wchar_t* text, DWORD size) { return GetSystemDirectoryW(text, size); })) / "cmd.exe";
    Start start{cmd, "cmd.exe" + batch_command_line(words), launch.variables};
    if (contains(start.command_line, percent_variable)) start.variables.set(percent_variable, "%");
    return start;
}

// A process in a job, which ends it and all that it started if we end first.
class Child {
public:
    Child(const Start& start, STARTUPINFOW streams, DWORD flags, const Path& folder)
        : job_(CreateJobObjectW(nullptr, nullptr)) {
        limit_job(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
        std::wstring block;
        for (const auto& [name, value] : start.variables.all())
            block.append(widen(name)).append(L"=").append(widen(value)).push_back(L'\0');
        block.push_back(L'\0');
        std::wstring line = widen(start.command_line);
        streams.cb = sizeof streams;
        PROCESS_INFORMATION started{};
        if (CreateProcessW(for_system(start.program).c_str(), line.data(), nullptr, nullptr, TRUE,
                           flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, block.data(),
                           folder.empty() ? nullptr : folder.c_str(), &streams, &started) == 0) {
            throw Error(fmt::format("cannot run {}: {}", start.program, system_message(last_error())))
                .exiting(exit_status::not_executable);
        }
        process_.reset(started.hProcess);
        const Handle thread(started.hThread);
        AssignProcessToJobObject(job_.get(), process_.get());
        ResumeThread(thread.get());
    }

    bool ends_within(DWORD milliseconds) const {
        return WaitForSingleObject(process_.get(), milliseconds) == WAIT_OBJECT_0;
    }

    DWORD status() const {
        DWORD code = 0;
        GetExitCodeProcess(process_.get(), &code);
        return code;
    }

    // What a program leaves running on purpose, such as an editor or a compiler's server, may stay.
    void release() { limit_job(0); }

private:
    void limit_job(DWORD limits) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION settings{};
        settings.BasicLimitInformation.LimitFlags = limits | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &settings, sizeof settings);
    }

    Handle job_;
    Handle process_;
};

// The console sends Ctrl-C to the child too, and it is the child's to act on.
BOOL WINAPI leave_interrupt_to_child(DWORD event) {
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

int attach(const Start& start) {
    STARTUPINFOW streams{};
    GetStartupInfoW(&streams);
    SetConsoleCtrlHandler(leave_interrupt_to_child, TRUE);
    Child child(start, streams, 0, {});
    child.ends_within(INFINITE);
    child.release();
    SetConsoleCtrlHandler(leave_interrupt_to_child, FALSE);
    return static_cast<int>(child.status());
}

// False when there is nothing to read now.
bool collect(HANDLE pipe, std::string& output, const Listener& listen) {
    DWORD waiting = 0;
    if (PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting == 0) return false;
    std::string piece(waiting, '\0');
    ReadFile(pipe, piece.data(), waiting, &waiting, nullptr);
    piece.resize(waiting);
    if (listen) listen(piece);
    if (output.size() < most_captured_output) output += piece;
    return true;
}

}  // namespace

Finished run_captured(const Launch& launch, std::chrono::seconds limit, const Path& folder, const Listener& listen) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    STARTUPINFOW streams{};
    HANDLE reading_end = nullptr;
    if (CreatePipe(&reading_end, &streams.hStdOutput, &inherited, 1U << 16U) == 0)
        throw file_error("run", launch.program, last_error());
    const Handle reading(reading_end);
    const Handle writing(streams.hStdOutput);
    const Handle nothing =
        owned(CreateFileW(L"NUL", GENERIC_READ, share_everything, &inherited, OPEN_EXISTING, 0, nullptr));
    streams.dwFlags = STARTF_USESTDHANDLES;
    streams.hStdInput = nothing.get();
    streams.hStdError = writing.get();

    std::optional<Child> child;
    try {
        child.emplace(start_of(launch), streams, CREATE_NO_WINDOW, folder);
    } catch (const Error& error) {
        return {Finished::How::exited, error.status(), error.what()};
    }
    Finished finished;
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (collect(reading.get(), finished.output, listen) || !child->ends_within(10)) {
        if (listen) listen({});
        throw_if_interrupted();
        if (std::chrono::steady_clock::now() < deadline) continue;
        finished.how = Finished::How::timed_out;
        return finished;
    }
    collect(reading.get(), finished.output, listen);
    constexpr DWORD first_exception_code = 0xC0000000;
    finished.how = child->status() >= first_exception_code ? Finished::How::crashed : Finished::How::exited;
    finished.status = static_cast<int>(child->status());
    return finished;
}

int run_attached(const Launch& launch) {
    return attach(start_of(launch));
}

int become(const Launch& launch) {
    return run_attached(launch);
}

int forward_to(const Path& program, const Strings& own_arguments, const Variables& variables) {
    if (lower(program.extension().string()) != ".exe")
        return become({program, {own_arguments.begin() + 1, own_arguments.end()}, variables});
    const std::string line = narrow(GetCommandLineW());
    return attach({program, fmt::format("\"{}\"{}", program, arguments_in(line)), variables});
}

std::optional<Path> program_in(const Path& folder, const std::string& name, const Variables& variables) {
    Strings suffixes{""};
    append(suffixes, split(lower(variables.find("PATHEXT").value_or(".com;.exe;.bat;.cmd")), ';'));
    for (const auto& suffix : suffixes) {
        if (Path program = folder / (name + suffix); is_executable(program)) return program;
    }
    return std::nullopt;
}

std::string parent_program_name() {
    const Handle snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
    const auto find = [&](DWORD id) {
        PROCESSENTRY32W entry{sizeof entry};
        for (BOOL more = Process32FirstW(snapshot.get(), &entry); more != 0;
             more = Process32NextW(snapshot.get(), &entry)) {
            if (entry.th32ProcessID == id) return entry;
        }
        return PROCESSENTRY32W{};
    };
    return narrow(find(find(GetCurrentProcessId()).th32ParentProcessID).szExeFile);
}

}  // namespace cudaenv
