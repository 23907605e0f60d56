package filters_test

import (
	"fmt"

	"github.com/kinesix/kinesix/filters"
)

func ExampleBank_Apply() {
	channels := make([]float32, filters.Channels)
	channels[5] = 1 // rightward motion at the coarsest scale

	bank := filters.Orthonormal()
	y := make([]float32, bank.Outputs())
	bank.Apply(y, channels)
	fmt.Println("right", y[2]-y[3], "up", y[2]+y[3])
	// Output: right 0.772 up 0
}
