package ica_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/ica"
)

// Two microphones each hear both a tone and a sawtooth.
func ExampleFastICA() {
	heard := ica.Samples{Width: 2}
	for i := range 5000 {
		tone, saw := math.Sin(float64(i)/7), math.Mod(float64(i)/53, 1)
		heard.Values = append(heard.Values, float32(tone+2*saw), float32(3*tone+saw))
	}

	moments := ica.NewMoments(2)
	moments.Add(heard.Values)
	mean, covariance := moments.Result()
	principal, err := ica.PCA(mean, covariance)
	if err != nil {
		log.Fatal(err)
	}
	whitening, err := principal.Whitening(2)
	if err != nil {
		log.Fatal(err)
	}
	problem := ica.Problem{Data: heard, Mean: mean, Whitening: whitening}
	result, err := ica.FastICA(context.Background(), problem, ica.FastICAOptions{})
	if err != nil {
		log.Fatal(err)
	}

	mixing := mat.NewDense(2, 2, []float64{1, 2, 3, 1})
	fmt.Println("separated:", ica.Amari(problem.Filters(result.Unmixing), mixing) < 0.02)
	// Output: separated: true
}
