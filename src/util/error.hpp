#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace cudaenv {

// Scripts rely on these numbers.
namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int not_run = 3;
inline constexpr int not_executable = 126;
inline constexpr int no_such_tool = 127;
inline constexpr int interrupted = 130;
}  // namespace exit_status

// The one error type: what happened, then lines that give the cause and the fix.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& what, std::vector<std::string> details = {}, int status = exit_status::failed)
        : std::runtime_error(what), details_(std::move(details)), status_(status) {}

    const std::vector<std::string>& details() const { return details_; }
    int status() const { return status_; }

    // The same error with one more line, which goes first since it gives the context.
    Error within(std::string context) const {
        Error wider = *this;
        wider.details_.insert(wider.details_.begin(), std::move(context));
        return wider;
    }

private:
    std::vector<std::string> details_;
    int status_;
};

}  // namespace cudaenv
