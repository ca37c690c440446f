#pragma once

#include "project/project.hpp"

namespace cudaenv {

// What a file is, by its name and its folder's. None when it says nothing of a project's needs.
std::optional<ProjectFile> recognise_project_file(const Path& path);

struct FolderSearch {
    std::vector<ProjectFile> files;  // not read yet; nearest first
    Path cuda_source;                // the nearest, if there is one
    bool is_complete = true;         // within the limits
};

// Leaves out vendored code, examples, environments and data, and follows no link to a folder.
FolderSearch search_project(const Path& folder);

// A project's links and includes can name any file of the user's. These keep reading inside the project.

// The top of the Git repository that `folder` is in, or else `folder`, with links resolved.
// A repository that holds `home` is no project.
Path top_of_project(const Path& folder, const Path& home);
// The same for a file that the user named. It includes the working folder, if the file is below that.
Path top_of_named_file(const Path& file, const Path& home);

// Where `path` leads, if that is below one of `tops`. The file need not exist.
std::optional<Path> resolve_within(const Paths& tops, const Path& path);

// A line of a build file that names a toolkit's folder, and so gets that toolkit whatever is selected.
struct HardCodedCuda {
    Path file;
    std::size_t line = 0;
    Path root;                  // such as /usr/local/cuda
    std::string make_variable;  // the one that the line sets to just that root; may be empty
};

// Looks in the usual build files of `project`, and of the folders directly in it. Gives the first line for each root.
std::vector<HardCodedCuda> find_hard_coded_cuda(const Path& project);

}  // namespace cudaenv
