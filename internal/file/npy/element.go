package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// element is one of NumPy's real number types.
type element struct {
	kind      byte // f, i, u or b
	size      int
	bigEndian bool
}

func elementOf(descr string) (element, error) {
	if !regexp.MustCompile(`^[<>|=](f[248]|[iu][1248]|b1)$`).MatchString(descr) {
		return element{}, fmt.Errorf("the array holds %.60s, not plain real numbers: save it with .astype('float32')", descr)
	}
	return element{kind: descr[1], size: int(descr[2] - '0'), bigEndian: descr[0] == '>'}, nil
}

// decode may change raw.
func (e element) decode(dst []float32, raw []byte) {
	if e.bigEndian {
		for value := range slices.Chunk(raw, e.size) {
			slices.Reverse(value)
		}
	}
	switch {
	case e.kind == 'f' && e.size == 4:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i : 4*i+4]))
		}
	case e.kind == 'f' && e.size == 8:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	case e.kind == 'f':
		for i := range dst {
			dst[i] = half(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	default:
		for i := range dst {
			var word [8]byte
			copy(word[:], raw[i*e.size:][:e.size])
			bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*e.size
			if dst[i] = float32(bits); e.kind == 'i' {
				dst[i] = float32(int64(bits<<spare) >> spare)
			}
		}
	}
}

// half moves a float16's fields to their places in a float32 and corrects the exponent's bias.
func half(bits uint16) float32 {
	const exponent = 0x7c00
	wide := uint32(bits>>15)<<31 | uint32(bits&0x7fff)<<13
	if bits&exponent == exponent {
		wide |= 0xff << 23 // infinity or NaN
	}
	return math.Float32frombits(wide) * 0x1p112
}
