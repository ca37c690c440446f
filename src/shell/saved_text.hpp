#pragma once

#include "util/text.hpp"

namespace cudaenv {

// A text file's encoding, as its BOM shows it. It lets the ASCII in a file be edited with every other byte kept,
// even those that are no valid text.
class SavedText {
public:
    explicit SavedText(std::string_view bytes);

    // Without the BOM, and with one byte for each ASCII character.
    const std::string& editable() const { return editable_; }
    // The bytes of a file in this encoding. What has been added to editable() must be ASCII.
    std::string saved(std::string_view edited) const;

private:
    std::string unit_of(char ascii) const;

    std::string bom_;
    std::size_t width_ = 1;
    std::size_t low_byte_ = 0;
    std::string editable_;
};

}  // namespace cudaenv
