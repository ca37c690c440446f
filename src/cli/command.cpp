#include "cli/command.hpp"

#include "knowledge/companions.hpp"
#include "platform/messages.hpp"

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

const Command* take_command(const std::vector<Command>& commands, Strings& words) {
    for (const auto& command : commands) {
        const Strings name = split(command.name, ' ');
        if (words.size() < name.size() || !std::equal(name.begin(), name.end(), words.begin())) continue;
        words.erase(words.begin(), words.begin() + std::ssize(name));
        return &command;
    }
    return nullptr;
}

void refuse_options(const Arguments& arguments, const Strings& names, const std::string& mode) {
    for (const auto& name : names) {
        if (arguments.has(name)) throw clash_of_options(name, mode);
    }
}

void put_in_sections(std::vector<Option>& options, const std::vector<std::pair<std::string, Strings>>& sections,
                     const std::string& last_section) {
    Strings order;
    for (auto& option : options) option.section = last_section;
    for (const auto& [section, names] : sections) {
        for (const auto& name : names) option_named(options, name).section = section;
        append(order, names);
    }
    std::ranges::stable_sort(options, {}, [&](const Option& option) { return std::ranges::find(order, option.name); });
}

Option json_option() {
    return {"--json", "", "print the result as JSON"};
}

std::vector<Option> selection_options(const std::vector<Option>& more) {
    std::vector<Option> options{
        {"SPEC", "", "a version such as 12.4, a toolkit's name, latest or system", Option::Offer::toolkits},
        {"--cudnn", "VERSION|none", "the cuDNN to pair with it; by default the newest that fits", Option::Offer::cudnn},
        {.name = "--with",
         .value = "NAME=VERSION",
         .help = "a library or a compiler to select with it, such as nccl=2.22, gcc=10 or msvc=2019",
         .offer = Option::Offer::companions,
         .repeats = true},
        {"--library-path", "SETTING", "whether its libraries go on the loader's path", {}, {"auto", "on", "off"}}};
    append(options, more);
    return options;
}

Option arch_option() {
    return {"--arch", "LIST|none", "the GPUs to build for, such as 8.6,9.0"};
}

Option& option_named(std::vector<Option>& options, const std::string& name) {
    return options.at(static_cast<std::size_t>(std::ranges::find(options, name, &Option::name) - options.begin()));
}

Overrides read_overrides(const Context& context, const Arguments& arguments) {
    Overrides overrides;
    if (arguments.has("SPEC")) overrides.toolkit = Spec::parse(arguments.get("SPEC"));
    for (const auto& typed : arguments.all("--with")) {
        const std::string key = lower(trim(before(typed, "=")));
        if (!contains(typed, "="))
            throw usage_error(fmt::format("--with {} names no version", typed),
                              "write NAME=VERSION, such as nccl=2.22 or gcc=10");
        if (!is_compiler_key(key)) companion_kind(context.knowledge(), key);
        overrides.settings.emplace_back(key, after(typed, "="));
    }
    for (const std::string key : {"cudnn", "library-path", "arch"}) {
        if (arguments.has("--" + key)) overrides.settings.emplace_back(key, arguments.get("--" + key));
    }
    Choice seen;
    for (const auto& [key, value] : overrides.settings) {
        const Choice earlier = seen;
        seen.set(key, value);
        const auto is_set = [&key = key](const auto& setting) { return setting.first == key; };
        if (seen != earlier && std::ranges::any_of(earlier.settings(), is_set))
            throw usage_error(key + " is given twice, with two values", "keep one of them");
    }
    return overrides;
}

Request read_request(const Context& context, const Arguments& arguments) {
    Request request = find_request(context, read_overrides(context, arguments));
    for (const auto& warning : request.warnings) warn(warning);
    return request;
}

Option for_option() {
    return {"--for", "REQUIREMENT|PATH", "in place of a SPEC: what a framework release, or these files, need",
            Option::Offer::files};
}

Solution read_for(const Context& context, const Arguments& arguments) {
    if (arguments.has("SPEC")) throw usage_error("--for takes the place of a SPEC", "give only one of them");
    const Match match = read_needs(context, arguments.get("--for"), arguments.get("--platform"));
    Solution solution = solve(context, match, read_overrides(context, arguments));
    for (const auto& note : match.notes) tell("note: " + note);
    for (const auto& guess : match.guesses) tell("guess: " + guess);
    tell(fmt::format("{} {} {}", match.title, match.verb_for(solution.needs), describe_needs(solution.needs)));
    if (match.plain_is_cpu && !solution.pip.empty()) tell("to get it: " + solution.pip);
    return solution;
}

Version read_version(const Arguments& arguments, const std::string& name) {
    if (!arguments.has(name)) return {};
    for (const char* product : {"cuda", "cudnn"}) {
        if (const auto version = parse_labelled_version(arguments.get(name), product)) return *version;
    }
    throw usage_error(fmt::format("{}: '{}' is not a version", name, arguments.get(name)),
                      "write numbers, such as 10.0");
}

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
    return described_driver(context.knowledge(), read_capabilities(arguments), read_driver_version(arguments),
                            system_of(arguments.get("--platform")));
}

}  // namespace cudaenv
