package libav

// #include "shim.h"
import "C"

import "runtime"

// WithThreads runs a function that has OpenCV open a file. On Linux, the codec gets
// that many threads and, if it is an encoder, favours speed over size.
func WithThreads(threads int, open func()) {
	runtime.LockOSThread() // the wish is this thread's, as others may be opening too
	defer runtime.UnlockOSThread()
	C.kx_want_threads(C.int(threads))
	defer C.kx_want_threads(0)
	open()
}
