// Package libav reaches the FFmpeg libraries beneath OpenCV.
package libav

/*
#cgo pkg-config: libavutil
#include <libavutil/log.h>
static void drop(void *object, int level, const char *format, va_list args) {}
static void capture_log(void) { av_log_set_callback(drop); }
*/
import "C"

// CaptureLog stops FFmpeg from printing, in the whole process.
func CaptureLog() { C.capture_log() }
