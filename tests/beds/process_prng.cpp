// bcryptprimitives.dll for Wine 8, which has none. Rust's standard library imports this one function from it, so uv.exe
// cannot start without it.
//
//     x86_64-w64-mingw32-g++-posix -shared -static process_prng.cpp -o bcryptprimitives.dll

#ifdef _WIN32

#include <windows.h>

// RtlGenRandom, under the name that advapi32.dll exports.
extern "C" __declspec(dllimport) BOOLEAN WINAPI SystemFunction036(void* buffer, ULONG size);

extern "C" __declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T size) {
    return size <= MAXDWORD && SystemFunction036(buffer, static_cast<ULONG>(size)) != 0;
}

#endif
