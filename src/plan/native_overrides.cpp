#include "plan/native_overrides.hpp"

#include "discover/compilers.hpp"
#include "discover/search.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace cudaenv {
namespace {

// make fills these in from the selection's variables. Few Makefiles assign this one of the toolkit's names.
constexpr const char* root_for_make = "$(CUDAToolkit_ROOT)";
constexpr const char* compiler_for_make = "$(or $(CUDAHOSTCXX),g++)";

std::string architecture_number(const std::string& architecture) {
    return replace_all(before(architecture, "+"), ".", "");
}

class Overrider {
public:
    Overrider(const BuildSituation& situation, bool reaches_settings)
        : situation_(situation), cuda_(situation.decision.cuda.first(2)), reaches_settings_(reaches_settings) {}

    void check_architectures(const std::vector<FixedValue>& fixed) {
        GpuCode all{.jetsons = jetsons_under(situation_.knowledge, cuda_)};
        for (const auto& one : fixed) all.add(one.code);
        const auto& gpus = situation_.question.driver.gpus;
        const auto left_out = std::ranges::find_if(gpus, [&](const Gpu& gpu) {
            const GpuFit fit = gpu_fit(all, gpu.capability);
            return fit == GpuFit::too_old || fit == GpuFit::too_new;
        });
        const bool has_own_code = std::ranges::all_of(
            gpus, [&](const Gpu& gpu) { return gpu_fit(all, gpu.capability) == GpuFit::machine_code; });
        for (const auto& one : fixed) {
            if (one.kind != FixedValue::Kind::architecture) continue;
            const Version refused = first_refused(one.code);
            const Strings targets = targets_in_place_of(one.code, !refused.empty());
            const bool is_replaced =
                can_set(one) && !targets.empty() && (!refused.empty() || !has_own_code || one.code.empty());
            if (is_replaced) set(one, architectures_like(value_of(one), targets));
            const std::string advice = targets.empty()
                                           ? "name your GPU's architecture there"
                                           : fmt::format("write {} there", architecture_number(targets.front()));
            if (!refused.empty()) {
                warn(one, "fixed-architecture", is_replaced,
                     fmt::format("builds for compute capability {}, which CUDA {} refuses", refused, cuda_),
                     {by_hand(advice)});
            } else if (left_out != gpus.end() && !one.code.empty()) {
                warn(one, "fixed-architecture", is_replaced,
                     fmt::format("builds only for compute capability {}, which {} cannot run",
                                 list_versions(capabilities_of(all)), left_out->title()),
                     {by_hand(advice)});
            }
        }
    }

    void check_compiler(const FixedValue& fixed) {
        if (!troubles_.contains(fixed.text)) troubles_[fixed.text] = trouble_with_compiler(fixed.text);
        const std::string& trouble = troubles_[fixed.text];
        if (trouble.empty()) return;
        // Only make can fill in the selection's compiler.
        if (can_set(fixed)) set(fixed, compiler_for_make);
        warn(fixed, "fixed-host-compiler", can_set(fixed),
             fmt::format("gives nvcc the compiler {}, which {}", fixed.text, trouble),
             {by_hand("take that compiler out there, so that nvcc gets the selection's")});
    }

    void check_root(const FixedValue& fixed) {
        if (!this_system.has_unix_builds) return;
        const bool is_there = Path(fixed.text).is_absolute() &&
                              is_folder(system_root(situation_.variables) / Path(fixed.text).relative_path());
        if (!can_set(fixed) && fixed.is_only_searched && !is_there) return;
        const bool is_shown = !can_set(fixed) && fixed.text == "/usr/local/cuda";
        if (can_set(fixed)) set(fixed, root_for_make + fixed.value.substr(fixed.text.size()));
        result.as_usr_local_cuda = result.as_usr_local_cuda || is_shown;
        if (fixed.text.empty()) return;
        warn(fixed, "hard-coded-cuda", can_set(fixed) || is_shown,
             fmt::format("looks for CUDA in {}, whatever is selected", fixed.text),
             {by_hand("take the folder from the variable CUDA_HOME there")});
    }

    BuildOverrides result;

private:
    static std::vector<Version> capabilities_of(const GpuCode& code) {
        std::set<Version> all;
        for (const auto& target : code.machine_code) all.insert(target.capability);
        for (const auto& [target, language] : code.ptx) all.insert(target.capability);
        return {all.begin(), all.end()};
    }

    bool is_refused(const Version& capability) const {
        const auto known = find_architecture(situation_.knowledge, capability);
        return known && !cuda_.empty() && !cuda_.within(known->first_toolkit, known->last_toolkit);
    }

    Version first_refused(const GpuCode& code) const {
        const auto all = capabilities_of(code);
        const auto refused = std::ranges::find_if(all, [&](const Version& one) { return is_refused(one); });
        return refused == all.end() ? Version() : *refused;
    }

    // With no GPU to build for: those that the toolkit takes, or else its oldest, whose PTX runs on all.
    Strings targets_in_place_of(const GpuCode& code, bool is_needed) const {
        Strings targets = situation_.decision.architectures;
        if (!targets.empty() || !is_needed) return targets;
        for (const auto& capability : capabilities_of(code)) {
            if (!is_refused(capability)) targets.push_back(capability.text());
        }
        const auto able = capabilities_of(code_of_toolkit(situation_.knowledge, cuda_));
        if (targets.empty() && !able.empty()) targets.push_back(able.front().text());
        if (!targets.empty()) targets.back() += "+PTX";
        return targets;
    }

    // A program that the project names is never run, so its name must tell. Only the machine's usual GCC is asked.
    std::string trouble_with_compiler(const std::string& name) const {
        const std::string program = name_of(name);
        if (!this_system.has_unix_builds || contains(name, "$") ||
            !matches_any({"gcc", "g++", "cc", "c++", "gcc-*", "g++-*"}, program))
            return "";
        const bool is_relative = Path(name).has_parent_path() && !Path(name).is_absolute();
        const auto found = is_relative ? std::nullopt : find_program(name, situation_.variables);
        if (!found) return is_relative ? "" : "is not on this machine";
        std::uint64_t major = Version::leading(after(program, "-"))[0];
        if (major == 0 && found == find_program(program, situation_.variables)) {
            const auto usual = identify_compiler(*found, situation_.variables);
            if (usual && usual->family == CompilerFamily::gcc) major = usual->version;
        }
        const auto range = known_compiler_range(situation_.knowledge, cuda_, CompilerFamily::gcc);
        if (major == 0 || !range || range->covers(major)) return "";
        return fmt::format("is GCC {}; CUDA {} takes GCC {} {}", major, cuda_, major > range->newest ? "up to" : "from",
                           major > range->newest ? range->newest : range->oldest);
    }

    bool can_set(const FixedValue& fixed) const { return reaches_settings_ && !fixed.setting.empty(); }

    auto find_setting(const FixedValue& fixed) {
        return std::ranges::find(result.settings, fixed.setting, &Settings::value_type::first);
    }

    std::string value_of(const FixedValue& fixed) {
        return find_setting(fixed) == result.settings.end() ? fixed.value : find_setting(fixed)->second;
    }

    void set(const FixedValue& fixed, const std::string& value) {
        if (find_setting(fixed) == result.settings.end()) result.settings.emplace_back(fixed.setting, "");
        find_setting(fixed)->second = value;
    }

    // One of each kind is enough to go on with. What the command overrides is only a note.
    void warn(const FixedValue& fixed, const std::string& code, bool is_overridden, const std::string& what,
              Fixes fixes) {
        if (fixed.file.empty() || !warned_.emplace(code, is_overridden).second) return;
        Problem problem =
            finding(code, is_overridden ? Severity::note : Severity::warning,
                    fmt::format("{}, line {}, {}", situation_.project.name_of_file(fixed.file), fixed.line, what),
                    std::move(fixes));
        if (is_overridden) problem.facts = {"the build command in the steps overrides that"};
        result.warnings.push_back(std::move(problem));
    }

    const BuildSituation& situation_;
    Version cuda_;
    bool reaches_settings_;
    std::set<std::pair<std::string, bool>> warned_;
    std::map<std::string, std::string> troubles_;  // by compiler, since finding out runs it
};

std::string as_nvcc_flags(const std::string& example, const Strings& architectures) {
    Strings words = without_architecture_flags(flag_words(example));
    for (const auto& architecture : architectures) {
        words.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture_number(architecture)));
        if (architecture.ends_with("+PTX"))
            words.push_back(
                fmt::format("-gencode=arch=compute_{0},code=compute_{0}", architecture_number(architecture)));
    }
    return join(words, " ");
}

}  // namespace

std::string architectures_like(const std::string& example, const Strings& architectures) {
    const Strings old_words = flag_words(example);
    if (without_architecture_flags(old_words) != old_words) return as_nvcc_flags(example, architectures);
    const char* form = contains(example, ":")            ? "compute_{0}:compute_{0},sm_{0}"
                       : example.starts_with("arch=")    ? "arch=compute_{0},code=sm_{0}"
                       : example.starts_with("sm_")      ? "sm_{0}"
                       : example.starts_with("compute_") ? "compute_{0}"
                       : contains(example, ".")          ? "{1}"
                                                         : "{0}";
    Strings words;
    for (const auto& architecture : architectures)
        words.push_back(fmt::format(fmt::runtime(form), architecture_number(architecture), before(architecture, "+")));
    if (contains(example, ":") || contains(example, ";")) return join(words, ";");
    if (contains(example, ",") && !example.starts_with("arch=")) return join(words, ",");
    return contains(example, " ") ? join(words, " ") : words.front();
}

BuildOverrides override_fixed_values(const BuildSituation& situation, const std::vector<FixedValue>& fixed,
                                     bool reaches_settings) {
    Overrider overrider(situation, reaches_settings);
    overrider.check_architectures(fixed);
    for (const auto& one : fixed) {
        if (one.kind == FixedValue::Kind::compiler) overrider.check_compiler(one);
        if (one.kind == FixedValue::Kind::root) overrider.check_root(one);
    }
    return overrider.result;
}

}  // namespace cudaenv
