#pragma once

#include <atomic>

#include "platform/path.hpp"
#include "util/error.hpp"

namespace cudaenv {

// A shared library. It stays loaded until the process ends, since NVIDIA's do not all survive unloading.
class Library {
public:
    // A bare name is searched for as the system's loader would.
    explicit Library(const Path& name);

    void* find(const char* symbol) const;

    template <class Signature>
    Signature* function(const char* symbol) const {
        void* address = find(symbol);
        if (address == nullptr) throw Error(fmt::format("{} has no function {}", file(), symbol));
        return reinterpret_cast<Signature*>(address);
    }

    // For a declaration that has a `name` and a `Signature`.
    template <class Declaration>
    auto* operator[](const Declaration& declared) const {
        return function<typename Declaration::Signature>(declared.name);
    }

    // The file that the loader chose.
    Path file() const;

private:
    void* handle_;
};

// A function whose library is opened at its first call.
template <class Signature>
class LateFunction {
public:
    using Pointer = Signature*;

    constexpr LateFunction(const char* library, const char* name) : library_(library), name_(name) {}

    operator Pointer() const {
        if (address_ != nullptr) return address_;
        try {
            return address_ = Library(library_).function<Signature>(name_);
        } catch (const Error& error) {
            throw Error(error.what(),
                        {by_hand("install that library again, or use cudaenv's tarball, which needs none")});
        }
    }

private:
    const char* library_;
    const char* name_;
    mutable std::atomic<Pointer> address_ = nullptr;
};

}  // namespace cudaenv

// Loading libarchive, libcurl and the like takes several times as long as most commands, so a build that uses the
// system's shared ones opens each at its first use. Name a function here, and call it as usual:
//
//   CUDAENV_LATE(CUDAENV_LIBCURL, curl_easy_init);
//
// The variable hides the library's own function, so this stands inside a namespace.
#ifdef CUDAENV_LOADS_LATE
// liblzma marks its functions warn_unused_result, which a pointer cannot carry.
#pragma GCC diagnostic ignored "-Wignored-attributes"
// NOLINTBEGIN(bugprone-macro-parentheses): it is a name that is declared
#define CUDAENV_LATE(library, name)                                  \
    constinit const ::cudaenv::LateFunction<decltype(::name)> name { \
        library, #name                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
#else
#define CUDAENV_LATE(library, name) static_assert(true)
#endif
