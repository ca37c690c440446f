#pragma once

#include <map>

#include "core/catalog.hpp"

namespace cudaenv {

// A header, library, import library or DLL of cuDNN, judged by its name.
bool is_cudnn_file(std::string_view name);

// One cuDNN's files, arranged as an isolated tree holds them: include/, lib/, and for Windows bin/ and lib/x64/.
struct CudnnFiles {
    // Place in the tree -> the file where it lies now, with links resolved. Several places may share one file:
    // the names that packages leave out (cudnn.h for cudnn_v7.h, libcudnn.so, the soname) are filled in.
    std::map<std::string, Path> places;
    Path library;             // libcudnn.so.N or cudnn64_N.dll; empty when there is none
    Version header_version;   // empty when there is no header
    Version library_version;  // from the library's name, so often the major alone

    bool empty() const { return places.empty(); }
    Version version() const { return first_known({header_version, library_version}); }
};

// Looks in these folders themselves, not below them. Earlier folders win.
CudnnFiles find_cudnn_files(const Paths& folders);

// The folders that hold a registered cuDNN's files.
Paths cudnn_folders(const Cudnn& cudnn);

// The value of `#define NAME 123` in the text of a header.
std::optional<std::uint64_t> defined_number(std::string_view header, std::string_view name);

}  // namespace cudaenv
