// Stands in for libnvrtc.
#include "sim/driver/rtc.hpp"

#include <nvrtc.h>

using sim::Program;
namespace rtc = sim::rtc;

#define ENTRY(function, parameters, action, ...)                                                                       \
    nvrtcResult function parameters {                                                                                  \
        return static_cast<nvrtcResult>(rtc::action(#function, __VA_ARGS__));                                          \
    }

// clang-format off
ENTRY(nvrtcCreateProgram, (nvrtcProgram *prog, const char *src, const char *, int numHeaders, const char *const *,
                           const char *const *), create, prog, src, numHeaders)
ENTRY(nvrtcDestroyProgram, (nvrtcProgram *prog), destroy, prog)
ENTRY(nvrtcCompileProgram, (nvrtcProgram prog, int numOptions, const char *const *options), compile, prog, numOptions,
      options, "compute_75")
ENTRY(nvrtcGetProgramLogSize, (nvrtcProgram prog, size_t *logSizeRet), size, prog, &Program::log, logSizeRet)
ENTRY(nvrtcGetProgramLog, (nvrtcProgram prog, char *log), get, prog, &Program::log, log)
ENTRY(nvrtcGetCUBINSize, (nvrtcProgram prog, size_t *cubinSizeRet), size, prog, &Program::code, cubinSizeRet)
ENTRY(nvrtcGetCUBIN, (nvrtcProgram prog, char *cubin), get, prog, &Program::code, cubin)
ENTRY(nvrtcGetPTXSize, (nvrtcProgram prog, size_t *ptxSizeRet), size, prog, &Program::code, ptxSizeRet)
ENTRY(nvrtcGetPTX, (nvrtcProgram prog, char *ptx), get, prog, &Program::code, ptx)
ENTRY(nvrtcGetNumSupportedArchs, (int *numArchs), entry, [&] { *numArchs = 2; })
ENTRY(nvrtcGetSupportedArchs, (int *supportedArchs), entry, [&] { supportedArchs[0] = 80; supportedArchs[1] = 90; })
// clang-format on

const char *nvrtcGetErrorString(nvrtcResult result) {
    return rtc::describe(result);
}
