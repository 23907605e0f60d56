// Package codechook lets package video set up the codecs that OpenCV opens for it. A
// program opts in with a blank import, which on Linux replaces FFmpeg's avcodec_open2,
// avcodec_send_packet, avcodec_receive_frame and sws_getCachedContext for the whole process.
// The calls of others pass through unchanged.
//
// Without it, OpenCV 4.6 gives every codec a thread for each CPU of the host, and each
// thread holds back a frame: two seconds of a camera on a large server. Nor can the log
// say which of OpenCV's decoders met an error, so all of them hand over to libavcodec.
// OpenCV takes all colours for BT.601 of limited range: libavcodec then decodes the
// files of other kinds, but a camera's colours are a little off.
// And a camera's key frames cannot be seen, so only the first frame after a loss is marked.
package codechook
