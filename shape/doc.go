// Package shape describes a part of a picture: a rectangle, a polygon, or the white
// part of an image. Masks and regions are both such shapes.
//
// Every measure is a share of the upright picture's width or height, from its top left,
// so a shape suits a picture of any size. As YAML or JSON a shape is complete in itself:
// an image is written as its pixels, never as its path.
package shape
