// Package video decodes files, streams, stacks and cameras into timed frames, and writes
// short clips. It is the only package that needs OpenCV.
//
// OpenCV can give wrong pictures, wrong times and false endings without any error.
// So while GoCV decodes a file, libavformat reads the same packets a little
// ahead. At the first doubt the [Reader] goes on, from the same frame, with
// libavcodec, which knows each picture's size, time and health. Both routes give
// the same bytes and times for a healthy clip, so a result never depends on whether
// or when that happens.
//
// Frames keep their pixels as stored, with the orientation and pixel shape that a
// player would apply. Times start at zero and always rise. Pictures that depend on
// lost data have Break set to [picture.Damaged], up to and including the next key frame.
//
// A source of more than 8 bits also gives each frame its Luminance in full precision.
//
// FFmpeg has one log callback for a process, and this package sets it, since much damage
// shows only there. What other users of FFmpeg log goes on to FFmpeg's default callback,
// and their codecs are left alone. OpenCV's own log is turned off. See also package
// [github.com/kinesix/kinesix/video/codechook].
package video
