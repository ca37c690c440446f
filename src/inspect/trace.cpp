#include "inspect/trace.hpp"

#include <deque>
#include <set>

#include "discover/binary_platform.hpp"
#include "inspect/package_loading.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

using State = Dependency::State;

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
    Process(const Inspected& target, const PythonPackage& package, PackageLoading loading, Loader& loader,
            LibraryNames& names)
        : target_(target),
          package_(package),
          loading_(std::move(loading)),
          loader_(loader),
          names_(names),
          always_there_(names.knowledge().texts("inspect", "system_library", "always")),
          usually_there_(names.knowledge().texts("inspect", "system_library", "usual")) {}

    Trace run() {
        const Binary* python = target_.python.empty() ? nullptr : loader_.binary(target_.python);
        if (python != nullptr && !python->windows) python_ = &modules_.emplace_back(Module{target_.python, *python});
        for (const auto& file : package_.libraries) open(file, false);
        open_by_name();
        for (const auto& file : package_.optional_libraries) open(file, true);
        trace_.brings_own_cuda = brings_own_cuda();
        std::ranges::copy_if(trace_.wanted, std::back_inserter(trace_.brought),
                             [&](const std::string& name) { return brought_.contains(key(name)); });
        return trace_;
    }

private:
    std::string key(const std::string& name) const { return loading_.windows ? lower(name) : name; }

    void open(const Path& file, bool optional) {
        // A copy of one of NVIDIA's libraries counts only when something asks for it.
        if (target_.kind != Inspected::Kind::binary && names_.identify(name_of(file)) != nullptr) return;
        const Binary* binary = loader_.binary(file);
        if (binary == nullptr) {
            if (!optional && holds(loading_.damaged, file)) report_damage(file);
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
        if (loading_.opens.empty()) return;
        const Module* asking = &modules_.emplace_back(Module{loading_.opener, loading_.opener_binary, python_});
        if (!native_) native_ = loading_.windows == on_windows;
        // With no driver it starts all the same, on the CPU.
        for (const auto& name : loading_.opens) waiting_.push_back({name, asking, !names_.is_selectable(name), true});
        drain();
    }

    void enter(const Path& file, const Binary& binary, const Module* parent, bool optional) {
        if (!entered_.insert(real_path(file).string()).second) return;
        const Module* module = &modules_.emplace_back(Module{file, binary, parent});
        if (!binary.soname.empty()) loaded_.emplace(binary.soname, file);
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
        loaded_.emplace(key(name), file);
        if (names_.identify(name) != nullptr) report_found(import, file, selectable ? own : Path());
        if (const Binary* binary = loader_.binary(file))
            enter(file, *binary, import.asking, import.optional);
        else if (!import.optional)
            report_damage(file);
    }

    // The file that was given is what is being asked about, even when it is one of NVIDIA's.
    bool is_asked_by_nvidia(const Import& import) {
        const Path& file = import.asking->file;
        return names_.identify(name_of(file)) != nullptr &&
               !(target_.kind == Inspected::Kind::binary && holds(package_.libraries, file));
    }

    // Packages load their own copies by full path: on Windows first, and on Linux most when the search has failed.
    Path choose(const Import& import, const Path& own) {
        if ((loading_.windows || package_.record.prefers_wheels) && !own.empty()) return own;
        const Path file =
            loader_.find(import.name, *import.asking, import.while_running ? DllSearch() : loading_.search);
        return file.empty() ? own : file;
    }

    bool can_use(const OwnCopy& copy, bool is_nvidias) const {
        if (!is_nvidias || copy.package.empty() || copy.package == package_.name) return true;
        return holds(loading_.suppliers, copy.package);
    }

    Path own_copy(const std::string& name) {
        const auto [first, last] = target_.copies.equal_range(lower(name));
        for (auto copy = first; copy != last; ++copy) {
            if (can_use(copy->second, names_.identify(name) != nullptr)) return copy->second.file;
        }
        return {};
    }

    void report_found(const Import& import, const Path& file, const Path& own) {
        const bool shadowed = !own.empty() && !is_same_file(own, file);
        add_dependency(trace_.dependencies,
                       {import.name, shadowed ? State::shadowed : State::found, tidy(file),
                        shadowed ? tidy(own) : Path(), tidy(import.asking->file), import.optional});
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
        const bool may_come_with_pip = target_.has_requirements && names_.identify(name) == nullptr;
        add_dependency(trace_.dependencies,
                       {name, State::missing, {}, {}, tidy(import.asking->file), import.optional || may_come_with_pip});
        if (!loading_.search.uses_path && !loader_.find(name, *import.asking, {}).empty())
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
    PackageLoading loading_;
    Loader& loader_;
    LibraryNames& names_;
    Strings always_there_;
    Strings usually_there_;

    std::optional<bool> native_;
    const Module* python_ = nullptr;
    std::deque<Module> modules_;  // keeps each one's address
    std::deque<Import> waiting_;
    std::set<std::string> entered_;
    std::map<std::string, Path> loaded_;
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
    PackageLoading loading = loading_of(target, package, variables, loader, names);
    if (target.kind == Inspected::Kind::environment && !loading.uses_cuda && package.facts.is_null()) return {};
    return Process(target, package, std::move(loading), loader, names).run();
}

}  // namespace cudaenv
