package ica

import (
	"runtime"
	"sync"
)

// spread splits blocks 0 to n into runs and works on them side by side. A run has
// enough blocks to be worth a goroutine.
func spread(n int, work func(lo, hi int)) {
	runs := max(1, min(runtime.GOMAXPROCS(0), n/minRun))
	var others sync.WaitGroup
	for run := 1; run < runs; run++ {
		others.Go(func() { work(run*n/runs, (run+1)*n/runs) })
	}
	work(0, n/runs)
	others.Wait()
}

const minRun = 8
