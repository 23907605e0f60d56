package vec

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// The assembly reads these. GODEBUG=cpu.avx2=off turns off both kinds of AVX.
var (
	useAVX2 = cpu.X86.HasAVX2
	// VBMI2 marks the processors that run AVX-512 without slowing their clock.
	useAVX512 = useAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2
	useNEON   = runtime.GOARCH == "arm64"
)
