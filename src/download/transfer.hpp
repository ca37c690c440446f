#pragma once

#include <chrono>
#include <functional>

#include "platform/variables.hpp"

namespace cudaenv {

// A % with no two hexadecimal digits after it stands for itself.
std::string percent_decoded(std::string_view text);

// Where `url` is really fetched from: itself, or its place in CUDAENV_MIRROR.
std::string mirrored(const Variables& variables, const std::string& url);

// What a file:// address names; none for any other.
std::optional<Path> local_path(std::string_view address);

// Where a transfer's bytes go. What it holds already is taken for the file's beginning.
class Sink {
public:
    virtual ~Sink() = default;
    virtual std::uint64_t size() const = 0;
    virtual void clear() = 0;
    virtual void write(std::string_view bytes) = 0;
    // Called before the bytes of each answer, with the whole file's size if that is known.
    virtual void expect(std::optional<std::uint64_t> /*total*/) {}
};

struct Source {
    std::string address;     // after mirrored()
    std::uint64_t size = 0;  // zero when it is not known
    bool resumes = true;
    std::function<void()> throw_if_stopped;
};

// Completes `sink`, trying again for as long as there is hope. False when there is no such file.
bool transfer(const Source& source, const Variables& variables, Sink& sink);

// Sleeps in short steps, so that it can be stopped.
void pause_for(std::chrono::milliseconds time, const std::function<void()>& throw_if_stopped);

}  // namespace cudaenv
