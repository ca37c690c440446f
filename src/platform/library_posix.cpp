#include <dlfcn.h>
#include <link.h>

#include "platform/library.hpp"

namespace cudaenv {

Library::Library(const Path& name) : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw Error(dlerror());
}

void* Library::find(const char* symbol) const {
    return dlsym(handle_, symbol);
}

Path Library::file() const {
    link_map* map = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

}  // namespace cudaenv
