#pragma once

#include "install/nvidia_source.hpp"
#include "install/pypi/wheel_index.hpp"

namespace cudaenv {

// These need no network. `cuda` may be a major, or empty for the newest.
bool wheels_have_toolkit(const Knowledge& knowledge, const Version& cuda, const std::string& platform);
bool wheels_have_nvcc(const Knowledge& knowledge, const Version& cuda);
bool wheels_may_have(const Knowledge& knowledge, const Companion& wanted, const std::string& platform);
// What no wheel has, as a sentence.
std::string what_wheels_lack(const Knowledge& knowledge, const std::string& platform, bool may_build);

// NVIDIA's own wheels, in the user's index. When it lacks what is asked for, the error says what it has.
class PypiSource {
public:
    explicit PypiSource(const Context& context) : context_(context) {}

    // The newest release that starts with `spelled`, with those of `components` that have a wheel.
    // One that the index lacks, and that a toolkit can do without, is named in `warnings`.
    Package require_toolkit(const Version& spelled, const std::string& platform, const Strings& components,
                            Problems& warnings);
    // It prefers one below `limit`, which may be empty.
    Package require_companion(const Companion& wanted, const std::string& platform, const Version& limit);

    // In no order.
    std::vector<Version> toolkit_releases(const std::string& platform);
    std::vector<Version> companion_releases(const std::string& name, const std::string& platform);

private:
    pypi::WheelIndex& index();
    // It has no parts yet. `requirements` gets the release's, as in a wheel's metadata.
    Package find_release(const Version& wanted, Strings& requirements);

    const Context& context_;
    std::optional<pypi::WheelIndex> index_;
};

// Unpacks a component's wheel into `folder`, with its files where NVIDIA's archive of it has them.
void unpack_wheel(const Path& file, const Part& part, const Path& folder);

}  // namespace cudaenv
