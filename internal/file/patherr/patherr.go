// Package patherr shortens file errors for messages that name the file themselves.
package patherr

import (
	"errors"
	"io/fs"
)

// Cause turns "open a.mp4: permission denied" into "permission denied". Any other
// error, and nil, is returned as it is.
func Cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
