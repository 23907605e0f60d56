// Package picture defines the video frame that passes from a decoder to the
// analysis. It is plain Go, so a program can supply frames of its own without
// OpenCV.
//
// A Frame keeps its pixels as they were decoded and says how a player turns and
// stretches them. The analysis applies that to its small grid, which costs a
// hundredth of turning the frame itself. Everything that Kinesix reports is in
// the coordinates of the upright picture: see [Frame.Size] and [Frame.Upright].
package picture
