#include "machine/driver.hpp"

#include "machine/nvidia_api.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

// Without persistence mode, cuInit takes seconds for each GPU.
constexpr std::chrono::seconds query_limit{60};
constexpr const char* general_fix = "see whether nvidia-smi works; reboot, or install the driver again";

Driver unusable(Driver driver, Driver::State state, std::string problem, std::string fix) {
    driver.state = state;
    driver.problem = {std::move(problem), {by_hand(std::move(fix))}};
    return driver;
}

Driver not_loaded(const std::string& reason) {
    if (on_windows ||
        reason.starts_with(fmt::format("{}: cannot open shared object file: No such", this_system.driver_library))) {
        return unusable({}, Driver::State::absent,
                        fmt::format("no NVIDIA driver: {} was not found", this_system.driver_library),
                        "install NVIDIA's driver; in a container, start it with --gpus all");
    }
    return unusable({}, Driver::State::broken, "the driver does not load: " + reason, general_fix);
}

Driver without_gpu(const Driver& driver, const Variables& variables) {
    const auto visible = variables.find("CUDA_VISIBLE_DEVICES");
    return unusable(driver, Driver::State::no_gpu, driver.title() + " finds no GPU",
                    visible ? fmt::format("CUDA_VISIBLE_DEVICES is '{}'; unset it to see every GPU", *visible)
                            : "see whether nvidia-smi lists one; in a container, start it with --gpus all");
}

Driver read_driver(const Value& answer) {
    Driver driver{Driver::State::ready, answer.text("file"), Version::leading(answer.text("version")),
                  answer.text("version")};
    if (const auto ceiling = answer.number("ceiling"); ceiling > 0) {
        driver.ceiling = Version::from_cuda_number(static_cast<std::uint64_t>(ceiling));
    }
    for (const auto& gpu : answer.rows("gpus")) {
        driver.gpus.push_back({static_cast<int>(driver.gpus.size()), gpu.text("name"),
                               Version::leading(gpu.text("capability")),
                               static_cast<std::uint64_t>(gpu.number("memory"))});
    }
    return driver;
}

}  // namespace

ChildAnswer ask_task(const Surroundings& surroundings, const Variables& variables, const Strings& task,
                     std::chrono::seconds usual_limit) {
    Strings arguments{task_command, "--"};
    append(arguments, task);
    ChildAnswer answer = ask_child(surroundings, arguments, variables, usual_limit);
    throw_if_interrupted();
    return answer;
}

std::string Gpu::title() const {
    return fmt::format("GPU {} ({}, {})", index, name, capability);
}

std::string Driver::title() const {
    return version.empty() ? "the driver" : "driver " + version_text;
}

Driver described_driver(const Knowledge& knowledge, const std::vector<Version>& capabilities, const Version& version,
                        const System& system) {
    Driver driver{.state = Driver::State::ready,
                  .version = version,
                  .version_text = driver_text(version),
                  .ceiling = version.empty() ? Version() : ceiling_of_driver(knowledge, version, system),
                  .system = &system};
    // A branch alone, such as 525, stands for any release of it.
    if (version.size() == 1) driver.version = {};
    for (const auto& capability : capabilities) {
        const auto known = find_architecture(knowledge, capability);
        driver.gpus.push_back({static_cast<int>(driver.gpus.size()),
                               known && !known->name.empty() ? known->name : "as named", capability});
    }
    return driver;
}

Version query_ceiling(const Context& context, const Variables& variables) {
    const ChildAnswer answer = ask_task(context.surroundings(), variables, {"ceiling"}, std::chrono::seconds(2));
    const std::int64_t number = answer.value ? answer.value->as_number() : 0;
    return number > 0 ? Version::from_cuda_number(static_cast<std::uint64_t>(number)) : Version();
}

Driver query_driver(const Context& context, const Variables& variables) {
    const ChildAnswer answer = ask_task(context.surroundings(), variables, {"driver"}, query_limit);
    if (!answer.value) return unusable({}, Driver::State::broken, "the driver failed: " + answer.problem, general_fix);
    if (answer.value->has("not_loaded")) return not_loaded(answer.value->text("not_loaded"));

    Driver driver = read_driver(*answer.value);
    std::int64_t code = answer.value->number("code");
    // Older stubs have no code of their own.
    if (code != 0 && name_of(real_path(driver.file).parent_path()) == "stubs") code = nvidia::CUDA_ERROR_STUB_LIBRARY;
    driver.init_result = code;
    if (code == 0 && !driver.gpus.empty()) return driver;
    if (code == 0 || code == nvidia::CUDA_ERROR_NO_DEVICE) return without_gpu(driver, variables);

    const auto advice = driver_advice(context.knowledge(), code);
    const std::string failure = fmt::format("{} in {}", answer.value->text("failure"), driver.file);
    return unusable(driver, Driver::State::broken, advice ? advice->cause + ": " + failure : failure,
                    advice ? describe_fixes(advice->fixes) : general_fix);
}

}  // namespace cudaenv
