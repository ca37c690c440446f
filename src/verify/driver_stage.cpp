#include "knowledge/drivers.hpp"
#include "verify/stages.hpp"

namespace cudaenv {
namespace {

std::string or_newer(const Version& driver) {
    return driver.empty() ? "" : fmt::format(" to {} or newer", driver[0]);
}

void fail_as_too_old(const Subject& subject, const Driver& driver, Report& report) {
    const Version cuda = subject.toolkit().version.first(2);
    const Version lowest = driver_need(subject.knowledge(), cuda).lowest;
    report.fail(
        stage_name::driver,
        fmt::format("{} is too old for CUDA {}: it supports CUDA up to {}", driver.title(), cuda, driver.ceiling),
        fmt::format("update the driver{}, or select CUDA {} or older",
                    lowest[0] == driver.version[0] ? "" : or_newer(lowest), driver.ceiling));
}

}  // namespace

Hardware check_driver(const Subject& subject, Report& report) {
    const Driver driver = query_driver(subject.context(), subject.variables());
    if (driver.state == Driver::State::absent) {
        report.skip(stage_name::driver, driver.problem, driver.fix);
        return {{}, "there is no NVIDIA driver"};
    }
    if (driver.state == Driver::State::broken) {
        report.fail(stage_name::driver, driver.problem, driver.fix);
        return {{}, "the driver does not work"};
    }
    const Version cuda = subject.toolkit().version.first(2);
    const DriverFit fit = driver_fit(subject.knowledge(), cuda, driver.ceiling, driver.version);
    if (fit == DriverFit::too_old) {
        fail_as_too_old(subject, driver, report);
        return {{}, "the driver is too old"};
    }
    std::string detail = fmt::format("{} supports CUDA up to {}", driver.title(), driver.ceiling);
    if (fit == DriverFit::minor_version) {
        detail += fmt::format(", and runs {} by minor-version compatibility (machine code, not PTX)", cuda);
    }
    report.pass(stage_name::driver, detail);
    return {driver.gpus, fmt::format("{}: {}", driver.problem, driver.fix), fit == DriverFit::full};
}

}  // namespace cudaenv
