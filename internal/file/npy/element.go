package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// Element is one of NumPy's real number types.
type Element struct {
	Kind      byte // f, i, u or b
	Size      int  // in bytes
	BigEndian bool
}

func elementOf(descr string) (Element, error) {
	if !regexp.MustCompile(`^[<>|=](f[248]|[iu][1248]|b1)$`).MatchString(descr) {
		return Element{}, fmt.Errorf("the array holds %.60s, not plain real numbers: save it with .astype('float32')", descr)
	}
	return Element{Kind: descr[1], Size: int(descr[2] - '0'), BigEndian: descr[0] == '>'}, nil
}

// Decode fills dst from stored values. It may change raw.
func (e Element) Decode(dst []float32, raw []byte) {
	if e.Size == 2 && e.Kind != 'f' {
		e.decodeWords(dst, raw)
		return
	}
	if e.BigEndian {
		for value := range slices.Chunk(raw, e.Size) {
			slices.Reverse(value)
		}
	}
	switch {
	case e.Kind == 'f' && e.Size == 4:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i : 4*i+4]))
		}
	case e.Kind == 'f' && e.Size == 8:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i : 8*i+8])))
		}
	case e.Kind == 'f':
		for i := range dst {
			dst[i] = half(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	default:
		for i := range dst {
			var word [8]byte
			copy(word[:], raw[i*e.Size:][:e.Size])
			bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*e.Size
			if dst[i] = float32(bits); e.Kind == 'i' {
				dst[i] = float32(int64(bits<<spare) >> spare)
			}
		}
	}
}

// decodeWords is the quick way for the 16-bit integers of cameras, four at a time.
func (e Element) decodeWords(dst []float32, raw []byte) {
	const lowBytes, signs = 0x00ff00ff00ff00ff, 0x8000800080008000
	var flip uint64
	var offset float32
	if e.Kind == 'i' {
		flip, offset = signs, 1<<15
	}
	decode := func(dst *[4]float32, words uint64) {
		if e.BigEndian {
			words = words&lowBytes<<8 | words>>8&lowBytes
		}
		words ^= flip
		dst[0], dst[1] = float32(uint16(words))-offset, float32(uint16(words>>16))-offset
		dst[2], dst[3] = float32(uint16(words>>32))-offset, float32(uint16(words>>48))-offset
	}
	for ; len(dst) >= 4 && len(raw) >= 8; dst, raw = dst[4:], raw[8:] {
		decode((*[4]float32)(dst), binary.LittleEndian.Uint64(raw))
	}
	var rest [8]byte
	var values [4]float32
	copy(rest[:], raw)
	decode(&values, binary.LittleEndian.Uint64(rest[:]))
	copy(dst, values[:])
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
