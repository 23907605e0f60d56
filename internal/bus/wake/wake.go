// Package wake tells a goroutine that there is work, without waiting for it.
package wake

// Signal is received from to wait. Notices that come meanwhile count as one.
type Signal chan struct{}

// New returns a Signal without a notice.
func New() Signal { return make(Signal, 1) }

// Notify never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}
