//go:build !linux

package atomicfile

import "os"

func setUncached(*os.File, bool) bool { return false }
