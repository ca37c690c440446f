#include "cli/command.hpp"
#include "cli/output.hpp"
#include "machine/fit.hpp"

namespace cudaenv {
namespace {

// A selection that cannot be met must not hide the GPUs.
std::optional<Toolkit> selected_toolkit(const Context& context) {
    try {
        return resolve(context.catalog(), find_request(context)).toolkit;
    } catch (const Error& error) {
        warn(error.problem());
        return std::nullopt;
    }
}

Value json_of_driver(const Driver& driver, const std::optional<Toolkit>& toolkit) {
    Value gpus = Value::list();
    for (const auto& gpu : driver.gpus) {
        gpus.add(Value::object({{"index", std::int64_t{gpu.index}},
                                {"name", gpu.name},
                                {"compute_capability", gpu.capability.text()},
                                {"memory_bytes", static_cast<std::int64_t>(gpu.memory)}}));
    }
    const Value found = Value::object({{"version", text_or_null(driver.version_text)},
                                       {"newest_cuda", text_or_null(driver.ceiling.text())},
                                       {"library", driver.file.string()}});
    return Value::object({{"gpus", gpus},
                          {"driver", driver.file.empty() ? Value() : found},
                          {"toolkit", toolkit ? json_of(*toolkit) : Value()},
                          {"problem", text_or_null(driver.problem.cause)}});
}

void print_gpus(const Knowledge& knowledge, const std::vector<Gpu>& gpus) {
    std::vector<Strings> rows{{"GPU", "NAME", "CAPABILITY", "MEMORY", "BUILT FOR BY"}};
    for (const auto& gpu : gpus) {
        const auto architecture = find_architecture(knowledge, gpu.capability);
        const bool known = architecture && architecture->capability == gpu.capability;
        rows.push_back({std::to_string(gpu.index), gpu.name,
                        gpu.capability.text() + (known && !architecture->name.empty() ? " " + architecture->name : ""),
                        fmt::format("{} MiB", gpu.memory >> 20), known ? architecture->toolkits() : "-"});
    }
    print_table(rows);
    print_line("");
}

std::string describe_toolkit(const Knowledge& knowledge, const Driver& driver, const std::optional<Toolkit>& toolkit) {
    if (!toolkit) return "none";
    std::string title = "CUDA " + toolkit->name;

    const DriverFit fit = fit_of_driver(knowledge, driver, toolkit->version);
    if (fit == DriverFit::full) return title;
    return title +
           (fit == DriverFit::too_old ? " (too new for this driver)" : " (runs by minor-version compatibility)");
}

void print_versions(const Knowledge& knowledge, const Driver& driver, const std::optional<Toolkit>& toolkit) {
    std::vector<Strings> rows;
    if (!driver.ceiling.empty()) {
        rows.push_back({"driver:", driver.version.empty() ? driver.file.string() : driver.version_text});
        rows.push_back({"driver's ceiling:",
                        fmt::format("CUDA {} (what nvidia-smi shows; not an installed toolkit)", driver.ceiling)});
    }
    rows.push_back({"selected toolkit:", describe_toolkit(knowledge, driver, toolkit)});
    print_table(rows);
}

int run_gpus(Context& context, const Arguments& arguments) {
    const Driver driver = query_driver(context, context.variables());
    const auto toolkit = selected_toolkit(context);
    if (arguments.has("--json")) {
        print_json(json_of_driver(driver, toolkit));
    } else {
        if (!driver.gpus.empty()) print_gpus(context.knowledge(), driver.gpus);
        print_versions(context.knowledge(), driver, toolkit);
    }
    if (driver.state != Driver::State::ready) throw Error(driver.problem, exit_status::failed);
    return exit_status::done;
}

}  // namespace

Command gpus_command() {
    return {"gpus",         Group::checking, "list the GPUs, the driver and the newest CUDA that it supports",
            "cudaenv gpus", {json_option()}, run_gpus};
}

}  // namespace cudaenv
