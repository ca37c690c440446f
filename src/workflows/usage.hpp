#pragma once

#include "select/build_settings.hpp"
#include "select/request.hpp"

namespace cudaenv {

// Who relies on what: the projects that cudaenv remembers, the default, and what decides here.
class Usage {
public:
    struct User {
        Request request;
        Selection selection;  // as much of it as can be met
        Path compiler;
    };

    explicit Usage(const Context& context);

    std::vector<User> users_of(const Toolkit& toolkit) const;
    std::vector<User> users_of(const Companion& build) const;
    std::vector<User> users_of(const StoredGcc& gcc) const;

private:
    std::vector<User> users_;
};

// A project's folder, "your default" or "this shell".
std::string name_of_user(const Context& context, const Request& request);
Paths projects_among(const std::vector<Usage::User>& users);

// What cudaenv has installed, and no known user has.
struct Unused {
    std::string kind;  // toolkit, library or compiler
    std::string title;
    Path root;
    DiskUse size;
    std::string command;  // which removes it
};
std::vector<Unused> find_unused(const Context& context);

}  // namespace cudaenv
