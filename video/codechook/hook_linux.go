package codechook

// #cgo LDFLAGS: -ldl
// extern void *kx_hook;
import "C"

import "github.com/kinesix/kinesix/video/internal/libav"

func init() { C.kx_hook = libav.Hook() }
