#pragma once

// Include before Highway. The kernels work on at most eight 32-bit lanes, so each is compiled for the baseline and for
// the one target that has that many, and the processor picks between them at run time.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSE2 | HWY_NEON_WITHOUT_AES | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

/// Does the same for a plain loop that the compiler vectorises. The function must not throw.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define GALENA_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define GALENA_VECTORISED
#endif
