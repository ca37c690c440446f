#pragma once

#include "plan/project_plan.hpp"
#include "platform/files.hpp"
#include "util/reporter.hpp"
#include "workflows/sync_log.hpp"

namespace cudaenv {

// Runs steps exactly as they are printed, with their progress in place, and all their output in the log.
class StepRunner {
public:
    // Throws when another `sync` is at work on the project.
    StepRunner(const Context& context, Path project, SyncLog& log, const Reporter& reporter);

    // Throws with what `explain` makes of the output.
    void run(const Step& step, const Strings& selection, const std::string& progress);

private:
    Error failure(const Step& step, const Finished& finished) const;

    const Context& context_;
    Path project_;
    const Reporter& reporter_;
    SyncLog& log_;
};

// The likeliest causes of a failure, by its output.
Problems causes_in(const Context& context, std::string_view output);

// Changes with the step, and with the files that it reads.
std::string mark_of(const Step& step);

}  // namespace cudaenv
