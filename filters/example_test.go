package filters_test

import (
	"context"
	"fmt"
	"log"
	"math"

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

func ExampleFit() {
	samples, err := filters.NewSamples(3, 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	for i := range 5000 { // three channels that carry two signals
		tone, saw := float32(math.Sin(float64(i)/7)), float32(i%53)/53
		if err := samples.Add([]float32{tone + saw, tone - saw, 2 * saw}); err != nil {
			log.Fatal(err)
		}
	}
	bank, err := filters.Fit(context.Background(), samples, filters.FitOptions{Variance: 0.99})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d outputs keep %.0f%%\n", bank.Outputs(), 100*bank.Origin().VarianceKept)
	// Output: 2 outputs keep 100%
}

func ExampleRecoverer_Sparse() {
	recoverer, err := filters.NewRecoverer(filters.Orthonormal(), 0)
	if err != nil {
		log.Fatal(err)
	}
	found := recoverer.Sparse([]float32{-0.0329, -0.0329, 0.772, 0.772, 0.354, 0.354})
	fmt.Printf("channels %v at %.1f, ambiguous: %v\n", found.Active, found.Amplitudes, found.Ambiguous())
	// Output: channels [11 21] at [2.0 1.0], ambiguous: false
}
