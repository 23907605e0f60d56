// Package contentid reads ids such as "orthonormal@ea42f8": the name of a bank or
// a motion model, and a short hash of its content.
package contentid

import "strings"

// Split returns the two parts of an id. Text without an "@" is both.
func Split(id string) (name, hash string) {
	if at := strings.LastIndexByte(id, '@'); at >= 0 {
		return id[:at], id[at+1:]
	}
	return id, id
}

// Same reports whether two ids are of one content, since a file can have any name.
func Same(a, b string) bool {
	_, hashA := Split(a)
	_, hashB := Split(b)
	return hashA == hashB
}
