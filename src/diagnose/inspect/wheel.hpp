#pragma once

#include "diagnose/inspect/target.hpp"

namespace cudaenv {

// A wheel's libraries and records in a temporary folder, which is deleted with this object.
class UnpackedWheel {
public:
    explicit UnpackedWheel(Path wheel);
    UnpackedWheel(const UnpackedWheel&) = delete;
    UnpackedWheel& operator=(const UnpackedWheel&) = delete;
    ~UnpackedWheel();

    Inspected read(const Knowledge& knowledge) const;

    // With the wheel's own path in place of the temporary folder's.
    std::string as_in_wheel(const std::string& text) const;

private:
    Path wheel_;
    Path folder_;
};

}  // namespace cudaenv
