#include "knowledge/drivers.hpp"
#include "verify/stages.hpp"

namespace cudaenv {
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
    if (const auto advice = too_old_advice(subject.knowledge(), driver, cuda)) {
        report.fail(stage_name::driver, advice->cause, advice->fix);
        return {{}, "the driver is too old"};
    }
    const DriverFit fit = driver_fit(subject.knowledge(), cuda, driver.ceiling, driver.version);
    std::string detail = fmt::format("{} supports CUDA up to {}", driver.title(), driver.ceiling);
    if (fit == DriverFit::minor_version) {
        detail += fmt::format(", and runs {} by minor-version compatibility (machine code, not PTX)", cuda);
    }
    report.pass(stage_name::driver, detail);
    return {driver.gpus, fmt::format("{}: {}", driver.problem, driver.fix), fit == DriverFit::full};
}

}  // namespace cudaenv
