#include "solve/cuda_options.hpp"

#include "knowledge/hardware.hpp"
#include "knowledge/releases.hpp"
#include "machine/fit.hpp"

namespace cudaenv {
namespace {

// For a driver that cannot translate its PTX or, where the machine is not known, for most machines.
bool is_too_recent(const Driver& driver, const Version& cuda) {
    constexpr std::uint32_t usual_major = 12;
    if (!driver.ceiling.empty()) return cuda > driver.ceiling;
    return driver.gpus.empty() && driver.version.empty() && cuda[0] > usual_major;
}

}  // namespace

PackageOptions cuda_options(const Knowledge& knowledge, const Demands& demands, const Question& question,
                            const std::vector<PackageOptions>& packages) {
    auto all = known_series(knowledge);
    const bool has_floor = std::ranges::any_of(demands.constraints, [&](const Constraint& line) {
        return line.package == cuda_package && line.statement.kind != Statement::Kind::architecture &&
               !line.range.allows_some_of(all.front());
    });
    for (const auto& package : packages) {
        for (const auto& candidate : package.candidates) add_once(all, first_known({candidate.cuda, all.front()}));
    }
    std::ranges::sort(all, std::greater());
    std::ranges::stable_sort(all, {}, [&](const Version& series) {
        const auto major = has_floor ? series[0] : 0;
        if (!packages.empty() || !demands.compiles) return std::tuple(false, false, major, false);
        return std::tuple(!builds_for_each_gpu(knowledge, series, question.driver), !holds(question.registered, series),
                          major, is_too_recent(question.driver, series));
    });
    PackageOptions cuda{.name = cuda_package, .candidates = {{}}, .is_series = true};
    for (const auto& series : all) {
        auto& misfits = cuda.candidates.emplace_back(Candidate{series}).misfits;
        if (const auto misfit = driver_misfit(knowledge, question.driver, series))
            misfits.push_back({"driver", *misfit});
        for (const auto& gpu : question.driver.gpus) {
            if (const auto misfit = gpu_misfit(knowledge, gpu, series)) misfits.push_back({"GPU", *misfit});
        }
    }
    return cuda;
}

bool builds_for_each_gpu(const Knowledge& knowledge, const Version& cuda, const Driver& driver) {
    return std::ranges::all_of(driver.gpus, [&](const Gpu& gpu) {
        const auto known = find_architecture(knowledge, gpu.capability);
        return !known || cuda.within(known->first_toolkit, known->last_toolkit);
    });
}

}  // namespace cudaenv
