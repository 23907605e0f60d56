package codechook

// #cgo LDFLAGS: -ldl
// extern void *kx_open_hook, *kx_send_hook, *kx_receive_hook, *kx_scaler_hook;
import "C"

import "github.com/kinesix/kinesix/video/internal/libav"

func init() { C.kx_open_hook, C.kx_send_hook, C.kx_receive_hook, C.kx_scaler_hook = libav.Hooks() }
