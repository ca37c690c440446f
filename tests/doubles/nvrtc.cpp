// The stand-in for NVRTC. Its code is text that only the double of the driver can load.
// DOUBLE_NVRTC is its CUDA version, and DOUBLE_NVRTC_NEWEST the newest capability that it knows.
#include <cstring>

#include "machine.hpp"

namespace {

struct Program {
    std::string source;
    std::string ptx;
    std::string cubin;
};

int size_of(const std::string& text, std::size_t* size) {
    *size = text.empty() ? 0 : text.size() + 1;
    return 0;
}

int copy_out(const std::string& text, char* to) {
    std::memcpy(to, text.c_str(), text.size() + 1);
    return 0;
}

}  // namespace

extern "C" {

const char* nvrtcGetErrorString(int /*code*/) {
    return "an error of the stand-in NVRTC";
}

int nvrtcCreateProgram(Program** program, const char* source, const char* /*name*/, int /*headers*/,
                       const char* const* /*contents*/, const char* const* /*names*/) {
    static Program only;
    only = {source};
    *program = &only;
    return 0;
}

int nvrtcCompileProgram(Program* program, int count, const char* const* options) {
    constexpr int invalid_option = 5;
    machine::crash_or_hang("compile");
    const std::string option = count == 1 ? options[0] : "";
    const bool machine_code = option.starts_with("--gpu-architecture=sm_");
    if (!machine_code && !option.starts_with("--gpu-architecture=compute_")) return invalid_option;
    const std::string target = option.substr(option.rfind('_') + 1);
    if (std::stoi(target) > machine::number("DOUBLE_NVRTC_NEWEST", 999)) return invalid_option;

    const std::string lead = "__global__ void ";
    const auto start = program->source.find(lead) + lead.size();
    program->ptx = "// double cuda " + machine::text("DOUBLE_NVRTC", "12040") + "\n.target sm_" + target + "\n.entry " +
                   program->source.substr(start, program->source.find('(', start) - start) + "(\n";
    if (machine_code) program->cubin = "cubin\n" + program->ptx;
    return 0;
}

int nvrtcGetPTXSize(Program* program, std::size_t* size) {
    return size_of(program->ptx, size);
}

int nvrtcGetPTX(Program* program, char* ptx) {
    return copy_out(program->ptx, ptx);
}

int nvrtcGetCUBINSize(Program* program, std::size_t* size) {
    return size_of(program->cubin, size);
}

int nvrtcGetCUBIN(Program* program, char* cubin) {
    return copy_out(program->cubin, cubin);
}
}
