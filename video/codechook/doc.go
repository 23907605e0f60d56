// Package codechook lets package video set up the codecs that OpenCV opens for it. A
// program opts in with a blank import, which on Linux replaces FFmpeg's avcodec_open2
// and avcodec_receive_frame for the whole process. Other codecs pass through unchanged.
//
// Without it, OpenCV 4.6 gives every codec a thread for each CPU of the host, and each
// thread holds back a frame: two seconds of a camera on a large server. Nor can the log
// say which of OpenCV's decoders met an error, so all of them hand over to libavcodec.
// And a camera's key frames cannot be seen, so only the first frame after a loss is marked.
package codechook
