#include "catch.hpp"
#include "platform/files.hpp"
#include "workflows/install.hpp"

namespace cudaenv {
namespace {

TEST_CASE("an install speaks and asks through its caller's reporter, and a no installs nothing") {
    const TemporaryFolder temporary{"test"};
    const Path store = temporary.path() / "store";
    Context context({.variables = Variables({{"CUDAENV_ROOT", store.string()}})});
    Strings heard;
    const Reporter reporter{.say = [&](std::string_view line) { heard.emplace_back(line); },
                            .fail = [&](const Problem& problem) { heard.push_back(describe_fixes(problem.fixes)); },
                            .confirm =
                                [&](const std::string& question) {
                                    heard.push_back(question);
                                    return false;
                                }};

    const InstallPlan plan{.installer = "cuda.run", .licences = {"terms.html"}};
    CHECK(install_with_consent(context, plan, {}, reporter).status == exit_status::failed);
    CHECK(heard == Strings{"cuda.run will be unpacked; it is not run", "Licence: terms.html",
                           "This accepts NVIDIA's licence. Go on?", "to say yes, add --accept-license"});
    CHECK_FALSE(is_present(store));
}

}  // namespace
}  // namespace cudaenv
