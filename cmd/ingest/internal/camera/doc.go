// Package camera keeps one live source running, unattended.
//
// A [Camera] supervises a child process, which is this program again. The child
// owns the OpenCV capture, runs the analysis and sends back messages, so a decoder
// that hangs or crashes costs only its own camera, and can always be stopped. The
// child makes one attempt at a time; the supervisor retries, and joins the attempts
// into one run whose frame numbers and times keep rising.
//
// The address reaches the child on a pipe, never in its arguments or environment.
package camera
