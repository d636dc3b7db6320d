// Prints how many vector logic operations this CPU can do in a nanosecond, at one SIMD level.
// Usage: logic-rate sse4|avx2|avx512

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>

// Six chains that do not depend on each other keep every port busy.
#define SIX(operation) operation(0) operation(1) operation(2) operation(3) operation(4) operation(5)
#define SSE4(n) "pxor %%xmm7, %%xmm" #n ";"
#define AVX2(n) "vpxor %%ymm7, %%ymm" #n ", %%ymm" #n ";"
#define AVX512(n) "vpternlogd $0x96, %%zmm7, %%zmm6, %%zmm" #n ";"
#define LOOP(operation)                        \
    for (int pass = 0; pass < PASSES; pass++) \
        asm volatile(SIX(operation) SIX(operation) SIX(operation) SIX(operation) ::: "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5")

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const int PASSES = 100000, OPERATIONS = 24, TRIALS = 2000;
    const std::string level = argv[1];
    double best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const auto started = std::chrono::steady_clock::now();
        if (level == "avx512") {
            LOOP(AVX512);
        } else if (level == "avx2") {
            LOOP(AVX2);
        } else {
            LOOP(SSE4);
        }
        const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - started;
        best = std::max(best, PASSES * OPERATIONS / taken.count());
    }
    std::cout << best << std::endl;
}
