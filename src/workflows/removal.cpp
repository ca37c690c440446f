#include "workflows/removal.hpp"

#include "install/conda/manager.hpp"

namespace cudaenv {
namespace {

using Fate = std::function<std::string(const Request&)>;

Fate fate_in(Catalog remaining) {
    return [remaining = std::move(remaining)](const Request& request) -> std::string {
        try {
            return "would change to " + resolve(remaining, request).title();
        } catch (const Error&) {
            return "would break";
        }
    };
}

void warn_and_ask(const Context& context, const std::string& title, const std::vector<Usage::User>& users,
                  const Fate& fate, const Reporter& reporter) {
    Strings facts;
    for (const auto& user : users) {
        if (user.request.origin == Origin::project)
            facts.push_back(fmt::format("{} {}", name_of_user(context, user.request), fate(user.request)));
    }
    if (facts.empty()) return;
    reporter.warn(
        {fmt::format("{} {} {}", facts.size(), facts.size() == 1 ? "project uses" : "projects use", title), {}, facts});
    if (reporter.can_ask && !reporter.confirm("Remove it?")) throw Error("nothing has been removed");
}

}  // namespace

void confirm_removal(const Context& context, const Toolkit& toolkit, const Reporter& reporter) {
    const Usage usage(context);
    auto users = usage.users_of(toolkit);
    // Another toolkit may borrow the cuDNN that is pasted into this one.
    for (const auto& build : context.catalog().companions) {
        if (!build.is_pasted() || build.root != toolkit.root) continue;
        std::ranges::copy_if(usage.users_of(build), std::back_inserter(users),
                             [&](const Usage::User& user) { return user.selection.toolkit->root != toolkit.root; });
    }
    warn_and_ask(context, "CUDA " + toolkit.name, users, fate_in(without(context.catalog(), toolkit)), reporter);
}

void confirm_removal(const Context& context, const Companion& build, const Reporter& reporter) {
    warn_and_ask(context, build.title(), Usage(context).users_of(build), fate_in(without(context.catalog(), build)),
                 reporter);
}

void confirm_removal(const Context& context, const StoredGcc& gcc, const Reporter& reporter) {
    const auto fate = [](const Request& request) {
        return request.choice.gcc.empty()
                   ? "would change to the system's compiler, which its nvcc may refuse"
                   : fmt::format("would break, unless there is another GCC {}", request.choice.gcc);
    };
    warn_and_ask(context, fmt::format("GCC {}", gcc.version), Usage(context).users_of(gcc), fate, reporter);
}

std::string note_on_shared_bytes(const Context& context, std::uint64_t shared) {
    std::string note = human_size(shared) + " more are hard links, which a removal does not free.";
    try {
        const Path manager = conda::find_manager(context.variables());
        return fmt::format("{} For those in conda's cache, then run: {} clean --packages", note,
                           conda::name_to_type(manager, context.variables()));
    } catch (const Error&) {
        return note;
    }
}

}  // namespace cudaenv
