#include "workflows/usage.hpp"

#include "select/unused_views.hpp"
#include "store/noted_folders.hpp"
#include "store/transaction.hpp"
#include "store/view.hpp"

namespace cudaenv {
namespace {

std::vector<Request> known_requests(const Context& context) {
    std::vector<Request> requests;
    const auto add = [&](const std::function<std::optional<Request>()>& read) {
        try {
            const auto request = read();
            const auto is_it = [&](const Request& known) {
                return known.origin == request->origin && real_path(known.project()) == real_path(request->project());
            };
            if (request && std::ranges::none_of(requests, is_it)) requests.push_back(*request);
        } catch (const Error&) {
            throw_if_interrupted();  // a pin that cannot be read selects nothing
        }
    };
    for (const auto& folder : noted_folders(context.store(), Noted::pinned))
        add([&] { return read_project_request(context, folder); });
    add([&] { return find_project_request(context); });
    if (const auto& choice = context.catalog().global) requests.push_back({*choice, Origin::global});
    add([&] { return find_request(context); });
    return requests;
}

// A project that lacks one library still wants its toolkit, and the others.
Selection met_parts(const Catalog& catalog, const Request& request) {
    Selection met{request};
    Strings names{cudnn_name};
    for (const auto& [name, spec] : request.choice.with) names.push_back(name);
    const auto toolkits = matching_toolkits(catalog, request.choice.toolkit, request.locked_toolkit);
    if (toolkits.empty()) return met;
    met.toolkit = *toolkits.front();
    for (const auto& name : names) {
        Request for_one = request;
        for_one.choice.with = {{cudnn_name, {.none = true}}};
        for_one.choice.with[name] = request.choice.with.get(name);
        try {
            for (const auto& [found, build] : resolve(catalog, for_one).companions) met.companions[found] = build;
        } catch (const Error&) {
            continue;
        }
    }
    return met;
}

std::vector<Usage::User> those_that(std::vector<Usage::User> users,
                                    const std::function<bool(const Usage::User&)>& use_it) {
    std::erase_if(users, std::not_fn(use_it));
    return users;
}

}  // namespace

Usage::Usage(const Context& context) {
    for (const auto& request : known_requests(context)) {
        User& user = users_.emplace_back(User{request, met_parts(context.catalog(), request)});
        const Version& gcc = request.choice.gcc;
        user.compiler = gcc.empty() ? user.selection.toolkit.value_or(Toolkit()).host_compiler
                                    : find_stored_gcc(context, gcc[0], gcc[0]).value_or(Path());
    }
}

std::vector<Usage::User> Usage::users_of(const Toolkit& toolkit) const {
    return those_that(users_, [&](const User& user) {
        return user.selection.toolkit && user.selection.toolkit->root == toolkit.root;
    });
}

std::vector<Usage::User> Usage::users_of(const Companion& build) const {
    return those_that(users_, [&](const User& user) {
        const Companion* chosen = user.selection.find(build.name);
        return chosen != nullptr && chosen->is_same_entry(build);
    });
}

std::vector<Usage::User> Usage::users_of(const StoredGcc& gcc) const {
    return those_that(users_, [&](const User& user) { return is_within(user.compiler, gcc.folder); });
}

std::string name_of_user(const Context& context, const Request& request) {
    if (request.origin == Origin::project) return context.surroundings().shorten(request.project());
    if (request.origin == Origin::shell) return "this shell";
    return request.origin == Origin::site ? "the site's default" : "your default";
}

Paths projects_among(const std::vector<Usage::User>& users) {
    Paths projects;
    for (const auto& user : users) {
        if (user.request.origin == Origin::project) projects.push_back(user.request.project());
    }
    return projects;
}

std::vector<Unused> find_unused(const Context& context) {
    const Usage usage(context);
    const auto is_unused = [&](const auto& entry) {
        return !entry.from_site && is_unpacked_by_cudaenv(context.store(), entry.root) && usage.users_of(entry).empty();
    };
    const auto size_of = [&](const auto& entry) { return use_with_views(entry.root, views_that_need(context, entry)); };
    std::vector<Unused> unused;
    Paths compilers_kept;
    for (const auto& toolkit : context.catalog().toolkits) {
        const auto lends = [&](const Companion& build) {
            return build.root == toolkit.root && !usage.users_of(build).empty();
        };
        if (is_unused(toolkit) && std::ranges::none_of(context.catalog().companions, lends)) {
            unused.push_back(
                {"toolkit", "CUDA " + toolkit.name, toolkit.root, size_of(toolkit), "cudaenv remove " + toolkit.name});
        } else {
            compilers_kept.push_back(toolkit.host_compiler);
        }
    }
    for (const auto& build : context.catalog().companions) {
        if (build.is_isolated() && is_unused(build))
            unused.push_back({"library", build.title(), build.root, size_of(build), build.command_to("remove")});
    }
    for (const auto& gcc : stored_compilers(context.store())) {
        if (usage.users_of(gcc).empty() && !holds(compilers_kept, gcc.program))
            unused.push_back({"compiler", fmt::format("GCC {}", gcc.version), gcc.folder, disk_use({gcc.folder}),
                              "cudaenv compiler remove " + name_of(gcc.folder)});
    }
    return unused;
}

}  // namespace cudaenv
