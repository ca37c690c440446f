#pragma once

#include <chrono>

#include "core/version.hpp"
#include "platform/process.hpp"
#include "util/value.hpp"

namespace cudaenv {

// What uv would install.
struct Resolved {
    std::map<std::string, std::string> versions;  // by package; empty when it failed
    std::map<std::string, std::string> days;      // on which they were uploaded, where the index says
    std::string failure;
    bool is_unsatisfiable = false;  // uv reached the index, so another question may have an answer
};

// The user's index of Python packages, asked through their uv. Only wheels' metadata is read, so no package's code
// runs.
class PackageIndex {
public:
    static constexpr std::chrono::seconds usual_limit{20};

    // `folder` is where it works and keeps answers. All questions together have one time limit.
    PackageIndex(const Surroundings& surroundings, const Path& own_uv, Path folder,
                 std::chrono::seconds limit = usual_limit);

    // As for Linux on that processor.
    Resolved resolve(const Strings& requirements, const std::string& python, const std::string& processor,
                     Strings options = {});
    // Of each requirement alone, the first release that has a wheel for that Python on this machine.
    Resolved oldest_wheels(const Strings& requirements, const std::string& python);
    // Each major.minor that uv finds on this machine.
    std::vector<Version> installed_pythons();

    // What `remember` was given for that question and this index; null for nothing.
    Value recall(const std::string& question) const;
    void remember(const std::string& question, const Value& answer) const;
    // Whatever else lies in the folder stays.
    void forget_all() const;

private:
    struct Compiled {
        Strings lines;
        std::string failure;
        bool is_unsatisfiable = false;
    };
    Compiled compile(const Strings& requirements, const std::string& python, const Strings& options,
                     const char* output);
    Finished run_uv(const Strings& arguments);
    Variables variables_for_uv() const;
    Path file_for(const std::string& question) const;

    Variables variables_;
    Path uv_;
    Path folder_;
    std::optional<Path> home_;
    std::chrono::seconds limit_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
    std::string lasting_failure_;
};

}  // namespace cudaenv
