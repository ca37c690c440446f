#include "cli/machine_options.hpp"

namespace cudaenv {
namespace {

std::vector<Version> read_capabilities(const Arguments& arguments) {
    std::vector<Version> capabilities;
    if (!arguments.has("--gpu")) return capabilities;
    for (const auto& word : split(arguments.get("--gpu"), ',')) {
        const Version capability = CodeTarget::parse(trim(word)).value_or(CodeTarget()).capability;
        constexpr std::uint32_t highest_major = 29;
        // With no dot, 100 is as likely an A100.
        if (capability.empty() || !contains(word, ".") || capability[0] > highest_major) {
            throw usage_error(fmt::format("'{}' is not a compute capability", word),
                              "write one such as 8.6; `cudaenv gpus` shows it on that machine");
        }
        capabilities.push_back(capability);
    }
    return capabilities;
}

Version read_driver_version(const Arguments& arguments) {
    constexpr std::uint32_t lowest = 300;
    const Version version = Version::parse(trim(arguments.get("--driver"))).value_or(Version());
    if (!arguments.has("--driver") || version[0] >= lowest) return version;
    throw usage_error(fmt::format("'{}' is not a driver's version", arguments.get("--driver")),
                      "write one such as 535.104; `cudaenv gpus` shows it on that machine");
}

}  // namespace

std::vector<Option> machine_options(const std::vector<Option>& more) {
    std::vector<Option> options{{"--gpu", "CAPABILITY", "judge for another machine, whose GPU is such as 8.6"},
                                {"--driver", "VERSION", "judge for another machine, whose driver is such as 535.104"}};
    append(options, more);
    return options;
}

bool is_for_another_machine(const Arguments& arguments) {
    return arguments.has("--gpu") || arguments.has("--driver");
}

std::optional<Driver> read_described_driver(const Context& context, const Arguments& arguments) {
    if (!is_for_another_machine(arguments)) return std::nullopt;
    return described_driver(context.knowledge(), read_capabilities(arguments), read_driver_version(arguments));
}

}  // namespace cudaenv
