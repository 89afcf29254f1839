/* Stands in for a profiler: it is ROCTx's library, and NVTX can inject it. It notes the ranges of each. */
#include <stdio.h>
#include <string.h>

enum { NOTE_BYTES = 4096 };

/* Such as "(a(b))" for range b within range a. */
char profiler_roctx_ranges[NOTE_BYTES], profiler_nvtx_ranges[NOTE_BYTES];

static int note(char *notes, char bracket, const char *name) {
    const size_t used = strlen(notes);
    return snprintf(notes + used, NOTE_BYTES - used, "%c%s", bracket, name) < 0;
}

int roctxRangePushA(const char *name);
int roctxRangePop(void);

int roctxRangePushA(const char *name) {
    return note(profiler_roctx_ranges, '(', name);
}

int roctxRangePop(void) {
    return note(profiler_roctx_ranges, ')', "");
}

#ifdef TEST_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int push(const char *name) {
    return note(profiler_nvtx_ranges, '(', name);
}

static int pop(void) {
    return note(profiler_nvtx_ranges, ')', "");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable functions = NULL;
    unsigned count = 0;
    if (!callbacks || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count)) return 0;
    *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
#endif
