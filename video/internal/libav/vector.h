// KX_VECTOR marks a loop over pixels, which is then also compiled for AVX2.
#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__)
#define KX_VECTOR __attribute__((target_clones("avx2", "default")))
#else
#define KX_VECTOR
#endif
