package texture_test

import (
	"fmt"
	"log"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/picture"
)

// One filter looks for upright stripes and one for level stripes. Most programs
// use texture.Shipped() instead.
func ExampleExtractor() {
	upright := gabor.Params{A: 1, X: 7, Y: 7, GammaX: 0.3, GammaY: 0.3, KX: 1.57}
	level := upright
	level.Theta = 1.57
	bank, err := texture.New("stripes", gabor.Filters{Size: 15, Values: append(upright.Render(15), level.Render(15)...)})
	if err != nil {
		log.Fatal(err)
	}

	var frame picture.Frame
	frame.Reset(640, 480)
	for i := range frame.Pix {
		if column := i / 3 % 640; column%4 < 2 {
			frame.Pix[i] = 255
		}
	}
	energies := make([]float32, bank.Len())
	texture.NewExtractor(bank).Energies(energies, &frame, 320.5, 240.5)
	fmt.Printf("%.0f\n", energies)
	// Output: [16 0]
}
