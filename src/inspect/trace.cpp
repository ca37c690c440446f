#include "inspect/trace.hpp"

#include <deque>
#include <set>

#include "discover/recognise.hpp"
#include "knowledge/companions.hpp"
#include "knowledge/releases.hpp"
#include "platform/files.hpp"
#include "python/link.hpp"

namespace cudaenv {
namespace {

using State = Dependency::State;
using Imports = std::set<std::string>;

// The folder of NVIDIA's own wheels.
constexpr const char* nvidia_package = "nvidia";

// A module imports its own Python's DLL, such as python37.dll. python3.dll stands for any.
bool python_ignores_path(const Imports& imports) {
    return std::ranges::any_of(imports, [](const std::string& name) {
        if (!matches_pattern("python3*.dll", lower(name))) return false;
        const Version minor = Version::leading(after(lower(name), "python3"));
        return minor.empty() || minor[0] >= 8;
    });
}

// A record that gives only the major stands for that major's last release, whose names most of its minors share.
Version series_of(const BuildRecord& record, const Knowledge& knowledge) {
    Version found = record.cuda;
    for (const auto& series : known_series(knowledge)) {
        if (series.starts_with(record.cuda)) found = series;
    }
    return found;
}

// One name that a file asks for.
struct Import {
    std::string name;
    const Module* asking = nullptr;
    bool optional = false;
    bool while_running = false;  // so Python's rules for DLLs do not apply
};

// Loads breadth first, as the loaders do: a name that is loaded already is not looked for again.
class Process {
public:
    Process(const Inspected& target, const PythonPackage& package, Loader& loader, LibraryNames& names)
        : target_(target),
          package_(package),
          loader_(loader),
          names_(names),
          always_there_(names.knowledge().texts("inspect", "system_library", "always")),
          usually_there_(names.knowledge().texts("inspect", "system_library", "usual")) {}

    Trace run(const Variables& variables) {
        read_modules();
        if (target_.kind == Inspected::Kind::environment && package_.facts.is_null() && !uses_cuda()) return {};
        set_dll_search(variables);
        find_suppliers();
        const Path program = real_path(target_.python.program);
        const Binary* python = target_.python.program.empty() ? nullptr : loader_.binary(program);
        if (python != nullptr && !python->windows) python_ = &modules_.emplace_back(Module{program, *python});
        for (const auto& file : package_.libraries) open(file, false);
        open_by_name();
        for (const auto& file : package_.optional_libraries) open(file, true);
        trace_.brings_own_cuda = brings_own_cuda();
        std::ranges::copy_if(trace_.wanted, std::back_inserter(trace_.brought),
                             [&](const std::string& name) { return brought_.contains(key(name)); });
        return trace_;
    }

private:
    bool is_windows() const { return opener_.binary.windows; }
    std::string key(const std::string& name) const { return is_windows() ? lower(name) : name; }

    // A copy of one of NVIDIA's libraries counts only when something asks for it.
    bool is_mere_copy(const Path& file) {
        return target_.kind != Inspected::Kind::binary && names_.identify(name_of(file));
    }

    void read_modules() {
        const Strings openers = package_.facts.texts("opened_by");
        const auto rank_of = [&](const Path& one) {
            return std::ranges::find_if(
                openers, [&](const std::string& pattern) { return matches_pattern(pattern, name_of(one)); });
        };
        bool is_first = true;
        for (const auto& file : package_.libraries) {
            const Binary* binary = is_mere_copy(file) ? nullptr : loader_.binary(file);
            if (binary == nullptr) continue;
            imports_.insert(binary->needed.begin(), binary->needed.end());
            imports_.insert(binary->delayed.begin(), binary->delayed.end());
            if (std::exchange(is_first, false))
                opener_.binary = {.windows = binary->windows, .wide = binary->wide, .machine = binary->machine};
            if (rank_of(file) < rank_of(opener_.file)) opener_ = {file, *binary};
        }
    }

    bool uses_cuda() {
        return package_.name != nvidia_package &&
               std::ranges::any_of(imports_, [&](const auto& name) { return names_.identify(name).has_value(); });
    }

    void set_dll_search(const Variables& variables) {
        // A wheel has no Python yet, which could have been linked.
        search_.uses_path =
            target_.kind == Inspected::Kind::wheel || !python_ignores_path(imports_) || is_linked(target_.python);
        if (!target_.python.program.empty()) search_.added.push_back(target_.python.program.parent_path());
        const Path toolkit = variables.get("CUDA_PATH");
        if (package_.facts.flag("adds_cuda_path") && !toolkit.empty())
            append(search_.added, {toolkit / "bin", below(toolkit, "bin/x64")});
    }

    // torchvision links torch, which has loaded its CUDA by then.
    void find_suppliers() {
        for (const auto& name : imports_) {
            const auto copy = target_.copies.find(lower(name));
            if (copy == target_.copies.end() || names_.identify(name)) continue;
            const std::string& owner = copy->second.package;
            if (!owner.empty() && owner != package_.name) add_once(suppliers_, owner);
        }
        if (!suppliers_.empty() || package_.facts.flag("finds_wheels") || package_.record.prefers_wheels)
            suppliers_.emplace_back(nvidia_package);
    }

    // What it loads by name while it runs.
    Strings opened_names() {
        const System& system = is_windows() ? windows_system : linux_system;
        const auto is_toolkits = [&](const std::string& name) {
            return names_.is_from(name, LibraryName::Supplier::toolkit);
        };
        Strings opened{system.driver_library};
        if (std::ranges::none_of(imports_, is_toolkits)) {
            const Version series = series_of(package_.record, names_.knowledge());
            for (const auto& component : package_.facts.texts("opens")) {
                const Version last = Version::leading(package_.facts["opens_until"].text_or(component));
                if (last.empty() || series[0] <= last[0])
                    opened.push_back(library_file_name(names_.knowledge(), component, series, system));
            }
        }
        const Version cudnn = package_.record.with.get(cudnn_name);
        const auto is_cudnns = [](const std::string& name) { return cudnn_kind().owns(name); };
        if (!cudnn.empty() && std::ranges::none_of(imports_, is_cudnns))
            opened.push_back(system.library_file("cudnn", cudnn.first(1).text()));
        std::erase(opened, "");
        return opened;
    }

    void open(const Path& file, bool optional) {
        if (is_mere_copy(file)) return;
        const Binary* binary = loader_.binary(file);
        if (binary == nullptr) {
            if (!optional && loader_.is_damaged(file)) report_damage(file);
            return;
        }
        if (!native_) native_ = check_platform(file);
        enter(file, *binary, python_, optional);
        drain();
    }

    bool check_platform(const Path& file) {
        const std::string platform = binary_platform(file);
        if (platform == host_platform()) return true;
        trace_.notes.push_back(
            fmt::format("{} is for {}, and this machine is {}; that system's own libraries are not checked",
                        package_.name, platform, host_platform()));
        return false;
    }

    void open_by_name() {
        if (package_.record.cuda.empty() || !package_.facts.has("opens")) return;
        opener_.parent = python_;
        if (!native_) native_ = is_windows() == on_windows;
        // With no driver it starts all the same, on the CPU.
        for (const auto& name : opened_names()) waiting_.push_back({name, &opener_, !names_.is_selectable(name), true});
        drain();
    }

    void enter(const Path& file, const Binary& binary, const Module* parent, bool optional) {
        if (!entered_.insert(real_path(file).string()).second) return;
        const Module* module = &modules_.emplace_back(Module{file, binary, parent});
        if (!binary.soname.empty()) loaded_.insert(binary.soname);
        for (const auto& name : binary.needed) waiting_.push_back({name, module, optional});
        for (const auto& name : binary.delayed)
            waiting_.push_back({name, module, optional || !names_.is_selectable(name), true});
    }

    void drain() {
        for (; !waiting_.empty(); waiting_.pop_front()) resolve(Import(waiting_.front()));
    }

    void resolve(const Import& import) {
        const std::string& name = import.name;
        if (matches_any(always_there_, lower(name))) return;
        const bool selectable = names_.is_selectable(name);
        if (selectable && !import.optional && !is_asked_by_nvidia(import)) add_once(trace_.wanted, name);
        if (loaded_.contains(key(name))) return;

        Path own = loader_.find_beside(name, *import.asking);
        if (own.empty()) own = own_copy(name);
        if (!own.empty()) brought_.insert(key(name));
        const Path file = choose(import, own);
        if (file.empty()) return report_missing(import);
        loaded_.insert(key(name));
        if (names_.identify(name)) report_found(import, file, selectable ? own : Path());
        if (const Binary* binary = loader_.binary(file))
            enter(file, *binary, import.asking, import.optional);
        else if (!import.optional)
            report_damage(file);
    }

    // The file that was given is what is being asked about, even when it is one of NVIDIA's.
    bool is_asked_by_nvidia(const Import& import) {
        const Path& file = import.asking->file;
        return names_.identify(name_of(file)) &&
               !(target_.kind == Inspected::Kind::binary && holds(package_.libraries, file));
    }

    // Packages load their own copies by full path: on Windows first, and on Linux most when the search has failed.
    Path choose(const Import& import, const Path& own) {
        if ((is_windows() || package_.record.prefers_wheels) && !own.empty()) return own;
        const Path file = loader_.find(import.name, *import.asking, import.while_running ? DllSearch() : search_);
        return file.empty() ? own : file;
    }

    bool can_use(const OwnCopy& copy, bool is_nvidias) const {
        if (!is_nvidias || copy.package.empty() || copy.package == package_.name) return true;
        return holds(suppliers_, copy.package);
    }

    Path own_copy(const std::string& name) {
        const auto [first, last] = target_.copies.equal_range(lower(name));
        for (auto copy = first; copy != last; ++copy) {
            if (can_use(copy->second, names_.identify(name).has_value())) return copy->second.file;
        }
        return {};
    }

    void report_found(const Import& import, const Path& file, const Path& own) {
        const bool shadowed = !own.empty() && !is_same_file(own, file);
        add_dependency(trace_.dependencies, {import.name, shadowed ? State::shadowed : State::found, tidy(file),
                                             shadowed ? tidy(own) : Path(), tidy(import.asking->file), import.optional,
                                             names_.identify(import.name)});
        if (const Value& sign = package_.facts["prefers_wheels"];
            sign.has("note") && package_.record.prefers_wheels && file == own)
            add_once(trace_.notes, sign.text("note"));
        if (!import.optional && name_of(file.parent_path()) == "stubs")
            trace_.problems.push_back(
                fmt::format("{} is a stub for linking; take its folder off the search path", file));
    }

    void report_missing(const Import& import) {
        const std::string& name = import.name;
        if (!native_.value_or(true) && matches_any(usually_there_, lower(name))) return;
        if (target_.requires_cuda && names_.is_selectable(name)) {
            brought_.insert(key(name));
            add_once(trace_.notes, std::string("pip installs NVIDIA's libraries with it, so they are not listed"));
            return;
        }
        const bool may_come_with_pip = target_.has_requirements && !names_.identify(name);
        add_dependency(trace_.dependencies, {name,
                                             State::missing,
                                             {},
                                             {},
                                             tidy(import.asking->file),
                                             import.optional || may_come_with_pip,
                                             names_.identify(name)});
        if (!search_.uses_path && !loader_.find(name, *import.asking, {}).empty())
            add_once(
                trace_.notes,
                std::string("PATH has a missing DLL, but Python 3.8 and later ignore PATH; `cudaenv link` fixes that"));
    }

    void report_damage(const Path& file) {
        add_once(trace_.problems, fmt::format("{} is damaged or is no library; install it again", file));
    }

    bool brings_own_cuda() const {
        if (!trace_.wanted.empty()) {
            return std::ranges::all_of(trace_.wanted, [&](const std::string& name) {
                return target_.requires_cuda || brought_.contains(key(name));
            });
        }
        return target_.requires_cuda || std::ranges::any_of(target_.copies, [&](const auto& copy) {
                   return contains(copy.first, "cudart") && can_use(copy.second, true);
               });
    }

    // Without "..", and still under the name that was asked for.
    static Path tidy(const Path& file) {
        const bool is_plain = file.is_absolute() && !contains(file.string(), "..");
        return is_plain ? file : real_path(file.has_parent_path() ? file.parent_path() : ".") / file.filename();
    }

    const Inspected& target_;
    const PythonPackage& package_;
    Loader& loader_;
    LibraryNames& names_;
    Strings always_there_;
    Strings usually_there_;

    Imports imports_;
    DllSearch search_;
    Strings suppliers_;  // the other packages whose copies of NVIDIA's libraries it gets
    // The file that loads libraries by name. With none, the build record stands for it.
    Module opener_{package_.record.file, {.windows = package_.record.windows || on_windows}};

    std::optional<bool> native_;
    const Module* python_ = nullptr;
    std::deque<Module> modules_;  // keeps each one's address
    std::deque<Import> waiting_;
    std::set<std::string> entered_;
    std::set<std::string> loaded_;
    std::set<std::string> brought_;
    Trace trace_;
};

}  // namespace

void add_dependency(std::vector<Dependency>& dependencies, const Dependency& dependency) {
    const auto same = std::ranges::find_if(dependencies, [&](const Dependency& other) {
        return other.name == dependency.name && other.state == dependency.state && other.file == dependency.file;
    });
    if (same == dependencies.end())
        dependencies.push_back(dependency);
    else if (same->optional && !dependency.optional)
        *same = dependency;
}

Trace trace_package(const Inspected& target, const PythonPackage& package, const Variables& variables, Loader& loader,
                    LibraryNames& names) {
    return Process(target, package, loader, names).run(variables);
}

}  // namespace cudaenv
