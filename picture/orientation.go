package picture

// Orientation is one of the eight ways to turn and mirror a picture. The
// transposition comes first, then the flips. The zero value changes nothing.
type Orientation uint8

// The steps of an Orientation, and the turns that they add up to.
const (
	Transpose Orientation = 1 << iota // rows become columns
	FlipX                             // left and right swap
	FlipY                             // top and bottom swap

	Clockwise     = Transpose | FlipX
	HalfTurn      = FlipX | FlipY
	Anticlockwise = Transpose | FlipY
)

// Steps locates upright pixels in a stored picture of the given size, whose rows
// are stride pixels apart: upright pixel (x, y) is at origin + x*right + y*down.
func (o Orientation) Steps(width, height, stride int) (origin, right, down int) {
	right, down = 1, stride
	if o&Transpose != 0 {
		right, down = down, right
		width, height = height, width
	}
	if o&FlipX != 0 {
		origin, right = origin+(width-1)*right, -right
	}
	if o&FlipY != 0 {
		origin, down = origin+(height-1)*down, -down
	}
	return origin, right, down
}
