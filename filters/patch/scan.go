package patch

import (
	"iter"
	"math"
)

// moments are sums over pixels I at (x, y). They are whole numbers, so sliding
// them across a picture gathers no rounding error.
type moments struct{ sum, squares, x, y int64 }

func (m *moments) add(other moments, sign int64) {
	m.sum += sign * other.sum
	m.squares += sign * other.squares
	m.x += sign * other.x
	m.y += sign * other.y
}

// Positions yields the top left corner (x, y) of each patch whose centre of
// intensity, equation 2.1, is less than radius pixels from its middle. It leaves out
// patches of one flat value. The time is linear in the picture, whatever the size.
func (m *Image) Positions(size int, radius float64) iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		columns := make([]moments, m.Width) // over the rows of the patches in hand
		addRow := func(y int, sign int64) {
			for x, pixel := range m.row(y) {
				v := int64(pixel)
				columns[x].add(moments{v, v * v, v * int64(x), v * int64(y)}, sign)
			}
		}
		for bottom := range m.Height {
			addRow(bottom, 1)
			top := bottom + 1 - size
			if top < 0 {
				continue
			}
			var window moments
			for right, column := range columns {
				window.add(column, 1)
				if left := right + 1 - size; left >= 0 {
					if window.within(radius, left+right, top+bottom) && !window.flat(size) && !yield(left, top) {
						return
					}
					window.add(columns[left], -1)
				}
			}
			addRow(top, -1)
		}
	}
}

// within takes twice the middle's coordinates, which are whole for every size.
func (m *moments) within(radius float64, twiceX, twiceY int) bool {
	dx, dy := float64(2*m.x-int64(twiceX)*m.sum), float64(2*m.y-int64(twiceY)*m.sum)
	reach := 2 * radius * float64(m.sum)
	return dx*dx+dy*dy < reach*reach
}

func (m *moments) flat(size int) bool { return int64(size*size)*m.squares == m.sum*m.sum }

// torusShift returns the whole-pixel translation on a torus that best centres a
// patch: its pixel (0, 0) is then the old (dx, dy). The axes are independent.
func (m *Image) torusShift(x, y, size int) (dx, dy int) {
	var columns, rows [MaxSize]int
	for j := range size {
		for i, v := range m.row(y + j)[x:][:size] {
			columns[i] += int(v)
			rows[j] += int(v)
		}
	}
	return centringShift(columns[:size]), centringShift(rows[:size])
}

func centringShift(profile []int) (best int) {
	n, sum, moment := len(profile), 0, 0 // moment is twice that about the middle
	for i, v := range profile {
		sum, moment = sum+v, moment+v*(2*i-(n-1))
	}
	least := math.MaxInt
	for shift, v := range profile {
		if off := max(moment, -moment); off < least {
			best, least = shift, off
		}
		moment += 2 * (n*v - sum) // v goes to the far end and the rest move back by one
	}
	return best
}
