package queue

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Roots are the folders in which a worker may open files.
type Roots []string

// NewRoots checks that each folder exists.
func NewRoots(folders []string) (Roots, error) {
	var roots Roots
	for _, folder := range folders {
		root, err := filepath.Abs(folder)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() || folder == "" {
			return nil, fmt.Errorf("the root %q is not a folder", folder)
		}
		roots = append(roots, root)
	}
	return roots, nil
}

var errOutside = errors.New("it is not under the worker's --root")

// resolve follows links, and returns the path if it leads to an ordinary file
// under a root.
func (r Roots) resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errOutside
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", errors.New("there is no such file under the worker's --root")
	}
	if !slices.ContainsFunc(r, func(root string) bool {
		relative, err := filepath.Rel(root, resolved)
		return err == nil && filepath.IsLocal(relative)
	}) {
		return "", errOutside
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not an ordinary file")
	}
	return resolved, nil
}
