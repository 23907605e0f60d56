package gabor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kinesix/kinesix/filters/gabor"
)

func ExampleFilters_Fit() {
	plaid := gabor.Params{A: 1, X: 10, Y: 9, Theta: 0.5, GammaX: 0.4, GammaY: 0.3, KX: 1.5, KY: 0.8}
	fits, err := gabor.Filters{Size: 21, Values: plaid.Render(21)}.Fit(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	best := fits[0].Best()
	fmt.Printf("%s: kx %.2f, ky %.2f, R² %.3f\n", fits[0].Class, best.KX, best.KY, best.R2)
	// Output: double-gabor: kx 1.50, ky 0.80, R² 1.000
}
