#include "kernels/code.hpp"

#include "support/catch.hpp"

extern "C" {
#include "device/compiler.h"
}

#include <cstring>
#include <elf.h>
#include <sstream>

namespace {

bool is_amd(const std::string &architecture) {
    return architecture.rfind("gfx", 0) == 0;
}

std::string compile(const std::string &architecture, const std::string &source) {
    halo_code code{};
    const halo_vendor vendor = is_amd(architecture) ? HALO_VENDOR_HIP : HALO_VENDOR_CUDA;
    REQUIRE_OK(halo_device_compile(vendor, architecture.c_str(), source.c_str(), &code));
    std::string bytes(code.bytes, code.size);
    free(code.bytes);
    return bytes;
}

template <class Value>
Value read(const std::string &bytes, size_t at) {
    Value value;
    std::memcpy(&value, bytes.substr(at, sizeof value).append(sizeof value, 0).data(), sizeof value);
    return value;
}

std::string section(const std::string &object, const std::string &name) {
    const std::string elf = object.substr(object.find(ELFMAG));
    const auto header = read<Elf64_Ehdr>(elf, 0);
    const auto entry = [&](size_t i) { return read<Elf64_Shdr>(elf, header.e_shoff + i * header.e_shentsize); };
    for (size_t i = 0; i < header.e_shnum; i++)
        if (name == &elf.at(entry(header.e_shstrndx).sh_offset + entry(i).sh_name))
            return elf.substr(entry(i).sh_offset, entry(i).sh_size);
    throw std::runtime_error("the code has no section " + name);
}

// A record of a cubin's attributes is a format, a tag and a 16-bit value, which for format 4 is the size of the rest.
int cuda_frame(const std::string &cubin) {
    const int with_data = 4, frame_size = 0x11;
    const std::string info = section(cubin, ".nv.info");
    for (size_t at = 0; at < info.size(); at += 4 + (info[at] == with_data ? read<uint16_t>(info, at + 2) : 0))
        if (info[at + 1] == frame_size) return read<int>(info, at + 8);
    throw std::runtime_error("the cubin gives no frame size");
}

// The read-only data is the kernel's descriptor, whose second word is its private segment's size.
int amd_frame(const std::string &object) {
    const std::string descriptor = section(object, ".rodata");
    REQUIRE(descriptor.size() == 64);
    return read<int>(descriptor, 4);
}

Accesses count_in_ptx(const std::string &ptx) {
    Accesses count;
    std::istringstream words(ptx);
    for (std::string word; words >> word;) {
        const std::string bits = word.size() > 2 ? word.substr(word.size() - 2) : "";
        const bool wide = word.find(bits == "64" ? ".v2." : ".v4.") != std::string::npos && bits >= "32";
        const bool loads = word.rfind("ld.global.", 0) == 0;
        count.loads += loads;
        count.wide_loads += loads && wide;
        if (word.rfind("st.", 0) == 0 && word.rfind("st.shared.", 0) != 0)
            (wide ? count.wide_stores : count.narrow_stores)++;
    }
    return count;
}

// GFX9's global instructions have 0x37 in bits 26 to 31, the operation in bits 18 to 24, and 2 in bits 14 and 15.
Accesses count_in_gfx9(const std::string &text) {
    const uint32_t wide_load = 23, first_store = 24, wide_store = 31;
    Accesses count;
    for (size_t at = 0; at < text.size(); at += 4) {
        const auto word = read<uint32_t>(text, at), operation = word >> 18 & 0x7f;
        if (word >> 26 != 0x37 || (word >> 14 & 3) != 2) continue;
        count.loads += operation <= wide_load;
        count.wide_loads += operation == wide_load;
        count.wide_stores += operation == wide_store;
        count.narrow_stores += operation >= first_store && operation < wide_store;
        at += 4;
    }
    return count;
}

} // namespace

int local_bytes(const std::string &architecture, const std::string &source) {
    const std::string code = compile(architecture, source);
    return is_amd(architecture) ? amd_frame(code) : cuda_frame(code);
}

// The first word of AMD's descriptor. In PTX it is declared as ".shared .align 16 .b8 name[bytes];".
int shared_bytes(const std::string &architecture, const std::string &source) {
    if (is_amd(architecture)) return read<int>(section(compile(architecture, source), ".rodata"), 0);
    const std::string ptx = compile("compute_" + architecture.substr(3), source);
    int bytes = 0;
    for (size_t at = 0; (at = ptx.find(".shared .align", at)) != std::string::npos; at++)
        bytes += std::stoi(ptx.substr(ptx.find('[', at) + 1));
    return bytes;
}

Accesses count_accesses(const std::string &architecture, const std::string &source) {
    if (is_amd(architecture)) return count_in_gfx9(section(compile(architecture, source), ".text"));
    return count_in_ptx(compile("compute_" + architecture.substr(3), source));
}
