// Package gabor implements "Double-Gabor Filters Are Independent Components of Small
// Translation-Invariant Image Patches".
//
// [Learn] finds [Filters] in patches from package patch, by the infomax of package ica.
// [Filters.Fit] fits the paper's two functions, whose [Params] it gives in canonical
// form, and classes each filter. [Filters.Energy] shows what a filter responds to, and
// [Filters.Varied] chooses a few for package texture.
//
// The package is plain Go. Learn's large products go through gonum's blas32, so a
// program that registers a tuned BLAS there learns several times as fast.
package gabor
